//! A rule is the part of a constraint that can be checked, such as `{"kind": "command", "commands": ["git push"]}`.
//!
//! Each kind of rule has one file in this folder and one line in the list below.

mod field;
mod help;
mod kind;
mod read;

pub use field::Field;
pub use help::{Example, Help, kinds, kinds_summary};
pub(crate) use kind::Forbids;
pub use policy::Policy;

use crate::breach::Breach;
use crate::{Call, Effects, Refusal, Site};
use field::Holds;
use kind::{Case, Needs, RuleKind, register};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

// Messages list the kinds in this order.
register! {
    read_only::ReadOnly,
    protect_path::ProtectPath,
    only_paths::OnlyPaths,
    no_read::NoRead,
    command::Command,
    no_new_deps::NoNewDeps,
    tool::Tool,
    content::Content,
    require_before::RequireBefore,
    policy::Policy,
}

/// What happens to a call that breaks a rule. The mildest comes first. A rule stores it in the field `effect`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warn,
    Ask,
    #[default]
    Deny,
}

impl Severity {
    /// The word that a rule stores.
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// One rule. It is serialized exactly as it was read, so fields that a later version added are not lost.
///
/// [`Rule::parse`] reads a new rule and refuses a faulty one. Deserializing reads a stored rule and accepts every
/// JSON object: it ignores what it does not understand, and a rule of an unknown kind stops nothing.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Map<String, Value>")]
pub struct Rule {
    raw: Map<String, Value>,
    kind: Kind,
    severity: Severity,
}

impl From<Map<String, Value>> for Rule {
    fn from(raw: Map<String, Value>) -> Self {
        read::stored(raw)
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.raw.serialize(serializer)
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl Rule {
    /// Reads a rule that someone has just written, and checks every field.
    pub fn parse(value: &Value) -> Result<Self, Refusal> {
        read::new(value)
    }

    /// The name of the rule's kind as it is stored, such as `protect-path`.
    pub fn name(&self) -> &str {
        read::name(&self.raw)
    }

    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Whether this version knows the rule's kind. If it does not, the rule stops nothing.
    pub fn is_known(&self) -> bool {
        self.kind.known().is_some()
    }

    /// Says how a call breaks this rule, if it does. `satisfied` lists the commands from [`Self::first`] that have
    /// succeeded since the last edit.
    ///
    /// A `policy` rule always passes here, because the caller must ask its [`Self::policy`].
    pub fn judge(
        &self,
        call: &Call,
        effects: &Effects,
        site: &Site,
        satisfied: &[String],
    ) -> Option<Breach> {
        self.kind.known()?.judge(&Case { call, effects, site, satisfied })
    }

    /// A short phrase for what the rule stops, such as "reading .env".
    pub fn covers(&self) -> String {
        self.kind.known().map_or_else(|| help::unknown_covers(self.name()), RuleKind::covers)
    }

    /// One sentence that tells the model what it can still do after a denial.
    pub fn remains(&self) -> String {
        self.kind.known().map_or_else(help::general_remains, RuleKind::remains)
    }

    /// The policy that the caller must ask about each call.
    pub fn policy(&self) -> Option<&Policy> {
        if let Needs::Policy(policy) = self.needs() { Some(policy) } else { None }
    }

    /// The commands whose success the caller must remember, and pass to [`Self::judge`].
    pub fn first(&self) -> &[String] {
        if let Needs::Successes(commands) = self.needs() { commands } else { &[] }
    }

    /// Whether the rule forbids every change, so that the agent should be given no work that makes one.
    pub fn forbids_all_changes(&self) -> bool {
        matches!(self.forbids(), Forbids::AnyChange)
    }

    /// The rule's path patterns that match nothing on disk. If the disk does not answer, there are none.
    pub fn unmatched_paths(&self, site: &Site) -> Vec<String> {
        let values = self.path_fields().filter_map(|field| self.raw.get(field.name));
        let unmatched = |written: &&str| field::is_unmatched(written, site);
        values.flat_map(field::texts).filter(unmatched).map(str::to_owned).collect()
    }

    /// The same rule, with each absolute path inside the project made relative to the project's root.
    pub fn relative_to(mut self, site: &Site) -> Self {
        for field in self.path_fields() {
            for entry in
                self.raw.get_mut(field.name).and_then(Value::as_array_mut).into_iter().flatten()
            {
                if let Value::String(written) = entry {
                    *written = field::project_relative(written, site);
                }
            }
        }
        Self::from(self.raw)
    }

    pub(crate) fn forbids(&self) -> Forbids<'_> {
        self.kind.known().map_or(Forbids::NothingThatShows, RuleKind::forbids)
    }

    fn needs(&self) -> Needs<'_> {
        self.kind.known().map_or(Needs::Nothing, RuleKind::needs)
    }

    fn path_fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        let fields = kind::find(self.name()).map_or(&[][..], |entry| (entry.help)().fields);
        fields.iter().filter(|field| matches!(field.holds, Holds::Paths))
    }
}
