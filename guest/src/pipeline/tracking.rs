//! What is noted around a call that is allowed to run. A whole session and an outline both go
//! through this.

use crate::changes::{Sight, Watcher};
use crate::context::Context;
use crate::enforce::proofs;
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
        let Session { constraints, revision, changes, watch, satisfied, .. } = session;
        let rules = constraints.iter().flat_map(|constraint| &constraint.rules).collect();
        let watcher = Watcher { rules, revision: *revision, view: &changes.view, watch, running };
        Self { watcher, satisfied }
    }

    pub fn of_outline(outline: &'a mut Outline, running: &'a mut Vec<String>) -> Self {
        let Outline { rules, revision, view, watch, satisfied, .. } = outline;
        let rules = rules.iter().collect();
        Self { watcher: Watcher { rules, revision: *revision, view, watch, running }, satisfied }
    }

    /// `is_excused` says that the call breaks a rule with the user's leave.
    pub fn call_starts(
        mut self,
        call: &Call,
        effects: &Effects,
        is_excused: bool,
        cx: Context,
    ) -> Option<Sight<'static>> {
        proofs::forget_if_edited(self.satisfied, effects, &cx.site());
        self.watcher.call_starts(call, effects, is_excused, cx)
    }

    pub fn call_ended<'c>(
        mut self,
        result: &'c CallResult,
        effects: &'c Effects,
        cx: Context,
    ) -> Option<Sight<'c>> {
        proofs::take_in(self.satisfied, &self.watcher.rules, result, effects, &cx.site());
        self.watcher.call_ended(&result.call, effects, cx)
    }
}
