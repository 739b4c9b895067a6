//! Judges a call by the rules of the constraints before it runs, and the agent's work when it stops.

pub mod allowances;
pub mod approvals;
pub mod at_stop;
mod policy;
pub mod proofs;
mod trial;

pub use trial::Trial;

use crate::changes::undo;
use crate::constraints::policies;
use crate::context::Context;
use crate::delivery::Outcome;
use crate::messages::{Denial, Finding, Logged, Note, Notice, Outbox, Remedy, Ruled, Way};
use crate::state::{Counted, Session};
use crate::wit::types::Call;
use allowances::{Sifted, can_be_lifted};
use intent_review_rules::{self as rules, Effects, Severity, Site};
use intent_review_tree::Policies;

/// What the call would do. It is analysed only if that is `needed`, or if it may concern us.
pub fn effects(call: &Call, needed: bool, site: &Site) -> Result<Effects, Denial> {
    if needed || call.may_concern_us() {
        rules::analyse(&call.for_rules(), site).map_err(Denial::TooLarge)
    } else {
        Ok(Effects::default())
    }
}

/// Ends the exceptions that last until the user's next message.
pub fn user_has_written(session: &mut Session, out: &mut Outbox) {
    allowances::end(session, out);
    approvals::end_extras(session);
}

/// Denies a call that would change our files, or run one of the user's own commands.
pub fn refuse_tampering(effects: &Effects, site: &Site) -> Result<(), Denial> {
    effects.tampering(site).map_or(Ok(()), |breach| Err(Denial::Tampering(breach)))
}

/// Decides a call that has passed the gate, allowing for the exceptions that the user has made. If
/// the call may run, this also returns the rules that it breaks all the same.
pub fn check(
    session: &mut Session,
    call: &Call,
    effects: &Effects,
    cx: Context,
    out: &mut Outbox,
) -> Result<(Outcome, Sifted), Denial> {
    let (site, now) = (&cx.site(), cx.now());
    refuse_tampering(effects, site)
        .inspect_err(|_| out.log(Logged::Tampering { call: call.summary() }))?;
    let way_back = |path: &str| undo::way_back(&session.changes, path);
    let rest = session.changes.open().next().map(|_| effects.without_undoing(site, &way_back));
    let effects = rest.as_ref().unwrap_or(effects);
    let (satisfied, progress) = (session.satisfied.clone(), session.progress.clone());
    let trial = Trial { call, effects, passed: progress.passed(&satisfied), site, facts: cx.facts };
    let sifted = trial.sift(session);
    if cx.facts.knows(&Policies {}) {
        policies::warn_of_those_set_aside(&session.constraints, cx.facts, out);
    }
    let logged = |finding: &Finding, how| Logged::Ruled {
        call: call.summary(),
        finding: Box::new(finding.clone()),
        how,
    };
    let findings = &sifted.standing;
    let Some(first) = findings.first() else {
        if let Some(lifted) = sifted.lifted.first().or(sifted.narrowly_lifted.first()) {
            out.log(logged(lifted, Ruled::Allowed));
            approvals::drop_request(session, call);
        }
        return Ok((Outcome::Pass, sifted));
    };
    let stopped = |finding: &Finding, approval| Notice::Stopped {
        call: call.summary(),
        finding: Box::new(finding.clone()),
        approval,
    };

    if first.severity == Severity::Warn {
        let ids: Vec<String> = findings.iter().map(|one| one.constraint.id.clone()).collect();
        session.count(&ids, Counted::Warned);
        out.log(logged(first, Ruled::Warned));
        out.note(Note::Warning(findings.clone()));
        return Ok((Outcome::Pass, sifted));
    }
    let request = approvals::of(call, findings, now);
    request.breaks.iter().for_each(|id| session.guard(id));
    if let Some(locked) = findings.iter().find(|one| !can_be_lifted(&one.constraint, one.severity))
    {
        session.count(&request.breaks, Counted::Denied(&request.summary));
        out.log(logged(locked, Ruled::Locked));
        out.tell(stopped(locked, None));
        return Err(Denial::Breaks(sifted.standing, Remedy::Locked));
    }
    session.approvals.retain(|approval| approval.is_current(now));
    if let Some(approval) = approvals::granted(session, findings, &trial).cloned() {
        out.log(logged(first, Ruled::Approved(approval.id.clone())));
        approvals::spend(session, approval, &trial);
        return Ok((Outcome::Pass, sifted));
    }
    if first.severity == Severity::Ask && cx.event.harness.can_ask {
        session.count(&request.breaks, Counted::Asked(&request.summary));
        out.log(logged(first, Ruled::Asked));
        approvals::spend(session, request, &trial);
        return Ok((Outcome::Ask(findings.clone()), sifted));
    }
    session.count(&request.breaks, Counted::Denied(&request.summary));
    let approval = approvals::request(session, request);
    out.log(logged(first, Ruled::Denied(approval.clone())));
    out.tell(stopped(first, Some(approval.clone())));
    let way = way_to_allow(session, findings, &trial, cx);
    Err(Denial::Breaks(sifted.standing, Remedy::Permission { approval, way }))
}

fn way_to_allow(session: &Session, findings: &[Finding], trial: &Trial, cx: Context) -> Way {
    if !cx.is_main() {
        return Way::ThroughMainAgent;
    }
    let (needed, latest) = (allowances::needed(findings, trial), session.reviews.opened);
    let is_later = |finding: &Finding| finding.constraint.set_by.unwrap_or(0) < latest;
    match findings.iter().all(is_later) && !session.reviews.is_outdated {
        true => Way::LatestMessage { review: session.review_id(latest), needed },
        false => Way::NextMessage(needed),
    }
}
