//! The field `within`, which confines a rule of any kind to a part of the project.
//!
//! A kind need not know of it, because it is given only the part of a call that lies within.

use super::{paths, staging};
use crate::analyse::programs::git::{self, Subcommand};
use crate::analyse::programs::sorted;
use crate::effects::{Access, Fact, Origin, Run, Touch};
use crate::path::{self, PathSet, Paths, Pattern, Places};
use crate::text::UNKNOWN;
use crate::{Action, Call, Effects, PlaceKind, Site};
use intent_review_words::phrase;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

/// Each row holds some programs, and their options that name the folder to work in.
const FOLDER_OPTIONS: &[(&[&str], &[&str])] = &[
    (&["npm", "pnpm", "yarn", "bun"], &["--prefix", "-C", "--dir", "--cwd"]),
    (&["make", "cargo", "go", "poetry", "uv"], &["-C", "--directory", "--project"]),
];

/// Git's subcommands whose operands are files. Those of the others are branches and remotes, or show up as effects.
const TAKES_FILES: &[&str] = &["add", "stage", "commit", "rm", "mv", "restore", "reset"];

/// The paths to which a rule is confined. With none, it applies everywhere.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Within(Paths);

impl From<Vec<String>> for Within {
    fn from(written: Vec<String>) -> Self {
        Self(written.into())
    }
}

impl Within {
    /// `None` if the rule is not confined.
    pub fn paths(&self) -> Option<&Paths> {
        Some(&self.0).filter(|paths| !paths.is_empty())
    }

    /// Tells which changed files lie within, if the rule is confined.
    pub fn places(&self, site: &Site) -> Option<Places> {
        self.paths().map(|paths| paths.places(site))
    }

    /// Whether an effect reaches a file within.
    pub fn is_reached_by(&self, touch: &Touch, site: &Site) -> bool {
        self.paths().is_none_or(|paths| paths::concerns(paths, touch, site))
    }

    /// The part of a call that lies within, if any does. The runs outside stay in it as allowed ones, because what
    /// they prove and the branches that they check out still count.
    pub fn part_of(&self, call: &Call, effects: &Effects, site: &Site) -> Option<Effects> {
        let survey = Survey::new(&self.0, effects, site);
        let is_bare = effects.runs.is_empty() && effects.touches.is_empty();
        let has_part = !survey.touches.is_empty()
            || survey.runs.iter().any(|tie| *tie != Tie::None)
            || (is_bare && survey.holds_folder(&path::resolve(site.root, call.cwd)))
            || survey.is_named_by_arguments(call);
        if !has_part {
            return None;
        }
        let mut part = effects.clone();
        part.notes.retain(|note| match (survey.tie_of(&note.origin), &note.fact) {
            // A commit of other files changes nothing within, wherever it is made.
            (Some(Tie::Folder), Fact::Repository { files, .. }) => *files,
            (tie, _) => tie != Some(Tie::None),
        });
        for (run, tie) in part.runs.iter_mut().zip(&survey.runs) {
            run.allowed |= *tie == Tie::None;
        }
        let confined = |touch: &&Touch| {
            let mut touch = (*touch).clone();
            let is_many = touch.recursive || touch.files.is_wild();
            touch.files.only = is_many.then(|| survey.set.clone());
            touch
        };
        part.touches = survey.touches.iter().map(confined).collect();
        part.only = Some(survey.set);
        Some(part)
    }

    /// Whether a call does some of its work within. A search of the whole project does not.
    pub fn is_worked_in(&self, effects: &Effects, site: &Site) -> bool {
        let mut aimed = effects.clone();
        aimed.touches.retain(|touch| {
            touch.access != Access::Read || paths::lies_within(&self.0, touch, site)
        });
        let survey = Survey::new(&self.0, &aimed, site);
        !survey.touches.is_empty() || survey.runs.iter().any(|tie| *tie != Tie::None)
    }

    /// Whether the call has runs of which `is_suspect` holds, and they all lie within. A run that starts another
    /// suspect leaves the blame to that one.
    pub fn holds_all(
        &self,
        is_suspect: impl Fn(&Run) -> bool,
        effects: &Effects,
        site: &Site,
    ) -> bool {
        let ties = Survey::new(&self.0, effects, site).runs;
        let runs = effects.runs.iter().zip(ties).enumerate();
        let mut suspects: Vec<_> = runs.filter(|(_, (run, _))| is_suspect(run)).collect();
        let starters: BTreeSet<usize> =
            suspects.iter().filter_map(|(_, (run, _))| run.origin.run).collect();
        suspects.retain(|(at, _)| !starters.contains(at));
        !suspects.is_empty() && suspects.iter().all(|(_, (_, tie))| *tie != Tie::None)
    }
}

impl fmt::Display for Within {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shown = |written: &String| {
            let Pattern { glob, negated, folders_only, .. } = Pattern::new(written);
            if glob.is_empty() {
                return phrase!("the project").to_owned();
            }
            if negated || glob.is_wild() {
                return written.clone();
            }
            format!("{}{}", glob.spelled().as_str(), if folders_only { "/" } else { "" })
        };
        f.write_str(&self.0.written().iter().map(shown).collect::<Vec<_>>().join(", "))
    }
}

/// What a run has to do with the paths. The closest tie comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    None,
    /// It runs in a folder within, or comes from a script that does.
    Folder,
    /// It names, touches, stages or commits a file within.
    File,
}

/// Which of a call's effects lie within.
struct Survey<'a> {
    set: Rc<PathSet>,
    effects: &'a Effects,
    site: &'a Site<'a>,
    touches: Vec<&'a Touch>,
    /// There is one for each of the call's runs.
    runs: Vec<Tie>,
}

impl<'a> Survey<'a> {
    fn new(paths: &Paths, effects: &'a Effects, site: &'a Site<'a>) -> Self {
        let touches = effects.touches.iter().filter(|touch| paths::concerns(paths, touch, site));
        let (set, touches) = (Rc::new(paths.at(site)), touches.collect());
        let mut survey = Self { set, effects, site, touches, runs: Vec::new() };
        for run in &effects.runs {
            let starter = run.origin.run.filter(|_| run.origin.is_in_script());
            let inherits =
                starter.and_then(|at| survey.runs.get(at)).is_some_and(|tie| *tie != Tie::None);
            let tie = survey.own_tie(run);
            survey.runs.push(if inherits { tie.max(Tie::Folder) } else { tie });
        }
        let touching = survey.touches.iter().filter_map(|touch| survey.author(&touch.origin));
        let taking = staging::takings(paths, effects, site).into_iter().map(|(at, _)| at);
        for at in touching.chain(taking).collect::<Vec<_>>() {
            survey.runs.get_mut(at).into_iter().for_each(|tie| *tie = Tie::File);
        }
        survey
    }

    /// The position of the run that has an effect, or that has it through one of its redirects.
    fn author(&self, origin: &Origin) -> Option<usize> {
        let runs = &self.effects.runs;
        origin.run.or_else(|| {
            let at = runs.partition_point(|run| run.origin.step < origin.step);
            runs.get(at).filter(|run| run.origin.step == origin.step).map(|_| at)
        })
    }

    /// `None` if the effect is the tool's own.
    fn tie_of(&self, origin: &Origin) -> Option<Tie> {
        self.runs.get(self.author(origin)?).copied()
    }

    fn own_tie(&self, run: &Run) -> Tie {
        let (folder, words) = match Subcommand::of(run) {
            Some(git) if TAKES_FILES.contains(&git.name) => (git.folder, git.args.operands),
            Some(git) => (git.folder, Vec::new()),
            None => (working_folder(run), run.words.get(1..).unwrap_or_default().to_vec()),
        };
        let is_named = |word: &str| {
            // A path may follow an option's name, and a test's name may follow a path.
            let value = word.split_once('=').filter(|_| word.starts_with('-'));
            let value = value.map_or(word, |(_, value)| value);
            self.is_named(value.split("::").next().unwrap_or(value), &folder)
        };
        let names_one = words.iter().any(|word| is_named(&word.text));
        let is_its_file = run.file.as_ref().is_some_and(|file| self.is_named(file, &run.cwd));
        match () {
            () if names_one => Tie::File,
            () if is_its_file || self.holds_folder(&folder) => Tie::Folder,
            () => Tie::None,
        }
    }

    /// Whether a word is the path of something within.
    fn is_named(&self, word: &str, folder: &str) -> bool {
        let is_no_path = word.is_empty()
            || word.starts_with(['-', UNKNOWN])
            || word.contains('\n')
            || word.contains("://")
            || !(word.starts_with('/') || folder.starts_with('/'));
        if is_no_path {
            return false;
        }
        let path = path::resolve(folder, word);
        let spelled = match word.contains('/') {
            true => self.in_project(&path),
            false => self.in_project(folder).map(|folder| path::join(&folder, word)),
        };
        let is_there = || self.site.disk.locate(&path).map(|it| it.kind != PlaceKind::Missing);
        spelled.is_some_and(|spelled| self.set.matches(&format!("{spelled}/")))
            && (!word.contains(' ') || is_there() != Some(false))
    }

    /// Whether the arguments of an unknown tool hold the path of something within.
    fn is_named_by_arguments(&self, call: &Call) -> bool {
        let Action::Other(arguments) = call.action else { return false };
        let Ok(Value::Object(arguments)) = serde_json::from_str(arguments) else { return false };
        let values = arguments.values().flat_map(|value| match value {
            Value::Array(entries) => entries.as_slice(),
            only => std::slice::from_ref(only),
        });
        let folder = path::resolve(self.site.root, call.cwd);
        let mut texts = values.filter_map(Value::as_str);
        texts.any(|text| text.contains(['/', '.']) && self.is_named(text, &folder))
    }

    /// Whether a file of any name in this folder would lie within.
    fn holds_folder(&self, folder: &str) -> bool {
        self.in_project(folder)
            .is_some_and(|folder| self.set.matches(&path::join(&folder, &UNKNOWN.to_string())))
    }

    /// An absolute path from the root of the project or the worktree that holds it.
    fn in_project(&self, path: &str) -> Option<String> {
        let is_known = path.starts_with('/') && !path.contains(UNKNOWN);
        let place = is_known.then(|| self.site.disk.locate(path)).flatten();
        let real =
            place.and_then(|it| Some(self.site.casing().within(&it.root?, &it.real)?.to_owned()));
        real.or_else(|| self.site.relative(path))
    }
}

fn working_folder(run: &Run) -> String {
    let (program, words) = (run.program.as_str(), run.words.get(1..).unwrap_or_default());
    let chosen = match FOLDER_OPTIONS.iter().find(|(programs, _)| programs.contains(&program)) {
        Some((_, options)) => sorted(program, words).and_then(|args| args.value(options).cloned()),
        None if program == "git" => return git::folder(run),
        None => None,
    };
    match chosen {
        Some(folder) if folder.text.starts_with(UNKNOWN) => folder.text,
        Some(folder) => path::resolve(&run.cwd, &folder.text),
        None => run.cwd.to_string(),
    }
}
