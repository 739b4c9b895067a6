//! `protect-path` stops a call that creates, modifies, deletes or commits the given paths.

use super::field::{Field, Holds, PATHS};
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::Breach;
use crate::effects::{Access, CACHES, Change, Spares, Touch};
use crate::judge::{paths, staging, untracked};
use crate::path::Paths;
use crate::{Harm, PlaceKind, Site};
use intent_review_words::{mark, phrase, tr};
use serde::Deserialize;

const ON: Field = Field {
    name: "on",
    required: false,
    shape: mark!("shape" => r#"a list of one or more of "create", "modify", "delete" and "commit""#),
    holds: Holds::Text(|_| Ok(())),
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ProtectPath {
    paths: Paths,
    on: Vec<Act>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Act {
    Create,
    Modify,
    Delete,
    Commit,
}

/// Which changes to a file are forbidden.
#[derive(Clone, Copy, PartialEq)]
pub struct Acts {
    create: bool,
    modify: bool,
    delete: bool,
}

impl Acts {
    const NONE: Self = Self { create: false, modify: false, delete: false };

    pub fn is_every_change(self) -> bool {
        self.create && self.modify && self.delete
    }

    pub fn is_only_creating(self) -> bool {
        self == Self { create: true, ..Self::NONE }
    }

    pub fn include(self, harm: &Harm) -> bool {
        match harm {
            Harm::Created => self.create,
            Harm::Deleted => self.delete,
            _ => self.modify,
        }
    }

    /// Whether the effect is certain to be one of these. The second judgement sees what an uncertain one did.
    fn are_done_by(self, touch: &Touch, site: &Site) -> bool {
        let files = &touch.files;
        match touch.access {
            _ if self.is_every_change() => true,
            Access::Read => false,
            Access::MakeFolder => self.create,
            Access::Remove => self.delete && !CACHES.contains(&files.path().name()),
            Access::Write if self.create == self.modify => self.create,
            Access::Write if !files.is_known() => false,
            // A glob stands for files that are there.
            Access::Write if files.is_wild() => self.modify,
            Access::Write => {
                match site.disk.locate(files.path().as_str()).map(|place| place.kind) {
                    Some(PlaceKind::Missing) => self.create,
                    Some(PlaceKind::File) => self.modify,
                    Some(PlaceKind::Folder) => self.modify && touch.is_reformatting(),
                    None => self.modify && replaces_text(touch),
                }
            }
        }
    }
}

fn replaces_text(touch: &Touch) -> bool {
    matches!(&touch.change, Some(Change::Hunks(hunks)) if hunks.iter().any(|hunk| !hunk.old.is_empty()))
}

impl ProtectPath {
    fn acts(&self) -> Acts {
        let has = |act| self.on.is_empty() || self.on.contains(&act);
        Acts { create: has(Act::Create), modify: has(Act::Modify), delete: has(Act::Delete) }
    }

    fn forbids_commits(&self) -> bool {
        self.on.contains(&Act::Commit)
    }
}

impl RuleKind for ProtectPath {
    fn help() -> Help {
        Help {
            name: "protect-path",
            fields: &[PATHS, ON],
            brief: Some(
                "paths, on? (any of create, modify, delete, commit; default all but commit)",
            ),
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
        let Case { effects, site, .. } = case;
        let acts = self.acts();
        let forbidden = effects.changes().filter(|touch| acts.are_done_by(touch, site));
        let (plain, cleaning): (Vec<_>, Vec<_>) =
            forbidden.partition(|touch| touch.spares == Spares::Nothing);
        let cleaned: Vec<Touch> = cleaning
            .iter()
            .flat_map(|touch| untracked::narrowed(touch, &self.paths, site))
            .collect();
        paths::touching(&self.paths, plain.into_iter().chain(&cleaned), site).or_else(|| {
            self.forbids_commits().then(|| staging::committing(&self.paths, effects, site))?
        })
    }

    fn forbids(&self) -> Forbids<'_> {
        match self.acts() {
            Acts::NONE => Forbids::NothingThatShows,
            acts => Forbids::ChangesTo(&self.paths, acts),
        }
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        if self.forbids_commits() { InGit::CommittedFiles(&self.paths) } else { InGit::Nothing }
    }

    fn needs(&self) -> Needs<'_> {
        Needs::default()
    }

    fn covers(&self) -> String {
        let (acts, paths) = (self.acts(), &self.paths);
        if acts.is_every_change() {
            return match self.forbids_commits() {
                true => tr!("changes to or commits of {paths}"),
                false => tr!("changes to {paths}"),
            };
        }
        let verbs = [
            (acts.create, phrase!("creating")),
            (acts.modify, phrase!("modifying")),
            (acts.delete, phrase!("deleting or moving")),
            (self.forbids_commits(), phrase!("committing")),
        ];
        let verbs: Vec<&str> =
            verbs.iter().filter(|(is_on, _)| *is_on).map(|(_, verb)| *verb).collect();
        tr!("verbs" => "{} {paths}", verbs.join(phrase!(" or ")))
    }

    fn remains(&self) -> String {
        let paths = &self.paths;
        match self.acts() {
            acts if acts.is_every_change() => {
                format!("You can still read or copy {paths}, and write to any other path.")
            }
            Acts::NONE => format!(
                "You can still commit other files: add them by name, and unstage {paths} with `git restore --staged`."
            ),
            _ => format!("You can still do anything but {}.", self.covers()),
        }
    }
}
