//! How a field of a rule is described and checked, and the fields that several kinds share.

use super::dud;
use crate::judge::search;
use crate::path::Pattern;
use crate::refusal::{Dud, Flaw, MAX_ENTRIES, MAX_ENTRY_BYTES};
use crate::{Refusal, lone_command};
use intent_review_words::mark;
use serde::Deserialize;
use serde_json::Value;

/// One field of a kind of rule.
#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub required: bool,
    /// What its value must be, worded to follow "must be" in a refusal.
    pub shape: &'static str,
    pub(super) holds: Holds,
}

/// What a field holds. This decides how a new rule's value is checked, once it fits the field's Rust type.
#[derive(Clone, Copy, Debug)]
pub(super) enum Holds {
    /// Path patterns. They are also made relative to the project, and looked for on disk.
    Paths,
    /// One command or a list of them, each as the first words of a command line.
    Commands,
    /// Globs for the names of tools.
    Tools,
    Branches,
    /// One text or a list of texts, each of which must pass this check.
    Text(fn(&str) -> Result<(), Flaw>),
    /// Any value that fits the field's Rust type.
    Other,
}

pub const PATHS: Field = Field {
    name: "paths",
    required: true,
    shape: mark!("shape" => r#"a list of one or more paths or globs, such as ["data/orders.csv", "docs/"]"#),
    holds: Holds::Paths,
};

pub const COMMANDS: Field = Field {
    name: "commands",
    required: true,
    shape: mark!("shape" => r#"a list of one or more commands, such as ["git push"]"#),
    holds: Holds::Commands,
};

/// The fields that every kind has.
pub const COMMON: &[Field] = &[EFFECT, WITHIN, STOPS, PASSES];

pub const WITHIN: Field = Field { name: "within", required: false, ..PATHS };

pub const STOPS: Field = Field {
    name: "stops",
    required: false,
    shape: mark!("shape" => r#"a list of one or more example shell commands, such as ["git push origin main"]"#),
    holds: Holds::Text(|_| Ok(())),
};

pub const PASSES: Field = Field { name: "passes", ..STOPS };

pub const EFFECT: Field = Field {
    name: "effect",
    required: false,
    shape: mark!("shape" => r#""deny", "ask" or "warn""#),
    holds: Holds::Other,
};

impl Field {
    pub(super) fn check(&'static self, value: &Value) -> Result<(), Refusal> {
        let check = match self.holds {
            Holds::Paths => Pattern::check,
            Holds::Commands => one_command,
            Holds::Tools | Holds::Branches => name_glob,
            Holds::Text(check) => check,
            Holds::Other => return Ok(()),
        };
        let entries = texts(value);
        if entries.is_empty() || entries.iter().any(|entry| entry.trim().is_empty()) {
            return Err(Refusal::WrongShape(self));
        }
        if entries.len() > MAX_ENTRIES || entries.iter().any(|entry| entry.len() > MAX_ENTRY_BYTES)
        {
            return Err(Refusal::TooLong(self));
        }
        if matches!(self.holds, Holds::Paths) && entries.iter().all(|entry| entry.starts_with('!'))
        {
            return Err(Refusal::OnlyExceptions(self));
        }
        entries.iter().try_for_each(|entry| check(entry).map_err(|flaw| self.refuse(entry, flaw)))
    }

    /// Why an entry of this field can never match, if it cannot.
    pub(super) fn dud(&self, entry: &str) -> Option<Dud> {
        match self.holds {
            Holds::Commands => dud::in_command(entry),
            Holds::Tools => dud::in_tool(entry),
            Holds::Branches => dud::in_branch(entry),
            Holds::Paths | Holds::Text(_) | Holds::Other => None,
        }
    }

    pub(super) fn refuse(&'static self, entry: &str, flaw: Flaw) -> Refusal {
        Refusal::BadEntry { field: self, entry: entry.to_owned(), flaw }
    }
}

/// The value of a field that takes one text or a list of them.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl Default for OneOrMore {
    fn default() -> Self {
        Self::More(Vec::new())
    }
}

impl OneOrMore {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(only) => std::slice::from_ref(only),
            Self::More(all) => all,
        }
    }
}

pub fn name_glob(glob: &str) -> Result<(), Flaw> {
    fast_glob::validate(glob).map_err(|error| Flaw::BadGlob(error.to_string()))
}

/// Checks a regular expression that is searched for. One that matches empty text is found everywhere.
pub fn regex(pattern: &str) -> Result<(), Flaw> {
    let regex = search::compile(pattern).map_err(|error| Flaw::BadRegex(error.to_string()))?;
    if regex.is_match("") { Err(Flaw::MatchesEmptyText) } else { Ok(()) }
}

pub fn one_command(entry: &str) -> Result<(), Flaw> {
    lone_command(entry).filter(|lone| lone.stdin.is_none()).map(drop).ok_or(Flaw::NotOneCommand)
}

pub fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(entries) => entries.iter().filter_map(Value::as_str).collect(),
        only => only.as_str().into_iter().collect(),
    }
}
