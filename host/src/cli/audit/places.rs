//! Which folders belong to the project, or did when a session ran in them.

use crate::harness::transcripts::Start;
use crate::path::{RealPath, to_text};
use crate::roots::{self, Checkout};
use crate::sys::fs::read_file;
use crate::wit::types::Need;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The folders, from the top of a repository, in which harnesses and people keep worktrees.
const NESTS: [&str; 4] = [".claude/worktrees", ".gemini/worktrees", ".worktrees", "worktrees"];

#[derive(Clone)]
pub(super) struct Places<'a> {
    root: &'a RealPath,
    /// The top of the working tree that holds the project.
    top: PathBuf,
    /// The tops of worktrees that are gone.
    gone: BTreeSet<PathBuf>,
    remotes: Vec<String>,
}

impl<'a> Places<'a> {
    pub fn of(root: &'a RealPath) -> Self {
        let mut places =
            Self { root, top: root.to_path_buf(), gone: BTreeSet::new(), remotes: Vec::new() };
        let Some(checkout) = Checkout::holding(root) else { return places };
        checkout.linked_tops().iter().for_each(|top| places.add_worktree(top));
        let Checkout { top, repository, .. } = checkout;
        let text = |file: PathBuf| String::from_utf8(read_file(&file, 1 << 20).ok()?.0).ok();
        let config = text(repository.join("config")).unwrap_or_default();
        let urls = config.lines().filter_map(|line| line.trim().strip_prefix("url = "));
        Self { top, remotes: urls.map(str::to_owned).collect(), ..places }
    }

    pub fn add_worktree(&mut self, top: &Path) {
        if top.is_absolute() && !RealPath::new(top).exists() {
            self.gone.insert(RealPath::new(top).to_path_buf());
        }
    }

    /// Whether a session that began like this was the project's.
    pub fn admit(&mut self, start: &Start) -> bool {
        if !Path::new(&start.folder).is_absolute() {
            return false;
        }
        let real = RealPath::new(&start.folder);
        let is_ours = start.remote.as_ref().is_some_and(|url| self.remotes.contains(url));
        if is_ours && !self.holds(&real) {
            self.add_worktree(&real);
        }
        self.holds(&real)
    }

    /// A repository of its own inside the project is another project, with other rules.
    fn holds(&self, real: &RealPath) -> bool {
        let real = self.stand_in(real).map_or_else(|| real.clone(), RealPath::new);
        roots::holding(self.root, &real).is_some_and(|root| {
            let mut between = real.ancestors().take_while(|folder| *folder != root);
            between.all(|folder| Checkout::at(folder).is_none())
        })
    }

    /// The same path in the project's working tree, for one in a worktree that is gone.
    fn stand_in(&self, path: &Path) -> Option<PathBuf> {
        let nested = || {
            let inside = path.strip_prefix(&self.top).ok()?;
            let nest = NESTS.iter().find(|nest| inside.starts_with(nest))?;
            let top = self.top.join(nest).join(inside.strip_prefix(nest).ok()?.iter().next()?);
            path.strip_prefix(&top).ok().filter(|_| !top.exists())
        };
        let known = || {
            let top = path.ancestors().find(|folder| self.gone.contains(*folder))?;
            path.strip_prefix(top).ok()
        };
        Some(self.top.join(known().or_else(nested)?))
    }

    /// Makes a question about a worktree that is gone into one about the project.
    pub fn redirect(&self, need: Need) -> Need {
        let moved = |path: String| {
            let stand_in = self.stand_in(Path::new(&path));
            // A worktree is known by its real path, and a call may name it through a link.
            let resolved = || {
                self.gone.first()?;
                self.stand_in(&self.root.resolve(Path::new(&path)))
            };
            stand_in.or_else(resolved).map_or(path.clone(), |path| to_text(&path))
        };
        match need {
            Need::Locate(path) => Need::Locate(moved(path)),
            Need::ReadText(path) => Need::ReadText(moved(path)),
            other => other,
        }
    }
}
