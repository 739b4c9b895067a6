//! `require-before` stops the given commands, or writes to the given paths, until every command in `first` has succeeded.
//!
//! For a command, that must be since the last edit. For a path it need only be in this turn, because otherwise each edit
//! of a file would call for a new backup.

use super::field::{COMMANDS, Field, Holds, OneOrMore, PATHS};
use super::help::quoted;
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::{Breach, Deed};
use crate::judge::success::{self, Successes};
use crate::judge::{command, paths};
use crate::path::Paths;
use intent_review_words::{mark, phrase, tr};
use serde::Deserialize;

pub(super) const FIRST: Field = Field {
    name: "first",
    required: true,
    shape: mark!("shape" => r#"a command or a list of commands, such as "npm test""#),
    holds: Holds::Commands,
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct RequireBefore {
    commands: Vec<String>,
    paths: Paths,
    first: OneOrMore,
}

impl RequireBefore {
    fn early_command(&self, case: &Case) -> Option<Breach> {
        let runs = case.effects.runs.iter().zip(command::forbidding(&self.commands, case.effects));
        let guarded: Vec<_> = runs
            .filter_map(|(run, command)| Some((run, command.filter(|_| !run.allowed)?)))
            .collect();
        if guarded.is_empty() {
            return None;
        }
        let successes = Successes::new(self.first.as_slice(), case.effects, case.site);
        guarded.into_iter().find_map(|(run, command)| {
            let missing = successes.missing_before(run, case.passed.since_edit)?.to_owned();
            Some(Breach::new(
                &run.origin,
                Deed::RunsTooEarly { command: command.to_owned(), missing },
            ))
        })
    }

    fn early_write(&self, case: &Case) -> Option<Breach> {
        let Case { effects, site, passed, .. } = case;
        let due = self
            .first
            .as_slice()
            .iter()
            .filter(|first| !self.paths.is_empty() && !passed.in_turn.contains(first));
        due.into_iter().find_map(|first| {
            let prepared = success::steps_after(effects, first);
            let early = effects.changes().filter(|touch| !prepared.contains(&touch.origin.step));
            let (touch, path) = paths::reaching(&self.paths, early, site)?;
            Some(Breach::new(
                &touch.origin,
                Deed::WritesTooEarly { files: site.target(&path), missing: first.clone() },
            ))
        })
    }
}

impl RuleKind for RequireBefore {
    fn help() -> Help {
        Help {
            name: "require-before",
            fields: &[
                Field { required: false, ..COMMANDS },
                Field { required: false, ..PATHS },
                FIRST,
            ],
            brief: Some("first (a command) must pass before commands, or before writing paths"),
            example: Example::shell(
                r#"{"kind": "require-before", "commands": ["git commit"], "first": "npm test"}"#,
                "npm test; git commit -m fix",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        if self.commands.is_empty() && self.paths.is_empty() {
            return Err(Refusal::NeedsOneOf {
                kind: "require-before",
                fields: &["commands", "paths"],
            });
        }
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        self.early_command(case).or_else(|| self.early_write(case))
    }

    fn forbids(&self) -> Forbids<'_> {
        match self.paths.is_empty() {
            true => Forbids::NothingThatShows,
            false => Forbids::UnpreparedChangesTo(&self.paths),
        }
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        InGit::Nothing
    }

    fn needs(&self) -> Needs<'_> {
        let first = |is_unused: bool| if is_unused { &[][..] } else { self.first.as_slice() };
        Needs {
            successes: first(self.commands.is_empty()),
            preparations: first(self.paths.is_empty()),
            ..Needs::default()
        }
    }

    fn covers(&self) -> String {
        let (commands, first) = (
            quoted(&self.commands, phrase!(" or ")),
            quoted(self.first.as_slice(), phrase!(" and ")),
        );
        let parts = [
            (!commands.is_empty())
                .then(|| tr!("running {commands} before {first} has passed since the last edit")),
            (!self.paths.is_empty())
                .then(|| tr!("changes to {} before {first} has passed in that turn", self.paths)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(phrase!(", and "))
    }

    fn remains(&self) -> String {
        let fresh = if self.commands.is_empty() { "" } else { " with no edit since" };
        format!(
            "Run {} first, unpiped so that its exit status shows, and retry once it passes{fresh}.",
            quoted(self.first.as_slice(), " and ")
        )
    }
}
