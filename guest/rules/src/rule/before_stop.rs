//! `before-stop` sends the agent back at the end of a turn, if it has changed files and has not yet run the given
//! commands or changed the given paths too.

use super::field::{Field, OneOrMore, PATHS};
use super::help::quoted;
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::require_before::FIRST;
use super::{Example, Help};
use crate::breach::Breach;
use crate::effects::{Touch, is_source};
use crate::judge::within::Within;
use crate::judge::{paths, success};
use crate::path::Paths;
use crate::{Effects, Refusal, Site};
use intent_review_words::{phrase, tr};
use serde::{Deserialize, Serialize};

pub(super) const CHANGED: Field = Field { name: "changed", required: false, ..PATHS };

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct BeforeStop {
    run: OneOrMore,
    changed: Paths,
    when: Paths,
    within: Within,
}

/// How far the agent has got with one rule in this turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Owed {
    /// The first file whose change calls for the rule.
    cause: Option<String>,
    /// The entries of `run` that have succeeded since the last such change.
    passed: Vec<String>,
    /// The entries of `run` that have run since, and are not known to have succeeded.
    unproven: Vec<String>,
    /// The entries of `changed` that have.
    changed: Vec<String>,
    /// The agent has worked where a rule on its reply is confined to.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_worked_within: bool,
}

/// The files that were found changed after a call.
#[derive(Clone, Copy, Default)]
pub struct Found<'a> {
    pub files: &'a [&'a str],
    /// The whole project was compared, so a write that the call only seems to make has not happened.
    pub is_complete: bool,
}

/// What the agent has left undone.
#[derive(Clone, Debug)]
pub struct Unmet {
    pub cause: String,
    pub not_run: Vec<String>,
    pub not_passed: Vec<String>,
    pub not_changed: Vec<String>,
}

impl BeforeStop {
    /// Takes in a call that has run. `succeeded` is `None` if the harness does not say. Returns a command that has
    /// then had to be taken on trust.
    pub fn after_call(
        &self,
        owed: &mut Owed,
        effects: &Effects,
        succeeded: Option<bool>,
        seen: Found,
        site: &Site,
    ) -> Option<&str> {
        // A sweep may change nothing, so it counts only by what was seen.
        let edits: Vec<&Touch> = effects.edits(site).filter(|touch| touch.is_exact()).collect();
        let shown = |touch: &Touch| site.relative(touch.files.path().as_str());
        let is_cause = |touch: &&&Touch| match self.when.is_empty() {
            true => site
                .disk
                .locate(touch.files.path().as_str())
                .map_or(shown(touch).is_some(), |place| place.root.is_some()),
            false => paths::concerns(&self.when, touch, site),
        };
        let is_refuted = |touch: &Touch| {
            seen.is_complete
                && shown(touch).is_some_and(|path| {
                    !seen.files.iter().any(|file| site.casing().within(&path, file).is_some())
                })
        };
        let mut last_change = None;
        let causes = edits.iter().filter(|touch| !is_refuted(touch)).filter(is_cause);
        for touch in causes.filter(|touch| self.within.is_reached_by(touch, site)) {
            owed.begin(&shown(touch).unwrap_or_else(|| touch.files.path().as_str().to_owned()));
            last_change = last_change.max(Some(touch.origin.step));
        }
        self.note_changed(owed, |paths| {
            edits.iter().any(|touch| paths::concerns(paths, touch, site))
        });

        let is_named =
            |path: &&str| edits.iter().any(|touch| shown(touch).as_deref() == Some(path));
        let unnamed: Vec<&str> =
            seen.files.iter().copied().filter(|path| !is_named(path)).collect();
        let last_known_change = last_change;
        if self.after_changes(owed, &unnamed, site) {
            // Nothing tells which command changed them, so it is taken to be the last that could have.
            let opaque = effects.runs.iter().filter(|run| run.opaque).map(|run| run.origin.step);
            let sweeps =
                effects.changes().filter(|touch| !touch.is_exact()).map(|touch| touch.origin.step);
            last_change = last_change.max(opaque.chain(sweeps).max());
        }

        let mut on_trust = None;
        for command in self.run.as_slice().iter().filter(|_| owed.cause.is_some()) {
            let is_fresh = |step: Option<usize>| step.is_some() && step >= last_change;
            let step = success::run_at(effects, command);
            if !is_fresh(step) {
                // It may have run after the change all the same.
                owed.unproven
                    .extend((step.is_some() && step >= last_known_change).then(|| command.clone()));
                continue;
            }
            let is_proven = is_fresh(success::proven_at(effects, command));
            if !is_proven && succeeded.is_some() && owed.passed.contains(command) {
                continue;
            }
            owed.passed.retain(|other| other != command);
            owed.unproven.retain(|other| other != command);
            let has_passed = succeeded.is_none_or(|succeeded| succeeded && is_proven);
            if has_passed { &mut owed.passed } else { &mut owed.unproven }.push(command.clone());
            on_trust = on_trust.or(succeeded.is_none().then_some(command.as_str()));
        }
        on_trust
    }

    /// Takes in files that the agent has changed. Returns whether one of them calls for the rule.
    pub fn after_changes(&self, owed: &mut Owed, files: &[&str], site: &Site) -> bool {
        self.note_changed(owed, |paths| {
            let places = paths.places(site);
            files.iter().any(|file| places.matches(file))
        });
        let when = self.when.places(site);
        let is_cause = |file: &&&str| match self.when.is_empty() {
            true => is_source(site.root_path().resolve(file).as_str(), site),
            false => when.matches(file),
        };
        let within = self.within.places(site);
        let mut own = files.iter().filter(|file| within.as_ref().is_none_or(|it| it.matches(file)));
        own.find(is_cause).map(|file| owed.begin(file)).is_some()
    }

    pub fn unmet(&self, owed: &Owed) -> Option<Unmet> {
        let due = self.run.as_slice().iter().filter(|command| !owed.passed.contains(command));
        let (not_passed, not_run): (Vec<_>, Vec<_>) =
            due.cloned().partition(|command| owed.unproven.contains(command));
        let not_changed: Vec<String> =
            self.to_change().filter(|path| !owed.changed.contains(path)).cloned().collect();
        let is_met = not_run.is_empty() && not_passed.is_empty() && not_changed.is_empty();
        Some(Unmet {
            cause: owed.cause.clone().filter(|_| !is_met)?,
            not_run,
            not_passed,
            not_changed,
        })
    }

    pub(crate) fn paths(&self) -> [&Paths; 2] {
        [&self.when, &self.changed]
    }

    fn to_change(&self) -> impl Iterator<Item = &String> {
        self.changed.written().iter().filter(|path| !path.starts_with('!'))
    }

    /// `has_changed` is asked about each entry of `changed`, together with the exceptions.
    fn note_changed(&self, owed: &mut Owed, has_changed: impl Fn(&Paths) -> bool) {
        let exceptions = self.changed.written().iter().filter(|path| path.starts_with('!'));
        for path in self.to_change() {
            let own: Vec<String> =
                std::iter::once(path).chain(exceptions.clone()).cloned().collect();
            if !owed.changed.contains(path) && has_changed(&own.into()) {
                owed.changed.push(path.clone());
            }
        }
    }
}

impl Owed {
    fn begin(&mut self, file: &str) {
        self.cause.get_or_insert_with(|| file.to_owned());
        self.passed.clear();
        self.unproven.clear();
    }
}

impl RuleKind for BeforeStop {
    fn help() -> Help {
        Help {
            name: "before-stop",
            fields: &[
                Field { name: "run", required: false, ..FIRST },
                CHANGED,
                Field { name: "when", required: false, ..PATHS },
            ],
            brief: Some(
                "run (commands that must pass) or changed (paths), due once you edit when? (paths)",
            ),
            example: Example::shell(
                r#"{"kind": "before-stop", "run": ["npm test"]}"#,
                "touch app.js",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        if self.run.as_slice().is_empty() && self.changed.is_empty() {
            return Err(Refusal::NeedsOneOf { kind: "before-stop", fields: &["run", "changed"] });
        }
        Ok(())
    }

    fn judge(&self, _: &Case) -> Option<Breach> {
        // No call breaks it. Only stopping does.
        None
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::NothingThatShows
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        InGit::Nothing
    }

    fn needs(&self) -> Needs<'_> {
        Needs { before_stop: Some(self), ..Needs::default() }
    }

    fn covers(&self) -> String {
        let due = [
            (!self.run.as_slice().is_empty())
                .then(|| tr!("passing {}", quoted(self.run.as_slice(), phrase!(" and ")))),
            (!self.changed.is_empty()).then(|| tr!("changing {}", self.changed)),
        ];
        let due = due.into_iter().flatten().collect::<Vec<_>>().join(phrase!(" and "));
        match self.when.is_empty() {
            true => tr!("finishing without {due} after an edit"),
            false => tr!("finishing without {due} after an edit of {}", self.when),
        }
    }

    fn remains(&self) -> String {
        "Do that now. If it cannot be done, tell the user why.".to_owned()
    }
}
