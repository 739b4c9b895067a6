//! What is noted around a call that is allowed to run. A whole session and an outline both go
//! through this.

use crate::changes::{Sight, Watcher};
use crate::context::Context;
use crate::enforce::{at_stop, proofs};
use crate::messages::Outbox;
use crate::state::{Outline, Progress, Session};
use crate::wit::hooks::CallResult;
use crate::wit::types::Call;
use intent_review_rules::Effects;

pub struct Tracking<'a> {
    watcher: Watcher<'a>,
    satisfied: &'a mut Vec<String>,
    progress: &'a mut Progress,
}

impl<'a> Tracking<'a> {
    pub fn of(session: &'a mut Session, running: &'a mut Vec<String>) -> Self {
        let Session { constraints, revision, changes, watch, satisfied, progress, .. } = session;
        let rules = constraints.iter().flat_map(|constraint| &constraint.rules).collect();
        let watcher = Watcher { rules, revision: *revision, view: &changes.view, watch, running };
        Self { watcher, satisfied, progress }
    }

    pub fn of_outline(outline: &'a mut Outline, running: &'a mut Vec<String>) -> Self {
        let Outline { rules, revision, view, watch, satisfied, progress, .. } = outline;
        let rules = rules.iter().collect();
        let watcher = Watcher { rules, revision: *revision, view, watch, running };
        Self { watcher, satisfied, progress }
    }

    /// Lets the watcher look at the project at any moment but the end of a call.
    pub fn look(
        mut self,
        look: impl FnOnce(&mut Watcher) -> Option<Sight<'static>>,
        cx: Context,
    ) -> Option<Sight<'static>> {
        let sight = look(&mut self.watcher);
        at_stop::meanwhile(self.progress, &self.watcher.rules, sight.as_ref(), cx);
        sight
    }

    /// `is_excused` says that the call breaks a rule with the user's leave.
    pub fn call_starts(
        self,
        call: &Call,
        effects: &Effects,
        is_excused: bool,
        cx: Context,
    ) -> Option<Sight<'static>> {
        proofs::forget_if_edited(self.satisfied, effects, &cx.site());
        self.look(|watcher| watcher.call_starts(call, effects, is_excused, cx), cx)
    }

    pub fn call_ended<'c>(
        mut self,
        result: &'c CallResult,
        effects: &'c Effects,
        cx: Context,
        out: &mut Outbox,
    ) -> Option<Sight<'c>> {
        proofs::take_in(self.satisfied, &self.watcher.rules, result, effects, &cx.site());
        proofs::take_in_preparations(
            &mut self.progress.prepared,
            &self.watcher.rules,
            result,
            effects,
        );
        let sight = self.watcher.call_ended(&result.call, effects, cx);
        let rules = &self.watcher.rules;
        at_stop::after_call(self.progress, rules, (result, effects), sight.as_ref(), cx, out);
        sight
    }
}
