//! `config.toml`: settings, pinned constraints and duties.

use super::{Constraint, DAY, HOUR, MINUTE, Owner, Session};
use crate::fields::Fields;
use crate::text::{excerpt, short_digest};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

pub const CONSTRAINT_KEYS: [&str; 6] =
    ["id", "text", "source_quote", "category", "strength", "rules"];
const DUTY_KEYS: [&str; 5] = ["name", "every", "retry", "headless", "prompt"];
const DEFAULT_RETRY: &str = "12h";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub gate: Gate,
    pub max_open_tasks: usize,
    pub pinned: Vec<Constraint>,
    /// Changes when `pinned` does. Empty when nothing is pinned.
    pub pinned_digest: String,
    pub duties: Vec<Duty>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    All,
    Writes,
    Off,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Duty {
    pub name: String,
    pub prompt: String,
    pub every: String,
    pub every_ms: u64,
    pub retry: String,
    pub retry_ms: u64,
    pub headless: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            gate: Gate::All,
            max_open_tasks: 5,
            pinned: Vec::new(),
            pinned_digest: String::new(),
            duties: Vec::new(),
        }
    }
}

impl Gate {
    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Writes => "writes",
            Self::Off => "off",
        }
    }
}

impl Config {
    pub fn parse(text: &str) -> Result<Self, String> {
        let document = table_to_json(document(text)?.as_table());
        let fields = Fields::of(&document, &["gate", "max_open_tasks", "constraint", "duty"])?;
        let mut config = Self::default();
        if let Some(word) = fields.one_of("gate", &["all", "writes", "off"])? {
            config.gate = [Gate::Writes, Gate::Off]
                .into_iter()
                .find(|gate| gate.name() == word)
                .unwrap_or(Gate::All);
        }
        if let Some(limit) = fields.get("max_open_tasks") {
            let limit = limit.as_u64().filter(|limit| *limit <= 100);
            config.max_open_tasks =
                limit.ok_or("`max_open_tasks` must be a whole number from 0 to 100")? as usize;
        }
        let constraints = fields.list("constraint").unwrap_or_default();
        if constraints.len() > Session::MAX_CONSTRAINTS {
            return Err(format!("at most {} constraints can be pinned", Session::MAX_CONSTRAINTS));
        }
        for (entry, number) in constraints.iter().zip(1..) {
            config
                .add_pinned(entry)
                .map_err(|cause| format!("[[constraint]] number {number}: {cause}"))?;
        }
        for (entry, number) in fields.list("duty").unwrap_or_default().iter().zip(1..) {
            config.add_duty(entry).map_err(|cause| format!("[[duty]] number {number}: {cause}"))?;
        }
        if !config.pinned.is_empty() {
            config.pinned_digest = short_digest(&[&config
                .pinned
                .iter()
                .map(Constraint::for_model)
                .collect::<String>()]);
        }
        Ok(config)
    }

    pub fn duty(&self, name: &str) -> Option<&Duty> {
        self.duties.iter().find(|duty| duty.name == name)
    }

    fn add_pinned(&mut self, entry: &Value) -> Result<(), String> {
        let constraint = Constraint::parse(&Fields::of(entry, &CONSTRAINT_KEYS)?)?;
        if self.pinned.iter().any(|other| other.id == constraint.id) {
            return Err(format!("the id `{}` is taken", constraint.id));
        }
        self.pinned.push(Constraint { owner: Owner::Project, ..constraint });
        Ok(())
    }

    pub fn add_duty(&mut self, entry: &Value) -> Result<(), String> {
        let fields = Fields::of(entry, &DUTY_KEYS)?;
        let name = fields.name("name")?.to_owned();
        if self.duty(&name).is_some() {
            return Err(format!("there is already a duty named `{name}`"));
        }
        let (every, retry) =
            (fields.required("every", 40)?, fields.optional("retry", 40)?.unwrap_or(DEFAULT_RETRY));
        self.duties.push(Duty {
            name,
            prompt: fields.required("prompt", 4000)?.to_owned(),
            every: every.to_owned(),
            every_ms: duration(every)?,
            retry: retry.to_owned(),
            retry_ms: duration(retry)?,
            headless: fields
                .get("headless")
                .map_or(Some(false), Value::as_bool)
                .ok_or("`headless` must be true or false")?,
        });
        Ok(())
    }
}

/// Milliseconds in a duration such as `7d`.
pub fn duration(text: &str) -> Result<u64, String> {
    let units = [('s', 1000), ('m', MINUTE), ('h', HOUR), ('d', DAY), ('w', 7 * DAY)];
    let in_unit = |(unit, ms): (char, u64)| {
        Some(u64::from(text.strip_suffix(unit)?.trim().parse::<u32>().ok()?) * ms)
    };
    units.into_iter().find_map(in_unit).filter(|ms| *ms > 0).ok_or_else(|| {
        format!("`{}` is not a duration; write a whole number above 0 and one of s, m, h, d, w, such as 7d", excerpt(text, 40))
    })
}

fn document(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        format!("line {}, column {column}: {}", before.matches('\n').count() + 1, error.message())
    })
}

/// The text with one more `[[section]]`, holding the keys of `entry`.
pub fn with_entry(text: &str, section: &str, entry: &Value) -> Result<String, String> {
    let keys = if section == "duty" { &DUTY_KEYS[..] } else { &CONSTRAINT_KEYS[..] };
    let mut table = Table::new();
    for key in keys {
        if let Some(value) = entry.get(key).and_then(to_toml) {
            table.insert(key, Item::Value(value));
        }
    }
    change_section(text, section, |tables| tables.push(table))
}

/// The text without the `[[section]]` whose `key` is `name`.
pub fn without_entry(text: &str, section: &str, key: &str, name: &str) -> Result<String, String> {
    change_section(text, section, |tables| {
        tables.retain(|table| table.get(key).and_then(Item::as_str) != Some(name))
    })
}

/// Keeps the user's comments, layout and line endings.
fn change_section(
    text: &str,
    section: &str,
    change: impl FnOnce(&mut ArrayOfTables),
) -> Result<String, String> {
    let mut document = document(text)?;
    let item = document.entry(section).or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    change(
        item.as_array_of_tables_mut()
            .ok_or_else(|| format!("write each entry under its own [[{section}]] line"))?,
    );
    let changed = document.to_string();
    Ok(if text.contains("\r\n") {
        changed.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        changed
    })
}

fn table_to_json(table: &dyn TableLike) -> Value {
    let mut object = serde_json::Map::new();
    for (key, item) in table.iter() {
        let value = match item {
            Item::Value(value) => to_json(value),
            Item::Table(table) => table_to_json(table),
            Item::ArrayOfTables(tables) => {
                tables.iter().map(|table| table_to_json(table)).collect()
            }
            Item::None => Value::Null,
        };
        object.insert(key.to_owned(), value);
    }
    object.into()
}

fn to_json(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().replace("\r\n", "\n").into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(flag) => (*flag.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(table) => table_to_json(table),
    }
}

/// TOML has no null, so those are left out.
fn to_toml(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => {
            number.as_i64().map(Into::into).or(number.as_f64().map(Into::into))?
        }
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().filter_map(to_toml).collect(),
        Value::Object(map) => {
            map.iter().filter_map(|(key, value)| Some((key, to_toml(value)?))).collect()
        }
    })
}
