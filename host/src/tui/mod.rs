//! `intent-review tasks`: a live view of open tasks, waiting approvals and constraints.
//!
//! [`app`] keeps the state and turns keys into requests, [`view`] draws it, and a [`Backend`]
//! carries the requests out.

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

use crate::wit::commands::{Problem, ProjectStatus};
use app::App;
pub(crate) use app::Request;
use ratatui::crossterm::event;
use screen::Screen;
use std::io;
use std::time::{Duration, Instant};

const REFRESH: Duration = Duration::from_millis(500);

/// The project that the view shows and acts on.
pub(crate) trait Backend {
    fn latest_status(&self) -> Result<ProjectStatus, Problem>;

    /// How many approvals the agents are waiting for.
    fn waiting(&self) -> usize;

    /// Returns what was done, in words for the user.
    fn carry_out(&mut self, request: Request) -> Result<String, Problem>;
}

/// Shows the view until the user quits. It draws only after a key or a change, so an idle view
/// writes nothing.
pub(crate) fn run(
    project: String,
    status: ProjectStatus,
    backend: &mut dyn Backend,
) -> io::Result<()> {
    let mut app = App::new(project, status);
    app.waiting = backend.waiting();
    let mut screen = Screen::open()?;
    // The first poll starts listening for resizes, and none may be missed after the first draw.
    event::poll(Duration::ZERO)?;
    let (mut changed, mut due) = (true, Instant::now() + REFRESH);
    while !app.quit {
        if changed {
            screen.terminal.draw(|frame| app.scroll = view::draw(frame, &app))?;
        }
        changed = event::poll(due.saturating_duration_since(Instant::now()))?;
        if changed && let Some(request) = app.handle(&event::read()?) {
            app.settle(backend.carry_out(request));
            due = Instant::now();
        }
        if Instant::now() >= due {
            changed |= app.refresh(backend.latest_status());
            let waiting = backend.waiting();
            changed |= std::mem::replace(&mut app.waiting, waiting) != waiting;
            due = Instant::now() + REFRESH;
        }
    }
    Ok(())
}
