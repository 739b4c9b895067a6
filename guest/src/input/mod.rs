//! Strict reading of what a model or a user writes: submissions, tasks and `config.toml`.

mod config;
pub mod config_text;
mod constraint;
mod task;

pub use config::{WrittenDuty, duration, parse_config, parse_global, parse_layer};
pub use constraint::{MAX_RULES, WrittenConstraint, parse_rules};
pub use task::parse_task;

use crate::messages::Mistake;
use serde::Deserialize;
use serde_json::Value;

const MAX_NAME_CHARS: usize = 64;

/// Reads the value as a `T`. A mistake names the field that it is in.
pub fn read<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T, Mistake> {
    serde_path_to_error::deserialize(value).map_err(|error| Mistake::Shape {
        field: error.path().iter().next().map(ToString::to_string),
        cause: error.into_inner().to_string(),
    })
}

/// The items of a list. Anything else stands for a list of one.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The trimmed text, if it is neither empty nor too long.
pub fn sized<'a>(field: &'static str, text: &'a str, limit: usize) -> Result<&'a str, Mistake> {
    match text.trim().chars().count() {
        0 => Err(Mistake::Empty(field)),
        length if length > limit => Err(Mistake::TooLong { field, length, limit }),
        _ => Ok(text.trim()),
    }
}

/// An id or a name, which must be safe to put in a shell command as it is.
pub fn name<'a>(field: &'static str, text: &'a str) -> Result<&'a str, Mistake> {
    let name = sized(field, text, MAX_NAME_CHARS)?;
    let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    if name.chars().all(is_plain) && !name.starts_with('-') {
        Ok(name)
    } else {
        Err(Mistake::NotAName(field))
    }
}
