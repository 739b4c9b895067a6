//! The view's state, and how keys and status updates change it. This module uses neither the
//! terminal nor the disk.

use super::editor::Editor;
use super::keys::{self, Action, Verb};
use crate::wit::commands::{
    Approval, Command, Problem, ProjectStatus, Response, Task, TaskResponse,
};
use intent_review_words::{phrase, tr};
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent};

/// A paste may make an answer this long. The component's own limit is far lower, and this one only
/// keeps the view fast.
const MOST_BYTES: usize = 64 * 1024;

/// A task or a call that waits for the user. It is a copy rather than an index, because the list
/// can change at any time.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Item {
    Task(Task),
    Call { session: String, approval: Approval },
}

impl Item {
    /// A task stays the same when another session takes it over.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Task(a), Self::Task(b)) => (a.number, a.assigned) == (b.number, b.assigned),
            _ => self == other,
        }
    }

    pub fn allows(&self, verb: Verb) -> bool {
        match (self, verb) {
            (Self::Call { .. }, _) => matches!(verb, Verb::Approve | Verb::Dismiss),
            (Self::Task(_), Verb::Approve | Verb::Dismiss) => false,
            (Self::Task(task), Verb::Done) => task.options.is_empty(),
            (Self::Task(task), Verb::Choose(option)) => option as usize <= task.options.len(),
            (Self::Task(_), Verb::Answer | Verb::Decline) => true,
        }
    }

    fn closed_notice(&self) -> String {
        match self {
            Self::Task(task) => tr!("task #{} is no longer open", task.number),
            Self::Call { approval, .. } => tr!("call {} is no longer open", approval.id),
        }
    }

    fn wrong_key_notice(&self) -> String {
        match self {
            Self::Task(task) => tr!("that key does nothing for task #{}", task.number),
            Self::Call { approval, .. } => tr!("that key does nothing for call {}", approval.id),
        }
    }
}

/// A response that has not been sent.
#[derive(Debug, PartialEq)]
pub(super) struct Draft {
    pub item: Item,
    pub verb: Verb,
    pub editor: Editor,
}

/// What the user wants the component to do.
#[derive(Debug, PartialEq)]
pub(crate) enum Request {
    /// A command, with the session that it is about.
    Run {
        session: Option<String>,
        command: Command,
    },
    Dismiss {
        session: String,
        approval: String,
    },
}

/// The visible part of the list. Drawing corrects it, because only drawing knows the sizes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scroll {
    pub top: usize,
    pub height: usize,
    /// The user scrolled, so the window does not follow the selection.
    pub free: bool,
    /// The selection's first line is outside the window.
    pub selection_hidden: bool,
}

pub(super) struct App {
    pub project: String,
    pub status: ProjectStatus,
    /// How many of the listed calls the agent is waiting for. The others were simply denied.
    pub waiting: usize,
    /// Why `status` is out of date.
    pub trouble: Option<Problem>,
    pub selected: Option<Item>,
    pub draft: Option<Draft>,
    /// The result of the last key press.
    pub notice: Option<Result<String, Problem>>,
    pub scroll: Scroll,
    pub quit: bool,
    /// Drafts that were left with Esc.
    set_aside: Vec<Draft>,
}

impl App {
    pub fn new(project: String, status: ProjectStatus) -> Self {
        Self {
            project,
            selected: items(&status).into_iter().next(),
            status,
            waiting: 0,
            trouble: None,
            draft: None,
            notice: None,
            scroll: Scroll::default(),
            quit: false,
            set_aside: Vec::new(),
        }
    }

    pub fn items(&self) -> Vec<Item> {
        items(&self.status)
    }

    pub fn is_open(&self, item: &Item) -> bool {
        self.items().iter().any(|open| open.is(item))
    }

    /// Takes in the latest status, and says whether anything changed.
    ///
    /// If the selected item was closed from elsewhere, nothing is selected in its place. The user's
    /// next key was meant for the old item.
    pub fn refresh(&mut self, status: Result<ProjectStatus, Problem>) -> bool {
        let status = match status {
            Ok(status) if status == self.status => return self.trouble.take().is_some(),
            Ok(status) => status,
            Err(problem) => return self.trouble.replace(problem.clone()) != Some(problem),
        };
        let was_empty = self.items().is_empty();
        (self.status, self.trouble) = (status, None);
        if let Some(gone) = self.selected.clone().filter(|item| !self.is_open(item)) {
            self.selected = None;
            self.notice = Some(Ok(gone.closed_notice()));
        } else if was_empty {
            self.selected = self.items().into_iter().next();
            self.scroll.free &= self.selected.is_none();
        }
        true
    }

    pub fn handle(&mut self, event: &Event) -> Option<Request> {
        match event {
            Event::Key(key) if keys::is_interrupt(key) => self.quit = true,
            Event::Key(key) if self.draft.is_some() => return self.compose(key),
            Event::Key(key) => self.browse(keys::action(key)?),
            Event::Paste(text) => self.paste(text),
            _ => {}
        }
        None
    }

    /// Takes the outcome of the request that `handle` returned. A refusal leaves the draft as it is.
    pub fn settle(&mut self, outcome: Result<String, Problem>) {
        if let Some(sent) = self.draft.take_if(|_| outcome.is_ok()) {
            let mut items = self.items();
            let place = items.iter().position(|item| item.is(&sent.item)).unwrap_or(0);
            items.retain(|item| !item.is(&sent.item));
            self.selected = items.get(place).or(items.last()).cloned();
        }
        self.notice = Some(outcome);
    }

    fn browse(&mut self, action: Action) {
        self.notice = None;
        let Scroll { top, height, .. } = self.scroll;
        match action {
            Action::Up => self.step(-1),
            Action::Down => self.step(1),
            Action::PageUp => self.scroll_to(top.saturating_sub(height)),
            Action::PageDown => self.scroll_to(top.saturating_add(height)),
            Action::Top => {
                self.selected = self.items().into_iter().next();
                self.scroll_to(0);
            }
            Action::Bottom => self.scroll_to(usize::MAX),
            Action::Quit => self.quit = true,
            Action::Begin(verb) => self.begin(verb),
        }
    }

    /// Moves the selection. At the end of the list, or when the selection is out of sight, it
    /// scrolls by a line instead.
    fn step(&mut self, by: isize) {
        let items = self.items();
        let place = self.selected.as_ref().and_then(|own| items.iter().position(|it| it.is(own)));
        let next = place.map_or(Some(0), |place| place.checked_add_signed(by));
        match next.and_then(|next| items.get(next)) {
            Some(next) if !self.scroll.selection_hidden => {
                (self.selected, self.scroll.free) = (Some(next.clone()), false);
            }
            _ => self.scroll_to(self.scroll.top.saturating_add_signed(by)),
        }
    }

    fn scroll_to(&mut self, top: usize) {
        (self.scroll.top, self.scroll.free) = (top, true);
    }

    fn begin(&mut self, verb: Verb) {
        let Some(item) = self.selected.clone() else { return };
        // The same key says no to a task and to a call.
        let verb = match (&item, verb) {
            (Item::Call { .. }, Verb::Decline) => Verb::Dismiss,
            _ => verb,
        };
        if !item.allows(verb) {
            return self.refuse(&item.wrong_key_notice(), phrase!("its keys are shown below"));
        }
        let earlier = self.set_aside.iter().position(|old| old.item.is(&item) && old.verb == verb);
        let editor = earlier.map(|index| self.set_aside.remove(index).editor).unwrap_or_default();
        self.draft = Some(Draft { item, verb, editor });
        self.scroll.free = false;
    }

    fn compose(&mut self, key: &KeyEvent) -> Option<Request> {
        match key.code {
            KeyCode::Enter => return self.request(false),
            KeyCode::Tab => return self.request(true),
            KeyCode::Esc => {
                self.set_aside.extend(self.draft.take());
                self.notice = None;
            }
            _ => match (self.draft.as_mut()?, keys::action(key)) {
                (draft, _) if draft.verb.takes_text() => draft.editor.press(key),
                (draft, Some(Action::Begin(verb @ Verb::Choose(_)))) if draft.item.allows(verb) => {
                    draft.verb = verb;
                }
                _ => {}
            },
        }
        None
    }

    /// Pasted text is never taken for keys.
    fn paste(&mut self, text: &str) {
        match self.draft.as_mut().filter(|draft| draft.verb.takes_text()) {
            None => self
                .refuse(phrase!("nothing was pasted"), phrase!("choose a task and press r first")),
            Some(draft) if draft.editor.text().len() + text.len() > MOST_BYTES => self.refuse(
                phrase!("that is too long, so nothing was pasted"),
                phrase!("save it in a file, and answer with the file's name"),
            ),
            Some(draft) => draft.editor.paste(text),
        }
    }

    fn request(&self, later: bool) -> Option<Request> {
        let draft = self.draft.as_ref().filter(|draft| self.is_open(&draft.item))?;
        let task = match &draft.item {
            Item::Task(task) => task.number,
            Item::Call { session, approval } => {
                let (session, approval) = (session.clone(), approval.id.clone());
                return (!later).then_some(match draft.verb {
                    Verb::Dismiss => Request::Dismiss { session, approval },
                    _ => Request::Run {
                        session: Some(session),
                        command: Command::Approve(Some(approval)),
                    },
                });
            }
        };
        let text = Some(draft.editor.text()).filter(|text| !text.trim().is_empty());
        let response = match draft.verb {
            Verb::Done => Response::Done,
            Verb::Choose(option) => Response::Choose(option),
            Verb::Answer => Response::Answer(text?),
            Verb::Decline => Response::Decline(text?),
            Verb::Approve | Verb::Dismiss => return None,
        };
        let command = Command::Respond(TaskResponse { task, response, later });
        Some(Request::Run { session: None, command })
    }

    fn refuse(&mut self, cause: &str, hint: &str) {
        self.notice = Some(Err(Problem { cause: cause.into(), hint: hint.into() }));
    }
}

/// The open items, in the order in which they are shown.
fn items(status: &ProjectStatus) -> Vec<Item> {
    let tasks = status.tasks.iter().filter(|task| task.response.is_none()).cloned().map(Item::Task);
    let calls = status.sessions.iter().flat_map(|session| {
        let waiting = session.approvals.iter().filter(|approval| !approval.granted);
        waiting.map(|call| Item::Call { session: session.id.clone(), approval: call.clone() })
    });
    tasks.chain(calls).collect()
}
