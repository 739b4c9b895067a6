//! Finds and reads the files in which users write rules for their agents, such as CLAUDE.md.
//!
//! Each harness says what it looks for, in its own folder. Start reading at `find.rs`.

mod file;
mod find;
mod front_matter;
mod gather;
mod markdown;
mod places;
mod reread;
mod scope;
mod search;
mod stamp;

pub(crate) use find::find;
pub(crate) use reread::reread;
pub(crate) use stamp::stamp;

use crate::path::RealPath;
use std::collections::BTreeSet;
use std::path::Path;

/// What this module needs to know about a project.
pub(crate) trait Worktree: Copy {
    fn root(&self) -> &RealPath;

    /// Whether a folder inside the project is a cache, another repository, or git's or ours.
    fn is_apart(&self, folder: &Path) -> bool;

    /// Whether a folder is named like a build's output.
    fn is_output(&self, folder: &Path) -> bool;

    /// The names of those among them in which git tracks files.
    fn own_outputs(&self) -> BTreeSet<String>;

    /// Whether git tracks the file. An index that cannot be read may have any file.
    fn may_be_tracked(&self, file: &Path) -> bool;
}
