//! The files that one effect reaches: where its path leads, and what its wildcards take in.

use crate::effects::{Access, Touch};
use crate::path::{self, composed, glob};
use crate::text::UNKNOWN;
use crate::{PathSet, PlaceKind, Site};
use std::cell::OnceCell;

pub struct Reach<'r> {
    pub touch: &'r Touch,
    pub site: &'r Site<'r>,
    /// The path with symlinks followed, as far as the disk says.
    pub real: String,
    /// The root of the project or worktree that holds `real`.
    root: Option<String>,
    /// What is at the path, if it is a literal one and the disk says.
    kind: Option<PlaceKind>,
    ignored: OnceCell<PathSet>,
}

/// A path or glob, relative to the root of the project or of a worktree.
#[derive(PartialEq)]
pub struct View<'r> {
    pub root: &'r str,
    pub path: String,
}

impl<'r> Reach<'r> {
    pub fn new(touch: &'r Touch, site: &'r Site<'r>) -> Self {
        let text = touch.files.text.as_str();
        // The root's own name may hold brackets.
        let own = path::within(site.root, text).map_or(0, |rest| text.len() - rest.len());
        let is_open = |c| c == UNKNOWN || (touch.files.wild && "*?[{".contains(c));
        let literal = match text.get(own..).and_then(|rest| rest.find(is_open)) {
            Some(open) => path::parent(text.get(..=own + open).unwrap_or(text)),
            // Removing a symlink leaves its target alone.
            None if touch.access == Access::Remove && own < text.len() => path::parent(text),
            None => text,
        };
        let rest = path::within(literal, text).unwrap_or_default();
        let ignored = OnceCell::new();
        match site.disk.locate(literal) {
            Some(place) => {
                let kind = rest.is_empty().then_some(place.kind);
                Self {
                    touch,
                    site,
                    real: path::join(&place.real, rest),
                    root: place.root,
                    kind,
                    ignored,
                }
            }
            None => Self { touch, site, real: text.to_owned(), root: None, kind: None, ignored },
        }
    }

    pub fn is_scratch(&self) -> bool {
        // A worktree in a temp folder is still the project.
        let root = self.root.as_deref().unwrap_or(self.site.root);
        Site { root, ..*self.site }.is_scratch(&self.real)
    }

    /// Whether the disk says that the path exists.
    pub fn exists(&self) -> bool {
        self.kind.is_some_and(|kind| kind != PlaceKind::Missing)
    }

    /// Whether it may take in more than the one path that it spells.
    pub fn is_many(&self) -> bool {
        self.touch.files.wild || (self.touch.recursive && self.kind != Some(PlaceKind::File))
    }

    pub fn real_view(&self) -> Option<View<'_>> {
        self.view(self.root.as_deref().unwrap_or(self.site.root), &self.real)
    }

    pub fn spelled_view(&self) -> Option<View<'_>> {
        self.view(self.site.root, &self.touch.files.text)
    }

    fn view<'v>(&self, root: &'v str, absolute: &str) -> Option<View<'v>> {
        let (composed_root, absolute) = (composed(root), composed(absolute));
        let from_above =
            || (self.touch.recursive && self.takes_in(&absolute, &composed_root)).then_some("");
        let path = path::within(&composed_root, &absolute).or_else(from_above)?;
        Some(View { root, path: path.to_owned() })
    }

    /// The folder or file where a view's files lie.
    pub fn base<'v>(&self, view: &'v View) -> &'v str {
        if self.touch.files.wild { glob::split(&view.path).0 } else { &view.path }
    }

    /// Whether the file at `path` is among those that `spelled` stands for.
    pub fn takes_in(&self, spelled: &str, path: &str) -> bool {
        let files = &self.touch.files;
        let hides = |glob: &str, name: &str| {
            files.skips_hidden && name.starts_with('.') && !glob.starts_with('.')
        };
        let matches = |glob: &str, name: &str| {
            glob == name || (files.wild && !hides(glob, name) && glob::name_matches(glob, name))
        };
        let fit = glob::fit_by(spelled, path, &matches);
        // A shell's wildcard passes over hidden names, but `rm -r` below it does not. ripgrep does both.
        let is_hidden = || {
            path::within(spelled, path)
                .is_some_and(|rest| path::segments(rest).any(|name| hides("", name)))
        };
        (fit.itself || (fit.parent && self.touch.recursive && !is_hidden()))
            && !self.leaves_out(path)
    }

    pub fn leaves_out(&self, path: &str) -> bool {
        self.touch.files.except.iter().any(|glob| {
            let glob = composed(glob);
            let fit = glob::fit(
                &format!("**/{}", glob.trim_start_matches("*/").trim_end_matches("/*")),
                path,
            );
            fit.itself || fit.parent
        })
    }

    /// What the `.gitignore` at the root leaves out.
    pub fn ignored(&self, view: &View) -> &PathSet {
        self.ignored.get_or_init(|| {
            let text =
                self.site.disk.read(&path::join(view.root, ".gitignore")).unwrap_or_default();
            let lines = text.trim_start_matches('\u{feff}').lines();
            PathSet::new(lines.filter(|line| !line.starts_with('#') && !line.trim().is_empty()))
        })
    }

    /// Everything in a folder of a view, as paths of that view. `None` if the disk does not say, or if it shows
    /// no project at all, as when calls are replayed on another machine.
    pub fn list(&self, view: &View, folder: &str, depth: u32) -> Option<Vec<String>> {
        let names = self.site.disk.list(&path::join(view.root, folder), depth);
        let top = self.site.disk.list(view.root, 1)?;
        let is_real =
            top.iter().any(|name| !matches!(name.as_str(), ".git" | ".git/" | ".intent-review/"));
        Some(
            names
                .filter(|_| is_real)?
                .iter()
                .map(|name| path::join(folder, &composed(name)))
                .collect(),
        )
    }
}

/// A name that a glob matches, to stand for all that do.
pub fn sample(glob: &str) -> String {
    let (mut name, mut rest) = (String::new(), glob);
    while let Some((plain, group)) = rest.find(['{', '[']).map(|at| rest.split_at(at)) {
        let (inside, after) = group.split_once(['}', ']']).unwrap_or((group, ""));
        let first =
            if group.starts_with('[') { inside.get(1..2) } else { inside.split(['{', ',']).nth(1) };
        name.extend([plain, first.unwrap_or_default()]);
        rest = after;
    }
    let name = name + rest;
    path::segments(&name)
        .filter(|segment| *segment != "**")
        .collect::<Vec<_>>()
        .join("/")
        .replace(['*', '?'], "x")
}
