//! The files in which users write rules for their agents, such as CLAUDE.md and AGENTS.md.

use crate::Question;
use serde::{Deserialize, Serialize};

/// A larger file is left out.
pub const MAX_INSTRUCTION_BYTES: u64 = 100 << 10;
/// Once the files found are this large together, or this many, the rest are left out.
pub const MAX_INSTRUCTION_BYTES_IN_ALL: u64 = 400 << 10;
pub const MAX_INSTRUCTION_FILES: usize = 200;

/// Names a file so that it can be read again from any worktree of the project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileRef {
    /// Relative to the project's root. A file outside the project starts with `~/` or `/`.
    pub name: String,
    /// The project's root in the linked worktree whose version of the file is meant. With none, or
    /// once that worktree is gone, the main worktree's version is meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkout: Option<String>,
}

/// Which instruction files would any supported harness read in this project?
#[derive(Serialize, Deserialize)]
pub struct FindInstructions {
    /// Without this, the answer must come quickly in any project, and may miss deeply nested files.
    pub is_thorough: bool,
}

impl Question for FindInstructions {
    const NAME: &'static str = "find-instructions";
    type Answer = Instructions;
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Instructions {
    /// Each file comes once, however many names it has.
    pub files: Vec<InstructionFile>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InstructionFile {
    pub at: FileRef,
    /// Its other names, such as a symlink to it.
    pub aliases: Vec<String>,
    pub kind: FileKind,
    /// The folder that a nested file is about, relative to the project. It is empty for any other.
    pub folder: String,
    /// The globs that a path-scoped file is about. They count from `folder`, as in `.gitignore`.
    pub paths: Vec<String>,
    /// Its headings, paragraphs, list items, table rows and code blocks, each as it is written.
    /// Front matter, comments and text that is struck out are not among them.
    pub blocks: Vec<String>,
}

/// An imported file is of the same kind as the file that imports it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileKind {
    #[default]
    Project,
    /// A harness reads it in every project.
    UserWide,
    /// The notes that an agent keeps about this project.
    Memory,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub name: String,
    pub cause: Unread,
}

/// Why a file was not read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unread {
    TooLarge,
    /// The files before it have used up the limits for all files together.
    TooMany,
    NotUtf8,
    /// An import or a symlink of the project's leads out of it.
    LeavesProject,
    /// A rule keeps the agent from reading it. Only the component gives this cause.
    Forbidden,
    /// The cause is the operating system's.
    Failed(String),
}

/// What do these files say now?
#[derive(Serialize, Deserialize)]
pub struct ReadInstructions {
    pub files: Vec<FileRef>,
    /// The name of the harness for which [`Reread::Text::is_loaded`] is wanted, if it is.
    pub harness: Option<String>,
}

impl Question for ReadInstructions {
    const NAME: &'static str = "read-instructions";
    /// One for each file.
    type Answer = Vec<Reread>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reread {
    Text {
        blocks: Vec<String>,
        /// The harness is sure to give its main agent this same text in a session that starts in the
        /// project's root, and again after a compaction.
        is_loaded: bool,
    },
    Gone,
    Unread(Unread),
}
