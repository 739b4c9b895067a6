//! What the sessions of one project share: tasks, and when duties ran.
//!
//! This record holds claims, such as "this session gets the duty". What an agent has been told is
//! in its session, which is saved afterwards.

use super::{DAY, Duty, FORMAT, Unknown, is_default};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub oldest_reader: u32,
    pub tasks_issued: u32,
    pub tasks: Vec<Task>,
    pub duties: Vec<DutyRuns>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    pub number: u32,
    pub session: String,
    /// The user's signature on `session`. Another session takes the task over only if this is
    /// valid, so a cloned repository cannot put words in the user's mouth.
    #[serde(rename = "seal")]
    pub signature: String,
    pub kind: TaskKind,
    pub title: String,
    pub why: String,
    #[serde(skip_serializing_if = "is_default")]
    pub done_when: Option<String>,
    pub options: Vec<String>,
    pub assigned: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub response: Option<TaskResponse>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskKind {
    #[default]
    Do,
    Answer,
    Choose,
    /// A kind that a later version added.
    #[serde(untagged)]
    Other(String),
}

impl TaskKind {
    /// The word for it on the command line and in JSON output.
    pub fn name(&self) -> &str {
        match self {
            Self::Do => "do",
            Self::Answer => "answer",
            Self::Choose => "choose",
            Self::Other(name) => name,
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskResponse {
    pub text: String,
    /// It waits for the user's next prompt.
    pub later: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DutyRuns {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub fired: Option<u64>,
    pub fired_in: String,
    #[serde(skip_serializing_if = "is_default")]
    pub completed: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub snoozed_until: Option<u64>,
    /// How often it has fired since it was last completed.
    pub unfinished: u32,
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
    /// Identifies the task. Its number alone may be reused in another project, or after a clean-up.
    pub fn key(&self) -> u64 {
        self.assigned.wrapping_mul(1000).wrapping_add(u64::from(self.number))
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
