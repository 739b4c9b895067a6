//! The user's approvals, each of which lets one exact call through once.

use crate::state::{Approval, Constraint, Session, keep_last};
use crate::text::excerpt;
use crate::wit::types::Call;

const MAX_APPROVALS: usize = 20;

/// An approval of this call that has no id yet and is not granted.
pub fn of(call: &Call, now: u64) -> Approval {
    Approval { call: call.digest(), summary: call.summary(), at: now, ..Approval::default() }
}

/// Stores the approval under a new id, and returns that id.
pub fn issue(session: &mut Session, approval: Approval) -> String {
    session.approvals_issued = session.approvals_issued.saturating_add(1);
    let id = format!("a{}", session.approvals_issued);
    let after_review = session.reviews.opened;
    session.approvals.push(Approval { id: id.clone(), after_review, ..approval });
    keep_last(&mut session.approvals, MAX_APPROVALS);
    id
}

/// Stores a call that this constraint stopped, for the user to approve. Returns its id.
pub(super) fn request(
    session: &mut Session,
    call: &Call,
    constraint: &Constraint,
    now: u64,
) -> String {
    issue(session, Approval { constraint: excerpt(&constraint.text, 200), ..of(call, now) })
}

/// The id under which this call is waiting for the user already.
pub(super) fn waiting_for(session: &Session, call: &Call) -> Option<String> {
    let digest = call.digest();
    session.approvals.iter().find(|one| one.call == digest).map(|one| one.id.clone())
}

/// Removes the granted approval of this call, if there is one, and returns its id.
pub(super) fn use_up(session: &mut Session, call: &Call, now: u64) -> Option<String> {
    session.approvals.retain(|approval| approval.is_current(now));
    let digest = call.digest();
    let index = session.approvals.iter().position(|one| one.call == digest && one.granted)?;
    Some(session.approvals.remove(index).id)
}
