//! A folder in memory that can fail on cue, and let another process in between any two operations.

use intent_review_guest::{Folder, IoError};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

#[derive(Clone, Default, PartialEq)]
pub struct Contents {
    pub files: BTreeMap<String, Vec<u8>>,
    pub folders: BTreeSet<String>,
    /// Changes that will succeed before every later one fails.
    pub changes_left: Option<usize>,
}

#[derive(Default)]
pub struct Memory(pub Mutex<Contents>);

impl Memory {
    pub fn contents(&self) -> Contents {
        self.0.lock().unwrap().clone()
    }

    pub fn with<T>(&self, action: impl FnOnce(&mut Contents) -> T) -> T {
        action(&mut self.0.lock().unwrap())
    }

    pub fn put(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.with(|contents| {
            contents.folders.extend(path.match_indices('/').map(|(at, _)| path[..at].to_owned()));
            contents.files.insert(path.to_owned(), bytes.into())
        });
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path).unwrap()).unwrap()
    }

    /// Whether any file holds this text, once the escapes in its JSON are read.
    pub fn holds(&self, text: &str) -> bool {
        let plain = |bytes: &Vec<u8>| match serde_json::from_slice::<serde_json::Value>(bytes) {
            Ok(json) => json.to_string(),
            Err(_) => String::from_utf8_lossy(bytes).into_owned(),
        };
        self.contents().files.values().any(|bytes| plain(bytes).contains(text))
    }

    /// The generations of the records under `prefix`, oldest first.
    pub fn generations(&self, prefix: &str) -> Vec<String> {
        let number =
            |path: &String| path.rsplit('/').next()?.strip_suffix(".json")?.parse::<u64>().ok();
        let mut paths: Vec<String> = self.contents().files.into_keys().collect();
        paths.retain(|path| path.starts_with(prefix) && number(path).is_some());
        paths.sort_by_key(number);
        paths
    }

    fn change(
        &self,
        action: impl FnOnce(&mut Contents) -> Result<(), IoError>,
    ) -> Result<(), IoError> {
        self.with(|contents| {
            if let Some(left) = &mut contents.changes_left {
                *left = left.checked_sub(1).ok_or(IoError::Other("the disk is full"))?;
            }
            action(contents)
        })
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

impl Contents {
    fn vacancy(&self, path: &str) -> Result<(), IoError> {
        if self.files.contains_key(path) || self.folders.contains(path) {
            return Err(IoError::Exists);
        }
        if parent(path).is_empty() || self.folders.contains(parent(path)) {
            Ok(())
        } else {
            Err(IoError::Missing)
        }
    }

    fn children(&self, path: &str) -> Vec<String> {
        let all = self.files.keys().chain(&self.folders);
        all.filter(|child| parent(child) == path)
            .map(|child| child[path.len() + 1..].to_owned())
            .collect()
    }
}

impl Folder for Memory {
    fn read(&self, path: &str) -> Result<Vec<u8>, IoError> {
        self.with(|contents| contents.files.get(path).cloned().ok_or(IoError::Missing))
    }

    fn list(&self, path: &str) -> Result<Vec<String>, IoError> {
        self.with(|contents| {
            contents.folders.contains(path).then(|| contents.children(path)).ok_or(IoError::Missing)
        })
    }

    fn create(&self, path: &str, bytes: &[u8]) -> Result<(), IoError> {
        self.change(|contents| {
            contents.vacancy(path).map(|()| _ = contents.files.insert(path.into(), bytes.into()))
        })
    }

    fn link(&self, from: &str, to: &str) -> Result<(), IoError> {
        self.change(|contents| {
            let bytes = contents.files.get(from).ok_or(IoError::Missing)?.clone();
            contents.vacancy(to).map(|()| _ = contents.files.insert(to.into(), bytes))
        })
    }

    fn rename(&self, from: &str, to: &str) -> Result<(), IoError> {
        self.change(|contents| {
            let bytes = contents.files.remove(from).ok_or(IoError::Missing)?;
            contents.files.insert(to.into(), bytes);
            Ok(())
        })
    }

    fn remove(&self, path: &str) -> Result<(), IoError> {
        self.change(|contents| contents.files.remove(path).map(drop).ok_or(IoError::Missing))
    }

    fn create_folder(&self, path: &str) -> Result<(), IoError> {
        self.change(|contents| {
            contents.vacancy(path).map(|()| _ = contents.folders.insert(path.into()))
        })
    }

    fn remove_folder(&self, path: &str) -> Result<(), IoError> {
        self.change(|contents| match contents.children(path).is_empty() {
            true => contents.folders.remove(path).then_some(()).ok_or(IoError::Missing),
            false => Err(IoError::Other("it is not empty")),
        })
    }

    fn sync_folder(&self, _: &str) -> Result<(), IoError> {
        Ok(())
    }
}

/// Calls `between` before each operation.
pub struct Interleaved<'a> {
    pub folder: &'a Memory,
    pub between: &'a dyn Fn(),
}

impl Interleaved<'_> {
    fn next(&self) -> &Memory {
        (self.between)();
        self.folder
    }
}

impl Folder for Interleaved<'_> {
    fn read(&self, path: &str) -> Result<Vec<u8>, IoError> {
        self.next().read(path)
    }

    fn list(&self, path: &str) -> Result<Vec<String>, IoError> {
        self.next().list(path)
    }

    fn create(&self, path: &str, bytes: &[u8]) -> Result<(), IoError> {
        self.next().create(path, bytes)
    }

    fn link(&self, from: &str, to: &str) -> Result<(), IoError> {
        self.next().link(from, to)
    }

    fn rename(&self, from: &str, to: &str) -> Result<(), IoError> {
        self.next().rename(from, to)
    }

    fn remove(&self, path: &str) -> Result<(), IoError> {
        self.next().remove(path)
    }

    fn create_folder(&self, path: &str) -> Result<(), IoError> {
        self.next().create_folder(path)
    }

    fn remove_folder(&self, path: &str) -> Result<(), IoError> {
        self.next().remove_folder(path)
    }

    fn sync_folder(&self, path: &str) -> Result<(), IoError> {
        self.next().sync_folder(path)
    }
}
