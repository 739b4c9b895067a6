//! Duties: chores that recur, such as a weekly audit.
//!
//! A model that is reminded of a chore while it works on the user's request ignores the reminder.
//! So a duty speaks only by blocking a Stop.

use crate::context::Context;
use crate::messages::{Done, Notice, Outbox, Rejection, StopReason};
use crate::state::{DAY, Duty, DutyRuns, MINUTE, Project, Session, Settings, World, keep_last};
use crate::text::short_digest;

/// At 4,000 characters each, this many prompts fit in one reason. Others wait for the next Stop.
const AT_ONCE: usize = 4;
const REMEMBERED_COMPLETIONS: usize = 200;

/// Claims the duties that are due for this session, and returns them as reasons to go on.
pub fn fire(
    session: &mut Session,
    project: &mut Project,
    duties: &[Duty],
    cx: Context,
    out: &mut Outbox,
) -> Vec<StopReason> {
    let (now, id) = (cx.now(), cx.session_id());
    let mut reasons = Vec::new();
    if cx.event.planning || session.rules().any(|rule| rule.forbids_all_changes()) {
        return reasons;
    }
    for duty in duties.iter().filter(|duty| duty.headless || cx.event.harness.attended) {
        let runs = project.runs(&duty.name);
        let firing = (duty.name.clone(), runs.completed);
        // This event may be being decided a second time, after its claim was saved.
        let is_claimed = runs.fired == Some(now) && runs.fired_in == id && runs.unfinished > 0;
        if reasons.len() == AT_ONCE
            || session.fired_duties.contains(&firing)
            || !is_claimed && !runs.may_fire(duty, now)
        {
            continue;
        }
        if !is_claimed {
            let (fired_in, unfinished) = (id.to_owned(), runs.unfinished.saturating_add(1));
            project.set_runs(DutyRuns { fired: Some(now), fired_in, unfinished, ..runs });
        }
        session.fired_duties.retain(|(name, _)| *name != duty.name);
        session.fired_duties.push(firing);
        out.tell(Notice::DutyDue(duty.name.clone()));
        reasons.push(StopReason::Duty(duty.clone()));
    }
    reasons
}

/// Keeps a duty that was done in one worktree from being due in the others.
pub fn share_completions(World { project, standing, settings, .. }: &mut World, now: u64) {
    if !standing.is_shared {
        return;
    }
    let shared = &mut standing.project.completed;
    for Duty { name, prompt, .. } in &settings.duties {
        let key = short_digest(&[name, prompt]);
        // What is shared must be the same in each round of a decision, so it is cut to the minute.
        let own = project.runs(name).completed.map(|at| at - at % MINUTE);
        let theirs = shared.iter().find(|(other, _)| *other == key).map(|(_, at)| *at);
        // A time well in the future was written by a wrong clock.
        let [own, theirs] = [own, theirs].map(|at| at.filter(|at| *at <= now.saturating_add(DAY)));
        match (own, theirs) {
            (_, Some(at)) if theirs > own => project.complete_duty(name, at),
            (Some(at), _) if own > theirs => {
                shared.retain(|(other, _)| *other != key);
                shared.push((key, at));
                keep_last(shared, REMEMBERED_COMPLETIONS);
            }
            _ => {}
        }
    }
}

/// Carries out the agent's `intent-review duty done NAME`.
pub fn complete(
    project: &mut Project,
    settings: &Settings,
    arguments: &[String],
    cx: Context,
    out: &mut Outbox,
) -> Result<Done, Rejection> {
    let [name] = arguments else { return Err(Rejection::DutyUsage) };
    if settings.duty(name).is_none() {
        let duties = settings.duties.iter().map(|duty| duty.name.clone()).collect();
        return Err(Rejection::NoSuchDuty { name: name.clone(), duties });
    }
    project.complete_duty(name, cx.now());
    out.tell(Notice::DutyDone(name.clone()));
    Ok(Done::DutyRecorded)
}
