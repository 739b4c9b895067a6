//! Facts about paths: where they lead, what they hold, and whether that has changed.

use crate::path::{RealPath, to_text};
use crate::roots;
use crate::sys::fs::{read_file, version_numbers};
use crate::wit::types::{Listing, Place, PlaceKind};
use std::fs;
use std::path::Path;
use walkdir::{DirEntry, WalkDir};

const LONGEST_TEXT: u64 = 1 << 20;

pub(super) fn locate(root: &RealPath, path: &Path) -> Place {
    let real = root.resolve(path);
    let kind = match real.metadata() {
        Ok(about) if about.is_dir() => PlaceKind::Folder,
        Ok(_) => PlaceKind::File,
        Err(_) => PlaceKind::Missing,
    };
    Place { real: to_text(&real), kind, root: roots::holding(root, &real).as_deref().map(to_text) }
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

pub(super) fn fingerprint(path: impl AsRef<Path>) -> u64 {
    let Ok(about) = fs::metadata(path) else { return 0 };
    // Fingerprints are stored, so the hash must never change, which `DefaultHasher` does not promise.
    let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let bytes = version_numbers(&about).flat_map(u64::to_le_bytes);
    bytes.fold(0xcbf2_9ce4_8422_2325, fnv).max(1)
}
