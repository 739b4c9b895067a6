//! The files that a call visibly changes.

use crate::effects::{Access, Files};
use crate::judge::reach::Reach;
use crate::path::{AbsGlob, AbsPath, Glob};
use crate::text::UNKNOWN;
use crate::{Effects, Site};

/// The files that a call says it will write or remove. A change to any other file did not come from what was seen.
#[derive(Clone, Debug)]
pub struct ChangedFiles {
    root: AbsPath,
    changes: Vec<Changed>,
}

#[derive(Clone, Debug)]
struct Changed {
    files: Files,
    /// The files as the call spells them, or with symlinks followed.
    glob: AbsGlob,
    /// Everything below a matching folder changes too.
    recursive: bool,
}

impl Effects {
    /// The files that the call visibly changes. It asks the disk where each path leads.
    pub fn changed_files(&self, site: &Site) -> ChangedFiles {
        let (root, mut changes) = (site.root_path(), Vec::new());
        for touch in self.changes() {
            // `cp Makefile backup` writes below `backup` if that is a folder.
            let recursive =
                touch.recursive || (touch.access == Access::Write && !touch.files.is_wild());
            let globs = [touch.files.glob.clone(), Reach::new(touch, site).real];
            for glob in globs.into_iter().filter_map(|glob| with_unknown_as_wildcard(glob, &root)) {
                changes.push(Changed { files: touch.files.clone(), glob, recursive });
            }
        }
        ChangedFiles { root, changes }
    }
}

impl ChangedFiles {
    /// Whether the call changes this file. The path is absolute, or relative to the project's root.
    pub fn contains(&self, path: &str) -> bool {
        let path = self.root.resolve(path);
        let in_project = path.relative_to(&self.root);
        self.changes.iter().any(|Changed { files, glob, recursive }| {
            path.relative_to(&glob.base).is_some_and(|below| {
                files.expands_to(&glob.rest, &below, *recursive)
                    && !files.leaves_out(in_project.as_ref().unwrap_or(&below))
            })
        })
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }
}

/// `data/$NAME.csv` stands for `data/*.csv`. An unknown name at the root or above it could be any file of the
/// project, which says nothing about one file, so it gives `None`.
fn with_unknown_as_wildcard(glob: AbsGlob, root: &AbsPath) -> Option<AbsGlob> {
    let AbsGlob { base, rest } = glob.known_part();
    let says_nothing = rest.as_str().contains(UNKNOWN) && root.relative_to(&base).is_some();
    (!says_nothing).then(|| AbsGlob { base, rest: Glob::new(&rest.as_str().replace(UNKNOWN, "*")) })
}
