//! Prints the demo's session, with the name of the speaker in a column.

use crate::cli::output::print;
use crate::terminal::lines;
use anyhow::Result;
use intent_review_words::{Language, phrase};
use unicode_width::UnicodeWidthStr;

const NARROWEST: usize = 10;

#[derive(Clone, Copy)]
pub(super) enum Who {
    User,
    Agent,
    ToUser,
    ToAgent,
    Denied,
    Passes,
    Nobody,
}

impl Who {
    fn label(self) -> &'static str {
        match self {
            Self::User => phrase!("demo" => "user"),
            Self::Agent => phrase!("demo" => "agent"),
            Self::ToUser => phrase!("demo" => "to user"),
            Self::ToAgent => phrase!("demo" => "to agent"),
            Self::Denied => phrase!("demo" => "DENIED"),
            Self::Passes => phrase!("demo" => "passes"),
            Self::Nobody => "",
        }
    }
}

pub(super) fn show(who: Who, text: &str) -> Result<()> {
    let all = [Who::User, Who::Agent, Who::ToUser, Who::ToAgent, Who::Denied, Who::Passes];
    let width = all.map(|who| who.label().width()).into_iter().fold(NARROWEST, usize::max);
    let margin = |label: &str| format!("{}{label} | ", " ".repeat(width - label.width()));
    print(&(margin(who.label()) + &lines(text, &margin(""))))
}

/// The model is addressed in English, which a reader of another language is spared.
pub(super) fn quotes_model_text() -> bool {
    Language::current() == Language::ENGLISH
}

pub(super) fn show_for_model(who: Who, text: &str, gist: &str) -> Result<()> {
    show(who, if quotes_model_text() { text } else { gist })
}
