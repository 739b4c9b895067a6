//! Log entries for things that the user is not told about at the time.

use super::{Change, Finding, Rejection, changes, count};
use crate::text::excerpt;
use crate::wit::hooks::StartKind;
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
                    StartKind::Fresh => "started",
                    StartKind::Resumed => "resumed",
                    StartKind::Compacted => "compacted",
                    StartKind::Cleared => "cleared",
                    StartKind::Forked => "forked",
                };
                write!(f, "{how}, with {}", count(*constraints, "constraint"))
            }
            Self::CameFromAnotherProject => f.write_str("brought the state from another project"),
            Self::Continues(parent) => write!(f, "continues session {parent}"),
            Self::Imported => f.write_str("took over Intent Loop's state"),
            Self::Paused(paused) => f.write_str(if *paused { "paused" } else { "resumed" }),
            Self::Message { bytes, review } => {
                write!(f, "a message of {} opened review {review}", count(*bytes, "byte"))
            }
            Self::Submitted { review, changes } => {
                write!(f, "{review} submitted with {}", count(*changes, "change"))
            }
            Self::Rejected(rejection) => rejection.fmt(f),
            Self::EmbeddedCommand => {
                f.write_str("an intent-review command was not a call of its own")
            }
            Self::Gated { tool, review } => {
                write!(f, "{}: review {review} was not submitted", excerpt(tool, 80))
            }
            Self::WaitedForBrief { tool } => {
                write!(f, "{tool} was denied until the model had read the constraints")
            }
            Self::StopBlocked { review } => write!(
                f,
                "the agent was kept from stopping, because \
             review {review} was open"
            ),
            Self::Tampering { call } => write!(f, "{call}: only the user may do that"),
            Self::Ruled { call, finding, how } => {
                let Finding { constraint, objection, .. } = &**finding;
                let text = excerpt(&constraint.text, 200);
                write!(f, "{call}: {} ({}: {text})", objection.what(), constraint.id)?;
                match how {
                    Ruled::Denied(id) => write!(f, "; approval {id}"),
                    Ruled::Approved(id) => write!(f, "; let through once by {id}"),
                    Ruled::Allowed => f.write_str("; the user allowed it"),
                    Ruled::Warned | Ruled::Asked | Ruled::Locked => Ok(()),
                }
            }
            Self::SecretWithheld(task) => {
                write!(f, "held back an answer to #{task} that looked like a secret")
            }
            Self::AnsweredInChat(task) => write!(f, "task #{task} was answered in chat"),
            Self::ByCommand(change) => write!(f, "{change}, by the user's command"),
            Self::Approved { id, call } => write!(f, "approved {id}: `{call}` may run once"),
            Self::Dismissed { id, call } => write!(f, "the user dismissed {id}: `{call}`"),
            Self::Restored(paths) => write!(f, "the user restored {}", changes::names(paths)),
            Self::Accepted(paths) => write!(f, "the user accepted {}", changes::names(paths)),
        }
    }
}
