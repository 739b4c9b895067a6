//! The exceptions that the user has made to their constraints, or has been asked to make.

use super::{DAY, Unknown, is_default};
use intent_review_rules::{Leave, Rule};
use serde::{Deserialize, Serialize};

/// A constraint is lifted, or part of it, until the user's next message.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Allowance {
    pub constraint: String,
    pub leave: Leave,
    /// The latest review at the time. The allowance is over once there is a later one.
    pub review: u32,
    pub at: u64,
    /// The marks of the running calls whose work it covers.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Vec<String>,
    /// One of them has left a job behind, which may change files at any time.
    #[serde(skip_serializing_if = "is_default")]
    pub has_job: bool,
}

/// A call that the user may let through once, or a change of rules that waits for them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Approval {
    pub id: String,
    /// Digest of the call.
    pub call: String,
    pub summary: String,
    /// The start of the text of the first constraint that the call breaks.
    pub constraint: String,
    /// The ids of all the constraints that it breaks.
    #[serde(skip_serializing_if = "is_default")]
    pub breaks: Vec<String>,
    /// It was approved before it was tried, so it also covers a longer command that starts with this.
    #[serde(skip_serializing_if = "is_default")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub mend: Option<Mend>,
    pub at: u64,
    /// The latest review at the time.
    pub after_review: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub granted: bool,
    /// The agent has put it to the user, who has not written since.
    #[serde(skip_serializing_if = "is_default")]
    pub waits: bool,
    /// It was given back because its call failed, and ends with the user's next message.
    #[serde(skip_serializing_if = "is_default")]
    pub is_retry: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// New rules for a constraint.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mend {
    pub constraint: String,
    pub rules: Vec<Rule>,
}

impl Allowance {
    /// A session may go on for days with no message, on scheduled prompts alone.
    pub fn is_current(&self, latest_review: u32, now: u64) -> bool {
        self.review == latest_review && now.abs_diff(self.at) < DAY
    }
}

impl Approval {
    /// Whether a command that names this id, or none, is about it.
    pub fn is_meant_by(&self, id: Option<&str>, now: u64) -> bool {
        self.is_current(now) && id.map_or(!self.granted, |id| id == self.id)
    }

    /// Whether the user should be reminded of it. A plain denial has done what they asked for.
    pub fn is_waiting(&self, now: u64) -> bool {
        self.waits && !self.granted && self.is_current(now)
    }

    pub fn is_current(&self, now: u64) -> bool {
        now.abs_diff(self.at) < DAY
    }
}
