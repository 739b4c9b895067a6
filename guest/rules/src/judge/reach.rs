//! The files that one effect reaches: where its path leads, and what its wildcards take in.

use crate::effects::{Access, Touch};
use crate::path::{AbsGlob, AbsPath, Casing, Entry, Glob, PathSet, Pattern, RelPath};
use crate::{PlaceKind, Site};
use std::cell::OnceCell;

/// One effect, with what the disk says about its path.
pub struct Reach<'r> {
    pub touch: &'r Touch,
    pub site: &'r Site<'r>,
    /// The effect's files with symlinks followed, as far as the disk says.
    pub real: AbsGlob,
    pub casing: Casing,
    /// The root of the project or worktree that holds `real`.
    root: AbsPath,
    /// What is at the path, if the effect names one path and the disk answers.
    kind: Option<PlaceKind>,
    ignored: OnceCell<PathSet>,
}

/// An effect's files, seen from the root of the project or of a worktree. A rule's patterns start there too.
#[derive(PartialEq)]
pub struct View {
    pub root: AbsPath,
    pub glob: Glob,
}

impl<'r> Reach<'r> {
    pub fn new(touch: &'r Touch, site: &'r Site<'r>) -> Self {
        let (spelled, project) = (&touch.files.glob, site.root_path());
        let mut known = spelled.clone().known_part();
        // Removing a symlink leaves its target alone, so only the folder that holds it is followed.
        if touch.access == Access::Remove && known.rest.is_empty() && known.base != project {
            known = known.widened().unwrap_or(known);
        }
        let place = site.disk.locate(known.base.as_str());
        let kind = place.as_ref().map(|place| place.kind).filter(|_| known.rest.is_empty());
        // Patterns for the whole disk count from its root, even for a file of the project.
        let holder = place.as_ref().and_then(|place| place.root.as_deref());
        let root = holder.filter(|_| site.root != "/").map_or(project, AbsPath::new);
        let real = match place {
            Some(place) => AbsGlob::new(&AbsPath::new(&place.real), &known.rest),
            None => spelled.clone(),
        };
        let casing = site.casing_at(if site.root == "/" { known.base.as_str() } else { site.root });
        Self { touch, site, real, casing, root, kind, ignored: OnceCell::new() }
    }

    pub fn is_scratch(&self) -> bool {
        // A worktree in a temp folder is still the project.
        Site { root: self.root.as_str(), ..*self.site }.is_scratch(self.real.spelled().as_str())
    }

    /// Whether the disk says that the path exists.
    pub fn exists(&self) -> bool {
        self.kind.is_some_and(|kind| kind != PlaceKind::Missing)
    }

    /// Whether it may take in more than the one path that it spells.
    pub fn is_many(&self) -> bool {
        self.touch.files.is_wild() || (self.touch.recursive && self.kind != Some(PlaceKind::File))
    }

    /// The view with symlinks followed. `None` if the files lie outside the project.
    pub fn real_view(&self) -> Option<View> {
        self.view(self.root.clone(), &self.real)
    }

    /// The view of the path as the call spells it.
    pub fn spelled_view(&self) -> Option<View> {
        self.view(self.site.root_path(), &self.touch.files.glob)
    }

    fn view(&self, root: AbsPath, files: &AbsGlob) -> Option<View> {
        // The files may start above the root, as in `rm -r ..`.
        let from_above = || {
            let down = root.relative_as(&files.base, self.casing)?;
            (self.touch.recursive && self.takes_in(&files.rest, &down)).then(Glob::default)
        };
        Some(View { glob: files.relative_to(&root, self.casing).or_else(from_above)?, root })
    }

    /// Whether `path` is one of the files that this effect touches through `glob`.
    pub fn takes_in(&self, glob: &Glob, path: &RelPath) -> bool {
        let files = &self.touch.files;
        files.expands_to(glob, path, self.touch.recursive, self.casing) && !files.leaves_out(path)
    }

    /// What the `.gitignore` at the root leaves out.
    pub fn ignored(&self, view: &View) -> &PathSet {
        self.ignored.get_or_init(|| {
            let text =
                self.site.disk.read(view.root.resolve(".gitignore").as_str()).unwrap_or_default();
            let lines = text.trim_start_matches('\u{feff}').lines();
            PathSet::new(lines.filter(|line| !line.starts_with('#') && !line.trim().is_empty()))
        })
    }

    /// The entries in one folder of a view that match `pattern`, and perhaps others. A host that cannot search is
    /// asked to list `depth` levels.
    pub fn matches(
        &self,
        view: &View,
        folder: &RelPath,
        pattern: &Pattern,
        depth: u32,
    ) -> Option<Vec<Entry>> {
        let written =
            format!("/{}{}", pattern.glob.as_str(), if pattern.folders_only { "/" } else { "" });
        match self.site.disk.find(view.root.as_str(), folder.as_str(), &written) {
            Some(names) => self.entries(view, folder, Some(names)),
            None => self.list(view, folder, depth),
        }
    }

    /// Everything in one folder of a view. `None` if the disk does not answer, or if the project is empty on this
    /// disk, as it is when calls are replayed on another machine.
    pub fn list(&self, view: &View, folder: &RelPath, depth: u32) -> Option<Vec<Entry>> {
        self.entries(view, folder, self.site.disk.list(view.root.join(folder).as_str(), depth))
    }

    fn entries(
        &self,
        view: &View,
        folder: &RelPath,
        names: Option<Vec<String>>,
    ) -> Option<Vec<Entry>> {
        let top = self.site.disk.list(view.root.as_str(), 1)?;
        let is_real =
            top.iter().any(|name| !matches!(name.as_str(), ".git" | ".git/" | ".intent-review/"));
        Some(names.filter(|_| is_real)?.iter().map(|name| Entry::listed(folder, name)).collect())
    }
}
