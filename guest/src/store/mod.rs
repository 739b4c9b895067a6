//! Loads a `World` from `.intent-review/`, and saves what has changed in it.

mod checksum;
mod earlier;
mod json;
pub mod layers;
mod legacy;
pub mod outline;
pub mod premises;
pub mod record;
pub mod scheduled;
mod session;
pub mod shelves;
pub mod standing;
pub mod trust;
pub mod upgrade;

pub use earlier::Earlier;
pub use json::encode;
pub use session::{PAUSED, SESSIONS, SessionSlot, peek, stored_ids};

use crate::facts::Facts;
use crate::folder::{Folder, IoError};
use crate::messages::{Fault, Outbox};
use crate::reader::Reader;
use crate::state::{Project, Session, SessionList, World};
use intent_review_words::mark;
use layers::{Layers, Version};
use record::{ReadError, Slot, Versioned, WriteError};
use serde::Serialize;

const PROJECT: &str = "project";
const SESSION_LIST: &str = "roster";

/// How much to load.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// The list of sessions is read only if this session is new.
    Session,
    WithList,
}

pub struct Loaded {
    pub world: World,
    pub origin: Origin,
    /// Trouble with the configuration or the project's records. It locks nobody out.
    pub faults: Vec<Fault>,
}

/// The records that a `World` was loaded from.
pub struct Origin {
    session: Option<SessionSlot>,
    /// The session as it was loaded, or `None` if it must be saved in any case.
    stored_session: Option<Session>,
    project: Shared<Project>,
    list: Shared<SessionList>,
    /// [`Self::save`] leaves these records alone, because writing them takes questions.
    pub layers: Layers,
}

/// Loads the project's state, and that of the session if one is given. What the session's user and
/// agent must hear about damage goes to `out`.
pub fn load(
    folder: &dyn Folder,
    facts: &Facts,
    slot: Option<SessionSlot>,
    extent: Extent,
    out: &mut Outbox,
) -> Result<Loaded, Fault> {
    load_after(Earlier::default(), folder, facts, slot, extent, out)
}

/// Like [`load`], but does not parse again what the round before has parsed.
pub fn load_after(
    mut earlier: Earlier,
    folder: &dyn Folder,
    facts: &Facts,
    mut slot: Option<SessionSlot>,
    extent: Extent,
    out: &mut Outbox,
) -> Result<Loaded, Fault> {
    let situation = facts.situation;
    let (mut world, mut stored_session) = (World::default(), None);
    if let Some(slot) = &mut slot {
        let found = match earlier.session_in(slot) {
            Some(session) => Some(session),
            None => slot.read(folder, situation.now, out)?,
        };
        world.is_new = found.is_none() || slot.is_empty();
        let is_imported = found.is_some() && !slot.has_generation();
        world.session = found.unwrap_or_else(|| Session::new(&slot.id, situation.now));
        world.running = slot.running();
        stored_session = (!is_imported).then(|| world.session.clone());
    }
    world.reader = Reader::ask(facts);
    let layers = earlier.layers.map_or_else(|| layers::read(folder, facts), |(_, layers)| layers);
    let mut faults = layers.faults.clone();
    (world.settings, world.standing) = (layers.settings.clone(), layers.kept.standings.clone());
    let project = Shared::<Project>::read(folder, PROJECT, &mut faults);
    let list = match extent == Extent::WithList || world.is_new {
        true => Shared::<SessionList>::read(folder, SESSION_LIST, &mut faults),
        false => Shared::default(),
    };
    (world.project, world.list) = (project.stored.clone(), list.stored.clone());
    Ok(Loaded {
        world,
        origin: Origin { session: slot, stored_session, project, list, layers },
        faults,
    })
}

/// The project's record, to be read only. Trouble with it is added to `faults`.
pub fn read_project(folder: &dyn Folder, faults: &mut Vec<Fault>) -> Project {
    Shared::read(folder, PROJECT, faults).stored
}

impl Origin {
    /// A session that is damaged or edited is left out, since reading it is what tells the user so.
    pub fn into_earlier(self, version: Version) -> Earlier {
        let slot = self.session.filter(|it| it.has_generation() && it.slot.is_sound());
        let session = slot.map(|it| it.slot.latest_file()).zip(self.stored_session);
        Earlier::of_session(session, (version, self.layers))
    }

    pub fn session_has_changed(&self, session: &Session) -> bool {
        self.stored_session.as_ref() != Some(session)
    }

    /// Saves what has changed. The shared records go first. So after a conflict on the session, the
    /// event is decided again on top of its own claims, and the checks are written to expect that.
    pub fn save(&self, folder: &dyn Folder, world: &World, now: u64) -> Result<(), WriteError> {
        self.list.save(folder, &world.list, now)?;
        self.project.save(folder, &world.project, now)?;
        let Some(slot) = &self.session else { return Ok(()) };
        if self.session_has_changed(&world.session) {
            slot.slot.write(folder, &outline::encode_session(&world.session)?, now)?;
        }
        Ok(slot.set_running(folder, &world.running)?)
    }
}

/// A record of the whole project, as it was read.
#[derive(Default)]
struct Shared<T> {
    /// This is `None` if the record could not be read, and so must not be written.
    slot: Option<Slot>,
    stored: T,
}

impl<T: Versioned + Serialize + Default + PartialEq> Shared<T> {
    fn read(folder: &dyn Folder, path: &str, faults: &mut Vec<Fault>) -> Self {
        let read = || {
            let mut slot = Slot::open(folder, path.to_owned())?;
            Ok::<_, ReadError>((slot.read::<T>(folder)?, slot))
        };
        match read() {
            Ok((found, slot)) => {
                if let Some(&generation) = slot.damaged.first() {
                    let kept = slot.kept_file(generation);
                    faults.push(Fault::RecordFellBack { path: path.to_owned(), kept });
                }
                Self { slot: Some(slot), stored: found.unwrap_or_default() }
            }
            Err(error) => {
                faults.push(error.at(path));
                Self::default()
            }
        }
    }

    fn save(&self, folder: &dyn Folder, value: &T, now: u64) -> Result<(), WriteError> {
        let is_damaged = self.slot.as_ref().is_some_and(|slot| !slot.damaged.is_empty());
        if *value == self.stored && !is_damaged {
            return Ok(());
        }
        self.slot.as_ref().ok_or(UNREADABLE)?.write(folder, &encode(value)?, now)
    }
}

const UNREADABLE: IoError = IoError::Other(
    mark!("io" => "a record of the project cannot be read; see `intent-review doctor`"),
);
