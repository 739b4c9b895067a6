//! Which branch was checked out at some time, by git's log of `HEAD`.
//!
//! Gemini CLI records no branch, and Codex only the one on which a session began.

use crate::path::RealPath;
use crate::roots::Checkout;
use crate::sys::fs::read_file;
use crate::wit::types::Timestamp;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const LARGEST_LOG: u64 = 32 << 20;

/// The log of each working tree that has been asked about, by its git directory.
#[derive(Default)]
pub(super) struct Heads(HashMap<PathBuf, Vec<Stretch>>);

/// A time during which one branch was checked out. It lasts until the next begins.
struct Stretch {
    /// In epoch seconds, which is as precise as the log is.
    from: u64,
    branch: String,
}

impl Heads {
    /// The branch in `folder` at that time, unless the transcript has a record that is as recent.
    pub fn at(
        &mut self,
        folder: &str,
        time: Timestamp,
        recorded: Option<Timestamp>,
    ) -> Option<String> {
        let folder = Some(RealPath::new(folder)).filter(|folder| folder.is_dir())?;
        let log = self.0.entry(Checkout::holding(&folder)?.own);
        let log = log.or_insert_with_key(|own| stretches(own).unwrap_or_default());
        let (position, stretch) = log.iter().enumerate().rfind(|(_, it)| it.from <= time / 1000)?;
        let is_sure = position == 0 || stretch.from < time / 1000;
        let is_news =
            recorded.is_none_or(|recorded| position > 0 && stretch.from >= recorded / 1000);
        (is_sure && is_news && !stretch.branch.is_empty()).then(|| stretch.branch.clone())
    }
}

fn stretches(own: &Path) -> Option<Vec<Stretch>> {
    let (log, _) = read_file(&own.join("logs/HEAD"), LARGEST_LOG).ok()?;
    let (mut began, mut first_branch, mut later) = (None, None, Vec::new());
    for line in gix_ref::file::log::iter::forward(&log).flatten() {
        let from = u64::try_from(line.signature.seconds()).ok()?;
        began.get_or_insert(from);
        let message = line.message.to_string();
        let checkout = || message.strip_prefix("checkout: moving from ")?.split_once(" to ");
        let renaming =
            || message.strip_prefix("Branch: renamed refs/heads/")?.split_once(" to refs/heads/");
        if let Some((old, new)) = checkout().or_else(renaming) {
            first_branch.get_or_insert_with(|| old.to_owned());
            later.push(Stretch { from, branch: new.to_owned() });
        } else if let Some((_, branch)) = message.split_once("(finish): returning to refs/heads/") {
            // A rebase may have been started from another branch, which the log does not name.
            first_branch.get_or_insert_default();
            later.push(Stretch { from, branch: branch.to_owned() });
        }
    }
    let unmoved = || {
        let head = String::from_utf8(read_file(&own.join("HEAD"), 8192).ok()?.0).ok()?;
        Some(head.trim_end().strip_prefix("ref: refs/heads/")?.to_owned())
    };
    let first = Stretch { from: began?, branch: first_branch.or_else(unmoved)? };
    Some([first].into_iter().chain(later).collect())
}
