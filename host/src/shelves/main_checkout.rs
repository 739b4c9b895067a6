//! What the user has trusted in the main worktree, read from a linked one.

use crate::path::to_text;
use crate::private;
use crate::roots::{Checkout, STATE};
use crate::sys::fs::read_file;
use intent_review_tree::MainCheckout;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// A record holds `config.toml` twice, and with escapes.
const LARGEST_RECORD: u64 = 32 << 20;
const MOST_LISTINGS: usize = 100;

pub(super) struct Main {
    /// The project's root there. A bare repository has none.
    root: Option<PathBuf>,
    record: PathBuf,
}

impl Main {
    /// Returns `None` unless `checkout` is a linked worktree. `inside` is the project's path in it.
    pub fn of(checkout: &Checkout, inside: &Path, key: &str) -> Option<Self> {
        checkout.is_linked().then(|| Self {
            root: checkout.main_top().map(|top| top.join(inside).components().collect()),
            record: [STATE, "trust", &private::digest(key)[..16]].iter().collect(),
        })
    }

    pub fn read(&self) -> MainCheckout {
        let root = self.root.as_deref().map(to_text).unwrap_or_default();
        let trust = (0..MOST_LISTINGS).find_map(|_| self.read_trust()).unwrap_or_default();
        MainCheckout { root, trust }
    }

    pub fn trust_folder(&self) -> Option<PathBuf> {
        Some(self.root.as_ref()?.join(&self.record))
    }

    pub fn latest_trust(&self) -> Option<PathBuf> {
        self.generations().pop()
    }

    /// Returns `None` if a writer deleted a generation meanwhile. One that cannot be read is empty.
    fn read_trust(&self) -> Option<Vec<String>> {
        let read = |file: &PathBuf| match read_file(file, LARGEST_RECORD) {
            Ok((bytes, _)) => Some(String::from_utf8(bytes).unwrap_or_default()),
            Err(error) => (error.kind() != ErrorKind::NotFound).then(String::new),
        };
        self.generations().iter().rev().take(2).map(read).collect()
    }

    /// The record's files, the oldest first.
    fn generations(&self) -> Vec<PathBuf> {
        let Some(folder) = self.trust_folder() else { return Vec::new() };
        let number = |entry: &fs::DirEntry| {
            let name = entry.file_name();
            let digits = name.to_str()?.strip_suffix(".json")?;
            digits.parse::<u64>().ok().filter(|_| !digits.starts_with(['0', '+']))
        };
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut found: Vec<_> = entries.filter_map(|it| Some((number(&it)?, it.path()))).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, file)| file).collect()
    }
}
