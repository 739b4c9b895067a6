//! Finds and reads the files in which users write rules for their agents, such as CLAUDE.md.

mod places;
mod stamp;

pub(crate) use stamp::stamp;

use crate::path::RealPath;

/// What this module needs to know about a project.
pub(crate) trait Worktree: Copy {
    fn root(&self) -> &RealPath;
}
