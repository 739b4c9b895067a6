//! What is noted around a call that is allowed to run. A whole session and an outline both go
//! through this.

use crate::changes::Watcher;
use crate::context::Context;
use crate::enforce::proofs;
use crate::messages::Outbox;
use crate::state::{Outline, Session};
use crate::wit::hooks::CallResult;
use crate::wit::types::Call;
use intent_review_rules::Effects;

pub struct Tracking<'a> {
    pub watcher: Watcher<'a>,
    satisfied: &'a mut Vec<String>,
}

impl<'a> Tracking<'a> {
    pub fn of(session: &'a mut Session, running: &'a mut Vec<String>) -> Self {
        let Session { constraints, revision, watch, satisfied, .. } = session;
        let rules = constraints.iter().flat_map(|constraint| &constraint.rules).collect();
        Self { watcher: Watcher { rules, revision: *revision, watch, running }, satisfied }
    }

    pub fn of_outline(outline: &'a mut Outline, running: &'a mut Vec<String>) -> Self {
        let Outline { rules, revision, watch, satisfied, .. } = outline;
        let rules = rules.iter().collect();
        Self { watcher: Watcher { rules, revision: *revision, watch, running }, satisfied }
    }

    pub fn call_starts(mut self, call: &Call, effects: &Effects, cx: Context, out: &mut Outbox) {
        proofs::forget_if_edited(self.satisfied, effects, &cx.site());
        self.watcher.call_starts(call, effects, cx, out);
    }

    pub fn call_ended(
        mut self,
        result: &CallResult,
        effects: &Effects,
        cx: Context,
        out: &mut Outbox,
    ) {
        proofs::take_in(self.satisfied, &self.watcher.rules, result, effects, &cx.site());
        self.watcher.call_ended(&result.call, effects, cx, out);
    }
}
