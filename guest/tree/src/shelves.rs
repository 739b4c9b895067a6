//! What the host keeps for the component outside `.intent-review/`, because it holds for all of a
//! repository's worktrees or for all of the user's projects. The host never interprets these texts.

use crate::{FileRef, Question};
use serde::{Deserialize, Serialize};

/// A place that holds one text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shelf {
    /// This user's record for this project, which every worktree of its repository shares.
    Repository,
    /// This user's record for all projects.
    User,
    /// The TOML file with the user's global constraints and duties, which they may edit by hand.
    Global,
}

/// What is on the shelves now?
#[derive(Serialize, Deserialize)]
pub struct Shelves {
    /// This goes up when the component wants a fresh answer, after a [`Shelve`] came too late.
    pub attempt: usize,
}

impl Question for Shelves {
    const NAME: &'static str = "shelves";
    type Answer = Shelved;
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shelved {
    pub repository: Held,
    pub user: Held,
    pub global: Held,
    /// The global file's path as the user is shown it, such as `~/.config/intent-review/config.toml`.
    pub global_path: String,
    /// This is set in a linked worktree.
    pub main: Option<MainCheckout>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Held {
    /// There is no such shelf, as in a project that is not in a git repository.
    #[default]
    NoShelf,
    Nothing,
    Text(String),
    /// The cause is shown to the user.
    Unreadable(String),
}

/// The same project in the repository's main worktree.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MainCheckout {
    /// Its absolute path. This is empty if the repository is bare.
    pub root: String,
    /// The latest two generations of this user's trust record there, the newest first.
    pub trust: Vec<String>,
}

/// Replaces a shelf's text in one step, unless it has changed since it was read.
#[derive(Serialize, Deserialize)]
pub struct Shelve {
    pub shelf: Shelf,
    /// What the shelf held when it was read.
    pub expected: Option<String>,
    pub text: String,
}

impl Question for Shelve {
    const NAME: &'static str = "shelve";
    /// Whether the shelf now holds `text`, safely on disk.
    type Answer = bool;
}

/// Asks for a short text that changes whenever something may have changed: one of `files`, or with
/// no files, the answer to [`Shelves`]. The latter is asked for every call, so it must be cheap, and
/// a host may give it before it is asked, under the name [`crate::key`].
#[derive(Default, Serialize, Deserialize)]
pub struct Stamp {
    pub files: Vec<FileRef>,
}

impl Question for Stamp {
    const NAME: &'static str = "stamp";
    type Answer = String;
}
