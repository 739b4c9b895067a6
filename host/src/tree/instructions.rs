//! What the search for instruction files needs to know about the project.

use super::Tree;
use crate::instructions::Worktree;
use crate::path::RealPath;

impl Worktree for Tree<'_> {
    fn root(&self) -> &RealPath {
        self.root
    }
}
