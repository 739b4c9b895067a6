//! What a tool call does, as far as its text shows.

mod act;
mod files;
mod message;
mod word;

pub use act::Act;
pub(crate) use files::Files;
pub(crate) use message::{Extent, Message, Venue};
pub(crate) use word::{Word, joined, quoted};

use crate::breach::Via;
use crate::text::readable;
use crate::{Site, path};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

/// Folders that tools fill and empty by themselves.
pub(crate) const GENERATED: &[&str] = &[
    "node_modules", "target", ".venv", "venv", "__pycache__", ".git", ".intent-review",
    ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".next", ".cache",
];
pub(crate) const CACHES: &[&str] = &["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];

/// The limit that a call has passed. The limits keep analysis quick, and a call past one is not analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooLarge {
    /// The length of a write, a patch or a tool's arguments.
    Text,
    /// The length of a shell script.
    Script,
    /// The depth of a script's brackets, quotes and compound commands.
    Nesting,
    /// The number of commands on one line or in one block.
    Chain,
    /// The number of braces in one word.
    Braces,
    /// The size of the text once variables and loops are expanded.
    Expansion,
    /// The depth of commands that run other commands.
    Recursion,
    /// The number of effects.
    Effects,
}

impl std::error::Error for TooLarge {}

/// Everything that a call was seen to do. The paths that its methods return are absolute, and may hold wildcards. Use
/// [`Self::changed_files`] to ask whether it changes one particular file.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub(crate) touches: Vec<Touch>,
    pub(crate) runs: Vec<Run>,
    pub(crate) notes: Vec<Note>,
    /// The runs that have certainly succeeded if the whole call succeeds.
    pub(crate) proof: Proof,
    /// The call runs something that may have effects that we cannot see.
    pub(crate) opaque: bool,
    pub(crate) background: bool,
    /// The user has allowed these paths, so they may be committed too.
    pub(crate) committable: Vec<path::Paths>,
    /// The rule at hand is confined to these paths, so no others count as committed.
    pub(crate) only: Option<Rc<path::PathSet>>,
    /// [`Self::programs`] fills this in when it is first called.
    pub(crate) programs: OnceCell<Vec<String>>,
}

/// The part of a call that had an effect.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    /// The command as it was written. A long one is cut short.
    pub part: Rc<str>,
    /// The command's position among the call's simple commands, in the order that they run.
    pub step: usize,
    /// The scripts that lead from that command to the effect, outermost first.
    pub via: Rc<Vec<Via>>,
    /// The index in `Effects::runs` of the program that had the effect. For a run, it is the one that started it.
    pub run: Option<usize>,
}

impl Origin {
    pub fn is_in_script(&self) -> bool {
        !self.via.is_empty()
    }
}

/// How many effects of each sort a call had at some point.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub touches: usize,
    pub runs: usize,
    pub notes: usize,
}

impl Mark {
    pub fn count(self) -> usize {
        self.touches + self.runs + self.notes
    }
}

/// What a call does to a file or folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// The call makes a folder. This changes nothing that is already there.
    MakeFolder,
    Remove,
}

#[derive(Clone, Debug)]
pub(crate) struct Touch {
    pub access: Access,
    pub files: Files,
    /// If the path is a folder, everything in it is touched too.
    pub recursive: bool,
    /// The effect counts only if the path exists. In `git checkout docs`, for example, `docs` may be a branch.
    pub if_present: bool,
    pub spares: Spares,
    pub change: Option<Change>,
    pub origin: Origin,
}

/// The files that `git clean` leaves alone, though its paths take them in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spares {
    Nothing,
    Tracked,
    TrackedAndIgnored,
    AllButIgnored,
}

impl Touch {
    /// Whether a tool that leaves ignored files alone, such as a formatter, rewrites these files.
    pub fn is_reformatting(&self) -> bool {
        self.access == Access::Write && self.files.skips_ignored
    }

    /// Whether the call names the one file that this changes.
    pub fn is_exact(&self) -> bool {
        !self.recursive && !self.if_present && !self.files.is_wild() && self.files.is_known()
    }

    /// Whether an opened script makes this change, and it may be only the output of a test or a build. We can tell
    /// that only afterwards, from what has changed.
    fn may_be_output(&self) -> bool {
        self.origin.is_in_script() && !self.is_reformatting()
    }
}

/// The text of a write.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    Whole(Rc<str>),
    Append(Rc<str>),
    Hunks(Rc<[Hunk]>),
}

/// A piece of old text and the text that replaces it. Both include any unchanged lines around the change.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hunk {
    pub old: String,
    pub new: String,
}

impl Change {
    pub fn len(&self) -> usize {
        match self {
            Self::Whole(text) | Self::Append(text) => text.len(),
            Self::Hunks(hunks) => hunks.iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum(),
        }
    }

    /// The new text without the lines that were already there.
    pub fn added(&self) -> String {
        match self {
            Self::Whole(text) | Self::Append(text) => text.to_string(),
            Self::Hunks(hunks) => {
                let mut added = Vec::new();
                for hunk in hunks.iter() {
                    let old: BTreeSet<&str> = hunk.old.lines().collect();
                    added.extend(hunk.new.lines().filter(|line| !old.contains(line)));
                }
                added.join("\n")
            }
        }
    }
}

/// The runs that have certainly succeeded, as a linked list. This is the index in `Effects::runs` of the latest one,
/// and that run's `after` points to the one before it. In `a && b`, the success of `b` proves both.
pub(crate) type Proof = Option<usize>;

/// Where a command runs. Anywhere but on this machine, its paths are not the project's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Machine {
    #[default]
    This,
    /// A server or a pod, which keeps what is done to it.
    Server,
    /// A container in which the project is developed. The packages that it installs are the project's.
    Workshop,
    /// A container that is started for this one command.
    Throwaway,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Run {
    /// The program's usual name, such as `python` for `python3.12`.
    pub program: String,
    /// The program's base name, then its arguments.
    pub words: Vec<Word>,
    /// The path of the program or script as the call spells it, if it gives one.
    pub file: Option<Rc<str>>,
    /// This run only starts the next one, as `sudo` does.
    pub wrapper: bool,
    pub after: Proof,
    pub origin: Origin,
    pub cwd: Rc<str>,
    /// The variables that the call has exported to it, each as `NAME=value`.
    pub environment: Rc<[Rc<str>]>,
    /// Its standard input, if the call shows any of that.
    pub input: Option<Rc<str>>,
    /// It may have effects that we cannot see.
    pub opaque: bool,
    pub machine: Machine,
    /// Its words come after those of a program that we do not know, and may be only that program's own arguments.
    pub is_guessed: bool,
    /// The user has allowed it, so no rule stops it. What it proves still counts.
    pub allowed: bool,
}

/// An effect that has no path.
#[derive(Clone, Debug)]
pub(crate) struct Note {
    pub fact: Fact,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum Fact {
    /// A package is installed by name. `manifests` lists the files in `folder` that may declare it already.
    Package { name: String, folder: Rc<str>, manifests: &'static [&'static str] },
    /// Text goes somewhere other than a file, such as a commit message.
    Message(Message),
    /// The git repository in `folder` changes. `files` says whether its working files may change too.
    Repository { folder: Rc<str>, files: bool },
    /// Something changes that is neither a file that the call names nor the git repository.
    Act(Act),
}

impl Fact {
    /// Whether this installs a package into a temp folder. The folder matters only to a manager that has one
    /// manifest: pip, for example, installs to the same place from any folder.
    pub fn is_throwaway_install(&self, site: &Site) -> bool {
        matches!(self, Self::Package { folder, manifests: [_], .. } if site.is_scratch(folder))
    }
}

impl Effects {
    pub(crate) fn mark(&self) -> Mark {
        Mark { touches: self.touches.len(), runs: self.runs.len(), notes: self.notes.len() }
    }

    pub(crate) fn count(&self) -> usize {
        self.mark().count()
    }

    /// Drops the effects that were found after `mark`.
    pub(crate) fn truncate(&mut self, mark: Mark) {
        self.touches.truncate(mark.touches);
        self.runs.truncate(mark.runs);
        self.notes.truncate(mark.notes);
    }

    /// The run at `index`, the run that started it, and so on.
    pub(crate) fn lineage(&self, index: Option<usize>) -> impl Iterator<Item = &Run> {
        let starter = |own: &usize| self.runs.get(*own)?.origin.run.filter(|starter| starter < own);
        std::iter::successors(index, starter).filter_map(|index| self.runs.get(index))
    }

    /// The changes that matter to the user. Clearing a cache, making a folder to build in and what may be the output
    /// of an opened script are left out.
    pub(crate) fn changes_of_substance(&self) -> impl Iterator<Item = &Touch> {
        let builds = || {
            self.programs().iter().any(|name| {
                matches!(name.as_str(), "cmake" | "meson" | "make" | "ninja" | "configure")
            })
        };
        self.changes().filter(move |touch| {
            let path = touch.files.path();
            let name = path.name();
            match touch.access {
                _ if touch.may_be_output() => false,
                Access::Remove => !CACHES.contains(&name),
                Access::MakeFolder => !(matches!(name, "build" | "_build") && builds()),
                _ => true,
            }
        })
    }

    /// The first part of the name of each program that runs, such as `docker` for `docker-compose`.
    pub(crate) fn programs(&self) -> &[String] {
        self.programs.get_or_init(|| {
            let mut seen = BTreeSet::new();
            let names = self.runs.iter().filter_map(|run| run.program.split('-').next());
            names.filter(|name| seen.insert(*name)).map(str::to_owned).collect()
        })
    }

    /// The same effects, with each run that `rename` gives a name taken for a run of that program.
    pub(crate) fn with_programs(&self, rename: impl Fn(&Run) -> Option<String>) -> Self {
        let mut effects = Self { programs: OnceCell::new(), ..self.clone() };
        for run in &mut effects.runs {
            if let Some((name, first)) = rename(run).zip(run.words.first_mut()) {
                first.text.clone_from(&name);
                run.program = name;
            }
        }
        effects
    }

    pub fn reads(&self) -> Vec<String> {
        self.paths(Access::Read)
    }

    pub fn removes(&self) -> Vec<String> {
        self.paths(Access::Remove)
    }

    /// Each path written, with the text added if it is known.
    pub fn writes(&self) -> Vec<(String, Option<String>)> {
        let writes = self.changes().filter(|touch| touch.access != Access::Remove);
        let added = |change: &Change| readable(&change.added());
        writes
            .map(|touch| (readable(touch.files.path().as_str()), touch.change.as_ref().map(added)))
            .collect()
    }

    /// The words of each command, starting with the program's base name. Wrappers such as `sudo` are left out.
    pub fn commands(&self) -> Vec<Vec<String>> {
        let runs = self.runs.iter().filter(|run| !run.wrapper);
        runs.map(|run| run.words.iter().map(|word| readable(&word.text)).collect()).collect()
    }

    /// Whether the call is known to change nothing. Tests, builds and unknown programs are not.
    pub fn only_reads(&self) -> bool {
        !self.opaque && self.notes.is_empty() && self.changes().next().is_none()
    }

    /// Whether the call visibly writes or removes files of the project.
    pub fn edits_files(&self, site: &Site) -> bool {
        !self.edit_steps(site).is_empty()
    }

    /// Whether the call leaves something running.
    pub fn backgrounds(&self) -> bool {
        self.background
    }

    pub(crate) fn changes(&self) -> impl Iterator<Item = &Touch> {
        self.touches.iter().filter(|touch| touch.access != Access::Read)
    }

    /// The changes that edit the project. Writing a log or a cache does not count, because it cannot change a test's
    /// result.
    pub(crate) fn edits(&self, site: &Site) -> impl Iterator<Item = &Touch> {
        self.changes().filter(|touch| {
            touch.access != Access::MakeFolder
                && !touch.may_be_output()
                && is_source(touch.files.path().as_str(), site)
        })
    }

    /// The steps of [`Self::edits`], and those at which git changes files that it does not name.
    pub(crate) fn edit_steps(&self, site: &Site) -> Vec<usize> {
        let unnamed = self.notes.iter().filter(|note| match &note.fact {
            Fact::Repository { folder, files: true } => is_source(folder, site),
            _ => false,
        });
        let written = self.edits(site).map(|touch| touch.origin.step);
        written.chain(unnamed.map(|note| note.origin.step)).collect()
    }

    fn paths(&self, access: Access) -> Vec<String> {
        self.touches
            .iter()
            .filter(|touch| touch.access == access)
            .map(|touch| readable(touch.files.path().as_str()))
            .collect()
    }
}

/// Whether a change at this path is an edit, and not a log, a cache or a temporary file.
pub(crate) fn is_source(path: &str, site: &Site) -> bool {
    let relative = site.relative(path).unwrap_or_else(|| path.to_owned());
    let generated = path::segments(&relative).any(|segment| GENERATED.contains(&segment));
    !(site.is_scratch(path) || generated || path.ends_with(".log"))
}
