//! Which session a command is about.

use super::{Outcome, Run};
use crate::messages::{Refusal, SessionLine};
use crate::state::{World, tag};
use crate::store::{SessionSlot, peek};

impl Run<'_> {
    /// The named session, or else the live ones, or else the latest. The latest comes first.
    pub(super) fn candidates(&self, world: &World) -> Outcome<Vec<String>> {
        if let Some(name) = self.named {
            return Ok(vec![self.find(world, name)?]);
        }
        let entries = world.list.sessions.iter().rev();
        let live = entries.clone().filter(|entry| entry.is_live(self.facts));
        let mut ids: Vec<String> = live.map(|entry| entry.id.clone()).collect();
        if ids.is_empty() {
            ids.extend(entries.take(1).map(|entry| entry.id.clone()));
        }
        Ok(ids)
    }

    pub(super) fn session(&self) -> Outcome<String> {
        self.only(self.candidates(&self.view(None)?)?, Refusal::SeveralAreLive)
    }

    /// The one candidate that passes the test. If none does, this is the same as `session`.
    pub(super) fn session_where(&self, test: &dyn Fn(&World) -> bool) -> Outcome<String> {
        let mut ids = self.candidates(&self.view(None)?)?;
        ids.retain(|id| self.view(Some(id)).is_ok_and(|world| test(&world)));
        if ids.is_empty() { self.session() } else { self.only(ids, Refusal::SeveralFit) }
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
