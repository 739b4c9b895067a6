//! Keeps a session's copies of the pinned constraints up to date.

use crate::messages::{Change, Notice, Outbox};
use crate::state::{Constraint, Session, Settings};

pub fn copy_in(session: &mut Session, settings: &Settings, out: &mut Outbox) {
    let digest = settings.pins_digest();
    if session.pins_digest == digest {
        return;
    }
    session.pins_digest = digest;
    let is_gone =
        |own: &Constraint| own.is_pinned() && !settings.pins().any(|pin| pin.id == own.id);
    let mut changes: Vec<_> =
        session.take_where(is_gone).into_iter().map(Change::Unpinned).collect();
    for pin in settings.pins() {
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
