//! Finds the pins that someone trusted in this project, when that trust cannot be confirmed.
//!
//! For example, the user pinned "never push", and then starts the agent with another HOME, and so
//! with another key. The record may be theirs, or it may have come with a cloned repository. Either
//! way it is safe to keep what it forbids. It is not safe to run its policies or duties, to take
//! its settings, or to present its text as the user's words.

use super::RECORDS;
use crate::folder::{Folder, names};
use crate::input::{self, MAX_RULES, config_text, items};
use crate::state::{Constraint, Owner, Session};
use crate::store::record::Slot;
use intent_review_rules::Rule;
use serde::Deserialize;
use serde_json::Value;

/// The pins of the record that was written last, of all those in the project. `since` is the time
/// of a record that was confirmed, which earlier ones cannot outrank. `file` is the text of
/// `config.toml`, which is used only where the record is past reading.
pub fn unconfirmed_pins(
    folder: &dyn Folder,
    since: Option<u64>,
    file: Option<&str>,
) -> Vec<Constraint> {
    let records = names(folder, RECORDS).unwrap_or_default();
    let records =
        records.iter().filter_map(|name| Doubted::read(folder, format!("{RECORDS}/{name}")));
    let records = records.filter(|record| Some(record.at) > since);
    let Some(Doubted { mut entries, is_whole, .. }) = records.max_by_key(|record| record.at) else {
        return Vec::new();
    };
    if !is_whole && let Some(Ok(values)) = file.map(config_text::values) {
        entries.extend(values.get("constraint").into_iter().flat_map(items).cloned());
    }
    let mut pins: Vec<Constraint> = Vec::new();
    for pin in entries.iter().filter_map(restriction).take(Session::MAX_CONSTRAINTS) {
        if !pins.iter().any(|other| other.id == pin.id) {
            pins.push(pin);
        }
    }
    pins
}

/// What can be made out of a record, whoever signed it and whatever version wrote it.
struct Doubted {
    /// When it was written. One whose time cannot be read may be the latest, and counts as that.
    at: u64,
    entries: Vec<Value>,
    /// The entries are those of its latest generation.
    is_whole: bool,
}

impl Doubted {
    /// Returns `None` if there is no record at this path.
    fn read(folder: &dyn Folder, path: String) -> Option<Self> {
        let Ok(slot) = Slot::open(folder, path) else {
            return Some(Self { at: u64::MAX, entries: Vec::new(), is_whole: false });
        };
        let mut generations = slot.files().into_iter().rev().map(|file| {
            let record: Value = serde_json::from_slice(&folder.read(&file).ok()?).ok()?;
            let config: Value = serde_json::from_str(record.get("config")?.as_str()?).ok()?;
            let entries = config.get("pinned")?.as_array()?.clone();
            let is_whole = entries.iter().all(|entry| restriction(entry).is_some());
            Some(Self { at: record.get("at")?.as_u64()?, entries, is_whole })
        });
        Some(generations.next()?.unwrap_or_else(|| {
            let entries = generations.flatten().next().map(|older| older.entries);
            Self { at: u64::MAX, entries: entries.unwrap_or_default(), is_whole: false }
        }))
    }
}

/// What a pin forbids. The entry is one from a record, or one from `config.toml`.
fn restriction(entry: &Value) -> Option<Constraint> {
    let text = |key| entry.get(key).and_then(Value::as_str);
    let rules = entry.get("rules").into_iter().flat_map(items).take(MAX_RULES);
    let rules = rules.filter_map(|rule| Rule::deserialize(rule).ok());
    Some(Constraint {
        id: input::name("id", text("id")?).ok()?.to_owned(),
        text: text("text")?.chars().take(Constraint::MAX_CHARS).collect(),
        prefer: entry.get("prefer") == Some(&Value::Bool(true))
            || text("strength") == Some("prefer"),
        rules: rules.filter(|rule| rule.policy().is_none()).collect(),
        owner: Owner::Project,
        unconfirmed: true,
        ..Constraint::default()
    })
}
