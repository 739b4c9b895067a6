//! The end of a turn: the last chance for a review, a response, a report or a duty.

use super::{Step, brief};
use crate::state::Undo;
use crate::state::config::Gate;
use crate::text::MARK;
use crate::wit::hooks::Decision;

/// Each cause blocks once anyway. This bounds them together, as Codex would let us block for ever.
const MAX_BLOCKS: u32 = 3;

impl Step<'_> {
    pub(super) fn stop(&mut self, again: bool) -> Decision {
        if !self.is_main() {
            return Decision::Pass;
        }
        self.release_hold();
        self.forget_plan();
        self.mark_activity();
        let damage = self.settle_calls(true);
        let blocks = if again { self.world.session.turn.blocks } else { 0 };
        let reasons = if blocks < MAX_BLOCKS { self.reasons_to_go_on(damage) } else { Vec::new() };
        if reasons.is_empty() {
            let turn = &self.world.session.turn;
            if turn.blocks > 0 || turn.stop_reason.is_some() {
                (self.world.session.turn.blocks, self.world.session.turn.stop_reason) = (0, None);
            }
            self.end_turn_constraints();
            return Decision::Pass;
        }
        self.world.session.turn.blocks = blocks + 1;
        Decision::KeepGoing(reasons.iter().map(|reason| format!("{MARK} {reason}\n")).collect())
    }

    fn reasons_to_go_on(&mut self, damage: bool) -> Vec<String> {
        let mut reasons = Vec::new();
        if damage {
            reasons.push(
                "Tell the user about the change to a protected file before you stop.".to_owned(),
            );
        }
        let responded = self.collect_responses(false);
        if responded {
            reasons.push("Act on the user's response before you stop.".to_owned());
        }
        let session = &self.world.session;
        let unblocked = self.world.config.gate == Gate::All
            && session.reviews.stop_blocked != session.reviews.opened;
        if let Some(review) = session.pending_review().filter(|_| unblocked || responded) {
            reasons.push(format!("Before you stop: {}", brief::unreviewed(session, &review)));
            self.world.session.reviews.stop_blocked = self.world.session.reviews.opened;
            self.record("stop", format!("blocked once, for review {review}"));
            // The review may make the session read-only, so duties wait for the Stop after it.
            return reasons;
        }
        reasons.extend(self.fire_duties());
        reasons
    }

    pub(super) fn end_turn_constraints(&mut self) {
        let ending =
            self.world.session.constraints.iter().filter(|constraint| constraint.this_turn);
        let ids: Vec<String> = ending.map(|constraint| constraint.id.clone()).collect();
        if ids.is_empty() {
            return;
        }
        let restore: Vec<_> = ids.iter().filter_map(|id| self.world.session.take(id)).collect();
        for ended in &restore {
            self.tell(
                "constraint",
                format!(
                    "{} ended with the turn: {}",
                    ended.id,
                    crate::text::excerpt(&ended.text, 200)
                ),
            );
        }
        self.world.session.remember(Undo { restore, ..Undo::default() });
    }
}
