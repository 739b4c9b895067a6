//! Keeps a session's copies of the standing constraints up to date.

use crate::messages::{Change, Notice, Outbox};
use crate::state::{Constraint, Session, Settings, World};

pub fn copy_in(session: &mut Session, settings: &Settings, out: &mut Outbox) {
    let digest = settings.pins_digest() + if settings.is_partial { " in part" } else { "" };
    if session.pins_digest == digest {
        return;
    }
    session.pins_digest = digest;
    let is_gone = |own: &Constraint| {
        let is_unknown = settings.is_partial && !own.source.is_config();
        own.is_pinned() && settings.pin(&own.id).is_none() && !is_unknown
    };
    let is_adopted = |id: &String| settings.pin(id).is_some_and(Constraint::is_adopted);
    session.following.lifted.retain(is_adopted);
    let mut changes: Vec<_> =
        session.take_where(is_gone).into_iter().map(Change::Unpinned).collect();
    for pin in settings.pins() {
        let is_same = |own: &Constraint| Constraint { revision: 0, ..own.clone() } == *pin;
        if session.constraint(&pin.id).is_some_and(is_same)
            || session.following.lifted.contains(&pin.id)
        {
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
