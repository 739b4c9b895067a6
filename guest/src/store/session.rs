//! A session's folder: its record, and the empty files beside it that serve as marks.

use super::legacy;
use super::record::Slot;
use crate::folder::{Folder, IoError, create_with_parents, names, unless};
use crate::messages::{Fault, Note, Notice, Outbox};
use crate::state::Session;
use crate::text::digest;

pub const SESSIONS: &str = "sessions";
/// Marks a paused session. It is a file of its own, so that pausing works whatever the state is like.
pub const PAUSED: &str = "paused";
/// Begins the name of the mark for a call in progress. Making one is far cheaper than saving the session.
const RUNNING: &str = "running.";

pub struct SessionSlot {
    pub slot: Slot,
    pub(super) id: String,
    key: String,
}

impl SessionSlot {
    pub fn open(folder: &dyn Folder, id: &str) -> Result<Self, Fault> {
        let key = digest(&[id]);
        let slot = Slot::open(folder, format!("{SESSIONS}/{key}"))
            .map_err(|error| Fault::CannotRead { path: SESSIONS.into(), error })?;
        Ok(Self { slot, id: id.to_owned(), key })
    }

    /// Whether there is nothing at all in the folder.
    pub fn is_empty(&self) -> bool {
        self.slot.names.is_empty()
    }

    pub(super) fn has_generation(&self) -> bool {
        self.slot.latest() > 0
    }

    pub fn is_paused(&self) -> bool {
        self.slot.names.iter().any(|name| name == PAUSED)
    }

    pub fn set_paused(&self, folder: &dyn Folder, paused: bool) -> Result<(), IoError> {
        self.set_mark(folder, PAUSED, paused)?;
        let _ = folder.sync_folder(&self.slot.path);
        Ok(())
    }

    /// The names of the calls in progress.
    pub fn running(&self) -> Vec<String> {
        let names = self.slot.names.iter();
        names.filter_map(|name| name.strip_prefix(RUNNING)).map(String::from).collect()
    }

    pub fn set_running(&self, folder: &dyn Folder, now: &[String]) -> Result<(), IoError> {
        let before = self.running();
        for (calls, others, present) in [(now, &before[..], true), (&before[..], now, false)] {
            for call in calls.iter().filter(|call| !others.contains(call)) {
                self.set_mark(folder, &format!("{RUNNING}{call}"), present)?;
            }
        }
        Ok(())
    }

    fn set_mark(&self, folder: &dyn Folder, name: &str, present: bool) -> Result<(), IoError> {
        let path = format!("{}/{name}", self.slot.path);
        if present {
            unless(IoError::Exists, create_with_parents(folder, &path, b"")).map(drop)
        } else {
            unless(IoError::Missing, folder.remove(&path)).map(drop)
        }
    }

    /// Returns `None` if the session has never had any state. What its user and agent must hear
    /// about damage goes to `out`.
    pub fn read(
        &mut self,
        folder: &dyn Folder,
        now: u64,
        out: &mut Outbox,
    ) -> Result<Option<Session>, Fault> {
        let found = self.slot.read::<Session>(folder).map_err(|error| error.at(&self.slot.path))?;
        match (found, self.slot.damaged.first()) {
            (None, None) => legacy::import(folder, &self.key, &self.id, now, out),
            (None, Some(_)) => Err(Fault::SessionIsLost { path: self.slot.path.clone() }),
            (Some(mut session), Some(&generation)) => {
                // The brief that the agent has may be of the state that was lost.
                session.main.lose_context();
                out.note_main(Note::FellBack);
                out.tell(Notice::FellBack(self.slot.kept_file(generation)));
                Ok(Some(session))
            }
            (Some(session), None) => {
                // An edit most likely reached the generation before too, so that one is no better.
                if self.slot.was_edited {
                    out.note_main(Note::StateWasEdited);
                    out.tell(Notice::StateWasEdited);
                }
                Ok(Some(session))
            }
        }
    }
}

/// The ids of all the sessions whose state can be read.
pub fn stored_ids(folder: &dyn Folder) -> Vec<String> {
    let id = |key: &String| {
        let mut slot = Slot::open(folder, format!("{SESSIONS}/{key}")).ok()?;
        Some(slot.read::<Session>(folder).ok()??.id)
    };
    names(folder, SESSIONS).unwrap_or_default().iter().filter_map(id).collect()
}

/// A session's state, if it can be read. Nothing is said about damage.
pub fn peek(folder: &dyn Folder, id: &str, now: u64) -> Option<Session> {
    SessionSlot::open(folder, id).ok()?.read(folder, now, &mut Outbox::default()).ok()?
}
