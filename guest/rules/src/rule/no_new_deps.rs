//! `no-new-deps` stops a call that installs a new package by name, or adds one to a manifest.

use super::field::{Field, Holds, name_glob};
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::{Breach, Deed};
use crate::effects::Fact;
use crate::manifest;
use crate::path::glob;
use intent_review_words::{mark, phrase, tr};
use serde::Deserialize;

const EXCEPT: Field = Field {
    name: "except",
    required: false,
    shape: mark!("shape" => r#"a list of one or more packages, such as ["pandas", "@types/*"]"#),
    holds: Holds::Text(name_glob),
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct NoNewDeps {
    except: Vec<String>,
}

/// Whether a package is among the exceptions. A version or an extra after an exception's name is ignored.
pub(crate) fn is_excepted(package: &str, except: &[String]) -> bool {
    except.iter().any(|written| {
        let ends_name = |(at, c): &(usize, char)| *at > 0 && "=<>~![@ ".contains(*c);
        let written = written.trim();
        let name = written
            .split_at(written.char_indices().find(ends_name).map_or(written.len(), |(at, _)| at))
            .0;
        glob::name_matches(&manifest::key(name), &manifest::key(package))
    })
}

impl RuleKind for NoNewDeps {
    fn help() -> Help {
        Help {
            name: "no-new-deps",
            fields: &[EXCEPT],
            brief: Some("except? (packages)"),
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
                    && !is_excepted(name, &self.except)
                    && !manifest::declares(site, folder, manifests, name)
            }
            Fact::Message(_) | Fact::Repository { .. } | Fact::Act(_) => false,
        });
        installed.map(Breach::noted).or_else(|| {
            effects
                .changes()
                .filter(|touch| !site.is_scratch(touch.files.path().as_str()))
                .find_map(|touch| {
                    let name = manifest::added(touch, Some(site))
                        .into_iter()
                        .find(|name| !is_excepted(name, &self.except))?;
                    let manifest = Some(site.target(touch.files.path().as_str()));
                    Some(Breach::new(&touch.origin, Deed::AddsPackage { name, manifest }))
                })
        })
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::NewPackages { except: &self.except }
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        InGit::Nothing
    }

    fn needs(&self) -> Needs<'_> {
        Needs::default()
    }

    fn covers(&self) -> String {
        match self.except.is_empty() {
            true => phrase!("adding a package").to_owned(),
            false => tr!("adding a package other than {}", self.except.join(", ")),
        }
    }

    fn remains(&self) -> String {
        "You can still use the standard library, and install or update the packages that the project \
         already declares.".to_owned()
    }
}
