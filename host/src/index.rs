//! Records which projects each session has run in, so that its state can follow it to another
//! project. The index has none of the user's text.
//!
//! The index is optional. If it cannot be read or written, a session's project is found from its
//! working folder alone.

use crate::path::{AbsolutePath, RealPath};
use crate::{DataDir, private, roots};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// When the index has this many files, the oldest quarter is deleted.
const MOST_FILES: usize = 4000;
const MOST_STAYS: usize = 8;

pub(crate) struct Index(PathBuf);

#[derive(Default, Deserialize, Serialize)]
struct Entry {
    session: String,
    /// The latest stay comes first.
    stays: Vec<Stay>,
}

/// One project that a session has run in.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(crate) struct Stay {
    pub root: RealPath,
    /// The folder that the session started in. Symlinks are not resolved, so that it can be
    /// compared with later events without asking the disk.
    pub start: AbsolutePath,
    pub transcript: Option<AbsolutePath>,
    /// Whether the component is known to have saved state for the session in this project.
    pub has_state: bool,
    /// The root's inode, by which it is known again under another name.
    #[serde(default)]
    pub inode: Option<u64>,
}

impl Index {
    pub fn of(data: &DataDir) -> Self {
        Self(data.folder("sessions"))
    }

    fn file(&self, session: &str) -> PathBuf {
        self.0.join(private::digest(session) + ".json")
    }

    /// The latest stay comes first.
    pub fn stays(&self, session: &str) -> Vec<Stay> {
        read(&self.file(session)).stays
    }

    pub fn stay(&self, session: &str, root: &RealPath) -> Option<Stay> {
        self.stays(session).into_iter().find(|stay| stay.root == *root)
    }

    /// The sessions that have run in `root`, with the most recently started first.
    pub fn sessions_in(&self, root: &RealPath) -> impl Iterator<Item = String> {
        let files = private::newest_first(&self.0).into_iter().map(|(path, _)| read(&path));
        files
            .filter(move |entry| entry.stays.iter().any(|stay| stay.root == *root))
            .map(|entry| entry.session)
    }

    /// The project of each stay. One that several sessions have run in comes several times.
    pub fn projects(&self) -> impl Iterator<Item = RealPath> {
        let files = private::newest_first(&self.0).into_iter();
        files.flat_map(|(path, _)| read(&path).stays).map(|stay| stay.root)
    }

    /// Makes this the session's latest stay.
    pub fn record(&self, session: &str, stay: &Stay) {
        let mut stays = self.stays(session);
        if stays.is_empty() {
            self.prune();
        }
        // Another hook that runs at the same time may have learnt that there is state.
        let has_state =
            stay.has_state || stays.iter().any(|each| each.root == stay.root && each.has_state);
        stays.retain(|each| each.root != stay.root);
        stays.insert(0, Stay { has_state, ..stay.clone() });
        stays.truncate(MOST_STAYS);
        let _ = self.write(session, stays);
    }

    /// Notes that the project of a stay is now at `root`, and returns the stay as it is now.
    pub fn relocate(&self, session: &str, stay: &Stay, root: RealPath) -> Stay {
        let moved = Stay { inode: roots::inode(&root), root, ..stay.clone() };
        let marker = self.pause_marker(session, &stay.root);
        if marker.is_set() && self.pause_marker(session, &moved.root).set().is_ok() {
            marker.clear();
        }
        let mut stays = self.stays(session);
        let at = stays.iter().position(|each| each.root == stay.root).unwrap_or(0);
        stays.retain(|each| each.root != stay.root && each.root != moved.root);
        stays.insert(at.min(stays.len()), moved.clone());
        let _ = self.write(session, stays);
        moved
    }

    /// Where the project of the latest session that started in `start` is now.
    pub fn root_for(&self, start: &AbsolutePath) -> Option<RealPath> {
        let files = private::newest_first(&self.0).into_iter();
        let mut stays = files.flat_map(|(path, _)| read(&path).stays);
        stays.find(|stay| stay.start == *start && stay.root.exists()).map(|stay| stay.root)
    }

    pub fn forget(&self, session: &str, root: &RealPath) {
        let mut stays = self.stays(session);
        stays.retain(|stay| stay.root != *root);
        let _ = if stays.is_empty() {
            fs::remove_file(self.file(session))
        } else {
            self.write(session, stays)
        };
        let _ = fs::remove_file(self.waivers(session));
        self.pause_marker(session, root).clear();
    }

    pub fn pause_marker(&self, session: &str, root: &RealPath) -> PauseMarker {
        let name =
            private::digest([root.as_os_str().as_encoded_bytes(), session.as_bytes()].join(&0));
        PauseMarker(self.0.join(name + ".paused"))
    }

    /// The file of the session's waivers. It lies here so that it is pruned with the index.
    pub fn waivers(&self, session: &str) -> PathBuf {
        self.0.join(private::digest(session) + ".waivers")
    }

    fn write(&self, session: &str, stays: Vec<Stay>) -> io::Result<()> {
        let path = self.file(session);
        let entry = serde_json::to_vec(&Entry { session: session.to_owned(), stays })?;
        private::draft(&path, &entry)?.persist(&path)?;
        Ok(())
    }

    fn prune(&self) {
        if fs::read_dir(&self.0).is_ok_and(|files| files.count() >= MOST_FILES) {
            for (path, _) in private::newest_first(&self.0).iter().skip(MOST_FILES / 4 * 3) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn read(file: &Path) -> Entry {
    fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// Pauses a session when the component cannot store the pause itself. The marker is an empty file,
/// which can usually be created even on a full disk.
pub(crate) struct PauseMarker(PathBuf);

impl PauseMarker {
    pub fn is_set(&self) -> bool {
        self.0.exists()
    }

    pub fn set(&self) -> io::Result<()> {
        private::touch(&self.0)
    }

    /// Removes the marker, and returns whether there was one and it is now gone.
    pub fn clear(&self) -> bool {
        fs::remove_file(&self.0).is_ok()
    }
}
