//! Works out which commands have certainly succeeded at each point in a call, with no edit since.

use super::command::{Pattern, may_run};
use crate::effects::{Proof, Run};
use crate::{Effects, Site};
use std::collections::BTreeSet;

/// Where some required commands succeed within one call, and where the call edits files.
pub struct Successes<'r> {
    required: Vec<(&'r String, Vec<Option<usize>>)>,
    last_edits: Vec<Option<usize>>,
}

impl<'r> Successes<'r> {
    pub fn new(required: &'r [String], effects: &Effects, site: &Site) -> Self {
        let required = required.iter().map(|first| (first, latest_successes(effects, first)));
        Self { required: required.collect(), last_edits: last_edits(effects, site) }
    }

    /// A required command that has not succeeded between the last edit and `run`. `satisfied` lists those that had
    /// succeeded before the call began.
    pub fn missing_before(&self, run: &Run, satisfied: &[String]) -> Option<&'r str> {
        let last_edit = self
            .last_edits
            .get(run.origin.step)
            .or(self.last_edits.last())
            .and_then(Option::as_ref);
        let (missing, _) = self.required.iter().find(|(first, successes)| {
            let earlier = last_edit.is_none() && satisfied.contains(first);
            !earlier && !is_fresh(successes, run.after, last_edit)
        })?;
        Some(missing)
    }
}

/// Whether this call's success shows that `first` succeeded after the call's last edit.
pub fn proves(effects: &Effects, first: &str, site: &Site) -> bool {
    let is_after_edits = |step| effects.edit_steps(site).iter().all(|edit| *edit <= step);
    proven_at(effects, first).is_some_and(is_after_edits)
}

/// The latest step at which `first` has succeeded, if the whole call has.
pub fn proven_at(effects: &Effects, first: &str) -> Option<usize> {
    *latest_successes(effects, first).get(effects.proof?)?
}

/// The latest step at which `first` runs, whatever its result.
pub fn run_at(effects: &Effects, first: &str) -> Option<usize> {
    latest_successes(effects, first).into_iter().flatten().max()
}

/// The steps that run `first`, or that are reached only once it has succeeded.
pub fn steps_after(effects: &Effects, first: &str) -> BTreeSet<usize> {
    let runs = effects.runs.iter().zip(latest_successes(effects, first));
    runs.filter(|(_, success)| success.is_some()).map(|(run, _)| run.origin.step).collect()
}

/// For each step of the call, the step of the latest edit before it. The list ends one step after the last edit.
fn last_edits(effects: &Effects, site: &Site) -> Vec<Option<usize>> {
    let edits = effects.edit_steps(site);
    let mut latest = vec![None; edits.iter().max().map_or(0, |last| last + 2)];
    for step in edits {
        if let Some(next) = latest.get_mut(step + 1) {
            *next = Some(step);
        }
    }
    let mut carried = None;
    for edit in &mut latest {
        carried = edit.or(carried);
        *edit = carried;
    }
    latest
}

/// For each run, the latest step at which `first` has certainly succeeded if that run succeeds.
fn latest_successes(effects: &Effects, first: &str) -> Vec<Option<usize>> {
    let (command, mut steps) =
        (may_run(effects, first).then(|| Pattern::parse(first)).flatten(), Vec::new());
    for run in &effects.runs {
        let only_lists = run.words.iter().any(|word| {
            matches!(
                word.text.as_str(),
                "--collect-only"
                    | "--no-run"
                    | "--listTests"
                    | "--dry-run"
                    | "--help"
                    | "--version"
            ) && !first.contains(&word.text)
        });
        let own = command
            .as_ref()
            .filter(|command| !only_lists && command.matches(run))
            .map(|_| run.origin.step);
        steps.push(own.or_else(|| *steps.get(run.after?)?));
    }
    steps
}

fn is_fresh(successes: &[Option<usize>], proof: Proof, last_edit: Option<&usize>) -> bool {
    proof
        .and_then(|run| *successes.get(run)?)
        .is_some_and(|step| last_edit.is_none_or(|edit| *edit <= step))
}
