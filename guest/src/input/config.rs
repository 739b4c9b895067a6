//! What `config.toml` may say.

use super::config_text::{self, Section};
use super::{WrittenConstraint, items, name, read, sized};
use crate::messages::Mistake;
use crate::state::{Config, Constraint, DAY, Duty, Gate, HOUR, MINUTE, Owner, Session, Source};
use intent_review_words::Language;
use serde::Deserialize;
use serde_json::Value;

const MAX_OPEN_TASKS: usize = 100;
const MAX_PROMPT_CHARS: usize = 4000;
const MAX_DURATION_CHARS: usize = 40;
const DEFAULT_RETRY: &str = "12h";
/// The host reads this setting, so here it is only checked.
const LANGUAGE: &str = "language";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenConfig {
    gate: Option<Gate>,
    max_open_tasks: Option<Value>,
    constraint: Option<Value>,
    duty: Option<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `name`, `every` and `prompt`")]
pub struct WrittenDuty {
    name: String,
    every: String,
    retry: Option<String>,
    headless: Option<bool>,
    prompt: String,
}

pub fn parse_config(text: &str) -> Result<Config, Mistake> {
    let values = config_text::values(text)?;
    match values.get(LANGUAGE) {
        Some(_) => Err(Mistake::LanguageIsGlobal),
        None => to_config(read(&values)?),
    }
}

/// Reads the file that keeps this layer.
pub fn parse_layer(source: Source, text: &str) -> Result<Config, Mistake> {
    if source == Source::Global { parse_global(text) } else { parse_config(text) }
}

fn to_config(written: WrittenConfig) -> Result<Config, Mistake> {
    let mut config = Config::default();
    config.gate = written.gate.unwrap_or(config.gate);
    if let Some(limit) = written.max_open_tasks {
        let limit = limit.as_u64().and_then(|limit| usize::try_from(limit).ok());
        config.max_open_tasks = limit
            .filter(|limit| *limit <= MAX_OPEN_TASKS)
            .ok_or(Mistake::OpenTasksOutOfRange { limit: MAX_OPEN_TASKS })?;
    }
    let constraints = written.constraint.as_ref().map_or(&[][..], items);
    if constraints.len() > Session::MAX_CONSTRAINTS {
        return Err(Mistake::TooManyPins { limit: Session::MAX_CONSTRAINTS });
    }
    let within = |section: Section, number| {
        move |cause| Mistake::InEntry { section: section.name(), number, cause: Box::new(cause) }
    };
    for (entry, number) in constraints.iter().zip(1..) {
        let pin = parse_pin(entry, &config.pinned).map_err(within(Section::Constraint, number))?;
        config.pinned.push(pin);
    }
    for (entry, number) in written.duty.iter().flat_map(items).zip(1..) {
        let duty = read(entry).and_then(|duty: WrittenDuty| duty.to_new(&config.duties));
        config.duties.push(duty.map_err(within(Section::Duty, number))?);
    }
    Ok(config)
}

/// The global file has the same form as `config.toml`, but its only setting is `language`.
pub fn parse_global(text: &str) -> Result<Config, Mistake> {
    let mut values = config_text::values(text)?;
    if let Some(key) = ["gate", "max_open_tasks"].into_iter().find(|key| values.get(key).is_some())
    {
        return Err(Mistake::SettingIsNotGlobal(key));
    }
    if let Some(language) = values.as_object_mut().and_then(|values| values.remove(LANGUAGE)) {
        let name = language.as_str().map_or_else(|| language.to_string(), str::to_owned);
        Language::named(&name).ok_or(Mistake::UnknownLanguage(name))?;
    }
    to_config(read(&values)?)
}

fn parse_pin(entry: &Value, others: &[Constraint]) -> Result<Constraint, Mistake> {
    let written: WrittenConstraint = read(entry)?;
    if written.until.is_some() {
        return Err(Mistake::PinWithUntil);
    }
    let pin = written.to_new()?;
    if others.iter().any(|other| other.id == pin.id) {
        return Err(Mistake::PinIdTaken(pin.id));
    }
    Ok(Constraint { owner: Owner::Project, ..pin })
}

impl WrittenDuty {
    pub fn to_new(&self, others: &[Duty]) -> Result<Duty, Mistake> {
        let name = name("name", &self.name)?.to_owned();
        if others.iter().any(|other| other.name == name) {
            return Err(Mistake::DutyNameTaken(name));
        }
        let every = sized("every", &self.every, MAX_DURATION_CHARS)?;
        let retry =
            sized("retry", self.retry.as_deref().unwrap_or(DEFAULT_RETRY), MAX_DURATION_CHARS)?;
        Ok(Duty {
            name,
            prompt: sized("prompt", &self.prompt, MAX_PROMPT_CHARS)?.to_owned(),
            every: every.to_owned(),
            every_ms: duration(every)?,
            retry: retry.to_owned(),
            retry_ms: duration(retry)?,
            headless: self.headless.unwrap_or(false),
            ..Duty::default()
        })
    }
}

/// The milliseconds in a duration such as `7d`.
pub fn duration(text: &str) -> Result<u64, Mistake> {
    let units = [('s', 1000), ('m', MINUTE), ('h', HOUR), ('d', DAY), ('w', 7 * DAY)];
    let in_unit = |(unit, ms): (char, u64)| {
        Some(u64::from(text.strip_suffix(unit)?.trim().parse::<u32>().ok()?) * ms)
    };
    let ms = units.into_iter().find_map(in_unit).filter(|ms| *ms > 0);
    ms.ok_or_else(|| Mistake::NotADuration(text.to_owned()))
}
