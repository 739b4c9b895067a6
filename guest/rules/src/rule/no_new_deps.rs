//! `no-new-deps` stops a call that installs a new package by name, or adds one to a manifest.

use super::kind::{Case, Forbids, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::{Breach, Deed};
use crate::effects::Fact;
use crate::manifest;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct NoNewDeps {}

impl RuleKind for NoNewDeps {
    fn help() -> Help {
        Help {
            name: "no-new-deps",
            fields: &[],
            in_brief: true,
            example: Example::shell(r#"{"kind": "no-new-deps"}"#, "npm install zod"),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let Case { effects, site, .. } = case;
        let installed = effects.notes.iter().find(|note| match &note.fact {
            Fact::Package { name, folder, manifests } => {
                !note.fact.is_throwaway_install(site)
                    && !manifest::declares(site, folder, manifests, name)
            }
            Fact::Message(_) | Fact::Repository { .. } | Fact::Uninstall => false,
        });
        installed.map(Breach::noted).or_else(|| {
            effects
                .changes()
                .filter(|touch| !site.is_scratch(touch.files.path().as_str()))
                .find_map(|touch| {
                    let name = manifest::added(touch, Some(site)).into_iter().next()?;
                    let manifest = Some(site.target(touch.files.path().as_str()));
                    Some(Breach::new(&touch.origin, Deed::AddsPackage { name, manifest }))
                })
        })
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::NewPackages
    }

    fn needs(&self) -> Needs<'_> {
        Needs::Nothing
    }

    fn covers(&self) -> String {
        "adding a package, by a command or in a manifest".to_owned()
    }

    fn remains(&self) -> String {
        "You can still use the standard library, and install or update the packages that the project \
         already declares.".to_owned()
    }
}
