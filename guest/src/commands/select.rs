//! Which session a command is about.

use super::{Outcome, Run};
use crate::state::{DAY, HOUR, MINUTE, World, tag};
use crate::store::{SessionSlot, peek, problem};
use crate::text::excerpt;

impl Run<'_> {
    /// The named session, else the live ones, else the latest. Latest first.
    pub(super) fn candidates(&self, world: &World) -> Outcome<Vec<String>> {
        if let Some(name) = self.named {
            return Ok(vec![self.find(world, name)?]);
        }
        let entries = world.roster.sessions.iter().rev();
        let live: Vec<String> = entries
            .clone()
            .filter(|entry| entry.is_live(self.facts))
            .map(|entry| entry.id.clone())
            .collect();
        Ok(if live.is_empty() {
            entries.take(1).map(|entry| entry.id.clone()).collect()
        } else {
            live
        })
    }

    pub(super) fn session(&self) -> Outcome {
        let world = self.view(None)?;
        self.only(self.candidates(&world)?, "several sessions are live")
    }

    /// The one session among the candidates that passes the test; if none does, any that `session` takes.
    pub(super) fn session_where(&self, test: &dyn Fn(&World) -> bool) -> Outcome {
        let mut ids = self.candidates(&self.view(None)?)?;
        ids.retain(|id| self.view(Some(id)).is_ok_and(|world| test(&world)));
        if ids.is_empty() {
            self.session()
        } else {
            self.only(ids, "that fits several live sessions")
        }
    }

    pub(super) fn find(&self, world: &World, name: &str) -> Outcome {
        if SessionSlot::open(self.folder, name).is_ok_and(|slot| !slot.slot.names.is_empty())
            || peek(self.folder, name, self.now).is_some()
        {
            return Ok(name.to_owned());
        }
        let ids = || world.roster.sessions.iter().rev().map(|entry| entry.id.clone());
        let mut found: Vec<String> = ids().filter(|id| tag(id) == name).collect();
        if found.len() != 1 {
            found = ids()
                .filter(|id| tag(id) == name || !name.is_empty() && id.starts_with(name))
                .collect();
        }
        if found.is_empty() {
            let cause = format!("this project has no session `{}`", excerpt(name, 80));
            return Err(problem(
                cause,
                format!(
                    "choose one of its latest:{}",
                    self.listing(&ids().take(5).collect::<Vec<_>>())
                ),
            ));
        }
        self.only(found, "several sessions go by that name")
    }

    fn only(&self, ids: Vec<String>, ambiguity: &str) -> Outcome {
        match <[String; 1]>::try_from(ids) {
            Ok([id]) => Ok(id),
            Err(ids) if ids.is_empty() => Err(problem(
                "no session has run in this project",
                "start your agent here first; if you have, run `intent-review doctor`",
            )),
            Err(ids) => Err(problem(
                format!("{ambiguity}:{}", self.listing(&ids)),
                "name one with --session ID",
            )),
        }
    }

    fn listing(&self, ids: &[String]) -> String {
        let line = |id: &String| match peek(self.folder, id, self.now) {
            Some(session) => {
                let age = age(self.now.saturating_sub(session.active));
                format!(
                    "\n  {}  {}  {}  {age} ago  {}",
                    tag(id),
                    excerpt(id, 80),
                    session.harness,
                    session.last_message
                )
            }
            None => format!("\n  {}", excerpt(id, 80)),
        };
        ids.iter().map(line).collect()
    }
}

fn age(ms: u64) -> String {
    let (unit, size) = [("d", DAY), ("h", HOUR), ("m", MINUTE)]
        .into_iter()
        .find(|(_, size)| ms >= *size)
        .unwrap_or(("s", 1000));
    format!("{}{unit}", ms / size)
}
