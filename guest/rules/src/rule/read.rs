//! Reads a rule from JSON. A new rule is read strictly, and a stored rule is never refused.

use super::field::{COMMON, EFFECT, PASSES, STOPS, WITHIN, texts};
use super::kind::{self, Entry};
use super::{Kind, Rule, Severity};
use crate::Refusal;
use crate::judge::within::Within;
use serde::Deserialize;
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

pub const KIND: &str = "kind";

/// A value that does not fit the type of its field, and where that value is.
pub type Misfit = serde_path_to_error::Error<serde_json::Error>;

pub fn name(raw: &Map<String, Value>) -> &str {
    raw.get(KIND).and_then(Value::as_str).unwrap_or_default()
}

pub fn new(value: &Value) -> Result<Rule, Refusal> {
    let raw = value.as_object().ok_or(Refusal::NotAnObject)?;
    let given = raw.get(KIND).ok_or(Refusal::NoKind)?;
    let entry = kind::find(name(raw)).ok_or_else(|| Refusal::UnknownKind(given.clone()))?;
    let help = (entry.help)();
    let fields = || help.fields.iter().chain(COMMON);
    let known = || std::iter::once(KIND).chain(fields().map(|field| field.name));
    if let Some(field) = raw.keys().find(|key| !known().any(|name| name == *key)) {
        let (field, known) = (field.clone(), known().collect());
        return Err(Refusal::UnknownField { kind: help.name, field, known });
    }
    if let Some(field) = fields().find(|field| field.required && !raw.contains_key(field.name)) {
        return Err(Refusal::MissingField { kind: help.name, field });
    }
    let severity = severity(raw).ok_or(Refusal::WrongShape(&EFFECT))?;
    let kind = (entry.deserialize)(raw).map_err(|misfit| {
        let name = place(&misfit).map(|(name, _)| name);
        let field = fields().find(|field| Some(field.name) == name);
        field.map_or(Refusal::NotAnObject, Refusal::WrongShape)
    })?;
    let is_list_of_texts = |value: &Value| Vec::<String>::deserialize(value).is_ok();
    if let Some(field) = [&WITHIN, &STOPS, &PASSES]
        .into_iter()
        .find(|field| raw.get(field.name).is_some_and(|value| !is_list_of_texts(value)))
    {
        return Err(Refusal::WrongShape(field));
    }
    for field in fields() {
        raw.get(field.name).map_or(Ok(()), |value| field.check(value))?;
    }
    kind.known().map_or(Ok(()), |kind| kind.check())?;
    Ok(Rule { raw: raw.clone().into(), kind: kind.into(), severity, within: within(raw) })
}

pub fn stored(raw: Map<String, Value>) -> Rule {
    let kind = kind::find(name(&raw))
        .and_then(|entry| (entry.deserialize)(&raw).ok().or_else(|| salvage(entry, raw.clone())));
    let (severity, within) = (severity(&raw).unwrap_or_default(), within(&raw));
    Rule { kind: kind.unwrap_or(Kind::Unknown).into(), severity, within, raw: raw.into() }
}

fn within(raw: &Map<String, Value>) -> Within {
    let written = raw.get(WITHIN.name).into_iter().flat_map(texts);
    written.map(str::to_owned).collect::<Vec<_>>().into()
}

/// `None` if the rule gives a severity that this version does not know.
fn severity(raw: &Map<String, Value>) -> Option<Severity> {
    match raw.get(EFFECT.name) {
        Some(value) => Severity::deserialize(value).ok().filter(|_| value.is_string()),
        None => Some(Severity::default()),
    }
}

/// Reads a stored rule without the values that do not fit, so that the rest of it still applies. A later version or
/// a person's editor may have written them.
fn salvage(entry: &Entry, mut raw: Map<String, Value>) -> Option<Kind> {
    loop {
        let misfit = match (entry.deserialize)(&raw) {
            Ok(kind) => return Some(kind),
            Err(misfit) => misfit,
        };
        let (name, index) = place(&misfit)?;
        match (raw.get_mut(name)?, index) {
            (Value::Array(entries), Some(index)) if index < entries.len() => {
                entries.remove(index);
            }
            (Value::Array(entries), None) if !entries.iter().all(Value::is_string) => {
                entries.retain(Value::is_string);
            }
            (only @ Value::String(_), _) => *only = Value::Array(vec![only.take()]),
            _ => drop(raw.remove(name)),
        }
    }
}

/// The name of the field that does not fit, and the position of the value if it is in a list.
fn place(misfit: &Misfit) -> Option<(&str, Option<usize>)> {
    let mut path = misfit.path().iter();
    match (path.next()?, path.next()) {
        (Segment::Map { key }, Some(Segment::Seq { index })) => Some((key, Some(*index))),
        (Segment::Map { key }, _) => Some((key, None)),
        _ => None,
    }
}
