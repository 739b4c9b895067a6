//! How the user can make an exception to a constraint, and what they have allowed, in words.

use super::{Finding, PLACEHOLDER, changes, constraint, json};
use crate::state::{Allowance, Constraint};
use crate::text::excerpt;
use intent_review_rules::{Leave, Severity, Unmatched};
use intent_review_words::{phrase, tr};
use serde_json::{Value, json};

/// What the agent can do about a broken rule.
pub enum Remedy {
    /// Only the user's commands can lift the constraint.
    Locked,
    /// The user can allow it in chat, or let the call through once under the id `approval`.
    Permission { approval: String, way: Way },
}

/// How the user's word in chat can be recorded. Each constraint comes with the least that it takes.
pub enum Way {
    /// The message that opened this review may have allowed the call already.
    LatestMessage {
        review: String,
        needed: Vec<(String, Leave)>,
    },
    /// The latest message is the one that set the constraint.
    NextMessage(Vec<(String, Leave)>),
    ThroughMainAgent,
}

/// An `allow` has come into force.
#[derive(Clone)]
pub struct Lifted {
    pub constraint: Constraint,
    pub leave: Leave,
    pub quote: String,
    /// The files and git commands of the open breaches that this has closed.
    pub accepted: Vec<String>,
    pub misspelt: Vec<Unmatched>,
    /// The ids of the constraints that stop some of what was allowed all the same.
    pub still_stopped_by: Vec<String>,
}

impl Remedy {
    pub(super) fn words(&self, severity: Severity) -> String {
        let Self::Permission { approval, way } = self else {
            return "The user locked this constraint, and only they can lift it.".into();
        };
        let lead = match severity {
            Severity::Ask => "It is up to the user.",
            Severity::Deny | Severity::Warn => "Do not work around it.",
        };
        let in_chat = match way {
            Way::LatestMessage { review, needed } => format!(
                "If the user's latest message plainly allows this, quote it as below and repeat the \
                 call. If not, ask them, and put that entry in your review of their yes.\n{}\n",
                json::submission(review, &entries(needed))
            ),
            Way::NextMessage(needed) => format!(
                "If you ask and the user allows it, put this in your review of that message: {}\n",
                json::example(&entries(needed))
            ),
            Way::ThroughMainAgent => {
                "Say in your report that it needs the user's permission. ".into()
            }
        };
        format!(
            "{lead} {in_chat}The user can also run `intent-review approve {approval}` for this one call."
        )
    }
}

fn entries(needed: &[(String, Leave)]) -> Value {
    let entry = |(id, leave): &(String, Leave)| {
        let mut entry = json!(leave);
        (entry["op"], entry["id"], entry["source_quote"]) =
            (json!("allow"), json!(id), json!(PLACEHOLDER));
        entry
    };
    needed.iter().map(entry).collect()
}

/// The user's line about a denied call. It has no `approval` if the constraint is locked.
pub(super) fn stopped(call: &str, finding: &Finding, approval: Option<&str>) -> String {
    let Constraint { id, text, .. } = &finding.constraint;
    let what = tr!("{id} ({}) stopped `{}`", excerpt(text, 60), excerpt(call, 60));
    match approval {
        Some(approval) => {
            tr!("{what}. To allow it, say so, or run `intent-review approve {approval}`.")
        }
        None => tr!(
            "{what}. To lift it, run `intent-review constraint remove {}`.",
            changes::shell_word(id)
        ),
    }
}

/// What is allowed, as the end of "c1 is lifted".
fn extent(leave: &Leave) -> String {
    let commands = leave.commands.iter().map(|command| format!("`{command}`"));
    let names: Vec<String> = commands.chain(leave.paths.written().iter().cloned()).collect();
    if names.is_empty() { String::new() } else { tr!(" for {}", excerpt(&names.join(", "), 300)) }
}

/// The allowance as an item in a list for the model.
pub(super) fn item(Allowance { constraint, leave, .. }: &Allowance) -> String {
    format!("- The user has lifted {constraint}{} until their next message.\n", extent(leave))
}

impl Lifted {
    pub(super) fn for_user(&self) -> String {
        let Constraint { id, text, .. } = &self.constraint;
        tr!(
            "{id} ({}) is lifted{} until your next message (you said \"{}\"){}",
            excerpt(text, 60),
            extent(&self.leave),
            excerpt(&self.quote, 200),
            self.consequences()
        )
    }

    pub(super) fn for_model(&self) -> String {
        let (id, extent) = (&self.constraint.id, extent(&self.leave));
        format!("{id} is lifted{extent} until the user's next message{}.", self.consequences())
    }

    fn consequences(&self) -> String {
        let mut text = String::new();
        if !self.still_stopped_by.is_empty() {
            text += &tr!(
                ", but that is still stopped by {}",
                self.still_stopped_by.join(phrase!(" and "))
            );
        }
        if !self.accepted.is_empty() {
            text += &tr!(". This accepts what had broken it: {}", changes::names(&self.accepted));
        }
        if !self.misspelt.is_empty() {
            text += &tr!(". Warning: {}", constraint::unmatched(&self.misspelt));
        }
        text
    }
}
