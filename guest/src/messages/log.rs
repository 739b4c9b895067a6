//! Log entries for things that the user is not told about at the time.

use super::{Change, Finding, Rejection, changes};
use crate::text::excerpt;
use crate::wit::hooks::StartKind;
use intent_review_words::{count, in_english, phrase, say};
use std::fmt;

pub enum Logged {
    Started { kind: StartKind, constraints: usize },
    CameFromAnotherProject,
    Continues(String),
    Imported,
    Paused(bool),
    Message { bytes: usize, review: String },
    Submitted { review: String, changes: usize },
    Rejected(Rejection),
    EmbeddedCommand,
    Gated { tool: String, review: String },
    WaitedForBrief { tool: String },
    StopBlocked { review: String },
    Tampering { call: String },
    Ruled { call: String, finding: Box<Finding>, how: Ruled },
    SecretWithheld(u32),
    AnsweredInChat(u32),
    ByCommand(Change),
    Approved { id: String, call: String },
    Dismissed { id: String, call: String },
    Restored(Vec<String>),
    Accepted(Vec<String>),
}

/// What happened to a call that broke a rule.
pub enum Ruled {
    Warned,
    Asked,
    /// The user has lifted the constraint for now.
    Allowed,
    Locked,
    /// It was denied, and the approval with this id would let it through.
    Denied(String),
    /// The approval with this id let it through.
    Approved(String),
}

impl Logged {
    /// The entry's `kind` in JSON output.
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Started { .. } | Self::CameFromAnotherProject | Self::Continues(_) => "start",
            Self::Imported => "import",
            Self::Paused(_) => "pause",
            Self::Message { .. } => "message",
            Self::Submitted { .. } => "review",
            Self::Rejected(_) | Self::EmbeddedCommand => "rejected",
            Self::Gated { .. } | Self::Tampering { .. } => "denied",
            Self::WaitedForBrief { .. } | Self::Restored(_) => "restore",
            Self::StopBlocked { .. } => "stop",
            Self::Ruled { how, .. } => match how {
                Ruled::Warned => "warned",
                Ruled::Asked => "asked",
                Ruled::Locked | Ruled::Denied(_) => "denied",
                Ruled::Approved(_) | Ruled::Allowed => "approved",
            },
            Self::SecretWithheld(_) | Self::AnsweredInChat(_) => "task",
            Self::ByCommand(_) => "constraint",
            Self::Approved { .. } | Self::Dismissed { .. } | Self::Accepted(_) => "approval",
        }
    }
}

impl fmt::Display for Logged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Started { kind, constraints } => {
                let how = match kind {
                    StartKind::Fresh => phrase!("log" => "started"),
                    StartKind::Resumed => phrase!("log" => "resumed"),
                    StartKind::Compacted => phrase!("compacted"),
                    StartKind::Cleared => phrase!("cleared"),
                    StartKind::Forked => phrase!("forked"),
                };
                say!(f, "{how}, with {}", count!(*constraints, "constraint"))
            }
            Self::CameFromAnotherProject => say!(f, "brought the state from another project"),
            Self::Continues(parent) => say!(f, "continues session {parent}"),
            Self::Imported => say!(f, "took over Intent Loop's state"),
            Self::Paused(paused) => f.write_str(if *paused {
                phrase!("log" => "paused")
            } else {
                phrase!("log" => "resumed")
            }),
            Self::Message { bytes, review } => {
                say!(f, "a message of {} opened review {review}", count!(*bytes, "byte"))
            }
            Self::Submitted { review, changes } => {
                say!(f, "{review} submitted with {}", count!(*changes, "change"))
            }
            Self::Rejected(rejection) => in_english(|| rejection.fmt(f)),
            Self::EmbeddedCommand => {
                say!(f, "an intent-review command was not a call of its own")
            }
            Self::Gated { tool, review } => {
                say!(f, "{}: review {review} was not submitted", excerpt(tool, 80))
            }
            Self::WaitedForBrief { tool } => {
                say!(f, "{tool} was denied until the model had read the constraints")
            }
            Self::StopBlocked { review } => say!(
                f,
                "the agent was kept from stopping, because \
             review {review} was open"
            ),
            Self::Tampering { call } => say!(f, "{call}: only the user may do that"),
            Self::Ruled { call, finding, how } => {
                let Finding { constraint, objection, .. } = &**finding;
                let text = excerpt(&constraint.text, 200);
                write!(f, "{call}: {} ({}: {text})", objection.what(), constraint.id)?;
                match how {
                    Ruled::Denied(id) => say!(f, "; approval {id}"),
                    Ruled::Approved(id) => say!(f, "; let through once by {id}"),
                    Ruled::Allowed => say!(f, "; the user allowed it"),
                    Ruled::Warned | Ruled::Asked | Ruled::Locked => Ok(()),
                }
            }
            Self::SecretWithheld(task) => {
                say!(f, "held back an answer to #{task} that looked like a secret")
            }
            Self::AnsweredInChat(task) => say!(f, "task #{task} was answered in chat"),
            Self::ByCommand(change) => say!(f, "{change}, by the user's command"),
            Self::Approved { id, call } => say!(f, "approved {id}: `{call}` may run once"),
            Self::Dismissed { id, call } => say!(f, "the user dismissed {id}: `{call}`"),
            Self::Restored(paths) => say!(f, "the user restored {}", changes::names(paths)),
            Self::Accepted(paths) => say!(f, "the user accepted {}", changes::names(paths)),
        }
    }
}
