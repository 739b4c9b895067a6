//! Strict reading of the objects that a model or a user writes. Errors say what to change.

use crate::text::excerpt;
use serde_json::{Map, Value};

pub struct Fields<'a>(&'a Map<String, Value>);

impl<'a> Fields<'a> {
    /// Refuses keys outside `known`, so that a misspelt one is never ignored.
    pub fn of(value: &'a Value, known: &[&str]) -> Result<Self, String> {
        let map = value
            .as_object()
            .ok_or_else(|| format!("expected an object with the keys {}", known.join(", ")))?;
        match map.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err(format!(
                "unknown key `{}`; the keys are {}",
                excerpt(key, 40),
                known.join(", ")
            )),
            None => Ok(Self(map)),
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a Value> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    pub fn optional(&self, key: &str, max_chars: usize) -> Result<Option<&'a str>, String> {
        let Some(value) = self.get(key) else { return Ok(None) };
        let text = value.as_str().ok_or_else(|| format!("`{key}` must be a string"))?;
        sized(key, text, max_chars).map(Some)
    }

    pub fn required(&self, key: &str, max_chars: usize) -> Result<&'a str, String> {
        self.optional(key, max_chars)?.ok_or_else(|| format!("`{key}` is missing"))
    }

    pub fn one_of(&self, key: &str, words: &[&str]) -> Result<Option<String>, String> {
        match self.get(key).map(Value::as_str) {
            None => Ok(None),
            Some(Some(word)) if words.contains(&word) => Ok(Some(word.to_owned())),
            Some(_) => Err(format!("`{key}` must be one of {}", words.join(", "))),
        }
    }

    /// A list, or one item standing for a list of one.
    pub fn list(&self, key: &str) -> Option<&'a [Value]> {
        self.get(key).map(items)
    }

    /// An id or a name, safe to put in a shell command as it is.
    pub fn name(&self, key: &str) -> Result<&'a str, String> {
        let name = self.required(key, 64)?;
        let plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
            && !name.starts_with('-');
        plain
            .then_some(name)
            .ok_or_else(|| format!("`{key}` may hold only letters, digits, `-`, `_` and `.`"))
    }
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The trimmed text, if it is neither empty nor too long.
pub fn sized<'a>(name: &str, text: &'a str, max_chars: usize) -> Result<&'a str, String> {
    match text.trim().chars().count() {
        0 => Err(format!("`{name}` is empty")),
        length if length > max_chars => {
            Err(format!("`{name}` has {length} characters; the limit is {max_chars}"))
        }
        _ => Ok(text.trim()),
    }
}
