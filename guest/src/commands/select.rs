//! Which session a command is about.

use super::{Outcome, Run};
use crate::messages::{Completed, Refusal, SessionLine};
use crate::state::{World, tag};
use crate::store::{SessionSlot, peek};

impl Run<'_> {
    /// The named session, or else the current ones.
    pub(super) fn candidates(&self, world: &World) -> Outcome<Vec<String>> {
        match self.named {
            Some(name) => Ok(vec![self.find(world, name)?]),
            None => Ok(self.current(world)),
        }
    }

    /// The live sessions, or else the latest. The latest comes first.
    fn current(&self, world: &World) -> Vec<String> {
        let entries = world.list.sessions.iter().rev();
        let live = entries.clone().filter(|entry| entry.is_live(self.facts));
        let mut ids: Vec<String> = live.map(|entry| entry.id.clone()).collect();
        if ids.is_empty() {
            ids.extend(entries.take(1).map(|entry| entry.id.clone()));
        }
        ids
    }

    /// The candidates, of which there must be one at least.
    pub(super) fn some_candidates(&self) -> Outcome<Vec<String>> {
        let ids = self.candidates(&self.view(None)?)?;
        if ids.is_empty() { Err(Refusal::NoSessionYet) } else { Ok(ids) }
    }

    pub(super) fn session(&self) -> Outcome<String> {
        self.only(self.candidates(&self.view(None)?)?, Refusal::SeveralAreLive)
    }

    /// The one candidate that passes the test. If none does, this is the same as `session`.
    pub(super) fn session_where(&self, test: &dyn Fn(&World) -> bool) -> Outcome<String> {
        self.session_among(&|id| self.view(Some(id)).is_ok_and(|world| test(&world)))
    }

    /// Like `session_where`, for a test of the session's id.
    pub(super) fn session_among(&self, test: &dyn Fn(&str) -> bool) -> Outcome<String> {
        let mut ids = self.candidates(&self.view(None)?)?;
        ids.retain(|id| test(id));
        if ids.is_empty() { self.session() } else { self.only(ids, Refusal::SeveralFit) }
    }

    /// Has the command's report name this session, unless it is the only one that the user could have
    /// in mind. It asks questions, so it must come before anything is saved.
    pub(super) fn name_if_in_doubt(&self, world: &World, id: &str) {
        let mut to_name = self.to_name.borrow_mut();
        if self.current(world).iter().any(|other| other != id) && !to_name.iter().any(|it| it == id)
        {
            to_name.push(id.to_owned());
        }
    }

    /// What the command has done, and in which session.
    pub(super) fn words(&self, completed: &Completed) -> String {
        let sessions = self.lines(self.to_name.take());
        sessions.iter().fold(completed.to_string(), |text, line| text + "\n" + &line.as_changed())
    }

    /// The session with this id, this tag, or an id that starts this way.
    pub(super) fn find(&self, world: &World, name: &str) -> Outcome<String> {
        if SessionSlot::open(self.folder, name).is_ok_and(|slot| !slot.is_empty())
            || peek(self.folder, name, self.now).is_some()
        {
            return Ok(name.to_owned());
        }
        let ids = || world.list.sessions.iter().rev().map(|entry| entry.id.clone());
        let mut found: Vec<String> = ids().filter(|id| tag(id) == name).collect();
        if found.len() != 1 {
            found = ids()
                .filter(|id| tag(id) == name || !name.is_empty() && id.starts_with(name))
                .collect();
        }
        if found.is_empty() {
            let latest = self.lines(ids().take(5).collect());
            return Err(Refusal::NoSuchSession { name: name.to_owned(), latest });
        }
        self.only(found, Refusal::SeveralHaveThatName)
    }

    fn only(&self, ids: Vec<String>, several: fn(Vec<SessionLine>) -> Refusal) -> Outcome<String> {
        match <[String; 1]>::try_from(ids) {
            Ok([id]) => Ok(id),
            Err(ids) if ids.is_empty() => Err(Refusal::NoSessionYet),
            Err(ids) => Err(several(self.lines(ids))),
        }
    }

    fn lines(&self, ids: Vec<String>) -> Vec<SessionLine> {
        let line = |id: String| {
            let state = peek(self.folder, &id, self.now).map(|session| {
                let idle = self.now.saturating_sub(session.active);
                (Box::new(session), idle)
            });
            SessionLine { id, state }
        };
        ids.into_iter().map(line).collect()
    }
}
