//! A condition that the user put on the work.

use super::{Source, Unknown, is_default};
use crate::text::{short_digest, without_markup};
use intent_review_rules::{Refusal, Rule};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    pub id: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub source_quote: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub category: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub prefer: bool,
    /// It ends with the turn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub this_turn: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub owner: Owner,
    /// Which layer it is from, if its owner is the project.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Source,
    /// The instruction file that it was adopted from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source_file: Option<String>,
    /// It is a pin for which the user's trust cannot be confirmed, so its text may not be theirs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unconfirmed: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    /// The review of the message that set it. Only a later message can lift it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub set_by: Option<u32>,
    /// It has got in the agent's way, or the user has edited it. So the model may no longer weaken
    /// its rules without the user.
    #[serde(default, skip_serializing_if = "is_default")]
    pub guarded: bool,
    /// The session's revision when it last changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: u32,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Owner {
    /// The model recorded it from a message, and may change it when a later message says so.
    #[default]
    Model,
    /// The user added it with a command.
    User,
    /// It is a session's copy of a standing one, from any layer. Earlier releases could not read a
    /// session that had another kind of owner.
    Project,
}

impl Constraint {
    pub const MAX_CHARS: usize = 2000;

    /// Why an entry of its rules can never match, if one cannot.
    pub fn dud(&self) -> Option<Refusal> {
        self.rules.iter().find_map(Rule::dud)
    }

    /// An id that none of `taken` has, such as `c4` for the prefix `c` when `c3` is the highest.
    pub fn free_id<'a>(prefix: &str, taken: impl IntoIterator<Item = &'a Self>) -> String {
        let number = |other: &Self| other.id.strip_prefix(prefix)?.parse::<u32>().ok();
        format!(
            "{prefix}{}",
            u64::from(taken.into_iter().filter_map(number).max().unwrap_or(0)) + 1
        )
    }

    /// Whether only the user's commands can change it.
    pub fn is_locked(&self) -> bool {
        self.owner != Owner::Model && !self.is_adopted()
    }

    /// Whether the two differ at most in their id and their layer.
    pub fn says_the_same(&self, other: &Self) -> bool {
        *self == Self { id: self.id.clone(), source: self.source, ..other.clone() }
    }

    /// Tells an adopted constraint from the others. Its id cannot, because that depends on which ids
    /// the other layers have taken.
    pub fn identity(&self) -> String {
        let parts = serde_json::json!([self.source_file, self.source_quote, self.text, self.rules]);
        short_digest(&[&parts.to_string()])
    }

    /// Whether this is the sentence that `old` was adopted from, with all of the rules that it had.
    pub fn supersedes(&self, old: &Self) -> bool {
        old.source_file == self.source_file
            && without_markup(&old.source_quote) == without_markup(&self.source_quote)
            && old.rules.iter().all(|rule| self.rules.contains(rule))
    }

    pub fn is_adopted(&self) -> bool {
        self.source.is_adopted()
    }

    pub fn is_pinned(&self) -> bool {
        self.owner == Owner::Project
    }

    /// The word for its strength in submissions and in JSON output.
    pub fn strength(&self) -> &'static str {
        if self.prefer { "prefer" } else { "must" }
    }
}
