//! Reads what git has added to the logs of its refs since a snapshot.

use crate::roots::Checkout;
use crate::sys::fs::{Stat, read_file};
use crate::tree::store::Id;
use crate::tree::{Tree, from_text, to_text};
use gix_hash::ObjectId;
use intent_review_tree::{MoveKind, Scope};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const LARGEST_LOG: u64 = 64 << 20;
pub(super) const HEAD_LOG: &str = "logs/HEAD";
const BRANCH_LOGS: &str = "logs/refs/heads";
pub(super) const REMOTE_LOGS: &str = "logs/refs/remotes";
/// Git keeps one of these while a merge or the like has changed files and is not yet committed.
const OPERATIONS: [&str; 6] =
    ["MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"];

/// How far a repository had got at the time of a snapshot.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(in crate::tree) struct Marks {
    pub top: String,
    pub(super) head: End,
    /// The branches that have a log. It is empty unless changes of branch are watched.
    pub(super) branches: BTreeSet<String>,
    /// By names such as `origin/main`. It is empty unless pushes are watched.
    pub(super) remotes: BTreeMap<String, End>,
    /// This differs for each operation that is under way, and is 0 while there is none.
    pub(super) operation: u64,
    /// The commit of the latest stash.
    pub(super) stash: Option<Id>,
}

/// Where a log ended.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct End {
    inode: u64,
    length: u64,
}

impl End {
    fn of(log: &Path) -> Self {
        Stat::of(log).map_or(Self::default(), |stat| Self { inode: stat.inode, length: stat.size })
    }
}

impl Marks {
    pub fn read(tree: Tree, top: &str, scope: &Scope) -> Option<Self> {
        let Checkout { own, repository, .. } = Checkout::at(&tree.locate(top))?;
        let (mut branches, mut remotes) = (BTreeSet::new(), BTreeMap::new());
        if scope.head {
            branches.extend(logs_in(repository.join(BRANCH_LOGS)).map(|(name, _)| name));
        }
        if scope.pushes {
            let logs = logs_in(repository.join(REMOTE_LOGS));
            remotes.extend(logs.map(|(name, log)| (name, End::of(&log))));
        }
        let stashes = repository.join("logs/refs/stash");
        let stash = steps(&stashes, End::default(), End::of(&stashes), 0).pop();
        let stash = stash.and_then(|step| step.to.as_bytes().try_into().ok());
        let stamps = OPERATIONS.iter().filter_map(|name| Stat::of(&own.join(name)).ok());
        let operation = stamps.fold(0, |all, stat| all ^ stat.stamp);
        Some(Self {
            top: top.to_owned(),
            head: End::of(&own.join(HEAD_LOG)),
            branches,
            remotes,
            operation,
            stash,
        })
    }
}

/// The logs below a folder, each with the name of its ref.
fn logs_in(folder: PathBuf) -> impl Iterator<Item = (String, PathBuf)> {
    let logs = WalkDir::new(&folder).into_iter().flatten().filter(|it| it.file_type().is_file());
    logs.filter_map(move |log| {
        Some((to_text(log.path().strip_prefix(&folder).ok()?), log.into_path()))
    })
}

/// What a branch was made from, such as `HEAD` or `origin/fix`. It is `None` for one that was fetched.
pub(super) fn source_of(checkout: &Checkout, branch: &str) -> Option<String> {
    let log = checkout.repository.join(BRANCH_LOGS).join(from_text(branch));
    let first = steps(&log, End::default(), End::of(&log), 0).into_iter().next()?;
    first.message.strip_prefix("branch: Created from ").map(str::to_owned)
}

/// One line of a log.
pub(super) struct Step {
    pub from: ObjectId,
    pub to: ObjectId,
    pub message: String,
}

/// The lines between two ends of a log. `since` is the time of the first, in epoch milliseconds.
pub(super) fn steps(log: &Path, old: End, new: End, since: u64) -> Vec<Step> {
    let Some((bytes, _)) = (old != new).then(|| read_file(log, LARGEST_LOG).ok()).flatten() else {
        return Vec::new();
    };
    // `git gc` writes a log anew, and only the times then tell which lines are new.
    let was_rewritten = old.length > 0 && (old.inode != new.inode || old.length > new.length);
    let start = if was_rewritten { 0 } else { old.length as usize };
    let added = bytes.get(start..new.length as usize).unwrap_or_default();
    let lines = gix_ref::file::log::iter::forward(added).flatten();
    let lines =
        lines.filter(|line| !was_rewritten || line.signature.seconds() > (since / 1000) as i64);
    let step = |line: gix_ref::file::log::LineRef| {
        let id = |hex: &[u8]| ObjectId::from_hex(hex).ok();
        let (from, to) = (id(line.previous_oid)?, id(line.new_oid)?);
        Some(Step { from, to, message: line.message.to_string() })
    };
    lines.filter_map(step).collect()
}

impl Step {
    /// What moved HEAD, from a message such as `commit (amend): Fix it` or `pull --rebase (start): …`.
    pub fn kind(&self) -> Option<MoveKind> {
        let (action, _) = self.message.split_once(':')?;
        Some(match action.split(' ').next()? {
            "commit" if action.contains("(amend)") => MoveKind::Amend,
            "commit" => MoveKind::Commit,
            "revert" => MoveKind::Revert,
            // `git stash` logs a reset that goes nowhere.
            "reset" if self.from != self.to => MoveKind::Reset,
            "checkout" => MoveKind::Checkout,
            "merge" => MoveKind::Merge,
            "pull" => MoveKind::Pull,
            "rebase" => MoveKind::Rebase,
            "cherry-pick" => MoveKind::CherryPick,
            _ => return None,
        })
    }

    /// Whether it brought existing commits into the working tree.
    pub fn brings_in(&self) -> bool {
        use MoveKind::{Checkout, CherryPick, Merge, Pull, Rebase};
        matches!(self.kind(), Some(Checkout | Merge | Pull | Rebase | CherryPick))
    }

    /// The branches that a checkout went from and to.
    pub fn branches(&self) -> Option<(&str, &str)> {
        self.message.strip_prefix("checkout: moving from ")?.split_once(" to ")
    }

    pub fn merged(&self) -> Option<&str> {
        Some(self.message.strip_prefix("merge ")?.split_once(':')?.0)
    }

    pub fn is_push(&self) -> bool {
        self.message == "update by push"
    }
}
