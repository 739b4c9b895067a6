//! A tool call's way through the gate and the rules, and what is noted once it has run.

use super::watch::Blame;
use super::{Step, brief, enforce};
use crate::state::config::Gate;
use crate::text::{MARK, excerpt};
use crate::wit::hooks::{CallResult, Decision};
use crate::wit::types::{Action, Call, Need};
use intent_review_rules::{self as rules, Effects, Table};

/// Pauses, in milliseconds, while a submission sent beside a work call may still be on its way.
const SIBLING_WAITS: [u32; 16] = [4, 6, 10, 10, 20, 20, 30, 30, 40, 50, 50, 60, 70, 100, 100, 100];
/// Denials closer together than this are of one response, whose calls all failed for one reason.
const SAME_ROUND_MS: u64 = 400;
const ROUNDS_BEFORE_ADVICE: u32 = 3;

impl Step<'_> {
    pub(super) fn before_call(&mut self, call: &Call) -> Decision {
        if matches!(call.action, Action::Converse) {
            return Decision::Pass;
        }
        if let Some(decision) = self.agent_command(call) {
            return decision;
        }
        let effects = match self.effects(call) {
            Ok(effects) => effects,
            Err(refusal) => return Decision::Deny(refusal),
        };
        let responded = self.collect_responses(false);
        if let Some(denial) =
            self.refuse_embedded_command(call, &effects).or_else(|| self.hold_for_restore(call))
        {
            return denial;
        }
        if let Some(denial) = self.gate(call, &effects, !responded) {
            return denial;
        }
        let decision = self.enforce(call, &effects);
        if !matches!(decision, Decision::Deny(_)) {
            self.call_starts(call, &effects);
        }
        decision
    }

    pub(super) fn after_call(&mut self, result: &CallResult) -> Decision {
        let call = &result.call;
        self.collect_responses(false);
        if matches!(call.action, Action::ProposePlan) {
            self.forget_plan();
        }
        let Ok(effects) = self.effects(call) else { return Decision::Pass };
        self.forget_proofs(&effects);
        if result.succeeded == Some(false) {
            self.retract_proofs(&effects);
        } else if !runs_on(call, &effects) {
            self.note_proofs(&effects);
        }
        self.watch_after(call, &effects);
        Decision::Pass
    }

    /// Nothing is analysed unless something will look at the result.
    fn effects(&self, call: &Call) -> Result<Effects, String> {
        let session = &self.world.session;
        let gate_looks =
            self.world.config.gate == Gate::Writes && !session.reviews.pending.is_empty();
        if gate_looks || session.rules().next().is_some() || enforce::may_concern_us(call) {
            enforce::analyse(call, &self.site())
        } else {
            Ok(Effects::default())
        }
    }

    fn gate(&mut self, call: &Call, effects: &Effects, may_wait: bool) -> Option<Decision> {
        let open = match self.world.config.gate {
            Gate::All => false,
            Gate::Writes => effects.only_reads() && !matches!(call.action, Action::Delegate),
            Gate::Off => true,
        };
        let review = self.world.session.pending_review().filter(|_| !open && self.is_main())?;
        if may_wait && self.facts.complete() {
            // Each answered wait means that the state has been read again since.
            let waited = |(round, ms): (usize, &u32)| {
                self.facts.flag(format!("wait {round}"), || Need::Wait(*ms)) == Some(true)
            };
            SIBLING_WAITS.iter().enumerate().all(waited);
        }
        let tool = excerpt(&call.tool, 80);
        self.record("denied", format!("{tool}: review {review} was not submitted"));
        let reviews = &mut self.world.session.reviews;
        if self.now.abs_diff(reviews.denied_at) >= SAME_ROUND_MS {
            (reviews.denials, reviews.denied_at) = (reviews.denials.saturating_add(1), self.now);
            if reviews.denials == ROUNDS_BEFORE_ADVICE {
                let advice = "the agent keeps being denied and has not tried to submit its review; most likely its shell tool \
                    is off. Turn that on, or put gate = \"off\" in .intent-review/config.toml and run `intent-review trust` \
                    (rules and restoring stay on), or send `intent-review pause`.";
                self.tell("problem", advice.into());
            }
        }
        Some(Decision::Deny(format!(
            "{MARK} {tool} is paused: {}",
            brief::unreviewed(&self.world.session, &review)
        )))
    }

    fn call_starts(&mut self, call: &Call, effects: &Effects) {
        if self.is_main() && matches!(call.action, Action::ProposePlan) {
            self.world.session.turn.plan_proposed = true;
        } else {
            self.forget_plan();
        }
        self.forget_proofs(effects);
        if !effects.only_reads() || !self.world.running.is_empty() {
            self.watch(Blame::Running);
            self.mark_running(call, effects);
        }
    }

    pub(super) fn forget_plan(&mut self) {
        if self.is_main() && self.world.session.turn.plan_proposed {
            self.world.session.turn.plan_proposed = false;
        }
    }

    fn forget_proofs(&mut self, effects: &Effects) {
        if !self.world.session.satisfied.is_empty() && effects.edits_files(&self.site()) {
            self.world.session.satisfied.clear();
        }
    }

    /// A failed run outweighs an earlier success, since a script may have changed files in between.
    fn retract_proofs(&mut self, effects: &Effects) {
        let site = self.site();
        let has_failed = |first: &String| rules::proves(effects, first, &site);
        if self.world.session.satisfied.iter().any(has_failed) {
            self.world.session.satisfied.retain(|first| !has_failed(first));
        }
    }

    fn note_proofs(&mut self, effects: &Effects) {
        let (session, site) = (&self.world.session, self.site());
        let mut seen = Table::default();
        let needed = session
            .rules()
            .flat_map(|rule| rule.first())
            .filter(|first| !session.satisfied.contains(first) && seen.add(first));
        let proved: Vec<String> =
            needed.filter(|first| rules::proves(effects, first, &site)).cloned().collect();
        if !proved.is_empty() {
            self.world.session.satisfied.extend(proved);
        }
    }
}

/// Whether the call may still be at work after it has returned.
pub(super) fn runs_on(call: &Call, effects: &Effects) -> bool {
    effects.backgrounds() || matches!(&call.action, Action::Shell(shell) if shell.background)
}
