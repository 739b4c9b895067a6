//! What people and models are told about the kinds of rule.

use super::{Field, KINDS};
use crate::{Action, Call};
use std::collections::BTreeSet;

/// The description of one kind of rule.
#[derive(Clone, Debug)]
pub struct Help {
    /// The value of a rule's `kind` field.
    pub name: &'static str,
    /// Its own fields. Every kind also has `kind` and `effect`.
    pub fields: &'static [Field],
    /// Whether the model's brief offers this kind.
    pub in_brief: bool,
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

/// The kinds and their fields on one line, for the model's brief.
///
/// The brief is sent often, so kinds with the same fields are listed together, and each hint is given only once.
pub fn kinds_summary() -> String {
    let same = |one: &[Field], other: &[Field]| {
        let key = |field: &Field| (field.name, field.required);
        one.iter().map(key).eq(other.iter().map(key))
    };
    let mut groups: Vec<(Vec<&str>, &[Field])> = Vec::new();
    for kind in kinds().filter(|kind| kind.in_brief) {
        match groups.iter_mut().find(|(_, fields)| same(fields, kind.fields)) {
            Some((names, _)) => names.push(kind.name),
            None => groups.push((vec![kind.name], kind.fields)),
        }
    }
    let mut hinted = BTreeSet::new();
    let mut describe = |field: &Field| {
        let (name, optional) = (field.name, if field.required { "" } else { "optional " });
        if !field.hint.is_empty() && hinted.insert((name, field.hint)) {
            format!("{optional}{name}: {}", field.hint)
        } else {
            format!("{optional}{name}")
        }
    };
    let parts = groups.iter().map(|(names, fields)| {
        let (names, fields) =
            (names.join(", "), fields.iter().map(&mut describe).collect::<Vec<_>>());
        if fields.is_empty() { names } else { format!("{names} ({})", fields.join(", ")) }
    });
    parts.collect::<Vec<_>>().join("; ")
}

pub fn unknown_covers(name: &str) -> String {
    format!("nothing: this version does not know the kind \"{name}\"")
}

/// What remains possible under a rule about which nothing more is known.
pub fn general_remains() -> String {
    "You can still make calls that keep to the constraint.".to_owned()
}

/// The commands in backticks, with `separator` between them.
pub fn quoted(commands: &[String], separator: &str) -> String {
    commands.iter().map(|command| format!("`{command}`")).collect::<Vec<_>>().join(separator)
}
