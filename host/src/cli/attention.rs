//! What needs the user just now: a pause that they may have forgotten, tasks and approvals.

use super::context::Context;
use crate::project::wrong_report;
use crate::wit::commands::Task;
use crate::wit::ledger::{Progress, Request, SessionAttention};
use anyhow::{Result, bail};
use intent_review_words::tr;

pub(super) fn paused_line() -> String {
    tr!("status line" => "intent-review is paused")
}

pub(super) struct Attention(Vec<SessionAttention>);

impl Attention {
    pub fn of(context: &Context) -> Result<Self> {
        let Progress::Attention(mut sessions) = context.ledger(&Request::ShowAttention)? else {
            bail!(wrong_report())
        };
        for session in &mut sessions {
            session.paused |= context.index().pause_marker(&session.id, &context.root).is_set();
        }
        Ok(Self(sessions))
    }

    pub fn waits(&self, session: &str, approval: &str) -> bool {
        self.0.iter().any(|own| own.id == session && own.waiting.iter().any(|id| id == approval))
    }

    pub fn waiting(&self) -> usize {
        self.0.iter().map(|session| session.waiting.len()).sum()
    }

    /// The status line. It is empty when nothing needs the user.
    pub fn line(&self, tasks: &[Task]) -> String {
        let live = || self.0.iter().filter(|session| session.live);
        let pause = match (live().filter(|session| session.paused).count(), live().count()) {
            (0, _) => None,
            (paused, all) if paused == all => Some(paused_line()),
            (paused, all) => {
                Some(tr!("status line" => "intent-review is paused in {paused} of {all} sessions"))
            }
        };
        let tasks = match tasks.iter().filter(|task| task.response.is_none()).count() {
            0 => None,
            1 => Some(tr!("status line" => "1 task for you")),
            count => Some(tr!("status line" => "{count} tasks for you")),
        };
        let count = self.waiting();
        let approvals = (count > 0).then(|| tr!("status line" => "{count} to approve"));
        [pause, tasks, approvals].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
