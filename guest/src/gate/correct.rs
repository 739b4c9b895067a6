//! Works out what a refused entry was most likely meant to be. The result is only ever shown.

use super::entry::Op;
use crate::input::{items, read};
use crate::messages::{Mistake, PLACEHOLDER};
use crate::state::Session;
use intent_review_rules::{Rule, nearest};
use serde_json::{Map, Value, json};

const OPS: [&str; 6] = ["add", "replace", "remove", "mend", "allow", "approve"];
/// What models call these when they have forgotten the real name.
const SYNONYMS: [(&str, &str); 9] = [
    ("update", "replace"),
    ("change", "replace"),
    ("delete", "remove"),
    ("withdraw", "remove"),
    ("lift", "allow"),
    ("quote", "source_quote"),
    ("source", "source_quote"),
    ("file", "source_file"),
    ("constraint", "text"),
];

impl Op {
    /// The fields that it needs, and those that it may have.
    fn fields(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Self::Add => (
                &["id", "text", "source_quote"],
                &["rules", "category", "strength", "until", "source_file"],
            ),
            Self::Replace => {
                (&["id", "text", "source_quote"], &["rules", "category", "strength", "until"])
            }
            Self::Remove => (&["id", "source_quote"], &[]),
            Self::Mend => (&["id", "rules"], &["source_quote"]),
            Self::Allow => (&["id", "source_quote"], &["commands", "paths"]),
            Self::Approve => (&["source_quote"], &["id", "command"]),
        }
    }
}

/// Returns `None` where the form of the entry is not what is wrong with it.
pub fn entry(entry: &Value, mistake: &Mistake, session: &Session) -> Option<Value> {
    let mut entry = in_shape(entry, session)?;
    match mistake {
        Mistake::UnknownOp | Mistake::Missing(_) | Mistake::Empty(_) => {}
        // A value of the wrong type is left out, or stands as the one thing left to fill in.
        Mistake::Shape { field, .. } => {
            let field = field.as_deref().filter(|field| entry.contains_key(*field));
            entry.retain(|name, _| Some(name.as_str()) != field);
            entry = in_shape(&entry.into(), session)?;
        }
        Mistake::IdTaken { free, .. } => _ = entry.insert("id".into(), json!(free)),
        Mistake::NotAName(_) => _ = entry.insert("id".into(), json!(session.free_id("c"))),
        Mistake::CannotNarrow(_) => entry.retain(|name, _| name != "commands" && name != "paths"),
        _ => return None,
    }
    Some(entry.into())
}

fn in_shape(entry: &Value, session: &Session) -> Option<Map<String, Value>> {
    let given = entry.as_object().cloned().unwrap_or_default();
    let written = ["op", "action", "type"].iter().find_map(|name| given.get(*name)?.as_str());
    let name = written.and_then(|written| meant(written, &OPS)).unwrap_or("add");
    let op: Op = read(&json!(name)).ok()?;
    let (needed, optional) = op.fields();
    let mut corrected = Map::from_iter([("op".to_owned(), json!(name))]);
    let is_blank =
        |value: &Value| value.is_null() || value.as_str().is_some_and(|it| it.trim().is_empty());
    for (name, value) in given.iter().filter(|(_, value)| !is_blank(value)) {
        let Some(name) = meant(name, &[needed, optional].concat()) else { continue };
        let sound = |rule: &Value| {
            if Rule::parse(rule).is_ok() { rule.clone() } else { Rule::corrected(rule).rule }
        };
        let value =
            if name == "rules" { items(value).iter().map(sound).collect() } else { value.clone() };
        corrected.insert(name.to_owned(), value);
    }
    for name in needed {
        corrected.entry(*name).or_insert_with(|| match *name {
            "id" if op == Op::Add => json!(session.free_id("c")),
            "rules" => json!([]),
            _ => json!(PLACEHOLDER),
        });
    }
    Some(corrected)
}

fn meant(written: &str, known: &[&'static str]) -> Option<&'static str> {
    let synonym = SYNONYMS.iter().find(|(other, name)| *other == written && known.contains(name));
    synonym.map(|(_, name)| *name).or_else(|| nearest(written, known.iter().copied()))
}
