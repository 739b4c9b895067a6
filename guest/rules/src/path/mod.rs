//! Paths as text: the component never opens them.

pub mod glob;
mod set;

pub use set::PathSet;
pub(crate) use set::Pattern;

use crate::Site;
use std::borrow::Cow;
use unicode_normalization::char::compose;

const TEMP_FOLDERS: &[&str] = &[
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
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// macOS hands out decomposed Hangul where a keyboard types it composed, so names are compared composed.
///
/// Joining neighbours turns NFD into NFC for Hangul and accented letters, without 110 KB of tables for the rest.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let (mut joined, mut last) = (String::with_capacity(text.len()), None);
    for c in text.chars() {
        let pair = last.filter(|_| !c.is_ascii()).and_then(|last| compose(last, c));
        if let (Some(last), None) = (last, pair) {
            joined.push(last);
        }
        last = pair.or(Some(c));
    }
    joined.extend(last);
    Cow::Owned(joined)
}

impl Site<'_> {
    /// `path` relative to the project, by its spelling alone.
    pub(crate) fn relative(&self, path: &str) -> Option<String> {
        within(&composed(self.root), &composed(path)).map(str::to_owned)
    }

    /// Whether writing at `path` changes nothing that the user cares about. A project that itself lies in a
    /// temp folder is still a project.
    pub(crate) fn is_scratch(&self, path: &str) -> bool {
        let in_project = self.relative(path).is_some();
        let mut folders =
            TEMP_FOLDERS.iter().copied().chain(self.scratch.iter().map(String::as_str));
        folders.any(|folder| {
            within(folder, path).is_some() && !(in_project && within(folder, self.root).is_some())
        })
    }
}
