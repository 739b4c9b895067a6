//! The checks for each event, in their order.
//!
//! Everything here is pure: equal state, event, time and facts give an equal verdict and state.

pub mod shortcut;
mod tracking;
pub mod waiver;

use crate::adoption::follow;
use crate::agent_command::{self, Request};
use crate::changes::{self, Sight, Watcher, leaks, undo};
use crate::constraints::lineage::{self, Archive};
use crate::constraints::{self, layers, policies, vet};
use crate::context::Context;
use crate::delivery::{self, Outcome};
use crate::enforce::{approvals, at_stop};
use crate::gate::{self, message, submission};
use crate::messages::{Denial, Done, Fault, Logged, Note, Notice, Outbox, Rejection, StopReason};
use crate::state::{Gate, Message, Session, World};
use crate::tasks::{self, responses};
use crate::wit::hooks::{self, CallResult, EventKind, Origin, StartKind, Verdict};
use crate::wit::types::{Action, Call};
use crate::{adoption, duties, enforce, sessions};
use intent_review_rules::Effects;
use intent_review_tree::InstructionFile;
use tracking::Tracking;

/// Each cause blocks a Stop only once. This bounds all of them together, because Codex would let
/// a hook block for ever.
const MAX_BLOCKS: u32 = 3;

/// Decides one event. `faults` are the problems that loading the state has found.
pub fn step(
    world: &mut World,
    faults: &[Fault],
    archive: Archive,
    cx: Context,
    out: &mut Outbox,
) -> Verdict {
    lineage::trace(&mut world.session, world.is_new, archive, cx, out);
    layers::copy_in(&mut world.session, &world.settings, out);
    let new_text = follow::reread(world, cx, out);
    duties::share_completions(world, cx.now());
    let outcome = match &cx.event.kind {
        EventKind::Start(kind) => start(world, *kind, archive, cx, out),
        EventKind::Message(text) => user_message(world, text, new_text, cx, out),
        EventKind::BeforeCall(call) => {
            before_call(world, call, cx, out).unwrap_or_else(Outcome::Deny)
        }
        EventKind::AfterCall(result) => after_call(world, result, cx, out),
        EventKind::CallsDone(refusals) => calls_done(world, refusals, cx, out),
        EventKind::Stop(again) => stop(world, *again, cx, out),
        EventKind::End => end(world, cx),
        EventKind::ModelRequest(_) | EventKind::Other(_) => Outcome::Pass,
    };
    if delivery::reaches_user(cx.event) {
        faults.iter().for_each(|fault| out.tell(Notice::Fault(fault.clone())));
    }
    if matches!(cx.event.kind, EventKind::Start(_) | EventKind::Message(_)) {
        // This parses every command in the rules, which is lost on a round that must be run again.
        if cx.facts.complete() {
            vet::warn_of_duds(&world.session.constraints, out);
        }
        policies::warn_of_those_set_aside(&world.session.constraints, cx.facts, out);
    }
    delivery::reply(outcome, world, cx, out)
}

fn start(
    world: &mut World,
    kind: StartKind,
    archive: Archive,
    cx: Context,
    out: &mut Outbox,
) -> Outcome {
    let World { session, is_new, running, project, list, standing, .. } = world;
    if !cx.is_main() {
        if session.revision > 0 {
            session.audience_mut(cx.agent()).lose_context();
        }
        return Outcome::Pass;
    }
    lineage::begin(session, *is_new, kind, list, archive, cx, out);
    session.main.lose_context();
    out.log(Logged::Started { kind, constraints: session.constraints.len() });
    if kind != StartKind::Compacted {
        sessions::enrol(list, project, cx);
        tasks::take_over(session, project, list, cx, out);
        watch(session, running, |watcher| watcher.session_starts(cx), cx, out);
        adoption::offer(standing, cx, out);
    }
    if kind == StartKind::Resumed && !session.constraints.is_empty() {
        out.tell(Notice::InForce(session.constraints.clone()));
    }
    Outcome::Pass
}

fn user_message(
    world: &mut World,
    text: &hooks::Message,
    new_text: Vec<InstructionFile>,
    cx: Context,
    out: &mut Outbox,
) -> Outcome {
    if !cx.is_main() {
        return Outcome::Pass;
    }
    if let Some(notice) = responses::refuse_secret(&world.project, text, out) {
        return Outcome::Withhold(notice);
    }
    let asked = match adoption::asked(world, text, cx) {
        Some(Err(left_out)) if message::chat_command(cx.event) == Some("adopt") => {
            return Outcome::Withhold(Notice::NothingToAdopt(left_out));
        }
        asked => asked,
    };
    tasks::mark_activity(&mut world.session, &world.project, cx);
    // A brief lists the unreviewed messages, so it is made before this one is stored. The model
    // has this one in front of it already.
    delivery::catch_up(world, cx);
    let from_user = message::is_from_user(&mut world.session.turn, text);
    let is_prompt = from_user && text.origin == Origin::Typed;
    let is_relayed =
        is_prompt && responses::take_relayed(&mut world.session, &world.project, &text.text, out);
    collect_responses(world, is_prompt && !is_relayed, cx, out);
    if !from_user || text.text.trim().is_empty() {
        return Outcome::Pass;
    }
    if !message::is_repeat(&world.session.reviews, text) {
        if is_prompt {
            begin_turn(&mut world.session, &mut world.running, text.turn.as_ref(), cx, out);
        }
        if is_prompt && !is_relayed {
            responses::take_chat_answers(&mut world.session, &mut world.project, &text.text, out);
        }
        message::receive(&mut world.session, world.settings.gate, text, cx, out);
        if is_prompt {
            adoption::open(world, asked, new_text, cx, out);
        }
    }
    out.asks_for_review = true;
    Outcome::Pass
}

fn begin_turn(
    session: &mut Session,
    running: &mut Vec<String>,
    id: Option<&String>,
    cx: Context,
    out: &mut Outbox,
) {
    session.turn.plan_proposed = false;
    if id.is_some() && id == session.turn.id.as_ref() {
        watch(session, running, |watcher| watcher.turn_goes_on(cx), cx, out);
    } else {
        watch(session, running, |watcher| watcher.turn_starts(cx), cx, out);
        // What the agent cannot undo holds up only the turn in which it happened.
        session
            .changes
            .reports
            .iter_mut()
            .for_each(|it| it.has_blocked &= !it.is_the_agents_to_undo());
        // An interrupted turn ends without a Stop.
        if id.is_some() && session.turn.id.is_some() {
            constraints::end_turn(session, out);
        }
        session.progress.begin_turn();
        session.main.unread = None;
        session.turn.id = id.cloned();
    }
}

fn before_call(
    world: &mut World,
    call: &Call,
    cx: Context,
    out: &mut Outbox,
) -> Result<Outcome, Denial> {
    if matches!(call.action, Action::Converse) {
        return Ok(Outcome::Pass);
    }
    if let Some(request) = agent_command::request_in(call) {
        if matches!(request, Request::RestoreAll) {
            // The message that is waiting for its review may say to keep the changes.
            let gate = if world.settings.gate == Gate::Off { Gate::Off } else { Gate::All };
            gate::check(&mut world.session, gate, call, &Effects::default(), true, cx, out)?;
        }
        if matches!(request, Request::Submit { .. })
            && world.session.following.open_adoption().is_some()
        {
            // The files may be longer than one reply can carry.
            delivery::require_brief(world, call, cx, out)?;
        }
        return carry_out(world, &request, call, cx, out)
            .map(Outcome::Done)
            .map_err(|rejection| agent_command::reject(rejection, call, out));
    }
    let effects = enforce::effects(call, needs_effects(world), &cx.site())?;
    let responded = collect_responses(world, false, cx, out);
    agent_command::refuse_embedded(&mut world.session, call, &effects, cx, out)?;
    delivery::require_brief(world, call, cx, out)?;
    let World { session, running, standing, settings, .. } = world;
    gate::check(session, settings.gate, call, &effects, !responded, cx, out)?;
    let (outcome, broken) = enforce::check(session, call, &effects, cx, out)?;
    follow::call_starts(standing, &effects, cx);

    if cx.is_main() {
        session.turn.plan_proposed = matches!(call.action, Action::ProposePlan);
    }
    let sight = Tracking::of(session, running).call_starts(call, &effects, !broken.is_empty(), cx);
    let is_watched = sight.is_some();
    changes::take_in(session, running, sight, cx, out);
    if is_watched {
        changes::excuse(session, &broken, call, &effects, cx);
    }
    Ok(outcome)
}

/// Carries out one of the agent's own `intent-review` commands.
fn carry_out(
    world: &mut World,
    request: &Request,
    call: &Call,
    cx: Context,
    out: &mut Outbox,
) -> Result<Done, Rejection> {
    let World { session, running, project, settings, .. } = world;
    match request {
        Request::RestoreAll => {
            watch(session, running, |watcher| watcher.catch_up(cx), cx, out);
            Ok(restore_all(session, cx, out))
        }
        Request::Help(kind) => {
            out.note(Note::Manual(kind.clone()));
            Ok(Done::HelpFollows)
        }
        _ if !cx.is_main() => Err(Rejection::NotMainAgent),
        Request::Submit { arguments, stdin } => {
            let submitted =
                submission::submit(session, call, arguments, stdin.as_deref(), cx, out)?;
            adoption::finish(world, submitted.adopted, out);
            if submitted.has_changes {
                let World { session, running, .. } = world;
                watch(session, running, |watcher| watcher.catch_up(cx), cx, out);
            }
            Ok(submitted.done)
        }
        Request::Assign(arguments) => {
            tasks::assign(session, project, settings.max_open_tasks, arguments, cx, out)
        }
        Request::List => Ok(tasks::list(out)),
        Request::Withdraw(arguments) => tasks::withdraw(session, project, arguments, out),
        Request::DutyDone(arguments) => duties::complete(project, settings, arguments, cx, out),
    }
}

fn restore_all(session: &mut Session, cx: Context, out: &mut Outbox) -> Done {
    let undone = undo::restore_all(session, undo::Asker::Agent, cx.facts);
    let done = match (undone.files.is_empty(), undone.failures.is_empty()) {
        (_, false) => Done::PartlyRestored,
        (true, true) => Done::NothingToRestore,
        (false, true) => Done::Restored,
    };
    if !matches!(done, Done::NothingToRestore) {
        out.tell(Notice::AgentRestored(undone.clone()));
    }
    out.note(Note::Restored(undone));
    done
}

/// Lets the watcher look at the project, and takes in what it sees. Returns whether the user was
/// told of a change.
fn watch(
    session: &mut Session,
    running: &mut Vec<String>,
    look: impl FnOnce(&mut Watcher) -> Option<Sight<'static>>,
    cx: Context,
    out: &mut Outbox,
) -> bool {
    let sight = Tracking::of(session, running).look(look, cx);
    changes::take_in(session, running, sight, cx, out)
}

fn after_call(world: &mut World, result: &CallResult, cx: Context, out: &mut Outbox) -> Outcome {
    collect_responses(world, false, cx, out);
    if cx.is_main() && matches!(result.call.action, Action::ProposePlan) {
        world.session.turn.plan_proposed = false;
    }
    approvals::call_ended(&mut world.session, result);
    if let Ok(effects) = enforce::effects(&result.call, needs_effects(world), &cx.site()) {
        let World { session, running, .. } = world;
        let excuses = session.changes.excuses.clone();
        let sight = Tracking::of(session, running).call_ended(result, &effects, cx, out);
        changes::take_in(session, running, sight, cx, out);
        let quotes = leaks::find(&session.changes.view, &result.call, &effects, cx);
        leaks::hide(&quotes, session, &excuses, (&result.call, &effects), cx, out);
    }
    Outcome::Pass
}

/// `refusals` is what the user typed when they refused a permission.
fn calls_done(world: &mut World, refusals: &[String], cx: Context, out: &mut Outbox) -> Outcome {
    let World { session, running, settings, .. } = world;
    delivery::response_ended(session, cx);
    if cx.is_main() {
        session.turn.plan_proposed = false;
    }
    watch(session, running, |watcher| watcher.batch_ended(cx), cx, out);
    for text in refusals.iter().filter(|text| !text.trim().is_empty()) {
        let refusal = Message { text: text.clone(), ..Message::default() };
        message::open_review(session, settings.gate, refusal, cx, out);
    }
    collect_responses(world, false, cx, out);
    Outcome::Pass
}

/// `again` says that the agent has gone on once already because a hook blocked its Stop.
fn stop(world: &mut World, again: bool, cx: Context, out: &mut Outbox) -> Outcome {
    if !cx.is_main() {
        return Outcome::Pass;
    }
    let World { session, running, project, .. } = world;
    delivery::response_ended(session, cx);
    session.turn.plan_proposed = false;
    tasks::mark_activity(session, project, cx);
    let has_breach = session.changes.open().next().is_some();
    let files_changed =
        watch(session, running, |watcher| watcher.turn_ends(has_breach, cx), cx, out);
    let blocks = if again { session.turn.blocks } else { 0 };

    let mut reasons = Vec::new();
    if blocks < MAX_BLOCKS {
        let responded = collect_responses(world, false, cx, out);
        let breaches = changes::blocks_stop(&mut world.session, cx, out);
        reasons.extend(breaches.or(files_changed.then_some(StopReason::FilesChanged)));
        reasons.extend(responded.then_some(StopReason::Response));
        let World { session, project, settings, .. } = world;
        if gate::blocks_stop(session, settings.gate, responded, out) {
            // The review may make the session read-only, or lift a rule, so the rest waits for the
            // Stop after it.
            reasons.push(StopReason::Review);
        } else {
            reasons.extend(at_stop::blocks_stop(session, cx, out));
            reasons.extend(duties::fire(session, project, &settings.duties, cx, out));
        }
    }
    let session = &mut world.session;
    if reasons.is_empty() {
        (session.turn.blocks, session.turn.stop_reason) = (0, None);
        at_stop::end_turn(session, cx, out);
        constraints::end_turn(session, out);
        return Outcome::Pass;
    }
    session.turn.blocks = blocks + 1;
    Outcome::KeepGoing(reasons)
}

/// The marks of running calls stay, so that a resume knows that their changes may not be the user's.
fn end(world: &mut World, cx: Context) -> Outcome {
    sessions::mark_ended(&mut world.list, cx);
    Outcome::Pass
}

/// Gives the main agent the user's new responses to tasks, each as a message to review. Those that
/// the user saved for later come only `with_prompt`. Returns whether there were any.
fn collect_responses(world: &mut World, with_prompt: bool, cx: Context, out: &mut Outbox) -> bool {
    let ready = responses::ready(&world.project, &world.session.closed_tasks, with_prompt, cx);
    if ready.is_empty() {
        return false;
    }
    // A brief that was made afterwards would list the responses a second time.
    delivery::catch_up(world, cx);
    for task in ready {
        let response = responses::hand_over(&mut world.session, task, out);
        message::open_review(&mut world.session, world.settings.gate, response, cx, out);
    }
    true
}

fn needs_effects(world: &World) -> bool {
    let World { session, settings, .. } = world;
    session.rules().next().is_some() || gate::needs_effects(session, settings.gate)
}
