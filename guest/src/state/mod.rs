//! Everything that is stored, as plain data.
//!
//! A live session keeps running the older program after an update. So each record names the oldest
//! format that can read it, and keeps the fields that this version does not know.

mod audience;
mod changes;
mod config;
mod constraint;
mod outline;
mod permission;
mod progress;
mod project;
mod reviews;
mod session;
mod session_list;
mod settings;
mod standing;
mod tally;
mod translations;
mod watch;

pub use audience::{Audience, UnreadDenial};
pub use changes::{Author, ChangedFile, Changes, Excuse, Report, View};
pub use config::{Config, Duty, Gate};
pub use constraint::{Constraint, Owner};
pub use outline::Outline;
pub use permission::{Allowance, Approval, Mend};
pub use progress::Progress;
pub use project::{DutyRuns, Project, Task, TaskKind};
pub use reviews::{Message, Reviews, Sources};
pub use session::{Lineage, Session, Turn, Undo, tag};
pub use session_list::{ListedSession, SessionList};
pub use settings::{Settings, Source};
pub use standing::{
    Adopted, AdoptedFile, Adoption, Following, Footing, Stamps, Standing, Standings,
};
pub use tally::{Counted, Tallies, Tally};
pub use translations::Translations;
pub use watch::{Watch, WatchedFile};

use intent_review_words::Language;

/// The version of the stored format that this program reads and writes.
pub const FORMAT: u32 = 1;

pub const MINUTE: u64 = 60_000;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;

/// The fields of a record that a later version wrote.
pub type Unknown = serde_json::Map<String, serde_json::Value>;

/// All the state that one decision can see and change.
#[derive(Default)]
pub struct World {
    pub session: Session,
    /// Nothing has been saved for this session in this project.
    pub is_new: bool,
    /// The names of the session's calls that have started and not ended.
    pub running: Vec<String>,
    pub project: Project,
    /// This is loaded only for the events that need it, and is empty for the others.
    pub list: SessionList,
    pub standing: Standings,
    pub settings: Settings,
    pub reader: crate::reader::Reader,
}

impl World {
    /// The language of what the user is told in this session.
    pub fn language(&self) -> Language {
        self.reader.language(Some(&self.session))
    }
}

/// Drops the oldest items, which are at the front.
pub fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
