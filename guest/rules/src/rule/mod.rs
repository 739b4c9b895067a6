//! A rule is the part of a constraint that can be checked, such as `{"kind": "command", "commands": ["git push"]}`.
//!
//! Each kind of rule has one file in this folder and one line in the list below.

mod confine;
mod correct;
mod dud;
mod examples;
mod field;
mod help;
mod kind;
mod read;

pub use before_stop::{BeforeStop, Found, Owed, Unmet};
pub use content::Content;
pub use correct::Correction;
pub use examples::Expected;
pub use field::Field;
pub use help::{Example, Help, kinds, kinds_summary, manual};
pub use kind::Passed;
pub(crate) use kind::{Forbids, InGit};
pub(crate) use no_new_deps::is_excepted;
pub use policy::Policy;

use crate::breach::Breach;
use crate::judge::within::Within;
use crate::path::{Unmatched, project_relative};
use crate::{Call, Effects, Refusal, Site};
use field::Holds;
use intent_review_words::tr;
use kind::{Case, Needs, RuleKind, register};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};
use std::sync::Arc;

// Messages list the kinds in this order.
register! {
    read_only::ReadOnly,
    protect_path::ProtectPath,
    only_paths::OnlyPaths,
    no_read::NoRead,
    command::Command,
    branch::Branch,
    no_new_deps::NoNewDeps,
    tool::Tool,
    content::Content,
    require_before::RequireBefore,
    before_stop::BeforeStop,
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
    // These two are shared, because a decision copies every rule several times.
    raw: Arc<Map<String, Value>>,
    kind: Arc<Kind>,
    severity: Severity,
    pub(crate) within: Within,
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
    /// Reads a rule that someone has written, and checks the form of every field. Before a new rule is stored, its
    /// [`Self::dud`] and its [`Self::examples`] must be checked too.
    pub fn parse(value: &Value) -> Result<Self, Refusal> {
        read::new(value)
    }

    /// What a faulty rule was most likely meant to be.
    pub fn corrected(value: &Value) -> Correction {
        correct::rule(value)
    }

    /// The rule as it was written.
    pub fn to_value(&self) -> Value {
        Map::clone(&self.raw).into()
    }

    /// Says why an entry of the rule can never match, if one cannot. The first release stored such rules.
    pub fn dud(&self) -> Option<Refusal> {
        self.fields().find_map(|field| {
            let entries = field::texts(self.raw.get(field.name)?);
            entries.into_iter().find_map(|entry| {
                Some(field.refuse(entry, crate::Flaw::NeverMatches(field.dud(entry)?)))
            })
        })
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

    /// Says how a call breaks this rule, if it does.
    ///
    /// A `policy` rule always passes here, because the caller must ask its [`Self::policy`].
    pub fn judge(
        &self,
        call: &Call,
        effects: &Effects,
        site: &Site,
        passed: Passed,
    ) -> Option<Breach> {
        let kind = self.kind.known()?;
        // Most calls break nothing anywhere, and then the disk need not be asked what lies within.
        let breach = kind.judge(&Case { call, effects, site, passed })?;
        if self.within.paths().is_none() {
            return Some(breach);
        }
        kind.judge(&Case {
            call,
            effects: &self.within.part_of(call, effects, site)?,
            site,
            passed,
        })
    }

    /// A short phrase for what the rule stops, such as "reading .env".
    pub fn covers(&self) -> String {
        let Some(kind) = self.kind.known() else { return help::unknown_covers(self.name()) };
        let covers = kind.covers();
        match self.within.paths() {
            Some(_) if covers.contains(", ") => tr!("{covers}, in {}", self.within),
            Some(_) => tr!("{covers} in {}", self.within),
            None => covers,
        }
    }

    /// Tells the model what it can still do after a denial.
    pub fn remains(&self) -> String {
        let remains = self.kind.known().map_or_else(help::general_remains, RuleKind::remains);
        match self.within.paths() {
            Some(_) => format!("{remains} The rule applies only in {}.", self.within),
            None => remains,
        }
    }

    /// The policy that the caller must ask about each call.
    pub fn policy(&self) -> Option<&Policy> {
        self.needs().policy
    }

    /// The commands for [`Passed::since_edit`].
    pub fn first(&self) -> &[String] {
        self.needs().successes
    }

    /// The commands for [`Passed::in_turn`].
    pub fn preparations(&self) -> &[String] {
        self.needs().preparations
    }

    /// What the agent must do before it ends a turn.
    pub fn before_stop(&self) -> Option<&BeforeStop> {
        self.needs().before_stop
    }

    /// What the agent's reply must be held against.
    pub fn on_reply(&self) -> Option<&Content> {
        self.needs().reply
    }

    /// Takes in a call that has run, and the files that it changed, for [`Self::binds_reply`].
    pub fn note_work(&self, owed: &mut Owed, effects: &Effects, files: &[&str], site: &Site) {
        if let Some(within) = self.within.places(site).filter(|_| !owed.has_worked_within) {
            owed.has_worked_within = files.iter().any(|file| within.matches(file))
                || self.within.is_worked_in(effects, site);
        }
    }

    /// A reply has no place, so a confined rule binds it only in a turn in which the agent has worked within.
    pub fn binds_reply(&self, owed: Option<&Owed>) -> bool {
        self.within.paths().is_none() || owed.is_some_and(|owed| owed.has_worked_within)
    }

    /// Whether the rule stops no call, and is judged only when the agent ends a turn.
    pub fn is_judged_at_stop(&self) -> bool {
        self.before_stop().is_some() || self.on_reply().is_some_and(Content::is_only_on_reply)
    }

    /// Whether the rule forbids every change, so that the agent should be given no work that makes one.
    pub fn forbids_all_changes(&self) -> bool {
        matches!(self.forbids(), Forbids::AnyChange) && self.within.paths().is_none()
    }

    /// The rule's path patterns that match nothing on disk. If the disk does not answer, there are none.
    pub fn unmatched_paths(&self, site: &Site) -> Vec<Unmatched> {
        let values = self.path_fields().filter_map(|field| self.raw.get(field.name));
        let unmatched =
            values.flat_map(field::texts).filter_map(|written| Unmatched::find(written, site));
        // A rule against making files is meant for ones that are not there.
        let is_for_new_files =
            matches!(self.forbids(), Forbids::ChangesTo(_, acts) if acts.is_only_creating());
        unmatched.filter(|path| !is_for_new_files || path.nearest.is_some()).collect()
    }

    /// The same rule, with each absolute path inside the project made relative to the project's root.
    pub fn relative_to(self, site: &Site) -> Self {
        let (fields, mut raw) = (self.path_fields(), Arc::unwrap_or_clone(self.raw));
        for field in fields {
            for entry in raw.get_mut(field.name).and_then(Value::as_array_mut).into_iter().flatten()
            {
                if let Value::String(written) = entry {
                    *written = project_relative(written, site);
                }
            }
        }
        Self::from(raw)
    }

    pub(crate) fn is_on_tools(&self) -> bool {
        matches!(*self.kind, Kind::Tool(_))
    }

    pub(crate) fn forbids(&self) -> Forbids<'_> {
        self.kind.known().map_or(Forbids::NothingThatShows, RuleKind::forbids)
    }

    pub(crate) fn forbids_in_git(&self) -> InGit<'_> {
        self.kind.known().map_or(InGit::Nothing, RuleKind::forbids_in_git)
    }

    fn needs(&self) -> Needs<'_> {
        self.kind.known().map(RuleKind::needs).unwrap_or_default()
    }

    fn fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        kind::find(self.name()).map_or(&[][..], |entry| (entry.help)().fields).iter()
    }

    fn path_fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        self.fields().chain(field::COMMON).filter(|field| matches!(field.holds, Holds::Paths))
    }
}
