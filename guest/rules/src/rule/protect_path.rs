//! `protect-path` stops a call that writes, moves or removes the given paths.

use super::field::{PATHS, Paths};
use super::kind::{Case, Forbids, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::Breach;
use crate::judge::paths;

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ProtectPath {
    paths: Paths,
}

impl RuleKind for ProtectPath {
    fn help() -> Help {
        Help {
            name: "protect-path",
            fields: &[PATHS],
            in_brief: true,
            example: Example::shell(
                r#"{"kind": "protect-path", "paths": ["data/orders.csv"]}"#,
                "rm -r data",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        paths::touching(&self.paths.at(case.site), case.effects.changes(), case.site)
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::ChangesTo(&self.paths)
    }

    fn needs(&self) -> Needs<'_> {
        Needs::Nothing
    }

    fn covers(&self) -> String {
        format!("writing, moving or removing {}", self.paths)
    }

    fn remains(&self) -> String {
        format!("You can still read or copy {}, and write to any other path.", self.paths)
    }
}
