//! `read-only` stops every visible change: to files, the git repository, installed packages, settings and servers.

use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::analyse::programs::acts;
use crate::breach::{Breach, Deed};
use crate::effects::{Act, Fact};
use crate::judge::reach::Reach;
use intent_review_words::phrase;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ReadOnly {}

impl RuleKind for ReadOnly {
    fn help() -> Help {
        Help {
            name: "read-only",
            fields: &[],
            brief: Some("change nothing"),
            example: Example::shell(r#"{"kind": "read-only"}"#, "touch notes.md"),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let Case { effects, site, .. } = case;
        let changed = effects
            .changes_of_substance()
            .find(|touch| !touch.if_present && !Reach::new(touch, site).is_scratch());
        let noted = effects.notes.iter().find(|note| match &note.fact {
            Fact::Message(_) => false,
            Fact::Package { .. } => !note.fact.is_throwaway_install(site),
            Fact::Act(_) => true,
            Fact::Repository { folder, .. } => folder.starts_with('/') && !site.is_scratch(folder),
        });
        changed
            .map(|touch| Breach::touching(touch, touch.files.path().as_str(), site))
            .or_else(|| noted.map(Breach::noted))
            .or_else(|| {
                effects.runs.iter().filter(|run| !run.allowed).find_map(|run| {
                    // A script may well migrate a database or start a service in order to run its tests.
                    let counts = |act: &Act| {
                        !run.origin.is_in_script() || matches!(act, Act::Publishes | Act::Deploys)
                    };
                    Some(Breach::new(&run.origin, Deed::Does(acts::of(run, site).filter(counts)?)))
                })
            })
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::AnyChange
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        InGit::Anything
    }

    fn needs(&self) -> Needs<'_> {
        Needs::default()
    }

    fn covers(&self) -> String {
        phrase!("any change to files, the git repository, packages, settings or a server")
            .to_owned()
    }

    fn remains(&self) -> String {
        "You can still read, search, run tests and builds, and write temp files outside the project; \
         describe the change instead of making it.".to_owned()
    }
}
