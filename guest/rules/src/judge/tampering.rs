//! The rule that is always on: the agent may not change intent-review's own files, or run the commands that are meant
//! for the user.

use super::reach::Reach;
use super::{cleaning, own_files};
use crate::analyse::programs::{canonical, sorted};
use crate::breach::{Breach, Deed};
use crate::effects::{Access, Machine, Run, Touch};
use crate::path::{self, AbsGlob, Casing};
use crate::{Effects, Site};

const STATE_FOLDER: &str = ".intent-review";

/// The subcommands that only the user may run. Each row holds some subcommands, and the verbs after them that are the
/// user's. A row with no verbs covers every use.
const USERS_OWN: &[(&[&str], &[&str])] = &[
    (
        &[
            "approve", "pause", "resume", "trust", "restore", "gc", "init", "update", "remove",
            "hook", "tasks", "accept", "answer", "adopt", "dismiss",
        ],
        &[],
    ),
    (&["constraint"], &["add", "edit", "remove", "pin", "keep", "undo"]),
    (&["policy"], &["add", "remove"]),
    (&["task"], &["done", "answer", "choose", "decline"]),
    (&["duty"], &["add", "snooze", "remove"]),
];

impl Effects {
    /// Finds a change to `.intent-review/` or to the user's standing rules, or a subcommand that only the user may run.
    /// It asks the disk only about a call that comes close.
    pub fn tampering(&self, site: &Site) -> Option<Breach> {
        let changed = self.changes().find(|touch| changes_state(touch, site));
        let changed =
            changed.map(|touch| Breach::touching(touch, touch.files.path().as_str(), site));
        let standing = || {
            self.changes().filter(|touch| touch.access != Access::MakeFolder).find_map(|touch| {
                Some(Breach::touching(touch, own_files::changed_by(touch, site)?.as_str(), site))
            })
        };
        let cleaned = || {
            let run = self.runs.iter().find(|run| cleaning::deletes(run, STATE_FOLDER, site))?;
            Some(Breach::new(&run.origin, Deed::CleansState))
        };
        changed.or_else(standing).or_else(cleaned).or_else(|| self.runs.iter().find_map(users_own))
    }
}

fn changes_state(touch: &Touch, site: &Site) -> bool {
    let AbsGlob { base, rest } = &touch.files.glob;
    let names_state = |casing: Casing| {
        // `rm -r .*` is not aimed at our folder, but `rm -r .intent*` is.
        let is_aimed = |segment: &str| {
            casing.key(segment).starts_with(".i") && casing.matches(segment, STATE_FOLDER)
        };
        let mut names = path::segments(base.as_str());
        (names.any(|name| casing.same(name, STATE_FOLDER)) || rest.segments().any(is_aimed))
            .then_some(())
    };
    // A symlink in a temp folder may lead to the project.
    let is_scratch =
        || site.is_scratch(touch.files.path().as_str()) && Reach::new(touch, site).is_scratch();
    touch.access != Access::MakeFolder
        && site.by_casing(base.as_str(), names_state).is_some()
        && !is_scratch()
}

fn users_own(run: &Run) -> Option<Breach> {
    let (_, words) = run.words.split_first().filter(|(name, _)| {
        canonical(&name.text) == "intent-review" && run.machine == Machine::This
    })?;
    let args = sorted("intent-review", words).filter(|args| !args.has(&["--help", "-h"]))?;
    let (command, verb) = (args.operand(0), args.operand(1));
    let (_, verbs) = USERS_OWN.iter().find(|(names, verbs)| {
        names.contains(&command) && (verbs.is_empty() || verbs.contains(&verb))
    })?;
    let shown = if verbs.is_empty() { command.to_owned() } else { format!("{command} {verb}") };
    Some(Breach::new(&run.origin, Deed::RunsUsersCommand { command: shown }))
}
