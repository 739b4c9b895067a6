//! Puts messages into the reader's language.
//!
//! A message is written in English where it is used, with [`tr!`] in place of `format!`, [`say!`] in
//! place of `write!`, [`phrase!`] around a plain string, or [`count!`] for a number of things. Each
//! other language is one gettext catalogue in `locales/`, which is compiled in.
//!
//! ```
//! use intent_review_words::{Language, count};
//!
//! let korean = Language::named("ko_KR.UTF-8").unwrap();
//! assert_eq!(count!(2, "constraint"), "2 constraints");
//! assert_eq!(korean.speak(|| count!(2, "constraint")), "제약 2개");
//! ```
//!
//! The language is English unless the code asks for another. So a sentence that both the user and
//! the model read is written once, and the model's copy stays English.
//!
//! Where the same English needs two translations, put a context first: `phrase!("task" => "open")`.
//! A constant is written as `mark!("shape" => "true or false")`, and shown with
//! `look_up(table!("shape"), constant)`.

extern crate self as intent_review_words;

mod written;

pub use intent_review_words_macros::{count, mark, phrase, say, table, tr};
pub use written::written_in;

use std::cell::Cell;
use std::sync::OnceLock;

const TAGS: &[&str] = intent_review_words_macros::tags!();

static OF_PROCESS: OnceLock<Language> = OnceLock::new();

thread_local! {
    static SPOKEN: Cell<Option<Language>> = const { Cell::new(None) };
}

/// English, or a language that has a catalogue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Language(usize);

impl Language {
    pub const ENGLISH: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..TAGS.len()).map(Self)
    }

    /// The language of a tag such as `ko` or `ko-KR`, or of a locale such as `ko_KR.UTF-8`.
    pub fn named(name: &str) -> Option<Self> {
        let tag = name.trim().split(['_', '-', '.', '@']).next()?;
        Self::all().find(|language| language.tag().eq_ignore_ascii_case(tag))
    }

    pub fn tag(self) -> &'static str {
        TAGS[self.0]
    }

    /// Every tag, for a message that lists them.
    pub fn choices() -> String {
        TAGS.join(", ")
    }

    /// The language that messages are being put into.
    pub fn current() -> Self {
        SPOKEN.get().or_else(|| OF_PROCESS.get().copied()).unwrap_or_default()
    }

    /// Runs `words` with this as the current language.
    pub fn speak<T>(self, words: impl FnOnce() -> T) -> T {
        let before = SPOKEN.replace(Some(self));
        let said = words();
        SPOKEN.set(before);
        said
    }

    /// Makes this the language of every thread, outside [`Self::speak`]. Only the first call counts.
    pub fn set_for_process(self) {
        OF_PROCESS.get_or_init(|| self);
    }

    #[doc(hidden)]
    pub fn number(self) -> usize {
        self.0
    }
}

/// Runs `words` in English, for text that a model or a program reads.
pub fn in_english<T>(words: impl FnOnce() -> T) -> T {
    Language::ENGLISH.speak(words)
}

/// The translation of `english` in what [`table!`] gives, or else `english` itself.
pub fn look_up<'a>(table: &[(&str, &'a str)], english: &'a str) -> &'a str {
    table.iter().find(|(from, _)| *from == english).map_or(english, |(_, to)| to)
}
