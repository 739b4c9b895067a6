//! Versions of files, and the questions that keep, compare and restore them.

use crate::Question;
use serde::{Deserialize, Serialize};

/// What was at a path at one time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    pub kind: Kind,
    /// The host's name for a file's contents, or the target of a symlink.
    pub id: String,
    /// The permissions, if the host knows them.
    pub mode: Option<u32>,
    /// The host has no copy, so it cannot bring this version back.
    pub uncopied: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    File,
    Link,
    Folder,
}

impl Version {
    pub fn is_folder(&self) -> bool {
        self.kind == Kind::Folder
    }

    /// Whether the two are the same to a user. `None` stands for a path at which there is nothing.
    pub fn same(one: Option<&Self>, other: Option<&Self>) -> bool {
        let (Some(one), Some(other)) = (one, other) else {
            return one.is_none() && other.is_none();
        };
        one.kind == other.kind
            && one.id == other.id
            && one.mode.zip(other.mode).is_none_or(|(one, other)| one == other)
    }
}

/// A path, and the version that it should be possible to bring back there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    pub path: String,
    /// `None` if there should be nothing.
    pub version: Option<Version>,
}

impl Wanted {
    /// Whether the first release kept this version. It kept only files inside the project, under
    /// their SHA-256, and nothing needs to hold them before they are restored.
    pub fn is_from_first_release(&self) -> bool {
        let is_inside =
            !self.path.starts_with('/') && !self.path.split('/').any(|name| name == "..");
        let is_old = |version: &Version| version.kind == Kind::File && version.id.len() == 64;
        is_inside && self.version.as_ref().is_some_and(is_old)
    }
}

/// The session for which versions are held.
#[derive(Clone, Serialize, Deserialize)]
pub struct Owner {
    pub session: String,
    /// Its latest snapshot, if it has one.
    pub snapshot: String,
}

/// Keeps versions from being cleaned up. Only a version that is held can be restored.
#[derive(Serialize, Deserialize)]
pub struct Hold {
    pub owner: Owner,
    pub until_released: Vec<Wanted>,
    pub for_a_month: Vec<Wanted>,
    /// Those of these that are held are kept for one more month.
    pub released: Vec<Wanted>,
}

impl Question for Hold {
    const NAME: &'static str = "hold";
    /// Those that could not be kept.
    type Answer = Vec<Wanted>;
}

/// Compares some paths with the versions that are wanted there. It walks nothing.
#[derive(Serialize, Deserialize)]
pub struct Check {
    pub owner: Owner,
    pub files: Vec<Wanted>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    AsWanted,
    Restorable,
    /// It differs, and the copy is gone or was never made.
    Unrestorable,
}

impl Question for Check {
    const NAME: &'static str = "check";
    /// One for each file, in their order.
    type Answer = Vec<Standing>;
}

/// Brings versions back. Asking twice does no harm, and finishes what an interrupted try began.
#[derive(Serialize, Deserialize)]
pub struct Restore {
    pub owner: Owner,
    pub files: Vec<Wanted>,
    /// Keep each changed file as `PATH.changed`, unless git ignores it. Everything else that is
    /// displaced goes to the data directory.
    pub beside: bool,
    /// Versions that are no longer at their paths, and are to be put with what is displaced.
    pub also_displaced: Vec<Wanted>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Restored {
    /// The absolute folder that holds what was displaced, if anything went there.
    pub folder: Option<String>,
    /// The `PATH.changed` files that were made.
    pub beside: Vec<Wanted>,
    /// The paths that could not be restored, each with the cause.
    pub failures: Vec<(String, String)>,
}

impl Question for Restore {
    const NAME: &'static str = "restore";
    type Answer = Restored;
}

/// The text of some files before a change, and now.
#[derive(Serialize, Deserialize)]
pub struct Texts {
    pub files: Vec<Wanted>,
    /// Leave out the lines at the start and at the end that are the same in both.
    pub trim: bool,
}

/// Both texts are empty for a file that is not text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Difference {
    pub before: String,
    pub after: String,
    /// The host has left out some or all of what changed, because of its size.
    pub is_cut: bool,
}

impl Question for Texts {
    const NAME: &'static str = "texts";
    /// One for each file, in their order.
    type Answer = Vec<Difference>;
}
