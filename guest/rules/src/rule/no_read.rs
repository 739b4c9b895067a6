//! `no-read` stops a call that opens, searches or copies the given paths. Listing their names is allowed.

use super::field::PATHS;
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::Breach;
use crate::effects::Access;
use crate::judge::paths;
use crate::path::Paths;
use intent_review_words::tr;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct NoRead {
    paths: Paths,
}

impl RuleKind for NoRead {
    fn help() -> Help {
        Help {
            name: "no-read",
            fields: &[PATHS],
            brief: Some("paths"),
            example: Example::shell(r#"{"kind": "no-read", "paths": [".env"]}"#, "cat .env"),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let reads = case.effects.touches.iter().filter(|touch| touch.access == Access::Read);
        paths::touching(&self.paths, reads, case.site)
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::OutputFrom(&self.paths)
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        InGit::Nothing
    }

    fn needs(&self) -> Needs<'_> {
        Needs::default()
    }

    fn covers(&self) -> String {
        tr!("reading {}", self.paths)
    }

    fn remains(&self) -> String {
        format!(
            "You can still read other files; narrow a search so that it leaves out {}.",
            self.paths
        )
    }
}
