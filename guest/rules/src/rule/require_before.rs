//! `require-before` stops the given commands until every command in `first` has succeeded since the last edit.

use super::field::{COMMANDS, Field, Holds, OneOrMore, one_command};
use super::help::quoted;
use super::kind::{Case, Forbids, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::{Breach, Deed};
use crate::judge::command;
use crate::judge::success::Successes;
use serde::Deserialize;

const FIRST: Field = Field {
    name: "first",
    required: true,
    shape: r#"a command or a list of commands, such as "npm test""#,
    hint: "",
    holds: Holds::Text(one_command),
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct RequireBefore {
    commands: Vec<String>,
    first: OneOrMore,
}

impl RuleKind for RequireBefore {
    fn help() -> Help {
        Help {
            name: "require-before",
            fields: &[COMMANDS, FIRST],
            in_brief: true,
            example: Example::shell(
                r#"{"kind": "require-before", "commands": ["git commit"], "first": "npm test"}"#,
                "npm test; git commit -m fix",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let guarded = command::matching(&self.commands, case.effects);
        if guarded.is_empty() {
            return None;
        }
        let successes = Successes::new(self.first.as_slice(), case.effects, case.site);
        guarded.into_iter().find_map(|(run, command)| {
            let missing = successes.missing_before(run, case.satisfied)?.to_owned();
            Some(Breach::new(
                &run.origin,
                Deed::RunsTooEarly { command: command.to_owned(), missing },
            ))
        })
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::NothingThatShows
    }

    fn needs(&self) -> Needs<'_> {
        Needs::Successes(self.first.as_slice())
    }

    fn covers(&self) -> String {
        format!(
            "running {} before {} has passed since the last edit",
            quoted(&self.commands, " or "),
            quoted(self.first.as_slice(), " and ")
        )
    }

    fn remains(&self) -> String {
        format!(
            "Run {} first, unpiped so that its exit status shows, and retry once it passes with no edit since.",
            quoted(self.first.as_slice(), " and ")
        )
    }
}
