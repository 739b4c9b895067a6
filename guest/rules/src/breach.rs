//! How a call breaks a rule. `wording.rs` turns these into sentences.

pub use crate::effects::{Access, Act};

use crate::Site;
use crate::effects::{Fact, Note, Origin, Touch};
use crate::text::{UNKNOWN, readable};

/// How a call breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// The part of the call that breaks the rule, as it was written. A long part is cut short.
    pub part: String,
    /// The scripts that lead from that part to the deed.
    pub via: Chain,
    pub what: Deed,
}

/// The scripts that a command runs, outermost first. It is empty if the command does the deed itself.
///
/// Its text stands between the part of the call and the deed, and is never longer than [`Self::MAX_CHARACTERS`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chain(pub Vec<Via>);

impl Chain {
    pub const MAX_CHARACTERS: usize = 700;
}

/// One opened script in a [`Chain`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Via {
    /// The path is relative to the project if it lies inside, and absolute otherwise.
    pub file: String,
    /// The part of the file that runs, unless all of it does.
    pub entry: Option<Entry>,
    /// The line that does the deed, or that runs the next script. The first line is 1.
    pub line: Option<usize>,
}

/// A named part of a file that can be run by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A script in a `package.json`.
    Script(String),
    /// A target in a Makefile.
    Target(String),
    /// A recipe in a justfile.
    Recipe(String),
}

impl Entry {
    pub fn name(&self) -> &str {
        let (Self::Script(name) | Self::Target(name) | Self::Recipe(name)) = self;
        name
    }
}

/// Something that a call does. Its text follows the part of the call, as in "`rm a.csv` removes a.csv".
///
/// The strings come from the call and may be long or hold control characters. The text shortens and cleans them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Deed {
    Touches {
        access: Access,
        files: Target,
    },
    ChangesRepository,
    /// `manifest` is the file that gains the package, if the call edits that file itself.
    AddsPackage {
        name: String,
        manifest: Option<Target>,
    },
    Does(Act),
    /// `text` is the part of the new text that matches a rule's pattern.
    AddsText {
        text: String,
        file: Target,
    },
    /// `text` is the part of a message that matches a rule's pattern.
    SendsText {
        text: String,
    },
    /// `text` is a whole message, such as a commit's.
    SendsMessage {
        text: String,
    },
    /// `command` is spelled as the rule spells it.
    Runs {
        command: String,
    },
    /// The call runs `command`, but `missing` has not succeeded since the last edit.
    RunsTooEarly {
        command: String,
        missing: String,
    },
    /// The call writes `files`, but `missing` has not succeeded in this turn.
    WritesTooEarly {
        files: Target,
        missing: String,
    },
    /// `text` is the part of a command or its input that matches a rule's pattern.
    RunsWithText {
        text: String,
    },
    LeavesFileWithout {
        file: Target,
        pattern: String,
    },
    SendsMessageWithout {
        pattern: String,
    },
    CommitsOn {
        branch: String,
    },
    /// With no branch, the call pushes them all.
    PushesTo {
        branch: Option<String>,
    },
    ChangesBranch,
    MakesBranch {
        name: String,
    },
    Stages {
        file: String,
    },
    Commits {
        file: String,
    },
    /// `command` is one of our own subcommands that only the user may run, such as `task done`.
    RunsUsersCommand {
        command: String,
    },
    /// A `git clean` deletes our state.
    CleansState,
    UsesTool {
        tool: String,
    },
}

/// The files that a call touches. A path is relative to the project if it lies inside, and absolute otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A path or a glob.
    Path(String),
    WholeProject,
    /// The call does not show which files in this folder it touches. The folder ends with a slash.
    FilesIn(String),
    /// The call does not show which files in the project it touches.
    FilesInProject,
}

impl Breach {
    pub(crate) fn new(origin: &Origin, what: Deed) -> Self {
        Self { part: origin.part.to_string(), via: Chain(origin.via.to_vec()), what }
    }

    /// The breach in which `touch` reaches the absolute `path`.
    pub(crate) fn touching(touch: &Touch, path: &str, site: &Site) -> Self {
        Self::new(&touch.origin, Deed::Touches { access: touch.access, files: site.target(path) })
    }

    pub(crate) fn noted(note: &Note) -> Self {
        Self::new(&note.origin, Deed::from(&note.fact))
    }
}

impl From<&Fact> for Deed {
    fn from(fact: &Fact) -> Self {
        match fact {
            Fact::Package { name, .. } => {
                Self::AddsPackage { name: readable(name), manifest: None }
            }
            Fact::Message(message) => Self::SendsMessage { text: readable(&message.text) },
            Fact::Repository { .. } => Self::ChangesRepository,
            Fact::Act(act) => Self::Does(*act),
        }
    }
}

impl Site<'_> {
    /// How a message should name the files at an absolute path.
    pub(crate) fn target(&self, path: &str) -> Target {
        let shown = self.relative(path).unwrap_or_else(|| path.to_owned());
        match shown.strip_suffix(UNKNOWN).map(|folder| folder.trim_end_matches("**/")) {
            Some("") => Target::FilesInProject,
            Some(folder) if folder.ends_with('/') => Target::FilesIn(readable(folder)),
            _ if shown.is_empty() => Target::WholeProject,
            _ => Target::Path(readable(&shown)),
        }
    }
}
