//! Stores the standing rules, signed, so that a cloned repository cannot bring any with it.
//!
//! The user's record is on one of the host's shelves. A project's record is in `.intent-review/`,
//! and in a git repository it is also on the shelf that all worktrees share. The shelf is then
//! written first and counts, and the copy in the folder serves hosts that have no shelves.

use super::encode;
use super::record::{ReadError, Slot, Versioned, WriteError, decode};
use super::shelves::{self, Unshelved};
use crate::facts::Facts;
use crate::folder::{Folder, IoError};
use crate::input::parse_global;
use crate::messages::Fault;
use crate::state::{Constraint, Duty, FORMAT, Standing, Standings};
use crate::text::{short_digest, signature};
use intent_review_tree::{Held, Shelf, Shelved};
use intent_review_words::mark;
use serde::{Deserialize, Serialize};

const RECORDS: &str = "standing";

#[derive(Serialize, Deserialize)]
struct Record {
    oldest_reader: u32,
    revision: u64,
    /// This revision was put on the shelf.
    is_shared: bool,
    /// A [`Standing`] as JSON.
    body: String,
    seal: String,
}

impl Versioned for Record {
    fn oldest_reader(&self) -> u32 {
        self.oldest_reader
    }
}

/// What a record that this user signed says.
#[derive(Clone, Default)]
struct Opened {
    revision: u64,
    is_shared: bool,
    standing: Standing,
}

impl Record {
    fn open(self, key: &str) -> Option<Opened> {
        let is_signed = !key.is_empty() && self.seal == signature(key, &self.body);
        let standing = serde_json::from_str(&self.body).ok().filter(|_| is_signed)?;
        Some(Opened { revision: self.revision, is_shared: self.is_shared, standing })
    }
}

impl Opened {
    fn sealed(&self, key: &str) -> Result<String, IoError> {
        let Self { revision, is_shared, .. } = *self;
        let body = serde_json::json!(self.standing).to_string();
        let seal = signature(key, &body);
        let bytes = encode(&Record { oldest_reader: FORMAT, revision, is_shared, body, seal })?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// The records as they were read.
#[derive(Default)]
pub struct Kept {
    pub shelved: Shelved,
    /// This is `None` if the folder's record could not be read, and so must not be written.
    slot: Option<Slot>,
    in_folder: Opened,
    on_shelf: Opened,
    user: Opened,
    /// What the records and the global file say together.
    pub standings: Standings,
    /// One of them could not be read, and nothing stands in for it.
    pub is_partial: bool,
}

/// How much to write.
#[derive(Clone, Copy, PartialEq)]
pub enum Writing {
    Changes,
    /// The copies that are behind are brought up to date too.
    Everything,
}

/// What is left to write once the shelves have been written.
pub struct Unsaved(Option<Opened>);

pub(super) fn folder_of(key: &str) -> String {
    format!("{RECORDS}/{}", short_digest(&[key]))
}

impl Kept {
    pub fn read(folder: &dyn Folder, key: &str, shelved: Shelved, faults: &mut Vec<Fault>) -> Self {
        let mut kept = Self { shelved, ..Self::default() };
        let known = faults.len();
        kept.user = from_shelf(&mut kept.shelved.user, Shelf::User, key, faults);
        kept.is_partial = faults.len() > known;
        kept.on_shelf = from_shelf(&mut kept.shelved.repository, Shelf::Repository, key, faults);
        if let Err(fault) = kept.read_folder(folder, key) {
            // The shelf's copy is as good, and the next change writes this one again.
            if kept.on_shelf.revision == 0 {
                kept.is_partial |= kept.in_folder.revision == 0;
                faults.push(fault);
            }
        }
        let (project, user) = (kept.project().standing.clone(), kept.user.standing.clone());
        let is_shared = kept.shelved.repository != Held::NoShelf;
        kept.standings = Standings { project, user, is_shared, worktree: None };
        faults.extend(kept.read_global().err());
        kept
    }

    fn read_folder(&mut self, folder: &dyn Folder, key: &str) -> Result<(), Fault> {
        let mut slot = Slot::open(folder, folder_of(key))
            .map_err(|error| ReadError::from(error).at(RECORDS))?;
        // The two copies are nearly always the same, and checking a signature is slow.
        if let Held::Text(shelved) = &self.shelved.repository
            && self.on_shelf.revision > 0
            && folder.read(&slot.latest_file()).is_ok_and(|bytes| bytes == shelved.as_bytes())
        {
            (self.in_folder, self.slot) = (self.on_shelf.clone(), Some(slot));
            return Ok(());
        }
        let record = slot.read::<Record>(folder).map_err(|error| error.at(RECORDS))?;
        let opened = record.and_then(|record| record.open(key));
        let is_sound = slot.damaged.is_empty() && (opened.is_some() || slot.latest() == 0);
        (self.in_folder, self.slot) = (opened.unwrap_or_default(), Some(slot));
        is_sound.then_some(()).ok_or(Fault::StandingIsDamaged(Shelf::Repository))
    }

    /// While the file has an error, what it said before stays in force.
    fn read_global(&mut self) -> Result<(), Fault> {
        let path = self.shelved.global_path.clone();
        let config = match &self.shelved.global {
            Held::NoShelf => return Ok(()),
            Held::Nothing => Default::default(),
            Held::Text(text) => {
                parse_global(text).map_err(|mistake| Fault::GlobalIsWrong { path, mistake })?
            }
            Held::Unreadable(cause) => {
                return Err(Fault::GlobalUnreadable { path, cause: cause.clone() });
            }
        };
        (self.standings.user.constraints, self.standings.user.duties) =
            (config.pinned, config.duties);
        Ok(())
    }

    /// The copy of the project's record that counts.
    fn project(&self) -> &Opened {
        let Self { in_folder, on_shelf, .. } = self;
        let is_ahead = !in_folder.is_shared && in_folder.revision >= on_shelf.revision;
        if on_shelf.revision == 0 || is_ahead { in_folder } else { on_shelf }
    }

    /// Writes the shelves, which takes questions. [`Self::save`] must follow.
    pub fn share(
        &self,
        facts: &Facts,
        new: &Standings,
        writing: Writing,
    ) -> Result<Unsaved, Unshelved> {
        let key = &facts.situation.user_key;
        if key.is_empty() {
            let is_same = *new == self.standings;
            return is_same.then_some(Unsaved(None)).ok_or(Unshelved::Failed(Fault::NoUserKey));
        }
        let shelve = |shelf, held, opened: &Opened| {
            let text = opened.sealed(key).map_err(|it| Unshelved::Failed(Fault::CannotSave(it)))?;
            shelves::write(facts, shelf, held, text)
        };
        let after = |old: &Opened, standing: &Standing| Opened {
            revision: old.revision.saturating_add(1),
            is_shared: true,
            standing: standing.clone(),
        };
        let is_due =
            |has_changed, is_behind| has_changed || is_behind && writing == Writing::Everything;

        let has_changed = new.user != self.standings.user;
        if is_due(has_changed, new.user != self.user.standing) {
            match shelve(Shelf::User, &self.shelved.user, &after(&self.user, &new.user)) {
                Err(Unshelved::Failed(_)) if !has_changed => {}
                outcome => outcome?,
            }
        }

        let has_changed = new.project != self.standings.project;
        let mut project =
            Opened { is_shared: self.on_shelf.revision > 0, ..self.project().clone() };
        if is_due(has_changed, new.is_shared && new.project != self.on_shelf.standing) {
            project = after(&project, &new.project);
            project.is_shared = match shelve(Shelf::Repository, &self.shelved.repository, &project)
            {
                Err(Unshelved::Awaited) => return Err(Unshelved::Awaited),
                Err(Unshelved::Failed(_)) if !has_changed => return Ok(Unsaved(None)),
                // The rules then hold in this worktree, and reach the shelf once it can be written.
                outcome => outcome.is_ok(),
            };
        }
        let is_due = is_due(has_changed, new.project != self.in_folder.standing);
        Ok(Unsaved(is_due.then_some(project)))
    }

    /// Notes what the global file has just been made to say, in case it is given an error next.
    pub fn keep_global(&self, facts: &Facts, constraints: Vec<Constraint>, duties: Vec<Duty>) {
        let standing = Standing { constraints, duties, ..self.user.standing.clone() };
        let revision = self.user.revision.saturating_add(1);
        let text = Opened { revision, is_shared: true, standing }.sealed(&facts.situation.user_key);
        if let Ok(text) = text {
            shelves::offer(facts, Shelf::User, &self.shelved.user, text);
        }
    }

    pub fn save(
        &self,
        folder: &dyn Folder,
        facts: &Facts,
        Unsaved(project): Unsaved,
    ) -> Result<(), WriteError> {
        let Some(project) = project else { return Ok(()) };
        let write = || {
            let text = project.sealed(&facts.situation.user_key)?;
            self.slot.as_ref().ok_or(super::UNREADABLE)?.write(
                folder,
                text.as_bytes(),
                facts.situation.now,
            )
        };
        write().or_else(|error| project.is_shared.then_some(()).ok_or(error))
    }
}

/// A record of a later format is marked as unreadable, so that it is never written over.
fn from_shelf(held: &mut Held, shelf: Shelf, key: &str, faults: &mut Vec<Fault>) -> Opened {
    if let Held::Text(text) = held {
        match decode::<Record>(text.as_bytes()).map(|record| record?.open(key)) {
            Ok(Some(opened)) => return opened,
            Ok(None) => faults.push(Fault::StandingIsDamaged(shelf)),
            Err(_) => *held = Held::Unreadable(NEWER.to_string()),
        }
    }
    if let Held::Unreadable(cause) = held {
        faults.push(Fault::ShelfUnreadable { shelf, cause: cause.clone() });
    }
    Opened::default()
}

const NEWER: IoError = IoError::Other(mark!("io" => "a newer version of intent-review saved them"));
