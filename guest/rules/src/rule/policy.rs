//! `policy` leaves the verdict to a policy component that the user has installed.

use super::field::{Field, Holds};
use super::help::general_remains;
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::breach::Breach;
use crate::judge::within::Within;
use crate::{Call, Effects, Refusal, Site};
use intent_review_words::{mark, tr};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::borrow::Cow;

const NAME: Field = Field {
    name: "name",
    required: true,
    shape: mark!("shape" => "the name of an installed policy"),
    holds: Holds::Text(|_| Ok(())),
};

const CONFIG: Field = Field {
    name: "config",
    required: false,
    shape: mark!("shape" => "the policy's settings, as any JSON value"),
    holds: Holds::Other,
};

/// The policy that a rule names.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Policy {
    /// The name under which the user installed it.
    pub name: String,
    /// The settings that it is given. They are `{}` if the rule has none.
    pub config: Value,
    within: Within,
}

impl Policy {
    /// The part of a call that it must be asked about, if there is one.
    pub fn part_of<'e>(
        &self,
        call: &Call,
        effects: &'e Effects,
        site: &Site,
    ) -> Option<Cow<'e, Effects>> {
        if self.within.paths().is_none() {
            return Some(Cow::Borrowed(effects));
        }
        let mut part = self.within.part_of(call, effects, site)?;
        part.runs.retain(|run| !run.allowed);
        Some(Cow::Owned(part))
    }

    /// Text that differs between two rules unless they put the same question about a call.
    pub fn key(&self) -> String {
        let Self { name, config, within } = self;
        match within.paths() {
            Some(paths) => format!("{name} {config} in {paths}"),
            None => format!("{name} {config}"),
        }
    }
}

impl RuleKind for Policy {
    fn help() -> Help {
        Help {
            name: "policy",
            fields: &[NAME, CONFIG],
            brief: None,
            example: Example::shell(
                r#"{"kind": "policy", "name": "append-only"}"#,
                "rm migrations/1.sql",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        Ok(())
    }

    fn judge(&self, _: &Case) -> Option<Breach> {
        // Only the host can run a policy, so the caller asks it.
        None
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::NothingThatShows
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        InGit::Nothing
    }

    fn needs(&self) -> Needs<'_> {
        Needs { policy: Some(self), ..Needs::default() }
    }

    fn covers(&self) -> String {
        tr!("what the policy {} refuses", self.name)
    }

    fn remains(&self) -> String {
        general_remains()
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self { name: String::new(), config: Value::Object(Map::new()), within: Within::default() }
    }
}
