//! Works out what a refused rule was most likely meant to be. The result is only ever shown, and never stored.

use super::command::MATCHING;
use super::dud::{self, SEPARATORS};
use super::field::{COMMANDS, COMMON, EFFECT, Field, Holds, one_command, texts};
use super::read::KIND;
use super::{Help, Rule, kinds};
use crate::refusal::{Dud, MAX_ENTRIES, MAX_ENTRY_BYTES};
use crate::text::nearest;
use serde_json::{Map, Value, json};

type Fields = Map<String, Value>;

/// What to show in place of a refused rule.
#[derive(Clone, Debug)]
pub struct Correction {
    pub rule: Value,
    /// The rule could not be corrected, so some or all of this comes from its kind's example.
    pub is_example: bool,
}

pub fn rule(value: &Value) -> Correction {
    let mut raw = value.as_object().cloned().unwrap_or_default();
    let named = raw.remove(KIND).or_else(|| raw.remove("type")).unwrap_or_else(|| value.clone());
    let named = nearest(named.as_str().unwrap_or_default(), kinds().map(|kind| kind.name));
    let shared =
        |kind: &Help| kind.fields.iter().filter(|field| raw.contains_key(field.name)).count();
    let kinds: Vec<Help> = kinds().collect();
    let kind = kinds
        .iter()
        .find(|kind| Some(kind.name) == named)
        .or_else(|| kinds.iter().rev().max_by_key(|kind| shared(kind)));
    let Some(kind) = kind else { return Correction { rule: value.clone(), is_example: false } };
    let example: Fields = serde_json::from_str(kind.example.rule).unwrap_or_default();

    let fields = || kind.fields.iter().chain(COMMON);
    let mut corrected = Fields::from_iter([(KIND.to_owned(), kind.name.into())]);
    let mut given: Vec<_> = raw.into_iter().collect();
    // A field with its right name goes before one that is only like it.
    given.sort_by_key(|(name, _)| !fields().any(|field| field.name == name));
    for (name, value) in given {
        let name = nearest(&name, fields().map(|field| field.name))
            .or(kind.fields.first().map(|field| field.name));
        if let Some(field) = fields().find(|field| Some(field.name) == name) {
            corrected.entry(field.name).or_insert_with(|| in_shape(field, value));
        }
    }
    let corrected = in_fitting_kind(corrected);
    let filled = example.clone().into_iter().chain(corrected.clone()).collect();
    let is_sound = |rule: &Value| Rule::parse(rule).is_ok_and(|rule| rule.dud().is_none());
    match Some(Value::Object(corrected)).filter(is_sound) {
        Some(rule) => Correction { rule, is_example: false },
        None => {
            let rule = Some(Value::Object(filled)).filter(is_sound).unwrap_or(example.into());
            Correction { rule, is_example: true }
        }
    }
}

/// The value as a list where the field takes one, and with each faulty entry cleaned.
fn in_shape(field: &'static Field, value: Value) -> Value {
    let entries = texts(&value);
    if entries.is_empty()
        || entries.len() > MAX_ENTRIES
        || entries.iter().any(|entry| entry.len() > MAX_ENTRY_BYTES)
    {
        return value;
    }
    let each = |clean: fn(&str) -> Vec<String>| {
        let is_sound =
            |entry: &str| field.check(&json!([entry])).is_ok() && field.dud(entry).is_none();
        let cleaned =
            |entry: &&str| if is_sound(entry) { vec![(*entry).to_owned()] } else { clean(entry) };
        json!(entries.iter().flat_map(cleaned).collect::<Vec<_>>())
    };
    match field.holds {
        _ if field.name == EFFECT.name => {
            json!(nearest(&entries.concat(), ["deny", "ask", "warn"]).unwrap_or("deny"))
        }
        Holds::Commands => each(|entry| parts(entry, false)),
        Holds::Tools => each(|entry| parts(entry, !entry.starts_with("Bash("))),
        Holds::Branches => each(|entry| {
            let own = |branch: &String| {
                branch
                    .trim_start_matches("refs/heads/")
                    .trim_start_matches("origin/")
                    .trim_matches(['^', '$'])
                    .to_owned()
            };
            parts(entry, true).iter().map(own).collect()
        }),
        _ if field.shape.starts_with("a list") => json!(entries),
        Holds::Other => serde_json::from_str(&entries.concat()).unwrap_or(value),
        Holds::Paths | Holds::Text(_) => json!(entries.join("|")),
    }
}

/// The commands or names in an entry that was pasted from a page, a terminal or a harness's list of permissions.
fn parts(entry: &str, are_globs: bool) -> Vec<String> {
    let words: Vec<String> = entry.split([' ', '\u{a0}']).map(with_hyphens).collect();
    let mut text: String = words.join(" ").chars().map(dud::plain).collect();
    if let Some(inner) = text.strip_prefix("Bash(").and_then(|rest| rest.strip_suffix(')')) {
        text = inner.to_owned();
    }
    for between in SEPARATORS.iter().chain(&["&&", "||", ";", "|", ","]) {
        text = text.replace(between, "\n");
    }
    let clean = |line: &str| {
        let line = line.trim_matches(['`', '"', ' ']).trim_start_matches(['$', '%', '>', '❯', ' ']);
        let line = line.split(['<', '[']).next().unwrap_or(line);
        let is_glob = are_globs && !line.trim_end().contains(' ');
        let line = if is_glob { line.trim_end() } else { line.trim_end_matches([':', '*', ' ']) };
        match dud::in_command(line) {
            Some(Dud::Punctuation) => line.trim_end_matches(['.', '!', ' ']).to_owned(),
            Some(Dud::Capitals) => line.to_lowercase(),
            _ => line.to_owned(),
        }
    };
    text.lines().map(clean).filter(|line| !line.is_empty()).collect()
}

/// An editor turns one hyphen or two into a dash, so only the option's name can tell `-rf` from `--force`.
fn with_hyphens(word: &str) -> String {
    let Some(name) = word.strip_prefix(['\u{2013}', '\u{2014}']) else { return word.to_owned() };
    let is_short = matches!(name.len(), 1 | 2)
        || (name.len() == 3 && !name.contains(['a', 'e', 'i', 'o', 'u', 'y']));
    format!("{}{name}", if is_short { "-" } else { "--" })
}

/// Moves entries that are no commands to where they can match, and turns a `tool` rule on commands into a `command` rule.
fn in_fitting_kind(mut rule: Fields) -> Fields {
    let entries = |rule: &Fields, name: &str| -> Vec<String> {
        rule.get(name).into_iter().flat_map(texts).map(str::to_owned).collect()
    };
    let (tools, commands) = (entries(&rule, "tools"), entries(&rule, COMMANDS.name));
    let mut turn_into = |kind: &str, gone: &str, field: &str, value: Value| {
        rule.remove(gone);
        rule.extend([(KIND.to_owned(), kind.into()), (field.to_owned(), value)]);
    };
    let is_text = |entry: &String| match dud::in_command(entry) {
        Some(dud) => matches!(dud, Dud::Sql | Dud::Option),
        None => one_command(entry).is_err() && entry.contains('='),
    };
    if tools.iter().any(|tool| tool.contains(' ')) {
        turn_into("command", "tools", COMMANDS.name, json!(tools));
    } else if commands.iter().any(|entry| dud::in_command(entry) == Some(Dud::Tool)) {
        turn_into("tool", COMMANDS.name, "tools", json!(commands));
    } else if commands.iter().any(is_text) {
        let is_sql = commands.iter().any(|entry| dud::in_command(entry) == Some(Dud::Sql));
        let spaced =
            |entry: &String| entry.split(' ').map(escaped).collect::<Vec<_>>().join(r"\s+");
        let pattern = commands.iter().map(spaced).collect::<Vec<_>>().join("|");
        turn_into(
            "command",
            COMMANDS.name,
            MATCHING.name,
            json!(format!("{}{pattern}", if is_sql { "(?i)" } else { "" })),
        );
    }
    rule
}

/// A hyphen needs no backslash outside brackets, and is easier to read without one.
fn escaped(word: &str) -> String {
    regex_lite::escape(word).replace(r"\-", "-")
}
