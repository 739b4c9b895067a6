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
//! A call's paths are compared with the project's root and with a rule's paths through [`same_name`] and
//! [`glob::name_matches`]. Those two are the places to change for a disk that ignores case.

pub mod glob;
mod nearest;
mod real;
mod set;
mod written;

pub use glob::{AbsGlob, Glob};
pub use nearest::Unmatched;
pub use real::{AbsPath, Entry, RelPath};
pub use set::PathSet;
pub(crate) use set::Pattern;
pub use written::{Paths, Places};
pub(crate) use written::{is_in_home, project_relative, signed};

use crate::Site;
use std::borrow::Cow;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

pub(crate) const TEMP_FOLDERS: &[&str] = &[
    "/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders",
    "/dev/shm",
];

pub fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|segment| !matches!(*segment, "" | "."))
}

/// The absolute form of `path`, without `.` or `..`.
pub fn resolve(cwd: &str, path: &str) -> String {
    let start = if path.starts_with('/') { "" } else { cwd };
    let mut kept = Vec::new();
    for segment in segments(start).chain(segments(path)) {
        if segment == ".." {
            kept.pop();
        } else {
            kept.push(segment);
        }
    }
    format!("/{}", kept.join("/"))
}

pub fn join(folder: &str, name: &str) -> String {
    match (folder, name) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{}/{name}", folder.trim_end_matches('/')),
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
    if folder.is_empty() {
        return Some(path);
    }
    let mut rest = Some(path);
    for name in folder.trim_end_matches('/').split('/') {
        let mut pieces = rest?.splitn(2, '/');
        pieces.next().filter(|first| same_name(first, name))?;
        rest = pieces.next();
    }
    Some(rest.unwrap_or_default())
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

impl Site<'_> {
    pub(crate) fn root_path(&self) -> AbsPath {
        AbsPath::new(self.root)
    }

    /// `path` relative to the project, if it lies inside. Symlinks are not followed.
    pub(crate) fn relative(&self, path: &str) -> Option<String> {
        within(self.root, path).map(|rest| composed(rest).into_owned())
    }

    /// Whether writing at `path` changes nothing that the user cares about. A project that itself lies in a
    /// temp folder is still a project, and the settings in a home folder there are still the user's.
    pub(crate) fn is_scratch(&self, path: &str) -> bool {
        let in_project = within(self.root, path).is_some();
        let home =
            self.home.filter(|home| within(home, path).is_some_and(|own| own.starts_with('.')));
        let mut folders =
            TEMP_FOLDERS.iter().copied().chain(self.scratch.iter().map(String::as_str));
        folders.any(|folder| {
            within(folder, path).is_some()
                && !(in_project && within(folder, self.root).is_some())
                && home.is_none_or(|home| within(folder, home).is_none())
        })
    }
}
