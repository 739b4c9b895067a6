//! Escapes text from users, models and files, so that it cannot control the terminal.

use unicode_width::UnicodeWidthStr;

/// Puts `text` on one line, and writes each control character as an escape such as `\n`.
pub(crate) fn line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_active(character) {
            shown.extend(character.escape_default())
        } else {
            shown.push(character)
        }
    }
    shown
}

/// A path on one line.
pub(crate) fn path(path: &std::path::Path) -> String {
    line(&path.to_string_lossy())
}

/// Works like [`line`], but keeps line breaks and puts `indent` after each.
pub(crate) fn lines(text: &str, indent: &str) -> String {
    text.lines().map(line).collect::<Vec<_>>().join(&format!("\n{indent}"))
}

/// Adds spaces until `text` fills this many of the terminal's cells. A wide character fills two.
pub(crate) fn padded(text: &str, cells: usize) -> String {
    format!("{text}{}", " ".repeat(cells.saturating_sub(text.width())))
}

/// Whether this is a control character, or one that reorders the text around it.
pub(crate) fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
