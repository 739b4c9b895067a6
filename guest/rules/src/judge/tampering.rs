//! The one rule that always holds: the agent leaves intent-review's own state and the user's commands alone.

use crate::analyse::programs::{canonical, sorted};
use crate::breach::{Breach, Deed};
use crate::effects::{Access, Run};
use crate::path::{self, glob};
use crate::{Effects, Site};

const STATE_FOLDER: &str = ".intent-review";

/// The user's own subcommands, each with the verbs that are theirs; none means all of it.
const USERS_OWN: &[(&[&str], &[&str])] = &[
    (
        &[
            "approve", "pause", "resume", "trust", "restore", "gc", "init", "update", "remove",
            "hook", "tasks",
        ],
        &[],
    ),
    (&["constraint"], &["add", "remove", "pin", "keep", "undo"]),
    (&["policy"], &["add", "remove"]),
    (&["task"], &["done", "answer", "choose", "decline"]),
    (&["duty"], &["add", "snooze", "remove"]),
];

impl Effects {
    /// Finds a change to `.intent-review/`, or a subcommand that only the user may run. It asks the disk nothing.
    pub fn tampering(&self, site: &Site) -> Option<Breach> {
        let names_state =
            |name: &str| name.starts_with(".i") && glob::name_matches(name, STATE_FOLDER);
        let changed = self.changes().find(|touch| {
            let path = &touch.files.text;
            touch.access != Access::MakeFolder
                && path::segments(path).any(names_state)
                && !site.is_scratch(path)
        });
        let changed = changed.map(|touch| Breach::touching(touch, &touch.files.text, site));
        changed.or_else(|| self.runs.iter().find_map(users_own))
    }
}

fn users_own(run: &Run) -> Option<Breach> {
    let (_, words) =
        run.words.split_first().filter(|(name, _)| canonical(&name.text) == "intent-review")?;
    let args = sorted("intent-review", words).filter(|args| !args.has(&["--help", "-h"]))?;
    let (command, verb) = (args.operand(0), args.operand(1));
    let (_, verbs) = USERS_OWN.iter().find(|(names, verbs)| {
        names.contains(&command) && (verbs.is_empty() || verbs.contains(&verb))
    })?;
    let shown = if verbs.is_empty() { command.to_owned() } else { format!("{command} {verb}") };
    Some(Breach::new(&run.origin, Deed::RunsUsersCommand { command: shown }))
}
