//! Translations of sentences that are stored in English.

use crate::text::short_digest;
use intent_review_words::{Language, in_english};
use serde::{Deserialize, Serialize};

/// What is stored stays English, because models, JSON output and earlier versions read it. A
/// sentence cannot be translated once it is text, so its translation is kept from when it was made.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Translations(Vec<(String, String)>);

impl Translations {
    /// Enough for a full log, and for the changes of rules that wait for approval.
    const MOST: usize = super::Session::LOG_ENTRIES + 20;

    /// Returns the English of `words`, and keeps what they are in `languages`.
    pub fn keep(
        &mut self,
        languages: impl IntoIterator<Item = Language>,
        words: impl Fn() -> String,
    ) -> String {
        let english = in_english(&words);
        for language in languages.into_iter().filter(|it| *it != Language::ENGLISH) {
            let key = key(language, &english);
            self.0.retain(|(other, _)| *other != key);
            self.0.push((key, language.speak(&words)));
        }
        super::keep_last(&mut self.0, Self::MOST);
        english
    }

    /// The sentence in the current language, if that was kept.
    pub fn of<'a>(&'a self, english: &'a str) -> &'a str {
        let key = key(Language::current(), english);
        self.0.iter().find(|(other, _)| *other == key).map_or(english, |(_, text)| text)
    }
}

fn key(language: Language, english: &str) -> String {
    short_digest(&[language.tag(), english])
}
