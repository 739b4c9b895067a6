//! Judges a call by the rules of the constraints, before it runs.

pub mod approvals;
mod policy;
pub mod proofs;

use crate::changes::undo;
use crate::context::Context;
use crate::delivery::Outcome;
use crate::facts::Facts;
use crate::messages::{Denial, Finding, Logged, Note, Notice, Objection, Outbox, Remedy, Ruled};
use crate::state::{Constraint, Session};
use crate::wit::types::Call;
use intent_review_rules::{self as rules, Effects, Rule, Severity, Site};
use std::cmp::Reverse;

/// What the call would do. It is analysed only if that is `needed`, or if it may concern us.
pub fn effects(call: &Call, needed: bool, site: &Site) -> Result<Effects, Denial> {
    if needed || call.may_concern_us() {
        rules::analyse(&call.for_rules(), site).map_err(Denial::TooLarge)
    } else {
        Ok(Effects::default())
    }
}

/// Denies a call that would change our files, or run one of the user's own commands.
pub fn refuse_tampering(effects: &Effects, site: &Site) -> Result<(), Denial> {
    effects.tampering(site).map_or(Ok(()), |breach| Err(Denial::Tampering(breach)))
}

/// One call, with all that a rule needs to judge it.
pub struct Trial<'a> {
    pub call: &'a Call,
    pub effects: &'a Effects,
    /// The commands that have succeeded since the last edit.
    pub satisfied: &'a [String],
    pub site: Site<'a>,
    pub facts: &'a Facts<'a>,
}

impl Trial<'_> {
    pub fn judge(&self, rule: &Rule) -> Option<(Severity, Objection)> {
        if let Some(policy) = rule.policy() {
            return policy::consult(policy, rule.severity(), self);
        }
        let Self { call, effects, satisfied, site, .. } = self;
        let breach = rule.judge(&call.for_rules(), effects, site, satisfied)?;
        Some((rule.severity(), Objection::Breach(breach)))
    }

    /// Every rule that the call breaks, the gravest first.
    pub fn findings(&self, constraints: &[Constraint]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for constraint in constraints {
            for rule in &constraint.rules {
                if let Some((severity, objection)) = self.judge(rule) {
                    let (constraint, rule) = (constraint.clone(), rule.clone());
                    findings.push(Finding { constraint, rule, severity, objection });
                }
            }
        }
        findings.sort_by_key(|finding| Reverse(finding.severity));
        findings
    }
}

/// Decides a call that has passed the gate, allowing for the user's one-call approvals. If the call
/// may run, this also returns the rules that it breaks all the same.
pub fn check(
    session: &mut Session,
    call: &Call,
    effects: &Effects,
    cx: Context,
    out: &mut Outbox,
) -> Result<(Outcome, Vec<Finding>), Denial> {
    let site = cx.site();
    refuse_tampering(effects, &site)
        .inspect_err(|_| out.log(Logged::Tampering { call: call.summary() }))?;
    let way_back = |path: &str| undo::way_back(&session.changes, path);
    let rest = session.changes.open().next().map(|_| effects.without_undoing(&site, &way_back));
    let effects = rest.as_ref().unwrap_or(effects);
    let trial = Trial { call, effects, satisfied: &session.satisfied, site, facts: cx.facts };
    let findings = trial.findings(&session.constraints);
    let Some(first) = findings.first().cloned() else { return Ok((Outcome::Pass, findings)) };
    let logged =
        |how| Logged::Ruled { call: call.summary(), finding: Box::new(first.clone()), how };

    if first.severity == Severity::Warn {
        out.log(logged(Ruled::Warned));
        out.note(Note::Warning(findings.clone()));
        return Ok((Outcome::Pass, findings));
    }
    if findings.iter().any(|one| one.severity == Severity::Deny && one.constraint.is_locked()) {
        out.log(logged(Ruled::Locked));
        return Err(Denial::Breaks(findings, Remedy::Locked));
    }
    if let Some(id) = approvals::use_up(session, call, cx.now()) {
        out.log(logged(Ruled::Approved(id)));
        return Ok((Outcome::Pass, findings));
    }
    let asks = first.severity == Severity::Ask;
    if asks && cx.event.harness.can_ask {
        out.log(logged(Ruled::Asked));
        return Ok((Outcome::Ask(findings.clone()), findings));
    }
    let id = approvals::waiting_for(session, call).unwrap_or_else(|| {
        let id = approvals::request(session, call, &first.constraint, cx.now());
        if asks {
            out.tell(Notice::NeedsApproval { call: call.summary(), id: id.clone() });
        }
        id
    });
    out.log(logged(Ruled::Denied(id.clone())));
    Err(Denial::Breaks(findings, Remedy::Approval(id)))
}
