//! The text of changed files before and after, for the rules that look inside files.

use super::Tree;
use super::store::{Contents, LARGEST_FILE};
use crate::sys::fs::read_file;
use intent_review_tree::{Difference, Kind, Texts, Wanted};

/// The component searches text slowly, so it is given at most this much of one file, and of all.
const MOST_OF_ONE: usize = 1 << 20;
const MOST_OF_ALL: usize = 8 << 20;
/// This many unchanged lines stay on each side, for patterns that span lines.
const CONTEXT: usize = 3;

pub(super) fn read(tree: Tree, texts: &Texts) -> Vec<Difference> {
    let (mut contents, mut room) = (Contents::of(tree), MOST_OF_ALL);
    let mut difference = |wanted: &Wanted| {
        let (after, _) = read_file(&tree.locate(&wanted.path), LARGEST_FILE).ok()?;
        if is_binary(&after) {
            return Some(Difference::default());
        }
        let before = match wanted.version.as_ref().filter(|version| version.kind == Kind::File) {
            Some(version) => contents.get(&wanted.path, &version.id).ok()?,
            None => Vec::new(),
        };
        let (before, after) = (String::from_utf8_lossy(&before), String::from_utf8_lossy(&after));
        let (before, after) =
            if texts.trim { trimmed(&before, &after) } else { (&*before, &*after) };
        let limit = MOST_OF_ONE.min(room / 2);
        let is_cut = before.len().max(after.len()) > limit;
        let (before, after) = match is_cut {
            true if texts.trim => lines_that_differ(before, after, limit),
            true => return None,
            false => (before.to_owned(), after.to_owned()),
        };
        room = room.saturating_sub(before.len() + after.len());
        let is_cut = is_cut && after.len() + 1 > limit;
        Some(Difference { before, after, is_cut })
    };
    let unread = Difference { is_cut: true, ..Difference::default() };
    texts.files.iter().map(|wanted| difference(wanted).unwrap_or_else(|| unread.clone())).collect()
}

pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(8000).any(|byte| *byte == 0)
}

/// The two texts without most of the lines that they share at the start and at the end.
fn trimmed<'a>(before: &'a str, after: &'a str) -> (&'a str, &'a str) {
    fn shared<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> usize {
        let same = pairs.take_while(|(one, other)| one == other);
        let lengths: Vec<usize> = same.map(|(line, _)| line.len()).collect();
        lengths.iter().rev().skip(CONTEXT).sum()
    }
    let lines = |text: &'a str| text.split_inclusive('\n');
    let start = shared(lines(before).zip(lines(after)));
    let (before, after) = (&before[start..], &after[start..]);
    let end = shared(lines(before).rev().zip(lines(after).rev()));
    (&before[..before.len() - end], &after[..after.len() - end])
}

/// The lines that only one of the texts has. The later text is cut at `limit` bytes.
fn lines_that_differ(before: &str, after: &str, limit: usize) -> (String, String) {
    let only_in = |text: &str, other: &str| {
        let other: std::collections::HashSet<&str> = other.lines().collect();
        let lines = text
            .split_inclusive('\n')
            .filter(|line| !other.contains(line.trim_end_matches(['\r', '\n'])));
        let mut own: String = lines.collect();
        own.truncate(own.ceil_char_boundary(limit.min(own.len())));
        own
    };
    (only_in(before, after), only_in(after, before))
}
