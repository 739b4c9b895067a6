//! `intent-review tasks`: a live view of open tasks, waiting approvals and constraints.
//!
//! [`app`] holds the state and turns keys into requests, [`view`] draws it, and only this file
//! talks to the component.

mod app;
mod editor;
mod footer;
mod keys;
mod list;
mod screen;
#[cfg(test)]
mod tests;
mod view;
mod wrap;

use crate::cli::Context;
use crate::cli::output::Failure;
use crate::wit::commands::{Problem, Report};
use anyhow::{Context as _, Error, Result, ensure};
use app::{App, Request};
use ratatui::crossterm::event;
use screen::Screen;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

const REFRESH: Duration = Duration::from_millis(500);

pub(crate) fn run(session: Option<String>) -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        Failure::new(
            "`intent-review tasks` is a live view, and needs a terminal",
            "run it in a terminal of its own, or print the tasks with `intent-review task list`",
        )
    );
    let mut context = Context::session(session)?;
    let name = context.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let app = App::new(name, context.status()?);
    Screen::open()
        .and_then(|mut screen| watch(&mut screen, &mut context, app))
        .context("cannot use the terminal")
}

/// Draws only after a key or a change, so an idle view writes nothing.
fn watch(screen: &mut Screen, context: &mut Context, mut app: App) -> io::Result<()> {
    // The first poll starts listening for resizes, and none may be missed after the first draw.
    event::poll(std::time::Duration::ZERO)?;
    let (mut changed, mut due) = (true, Instant::now() + REFRESH);
    while !app.quit {
        if changed {
            screen.terminal.draw(|frame| app.scroll = view::draw(frame, &app))?;
        }
        changed = event::poll(due.saturating_duration_since(Instant::now()))?;
        if changed && let Some(request) = app.handle(&event::read()?) {
            app.settle(carry_out(context, request));
            due = Instant::now();
        }
        if Instant::now() >= due {
            changed |= app.refresh(context.status().map_err(|error| problem(&error)));
            due = Instant::now() + REFRESH;
        }
    }
    Ok(())
}

fn carry_out(context: &mut Context, request: Request) -> Result<String, Problem> {
    let shown = std::mem::replace(&mut context.session, request.session);
    let outcome = context.run(&request.command);
    context.session = shown;
    match outcome.map_err(|error| problem(&error))? {
        Report::Text(text) => Ok(text),
        _ => Ok(String::new()),
    }
}

fn problem(error: &Error) -> Problem {
    let hint = error.downcast_ref::<Failure>().map(Failure::hint).unwrap_or_default();
    Problem { cause: format!("{error:#}"), hint: hint.to_owned() }
}
