//! `command` stops a call that runs one of the given commands.

use super::field::COMMANDS;
use super::help::quoted;
use super::kind::{Case, Forbids, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::{Breach, Deed};
use crate::judge::command;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Command {
    commands: Vec<String>,
}

impl RuleKind for Command {
    fn help() -> Help {
        Help {
            name: "command",
            fields: &[COMMANDS],
            in_brief: true,
            example: Example::shell(
                r#"{"kind": "command", "commands": ["git push"]}"#,
                "git push origin main",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let (run, command) = *command::matching(&self.commands, case.effects).first()?;
        Some(Breach::new(&run.origin, Deed::Runs { command: command.to_owned() }))
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::Commands(&self.commands)
    }

    fn needs(&self) -> Needs<'_> {
        Needs::Nothing
    }

    fn covers(&self) -> String {
        format!("running {}", quoted(&self.commands, " or "))
    }

    fn remains(&self) -> String {
        "You can still run other commands, including the rest of this call.".to_owned()
    }
}
