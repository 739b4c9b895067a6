//! Everything that is stored, as plain data.
//!
//! Live sessions keep running an older program after an update. So each record names the oldest
//! format that can read it, and keeps the fields that this version does not know.

pub mod config;
pub mod config_text;
mod constraint;
mod project;
mod reviews;
mod session;

pub use constraint::{Constraint, Owner};
pub use project::{DutyRuns, Project, Roster, RosterEntry, Task};
pub use reviews::{Message, Reviews, Sources};
pub use session::{Approval, Audience, Hold, Lineage, Session, Undo, WatchedFile, tag};

use crate::wit::commands::Problem;
use std::ops::{Deref, DerefMut};

/// The version of the stored format that this program reads and writes.
pub const FORMAT: u32 = 1;

pub const MINUTE: u64 = 60_000;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;

pub type Unknown = serde_json::Map<String, serde_json::Value>;

/// All the state that one decision can see and change.
#[derive(Default)]
pub struct World {
    pub session: Tracked<Session>,
    /// `session` is only its outline, and must not be saved.
    pub is_outline: bool,
    /// Nothing has been saved for this session in this project.
    pub is_new: bool,
    /// Names for the session's calls that have started and not ended.
    pub running: Vec<String>,
    pub project: Tracked<Project>,
    /// Loaded only for the events that need it.
    pub roster: Tracked<Roster>,
    pub config: config::Config,
    pub config_problem: Option<Problem>,
    /// Trouble with the project's records.
    pub problems: Vec<Problem>,
}

/// A value that knows whether it was borrowed mutably, so that most events save nothing.
#[derive(Default)]
pub struct Tracked<T> {
    value: T,
    changed: bool,
}

impl<T> Tracked<T> {
    pub fn new(value: T) -> Self {
        Self { value, changed: false }
    }

    pub fn changed(value: T) -> Self {
        Self { value, changed: true }
    }

    pub fn touch(&mut self) {
        self.changed = true;
    }

    pub fn is_changed(&self) -> bool {
        self.changed
    }

    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Tracked<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.touch();
        &mut self.value
    }
}

/// Drops the oldest items, which are at the front.
pub fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
