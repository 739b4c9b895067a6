//! A condition that the user put on the work.

use super::{Unknown, is_default};
use crate::fields::Fields;
use crate::text::{excerpt, hanging};
use intent_review_rules::{Rule, Site};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const CATEGORIES: [&str; 5] = ["action", "information", "process", "preference", "output"];
const MAX_RULES: usize = 20;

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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    /// The session's revision when it last changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: u32,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Owner {
    #[default]
    Model,
    User,
    /// A copy of one that is pinned in `config.toml`.
    Project,
}

impl Constraint {
    pub const MAX_CHARS: usize = 2000;

    /// A constraint as it is written in a submission, a command or `config.toml`.
    pub fn parse(fields: &Fields) -> Result<Self, String> {
        Self { id: fields.name("id")?.to_owned(), ..Self::default() }.amended(fields)
    }

    /// This constraint with a new text and quote, and whichever other fields are given.
    pub fn amended(mut self, fields: &Fields) -> Result<Self, String> {
        self.text = fields.required("text", Self::MAX_CHARS)?.to_owned();
        self.source_quote =
            fields.optional("source_quote", Self::MAX_CHARS)?.unwrap_or_default().to_owned();
        self.category = fields.one_of("category", &CATEGORIES)?.or(self.category);
        self.prefer = fields
            .one_of("strength", &["must", "prefer"])?
            .map_or(self.prefer, |word| word == "prefer");
        self.this_turn = fields
            .one_of("until", &["withdrawn", "turn"])?
            .map_or(self.this_turn, |word| word == "turn");
        if let Some(rules) = fields.list("rules") {
            self.rules = Self::parse_rules(rules)?;
        }
        Ok(self)
    }

    pub fn parse_rules(rules: &[Value]) -> Result<Vec<Rule>, String> {
        if rules.len() > MAX_RULES {
            return Err(format!("{} rules are too many; the limit is {MAX_RULES}", rules.len()));
        }
        rules
            .iter()
            .zip(1..)
            .map(|(rule, n)| Rule::parse(rule).map_err(|cause| format!("rule {n}: {cause}")))
            .collect()
    }

    /// Makes the rules' paths relative to the project. Returns a warning, to end a line with, if
    /// some match nothing.
    pub fn settle_rules(&mut self, site: &Site) -> String {
        self.rules = std::mem::take(&mut self.rules)
            .into_iter()
            .map(|rule| rule.relative_to(site))
            .collect();
        let unmatched: Vec<String> =
            self.rules.iter().flat_map(|rule| rule.unmatched_paths(site)).collect();
        if unmatched.is_empty() {
            return String::new();
        }
        format!(
            ". Warning: `{}` matches nothing in the project; check the path.",
            excerpt(&unmatched.join("`, `"), 300)
        )
    }

    /// The prefix with a number above any that follows it in `taken`.
    pub fn free_id(prefix: &str, taken: &[Self]) -> String {
        let numbers =
            taken.iter().filter_map(|other| other.id.strip_prefix(prefix)?.parse::<u32>().ok());
        format!("{prefix}{}", u64::from(numbers.max().unwrap_or(0)) + 1)
    }

    pub fn is_locked(&self) -> bool {
        self.owner != Owner::Model
    }

    pub fn strength(&self) -> &'static str {
        if self.prefer { "prefer" } else { "must" }
    }

    pub fn coverage(&self) -> String {
        let rules =
            self.rules.iter().map(|rule| format!("{}: {}", rule.effect().as_str(), rule.covers()));
        rules.collect::<Vec<_>>().join("; ")
    }

    /// Its text, with the user's own words where they differ.
    pub fn words(&self) -> String {
        let text = hanging(&self.text);
        if self.text.contains(&self.source_quote) {
            return text;
        }
        format!("{text} (the user said: \"{}\")", hanging(&self.source_quote))
    }

    /// As an item in a list for the model.
    pub fn for_model(&self) -> String {
        let turn = if self.this_turn { ", this turn only" } else { "" };
        let lock = if self.is_locked() { ", locked" } else { "" };
        let rules = if self.rules.is_empty() {
            String::new()
        } else {
            format!(" [{}]", hanging(&self.coverage()))
        };
        format!("- {} ({}{turn}{lock}): {}{rules}\n", self.id, self.strength(), self.words())
    }

    /// As the one line that the user sees when it is added or changed.
    pub fn for_user(&self, change: &str) -> String {
        let force = if self.rules.is_empty() { "reminder only" } else { "enforced" };
        format!("{change} {}: {} ({force})", self.id, excerpt(&self.text, 200))
    }
}
