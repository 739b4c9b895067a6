//! Makes sure that each agent's context holds the constraints.
//!
//! An agent that has lost its context must read a new brief before it does any work. If no earlier
//! reply could carry all of it, the rest goes out as the reason for denying the next work call.

use crate::context::Context;
use crate::messages::{Denial, Logged, MARK, Outbox, brief};
use crate::state::{Session, UnreadDenial, World};
use crate::wit::hooks::EventKind;
use crate::wit::types::Call;
use intent_review_tree::Response;

/// A denial counts as read once its response has ended. This is for harnesses that never say so.
const UNREAD_MS: u64 = 30_000;
/// A brief is recognised by its first line and this many characters more. A summary of the
/// conversation may repeat the first line, but hardly the start of the second too.
const OPENING_CHARS: usize = 15;

/// Queues what the agent's context lacks: a brief, or the changes since its last one.
pub fn catch_up(world: &mut World, cx: Context) {
    let session = &world.session;
    let (revision, audience) = (session.revision, session.audience(cx.agent()));
    if let Some(known) = audience.filter(|one| one.is_briefed()).map(|one| one.revision) {
        if known != revision {
            let changes = format!("{MARK} {}\n", brief::changes(session, known).trim_end());
            let audience = world.session.audience_mut(cx.agent());
            audience.queue(&changes);
            audience.revision = revision;
        }
        return;
    }
    let has_constraints = !session.constraints.is_empty();
    let has_content = has_constraints || cx.is_main() && !session.reviews.pending.is_empty();
    let opens_context =
        cx.is_main() && matches!(cx.event.kind, EventKind::Start(_) | EventKind::Message(_));
    if !has_content && !opens_context {
        return;
    }
    let (lost, briefs) = audience.map_or((false, 0), |audience| (audience.lost, audience.briefs));
    let briefs = briefs.saturating_add(1);
    let text = compose(world, briefs, cx);
    let audience = world.session.audience_mut(cx.agent());
    (audience.brief, audience.lost) = (opening(&text), false);
    (audience.briefs, audience.revision) = (briefs, revision);
    if lost && has_content || opens_context && has_constraints {
        audience.owed = text;
    } else {
        audience.notes.insert_str(0, &text);
    }
}

/// Denies a work call that the model made without having read the whole of its brief.
pub fn require_brief(
    world: &mut World,
    call: &Call,
    cx: Context,
    out: &mut Outbox,
) -> Result<(), Denial> {
    catch_up(world, cx);
    let Some(audience) = world.session.audience(cx.agent()) else { return Ok(()) };
    // A harness that does not say when a response has ended may say which one a call belongs to.
    let response =
        || (!cx.event.harness.reports_batches).then(|| cx.facts.query(&Response {}).given())?;
    if !audience.owed.is_empty() {
        out.log(Logged::WaitedForBrief { tool: call.tool.clone() });
        if let Some(response) = response() {
            let unread = UnreadDenial { at: cx.now(), call: response };
            world.session.audience_mut(cx.agent()).unread = Some(unread);
        }
        return Err(Denial::ReadBrief);
    }
    let is_sibling = |unread: &UnreadDenial| match response() {
        Some(response) => unread.call == response,
        None => cx.now().abs_diff(unread.at) < UNREAD_MS && unread.call != call.digest(),
    };
    if audience.unread.as_ref().is_some_and(is_sibling) {
        return Err(Denial::ReadSibling);
    }
    response_ended(&mut world.session, cx);
    Ok(())
}

/// The agent has had the results of its response, so it has read any denial among them.
pub fn response_ended(session: &mut Session, cx: Context) {
    if session.audience(cx.agent()).is_some() {
        session.audience_mut(cx.agent()).unread = None;
    }
}

/// A brief for one request to the model, if `texts` show that the conversation has lost its own.
pub(super) fn stand_in(world: &World, texts: &[String], cx: Context) -> Option<String> {
    let audience = world.session.audience(cx.agent());
    let opening = audience.filter(|audience| audience.is_briefed()).map(|audience| &audience.brief);
    let is_present = opening.is_some_and(|opening| texts.iter().any(|text| text.contains(opening)));
    let is_needed = cx.is_main() && !world.is_new || !world.session.constraints.is_empty();
    (is_needed && !is_present).then(|| compose(world, audience.map_or(0, |one| one.briefs), cx))
}

fn compose(world: &World, number: u32, cx: Context) -> String {
    if cx.is_main() {
        let root = &cx.facts.situation.project_root;
        brief::for_main(world, number, root, cx.event.harness.attended)
    } else {
        brief::for_subagent(&world.session, number)
    }
}

fn opening(brief: &str) -> String {
    let first_line = brief.chars().take_while(|c| *c != '\n').count();
    brief.chars().take(first_line + OPENING_CHARS).collect()
}
