//! What the user reads in an audit.

use crate::text::excerpt;
use intent_review_rules::Breach;
use intent_review_words::{phrase, tr};
use std::fmt;

/// Why a transcript cannot show every breach of a constraint.
#[derive(Clone, Copy)]
pub enum Limit {
    Reminder,
    UnknownKind,
    Policy,
    BeforeStop,
    Reply,
    Packages,
    Existence,
    Staging,
    Branch,
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Reminder => phrase!("It is a reminder, which has no rule."),
            Self::UnknownKind => phrase!("This version does not know its kind of rule."),
            Self::Policy => phrase!("An audit runs no policies."),
            Self::BeforeStop => {
                phrase!("It is judged when a turn ends, by changes to files that a transcript does not show.")
            }
            Self::Reply => phrase!("The agent's replies are not read."),
            Self::Packages => phrase!("Installing a package that the project declares today is not counted."),
            Self::Existence => {
                phrase!("A write is not counted unless the transcript says whether the file was there.")
            }
            Self::Staging => phrase!("A file counts as committed only if the call names it."),
            Self::Branch => phrase!("A call that names no branch is counted only if its branch is known."),
        })
    }
}

pub fn deed(Breach { part, via, what }: &Breach) -> String {
    let caution =
        if via.0.is_empty() { "" } else { phrase!(" That is what the script does today.") };
    tr!("`{}` {via}{}.{caution}", excerpt(part, 200), excerpt(&what.to_string(), 300))
}
