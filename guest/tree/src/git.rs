//! The questions about a git repository.

use crate::Question;
use serde::{Deserialize, Serialize};

/// Which branch is checked out in this absolute folder?
#[derive(Serialize, Deserialize)]
pub struct Branch {
    pub folder: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CheckedOut {
    /// The absolute folder at the top of the working tree.
    pub top: String,
    /// It is `None` while no branch is checked out.
    pub branch: Option<String>,
}

impl Question for Branch {
    const NAME: &'static str = "branch";
    /// `None` if the folder does not exist, or is in no repository.
    type Answer = Option<CheckedOut>;
}

/// Which of the files that match `patterns` has git not committed as they are? Deleted files are
/// left out, and so are those that git ignores.
#[derive(Serialize, Deserialize)]
pub struct Uncommitted {
    /// The absolute folder from which the patterns and the answer's paths count.
    pub root: String,
    pub patterns: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct UncommittedFile {
    pub path: String,
    /// The index has a version that the latest commit does not.
    pub is_staged: bool,
    /// The index has some version of it.
    pub is_tracked: bool,
}

impl Question for Uncommitted {
    const NAME: &'static str = "uncommitted";
    type Answer = Vec<UncommittedFile>;
}

/// What a new commit holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Commit {
    pub message: String,
    pub is_merge: bool,
    /// The project's files that it adds or changes. There may be more.
    pub files: Vec<String>,
}
