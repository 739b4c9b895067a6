//! Decides which language the user is addressed in.

use crate::facts::{Answer, Facts};
use crate::state::Session;
use crate::store::shelves;
use crate::wit::types::Question;
use intent_review_tree::{self as tree, Preference};
use intent_review_words::{Language, written_in};

/// What the host knows of the user's language. With a host that knows nothing, all is in English.
#[derive(Default)]
pub struct Reader(Option<Preference>);

impl Reader {
    /// The result counts only once `facts` is complete.
    pub fn ask(facts: &Facts) -> Self {
        Self(facts.query(&tree::Language {}).given())
    }

    /// What the user has chosen, or else what they write in `session`, or else their locale.
    pub fn language(&self, session: Option<&Session>) -> Language {
        let Some(Preference { chosen, locale }) = &self.0 else { return Language::ENGLISH };
        let written = session.and_then(|session| session.writes_in.as_ref());
        let name = chosen.as_ref().or(written).or(locale.as_ref());
        name.and_then(|name| Language::named(name)).unwrap_or_default()
    }
}

/// Notes the language of a message from the user, if it shows.
pub fn listen(session: &mut Session, message: &str) {
    if let Some(language) = written_in(message) {
        session.writes_in = (language != Language::ENGLISH).then(|| language.tag().to_owned());
    }
}

/// Runs one of the user's commands in their language, once the host has said which that is.
pub fn command<T>(facts: &Facts, questions: fn(Vec<Question>) -> T, run: impl FnOnce() -> T) -> T {
    if matches!(facts.query(&tree::Language {}), Answer::Awaited) {
        // Nearly every command asks this next, so asking now saves a round.
        shelves::ask(facts);
        return questions(facts.questions());
    }
    Reader::ask(facts).language(None).speak(run)
}
