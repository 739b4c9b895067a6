//! `config.toml`: settings, pinned constraints and duties.

use super::{Constraint, DAY, HOUR, MINUTE, Owner, Session, config_text};
use crate::fields::Fields;
use crate::text::{excerpt, short_digest};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const CONSTRAINT_KEYS: [&str; 6] =
    ["id", "text", "source_quote", "category", "strength", "rules"];
pub const DUTY_KEYS: [&str; 5] = ["name", "every", "retry", "headless", "prompt"];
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
        let document = config_text::values(text)?;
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
