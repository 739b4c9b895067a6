//! What the component asks the host about the project's files, and what the host answers.
//!
//! The component cannot see the project. To learn what `just format` did, it sends the question
//! [`Look`] before and after that call, and the second answer lists the changed files.
//!
//! Each question travels as the WIT's `need.other`, with [`Question::NAME`] and the question as
//! JSON. The answer is a `fact.text` with JSON, or `fact.failed`. Later versions may add fields to
//! both, so a reader must ignore fields that it does not know.
//!
//! Paths are relative to the project's root, and written as [`name`] describes. Only a file
//! outside the project has an absolute path.

mod git;
mod instructions;
mod language;
mod look;
pub mod name;
mod output;
mod pane;
mod response;
mod shelves;
mod versions;

pub use git::{Branch, CheckedOut, Commit, Uncommitted, UncommittedFile};
pub use instructions::{
    FileKind, FileRef, FindInstructions, InstructionFile, Instructions, LeftOut,
    MAX_INSTRUCTION_BYTES, MAX_INSTRUCTION_BYTES_IN_ALL, MAX_INSTRUCTION_FILES, ReadInstructions,
    Reread, Unread,
};
pub use language::{Language, Preference};
pub use look::{Change, Elsewhere, Gap, GapCause, Look, Move, MoveKind, Scope, Seen};
pub use output::{Mask, Masking, Output, Quote, Quotes, Reply};
pub use pane::TaskPane;
pub use response::Response;
pub use shelves::{Held, MainCheckout, Shelf, Shelve, Shelved, Shelves, Stamp};
pub use versions::{
    Check, Difference, Hold, Kind, Owner, Restore, Restored, Standing, Texts, Version, Wanted,
};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub trait Question: Serialize + DeserializeOwned {
    const NAME: &'static str;
    type Answer: Serialize + DeserializeOwned;
}

/// The key of the question that has this name and this JSON.
pub fn key(name: &str, json: &str) -> String {
    format!("{name} {}", xxhash_rust::xxh64::xxh64(json.as_bytes(), 0))
}

/// Lists the entries under `folder` that match `pattern`, however many others there are.
#[derive(Serialize, Deserialize)]
pub struct Find {
    /// The absolute folder from which `pattern` counts.
    pub root: String,
    /// Relative to `root`.
    pub folder: String,
    /// A path pattern, as in a rule.
    pub pattern: String,
    /// Names of folders not to go into.
    pub skip: Vec<String>,
}

impl Question for Find {
    const NAME: &'static str = "find";
    /// Relative to `folder`. A folder's name ends with `/`.
    type Answer = Vec<String>;
}

/// Does the disk take `Data` and `data` for one name in this folder?
#[derive(Serialize, Deserialize)]
pub struct IgnoresCase {
    /// An absolute path. If it is no folder, the nearest folder above it is meant.
    pub folder: String,
}

impl Question for IgnoresCase {
    const NAME: &'static str = "ignores-case";
    type Answer = bool;
}

/// Which policies has the user installed?
#[derive(Serialize, Deserialize)]
pub struct Policies {}

impl Question for Policies {
    const NAME: &'static str = "policies";
    type Answer = Vec<String>;
}

/// What does `~` mean? It is asked with the user's commands, which do not say so as an event does.
#[derive(Serialize, Deserialize)]
pub struct Home {}

impl Question for Home {
    const NAME: &'static str = "home";
    type Answer = Option<String>;
}
