//! Files and folders that only this user can read.

use crate::sys;
use sha2::{Digest, Sha256};
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use tempfile::NamedTempFile;

pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    sys::fs::private_folders().recursive(true).create(path)
}

/// Writes `bytes` to a temporary file beside `path`. The caller renames it to `path`.
pub(crate) fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_folder(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    Ok(draft)
}

/// Replaces `path` in one step, after the new contents have reached the disk.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = draft(path, bytes)?;
    sys::fs::flush(draft.as_file())?;
    draft.persist(path)?;
    Ok(())
}

/// Opens `path` for writing without changing it, creating it and its folder if need be.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    create_folder(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    sys::fs::private_files().append(true).create(true).open(path)
}

/// Sets the time of `path` to now, creating it empty if it is missing.
pub(crate) fn touch(path: &Path) -> io::Result<()> {
    sys::fs::set_times_to_now(path).or_else(|_| open(path).map(drop))
}

/// Whether a file was last modified more than `age` ago.
pub(crate) fn is_older(about: &Metadata, age: Duration) -> bool {
    about.modified().is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
}

/// Lists `folder`, with the most recently modified entry first. An entry that vanishes meanwhile is
/// left out.
pub(crate) fn newest_first(folder: &Path) -> Vec<(PathBuf, Metadata)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> =
        entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
    found.sort_by_key(|(_, about)| {
        std::cmp::Reverse(about.modified().unwrap_or(SystemTime::UNIX_EPOCH))
    });
    found
}

/// The SHA-256 of `bytes` in hex, which is safe to use as a file name.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
