//! The files that rules name, as they were last seen by a host that takes no snapshots. The first
//! release stored this for every host.

use super::{Unknown, is_default};
use serde::{Deserialize, Serialize};

/// Paths are relative to the project root.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    /// The session's revision when the files were last looked for.
    pub revision: u32,
    /// When the copies were last renewed.
    pub surveyed: u64,
    pub files: Vec<WatchedFile>,
    /// Folders in which a protected file may appear, with their fingerprints.
    pub folders: Vec<(String, u64)>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WatchedFile {
    pub path: String,
    /// This is 0 where there is no file.
    pub fingerprint: u64,
    /// The name of the host's copy of the version to keep.
    #[serde(skip_serializing_if = "is_default")]
    pub kept: Option<String>,
    /// The first release found that a call changed the file, and it has not been put back.
    #[serde(skip_serializing_if = "is_default")]
    pub changed: bool,
    /// The copy that `kept` replaced in the first release, where the user may still want it.
    #[serde(skip_serializing_if = "is_default")]
    pub earlier: Option<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}
