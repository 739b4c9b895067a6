//! Reads the message of a new commit, and the files that it adds or changes.

use super::Repository;
use super::log::Step;
use crate::sys::fs::path_from_bytes;
use crate::tree::Tree;
use gix_hash::ObjectId;
use gix_object::FindExt;
use gix_object::bstr::BStr;
use intent_review_tree::Commit;
use std::collections::VecDeque;

/// The component is given this many bytes of a message.
const LONGEST_MESSAGE: usize = 64 << 10;
/// One commit is compared for at most this many changed files and folders, and so are all those of one look.
const MOST_OF_ONE: usize = 5000;
const MOST_OF_ALL: usize = 20_000;

/// Reads the commits of one look.
pub(super) struct Commits {
    /// How many more changed files and folders may be listed.
    room: usize,
}

impl Commits {
    pub fn new() -> Self {
        Self { room: MOST_OF_ALL }
    }

    /// The commit that a step has made.
    pub fn made_by(&mut self, tree: Tree, repository: &Repository, step: &Step) -> Option<Commit> {
        let buffer = &mut Vec::new();
        let commit = repository.objects()?.find_commit(&step.to, buffer).ok()?;
        let mut message = commit.message.to_string().trim_end().to_owned();
        message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
        // An amendment does not add what the commit that it replaces already had.
        let earlier = commit.parents().chain([step.from]).filter(|id| !id.is_null()).collect();
        let files = self.new_files(tree, repository, commit.tree(), earlier);
        Some(Commit { message, is_merge: commit.parents.len() > 1, files })
    }

    /// The project's files in `top` that none of the `earlier` commits has. The shallow ones come first.
    fn new_files(
        &mut self,
        tree: Tree,
        repository: &Repository,
        top: ObjectId,
        earlier: Vec<ObjectId>,
    ) -> Vec<String> {
        let (mut files, buffer) = (Vec::new(), &mut Vec::new());
        let reserved = self.room.saturating_sub(MOST_OF_ONE);
        let mut open = VecDeque::from([(repository.checkout.top.clone(), top, earlier)]);
        while let Some((folder, id, earlier)) = open.pop_front() {
            let read = repository.objects().and_then(|objects| objects.find_tree(&id, buffer).ok());
            let listings: Vec<_> =
                earlier.iter().filter_map(|id| repository.listing(*id)).collect();
            let versions = |name: &BStr| -> Vec<ObjectId> {
                listings.iter().filter_map(|listing| listing.get(name).copied()).collect()
            };
            for entry in read.iter().flat_map(|read| &read.entries) {
                let (id, earlier) = (entry.oid.to_owned(), versions(entry.filename));
                let place = folder.join(path_from_bytes(entry.filename));
                let is_inside = place.starts_with(tree.root);
                let is_above = entry.mode.is_tree() && tree.root.starts_with(&place);
                if earlier.contains(&id) || !(is_inside || is_above) {
                    continue;
                }
                if self.room == reserved {
                    return files;
                }
                self.room -= 1;
                if entry.mode.is_tree() {
                    open.push_back((place, id, earlier));
                } else {
                    files.push(tree.name_of(&place));
                }
            }
        }
        files
    }
}
