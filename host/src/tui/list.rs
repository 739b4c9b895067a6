//! The part of the screen that scrolls: tasks, calls that wait for approval, and constraints.

use super::app::{App, Item};
use super::view::{ACCENT, BAD, FAINT, GOOD, PLAIN, STRONG};
use super::wrap::{Page, clip};
use crate::terms;
use crate::wit::commands::{Approval, Constraint, SessionStatus, Task};
use intent_review_words::{phrase, tr};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use std::ops::Range;

const INDENT: &str = "     ";

fn about() -> &'static str {
    phrase!(
        "When your coding agent needs something that only you can do, such as a \
    decision, an answer or a key in .env, it gives you a task and carries on. Leave this open \
    beside it, and tasks appear here."
    )
}

fn no_session() -> &'static str {
    phrase!(
        "No agent session has run in this project yet. If yours has, \
    `intent-review doctor` looks for the cause."
    )
}

/// Returns the list's lines, and the range of them that the selected item takes.
pub(super) fn lay_out(app: &App, width: u16) -> (Vec<Line<'static>>, Option<Range<usize>>) {
    let mut list = List { app, page: Page::new(width), selection: None };
    for problem in app.trouble.iter().chain(&app.status.problems) {
        list.page.add(Span::styled("! ", BAD), &problem.cause, BAD);
        list.page.add("  ", &problem.hint, PLAIN);
    }
    list.tasks();
    list.calls();
    list.constraints();
    (list.page.lines, list.selection)
}

struct List<'a> {
    app: &'a App,
    page: Page,
    selection: Option<Range<usize>>,
}

impl List<'_> {
    fn heading(&mut self, text: &str) {
        self.page.gap();
        self.page.lines.push(Line::styled(clip(text, self.page.width), STRONG.underlined()));
    }

    fn tasks(&mut self) {
        let tasks = &self.app.status.tasks;
        self.heading(if tasks.is_empty() { phrase!("No tasks for you") } else { phrase!("Tasks") });
        if tasks.is_empty() {
            self.page.add("", about(), PLAIN);
        }
        for (index, task) in tasks.iter().enumerate() {
            if index > 0 {
                self.page.gap();
            }
            match &task.response {
                None => self.task(task),
                Some(response) => {
                    self.page.add(
                        lead("  ", &format!("#{}", task.number), FAINT),
                        &task.title,
                        FAINT,
                    );
                    let line = tr!("Not yet delivered: {}", response.replace('\n', " "));
                    let room = self.page.width.saturating_sub(INDENT.len());
                    self.page.add(INDENT, &clip(&line, room), GOOD);
                }
            }
        }
    }

    fn task(&mut self, task: &Task) {
        let label = format!("#{}", task.number);
        self.item(&Item::Task(task.clone()), &label, &task.title, &task.session, |page| {
            page.add(INDENT, &task.why, PLAIN);
            if let Some(done_when) = &task.done_when {
                page.add(caption(phrase!("Done when:")), done_when, PLAIN);
            }
            for (option, number) in task.options.iter().zip(1..) {
                page.add(Span::styled(format!("{INDENT}{number} "), ACCENT), option, PLAIN);
            }
        });
    }

    fn calls(&mut self) {
        let sessions = self.app.status.sessions.iter();
        let calls = sessions.flat_map(|own| own.approvals.iter().map(move |call| (own, call)));
        for (index, (session, call)) in calls.enumerate() {
            if index == 0 {
                self.heading(phrase!("Calls that a constraint stopped"));
            }
            self.call(session, call);
        }
    }

    fn call(&mut self, session: &SessionStatus, call: &Approval) {
        let item = Item::Call { session: session.id.clone(), approval: call.clone() };
        self.item(&item, &call.id, &call.call, &session.id, |page| {
            if call.granted {
                page.add(INDENT, phrase!("Approved once. Tell the agent to try again."), GOOD);
            } else {
                page.add(caption(phrase!("Against:")), &call.constraint, PLAIN);
            }
        });
    }

    fn item(&mut self, item: &Item, id: &str, title: &str, owner: &str, body: impl Fn(&mut Page)) {
        let is_selected = self.app.selected.as_ref().is_some_and(|selected| selected.is(item));
        let (mark, style) = if is_selected { ("> ", ACCENT) } else { ("  ", STRONG) };
        let start = self.page.lines.len();
        self.page.add(lead(mark, id, style), title, style);
        body(&mut self.page);
        self.owner(owner);
        if is_selected {
            self.selection = Some(start..self.page.lines.len());
        }
    }

    /// Names the session that an item comes from, unless that is the only session and it is live.
    fn owner(&mut self, id: &str) {
        let sessions = &self.app.status.sessions;
        let text = match sessions.iter().find(|session| session.id == id) {
            Some(session) if session.live && sessions.len() == 1 => return,
            Some(session) => tr!("session" => "From {}", describe(session)),
            None => tr!("From another session"),
        };
        let room = self.page.width.saturating_sub(INDENT.len());
        self.page.add(INDENT, &clip(&text, room), FAINT);
    }

    fn constraints(&mut self) {
        let status = &self.app.status;
        if !status.pinned.is_empty() {
            self.heading(phrase!("Constraints pinned to the project"));
            status.pinned.iter().for_each(|pinned| self.constraint(pinned));
        }
        if status.sessions.is_empty() {
            self.page.gap();
            self.page.add("", no_session(), FAINT);
        }
        for session in &status.sessions {
            self.heading(&tr!("Constraints in {}", describe(session)));
            let mut own = session.constraints.iter().filter(|it| it.owner != "project").peekable();
            if own.peek().is_none() {
                self.page.add("  ", phrase!("None so far."), FAINT);
            }
            own.for_each(|constraint| self.constraint(constraint));
        }
    }

    fn constraint(&mut self, constraint: &Constraint) {
        let mut words = vec![constraint.text.as_str()];
        words.extend(
            (constraint.strength == "prefer").then_some(phrase!("constraint" => "(preferred)")),
        );
        words
            .extend((constraint.until == "turn").then_some(phrase!("constraint" => "(this turn)")));
        self.page.add(lead("  ", &constraint.id, FAINT), &words.join(" "), PLAIN);
        for rule in &constraint.rules {
            self.page.add(INDENT, &terms::rule(rule), FAINT);
        }
    }
}

fn caption(text: &str) -> Span<'static> {
    Span::styled(format!("{INDENT}{text} "), FAINT)
}

/// The model chooses some ids, so a long one must leave room for the text.
fn lead(mark: &str, id: &str, style: Style) -> Span<'static> {
    Span::styled(format!("{mark}{} ", clip(id, 24)), style)
}

fn describe(session: &SessionStatus) -> String {
    let SessionStatus { harness, tag, last_message, .. } = session;
    let state = match session {
        SessionStatus { live: false, .. } => format!(" ({})", terms::liveness(false)),
        SessionStatus { paused: true, .. } => format!(" ({})", phrase!("session" => "paused")),
        _ => String::new(),
    };
    let colon = if last_message.is_empty() { "" } else { ": " };
    format!("{harness} {tag}{state}{colon}{last_message}")
}
