//! What sessions of one project share: tasks, the runs of duties, and who is live.
//!
//! These records hold claims, such as "this session gets the duty". What an agent has been told is
//! in its session, which is saved after them.

use super::config::Duty;
use super::{DAY, FORMAT, Unknown};
use crate::facts::Facts;
use crate::secret::looks_secret;
use crate::store::record::Versioned;
use crate::wit::types::Need;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Project {
    pub oldest_reader: u32,
    pub tasks_issued: u32,
    pub tasks: Vec<Task>,
    pub duties: Vec<DutyRuns>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    pub number: u32,
    pub session: String,
    /// The user's seal on `session`. Without it no other session takes the task over, so a
    /// cloned repository cannot put words in the user's mouth.
    pub seal: String,
    pub kind: String,
    pub title: String,
    pub why: String,
    pub done_when: Option<String>,
    pub options: Vec<String>,
    pub assigned: u64,
    pub response: Option<TaskResponse>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TaskResponse {
    pub text: String,
    /// It waits for the user's next prompt.
    pub later: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DutyRuns {
    pub name: String,
    pub fired: Option<u64>,
    pub fired_in: String,
    pub completed: Option<u64>,
    pub snoozed_until: Option<u64>,
    /// Firings since it was last completed.
    pub unfinished: u32,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Serialize, Deserialize)]
pub struct Roster {
    pub oldest_reader: u32,
    /// Latest last.
    pub sessions: Vec<RosterEntry>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RosterEntry {
    pub id: String,
    pub harness: String,
    pub process: Option<String>,
    pub ended: Option<u64>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Default for Project {
    fn default() -> Self {
        Self {
            oldest_reader: FORMAT,
            tasks_issued: 0,
            tasks: Vec::new(),
            duties: Vec::new(),
            unknown: Unknown::new(),
        }
    }
}

impl Default for Roster {
    fn default() -> Self {
        Self { oldest_reader: FORMAT, sessions: Vec::new(), unknown: Unknown::new() }
    }
}

impl Versioned for Project {
    fn oldest_reader(&self) -> u32 {
        self.oldest_reader
    }
}

impl Versioned for Roster {
    fn oldest_reader(&self) -> u32 {
        self.oldest_reader
    }
}

impl Project {
    pub fn tasks_of<'a>(&'a self, session: &'a str) -> impl Iterator<Item = &'a Task> {
        self.tasks.iter().filter(move |task| task.session == session)
    }

    pub fn open_tasks_of<'a>(&'a self, session: &'a str) -> impl Iterator<Item = &'a Task> {
        self.tasks_of(session).filter(|task| task.response.is_none())
    }

    pub fn open_task(&self, number: u32) -> Option<&Task> {
        self.tasks.iter().find(|task| task.number == number && task.response.is_none())
    }

    pub fn respond(&mut self, number: u32, text: String, later: bool) {
        if let Some(task) = self.tasks.iter_mut().find(|task| task.number == number) {
            task.response = Some(TaskResponse { text, later });
        }
    }

    pub fn runs(&self, duty: &str) -> DutyRuns {
        let runs = self.duties.iter().find(|runs| runs.name == duty).cloned();
        runs.unwrap_or_else(|| DutyRuns { name: duty.to_owned(), ..DutyRuns::default() })
    }

    pub fn set_runs(&mut self, runs: DutyRuns) {
        self.duties.retain(|old| old.name != runs.name);
        self.duties.push(runs);
    }

    pub fn complete_duty(&mut self, duty: &str, now: u64) {
        self.set_runs(DutyRuns {
            completed: Some(now),
            snoozed_until: None,
            unfinished: 0,
            ..self.runs(duty)
        });
    }
}

impl Task {
    /// Tells it from a task with the same number in another project, or from before a clean-up.
    pub fn key(&self) -> u64 {
        self.assigned.wrapping_mul(1000).wrapping_add(u64::from(self.number))
    }

    /// What the user should do instead, if this answer must not reach the agent.
    pub fn secret_advice(&self, answer: &str) -> Option<&'static str> {
        looks_secret(answer, &self.title).then_some(
            "put it where the project reads it, such as .env or your secret store, then mark the task done or answer with where it is",
        )
    }
}

/// A time well in the future was written by a wrong clock, and must not silence a duty.
fn has_passed(since: Option<u64>, span: u64, now: u64) -> bool {
    since.is_none_or(|since| now >= since.saturating_add(span) || since > now.saturating_add(DAY))
}

impl DutyRuns {
    pub fn is_overdue(&self, duty: &Duty, now: u64) -> bool {
        has_passed(self.completed, duty.every_ms, now)
    }

    pub fn may_fire(&self, duty: &Duty, now: u64) -> bool {
        self.is_overdue(duty, now)
            && (self.unfinished == 0 || has_passed(self.fired, duty.retry_ms, now))
            && self.snoozed_until.is_none_or(|until| now >= until)
    }
}

impl RosterEntry {
    /// A session that is only idle is live, and so is one whose process the host cannot see.
    pub fn is_live(&self, facts: &Facts) -> bool {
        let alive = |process: &String| {
            facts.flag(format!("alive {process}"), || Need::ProcessAlive(process.clone()))
        };
        self.ended.is_none() && self.process.as_ref().and_then(alive) != Some(false)
    }
}

impl Roster {
    pub fn is_live(&self, session: &str, facts: &Facts) -> bool {
        self.sessions.iter().any(|entry| entry.id == session && entry.is_live(facts))
    }
}
