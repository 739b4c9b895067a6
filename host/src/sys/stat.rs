//! What the file system says about a path, without following a symlink at its end.

use super::fs::bytes_of_path;
use rustix::fs::{AtFlags, CWD, FileType};
use rustix::time::{ClockId, clock_gettime};
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stat {
    pub kind: FileKind,
    /// The permissions.
    pub mode: u32,
    pub size: u64,
    pub inode: u64,
    /// The times of the last modification and of the last change, in seconds and nanoseconds.
    pub times: [(i64, i64); 2],
    /// The time of the last change, in epoch milliseconds. No program can set it back.
    pub changed: u64,
    /// A number that differs after any change. It is never 0.
    pub stamp: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileKind {
    File,
    Link,
    Folder,
    Other,
}

impl Stat {
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::at(CWD, bytes_of_path(path))
    }

    /// The empty path is the folder itself.
    #[allow(clippy::unnecessary_cast, reason = "the fields have other types on other systems")]
    pub fn at(folder: impl AsFd, path: &[u8]) -> io::Result<Self> {
        let path = if path.is_empty() { b"." } else { path };
        let raw = rustix::fs::statat(folder, path, AtFlags::SYMLINK_NOFOLLOW)?;
        let kind = match FileType::from_raw_mode(raw.st_mode) {
            FileType::RegularFile => FileKind::File,
            FileType::Symlink => FileKind::Link,
            FileType::Directory => FileKind::Folder,
            _ => FileKind::Other,
        };
        let modified = (raw.st_mtime as i64, raw.st_mtime_nsec as i64);
        let changed = (raw.st_ctime as i64, raw.st_ctime_nsec as i64);
        let (mode, size, inode) = (raw.st_mode as u32, raw.st_size as u64, raw.st_ino as u64);
        let times = [modified.0, modified.1, changed.0, changed.1].map(i64::cast_unsigned);
        // Stamps are stored, so the hash must never change, which `DefaultHasher` does not promise.
        let mix = |hash: u64, number: u64| {
            (hash ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        let stamp = [mode.into(), size, inode].into_iter().chain(times).fold(1, mix).max(1);
        let (mode, times) = (mode & 0o7777, [modified, changed]);
        Ok(Self { kind, mode, size, inode, times, changed: milliseconds(changed), stamp })
    }

    /// Whether it changed so shortly before `now` that a further change could get the same times.
    pub fn may_change_unseen(&self, now: u64) -> bool {
        let [_, (_, nanoseconds)] = self.times;
        // Some file systems count in whole seconds, and FAT in pairs of them.
        let tick = if nanoseconds == 0 { 2000 } else { 0 };
        (now.saturating_sub(tick)..now + 2000).contains(&self.changed)
    }
}

/// The time that a file would get if it were changed now, in epoch milliseconds. On Linux that is
/// up to a few milliseconds behind the usual clock.
pub(crate) fn file_time_now() -> u64 {
    #[cfg(target_os = "linux")]
    let now = clock_gettime(ClockId::RealtimeCoarse);
    #[cfg(not(target_os = "linux"))]
    let now = clock_gettime(ClockId::Realtime);
    milliseconds((now.tv_sec, now.tv_nsec))
}

fn milliseconds((seconds, nanoseconds): (i64, i64)) -> u64 {
    seconds.saturating_mul(1000).saturating_add(nanoseconds / 1_000_000).try_into().unwrap_or(0)
}
