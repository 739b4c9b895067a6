//! Turns the name of an instruction file into its place on disk, and back.

use crate::data_dir::home;
use crate::exact_path::{from_text, to_text};
use crate::harness::reading::Start;
use crate::path::RealPath;
use crate::roots::{Checkout, STATE};
use intent_review_tree::{FileRef, Unread};
use std::path::{Component, Path, PathBuf};

pub(super) struct Places {
    pub root: RealPath,
    pub home: Option<RealPath>,
    /// The worktree that holds the project. One at the home folder only tracks dotfiles.
    pub checkout: Option<Checkout>,
    /// In a linked worktree, this is the top of the main one, unless the repository is bare.
    pub main_top: Option<PathBuf>,
}

impl Places {
    pub fn new(root: &RealPath) -> Self {
        let checkout = Checkout::of_project(root).map(|(checkout, _)| checkout);
        let main_top = checkout.as_ref().filter(|it| it.is_linked()).and_then(Checkout::main_top);
        Self { root: root.clone(), home: home().map(RealPath::new), checkout, main_top }
    }

    pub fn start(&self) -> Start<'_> {
        let main_top = self.main_top.as_deref().unwrap_or(self.top());
        Start { root: &self.root, home: self.home.as_deref(), top: self.top(), main_top }
    }

    pub fn is_linked(&self) -> bool {
        self.checkout.as_ref().is_some_and(Checkout::is_linked)
    }

    /// The top of the worktree, or the project's root where there is no repository.
    pub fn top(&self) -> &Path {
        self.checkout.as_ref().map_or(&self.root, |checkout| &checkout.top)
    }

    /// Where the main worktree would have a path of this linked one.
    pub fn in_main(&self, path: &Path) -> Option<PathBuf> {
        let twin = self.main_top.as_ref()?.join(path.strip_prefix(self.top()).ok()?);
        Some(twin.components().collect())
    }

    /// The file that `file` means now. It need not exist.
    pub fn locate(&self, file: &FileRef) -> Result<RealPath, Unread> {
        let is_ours = |root: &PathBuf| {
            let both = Checkout::holding(root).zip(self.checkout.as_ref());
            root.is_dir() && both.is_some_and(|(other, own)| other.repository == own.repository)
        };
        let named = file.checkout.as_deref().map(from_text).filter(is_ours);
        match named.or_else(|| self.in_main(&self.root).filter(|main| main.is_dir())) {
            Some(root) => self.locate_from(&RealPath::new(root), &file.name),
            None => self.locate_from(&self.root, &file.name),
        }
    }

    /// This worktree's copy of the file with that name.
    pub fn locate_here(&self, name: &str) -> Option<RealPath> {
        let path = self.expand(&self.root, name)?;
        let main = self.main_top.as_ref().filter(|_| !path.starts_with(self.top()));
        let twin = main.and_then(|main| Some(self.top().join(path.strip_prefix(main).ok()?)));
        Some(self.root.resolve(&twin.unwrap_or(path)))
    }

    fn locate_from(&self, root: &RealPath, name: &str) -> Result<RealPath, Unread> {
        let path = self.expand(root, name).ok_or(Unread::Failed("HOME is not set".into()))?;
        let bound = if !name.starts_with('/') && !name.starts_with("~/") {
            Some(&**root)
        } else {
            // A file above the project may still have come with the repository.
            let tops = [self.top()].into_iter().chain(self.main_top.as_deref());
            tops.filter(|_| self.top() != &*self.root).find(|top| path.starts_with(top))
        };
        let real = root.resolve(&path);
        let is_inside = bound.is_none_or(|bound| real.starts_with(bound));
        if is_inside && !self.is_private(&real) { Ok(real) } else { Err(Unread::LeavesProject) }
    }

    /// The path that `text` spells, which may start with `~/`.
    pub fn expand(&self, folder: &Path, text: &str) -> Option<PathBuf> {
        Some(match text.strip_prefix("~/") {
            Some(rest) => self.home.as_ref()?.join(from_text(rest)),
            None => folder.join(from_text(text)),
        })
    }

    /// Whether the path lies in git's folder or in ours. A linked worktree may itself lie in git's.
    pub fn is_private(&self, real: &Path) -> bool {
        let mut names = real.strip_prefix(self.top()).unwrap_or(real).iter();
        names.any(|name| name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case(STATE))
    }

    pub fn name(&self, path: &Path) -> String {
        match path.strip_prefix(&self.root) {
            Ok(inside) if inside.starts_with("~") => format!("./{}", to_text(inside)),
            Ok(inside) => to_text(inside),
            Err(_) => self.name_from_anywhere(path),
        }
    }

    /// A name that means the same file in every project.
    pub fn name_from_anywhere(&self, path: &Path) -> String {
        let in_home = self.home.as_ref().and_then(|home| path.strip_prefix(home).ok());
        in_home.map_or_else(|| to_text(path), |rest| format!("~/{}", to_text(rest)))
    }
}

/// The path with each `..` taken out together with the name before it.
pub(super) fn tidied(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut tidy, part| {
        match part {
            Component::ParentDir => drop(tidy.pop()),
            part => tidy.push(part),
        }
        tidy
    })
}
