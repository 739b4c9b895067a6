//! Works out what is at each path that may have changed, and keeps a copy where git has none.

use super::git::{Repositories, Sizes};
use super::snapshot::{Entry, Source, What};
use super::store::{Id, LARGEST_FILE, Store, hex, id_of};
use super::{Tree, parallel, to_text};
use crate::sys::fs::{FileKind, Stat, read_file};
use intent_review_tree::{Gap, GapCause};
use std::collections::BTreeMap;
use std::fs;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// One snapshot has copies of at most this much.
const MOST_COPIES: Room = Room { files: 30_000, bytes: 1 << 30 };
/// Up to this much, a protected file is copied even if git holds it, since a call may remove `.git`.
const SPARE_COPIES: Room = Room { files: 1000, bytes: 64 << 20 };

/// A path that has to be read.
pub(super) struct Candidate<'a> {
    pub path: String,
    pub stat: Stat,
    pub old: Option<&'a Entry>,
    pub ignored: bool,
    /// It belongs in the next snapshot.
    pub stays: bool,
    /// If it differs from `old`, that is a change.
    pub is_news: bool,
}

pub(super) struct Read<'a> {
    pub entries: Vec<(Candidate<'a>, Entry)>,
    pub gaps: Vec<Gap>,
    pub stored: u64,
}

#[derive(Clone, Copy)]
struct Room {
    files: usize,
    bytes: u64,
}

impl Room {
    fn take(&mut self, bytes: u64) -> bool {
        let left = self.files.checked_sub(1).zip(self.bytes.checked_sub(bytes));
        left.map(|(files, bytes)| *self = Self { files, bytes }).is_some()
    }
}

struct Job<'a> {
    candidate: Candidate<'a>,
    /// The repository that holds the file, and the contents that its index has for it.
    in_index: Option<(std::path::PathBuf, Id)>,
    /// The index shows that the file has not been touched since.
    is_clean: bool,
    /// A rule may need to put it back. Otherwise it is a secret that is only listed, and is not read.
    is_wanted: bool,
}

struct Reader<'a> {
    tree: Tree<'a>,
    store: Store,
    room: Mutex<Room>,
    stored: AtomicU64,
}

/// `unchanged` are the snapshot's other entries, whose copies count toward the limit.
pub(super) fn all<'a>(
    tree: Tree,
    mut candidates: Vec<Candidate<'a>>,
    unchanged: &[Entry],
    is_protected: &dyn Fn(&str) -> bool,
    taken: u64,
    repositories: &mut Repositories,
) -> Read<'a> {
    let (mut room, mut spare) = (MOST_COPIES, SPARE_COPIES);
    for entry in unchanged.iter().filter(|entry| matches!(entry.what, What::File(_, Source::Store)))
    {
        room.take(entry.size);
    }
    // If there is no room for everything, protected files come first, and then small ones.
    candidates.sort_by_cached_key(|one| (!is_protected(&one.path), one.stat.size));
    let named = candidates.partition_point(|one| is_protected(&one.path));
    let job = |(at, candidate): (usize, Candidate<'a>)| {
        let is_file = candidate.stat.kind == FileKind::File;
        let may_use_git = is_file && !(at < named && spare.take(candidate.stat.size));
        let repository = may_use_git.then(|| repositories.holding(tree, &candidate.path)).flatten();
        let indexed = repository.and_then(|repository| {
            let indexed =
                repository.indexed(&tree.locate(&candidate.path), Some(&candidate.stat))?;
            Some(((repository.objects_folder(), indexed.id), indexed.is_surely_clean))
        });
        let is_clean = indexed.as_ref().is_some_and(|(_, is_clean)| *is_clean);
        let is_wanted = at < named || !candidate.ignored;
        Job { candidate, in_index: indexed.map(|(place, _)| place), is_clean, is_wanted }
    };
    let jobs: Vec<Job> = candidates.into_iter().enumerate().map(job).collect();

    let reader =
        Reader { tree, store: Store::of(tree.data), room: room.into(), stored: AtomicU64::new(0) };
    let results = parallel::map(&jobs, Sizes::default, |sizes, job| reader.read(job, sizes));
    let (mut entries, mut gaps) = (Vec::with_capacity(jobs.len()), BTreeMap::new());
    for (Job { candidate, .. }, (what, gap)) in jobs.into_iter().zip(results) {
        let Candidate { path, stat, ignored, .. } = &candidate;
        // If the disk was full, the next look tries again.
        let is_unsaved = matches!(gap, Some(GapCause::CopyFailed(_)));
        if let Some(cause) = gap {
            let new = || Gap { cause: cause.clone(), example: path.clone(), count: 0 };
            gaps.entry(cause.clone()).or_insert_with(new).count += 1;
        }
        let stamp = if is_unsaved || stat.may_change_unseen(taken) { 0 } else { stat.stamp };
        let (path, mode, size, ignored) = (path.clone(), stat.mode, stat.size, *ignored);
        entries.push((candidate, Entry { path, stamp, mode, size, what, ignored }));
    }
    Read { entries, gaps: gaps.into_values().collect(), stored: reader.stored.into_inner() }
}

impl Reader<'_> {
    fn read(&self, job: &Job, sizes: &mut Sizes) -> (What, Option<GapCause>) {
        let Candidate { path, stat, old, .. } = &job.candidate;
        let place = self.tree.locate(path);
        match stat.kind {
            FileKind::Folder => return (What::Folder, None),
            FileKind::Link => {
                return (What::Link(to_text(&fs::read_link(place).unwrap_or_default())), None);
            }
            FileKind::File | FileKind::Other => {}
        }
        // If the sizes differ, git converts the file, as it does for CRLF or LFS, and does not hold
        // these very bytes.
        if let Some((objects, id)) = job.in_index.as_ref().filter(|_| job.is_clean)
            && stat.size <= LARGEST_FILE
            && sizes.of(objects, id) == Some(stat.size)
        {
            return (What::File(*id, Source::Git), None);
        }
        // A file that is not read is known only by its size and times.
        let unread = What::File(id_of(format!("\0{}", stat.stamp).as_bytes()), Source::Nowhere);
        if !job.is_wanted || old.is_some_and(|old| old.what == unread) {
            return (unread, None);
        }
        if stat.size > LARGEST_FILE {
            return (unread, Some(GapCause::TooLarge { mebibytes: LARGEST_FILE >> 20 }));
        }
        let no_room =
            GapCause::NoRoom { files: MOST_COPIES.files, mebibytes: MOST_COPIES.bytes >> 20 };
        let take_room = || self.room.lock().is_ok_and(|mut room| room.take(stat.size));
        let may_be_known = job.in_index.is_some() || old.is_some_and(|old| old.size == stat.size);
        if !may_be_known && !take_room() {
            return (unread, Some(no_room));
        }
        let bytes = match read_file(&place, LARGEST_FILE) {
            Ok((bytes, _)) => bytes,
            Err(_) if !place.exists() => return (unread, None),
            Err(error) => return (unread, Some(GapCause::CopyFailed(error.to_string()))),
        };
        let id = id_of(&bytes);
        if job.in_index.as_ref().is_some_and(|(_, indexed)| *indexed == id) {
            return (What::File(id, Source::Git), None);
        }
        if may_be_known && !take_room() {
            return (What::File(id, Source::Nowhere), Some(no_room));
        }
        match self.store.put(&hex(&id), &bytes) {
            Ok(added) => {
                self.stored.fetch_add(added, Ordering::Relaxed);
                (What::File(id, Source::Store), None)
            }
            Err(error) => {
                (What::File(id, Source::Nowhere), Some(GapCause::CopyFailed(error.to_string())))
            }
        }
    }
}
