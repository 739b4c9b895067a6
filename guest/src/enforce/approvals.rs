//! The user's approvals, each of which lets one call through once.

use super::Trial;
use crate::messages::Finding;
use crate::state::{Approval, Counted, Session, keep_last};
use crate::text::excerpt;
use crate::wit::hooks::CallResult;
use crate::wit::types::Call;
use intent_review_rules::{Leave, Severity};

const MAX_APPROVALS: usize = 20;

/// An approval of a call with these findings. It has no id yet, and is not granted.
pub fn of(call: &Call, findings: &[Finding], now: u64) -> Approval {
    let mut breaks: Vec<String> = stopping(findings).map(|one| one.constraint.id.clone()).collect();
    breaks.dedup();
    let constraint = findings.first().map(|first| excerpt(&first.constraint.text, 200));
    Approval {
        call: call.digest(),
        summary: call.summary(),
        constraint: constraint.unwrap_or_default(),
        breaks,
        at: now,
        waits: findings.first().is_some_and(|gravest| gravest.severity == Severity::Ask),
        ..Approval::default()
    }
}

fn stopping(findings: &[Finding]) -> impl Iterator<Item = &Finding> {
    findings.iter().filter(|finding| finding.severity != Severity::Warn)
}

/// Stores the approval under a new id, in place of any other for the same call. Returns that id.
pub fn issue(session: &mut Session, approval: Approval) -> String {
    session.approvals.retain(|other| other.call != approval.call);
    session.approvals_issued = session.approvals_issued.saturating_add(1);
    let id = format!("a{}", session.approvals_issued);
    let after_review = session.reviews.opened;
    session.approvals.push(Approval { id: id.clone(), after_review, ..approval });
    keep_last(&mut session.approvals, MAX_APPROVALS);
    id
}

/// The id under which the user can approve a denied call. A call that is denied again keeps its id.
pub(super) fn request(session: &mut Session, approval: Approval) -> String {
    let Some(known) = session.approvals.iter_mut().find(|one| one.call == approval.call) else {
        return issue(session, approval);
    };
    *known = Approval { id: known.id.clone(), after_review: known.after_review, ..approval };
    known.id.clone()
}

/// Lets the denied call at this position in the session's list run once.
pub fn grant(session: &mut Session, position: usize, now: u64) {
    let Some(approval) = session.approvals.get_mut(position) else { return };
    let overruled = if approval.granted { Vec::new() } else { approval.breaks.clone() };
    (approval.granted, approval.at) = (true, now);
    session.count(&overruled, Counted::Approved);
}

/// Forgets that the call was denied, because the user has allowed it in another way.
pub(super) fn drop_request(session: &mut Session, call: &Call) {
    let digest = call.digest();
    session.approvals.retain(|approval| approval.granted || approval.call != digest);
}

/// The user has had their say in the chat, so nothing waits for them. They can still approve it.
pub fn stop_waiting(session: &mut Session) {
    session.approvals.iter_mut().for_each(|approval| approval.waits = false);
}

/// The granted approval that lets a call with these findings through, if there is one. The caller
/// has dropped those that have expired.
pub(super) fn granted<'s>(
    session: &'s Session,
    findings: &[Finding],
    trial: &Trial,
) -> Option<&'s Approval> {
    let digest = trial.call.digest();
    let covers_as_start = |approval: &&Approval| {
        approval.command.as_ref().is_some_and(|command| {
            let rest = trial.effects.without_running(std::slice::from_ref(command));
            stopping(findings).all(|finding| {
                approval.breaks.contains(&finding.constraint.id)
                    && trial.again(finding, &rest).is_none()
            })
        })
    };
    let mut granted = session.approvals.iter().filter(|one| one.granted);
    granted.clone().find(|one| one.call == digest).or_else(|| granted.find(covers_as_start))
}

/// Sets the approval aside while its call runs. One with no id stands for the harness's own prompt.
pub(super) fn spend(session: &mut Session, approval: Approval, trial: &Trial) {
    let Trial { call, effects, .. } = trial;
    // An approved `git commit` also lets `git add` through, which must leave it for the commit.
    let leave = Leave { commands: Vec::from_iter(approval.command.clone()), ..Leave::default() };
    if approval.call != call.digest() && !leave.is_used_by(effects) {
        return;
    }
    session.approvals.retain(|other| other.id != approval.id);
    session.in_use.push((call.digest(), approval));
    keep_last(&mut session.in_use, MAX_APPROVALS);
}

/// A call that has failed may be tried again, so it gets its approval back.
pub fn call_ended(session: &mut Session, result: &CallResult) {
    if session.in_use.is_empty() {
        return;
    }
    let digest = result.call.digest();
    let spent: Vec<_> = session.in_use.extract_if(.., |(call, _)| *call == digest).collect();
    // The call has run, so the user said yes at the harness's prompt.
    if let Some((_, asked)) = spent.iter().find(|(_, approval)| approval.id.is_empty()) {
        session.count(&asked.breaks, Counted::Approved);
    }
    for (_, approval) in spent.into_iter().filter(|_| result.succeeded == Some(false)) {
        issue(session, Approval { granted: true, is_retry: true, ..approval });
    }
}

/// Ends the retries, and narrows each approval to its exact call, because the user has written again.
pub fn end_extras(session: &mut Session) {
    session.in_use.clear();
    session.approvals.retain(|approval| !approval.is_retry);
    session.approvals.iter_mut().for_each(|approval| approval.command = None);
}
