//! Where things are in `.intent-review/`, and loading and saving a `World`.

mod checksum;
pub mod folder;
mod legacy;
pub mod outline;
pub mod record;
pub mod trust;

use crate::state::{Session, Tracked, World};
use crate::text::digest;
use crate::wit::commands::Problem;
use crate::wit::types::Situation;
use folder::{Folder, IoError, create_with_parents, unless};
use record::{ReadError, Slot, Versioned, WriteError};
use serde::Serialize;

pub const SESSIONS: &str = "sessions";
/// An empty file beside a session's state, so that pausing works whatever that state is like.
pub const PAUSED: &str = "paused";
/// Begins the name of an empty file that stands for a call in progress. Making one is far cheaper
/// than saving the session.
const RUNNING: &str = "running.";

pub fn problem(cause: impl Into<String>, hint: impl Into<String>) -> Problem {
    Problem { cause: cause.into(), hint: hint.into() }
}

pub fn write_problem(error: IoError) -> Problem {
    problem(
        format!("cannot save in .intent-review/: {error}"),
        "free some space or make the folder writable",
    )
}

pub fn read_problem(path: &str, error: ReadError) -> Problem {
    match error {
        ReadError::Io(error) => {
            problem(format!("cannot read .intent-review/{path}: {error}"), "make it readable")
        }
        ReadError::Newer => problem(
            format!(".intent-review/{path} was saved by a newer version of intent-review"),
            "update intent-review and restart the agent",
        ),
    }
}

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, IoError> {
    serde_json::to_vec(value).map_err(|_| IoError::Other("the state cannot be written as JSON"))
}

/// A session's folder.
pub struct SessionSlot {
    pub slot: Slot,
    id: String,
    key: String,
}

impl SessionSlot {
    pub fn open(folder: &dyn Folder, id: &str) -> Result<Self, Problem> {
        let key = digest(&[id]);
        let slot = Slot::open(folder, format!("{SESSIONS}/{key}"));
        Ok(Self {
            slot: slot.map_err(|error| read_problem(SESSIONS, ReadError::Io(error)))?,
            id: id.to_owned(),
            key,
        })
    }

    pub fn paused(&self) -> bool {
        self.slot.names.iter().any(|name| name == PAUSED)
    }

    pub fn set_paused(&self, folder: &dyn Folder, paused: bool) -> Result<(), IoError> {
        self.set_marker(folder, PAUSED, paused)?;
        let _ = folder.sync_folder(&self.slot.path);
        Ok(())
    }

    fn set_marker(&self, folder: &dyn Folder, name: &str, present: bool) -> Result<(), IoError> {
        let path = format!("{}/{name}", self.slot.path);
        if present {
            unless(IoError::Exists, create_with_parents(folder, &path, b"")).map(drop)
        } else {
            unless(IoError::Missing, folder.remove(&path)).map(drop)
        }
    }

    fn running(&self) -> Vec<String> {
        self.slot
            .names
            .iter()
            .filter_map(|name| name.strip_prefix(RUNNING))
            .map(String::from)
            .collect()
    }

    fn outline(&self, folder: &dyn Folder, situation: &Situation) -> Option<Session> {
        let file = self.slot.latest_file();
        outline::take_back(&file, !situation.answers.is_empty())
            .or_else(|| outline::decode(&folder.read(&file).ok()?))
    }

    /// `None` if there has never been any state.
    pub fn read(
        &mut self,
        folder: &dyn Folder,
        now: u64,
    ) -> Result<Option<Tracked<Session>>, Problem> {
        let found = self
            .slot
            .read::<Session>(folder)
            .map_err(|error| read_problem(&self.slot.path, error))?;
        match (found.map(Tracked::new), self.slot.damaged.first()) {
            (None, None) => {
                Ok(legacy::import(folder, &self.key, &self.id, now)?.map(Tracked::changed))
            }
            (None, Some(_)) => Err(problem(
                format!(
                    "this session's state in .intent-review/{} is damaged, and no good copy is left",
                    self.slot.path
                ),
                "mend the files, or move that folder away to start without its constraints",
            )),
            (Some(mut session), Some(&generation)) => {
                session.fell_back(&self.slot.kept_file(generation), now);
                Ok(Some(session))
            }
            (Some(mut session), None) if session.was_edited => {
                session.report_edit(now);
                Ok(Some(session))
            }
            (session, None) => Ok(session),
        }
    }
}

/// Another session's state, if it can be read.
pub fn peek(folder: &dyn Folder, id: &str, now: u64) -> Option<Session> {
    SessionSlot::open(folder, id).ok()?.read(folder, now).ok()?.map(Tracked::into_inner)
}

/// How much to load.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// The session's outline, if it has one. See `outline`.
    Outline,
    Whole,
    /// The list of sessions too, which is otherwise read only for a new session.
    WithRoster,
}

/// The records that a `World` was loaded from.
pub struct Origin {
    session: Option<SessionSlot>,
    project: Option<Slot>,
    roster: Option<Slot>,
}

impl Origin {
    pub fn load(
        folder: &dyn Folder,
        situation: &Situation,
        mut slot: Option<SessionSlot>,
        extent: Extent,
    ) -> Result<(Self, World), Problem> {
        let mut world = World::default();
        if let Some(slot) = &mut slot {
            let outline =
                if extent == Extent::Outline { slot.outline(folder, situation) } else { None };
            world.is_outline = outline.is_some();
            let stored = if world.is_outline {
                outline.map(Tracked::new)
            } else {
                slot.read(folder, situation.now)?
            };
            world.is_new = stored.is_none() || slot.slot.names.is_empty();
            world.session =
                stored.unwrap_or_else(|| Tracked::new(Session::new(&slot.id, situation.now)));
            world.running = slot.running();
        }
        let roster = extent == Extent::WithRoster;
        (world.config, world.config_problem) = trust::in_force(folder, situation);
        let project = shared(folder, "project", &mut world.project, &mut world.problems);
        let roster = (roster || world.is_new)
            .then(|| shared(folder, "roster", &mut world.roster, &mut world.problems));
        Ok((Self { session: slot, project, roster: roster.flatten() }, world))
    }

    /// Ends a round that only asked questions.
    pub fn abandon(self, world: World) {
        if let Some(session) =
            self.session.filter(|_| world.is_outline && !world.session.is_changed())
        {
            outline::set_aside(session.slot.latest_file(), world.session.into_inner());
        }
    }

    /// Saves what changed. The shared records go first, so after a conflict on the session the step
    /// runs again on top of its own claims; steps are written to expect that.
    pub fn save(&self, folder: &dyn Folder, world: &World, now: u64) -> Result<(), WriteError> {
        save(folder, self.roster.as_ref(), &world.roster, now)?;
        save(folder, self.project.as_ref(), &world.project, now)?;
        let Some(session) = &self.session else { return Ok(()) };
        if world.session.is_changed() {
            session.slot.write(folder, &outline::encode_session(&world.session)?, now)?;
        }
        let before = session.running();
        for (calls, others, present) in
            [(&world.running, &before, true), (&before, &world.running, false)]
        {
            for call in calls.iter().filter(|call| !others.contains(call)) {
                session.set_marker(folder, &format!("{RUNNING}{call}"), present)?;
            }
        }
        Ok(())
    }
}

/// Loads a record of the whole project. Trouble with one is reported but locks nobody out.
fn shared<T: Versioned>(
    folder: &dyn Folder,
    path: &str,
    value: &mut Tracked<T>,
    problems: &mut Vec<Problem>,
) -> Option<Slot> {
    let read = || {
        let mut slot = Slot::open(folder, path.to_owned()).map_err(ReadError::Io)?;
        Ok((slot.read(folder)?, slot))
    };
    let (found, slot) = read().map_err(|error| problems.push(read_problem(path, error))).ok()?;
    if let Some(found) = found {
        *value = Tracked::new(found);
    }
    if let Some(&generation) = slot.damaged.first() {
        value.touch();
        problems.push(problem(
            format!("a file in .intent-review/{path} was damaged, and is kept as {}", slot.kept_file(generation)),
            "check `intent-review status`, as the latest change to tasks, duties or the list of sessions may be lost",
        ));
    }
    Some(slot)
}

fn save<T: Serialize>(
    folder: &dyn Folder,
    slot: Option<&Slot>,
    value: &Tracked<T>,
    now: u64,
) -> Result<(), WriteError> {
    match slot {
        _ if !value.is_changed() => Ok(()),
        Some(slot) => slot.write(folder, &encode(&**value)?, now),
        None => Err(IoError::Other(
            "a record of the project cannot be read; see `intent-review doctor`",
        )
        .into()),
    }
}
