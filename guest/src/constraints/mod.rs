//! Where a session's constraints come from, other than its reviews, and when they end.

pub mod layers;
pub mod lineage;

use crate::messages::{Change, Notice, Outbox};
use crate::state::{Constraint, Session, Undo};

/// Removes the constraints that were meant for one turn.
pub fn end_turn(session: &mut Session, out: &mut Outbox) {
    let restore = session.take_where(|constraint| constraint.this_turn);
    for ended in &restore {
        out.tell(Notice::Constraint(Change::EndedWithTurn(ended.clone())));
    }
    session.remember(Undo { restore, ..Undo::default() });
}

/// Copies the constraints that `to` lacks, and returns the copies. Pins are left out, because every
/// session gets those from the project.
pub fn copy(from: &Session, to: &mut Session) -> Vec<Constraint> {
    let mut copies = Vec::new();
    for constraint in from.constraints.iter().filter(|constraint| !constraint.is_pinned()) {
        let is_same =
            |own: &Constraint| own.text == constraint.text && own.rules == constraint.rules;
        if to.constraints.iter().any(is_same) {
            continue;
        }
        let mut copy = constraint.clone();
        if to.constraint(&copy.id).is_some() {
            copy.id = to.free_id("c");
        }
        to.put(copy.clone());
        copies.push(copy);
    }
    copies
}
