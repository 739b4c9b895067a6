//! Facts about paths: where they lead, what they hold, and whether that has changed.

use crate::roots;
use crate::wit::types::{Listing, Place, PlaceKind};
use rustix::fs::{Mode, OFlags};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const LONGEST_TEXT: u64 = 1 << 20;
/// As many as Linux follows.
const MOST_LINKS: u32 = 40;

pub(super) fn locate(root: &Path, path: &Path) -> Place {
    // The project's root has no symlinks left to find.
    let real = match path.strip_prefix(root) {
        Ok(inside) => resolve_from(root.to_owned(), inside, &mut { MOST_LINKS }),
        Err(_) => resolve(path),
    };
    let kind = match real.metadata() {
        Ok(about) if about.is_dir() => PlaceKind::Folder,
        Ok(_) => PlaceKind::File,
        Err(_) => PlaceKind::Missing,
    };
    let text = |path: &Path| path.to_string_lossy().into_owned();
    Place { real: text(&real), kind, root: roots::holding(root, &real).as_deref().map(text) }
}

/// `path` with every symlink resolved, as far as it exists. A dangling link is followed too,
/// since writing to it creates its target.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let start = if path.is_absolute() {
        PathBuf::new()
    } else {
        std::env::current_dir().unwrap_or_default()
    };
    resolve_from(start, path, &mut { MOST_LINKS })
}

fn resolve_from(mut real: PathBuf, path: &Path, links_left: &mut u32) -> PathBuf {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::RootDir | Component::Prefix(_) => real.push(part),
            Component::Normal(name) => {
                real.push(name);
                // The system takes no longer path, and asking about each would take quadratic time.
                let may_exist = real.as_os_str().len() < 4096;
                if may_exist
                    && *links_left > 0
                    && let Ok(target) = fs::read_link(&real)
                {
                    *links_left -= 1;
                    real.pop();
                    real = resolve_from(real, &target, links_left);
                }
            }
        }
    }
    real
}

pub(super) fn list(listing: &Listing) -> Vec<String> {
    let mut names = Vec::new();
    let mut walk =
        WalkDir::new(&listing.folder).min_depth(1).max_depth(listing.depth as usize).into_iter();
    let is_skipped =
        |entry: &DirEntry| listing.skip.iter().any(|name| entry.file_name() == name.as_str());
    while names.len() < listing.limit as usize
        && let Some(entry) = walk.next()
    {
        let Ok(entry) = entry else { continue };
        let Ok(name) = entry.path().strip_prefix(&listing.folder) else { continue };
        let is_folder = entry.file_type().is_dir();
        names.push(format!("{}{}", name.to_string_lossy(), if is_folder { "/" } else { "" }));
        if is_folder && is_skipped(&entry) {
            walk.skip_current_dir();
        }
    }
    names.sort_unstable();
    names
}

pub(super) fn read_text(path: &Path) -> Option<String> {
    let (bytes, _) = read_file(path, LONGEST_TEXT).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Reads a regular file of at most `limit` bytes. A FIFO or a device is refused without waiting.
pub(crate) fn read_file(path: &Path, limit: u64) -> io::Result<(Vec<u8>, Metadata)> {
    let about = path.metadata()?;
    if !about.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if about.len() > limit {
        return Err(io::Error::other(format!("it is larger than {} MiB", limit >> 20)));
    }
    let file = File::from(rustix::fs::open(
        path,
        OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC,
        Mode::empty(),
    )?);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(about.len() as usize)?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok((bytes, about))
}

pub(super) fn fingerprint(path: impl AsRef<Path>) -> u64 {
    let Ok(about) = fs::metadata(path) else { return 0 };
    // The change time is there because a program can set the modification time back.
    let times = [about.mtime(), about.mtime_nsec(), about.ctime(), about.ctime_nsec()]
        .map(i64::cast_unsigned);
    // Fingerprints are stored, so the hash must never change, which `DefaultHasher` does not promise.
    let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let bytes = [about.len(), about.ino()].into_iter().chain(times).flat_map(u64::to_le_bytes);
    bytes.fold(0xcbf2_9ce4_8422_2325, fnv).max(1)
}
