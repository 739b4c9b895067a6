//! Loads the state, runs the pipeline and saves, and decides what happens when loading or saving
//! fails.

use crate::context::Context;
use crate::facts::Facts;
use crate::folder::Folder;
use crate::gate::scheduled::{Scheduling, scheduling};
use crate::messages::{Completed, Denial, Fault, Notice, Outbox, brief, for_user};
use crate::pipeline::shortcut::{self, Shortcut};
use crate::pipeline::waiver;
use crate::reader::Reader;
use crate::state::{Session, Task, World};
use crate::store::layers::Version;
use crate::store::premises::Observed;
use crate::store::record::{CONTENDED, MAX_TRIES, WriteError};
use crate::store::shelves::Unshelved;
use crate::store::standing::Writing;
use crate::store::trust::Trust;
use crate::store::{self, Earlier, Extent, Loaded, SessionSlot, layers, outline, scheduled};
use crate::sweep::Sweep;
use crate::wit::hooks::{
    Decision, Event, EventKind, IdleState, Message, Origin, Progress, StartKind, Verdict,
};
use crate::wit::types::{Action, Situation};
use crate::wit::waivers::Waiver;
use crate::{delivery, pause, pipeline, sessions};
use intent_review_words::Language;
use std::cell::Cell;
use std::mem;

/// The hook that waits to wake a session starts beside that Stop's own hook, within this time.
const SAME_STOP_MS: u64 = 1_500;

/// Decides one event, as `hooks.decide` describes.
pub fn decide(folder: &dyn Folder, situation: &Situation, event: &Event) -> Progress {
    decide_with(folder, situation, event, None)
}

/// Decides one event, as `waivers.decide` describes.
pub fn decide_and_waive(
    folder: &dyn Folder,
    situation: &Situation,
    event: &Event,
) -> (Progress, Option<Waiver>) {
    if !shortcut::applies_to(&event.kind) {
        return (decide(folder, situation, event), None);
    }
    let (observed, waiver) = (Observed::new(folder), Cell::new(None));
    let progress = decide_with(&observed, situation, event, Some(&waiver));
    let passes = matches!(progress, Progress::Decided(Verdict { decision: Decision::Pass, .. }));
    let waiver = waiver.take().filter(|_| passes).zip(observed.into_premises());
    let whole = waiver.map(|(mut waiver, mut premises)| {
        waiver.premises.append(&mut premises);
        waiver
    });
    (progress, whole)
}

/// If the caller wants a `waiver`, it is set when the shortcut decides and can waive something.
fn decide_with(
    folder: &dyn Folder,
    situation: &Situation,
    event: &Event,
    waiver: Option<&Cell<Option<Waiver>>>,
) -> Progress {
    let progress = match as_scheduled(folder, situation, event) {
        Some(generated) => attempts(folder, situation, &generated, true, waiver),
        None => attempts(folder, situation, event, false, waiver),
    };
    let facts = Facts::new(situation);
    let language = || Reader::ask(&facts).language(None);
    match progress {
        // The decision is saved by now, so it is too late to ask a question.
        Ok(progress) => remember_schedule(folder, situation, event, progress)
            .unwrap_or_else(|fault| Progress::Decided(undecided(event, fault, language()))),
        Err(fault) => once_answered(&facts, undecided(event, fault, language())),
    }
}

fn once_answered(facts: &Facts, verdict: Verdict) -> Progress {
    if facts.complete() {
        Progress::Decided(verdict)
    } else {
        Progress::Questions(facts.questions())
    }
}

/// The event as generated text, if it is a prompt that the model scheduled.
fn as_scheduled(folder: &dyn Folder, situation: &Situation, event: &Event) -> Option<Event> {
    let EventKind::Message(message) = &event.kind else { return None };
    let is_scheduled = message.origin == Origin::Typed
        && scheduled::holds(folder, &message.text, &event.session, situation.now);
    is_scheduled.then(|| {
        let kind = EventKind::Message(Message { origin: Origin::Generated, ..message.clone() });
        Event { kind, ..event.clone() }
    })
}

/// A call that schedules a prompt may run only once that prompt is remembered. This is done during a
/// pause too, since the prompt may arrive after it.
fn remember_schedule(
    folder: &dyn Folder,
    situation: &Situation,
    event: &Event,
    progress: Progress,
) -> Result<Progress, Fault> {
    if let Progress::Decided(Verdict { decision: Decision::Pass | Decision::Ask(_), .. }) = progress
        && let Some(Scheduling { prompt, reach }) = scheduling(event)
    {
        let until = situation.now.saturating_add(reach);
        let saved = scheduled::remember(folder, &prompt, &event.session, until);
        // A pause is the way out of trouble with the folder, so it must not be the cause of a denial.
        if !SessionSlot::open(folder, &event.session).is_ok_and(|slot| slot.is_paused()) {
            saved.map_err(Fault::CannotSave)?;
        }
    }
    Ok(progress)
}

fn attempts(
    folder: &dyn Folder,
    situation: &Situation,
    event: &Event,
    was_scheduled: bool,
    waiver: Option<&Cell<Option<Waiver>>>,
) -> Result<Progress, Fault> {
    let (facts, mut earlier) = (Facts::new(situation), Earlier::take(situation));
    let language = || {
        Reader::ask(&facts).language(store::peek(folder, &event.session, situation.now).as_ref())
    };
    if let Some(pause) = pause::request(event) {
        let language = language();
        if !facts.complete() {
            return Ok(Progress::Questions(facts.questions()));
        }
        let change = Completed::Pause(pause::set(folder, situation, &event.session, pause)?);
        let decision = Decision::Withhold(language.speak(|| for_user(&change.to_string())));
        return Ok(Progress::Decided(verdict(decision, None)));
    }
    for attempt in 0..MAX_TRIES {
        let slot = SessionSlot::open(folder, &event.session)?;
        if slot.is_paused() && !matches!(event.kind, EventKind::End) {
            return Ok(once_answered(&facts, pause::verdict(event, language)));
        }
        if attempt == 0
            && shortcut::applies_to(&event.kind)
            && let Some(progress) =
                by_outline(folder, situation, event, &slot, &mut earlier, waiver)
        {
            return Ok(progress);
        }
        let mut out = Outbox::default();
        if was_scheduled {
            out.tell(Notice::ScheduledPrompt);
        }
        let earlier = mem::take(&mut earlier);
        if let Some(progress) = by_session(folder, situation, event, slot, earlier, &mut out)? {
            return Ok(progress);
        }
    }
    Err(Fault::CannotSave(CONTENDED))
}

/// Returns `None` if the outline is not enough.
fn by_outline(
    folder: &dyn Folder,
    situation: &Situation,
    event: &Event,
    slot: &SessionSlot,
    earlier: &mut Earlier,
    waiver: Option<&Cell<Option<Waiver>>>,
) -> Option<Progress> {
    let mut outline = outline::read(folder, slot, earlier)?;
    let (mut faults, mut running) = (Vec::new(), slot.running());
    let project = store::read_project(folder, &mut faults);
    let facts = Facts::new(situation);
    let stamp = layers::stamp(folder, &facts);
    let cx = Context { event, facts: &facts };
    match shortcut::take(&mut outline, &mut running, &project, &stamp, &faults, cx) {
        Shortcut::Passes(_) | Shortcut::Declines if !facts.complete() => {
            Earlier::of_outline(slot, outline).set_aside();
            Some(Progress::Questions(facts.questions()))
        }
        Shortcut::Passes(effects) => {
            slot.set_running(folder, &running).ok()?;
            if let Some(wanted) = waiver {
                wanted.set(waiver::after(outline, &running, &effects, cx));
            }
            Some(Progress::Decided(verdict(Decision::Pass, None)))
        }
        Shortcut::Declines | Shortcut::Spoiled => None,
    }
}

/// Returns `None` if another process saved first.
fn by_session(
    folder: &dyn Folder,
    situation: &Situation,
    event: &Event,
    slot: SessionSlot,
    earlier: Earlier,
    out: &mut Outbox,
) -> Result<Option<Progress>, Fault> {
    let extent = match event.kind {
        EventKind::Start(_) | EventKind::Stop(_) | EventKind::End => Extent::WithList,
        _ => Extent::Session,
    };
    let (now, facts) = (situation.now, Facts::new(situation));
    Version::ask(&facts);
    Reader::ask(&facts);
    if !facts.complete() {
        return Ok(Some(Progress::Questions(facts.questions())));
    }
    let version = Version::take(folder, &facts);
    let earlier = earlier.checked_against(&version);
    let Loaded { mut world, origin, faults } =
        store::load_after(earlier, folder, &facts, Some(slot), extent, out)?;
    let cx = Context { event, facts: &facts };
    let mut decided =
        pipeline::step(&mut world, &faults, &|id| store::peek(folder, id, now), cx, out);
    let has_changed = origin.session_has_changed(&world.session);
    // With the stamp, calls take the shortcut, so the user must have been told of any fault first.
    if (has_changed || !world.is_new) && delivery::reaches_user(event) {
        world.session.following.stamps.layers.clone_from(&version.stamp);
    }
    sessions::after_event(&mut world, has_changed, cx);
    let starts = matches!(event.kind, EventKind::Start(StartKind::Fresh)) && cx.is_main();
    let sweep = starts.then(|| Sweep::some(folder, &world, &facts));
    let is_occasion = matches!(event.kind, EventKind::Start(_) | EventKind::Message(_));
    let writing = if is_occasion { Writing::Everything } else { Writing::Changes };
    let shared = origin.layers.kept.share(&facts, &world.standing, writing);
    if !facts.complete() {
        origin.into_earlier(version).set_aside();
        return Ok(Some(Progress::Questions(facts.questions())));
    }
    let saved = match shared {
        Ok(unsaved) => origin.layers.kept.save(folder, &facts, unsaved),
        Err(Unshelved::Awaited) => return Ok(None),
        Err(Unshelved::Failed(fault)) if matches!(decided.decision, Decision::Substitute(_)) => {
            return Err(fault);
        }
        Err(Unshelved::Failed(fault)) => {
            let line = world.language().speak(|| for_user(&Notice::Fault(fault).to_string()));
            decided.notice =
                Some(decided.notice.map_or(line.clone(), |it| format!("{it}\n{line}")));
            Ok(())
        }
    };
    if is_occasion {
        // If this fails, the version is still trusted by its content.
        let _ = Trust::new(folder, situation, &origin.layers.kept).catch_up();
    }
    let decided = match saved.and_then(|()| origin.save(folder, &world, now)) {
        Err(WriteError::Conflict) => return Ok(None),
        Err(WriteError::Io(error)) => {
            unsaved(event, decided, Fault::CannotSave(error), world.language())
        }
        Ok(()) => {
            drop_closed_tasks(folder, situation, &world);
            if let Some(sweep) = sweep {
                sweep.carry_out(folder, now);
            }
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
        let (facts, out) = (Facts::new(situation), &mut Outbox::default());
        let loaded = store::load(folder, &facts, None, Extent::Session, out);
        let Ok(Loaded { mut world, origin, .. }) = loaded else { return };
        world.project.tasks.retain(|task| !is_closed(task));
        if origin.save(folder, &world, situation.now) != Err(WriteError::Conflict) {
            return;
        }
    }
}

fn verdict(decision: Decision, notice: Option<String>) -> Verdict {
    Verdict { decision, context: None, notice: notice.map(|line| for_user(&line)), alert: None }
}

fn denied_for(fault: Fault, language: Language) -> Verdict {
    let notice = language.speak(|| fault.with_way_out());
    verdict(Decision::Deny(Denial::Fault(fault).words(&Session::default())), Some(notice))
}

/// No decision could be reached. Work waits, but the user and the agent can still talk, and stop.
fn undecided(event: &Event, fault: Fault, language: Language) -> Verdict {
    match &event.kind {
        EventKind::BeforeCall(call) if !matches!(call.action, Action::Converse) => {
            denied_for(fault, language)
        }
        EventKind::Start(_) | EventKind::Message(_) | EventKind::Stop(_) => {
            verdict(Decision::Pass, Some(language.speak(|| fault.with_way_out())))
        }
        _ => verdict(Decision::Pass, None),
    }
}

/// A decision was reached but not saved. So nothing may be acknowledged, and no Stop may be blocked,
/// since that would happen again and again.
fn unsaved(event: &Event, decided: Verdict, fault: Fault, language: Language) -> Verdict {
    match decided.decision {
        Decision::Substitute(_) => denied_for(fault, language),
        Decision::KeepGoing(_) => {
            verdict(Decision::Pass, Some(language.speak(|| fault.with_way_out())))
        }
        _ if matches!(event.kind, EventKind::Message(_)) => {
            verdict(decided.decision, Some(language.speak(|| fault.for_lost_message())))
        }
        _ => {
            Verdict { notice: Some(for_user(&language.speak(|| fault.with_way_out()))), ..decided }
        }
    }
}

/// Whether to wake an idle session, as `hooks.idle` describes.
pub fn idle(folder: &dyn Folder, id: &str, since: u64) -> IdleState {
    let is_active = SessionSlot::open(folder, id).is_ok_and(|slot| !slot.is_paused());
    let Some(session) = store::peek(folder, id, since).filter(|_| is_active) else {
        return IdleState::Over;
    };
    let project = store::read_project(folder, &mut Vec::new());
    let is_open = |task: &&Task| !session.closed_tasks.contains(&task.key());
    let mut tasks = project.tasks_of(id).filter(is_open).peekable();
    if tasks.peek().is_none() || session.turn.moved_at > since.saturating_add(SAME_STOP_MS) {
        IdleState::Over
    } else if let Some(task) = tasks.find(|it| it.response.as_ref().is_some_and(|it| !it.later)) {
        IdleState::Wake(brief::wake(task.number))
    } else {
        IdleState::Waiting
    }
}
