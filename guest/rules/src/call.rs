//! What the analysis is given: a tool call, and the place where it runs.

use intent_review_tree::{CheckedOut, UncommittedFile};

/// What a tool call asks for, in terms that every harness shares.
#[derive(Clone, Debug)]
pub enum Action<'a> {
    /// A script for a POSIX shell, or for PowerShell if the tool is named `PowerShell` or `pwsh`.
    Shell(&'a str),
    Read(&'a str),
    /// A search through the contents of a file or folder.
    Search {
        path: &'a str,
        glob: Option<&'a str>,
    },
    Write {
        path: &'a str,
        text: &'a str,
    },
    /// Each replacement is the old text and the new.
    Edit {
        path: &'a str,
        replacements: Vec<(&'a str, &'a str)>,
    },
    /// An `apply_patch` envelope or a unified diff.
    Patch(&'a str),
    /// A call that is known to change nothing.
    Inert,
    /// The raw arguments of an unknown or MCP tool.
    Other(&'a str),
}

#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub tool: &'a str,
    pub cwd: &'a str,
    pub action: Action<'a>,
}

/// The project and its surroundings. Every path is absolute.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub root: &'a str,
    pub home: Option<&'a str>,
    /// Folders in which writing is always allowed, besides the usual temp folders. The harness keeps its plan and
    /// memory files there.
    pub scratch: &'a [String],
    pub disk: &'a dyn Disk,
}

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The path with every symlink followed.
    pub real: String,
    pub kind: PlaceKind,
    /// The root of the project, or of its worktree, that holds `real`.
    pub root: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceKind {
    Missing,
    File,
    Folder,
}

/// Answers questions about files. `None` means that the answer is unknown. Paths are then compared as text, and
/// symlinks are not followed.
///
/// An answer may cost a round trip to the host, so ask only for what a rule or a script needs.
pub trait Disk {
    fn locate(&self, path: &str) -> Option<Place>;
    /// Names relative to `folder`, down to `depth` levels (1 is its own entries). Folders end in `/`.
    fn list(&self, folder: &str, depth: u32) -> Option<Vec<String>>;
    /// Like [`Self::list`], but only the names that match a rule's `pattern`, at any depth and however many others
    /// there are. `folder` and `pattern` count from `root`.
    fn find(&self, _root: &str, _folder: &str, _pattern: &str) -> Option<Vec<String>> {
        None
    }
    fn read(&self, path: &str) -> Option<String>;
    /// Whether `Data` and `data` are one name in `folder`, or in the nearest folder above it that exists.
    fn ignores_case(&self, _folder: &str) -> Option<bool> {
        None
    }
    /// The git working tree that holds `folder`. It is unknown if the folder does not exist yet.
    fn checkout(&self, _folder: &str) -> Option<CheckedOut> {
        None
    }
    /// The files under `root` that match a rule's `patterns`, and that git has not committed as they are.
    fn uncommitted(&self, _root: &str, _patterns: &[String]) -> Option<Vec<UncommittedFile>> {
        None
    }
}

/// A disk that answers nothing.
pub struct NoDisk;

impl Disk for NoDisk {
    fn locate(&self, _: &str) -> Option<Place> {
        None
    }

    fn list(&self, _: &str, _: u32) -> Option<Vec<String>> {
        None
    }

    fn read(&self, _: &str) -> Option<String> {
        None
    }
}
