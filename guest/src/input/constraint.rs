//! A constraint as it is written in a submission, a command or `config.toml`.

use super::{items, name, sized};
use crate::messages::Mistake;
use crate::state::Constraint;
use intent_review_rules::Rule;
use serde::Deserialize;
use serde_json::Value;

pub const MAX_RULES: usize = 20;

/// An unknown field is refused, so that a misspelt one is never ignored.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with an `id` and a `text`")]
pub struct WrittenConstraint {
    pub id: String,
    text: String,
    pub source_quote: Option<String>,
    category: Option<Category>,
    strength: Option<Strength>,
    pub(super) until: Option<Until>,
    rules: Option<Value>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Category {
    Action,
    Information,
    Process,
    Preference,
    Output,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Strength {
    Must,
    Prefer,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Until {
    Withdrawn,
    Turn,
}

impl Category {
    fn name(self) -> &'static str {
        match self {
            Self::Action => "action",
            Self::Information => "information",
            Self::Process => "process",
            Self::Preference => "preference",
            Self::Output => "output",
        }
    }
}

impl WrittenConstraint {
    pub fn to_new(&self) -> Result<Constraint, Mistake> {
        self.applied_to(Constraint {
            id: name("id", &self.id)?.to_owned(),
            ..Constraint::default()
        })
    }

    /// `old` with the new text and quote, and with whichever other fields are given.
    pub fn applied_to(&self, old: Constraint) -> Result<Constraint, Mistake> {
        let text = |field, text| sized(field, text, Constraint::MAX_CHARS).map(String::from);
        let quote = self.source_quote.as_deref();
        Ok(Constraint {
            text: text("text", &self.text)?,
            source_quote: quote.map_or(Ok(String::new()), |quote| text("source_quote", quote))?,
            category: self.category.map(|category| category.name().to_owned()).or(old.category),
            prefer: self.strength.map_or(old.prefer, |strength| strength == Strength::Prefer),
            this_turn: self.until.map_or(old.this_turn, |until| until == Until::Turn),
            rules: self.rules.as_ref().map_or(Ok(old.rules), |rules| parse_rules(items(rules)))?,
            ..old
        })
    }
}

pub fn parse_rules(rules: &[Value]) -> Result<Vec<Rule>, Mistake> {
    if rules.len() > MAX_RULES {
        return Err(Mistake::TooManyRules { count: rules.len(), limit: MAX_RULES });
    }
    let parse =
        |(rule, number)| Rule::parse(rule).map_err(|cause| Mistake::in_rule(number, cause, rule));
    rules.iter().zip(1..).map(parse).collect()
}
