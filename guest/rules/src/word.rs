//! A word after expansion: an argument, or the files that it stands for.

use crate::{glob, path};

/// Stands in a word for text that only running the command would show.
pub const UNKNOWN: char = '\u{1}';

const SHOWN_CHARACTERS: usize = 120;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    pub text: String,
    /// `text` is a glob. What `find` or a formatter would visit is one too, such as `src/**/*.py`.
    pub wild: bool,
    /// Wildcards and recursion pass over names that start with a dot.
    pub skips_hidden: bool,
    /// Wildcards and recursion pass over what git ignores.
    pub skips_ignored: bool,
    /// Globs that are left out.
    pub except: Vec<String>,
}

impl Word {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self::new(UNKNOWN)
    }

    /// A word that a program, not the shell, treats as a glob.
    pub fn pattern(text: &str) -> Self {
        Self { wild: glob::is_wild(text), ..Self::new(text) }
    }

    pub fn with_text(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), except: self.except.clone(), ..*self }
    }

    /// The files named `names` at any depth in this folder.
    pub fn below(&self, names: &str) -> Self {
        Self { wild: true, ..self.with_text(path::join(&self.text, &format!("**/{names}"))) }
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(UNKNOWN)
    }

    pub fn append(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.wild |= other.wild;
        self.skips_hidden |= other.skips_hidden;
        self.skips_ignored |= other.skips_ignored;
        self.except.extend(other.except.iter().cloned());
    }
}

pub fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// Text with its unknown parts marked for a reader.
pub fn readable(text: &str) -> String {
    text.replace(UNKNOWN, "…")
}

/// The start of `text`, on one line, for a message.
pub fn shorten(text: &str) -> String {
    let text = text.trim();
    let visible = |c: char| {
        if c == UNKNOWN {
            '…'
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
