//! A rule: the checkable part of a constraint.

use crate::path::{self, PathSet, Pattern, glob};
use crate::text::shorten;
use crate::{PlaceKind, Site};
use regex_lite::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

/// Each kind, with its required and its optional fields.
const KINDS: &[(&str, &str, &str)] = &[
    ("read-only", "", ""),
    ("protect-path", "paths", ""),
    ("only-paths", "paths", ""),
    ("no-read", "paths", ""),
    ("command", "commands", ""),
    ("no-new-deps", "", ""),
    ("tool", "tools", ""),
    ("content", "pattern", "paths"),
    ("require-before", "commands first", ""),
    ("policy", "name", "config"),
];

const MAX_ENTRIES: usize = 200;
const MAX_ENTRY_BYTES: usize = 1024;
const MAX_REGEX_BYTES: usize = 256 * 1024;

/// How far down a pattern with a wildcard is looked for.
const SEARCH_DEPTH: u32 = 8;

/// What happens to a call that breaks a rule, from the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Warn,
    Ask,
    Deny,
}

impl Effect {
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// A rule, kept as its JSON object so that what a later version adds survives.
///
/// [`Rule::parse`] checks a new rule. Deserializing checks nothing: an unknown kind loads and judges nothing.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Map<String, Value>")]
pub struct Rule {
    fields: Map<String, Value>,
    first: Vec<String>,
}

impl From<Map<String, Value>> for Rule {
    fn from(fields: Map<String, Value>) -> Self {
        let first = match fields.get("kind").and_then(Value::as_str) {
            Some("require-before") => {
                strings(fields.get("first")).into_iter().map(str::to_owned).collect()
            }
            _ => Vec::new(),
        };
        Self { fields, first }
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fields.serialize(serializer)
    }
}

impl Rule {
    /// Checks a new rule. The error says what to change.
    pub fn parse(value: &Value) -> Result<Self, String> {
        let fields = value
            .as_object()
            .ok_or(r#"a rule must be an object, such as {"kind": "read-only"}"#)?;
        let rule = Self::from(fields.clone());
        let Some((kind, required, optional)) = KINDS.iter().find(|(kind, ..)| *kind == rule.kind())
        else {
            let kinds = KINDS.iter().map(|(kind, ..)| *kind).collect::<Vec<_>>().join(", ");
            let problem = fields.get("kind").map_or("a rule needs a \"kind\"".to_owned(), |kind| {
                format!("{} is not a kind of rule", shorten(&kind.to_string()))
            });
            return Err(format!("{problem}: use one of {kinds}"));
        };
        let allowed = format!("kind {required} {optional} effect");
        if let Some(field) =
            fields.keys().find(|field| !allowed.split_whitespace().any(|name| name == *field))
        {
            let allowed = allowed.split_whitespace().collect::<Vec<_>>().join(", ");
            return Err(format!(
                "a {kind} rule has no field \"{}\": its fields are {allowed}",
                shorten(field)
            ));
        }
        if let Some(field) = required.split_whitespace().find(|field| !fields.contains_key(*field))
        {
            return Err(format!("a {kind} rule needs \"{field}\": add {}", shape(field)));
        }
        fields.iter().try_for_each(|(field, value)| check_field(field, value))?;
        Ok(rule)
    }

    pub fn kind(&self) -> &str {
        self.text("kind")
    }

    pub fn effect(&self) -> Effect {
        match self.text("effect") {
            "warn" => Effect::Warn,
            "ask" => Effect::Ask,
            _ => Effect::Deny,
        }
    }

    /// A short phrase for what the rule catches.
    pub fn covers(&self) -> String {
        let paths = self.list("paths").join(", ");
        match self.kind() {
            "read-only" => "any change to files or to the git repository".to_owned(),
            "protect-path" => format!("writing, moving or removing {paths}"),
            "only-paths" => format!("changes outside {paths}"),
            "no-read" => format!("reading {paths}"),
            "command" => format!("running {}", quoted(&self.list("commands"), " or ")),
            "no-new-deps" => "adding a package, by a command or in a manifest".to_owned(),
            "tool" => format!("using the tool {}", self.list("tools").join(" or ")),
            "content" if paths.is_empty() => {
                format!("adding text that matches /{}/", self.text("pattern"))
            }
            "content" => format!("adding text that matches /{}/ to {paths}", self.text("pattern")),
            "require-before" => format!(
                "running {} before {} has passed since the last edit",
                quoted(&self.list("commands"), " or "),
                quoted(&self.list("first"), " and ")
            ),
            "policy" => format!("what the policy {} refuses", self.text("name")),
            other => format!("nothing: this version does not know the kind \"{other}\""),
        }
    }

    /// One sentence on what is still possible, for a denial.
    pub fn remains(&self) -> String {
        let paths = self.list("paths").join(", ");
        match self.kind() {
            "read-only" => "You can still read, search, run tests and builds, and write temp files outside the \
                project; describe the change instead of making it."
                .to_owned(),
            "protect-path" => format!("You can still read or copy {paths}, and write to any other path."),
            "only-paths" => format!("You can still change {paths}, read anything, and run tests and builds."),
            "no-read" => format!("You can still read other files; narrow a search so that it leaves out {paths}."),
            "command" => "You can still run other commands, including the rest of this call.".to_owned(),
            "no-new-deps" => "You can still use the standard library, and install or update the packages that \
                the project already declares."
                .to_owned(),
            "tool" => "You can still use other tools, but not to the same end.".to_owned(),
            "content" => "You can still make this call without that text.".to_owned(),
            "require-before" => format!(
                "Run {} first, unpiped so that its exit status shows, and retry once it passes with no edit since.",
                quoted(&self.list("first"), " and ")
            ),
            _ => "You can still make calls that keep to the constraint.".to_owned(),
        }
    }

    /// For a `policy` rule, its name and its config as JSON (`{}` if it has none).
    pub fn policy(&self) -> Option<(&str, String)> {
        let config = || self.fields.get("config").map_or("{}".to_owned(), Value::to_string);
        (self.kind() == "policy").then(|| (self.text("name"), config()))
    }

    /// The patterns that match nothing on disk, as far as the disk says.
    pub fn unmatched_paths(&self, site: &Site) -> Vec<String> {
        let unmatched = |written: &&str| {
            let pattern = Pattern::new(&project_relative(written, site));
            let (base, rest) = glob::split(&pattern.glob);
            let missing = |path: &str| {
                site.disk
                    .locate(&path::join(site.root, path))
                    .map(|place| place.kind == PlaceKind::Missing)
            };
            if pattern.negated || rest.is_empty() {
                return !pattern.negated && missing(base) == Some(true);
            }
            if rest
                .strip_prefix("**/")
                .is_some_and(|name| missing(&path::join(base, name)) == Some(false))
            {
                return false;
            }
            site.disk.list(&path::join(site.root, base), SEARCH_DEPTH).is_some_and(|names| {
                !names.iter().any(|name| {
                    pattern.matches(&path::composed(&path::join(base, name)), name.ends_with('/'))
                })
            })
        };
        self.list("paths").into_iter().filter(unmatched).map(str::to_owned).collect()
    }

    /// The paths of a `protect-path` rule.
    pub fn protected(&self) -> Option<PathSet> {
        (self.kind() == "protect-path").then(|| PathSet::new(self.list("paths")))
    }

    /// The commands that a `require-before` rule wants first. Every one of them must have succeeded.
    pub fn first(&self) -> &[String] {
        &self.first
    }

    /// The same rule, with paths that were written absolutely made relative to the project.
    pub fn relative_to(mut self, site: &Site) -> Self {
        for entry in
            self.fields.get_mut("paths").and_then(Value::as_array_mut).into_iter().flatten()
        {
            if let Value::String(written) = entry {
                *written = project_relative(written, site);
            }
        }
        self
    }

    pub(crate) fn paths(&self, site: &Site) -> PathSet {
        let patterns = self
            .list("paths")
            .into_iter()
            .map(|written| Pattern::new(&project_relative(written, site)));
        PathSet { patterns: patterns.collect() }
    }

    pub(crate) fn list(&self, field: &str) -> Vec<&str> {
        strings(self.fields.get(field))
    }

    pub(crate) fn text(&self, field: &str) -> &str {
        self.fields.get(field).and_then(Value::as_str).unwrap_or_default()
    }
}

pub(crate) fn compile(pattern: &str) -> Result<Regex, regex_lite::Error> {
    RegexBuilder::new(&path::composed(pattern))
        .multi_line(true)
        .crlf(true)
        .size_limit(MAX_REGEX_BYTES)
        .build()
}

/// Models often spell out the root. Left alone, such a pattern would never match.
fn project_relative(written: &str, site: &Site) -> String {
    site.relative(written).map_or_else(|| written.to_owned(), |relative| format!("/{relative}"))
}

fn strings(value: Option<&Value>) -> Vec<&str> {
    match value {
        Some(Value::Array(entries)) => entries.iter().filter_map(Value::as_str).collect(),
        Some(Value::String(only)) => vec![only],
        _ => Vec::new(),
    }
}

fn quoted(commands: &[&str], separator: &str) -> String {
    commands.iter().map(|command| format!("`{command}`")).collect::<Vec<_>>().join(separator)
}

fn shape(field: &str) -> &'static str {
    match field {
        "paths" => r#"a list of one or more paths or globs, such as ["data/orders.csv", "docs/"]"#,
        "commands" => r#"a list of one or more commands, such as ["git push"]"#,
        "tools" => r#"a list of one or more tool names or globs, such as ["mcp__gmail__send*"]"#,
        "first" => r#"a command or a list of commands, such as "npm test""#,
        "pattern" => r#"a regular expression, such as "(?i)co-authored-by""#,
        "effect" => r#""deny", "ask" or "warn""#,
        _ => "the name of an installed policy",
    }
}

fn check_field(field: &str, value: &Value) -> Result<(), String> {
    let is_text = |value: &Value| value.as_str().is_some_and(|text| !text.trim().is_empty());
    let is_list =
        value.as_array().is_some_and(|entries| !entries.is_empty() && entries.iter().all(is_text));
    let well_shaped = match field {
        "kind" | "config" => return Ok(()),
        "effect" => value.as_str().is_some_and(|effect| matches!(effect, "deny" | "ask" | "warn")),
        "pattern" | "name" => is_text(value),
        "first" => is_text(value) || is_list,
        _ => is_list,
    };
    if !well_shaped {
        return Err(format!("\"{field}\" must be {}", shape(field)));
    }
    let entries = strings(Some(value));
    if entries.len() > MAX_ENTRIES || entries.iter().any(|entry| entry.len() > MAX_ENTRY_BYTES) {
        return Err(format!(
            "\"{field}\" is too long: at most {MAX_ENTRIES} entries of {MAX_ENTRY_BYTES} bytes each"
        ));
    }
    if field == "paths" && entries.iter().all(|entry| entry.starts_with('!')) {
        return Err(
            "\"paths\" holds only exceptions: put the paths to cover before them, such as \"*\""
                .to_owned(),
        );
    }
    entries.iter().try_for_each(|entry| {
        check_entry(field, entry)
            .map_err(|problem| format!("\"{}\" in \"{field}\": {problem}", shorten(entry)))
    })
}

fn check_entry(field: &str, entry: &str) -> Result<(), String> {
    match field {
        "paths" => Pattern::check(entry),
        "tools" => fast_glob::validate(entry).map_err(|error| error.to_string()),
        "commands" | "first" => match crate::lone_command(entry) {
            Some(lone) if lone.stdin.is_none() => Ok(()),
            _ => Err("give only the first words of one command, with no wildcard, variable, pipe or `&&`; \
                list several commands separately"
                .to_owned()),
        },
        "pattern" => match compile(entry) {
            Ok(regex) if regex.is_match("") => Err("it matches empty text, so it would stop every write".to_owned()),
            Ok(_) => Ok(()),
            Err(error) => Err(format!(
                "{error}; look-around, backreferences and \\p classes are not supported (write a range such as [가-힣])"
            )),
        },
        _ => Ok(()),
    }
}
