//! `tasks`: connects the live view to the project.

use super::context::Context;
use super::output::Failure;
use crate::tui::{self, Backend, Request};
use crate::wit::commands::{Problem, ProjectStatus, Report};
use anyhow::{Context as _, Error, Result, ensure};
use std::io::{self, IsTerminal};
use std::mem;

pub(super) fn run(session: Option<String>) -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        Failure::new(
            "`intent-review tasks` is a live view, and needs a terminal",
            "run it in a terminal of its own, or print the tasks with `intent-review task list`",
        )
    );
    let mut context = Context::session(session)?;
    let name = context.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let status = context.status()?;
    tui::run(name, status, &mut context).context("cannot use the terminal")
}

impl Backend for Context {
    fn latest_status(&self) -> Result<ProjectStatus, Problem> {
        self.status().map_err(problem)
    }

    fn carry_out(&mut self, request: Request) -> Result<String, Problem> {
        let shown = mem::replace(&mut self.session, request.session);
        let outcome = self.run(&request.command);
        self.session = shown;
        match outcome.map_err(problem)? {
            Report::Text(text) => Ok(text),
            _ => Ok(String::new()),
        }
    }
}

fn problem(error: Error) -> Problem {
    let hint = error.downcast_ref::<Failure>().map(Failure::hint).unwrap_or_default();
    Problem { cause: format!("{error:#}"), hint: hint.to_owned() }
}
