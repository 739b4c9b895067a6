//! Loads, steps and saves, and says what happens when loading or saving fails.

use crate::facts::Facts;
use crate::machine::message::pause_request;
use crate::machine::{self, echo, for_user, is_for_us};
use crate::state::{Task, World};
use crate::store::folder::{Folder, IoError};
use crate::store::record::{MAX_TRIES, WriteError};
use crate::store::{self, Extent, Origin, SessionSlot, write_problem};
use crate::sweep::Sweep;
use crate::text::MARK;
use crate::wit::commands::Problem;
use crate::wit::hooks::{Decision, Event, EventKind, IdleState, Progress, StartKind, Verdict};
use crate::wit::types::{Action, Situation};

pub const CONTENDED: IoError = IoError::Other("too many processes are writing at once");
/// The hook that waits to wake a session starts beside that Stop's own hook, within this time.
const SAME_STOP_MS: u64 = 1_500;

/// Decides one event, as `hooks.decide` describes.
pub fn decide(folder: &dyn Folder, situation: &Situation, event: &Event) -> Progress {
    if let Some(pause) = pause_request(event) {
        return Progress::Decided(match set_paused(folder, situation, &event.session, pause) {
            Ok(done) => verdict(Decision::Withhold(for_user(done)), None),
            Err(problem) => failure(event, &problem),
        });
    }
    let mut extent = match event.kind {
        EventKind::BeforeCall(_) | EventKind::AfterCall(_) | EventKind::CallsDone(_) => {
            Extent::Outline
        }
        EventKind::Start(_) | EventKind::Stop(_) | EventKind::End => Extent::WithRoster,
        _ => Extent::Whole,
    };
    for _ in 0..MAX_TRIES {
        match attempt(folder, situation, event, extent) {
            Ok(Some(progress)) => return progress,
            Ok(None) if extent == Extent::Outline => extent = Extent::Whole,
            Ok(None) => {}
            Err(problem) => return Progress::Decided(failure(event, &problem)),
        }
    }
    Progress::Decided(failure(event, &write_problem(CONTENDED)))
}

/// `None` if another process saved first, or if the outline was not enough.
fn attempt(
    folder: &dyn Folder,
    situation: &Situation,
    event: &Event,
    extent: Extent,
) -> Result<Option<Progress>, Problem> {
    let now = situation.now;
    let slot = SessionSlot::open(folder, &event.session)?;
    if slot.paused() && !matches!(event.kind, EventKind::End) {
        return Ok(Some(Progress::Decided(while_paused(event))));
    }
    let (origin, mut world) = Origin::load(folder, situation, Some(slot), extent)?;
    let facts = Facts::new(situation);
    let decided = machine::step(&mut world, event, &facts, &|id| store::peek(folder, id, now));
    if world.is_outline
        && (world.session.is_changed() || !matches!(decided.decision, Decision::Pass))
    {
        return Ok(None);
    }
    let starts = matches!(event.kind, EventKind::Start(StartKind::Fresh)) && event.agent.is_none();
    let sweep = if starts { Sweep::some(folder, &world, &facts) } else { Sweep::default() };
    if !facts.complete() {
        origin.abandon(world);
        return Ok(Some(Progress::Questions(facts.questions())));
    }
    let decided = match origin.save(folder, &world, now) {
        Err(WriteError::Conflict) => return Ok(None),
        Err(WriteError::Io(error)) => unsaved(event, decided, &write_problem(error)),
        Ok(()) => {
            drop_closed_tasks(folder, situation, &world);
            sweep.carry_out(folder, now);
            decided
        }
    };
    Ok(Some(Progress::Decided(decided)))
}

/// A task leaves the project's record only after its session has saved that it is closed, so a crash
/// in between loses no response. If this fails, the session's next event tries again.
fn drop_closed_tasks(folder: &dyn Folder, situation: &Situation, saved: &World) {
    let is_closed = |task: &Task| saved.session.closed_tasks.contains(&task.key());
    if !saved.project.tasks.iter().any(is_closed) {
        return;
    }
    for _ in 0..MAX_TRIES {
        let Ok((origin, mut world)) = Origin::load(folder, situation, None, Extent::Whole) else {
            return;
        };
        world.project.tasks.retain(|task| !is_closed(task));
        if origin.save(folder, &world, situation.now) != Err(WriteError::Conflict) {
            return;
        }
    }
}

/// Pauses or resumes without needing the session's state. Returns what to tell the user.
pub fn set_paused(
    folder: &dyn Folder,
    situation: &Situation,
    session: &str,
    pause: bool,
) -> Result<&'static str, Problem> {
    let slot = SessionSlot::open(folder, session)?;
    if slot.paused() == pause {
        return Ok(if pause {
            "this session is paused already."
        } else {
            "this session is not paused."
        });
    }
    slot.set_paused(folder, pause).map_err(write_problem)?;
    for _ in 0..MAX_TRIES {
        let Ok((origin, mut world)) =
            Origin::load(folder, situation, SessionSlot::open(folder, session).ok(), Extent::Whole)
        else {
            break;
        };
        world.running.clear();
        world.session.record(
            situation.now,
            "pause",
            (if pause { "paused" } else { "resumed" }).into(),
        );
        if !pause {
            // A compaction may have gone unseen.
            world.session.main.lose_context();
        }
        if world.is_new || origin.save(folder, &world, situation.now) != Err(WriteError::Conflict) {
            break;
        }
    }
    Ok(if pause {
        "paused for this session: nothing is checked, stored or restored. `intent-review resume` ends that."
    } else {
        "resumed."
    })
}

fn verdict(decision: Decision, notice: Option<String>) -> Verdict {
    Verdict { decision, context: None, notice: notice.map(|line| for_user(&line)), alert: None }
}

fn while_paused(event: &Event) -> Verdict {
    match &event.kind {
        EventKind::BeforeCall(call) if is_for_us(call) => {
            verdict(echo("paused by the user, nothing recorded, carry on"), None)
        }
        EventKind::Start(StartKind::Resumed) => verdict(
            Decision::Pass,
            Some("this session is paused. `intent-review resume` ends that.".into()),
        ),
        _ => verdict(Decision::Pass, None),
    }
}

fn advice(problem: &Problem) -> String {
    format!(
        "{}. Next: {}, or send `intent-review pause` to go on without it.",
        problem.cause, problem.hint
    )
}

fn deny_for(problem: &Problem) -> Decision {
    Decision::Deny(format!(
        "{MARK} This call was not run, and retrying will not help. Tell the user: {}",
        advice(problem)
    ))
}

/// No decision could be reached. Work waits, but the user and the agent can still talk, and stop.
fn failure(event: &Event, problem: &Problem) -> Verdict {
    match &event.kind {
        EventKind::BeforeCall(call) if !matches!(call.action, Action::Converse) => {
            verdict(deny_for(problem), Some(advice(problem)))
        }
        EventKind::Start(_) | EventKind::Message(_) | EventKind::Stop(_) => {
            verdict(Decision::Pass, Some(advice(problem)))
        }
        _ => verdict(Decision::Pass, None),
    }
}

/// A decision was reached but not saved, so nothing may be acknowledged, and no Stop blocked, since
/// that would repeat.
fn unsaved(event: &Event, decided: Verdict, problem: &Problem) -> Verdict {
    let notice = Some(for_user(&advice(problem)));
    match decided.decision {
        Decision::Substitute(_) => verdict(deny_for(problem), Some(advice(problem))),
        Decision::KeepGoing(_) => verdict(Decision::Pass, Some(advice(problem))),
        _ if matches!(event.kind, EventKind::Message(_)) => verdict(
            decided.decision,
            Some(format!("your message will not be reviewed: {}", advice(problem))),
        ),
        _ => Verdict { notice, ..decided },
    }
}

/// Whether to wake an idle session, as `hooks.idle` describes.
pub fn idle(folder: &dyn Folder, session: &str, since: u64) -> IdleState {
    let situation = Situation {
        now: since,
        project_root: String::new(),
        user_key: String::new(),
        answers: Vec::new(),
        last_round: true,
    };
    let slot = SessionSlot::open(folder, session).ok().filter(|slot| !slot.paused());
    let Some((_, world)) =
        slot.and_then(|slot| Origin::load(folder, &situation, Some(slot), Extent::Whole).ok())
    else {
        return IdleState::Over;
    };
    let mut tasks = world
        .project
        .tasks_of(session)
        .filter(|task| !world.session.closed_tasks.contains(&task.key()))
        .peekable();
    if tasks.peek().is_none() || world.session.turn.moved_at > since.saturating_add(SAME_STOP_MS) {
        IdleState::Over
    } else if tasks.any(|task| task.response.as_ref().is_some_and(|response| !response.later)) {
        IdleState::Wake(format!("{MARK} The user has responded to a task."))
    } else {
        IdleState::Waiting
    }
}
