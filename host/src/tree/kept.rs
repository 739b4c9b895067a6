//! What `remove --purge` must know before it deletes anything.

use super::git::{Repositories, checkout_of};
use super::ledger::Ledger;
use super::restore::DISPLACED;
use super::store::{LARGEST_FILE, Store, is_named};
use super::{Tree, folder, from_text};
use crate::copies::Copies;
use crate::sys::fs::read_file;
use crate::{DataDir, private};
use std::collections::BTreeSet;
use std::path::PathBuf;
use walkdir::WalkDir;

/// The files that `restore` has taken out of projects.
pub(crate) fn displaced_files(data: &DataDir) -> Vec<PathBuf> {
    let entries = WalkDir::new(data.folder(DISPLACED)).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| entry.into_path()).collect()
}

/// Each file that a breach has changed and whose earlier version is kept, with the copy of that version.
pub(crate) fn earlier_versions(data: &DataDir) -> BTreeSet<(PathBuf, PathBuf)> {
    let mut found = BTreeSet::new();
    for (session, _) in private::newest_first(&folder(data, "sessions")) {
        let ledger = Ledger::read(&session).unwrap_or_default();
        for (path, name) in ledger.files() {
            let file = from_text(&ledger.root).join(from_text(path));
            let is_back = read_file(&file, LARGEST_FILE).is_ok_and(|(now, _)| is_named(&now, name));
            let copies = [Store::of(data).0.join(name), Copies::of(data).path(name)];
            let copy = copies.into_iter().find(|copy| !is_back && copy.exists());
            found.extend(copy.map(|copy| (file, copy)));
        }
    }
    found
}

/// The project's files that git tracks.
pub(crate) fn tracked_files(tree: Tree) -> BTreeSet<PathBuf> {
    let top = checkout_of(tree).map(|checkout| tree.name_of(&checkout.top));
    let names = top.map(|top| Repositories::default().tracked(tree, &top)).unwrap_or_default();
    names.iter().map(|name| tree.locate(name)).collect()
}
