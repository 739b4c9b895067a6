//! Tells whether instruction files may have changed, without reading them.

use super::Worktree;
use super::places::Places;
use crate::private::digest;
use crate::sys::fs::{Stat, file_time_now};
use intent_review_tree::FileRef;
use std::time::Duration;

/// The clock that dates files moves on at least this often.
const TICK: Duration = Duration::from_millis(10);

/// A short text that changes whenever one of the files may have changed.
pub(crate) fn stamp(tree: impl Worktree, files: &[FileRef]) -> String {
    let places = Places::new(tree.root());
    let look = || -> Vec<_> {
        let now = file_time_now();
        let stats = files.iter().map(|file| places.locate(file).map(|real| Stat::of(&real).ok()));
        stats.map(|stat| Some(stat.ok()?.map(|it| (it.stamp, it.may_change_unseen(now))))).collect()
    };
    let mut marks = look();
    // A second edit within the same tick could leave a file's size and times as they are.
    if marks.iter().flatten().flatten().any(|(_, is_fresh)| *is_fresh) {
        std::thread::sleep(TICK);
        marks = look();
    }
    digest(format!("{marks:?}")).chars().take(16).collect()
}
