//! Lets a denied call through, or agrees to the model's change of a constraint's rules.

use super::constraints::logged;
use super::{Outcome, Run};
use crate::constraints;
use crate::messages::{Change, Completed, Logged, Note, Outbox, Refusal};
use crate::state::{Approval, Mend, Session, Undo};

impl Run<'_> {
    pub(super) fn approve(&self, id: Option<&str>) -> Outcome {
        let is_meant = |approval: &Approval| {
            approval.is_current(self.now) && id.map_or(!approval.granted, |id| id == approval.id)
        };
        let session = self.session_where(&|world| world.session.approvals.iter().any(is_meant))?;
        self.update(Some(&session), &|world, out| {
            let approvals = world.session.approvals.iter_mut();
            let mut meant: Vec<_> = approvals.filter(|approval| is_meant(approval)).collect();
            let approval = match &mut meant[..] {
                [] => return Err(Refusal::NoCallIsWaiting),
                [approval] => approval,
                several => {
                    let waiting = several.iter().map(|one| Approval::clone(one)).collect();
                    return Err(Refusal::SeveralCallsAreWaiting(waiting));
                }
            };
            if let Some(mend) = approval.mend.clone() {
                return agree(&mut world.session, &mend, out);
            }
            (approval.granted, approval.at) = (true, self.now);
            let (id, call) = (approval.id.clone(), approval.summary.clone());
            out.note_main(Note::Approved { id: id.clone(), call: call.clone() });
            out.log(Logged::Approved { id: id.clone(), call: call.clone() });
            Ok(Completed::Approved { id, call })
        })
    }
}

fn agree(session: &mut Session, mend: &Mend, out: &mut Outbox) -> Outcome {
    let (old, new) = constraints::mend(session, mend).ok_or(Refusal::NoCallIsWaiting)?;
    session.remember(Undo { restore: vec![old.clone()], ..Undo::default() });
    Ok(logged(vec![Change::Mended(Box::new(old), new)], out))
}
