//! Text that may be partly unknown, and how a message shows it.

/// This character stands for text that we cannot know without running the command, such as the value of `$(date)`.
pub const UNKNOWN: char = '\u{1}';

/// A reader sees this in place of [`UNKNOWN`].
pub const SHOWN_UNKNOWN: char = '…';

const SHOWN_CHARACTERS: usize = 120;
/// Two names are alike from this likeness on, where 1 means the same.
const LEAST_LIKENESS: f64 = 0.6;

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

/// The name that `written` is most likely a misspelling of, if it is like any.
pub fn nearest<'n>(written: &str, names: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    let written = shorten(written).to_lowercase();
    let likeness = |name: &str| {
        let is_part = written.len().min(name.len()) > 2
            && (name.contains(&written) || written.contains(name));
        strsim::normalized_damerau_levenshtein(&written, name).max(if is_part {
            LEAST_LIKENESS
        } else {
            0.0
        })
    };
    let scored = names
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(score, _)| *score >= LEAST_LIKENESS);
    scored.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, name)| name)
}
