//! The question "what has changed?".

use crate::{Commit, Question, Version, Wanted};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Compares the project with a snapshot, and takes a new one.
///
/// The host must keep `since` until a later question names another snapshot. So an answer that the
/// component fails to save loses nothing, because the next look finds the same changes.
#[derive(Serialize, Deserialize)]
pub struct Look {
    pub session: String,
    /// An earlier [`Seen::snapshot`]. It is empty for the first look.
    pub since: String,
    /// What the new snapshot covers. The changes are those within the scope of `since`.
    pub scope: Scope,
    /// What `restore` has written since. These take the place of the snapshot's versions, so that
    /// the restore is no change, but further damage is.
    pub restored: Vec<Wanted>,
}

impl Question for Look {
    const NAME: &'static str = "look";
    type Answer = Seen;
}

/// What is watched.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// Every file that is neither ignored by git nor generated.
    pub all: bool,
    /// Sets of path patterns whose matches are watched, unless they are ignored or generated.
    pub sources: Vec<Vec<String>>,
    /// Sets of path patterns whose matches are watched even if git ignores them. In these and in
    /// `listed`, a pattern may start with `~/` or be absolute.
    pub named: Vec<Vec<String>>,
    /// Sets of path patterns whose matches are only listed, in [`Seen::listed`]. They are not copied.
    pub listed: Vec<Vec<String>>,
    /// Commits and changes of branch are reported.
    pub head: bool,
    pub pushes: bool,
}

impl Scope {
    /// Keeps the first of each set of patterns that is there several times.
    pub fn without_repeats(mut self) -> Self {
        for sets in [&mut self.sources, &mut self.named, &mut self.listed] {
            let mut known = BTreeSet::new();
            sets.retain(|set| known.insert(set.clone()));
        }
        self
    }

    pub fn has_files(&self) -> bool {
        self.all || [&self.sources, &self.named, &self.listed].iter().any(|sets| !sets.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        !self.has_files() && !self.head && !self.pushes
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// The name of the new snapshot. It equals `since` if nothing has changed.
    pub snapshot: String,
    /// The snapshot `since` is gone, so nothing could be compared.
    pub was_lost: bool,
    /// Everything in the earlier snapshot's scope was compared, so what is not listed has not changed.
    #[serde(default)]
    pub is_complete: bool,
    /// Sorted by path.
    pub changes: Vec<Change>,
    pub moves: Vec<Move>,
    /// The files that match [`Scope::listed`], each by the name that matches. There may be more.
    pub listed: Vec<String>,
    /// What has newly turned out to be beyond the host's limits.
    pub gaps: Vec<Gap>,
}

/// A file, symlink or folder that was created, changed or removed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub path: String,
    /// Other paths that lead to it through a watched symlink.
    pub aliases: Vec<String>,
    /// `None` if nothing was there. If a merge or checkout changed the file first, this is the
    /// version that it brought in.
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// When it happened, as nearly as the file system says, in epoch milliseconds.
    pub at: u64,
    /// Git ignores it, or it lies in a generated folder.
    pub ignored: bool,
    pub tracked: bool,
    /// `before` is what both git's index and its latest commit hold.
    pub was_committed: bool,
    /// The whole change came with the commits of a merge, pull, rebase or checkout.
    pub brought_in: bool,
    pub elsewhere: Elsewhere,
}

impl Change {
    pub fn is_folder(&self) -> bool {
        self.before.iter().chain(&self.after).all(Version::is_folder)
    }
}

/// Whether a call of another session in this project could have made a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Elsewhere {
    #[default]
    No,
    /// That session has started a background job, or the time of the change is not exactly known.
    Possibly,
    /// One of its calls was running at that time.
    During,
    /// One of its calls was running at that time, and names this file.
    Wrote,
}

/// Something that git has recorded in the log of one of its refs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Move {
    pub kind: MoveKind,
    /// The branch that was committed to, pushed to or checked out. It is empty if there is none.
    pub branch: String,
    /// The remote of a push, or what was merged.
    pub other: String,
    pub elsewhere: Elsewhere,
    /// The branch that was checked out has been made since the snapshot, and not from a remote one of its name.
    #[serde(default)]
    pub is_new_branch: bool,
    /// It is given for a commit or an amendment.
    #[serde(default)]
    pub commit: Option<Commit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MoveKind {
    Commit,
    Amend,
    Revert,
    Reset,
    Checkout,
    Merge,
    Pull,
    Rebase,
    CherryPick,
    Push,
    ForcePush,
}

/// Files that the host cannot fully look after.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gap {
    pub cause: GapCause,
    /// One of the files. It is empty if they were not listed.
    pub example: String,
    pub count: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GapCause {
    /// They are watched, but each is too large to copy.
    TooLarge { mebibytes: u64 },
    /// They are watched, but the copies of other files have used up the limit.
    NoRoom { files: usize, mebibytes: u64 },
    /// They are watched, but copying them failed for this cause.
    CopyFailed(String),
    /// They are not watched, because there are more than this many.
    TooMany { files: usize },
    /// They are not watched, because the project is the user's whole home folder.
    Home,
    /// They lie outside the project, and are not watched because their folder has more than this
    /// many entries, or holds the project or the home folder. The example is the rule's pattern.
    Outside { entries: usize },
}
