//! How a field of a rule is described and checked, and the fields that several kinds share.

use crate::path::{Entry, PathSet, Pattern, RelPath};
use crate::refusal::{Flaw, MAX_ENTRIES, MAX_ENTRY_BYTES};
use crate::{PlaceKind, Refusal, Site, lone_command};
use serde::Deserialize;
use serde_json::Value;
use std::fmt;

/// How many levels of folders are searched for a match of a pattern with a wildcard.
const SEARCH_DEPTH: u32 = 8;

/// One field of a kind of rule.
#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub required: bool,
    /// What its value must be, worded to follow "must be" in a refusal.
    pub shape: &'static str,
    /// A word or two about its value for the model's brief. It may be empty.
    pub hint: &'static str,
    pub(super) holds: Holds,
}

/// What a field holds. This decides how a new rule's value is checked, once it fits the field's Rust type.
#[derive(Clone, Copy, Debug)]
pub(super) enum Holds {
    /// Path patterns. They are also made relative to the project, and looked for on disk.
    Paths,
    /// One text or a list of texts, each of which must pass this check.
    Text(fn(&str) -> Result<(), Flaw>),
    /// Any value that fits the field's Rust type.
    Other,
}

pub const PATHS: Field = Field {
    name: "paths",
    required: true,
    shape: r#"a list of one or more paths or globs, such as ["data/orders.csv", "docs/"]"#,
    hint: "gitignore-style",
    holds: Holds::Paths,
};

pub const COMMANDS: Field = Field {
    name: "commands",
    required: true,
    shape: r#"a list of one or more commands, such as ["git push"]"#,
    hint: "prefixes",
    holds: Holds::Text(one_command),
};

/// Every kind has this field.
pub const EFFECT: Field = Field {
    name: "effect",
    required: false,
    shape: r#""deny", "ask" or "warn""#,
    hint: "",
    holds: Holds::Other,
};

impl Field {
    pub(super) fn check(&'static self, value: &Value) -> Result<(), Refusal> {
        let check = match self.holds {
            Holds::Paths => Pattern::check,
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

    pub(super) fn refuse(&'static self, entry: &str, flaw: Flaw) -> Refusal {
        Refusal::BadEntry { field: self, entry: entry.to_owned(), flaw }
    }
}

/// The value of a field that [`Holds::Paths`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Paths(Vec<String>);

impl Paths {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn written(&self) -> &[String] {
        &self.0
    }

    /// The patterns, ready to match paths in this project.
    pub fn at(&self, site: &Site) -> PathSet {
        PathSet::new(self.0.iter().map(|written| project_relative(written, site)))
    }

    /// The patterns of a rule that was made relative to the project before it was stored.
    pub fn as_stored(&self) -> PathSet {
        PathSet::new(&self.0)
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.join(", "))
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

pub fn one_command(entry: &str) -> Result<(), Flaw> {
    lone_command(entry).filter(|lone| lone.stdin.is_none()).map(drop).ok_or(Flaw::NotOneCommand)
}

pub fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(entries) => entries.iter().filter_map(Value::as_str).collect(),
        only => only.as_str().into_iter().collect(),
    }
}

/// Turns `/home/dev/project/data` into `/data`. Models often write the whole path, which would never match.
pub fn project_relative(written: &str, site: &Site) -> String {
    let (sign, path) = written.strip_prefix('!').map_or(("", written), |path| ("!", path));
    site.relative(path).map_or_else(|| written.to_owned(), |relative| format!("{sign}/{relative}"))
}

/// Whether the disk shows that a pattern matches nothing.
pub fn is_unmatched(written: &str, site: &Site) -> bool {
    let (pattern, root) = (Pattern::new(&project_relative(written, site)), site.root_path());
    let (base, rest) = pattern.glob.split();
    let missing = |path: &RelPath| {
        site.disk.locate(root.join(path).as_str()).map(|place| place.kind == PlaceKind::Missing)
    };
    if pattern.negated || rest.is_empty() {
        return !pattern.negated && missing(&base) == Some(true);
    }
    if pattern.as_path().is_some_and(|path| missing(&path) == Some(false)) {
        return false;
    }
    site.disk.list(root.join(&base).as_str(), SEARCH_DEPTH).is_some_and(|names| {
        let mut entries = names.iter().map(|name| Entry::listed(&base, name));
        !entries.any(|entry| pattern.matches(&entry.path, entry.is_folder))
    })
}
