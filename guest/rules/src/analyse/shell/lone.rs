//! Recognises a call that is one literal command and nothing else.

use crate::effects::Word;
use rable::{Node, NodeKind};

/// One simple command whose every word is known without running anything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lone {
    pub words: Vec<String>,
    /// Its heredoc or here-string, exactly as the command would read it.
    pub stdin: Option<String>,
}

/// `Some` only for exactly one simple command of literal words, with at most a literal heredoc or here-string.
/// A `2>&1` is tolerated.
pub fn lone_command(shell: &str) -> Option<Lone> {
    super::limits::check(shell).ok()?;
    let nodes = rable::parse(shell, true).ok()?;
    let [Node { kind: NodeKind::Command { assignments, words, redirects }, .. }] = nodes.as_slice()
    else {
        return None;
    };
    if !assignments.is_empty() || words.is_empty() {
        return None;
    }
    let mut stdin = None;
    for redirect in redirects {
        let text = match &redirect.kind {
            NodeKind::HereDoc { content, quoted: true, fd: -1 | 0, .. } => content.clone(),
            NodeKind::HereDoc { content, fd: -1 | 0, .. } => literal_heredoc(content)?,
            NodeKind::Redirect { op, target, fd: -1 | 0, .. } if op == "<<<" => {
                literal(target)? + "\n"
            }
            NodeKind::Redirect { op, target, fd: 2, .. }
                if op == ">&" && literal(target)? == "1" =>
            {
                continue;
            }
            _ => return None,
        };
        if stdin.replace(text).is_some() {
            return None;
        }
    }
    Some(Lone { words: words.iter().map(literal).collect::<Option<_>>()?, stdin })
}

fn literal(word: &Node) -> Option<String> {
    let NodeKind::Word { parts, value, .. } = &word.kind else { return None };
    let mut unquoter = super::quotes::Unquoter::default();
    let mut word = Word::default();
    for part in parts {
        match &part.kind {
            NodeKind::WordLiteral { value } if !unquoter.is_unparsed_substitution(value) => {
                unquoter.push(value, &mut word)
            }
            NodeKind::AnsiCQuote { decoded, .. } => word.text.push_str(decoded),
            _ => return None,
        }
    }
    (!word.wild && !value.starts_with('~')).then_some(word.text)
}

fn literal_heredoc(content: &str) -> Option<String> {
    let mut text = String::with_capacity(content.len());
    let mut characters = content.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '\\' => {
                text.push(characters.next_if(|next| matches!(next, '$' | '`' | '\\')).unwrap_or(c))
            }
            '`' => return None,
            '$' if characters
                .peek()
                .is_some_and(|c| c.is_ascii_alphanumeric() || "_({[@*#?-$!".contains(*c)) =>
            {
                return None;
            }
            _ => text.push(c),
        }
    }
    Some(text)
}
