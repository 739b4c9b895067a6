//! Globs, matched one segment at a time so that a folder can be asked whether it may hold a match.

use crate::path::segments;

/// The most segments in a glob: each takes one bit of the matcher's state.
pub const MAX_SEGMENTS: usize = 60;

/// Longer than any file name. It keeps matching cheap whatever the input.
const MAX_NAME: usize = 1024;

pub fn is_wild(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'{'))
}

/// Whether one name matches. A name also matches itself, which serves folders such as `[id]`.
pub fn name_matches(glob: &str, name: &str) -> bool {
    glob == name
        || (glob.len().max(name.len()) <= MAX_NAME
            && !glob.starts_with('!')
            && (is_wild(glob) || glob.contains('\\'))
            && fast_glob::glob_match(glob, name))
}

/// How a path stands to a glob.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    /// The path matches.
    pub itself: bool,
    /// A folder above the path matches.
    pub parent: bool,
    /// Something below the path could match.
    pub below: bool,
}

pub fn fit(glob: &str, path: &str) -> Fit {
    fit_by(glob, path, &name_matches)
}

/// As [`fit`], with `matches(glob segment, name)` deciding each name. It is also asked whether `**` may pass a name.
pub fn fit_by(glob: &str, path: &str, matches: &dyn Fn(&str, &str) -> bool) -> Fit {
    let parts: Vec<&str> = segments(glob).take(MAX_SEGMENTS + 1).collect();
    if parts.len() > MAX_SEGMENTS {
        return Fit::default();
    }
    let end = 1u64 << parts.len();
    let past_globstars = |states: u64| {
        let globstars = parts.iter().enumerate().filter(|(_, part)| **part == "**");
        globstars.fold(states, |states, (at, _)| states | (states & (1 << at)) << 1)
    };
    let (mut states, mut parent) = (past_globstars(1), false);
    for name in segments(path) {
        parent |= states & end != 0;
        let live = parts
            .iter()
            .enumerate()
            .filter(|(at, part)| states & (1 << at) != 0 && matches(part, name));
        states = past_globstars(
            live.fold(0, |next, (at, part)| next | 1 << (at + usize::from(*part != "**"))),
        );
        if states == 0 {
            break;
        }
    }
    Fit { itself: states & end != 0, parent, below: states & !end != 0 }
}

/// Splits a glob into the literal folder where its matches lie, and the rest.
pub fn split(glob: &str) -> (&str, &str) {
    let Some(first) = glob.find(['*', '?', '[', '{', '\\']) else { return (glob, "") };
    let (before, _) = glob.split_at(first);
    let (base, rest) = glob.split_at(before.rfind('/').map_or(0, |slash| slash + 1));
    (if base == "/" { base } else { base.trim_end_matches('/') }, rest)
}
