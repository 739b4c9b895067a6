//! Forms that only zsh has. It is the shell of every Mac, but our parser reads Bash.

use super::expand::source;
use crate::effects::Word;
use rable::{Node, NodeKind};

/// Each redirect such as `>! out.txt`, with its real target. Bash takes the `!` for the target, and the file for an
/// argument.
pub fn forced_targets<'n>(words: &'n [Node], redirects: &'n [Node]) -> Vec<(&'n Node, &'n Node)> {
    let real_target = |redirect: &'n Node| {
        let NodeKind::Redirect { op, target, .. } = &redirect.kind else { return None };
        let is_forced = op.contains('>') && source(target) == "!";
        let mut later = words.iter().filter(|word| word.span.start > redirect.span.start);
        Some((redirect, is_forced.then(|| later.next())??))
    };
    redirects.iter().take(MAX_REDIRECTS).filter_map(real_target).collect()
}

const MAX_REDIRECTS: usize = 16;

/// Drops the end of a glob such as `**/*(.)` or `*(om[1])`, which chooses among its matches by type or age.
pub fn drop_qualifiers(word: &mut Word) {
    if let Some((glob, qualifiers)) = word.text.rsplit_once('(')
        && glob.contains('*')
        && !qualifiers.contains('|')
        && !glob.ends_with(['@', '!', '+', '?'])
    {
        word.text.truncate(glob.len());
        word.wild = true;
    }
}

/// Where the qualifiers end that start at `at`, in a glob such as `*.csv(N)`. To Bash they are a syntax error.
pub fn end_of_qualifiers(script: &str, at: usize) -> Option<usize> {
    let (before, rest) = script.split_at_checked(at)?;
    let is_glob = before.rsplit(char::is_whitespace).next()?.contains('*');
    let length = rest.split(char::is_whitespace).next()?.find(')')?;
    is_glob.then_some(at + length + 1)
}
