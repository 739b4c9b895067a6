//! `intent-review trust`. In a terminal it first shows what would change, and asks.

use super::context::{Context, current_folder};
use super::install::Terminal;
use super::output::{Failure, print};
use crate::install::setup::Console;
use crate::project::wrong_report;
use crate::roots;
use crate::terminal::line;
use crate::wit::commands::Command;
use crate::wit::constraints::{Progress, Request};
use anyhow::{Result, bail};
use intent_review_words::{phrase, tr};
use std::io::{self, IsTerminal};

pub(super) fn run(yes: bool) -> Result<()> {
    let context = Context::at(roots::for_config(&current_folder()?))?;
    // A script that takes our output could not see the question.
    let is_attended =
        io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal();
    if yes || !is_attended {
        return context.tell(&Command::Trust);
    }
    let Progress::Proposal(proposal) = context.ask(&Request::ProposeTrust)? else {
        bail!(wrong_report())
    };
    if !proposal.changes.is_empty() {
        let changes: String =
            proposal.changes.iter().map(|it| format!("\n  {}", line(it))).collect();
        print(&tr!("Trusting .intent-review/config.toml makes these changes:{changes}"))?;
        if Terminal.ask(phrase!("Trust it?")) != Some(true) {
            bail!(Failure::new(
                phrase!("nothing was trusted"),
                phrase!("edit the file, and run this again")
            ));
        }
    }
    context.amend(&Request::Trust(proposal.version))
}
