//! What the agent has done so far towards the rules that ask for something to be done.

use super::is_default;
use crate::text::short_digest;
use intent_review_rules::{Owed, Passed, Rule};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A rule is named by [`Progress::key`].
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The `first` commands of `require-before` rules on paths that have succeeded in this turn.
    #[serde(skip_serializing_if = "is_default")]
    pub prepared: Vec<String>,
    /// This outlasts a turn that is interrupted, because the edits do too.
    #[serde(skip_serializing_if = "is_default")]
    pub owed: BTreeMap<String, Owed>,
    /// The rules for which the agent has been sent back in this turn.
    #[serde(skip_serializing_if = "is_default")]
    pub sent_back: Vec<String>,
}

impl Progress {
    pub fn key(rule: &Rule) -> String {
        short_digest(&[&rule.to_value().to_string()])
    }

    pub fn passed<'a>(&'a self, since_edit: &'a [String]) -> Passed<'a> {
        Passed { since_edit, in_turn: &self.prepared }
    }

    pub fn update<T>(&mut self, rule: &Rule, change: impl FnOnce(&mut Owed) -> T) -> T {
        let result = change(self.owed.entry(Self::key(rule)).or_default());
        self.owed.retain(|_, owed| !is_default(owed));
        result
    }

    /// The edits that called for a rule also call for the one that takes its place.
    pub fn hand_over(&mut self, old: &[Rule], new: &[Rule]) {
        let Some(owed) = old.iter().find_map(|rule| self.owed.get(&Self::key(rule))).cloned()
        else {
            return;
        };
        for rule in new.iter().filter(|rule| rule.before_stop().is_some()) {
            self.owed.entry(Self::key(rule)).or_insert_with(|| owed.clone());
        }
    }

    pub fn begin_turn(&mut self) {
        self.prepared.clear();
        self.sent_back.clear();
    }
}
