//! Keeps a session's copies of the standing constraints up to date.

use crate::messages::{Change, Notice, Outbox};
use crate::state::{Constraint, Session, Settings, World};

pub fn copy_in(session: &mut Session, settings: &Settings, out: &mut Outbox) {
    let partial = if settings.is_partial { " in part" } else { "" };
    let digest = [settings.pins_digest(), partial, &session.following.lifted.concat()].concat();
    if session.pins_digest == digest {
        return;
    }
    session.pins_digest = digest;
    let pins: Vec<_> = settings.pins().filter(|pin| !session.following.has_lifted(pin)).collect();
    let is_gone = |own: &Constraint| {
        let is_unknown = settings.is_partial && !own.source.is_config();
        own.is_pinned() && !pins.iter().any(|pin| pin.id == own.id) && !is_unknown
    };
    let mut changes: Vec<_> =
        session.take_where(is_gone).into_iter().map(Change::Unpinned).collect();
    for pin in pins {
        let is_same = |own: &Constraint| Constraint { revision: 0, ..own.clone() } == *pin;
        if session.constraint(&pin.id).is_some_and(is_same) {
            continue;
        }
        changes.push(Change::Pinned(pin.clone()));
        // A constraint of the session's own that had the pin's id stays, under another id.
        if let Some(own) = session.put(pin.clone()).filter(|old| !old.is_pinned()) {
            let id = Constraint::free_id("c", session.constraints.iter().chain(settings.pins()));
            session.put(Constraint { id, ..own });
        }
    }
    if !changes.is_empty() {
        session.remember_pinning();
    }
    // The pins that a session starts with are no news to the user.
    if session.main.is_briefed() {
        changes.into_iter().for_each(|change| out.tell(Notice::Constraint(change)));
    }
}

/// Puts a change to the standing records in force. The caller tells the user of it.
pub fn refresh(World { session, settings, standing, .. }: &mut World) {
    settings.set_standing(standing);
    copy_in(session, settings, &mut Outbox::default());
}
