//! Finds the git repositories among the watched folders, and the files that only their indexes show.

use super::generated::{is_cache_name, is_output};
use super::git::{self, Repositories};
use super::snapshot::Snapshot;
use super::walk::{Found, Sets};
use super::{Tree, file_name, from_text, parent, to_text};
use crate::roots::STATE;
use crate::spelling::StoredNames;
use std::collections::{BTreeMap, BTreeSet};

/// The top folders of the project's repository and of those inside it. The project's comes first.
pub(super) fn repository_tops(
    tree: Tree,
    old: &Snapshot,
    found: &BTreeMap<String, Found>,
    is_full: bool,
) -> Vec<String> {
    let own = git::checkout_of(tree).map(|checkout| tree.name_of(&checkout.top));
    let known = old.repositories.iter().filter(|_| !is_full).map(|marks| marks.top.clone());
    // A path is known to be a folder if another was found inside it.
    let folders: BTreeSet<&str> = found.keys().map(|path| parent(path)).collect();
    let inside =
        folders.into_iter().filter(|folder| !folder.is_empty() && !folder.starts_with('/'));
    let inside = inside.filter(|folder| tree.locate(folder).join(".git").exists());
    let mut seen = BTreeSet::new();
    let tops = own.into_iter().chain(known).chain(inside.map(str::to_owned));
    tops.filter(|top| seen.insert(top.clone())).collect()
}

/// The files that git tracks and the walk has passed over, because they match an ignore pattern or
/// lie in a generated folder. The folders above them are listed too.
pub(super) fn tracked(
    tree: Tree,
    tops: &[String],
    sets: &Sets,
    found: &BTreeMap<String, Found>,
    is_known: impl Fn(&str) -> bool,
    repositories: &mut Repositories,
) -> BTreeSet<String> {
    let is_missed =
        |path: &str| !is_known(path) && found.get(path).is_none_or(|found| found.ignored);
    // A source package may come with its `*.egg-info`, which an install then writes anew.
    let is_in_cache =
        |path: &str| parent(path).split('/').any(|name| name == STATE || is_cache_name(name));
    let (mut missed, names) = (BTreeSet::new(), StoredNames::default());
    for top in tops {
        for path in repositories.tracked(tree, top) {
            if !is_missed(&path) || !sets.is_source(&path) || is_in_cache(&path) {
                continue;
            }
            // On a Mac, git may have a name in composed form or in another case than the disk does.
            let path = to_text(&names.path(tree.root, &from_text(&path)));
            if is_missed(&path) {
                let above = path.match_indices('/').map(|(at, _)| &path[..at]);
                let above: Vec<_> = above.filter(|folder| is_missed(folder)).collect();
                if !above.iter().any(|folder| tree.locate(folder).is_symlink()) {
                    missed.extend(above.into_iter().map(str::to_owned));
                    missed.insert(path);
                }
            }
        }
    }
    missed
}

/// The folders that are named like a build's output, but in which the project's repository has files.
pub(super) fn own_outputs(tree: Tree, repositories: &mut Repositories) -> BTreeSet<String> {
    let mut folders = BTreeSet::new();
    for path in repositories.tracked(tree, "") {
        let above = path.match_indices('/').map(|(at, _)| &path[..at]);
        folders.extend(above.filter(|folder| is_output(file_name(folder))).map(str::to_owned));
    }
    folders
}
