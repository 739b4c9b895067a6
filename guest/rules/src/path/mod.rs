//! Paths and patterns. The component never opens a path, so all of this works on text.
//!
//! | Type | Example | Meaning |
//! |---|---|---|
//! | [`AbsPath`] | `/home/dev/app/[id]` | One real path, without `.` or `..` |
//! | [`RelPath`] | `app/[id]` | One real path, from the root of the project |
//! | [`Glob`] | `app/\[id]/*.tsx` | A pattern, from the root of the project |
//! | [`AbsGlob`] | `/home/dev/app/[id]` and `*.tsx` | A real folder, and a pattern below it |
//!
//! A real path is never read as a pattern: it becomes one only through [`Glob::literal`], which escapes it. The
//! functions in this file take plain text, for the words of a command before they are resolved to paths.
//!
//! Whether `Data` is `data` depends on the disk, so a call's paths are compared with a rule's through a [`Casing`].
//! [`within`], [`same_name`] and [`glob::name_matches`] always tell the two apart.

mod casing;
pub mod glob;
mod nearest;
mod real;
mod set;
mod site;
mod written;

pub use casing::Casing;
pub use glob::{AbsGlob, Glob};
pub use nearest::Unmatched;
pub use real::{AbsPath, Entry, RelPath};
pub use set::PathSet;
pub(crate) use set::Pattern;
pub use written::{Paths, Places};
pub(crate) use written::{is_in_home, project_relative, signed};

use std::borrow::Cow;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

pub(crate) const TEMP_FOLDERS: &[&str] = &[
    "/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders",
    "/dev/shm",
];

pub fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    // A list of one character is searched for in a plain loop, which is faster for text as short as a name.
    path.split(['/']).filter(|segment| !matches!(*segment, "" | "."))
}

/// The path's [`segments`], with one slash between each two.
fn tidied(path: &str) -> String {
    let mut tidy = String::with_capacity(path.len());
    for segment in segments(path) {
        if !tidy.is_empty() {
            tidy.push('/');
        }
        tidy.push_str(segment);
    }
    tidy
}

/// The absolute form of `path`, without `.` or `..`.
pub fn resolve(cwd: &str, path: &str) -> String {
    let start = if path.starts_with('/') { "" } else { cwd };
    let mut kept = String::with_capacity(start.len() + path.len() + 2);
    for segment in segments(start).chain(segments(path)) {
        if segment == ".." {
            kept.truncate(kept.rfind('/').unwrap_or(0));
        } else {
            kept.push('/');
            kept.push_str(segment);
        }
    }
    if kept.is_empty() { "/".into() } else { kept }
}

pub fn join(folder: &str, name: &str) -> String {
    match (folder, name) {
        ("", only) | (only, "") => only.to_owned(),
        _ => [folder.trim_end_matches('/'), "/", name].concat(),
    }
}

pub fn name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

pub fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None => "",
    }
}

pub fn has_extension(path: &str) -> bool {
    !path.ends_with('/')
        && name(path)
            .rsplit_once('.')
            .is_some_and(|(stem, end)| !stem.is_empty() && !end.is_empty())
}

/// `path` relative to `folder`, if it is that folder or lies in it.
pub fn within<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    Casing::Matters.within(folder, path)
}

/// Whether two spellings name the same file in one folder.
pub fn same_name(one: &str, other: &str) -> bool {
    one == other || (!one.is_ascii() && composed(one) == composed(other))
}

/// The text in Unicode's composed form (NFC).
///
/// macOS stores Hangul in file names as separate letters, but a keyboard types whole syllables. The two look the same
/// and differ in their bytes, so we compose both before we compare them.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.nfc().collect())
}
