//! Where a session's constraints come from, other than its reviews, and how they change and end.

pub mod layers;
pub mod lineage;
pub mod policies;
pub mod vet;

use crate::messages::{Change, Notice, Outbox};
use crate::state::{Constraint, Mend, Session, Undo};

/// Removes the constraints that were meant for one turn.
pub fn end_turn(session: &mut Session, out: &mut Outbox) {
    let restore = session.take_where(|constraint| constraint.this_turn);
    for ended in &restore {
        out.tell(Notice::Constraint(Change::EndedWithTurn(ended.clone())));
    }
    session.remember(Undo { restore, ..Undo::default() });
}

/// Gives a constraint the rules that the user has approved, and returns it as it was and as it is.
pub fn mend(session: &mut Session, mend: &Mend) -> Option<(Constraint, Constraint)> {
    let old = session.constraint(&mend.constraint)?.clone();
    let new = session.make_own(Constraint { rules: mend.rules.clone(), ..old });
    Some((session.put(new.clone())?, new))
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
        // None of this session's own messages has set it.
        let mut copy = Constraint { set_by: Some(0), ..constraint.clone() };
        if to.constraint(&copy.id).is_some() {
            copy.id = to.free_id("c");
        }
        to.put(copy.clone());
        copies.push(copy);
    }
    copies
}
