//! `command` stops a call that runs one of the given commands, or a command with the given text.

use super::field::{COMMANDS, Field, Holds, regex};
use super::help::quoted;
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::breach::{Breach, Deed};
use crate::effects::Run;
use crate::judge::command;
use crate::judge::search::Search;
use crate::text::readable;
use crate::{Effects, Refusal};
use intent_review_words::{mark, phrase, tr};
use serde::Deserialize;

pub(super) const MATCHING: Field = Field {
    name: "matching",
    required: false,
    shape: mark!("shape" => r#"a regular expression, such as "(?i)drop\s+table""#),
    holds: Holds::Text(regex),
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Command {
    commands: Vec<String>,
    unless: Vec<String>,
    matching: String,
}

impl Command {
    pub(crate) fn commands(&self) -> &[String] {
        &self.commands
    }

    /// Whether a call runs an exempt command other than git, which may then do in git what it likes.
    pub(crate) fn exempts_a_program_in(&self, effects: &Effects) -> bool {
        command::matching(&self.unless, effects).iter().any(|(run, _)| run.program != "git")
    }

    /// The first run that breaks the rule.
    pub(crate) fn broken_by(&self, effects: &Effects) -> Option<Breach> {
        let named = command::forbidding(&self.commands, effects);
        let is_for_any = self.commands.is_empty();
        if named.iter().all(Option::is_none) && !is_for_any {
            return None;
        }
        let exempt = command::with_what_they_start(&self.unless, effects);
        let is_excused = |at: usize, run: &Run| run.allowed || exempt.get(at) == Some(&true);
        let search = Search::new(&self.matching);
        let found = |run: &Run| {
            let text = command::text::of(run, is_for_any).filter(|_| !self.matching.is_empty())?;
            search.new_match(&text, "")
        };
        effects.runs.iter().zip(named).enumerate().find_map(|(at, (run, named))| {
            let deed = match named {
                _ if is_excused(at, run) => return None,
                Some(command) if self.matching.is_empty() => {
                    Deed::Runs { command: command.to_owned() }
                }
                Some(_) => Deed::RunsWithText { text: readable(&found(run)?) },
                // `sudo grep DROP x` has the text too, but it is the command inside that decides.
                None if is_for_any => {
                    let text = found(run)?;
                    let mut inner = command::text::handed_on(at, effects);
                    if inner.any(|inner| {
                        command::text::of(inner, false).is_some_and(|own| own.contains(&text))
                    }) {
                        return None;
                    }
                    Deed::RunsWithText { text: readable(&text) }
                }
                None => return None,
            };
            Some(Breach::new(&run.origin, deed))
        })
    }
}

impl RuleKind for Command {
    fn help() -> Help {
        Help {
            name: "command",
            fields: &[
                Field { required: false, ..COMMANDS },
                Field { name: "unless", required: false, ..COMMANDS },
                MATCHING,
            ],
            brief: Some(
                "commands (first words) and/or matching (regex on env, arguments, stdin), unless? (exempt commands or wrappers)",
            ),
            example: Example::shell(
                r#"{"kind": "command", "commands": ["git push"]}"#,
                "git push origin main",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        if self.commands.is_empty() && self.matching.is_empty() {
            return Err(Refusal::NeedsOneOf { kind: "command", fields: &["commands", "matching"] });
        }
        let is_exempt = |text: &&String| command::begins_with_one_of(text, &self.unless);
        match self.commands.iter().find(is_exempt) {
            Some(entry) => Err(Refusal::Exempted(entry.clone())),
            None => Ok(()),
        }
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let pushes = || command::pushes::spelled_out(&self.commands, case.effects, case.site);
        let recased = || command::casing::respelled(&self.commands, case.effects, case.site);
        self.broken_by(case.effects)
            .or_else(|| self.broken_by(&pushes()?))
            .or_else(|| self.broken_by(&recased()?))
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::NothingThatShows
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        InGit::Commands(self)
    }

    fn needs(&self) -> Needs<'_> {
        Needs::default()
    }

    fn covers(&self) -> String {
        let mut text = match self.commands.is_empty() {
            true => phrase!("running a command").to_owned(),
            false => tr!("running {}", quoted(&self.commands, phrase!(" or "))),
        };
        if !self.matching.is_empty() {
            text += &tr!(" with text that matches /{}/", self.matching);
        }
        if !self.unless.is_empty() {
            text += &tr!(", except {}", quoted(&self.unless, phrase!(" and ")));
        }
        text
    }

    fn remains(&self) -> String {
        match self.unless.is_empty() {
            true => "You can still run other commands, including the rest of this call.".to_owned(),
            false => {
                format!("You can still use {}, and other commands.", quoted(&self.unless, " or "))
            }
        }
    }
}
