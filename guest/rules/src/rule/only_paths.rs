//! `only-paths` stops a call that changes anything outside the given paths.

use super::field::PATHS;
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::Breach;
use crate::effects::{Act, Fact, Note};
use crate::judge::paths;
use crate::path::Paths;
use intent_review_words::tr;

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct OnlyPaths {
    paths: Paths,
}

impl RuleKind for OnlyPaths {
    fn help() -> Help {
        Help {
            name: "only-paths",
            fields: &[PATHS],
            brief: Some("paths"),
            example: Example::shell(
                r#"{"kind": "only-paths", "paths": ["src/"]}"#,
                "touch README.md",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let is_global = |note: &&Note| matches!(note.fact, Fact::Act(Act::InstallsGlobally));
        let installed = || case.effects.notes.iter().find(is_global).map(Breach::noted);
        paths::straying(&self.paths, case.effects, case.site).or_else(installed)
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::ChangesOutside(&self.paths)
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        InGit::Nothing
    }

    fn needs(&self) -> Needs<'_> {
        Needs::default()
    }

    fn covers(&self) -> String {
        tr!("changes outside {}", self.paths)
    }

    fn remains(&self) -> String {
        format!("You can still change {}, read anything, and run tests and builds.", self.paths)
    }
}
