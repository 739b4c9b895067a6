//! `tasks`: connects the live view to the project.

use super::attention::Attention;
use super::context::Context;
use super::output::Failure;
use crate::tui::{self, Backend, Request};
use crate::wit::commands::{Problem, ProjectStatus, Report};
use anyhow::{Context as _, Error, Result, ensure};
use intent_review_words::phrase;
use std::io::{self, IsTerminal};

pub(super) fn run(session: Option<String>) -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        Failure::new(
            phrase!("`intent-review tasks` is a live view, and needs a terminal"),
            phrase!(
                "run it in a terminal of its own, or print the tasks with `intent-review task list`"
            ),
        )
    );
    let mut context = Context::session(session)?;
    let name = context.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let status = context.status()?;
    tui::run(name, status, &mut context).context(phrase!("cannot use the terminal"))
}

impl Backend for Context {
    fn latest_status(&self) -> Result<ProjectStatus, Problem> {
        self.status().map_err(problem)
    }

    fn waiting(&self) -> usize {
        Attention::of(self).map_or(0, |attention| attention.waiting())
    }

    fn carry_out(&mut self, request: Request) -> Result<String, Problem> {
        let shown = self.session.take();
        let outcome = match request {
            Request::Run { session, command } => {
                self.session = session;
                self.run(&command).map(|report| match report {
                    Report::Text(text) => text,
                    _ => String::new(),
                })
            }
            Request::Dismiss { session, approval } => {
                self.session = Some(session);
                self.dismiss(Some(approval))
            }
        };
        self.session = shown;
        outcome.map_err(problem)
    }
}

fn problem(error: Error) -> Problem {
    let hint = error.downcast_ref::<Failure>().map(Failure::hint).unwrap_or_default();
    Problem { cause: format!("{error:#}"), hint: hint.to_owned() }
}
