//! The one thing that the component can reach, which is the project's `.intent-review/` folder.

use intent_review_words::{look_up, mark, phrase, table};
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IoError {
    Missing,
    Exists,
    Other(&'static str),
}

impl fmt::Display for IoError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => phrase!("it does not exist"),
            Self::Exists => phrase!("it already exists"),
            Self::Other(cause) => look_up(table!("io"), cause),
        })
    }
}

/// `.intent-review/`. Paths are relative to it.
pub trait Folder {
    fn read(&self, path: &str) -> Result<Vec<u8>, IoError>;
    fn list(&self, path: &str) -> Result<Vec<String>, IoError>;
    /// Fails if the file exists. The bytes are on disk when it returns.
    fn create(&self, path: &str, bytes: &[u8]) -> Result<(), IoError>;
    /// Fails if `to` exists.
    fn link(&self, from: &str, to: &str) -> Result<(), IoError>;
    fn rename(&self, from: &str, to: &str) -> Result<(), IoError>;
    fn remove(&self, path: &str) -> Result<(), IoError>;
    fn create_folder(&self, path: &str) -> Result<(), IoError>;
    fn remove_folder(&self, path: &str) -> Result<(), IoError>;
    fn sync_folder(&self, path: &str) -> Result<(), IoError>;
}

/// Takes the error `expected` as "there is nothing".
pub fn unless<T>(expected: IoError, result: Result<T, IoError>) -> Result<Option<T>, IoError> {
    match result {
        Err(error) if error == expected => Ok(None),
        other => other.map(Some),
    }
}

/// A host may put this in each top-level folder, so that `git clean` and `git stash` leave it alone.
const GUARD: &str = ".git";

/// What we have stored in a folder.
pub fn names(folder: &dyn Folder, path: &str) -> Result<Vec<String>, IoError> {
    let mut names = unless(IoError::Missing, folder.list(path))?.unwrap_or_default();
    names.retain(|name| name != GUARD);
    Ok(names)
}

/// A host that makes guards also hides the state from git by itself. Our `.gitignore` may then be
/// in a stash, and a new one would make `git stash pop` fail.
fn is_guarded(folder: &dyn Folder) -> bool {
    let has_guard = |name: &String| folder.list(&format!("{name}/{GUARD}")).is_ok();
    names(folder, ".").is_ok_and(|names| names.iter().any(has_guard))
}

/// Creates a file, and if need be the folders above it and the `.gitignore` that hides them.
pub fn create_with_parents(folder: &dyn Folder, path: &str, bytes: &[u8]) -> Result<(), IoError> {
    if unless(IoError::Missing, folder.create(path, bytes))?.is_some() {
        return Ok(());
    }
    if folder.read(".gitignore").unwrap_or_default().is_empty() && !is_guarded(folder) {
        replace(folder, ".gitignore", b"*\n!config.toml\n")?;
    }
    let mut above = ".";
    for (at, _) in path.match_indices('/') {
        if unless(IoError::Exists, folder.create_folder(&path[..at]))?.is_some() {
            let _ = folder.sync_folder(above);
        }
        above = &path[..at];
    }
    folder.create(path, bytes)
}

/// Writes a file under the first free name `<stem>.<n>.tmp`, and returns that name.
pub fn draft(
    stem: &str,
    folder: &dyn Folder,
    create: impl Fn(&str) -> Result<(), IoError>,
) -> Result<String, IoError> {
    for number in 0..1000 {
        let path = format!("{stem}.{number}.tmp");
        match create(&path) {
            Ok(()) => return Ok(path),
            Err(IoError::Exists) => {}
            Err(error) => {
                let _ = folder.remove(&path);
                return Err(error);
            }
        }
    }
    Err(IoError::Other(mark!("io" => "too many .tmp files are in the way")))
}

/// Replaces a file in one step.
pub fn replace(folder: &dyn Folder, path: &str, bytes: &[u8]) -> Result<(), IoError> {
    folder.rename(&draft(path, folder, |name| folder.create(name, bytes))?, path)
}
