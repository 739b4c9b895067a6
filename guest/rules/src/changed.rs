//! The files that a call visibly changes.

use crate::effects::{Access, Fact, Files, Note};
use crate::judge::reach::Reach;
use crate::path::{AbsGlob, AbsPath, Casing, Glob};
use crate::text::UNKNOWN;
use crate::{Effects, Site};
use serde::{Deserialize, Serialize};

/// The files that a call says it will write or remove. A change to any other file did not come from what was seen.
///
/// It is stored while a call that the user has approved is running.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangedFiles {
    root: String,
    changes: Vec<Changed>,
    casing: Casing,
}

/// The files that match `pattern` below the folder `base`, as the call spells them or with symlinks followed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Changed {
    base: String,
    pattern: String,
    /// Everything below a matching folder changes too.
    recursive: bool,
    skips_hidden: bool,
    except: Vec<String>,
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
                let (base, pattern) =
                    (glob.base.as_str().to_owned(), glob.rest.as_str().to_owned());
                let Files { skips_hidden, except, .. } = touch.files.clone();
                changes.push(Changed { base, pattern, recursive, skips_hidden, except });
            }
        }
        let casing = if changes.is_empty() { Casing::Matters } else { site.casing() };
        ChangedFiles { root: root.as_str().to_owned(), changes, casing }
    }

    /// Whether the call also changes files that it cannot name, as an install or a merge does.
    pub fn changes_unnamed_files(&self) -> bool {
        let is_unnamed = |note: &Note| {
            !matches!(note.fact, Fact::Message(_) | Fact::Repository { files: false, .. })
        };
        self.notes.iter().any(is_unnamed) || self.changes().any(|touch| !touch.files.is_known())
    }
}

impl ChangedFiles {
    /// Whether the call changes this file. The path is absolute, or relative to the project's root.
    pub fn contains(&self, path: &str) -> bool {
        let root = AbsPath::new(&self.root);
        let path = root.resolve(path);
        let in_project = path.relative_to(&root);
        self.changes.iter().cloned().any(
            |Changed { base, pattern, recursive, skips_hidden, except }| {
                let glob = AbsGlob { base: AbsPath::new(&base), rest: Glob::new(&pattern) };
                let files = Files { glob, skips_hidden, skips_ignored: false, except, only: None };
                path.relative_as(&files.glob.base, self.casing).is_some_and(|below| {
                    files.expands_to(&files.glob.rest, &below, recursive, self.casing)
                        && !files.leaves_out(in_project.as_ref().unwrap_or(&below))
                })
            },
        )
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
