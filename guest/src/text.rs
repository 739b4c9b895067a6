//! Handling of the user's text: comparing it, shortening it and showing it as text.

use intent_review_rules::composed;
use sha2::{Digest, Sha256};
use std::fmt::Write;

const QUOTE_MARKS: [char; 16] =
    ['"', '＂', '`', '‘', '’', '‚', '‛', '“', '”', '„', '«', '»', '「', '」', '『', '』'];

/// SHA-256, in hex, of the parts joined by NUL.
pub fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for (index, part) in parts.iter().enumerate() {
        hasher.update(if index == 0 { "" } else { "\0" });
        hasher.update(part);
    }
    format!("{:x}", hasher.finalize())
}

pub fn short_digest(parts: &[&str]) -> String {
    let mut hex = digest(parts);
    hex.truncate(16);
    hex
}

/// Proof that the holder of `key` vouched for `text`. The key also comes last, so that nobody can
/// turn a signature into that of a longer text.
pub fn signature(key: &str, text: &str) -> String {
    digest(&[key, text, key])
}

/// The form in which quotes are compared. It has no spacing, one kind of quote mark, and composed
/// characters, because models change all three when they copy text.
pub fn comparable(text: &str) -> String {
    let unseen = |c: &char| {
        c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}')
    };
    let mark = |c| {
        if QUOTE_MARKS.contains(&c) { '\'' } else { narrow(c) }
    };
    composed(text).chars().filter(|c| !unseen(c)).map(mark).collect()
}

/// The same for a quote from Markdown, whose marks of emphasis and of quotation a model leaves out.
pub fn without_markup(text: &str) -> String {
    comparable(text).chars().filter(|c| !matches!(c, '*' | '_' | '\'' | '>' | '#' | '\\')).collect()
}

/// The hash of a block of Markdown. Wrapping it anew, or renumbering its list, changes nothing.
pub fn words_hash(block: &str) -> u32 {
    let words = without_markup(block);
    let words = words.trim_start_matches(|c: char| c.is_ascii_digit() || "-+.)".contains(c));
    xxhash_rust::xxh64::xxh64(words.as_bytes(), 0) as u32
}

/// Korean and Japanese input methods can type ASCII at full width.
fn narrow(c: char) -> char {
    if ('！'..='～').contains(&c) { char::from((u32::from(c) - 0xfee0) as u8) } else { c }
}

/// Spells out the characters that a terminal would act on. Line breaks and tabs stay.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || c.is_control() && c != '\n' && c != '\t' {
            let _ = write!(shown, "{}", c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// At most `chars` characters on one line, with an ellipsis if there was more.
pub fn excerpt(text: &str, chars: usize) -> String {
    let text = text.trim();
    let (head, more) =
        text.char_indices().nth(chars).map_or((text, ""), |(at, _)| (&text[..at], "…"));
    visible(&head.split_whitespace().collect::<Vec<_>>().join(" ")) + more
}

/// The text if it fits in `bytes`, else its two ends, where people put their instructions
/// around something pasted.
pub fn ends(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let (head, tail) =
        (text.floor_char_boundary(bytes / 2), text.ceil_char_boundary(text.len() - bytes / 2));
    format!("{}\n[… {} bytes left out …]\n{}", &text[..head], tail - head, &text[tail..])
}

/// Marks every line as quoted, so that none can pass for one of ours.
pub fn quoted(text: &str) -> String {
    format!("> {}", visible(text.trim()).replace('\n', "\n> "))
}

/// Indents every line after the first, so that the text stays within its list item.
pub fn hanging(text: &str) -> String {
    visible(text).replace('\n', "\n    ")
}

pub fn utf16_length(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// Takes from the front of `text` as many whole lines as fit in `room` UTF-16 units. A first
/// line that does not fit is split only if `must_advance`.
pub fn take_page(text: &mut String, room: usize, must_advance: bool) -> String {
    let mut used = 0;
    let Some((limit, _)) = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > room
    }) else {
        return std::mem::take(text);
    };
    let end = text[..limit].rfind('\n').map_or(if must_advance { limit } else { 0 }, |at| at + 1);
    text.drain(..end).collect()
}
