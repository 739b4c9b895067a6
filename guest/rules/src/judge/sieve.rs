//! Cuts a text down to the lines where a regex could match. `regex-lite` spends over a thousand instructions on each
//! byte, but a search for plain text spends about ten. The `regex` crate would need no sieve, but it takes longer to
//! compile a pattern than this takes to search a typical edit, and every hook call compiles its patterns afresh.

use std::borrow::Cow;

/// The sieve does not understand this syntax, so it keeps the whole text for a pattern that uses it.
const UNREAD: &[&str] = &["[]", "[^]", "[:", "\\x", "\\u", "\\U"];

/// Syntax by which a match can cross lines, or depend on other lines.
const SPANNING: &[&str] =
    &["\n", "\r", "\t", "[^", "\\s", "\\n", "\\r", "\\t", "\\a", "\\W", "\\D", "\\A", "\\z"];

pub struct Sieve {
    /// Every match contains one of these strings, which are in lower case. An empty string rules out nothing.
    required: Vec<String>,
    spans_lines: bool,
}

impl Sieve {
    pub fn new(pattern: &str) -> Self {
        let body = pattern.strip_prefix("(?i)").unwrap_or(pattern);
        let has_flags = body.split("(?").skip(1).any(|group| !group.starts_with(':'));
        let is_read = !has_flags && !UNREAD.iter().any(|syntax| body.contains(syntax));
        Self {
            required: if is_read { required(body) } else { vec![String::new()] },
            spans_lines: SPANNING.iter().any(|syntax| body.contains(syntax)),
        }
    }

    /// The part of `text` that holds every match, if there can be any.
    pub fn keep<'t>(&self, text: Cow<'t, str>) -> Option<Cow<'t, str>> {
        let lower = text.to_ascii_lowercase();
        let may_match = |lower: &str| self.required.iter().any(|required| lower.contains(required));
        if !may_match(&lower) {
            return None;
        }
        if self.spans_lines || self.required.iter().any(String::is_empty) {
            return Some(text);
        }
        let lines = text.split_inclusive('\n').zip(lower.split_inclusive('\n'));
        Some(
            lines
                .filter(|(_, lower)| may_match(lower))
                .map(|(line, _)| line)
                .collect::<String>()
                .into(),
        )
    }
}

/// For each alternative, its longest run of plain characters outside every group and class.
fn required(pattern: &str) -> Vec<String> {
    let (mut found, mut longest, mut run) = (Vec::new(), String::new(), String::new());
    let (mut characters, mut closer, mut depth) = (pattern.chars().chain(['|']), None, 0usize);
    while let Some(c) = characters.next() {
        let ends_alternative = c == '|' && depth == 0 && closer.is_none();
        match c {
            '\\' => drop(characters.next()),
            _ if closer.is_some() => closer = closer.filter(|closer| *closer != c),
            '[' => closer = Some(']'),
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            // A repeated character may be absent. That is true even with `+`, because another repetition may follow it.
            '?' | '*' | '+' | '{' => {
                run.pop();
                closer = (c == '{').then_some('}');
            }
            _ if depth == 0 && !".^$|".contains(c) => {
                run.push(c.to_ascii_lowercase());
                continue;
            }
            _ => {}
        }
        longest = std::cmp::max_by_key(longest, std::mem::take(&mut run), String::len);
        if ends_alternative {
            found.push(std::mem::take(&mut longest));
        }
    }
    found
}
