//! What the search for instruction files needs to know about the project.

use super::generated::{is_cache, is_output};
use super::git::{self, Repositories};
use super::{Tree, to_text, tracked};
use crate::instructions::Worktree;
use crate::path::RealPath;
use crate::roots::STATE;
use std::collections::BTreeSet;
use std::path::Path;

impl Worktree for Tree<'_> {
    fn root(&self) -> &RealPath {
        self.root
    }

    fn is_apart(&self, folder: &Path) -> bool {
        let name = last_name(folder);
        name == ".git"
            || name == STATE
            || folder == self.data.path()
            || folder.join(".git").exists()
            || is_cache(&name, folder)
    }

    fn is_output(&self, folder: &Path) -> bool {
        is_output(&last_name(folder))
    }

    fn own_outputs(&self) -> BTreeSet<String> {
        tracked::own_outputs(*self, &mut Repositories::default())
    }

    fn may_be_tracked(&self, file: &Path) -> bool {
        let Some(checkout) = git::checkout_of(*self) else { return false };
        let mut repositories = Repositories::default();
        let (tracked, name) = (repositories.tracked(*self, ""), self.name_of(file));
        // On a Mac, a file that git has in lower case answers to this name too.
        tracked.iter().any(|path| path.eq_ignore_ascii_case(&name))
            || repositories.at(*self, "").is_some_and(|it| it.indexed(file, None).is_some())
            || tracked.is_empty() && checkout.own.join("index").exists()
    }
}

fn last_name(path: &Path) -> String {
    to_text(path.file_name().unwrap_or_default().as_ref())
}
