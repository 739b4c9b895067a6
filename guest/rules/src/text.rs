//! Text that may be partly unknown, and how a message shows it.

/// This character stands for text that we cannot know without running the command, such as the value of `$(date)`.
pub const UNKNOWN: char = '\u{1}';

/// A reader sees this in place of [`UNKNOWN`].
pub const SHOWN_UNKNOWN: char = '…';

const SHOWN_CHARACTERS: usize = 120;

/// Text with its unknown parts marked for a reader.
pub fn readable(text: &str) -> String {
    text.replace(UNKNOWN, SHOWN_UNKNOWN.encode_utf8(&mut [0; 4]))
}

/// The start of `text`, on one line, for a message.
pub fn shorten(text: &str) -> String {
    let text = text.trim();
    let visible = |c: char| {
        if c == UNKNOWN {
            SHOWN_UNKNOWN
        } else if c.is_control() {
            ' '
        } else {
            c
        }
    };
    let mut characters = text.chars().peekable();
    let mut shown: String = std::iter::from_fn(|| characters.next_if(|&c| c != '\n'))
        .take(SHOWN_CHARACTERS)
        .map(visible)
        .collect();
    if characters.peek().is_some() {
        shown.push('…');
    }
    shown
}
