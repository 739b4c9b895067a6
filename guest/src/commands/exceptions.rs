//! Letting a denied call through.

use super::{Outcome, Run};
use crate::messages::{Completed, Logged, Note, Refusal};
use crate::state::Approval;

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
            (approval.granted, approval.at) = (true, self.now);
            let (id, call) = (approval.id.clone(), approval.summary.clone());
            out.note_main(Note::Approved { id: id.clone(), call: call.clone() });
            out.log(Logged::Approved { id: id.clone(), call: call.clone() });
            Ok(Completed::Approved { id, call })
        })
    }
}
