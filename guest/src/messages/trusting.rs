//! What trusting `config.toml` changes, in words.

use super::Change;
use crate::state::{Duty, Gate};
use crate::text::excerpt;
use intent_review_words::{phrase, say, tr};
use std::fmt;

#[derive(Clone)]
pub enum Difference {
    Pin(Box<Change>),
    NewDuty(Duty),
    ChangedDuty(Duty),
    DroppedDuty(Duty),
    Gate(Gate, Gate),
    MaxOpenTasks(usize, usize),
}

impl Difference {
    /// Whether something goes away, which a list of what the file says would not show.
    pub fn is_loss(&self) -> bool {
        match self {
            Self::Pin(change) => matches!(**change, Change::Unpinned(_)),
            other => matches!(other, Self::DroppedDuty(_)),
        }
    }
}

pub(super) fn duty(duty: &Duty) -> String {
    tr!("duty {}, every {}: {}", duty.name, duty.every, excerpt(&duty.prompt, 200))
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The agent will do what a new prompt says, so all of it is shown.
        let whole = |Duty { name, every, prompt, headless, .. }: &Duty| {
            let when = if *headless { phrase!(", in headless runs too") } else { "" };
            tr!("duty {name}, every {every}{when}: {}", excerpt(prompt, usize::MAX))
        };
        match self {
            Self::Pin(change) => change.fmt(f),
            Self::NewDuty(new) => say!(f, "added {}", whole(new)),
            Self::ChangedDuty(new) => say!(f, "changed {}", whole(new)),
            Self::DroppedDuty(old) => say!(f, "removed {}", duty(old)),
            Self::Gate(old, new) => {
                say!(f, "changed gate from \"{}\" to \"{}\"", old.name(), new.name())
            }
            Self::MaxOpenTasks(old, new) => say!(f, "changed max_open_tasks from {old} to {new}"),
        }
    }
}
