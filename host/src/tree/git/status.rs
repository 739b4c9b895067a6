//! Answers what `git status` would: which branch is checked out, and which files are not committed.

use super::Repository;
use crate::path::RealPath;
use crate::roots::Checkout;
use crate::sys::fs::{FileKind, Stat, bytes_of_path, path_from_bytes, read_file};
use crate::tree::store::{LARGEST_FILE, id_of};
use crate::tree::walk::{MOST_NAMES, following_git};
use crate::tree::{Tree, to_text};
use anyhow::{Result, ensure};
use gix_index::Entry;
use gix_index::entry::{Flags, Mode, Stage};
use gix_object::bstr::ByteSlice;
use intent_review_rules::PathSet;
use intent_review_tree::{Branch, CheckedOut, Uncommitted, UncommittedFile};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The answer has at most this many tracked files, and as many untracked ones.
const MOST_FILES: usize = 2000;

pub(in crate::tree) fn branch(question: &Branch) -> Option<CheckedOut> {
    let folder = Some(RealPath::new(&question.folder)).filter(|folder| folder.is_dir())?;
    let repository = Repository::new(Checkout::holding(&folder)?);
    let branch = Some(repository.branch()).filter(|name| !name.is_empty());
    Some(CheckedOut { top: to_text(&repository.checkout.top), branch })
}

pub(in crate::tree) fn uncommitted(
    tree: Tree,
    question: &Uncommitted,
) -> Result<Vec<UncommittedFile>> {
    let root = RealPath::new(&question.root);
    let Some(repository) = Checkout::holding(&root).map(Repository::new) else {
        return Ok(Vec::new());
    };
    // Every file would otherwise seem to be new.
    ensure!(repository.is_readable(), "cannot read the git repository of {}", root.display());
    let tree = Tree { root: &root, ..tree };
    let set = PathSet::new(&question.patterns).cased(tree.casing());
    let mut files = BTreeMap::new();
    for file in
        tracked(tree, &repository, &set).into_iter().chain(untracked(tree, &repository, set))
    {
        files.entry(file.path.clone()).or_insert(file);
    }
    Ok(files.into_values().collect())
}

impl Repository {
    /// Whether the index and the latest commit can be read, or do not exist yet.
    fn is_readable(&self) -> bool {
        let has_index = self.checkout.own.join("index").exists();
        let is_unborn = || !self.branch().is_empty();
        (!has_index || self.index().is_some())
            && self.head().map_or_else(is_unborn, |head| self.listing(head).is_some())
    }
}

/// The files of the index that are staged, or have changed since.
fn tracked(tree: Tree, repository: &Repository, set: &PathSet) -> Vec<UncommittedFile> {
    let (top, Some(index)) = (&repository.checkout.top, repository.index()) else {
        return Vec::new();
    };
    // Comparing the start of a path is much faster than matching it. Only ASCII has one form.
    let start = |base: &String| -> Vec<u8> {
        let place = tree.locate(base);
        let name = bytes_of_path(place.strip_prefix(top).unwrap_or(Path::new("")));
        name.iter().copied().take_while(u8::is_ascii).collect()
    };
    let starts: Vec<_> = set.bases().iter().map(start).collect();
    let entries = index.entries().iter().filter(|entry| {
        !matches!(entry.mode, Mode::COMMIT | Mode::DIR)
            && starts.iter().any(|start| {
                entry
                    .path(index)
                    .get(..start.len())
                    .is_some_and(|it| it.eq_ignore_ascii_case(start))
            })
    });
    let file = |entry: &Entry| {
        let place = top.join(path_from_bytes(entry.path(index)));
        let path =
            Some(tree.name_of(&place)).filter(|it| !it.starts_with('/') && set.matches(it))?;
        let committed = repository.head().and_then(|head| repository.committed(head, &place));
        let is_staged = !entry.flags.contains(Flags::INTENT_TO_ADD)
            && entry.stage() == Stage::Unconflicted
            && committed != Some(entry.id);
        (is_staged || has_changed(repository, entry, &place)).then_some(UncommittedFile {
            path,
            is_staged,
            is_tracked: true,
        })
    };
    entries.filter_map(file).take(MOST_FILES).collect()
}

/// Whether `git add` would give the index other contents for a file that is still there.
fn has_changed(repository: &Repository, entry: &Entry, place: &Path) -> bool {
    let is_passed_over = entry.flags.intersects(Flags::SKIP_WORKTREE | Flags::ASSUME_VALID);
    let Some(stat) = Stat::of(place).ok().filter(|_| !is_passed_over) else { return false };
    let Some(indexed) = repository.indexed(place, Some(&stat)).filter(|it| !it.is_in_conflict)
    else {
        return true;
    };
    // Git notes a size of 0 for a file whose contents have to be compared.
    let is_resized = entry.stat.size != 0 && entry.stat.size != stat.size as u32;
    let differs = |bytes: &[u8]| id_of(bytes) != indexed.id;
    match stat.kind {
        _ if indexed.is_surely_clean => false,
        FileKind::Folder | FileKind::Other => false,
        _ if is_resized => true,
        FileKind::Link => fs::read_link(place).is_ok_and(|to| differs(bytes_of_path(&to))),
        FileKind::File => match read_file(place, LARGEST_FILE) {
            Ok((bytes, _)) => differs(&bytes) && differs(&bytes.replace("\r\n", "\n")),
            Err(_) => !indexed.is_clean,
        },
    }
}

/// The files that git neither tracks nor ignores. Only folders that may hold a match are listed.
fn untracked(tree: Tree, repository: &Repository, set: PathSet) -> Vec<UncommittedFile> {
    let is_folder = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
    let (root, folders) = (tree.root.to_path_buf(), set.clone());
    let mut walk = following_git(tree, true);
    walk.filter_entry(move |entry| {
        let may_hold = || {
            let path = to_text(entry.path().strip_prefix(&root).unwrap_or(entry.path()));
            folders.may_match_below(&path) || folders.matches(&format!("{path}/"))
        };
        // Git takes no file from a repository inside this one.
        let is_repository = || entry.path().join(".git").exists();
        entry.file_name() != ".git" && (!is_folder(entry) || may_hold() && !is_repository())
    });
    let files = walk.build().flatten().take(MOST_NAMES).filter(|entry| !is_folder(entry));
    let file = |entry: ignore::DirEntry| {
        let path = tree.name_of(entry.path());
        let is_new = set.matches(&path) && repository.indexed(entry.path(), None).is_none();
        is_new.then_some(UncommittedFile { path, is_staged: false, is_tracked: false })
    };
    files.filter_map(file).take(MOST_FILES).collect()
}
