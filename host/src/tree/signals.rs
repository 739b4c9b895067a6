//! Finds the files, such as `.gitignore`, whose change calls for a new walk.

use super::snapshot::{Role, Signal, Snapshot};
use super::{Tree, git};
use std::collections::BTreeSet;

pub(super) fn ignore_file(tree: Tree, folder: &str) -> Option<Signal> {
    let path = tree.name_of(&tree.locate(folder).join(".gitignore"));
    Some(Signal::read(tree, path, Role::IgnoreFile)).filter(|signal| signal.stamp != 0)
}

/// Adds the signals of what is new in `next` to those that are `known`.
pub(super) fn all_signals(
    tree: Tree,
    next: &Snapshot,
    old: &Snapshot,
    mut known: Vec<Signal>,
    changed_folders: &BTreeSet<&str>,
    is_full: bool,
) -> Vec<Signal> {
    let read = |(path, role)| Signal::read(tree, path, role);
    known.extend(next.links.iter().map(|link| (link.target.clone(), Role::LinkTarget)).map(read));
    let folders = next.entries.iter().filter(|entry| entry.is_folder()).map(|entry| &*entry.path);
    let is_new =
        |path: &&str| is_full || changed_folders.contains(path) || old.entry(path).is_none();
    known.extend(folders.filter(is_new).filter_map(|folder| ignore_file(tree, folder)));
    if next.scope.has_files() {
        let tops = next.repositories.iter().map(|marks| marks.top.as_str());
        known.extend(tops.flat_map(|top| git::signals(tree, top)).map(read));
    }
    let mut seen = BTreeSet::new();
    known.retain(|signal| seen.insert(signal.path.clone()));
    known
}
