//! Turns breaches into a decision, allowing for the user's one-call exceptions.

use super::Step;
use super::enforce::{self, Finding};
use crate::state::{Approval, DAY, Session, keep_last};
use crate::text::excerpt;
use crate::wit::hooks::Decision;
use crate::wit::types::Call;
use intent_review_rules::{Effect, Effects};

const MAX_APPROVALS: usize = 20;

impl Step<'_> {
    pub(super) fn enforce(&mut self, call: &Call, effects: &Effects) -> Decision {
        let (session, site) = (&self.world.session, self.site());
        if let Some(reason) = enforce::tampering(effects, &site) {
            self.record("denied", format!("{}: only the user may do that", enforce::summary(call)));
            return Decision::Deny(reason);
        }
        let findings = enforce::findings(
            &session.constraints,
            &session.satisfied,
            call,
            effects,
            &site,
            self.facts,
        );
        let Some(first) = findings.first() else { return Decision::Pass };
        let (effect, reason) = (first.effect, enforce::explain(&findings));
        let is_final =
            |finding: &Finding| finding.effect == Effect::Deny && finding.constraint.is_locked();
        let locked = findings.iter().any(is_final);
        let (summary, constraint) = (enforce::summary(call), excerpt(&first.constraint.text, 200));
        let detail =
            format!("{summary}: {} ({}: {constraint})", first.breach.what, first.constraint.id);

        if effect == Effect::Warn {
            self.record("warned", detail);
            self.note(&reason);
            return Decision::Pass;
        }
        if locked {
            self.record("denied", detail);
            return Decision::Deny(
                reason + "\nThe user locked this constraint, and only they can lift it.",
            );
        }
        let digest = enforce::call_digest(call);
        let (now, session) = (self.now, &mut *self.world.session);
        session.approvals.retain(|approval| approval.is_current(now));
        if let Some(index) = session
            .approvals
            .iter()
            .position(|approval| approval.call == digest && approval.granted)
        {
            let used = session.approvals.remove(index);
            self.record("approved", format!("{detail}; let through once by {}", used.id));
            return Decision::Pass;
        }
        if effect == Effect::Ask && self.event.harness.can_ask {
            self.record("asked", detail);
            return Decision::Ask(reason);
        }
        let waiting = session
            .approvals
            .iter()
            .find(|approval| approval.call == digest)
            .map(|approval| approval.id.clone());
        let id = waiting.unwrap_or_else(|| {
            let id = issue(session, Approval { call: digest, summary: summary.clone(), constraint, at: now, ..Approval::default() });
            if effect == Effect::Ask {
                session.notices.push(format!("`{summary}` needs your approval. Say so in chat, or run `intent-review approve {id}`."));
            }
            id
        });
        self.record("denied", format!("{detail}; approval {id}"));
        let lead = if effect == Effect::Ask { "Ask the user." } else { "Do not work around it." };
        Decision::Deny(format!(
            "{reason}\n{lead} If they allow this one call, they can run `intent-review approve {id}`, or say so and you put \
             {{\"op\":\"approve\",\"id\":\"{id}\",\"source_quote\":\"...\"}} in that review. Then repeat the call exactly."
        ))
    }
}

impl Approval {
    pub fn is_current(&self, now: u64) -> bool {
        now.abs_diff(self.at) < DAY
    }
}

/// Stores the approval under a new id, which it returns.
pub(super) fn issue(session: &mut Session, approval: Approval) -> String {
    session.approvals_issued = session.approvals_issued.saturating_add(1);
    let id = format!("a{}", session.approvals_issued);
    session.approvals.push(Approval {
        id: id.clone(),
        after_review: session.reviews.opened,
        ..approval
    });
    keep_last(&mut session.approvals, MAX_APPROVALS);
    id
}
