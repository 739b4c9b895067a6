//! Plays keys and changes of status into the view, on a terminal in memory.

mod drawing;
mod responding;

use super::app::{App, Request};
use super::view;
use crate::wit::commands::{
    Approval, Command, Constraint, Problem, ProjectStatus, Response, SessionStatus, Task,
    TaskResponse,
};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use unicode_width::UnicodeWidthStr;

struct User {
    app: App,
    terminal: Terminal<TestBackend>,
}

impl User {
    fn new(status: ProjectStatus) -> Self {
        Self::sized(status, 60, 24)
    }

    fn sized(status: ProjectStatus, width: u16, height: u16) -> Self {
        let terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let mut user = Self { app: App::new("orders".into(), status), terminal };
        user.rows();
        user
    }

    fn send(&mut self, event: Event) -> Option<Request> {
        let request = self.app.handle(&event);
        self.rows();
        request
    }

    fn press(&mut self, code: KeyCode) -> Option<Request> {
        self.send(Event::Key(code.into()))
    }

    fn control(&mut self, letter: char) {
        self.send(Event::Key(KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL)));
    }

    fn types(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|character| assert_eq!(self.press(KeyCode::Char(character)), None));
        self
    }

    fn enter(&mut self) -> Option<Request> {
        self.press(KeyCode::Enter)
    }

    /// Draws, and reads the screen as a terminal shows it: a wide character covers the next cell.
    fn rows(&mut self) -> Vec<String> {
        let app = &mut self.app;
        let drawn = self.terminal.draw(|frame| app.scroll = view::draw(frame, app)).unwrap();
        let read = |y| {
            let mut row = String::new();
            while let Some(cell) = drawn.buffer.cell((row.width() as u16, y)) {
                row += cell.symbol();
            }
            row.trim_end().to_owned()
        };
        (0..drawn.area.height).map(read).collect()
    }

    fn screen(&mut self) -> String {
        self.rows().join("\n")
    }

    #[track_caller]
    fn sees(&mut self, text: &str) {
        let screen = self.screen();
        assert!(screen.contains(text), "{text:?} is not in:\n{screen}");
    }

    fn cursor(&mut self) -> (u16, u16) {
        self.terminal.get_cursor_position().unwrap().into()
    }
}

fn task(number: u32, title: &str) -> Task {
    Task {
        number,
        session: "one".into(),
        kind: "do".into(),
        title: title.into(),
        why: "The upload needs it".into(),
        done_when: None,
        options: vec![],
        assigned: 1000,
        response: None,
    }
}

fn choice(number: u32, title: &str) -> Task {
    Task {
        kind: "choose".into(),
        options: vec!["서울".into(), "도쿄".into()],
        ..task(number, title)
    }
}

fn session(id: &str) -> SessionStatus {
    SessionStatus {
        id: id.into(),
        tag: id.into(),
        harness: "claude".into(),
        live: true,
        paused: false,
        started: 0,
        active: 0,
        last_message: "주문 정리".into(),
        pending_review: None,
        revision: 0,
        constraints: vec![],
        approvals: vec![],
        changed_files: vec![],
    }
}

fn stopped(id: &str, call: &str) -> SessionStatus {
    let (call, constraint) = (call.into(), "원본 수정 금지".into());
    let approval = Approval { id: "a1".into(), call, constraint, at: 0, granted: false };
    SessionStatus { approvals: vec![approval], ..session(id) }
}

fn constraint(id: &str, text: &str) -> Constraint {
    Constraint {
        id: id.into(),
        text: text.into(),
        source_quote: String::new(),
        category: None,
        strength: "must".into(),
        until: "withdrawn".into(),
        owner: "model".into(),
        rules: vec![],
    }
}

fn status(tasks: &[Task]) -> ProjectStatus {
    ProjectStatus {
        sessions: vec![session("one")],
        pinned: vec![],
        tasks: tasks.to_vec(),
        duties: vec![],
        gate: "all".into(),
        problems: vec![],
    }
}

fn problem(cause: &str, hint: &str) -> Problem {
    Problem { cause: cause.into(), hint: hint.into() }
}

fn response(task: u32, response: Response, later: bool) -> Option<Request> {
    let command = Command::Respond(TaskResponse { task, response, later });
    Some(Request::Run { session: None, command })
}

fn answer(task: u32, text: &str) -> Option<Request> {
    response(task, Response::Answer(text.into()), false)
}
