//! What one of the user's commands did.

use super::{
    Change, Difference, MissingPolicy, adoption, changes, constraint, trusting, with_next_step,
};
use crate::changes::undo::Undone;
use crate::state::{Approval, Config, Constraint, Duty};
use intent_review_rules::Unmatched;
use intent_review_tree::LeftOut;
use intent_review_words::{count, phrase, say, tr};
use std::collections::BTreeMap;
use std::fmt;

pub enum Completed {
    Changes(Vec<Change>),
    /// A constraint was added or edited, and these paths in its rules match no file.
    Stored(Box<Change>, Vec<Unmatched>),
    /// The layer has this constraint already.
    PinnedAlready(Box<Constraint>),
    /// It was done, but the constraint cannot work yet.
    LacksPolicy(Box<Completed>, MissingPolicy),
    HasThemAll,
    /// The latest change was to the pins, which `undo` does not take back.
    NothingUndone,
    Trusted {
        config: Config,
        /// The paths that match no file, by the id of their pin.
        unmatched: BTreeMap<String, Vec<Unmatched>>,
        differences: Vec<Difference>,
    },
    ConfigIsAsTrusted,
    /// These files wait for an agent's review.
    AdoptionRequested(Vec<String>, Vec<LeftOut>),
    /// It was done in the home folder, which is no project.
    InHome(Box<Completed>),
    Pause(PauseChange),
    Removed {
        sessions: usize,
    },
    Approved {
        id: String,
        call: String,
    },
    Dismissed(Vec<Approval>),
    AsItWasKept(String),
    Restored(Undone),
    Accepted(Vec<String>),
    NoBreach,
    TaskClosed(u32, Delivery),
    DutyAdded {
        duty: Duty,
        is_due: bool,
    },
    DutySnoozed {
        name: String,
        span: String,
    },
    DutyRemoved(String),
    DutyDone(String),
}

#[derive(Clone, Copy)]
pub enum PauseChange {
    Paused,
    Resumed,
    PausedAlready,
    WasNotPaused,
}

/// When the agent gets the response to a task.
pub enum Delivery {
    WithPrompt,
    AtNextStep,
    InNextSession,
}

/// The user's response to a task, as the agent reads it.
pub enum Responded<'a> {
    Done,
    Answer(&'a str),
    Choice(u32, &'a str),
    Declined(&'a str),
}

impl fmt::Display for Completed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Changes(changes) => {
                f.write_str(&changes.iter().map(Change::to_string).collect::<Vec<_>>().join("\n"))
            }
            Self::Stored(change, paths) => write!(f, "{change}{}", constraint::warning(paths)),
            Self::PinnedAlready(pin) => match adoption::extent(pin.source) {
                None => say!(f, "{} is pinned already", pin.id),
                Some(extent) => say!(f, "{} is already in force {extent}", pin.id),
            },
            Self::LacksPolicy(completed, missing) => {
                say!(f, "{completed}\nWarning: {}", with_next_step(missing.problem()))
            }
            Self::HasThemAll => say!(f, "this session has all of those constraints already"),
            Self::NothingUndone => say!(
                f,
                "nothing was undone, because the latest change was to a pin. Change pins with \
                 `intent-review constraint edit ID`, `remove ID` and `add --pin`. \
                 Run this command again to undo the change before that one.",
            ),
            Self::Trusted { config, unmatched, differences } => {
                let gate = config.gate.name();
                say!(f, "trusted .intent-review/config.toml, with gate = \"{gate}\"")?;
                for pin in &config.pinned {
                    let warning = unmatched.get(&pin.id).map(|paths| constraint::warning(paths));
                    write!(f, "\n{}{}", Change::Pinned(pin.clone()), warning.unwrap_or_default())?;
                }
                config
                    .duties
                    .iter()
                    .try_for_each(|duty| write!(f, "\n{}", trusting::duty(duty)))?;
                let mut losses = differences.iter().filter(|difference| difference.is_loss());
                losses.try_for_each(|loss| write!(f, "\n{loss}"))
            }
            Self::ConfigIsAsTrusted => {
                say!(f, ".intent-review/config.toml is as you trusted it")
            }
            Self::AdoptionRequested(files, left_out) => {
                f.write_str(&adoption::requested(files, left_out))
            }
            Self::InHome(completed) => say!(
                f,
                "{completed}\nWarning: this is your home folder, so that applies only to sessions \
                 that start right here. For all your projects, use --global."
            ),
            Self::Pause(change) => f.write_str(match change {
                PauseChange::Paused => {
                    phrase!(
                        "paused for this session: nothing is checked, stored or restored. Send \
                     `intent-review resume` to end the pause."
                    )
                }
                PauseChange::Resumed => phrase!("resumed."),
                PauseChange::PausedAlready => phrase!("this session is paused already."),
                PauseChange::WasNotPaused => phrase!("this session is not paused."),
            }),
            Self::Removed { sessions } => {
                say!(f, "sessions" => "removed {}", count!(*sessions, "session"))
            }
            Self::Approved { id, call } => {
                say!(f, "approved {id}: `{call}` may run once. Tell the agent to try again.")
            }
            Self::Dismissed(approvals) if approvals.is_empty() => {
                say!(f, "no denied call is listed, so there is nothing to dismiss")
            }
            Self::Dismissed(approvals) => {
                let line = |one: &Approval| match one.mend {
                    Some(_) => tr!("dismissed {}: {}", one.id, one.summary),
                    None => tr!("dismissed {}: `{}`", one.id, one.summary),
                };
                f.write_str(&approvals.iter().map(line).collect::<Vec<_>>().join("\n"))
            }
            Self::AsItWasKept(path) => {
                say!(
                    f,
                    "{} is the same as its kept copy, so there is nothing to restore",
                    changes::shown(path)
                )
            }
            Self::Restored(undone) => undone.fmt(f),
            Self::Accepted(paths) => say!(f, "accepted {}", changes::names(paths)),
            Self::NoBreach => say!(f, "no breach is open, so there is nothing to do"),
            Self::TaskClosed(number, delivery) => {
                let when = match delivery {
                    Delivery::WithPrompt => phrase!("with your next prompt"),
                    Delivery::AtNextStep => phrase!("at its next step, or with your next prompt"),
                    Delivery::InNextSession => phrase!("in the next session"),
                };
                say!(f, "task #{number} is closed; the agent gets your response {when}")
            }
            Self::DutyAdded { duty, is_due } => {
                let due = if *is_due {
                    phrase!("\nIt is due now, and fires when the agent next ends a turn.")
                } else {
                    ""
                };
                let extent =
                    adoption::extent(duty.source).map(|it| format!(" ({it})")).unwrap_or_default();
                say!(f, "added {}{extent}{due}", trusting::duty(duty))
            }
            Self::DutySnoozed { name, span } => say!(f, "snoozed {name} for {span}"),
            Self::DutyRemoved(name) => say!(f, "removed duty {name}"),
            Self::DutyDone(name) => say!(f, "recorded {name} as done"),
        }
    }
}

impl fmt::Display for Responded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Done => f.write_str("Done."),
            Self::Answer(text) => f.write_str(text),
            Self::Choice(number, option) => write!(f, "Option {number}: {option}"),
            Self::Declined(reason) => write!(f, "Declined: {reason}"),
        }
    }
}
