//! What people and models are told about the kinds of rule.

use super::{Field, KINDS};
use crate::{Action, Call};
use intent_review_words::tr;

/// The page of the manual that describes each kind. `intent-review help rules` prints it.
const MANUAL: &str = include_str!("../../../../docs/rule-kinds.md");

/// The description of one kind of rule.
#[derive(Clone, Debug)]
pub struct Help {
    /// The value of a rule's `kind` field.
    pub name: &'static str,
    /// Its own fields. Every kind also has `kind`, `effect`, `within`, `stops` and `passes`.
    pub fields: &'static [Field],
    /// Its fields in a few words, for the model's brief. A kind that has `None` is not offered there.
    pub brief: Option<&'static str>,
    pub example: Example,
}

/// A rule and a call that it stops. A test checks every example.
#[derive(Clone, Debug)]
pub struct Example {
    /// The rule as JSON.
    pub rule: &'static str,
    pub stops: Call<'static>,
}

impl Example {
    /// An example whose call is a shell script, run at the project's root.
    pub(super) fn shell(rule: &'static str, script: &'static str) -> Self {
        Self { rule, stops: Call { tool: "Bash", cwd: ".", action: Action::Shell(script) } }
    }
}

/// Describes every kind of rule that this version knows.
pub fn kinds() -> impl Iterator<Item = Help> {
    KINDS.iter().map(|entry| (entry.help)())
}

/// The kinds and their fields, one to a line, for the model's brief.
pub fn kinds_summary() -> String {
    let line = |kind: Help| Some(format!("- {}: {}\n", kind.name, kind.brief?));
    kinds().filter_map(line).collect()
}

/// The manual's section on one kind, or its overview of them all. `None` if there is no such kind.
pub fn manual(kind: Option<&str>) -> Option<String> {
    let heading =
        |section: &str| section.lines().next().unwrap_or_default().trim_matches('`').to_owned();
    let is_about_a_kind = |section: &&str| kinds().any(|kind| kind.name == heading(section));
    let mut sections = MANUAL.split("\n## ");
    let text = match kind {
        Some(kind) => {
            format!("## {}", sections.find(|it| is_about_a_kind(it) && heading(it) == kind)?)
        }
        None => sections.filter(|it| !is_about_a_kind(it)).collect::<Vec<_>>().join("\n## "),
    };
    Some(text.trim_end().to_owned())
}

pub fn unknown_covers(name: &str) -> String {
    tr!("nothing: this version does not know the kind \"{name}\"")
}

/// What remains possible under a rule about which nothing more is known.
pub fn general_remains() -> String {
    "You can still make calls that keep to the constraint.".to_owned()
}

/// The commands in backticks, with `separator` between them.
pub fn quoted(commands: &[String], separator: &str) -> String {
    commands.iter().map(|command| format!("`{command}`")).collect::<Vec<_>>().join(separator)
}
