//! Approves or dismisses a denied call, or the model's change of a constraint's rules.

use super::constraints::logged;
use super::{Outcome, Run};
use crate::constraints;
use crate::enforce::approvals;
use crate::messages::{Change, Completed, Logged, Note, Outbox, Refusal};
use crate::state::{Approval, Mend, Session, Undo, World};

impl Run<'_> {
    pub(super) fn approve(&self, id: Option<&str>) -> Outcome {
        let is_meant = |approval: &Approval| approval.is_meant_by(id, self.now);
        let session = self.session_where(&|world| world.session.approvals.iter().any(is_meant))?;
        self.update(Some(&session), &|world, out| {
            let numbered = world.session.approvals.iter().cloned().enumerate();
            let meant: Vec<_> = numbered.filter(|(_, approval)| is_meant(approval)).collect();
            let (position, approval) = match <[_; 1]>::try_from(meant) {
                Ok([only]) => only,
                Err(none) if none.is_empty() => return Err(Refusal::NoCallIsWaiting),
                Err(several) => {
                    let waiting = several.into_iter().map(|(_, approval)| approval).collect();
                    return Err(Refusal::SeveralCallsAreWaiting(waiting));
                }
            };
            if let Some(mend) = &approval.mend {
                return agree(&mut world.session, mend, out);
            }
            approvals::grant(&mut world.session, position, self.now);
            let (id, call) = (approval.id, approval.summary);
            out.note_main(Note::Approved { id: id.clone(), call: call.clone() });
            out.log(Logged::Approved { id: id.clone(), call: call.clone() });
            Ok(Completed::Approved { id, call })
        })
    }

    /// With no `id`, this is about every candidate session, and spares what the user has approved.
    pub(super) fn dismiss(&self, id: Option<&str>) -> Outcome {
        let is_meant = |approval: &Approval| approval.is_meant_by(id, self.now);
        let has_one = |world: &World| world.session.approvals.iter().any(is_meant);
        let mut sessions = match id {
            Some(_) => vec![self.session_where(&has_one)?],
            None => self.some_candidates()?,
        };
        sessions.retain(|session| self.view(Some(session)).is_ok_and(|world| has_one(&world)));
        let mut dismissed = Vec::new();
        for session in sessions {
            dismissed.extend(self.update(Some(&session), &|world, out| {
                let gone: Vec<_> =
                    world.session.approvals.extract_if(.., |it| is_meant(it)).collect();
                for Approval { id, summary, .. } in gone.iter().cloned() {
                    out.log(Logged::Dismissed { id, call: summary });
                }
                Ok(gone)
            })?);
        }
        match id {
            Some(id) if dismissed.is_empty() => Err(Refusal::NothingToDismiss(id.to_owned())),
            _ => Ok(Completed::Dismissed(dismissed)),
        }
    }
}

fn agree(session: &mut Session, mend: &Mend, out: &mut Outbox) -> Outcome {
    let (old, new) = constraints::mend(session, mend).ok_or(Refusal::NoCallIsWaiting)?;
    session.remember(Undo { restore: vec![old.clone()], ..Undo::default() });
    Ok(logged(vec![Change::Mended(Box::new(old), new)], out))
}
