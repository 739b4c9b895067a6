//! Lets a call pass on the session's outline alone.
//!
//! The shortcut never denies and never says anything. Whenever there is something to say or to save
//! in the session, it gives up, and the whole pipeline decides. So a new check that can speak must
//! either be called here too, or keep `Outline::of` from making an outline. A check of the end of a
//! call belongs in `call_ends_quietly`, so that `waiver.rs` tries it too.

use super::Tracking;
use crate::adoption::follow;
use crate::changes::{Sight, leaks};
use crate::context::Context;
use crate::messages::{Fault, Notice, Outbox};
use crate::state::{Outline, Project, View};
use crate::tasks::responses;
use crate::wit::hooks::{CallResult, EventKind};
use crate::wit::types::{Action, Call};
use crate::{agent_command, enforce};
use intent_review_rules::Effects;

/// A call that the shortcut declines is judged twice. For a longer command, that costs more than
/// reading the whole session does, and could use up the component's fuel.
const LONGEST_COMMAND: usize = 16 << 10;

pub enum Shortcut<T> {
    Passes(T),
    /// The whole session must decide. The outline is as it was.
    Declines,
    /// The whole session must decide, and the outline was changed on the way.
    Spoiled,
}

/// Whether the event is of a kind that the shortcut can decide.
pub fn applies_to(kind: &EventKind) -> bool {
    match kind {
        EventKind::BeforeCall(Call { action: Action::Shell(shell), .. }) => {
            shell.command.len() <= LONGEST_COMMAND
        }
        EventKind::BeforeCall(_) | EventKind::AfterCall(_) | EventKind::CallsDone(_) => true,
        _ => false,
    }
}

/// Returns the call's effects if the event passes.
pub fn take(
    outline: &mut Outline,
    running: &mut Vec<String>,
    project: &Project,
    stamp: &str,
    faults: &[Fault],
    cx: Context,
) -> Shortcut<Effects> {
    let is_up_to_date = outline.stamps.layers == stamp
        && outline.is_informed(cx.agent())
        && responses::ready(project, &outline.closed_tasks, false, cx).is_empty()
        && !project.tasks.iter().any(|task| outline.closed_tasks.contains(&task.key()));
    if !is_up_to_date {
        return Shortcut::Declines;
    }
    let out = &mut Outbox::default();
    faults.iter().for_each(|fault| out.tell(Notice::Fault(fault.clone())));
    attempt(outline, out, |outline, out| passes(outline, running, cx, out))
}

/// Runs `checks`, and passes only if they do, and have neither said nor changed anything.
pub(super) fn attempt<T>(
    outline: &mut Outline,
    out: &mut Outbox,
    checks: impl FnOnce(&mut Outline, &mut Outbox) -> Option<T>,
) -> Shortcut<T> {
    let before = (outline.satisfied.clone(), outline.progress.clone(), outline.watch.clone());
    let passed = checks(outline, out);
    if (&outline.satisfied, &outline.progress, &outline.watch) != (&before.0, &before.1, &before.2)
    {
        return Shortcut::Spoiled;
    }
    passed.filter(|_| out.is_silent(&outline.warned)).map_or(Shortcut::Declines, Shortcut::Passes)
}

fn passes(
    outline: &mut Outline,
    running: &mut Vec<String>,
    cx: Context,
    out: &mut Outbox,
) -> Option<Effects> {
    let effects = |call| enforce::effects(call, !outline.rules.is_empty(), &cx.site()).ok();
    match &cx.event.kind {
        EventKind::BeforeCall(call) => match call.action {
            Action::Converse => Some(Effects::default()),
            Action::ProposePlan => None,
            _ if agent_command::request_in(call).is_some() => None,
            _ => {
                let effects =
                    effects(call).filter(|effects| is_clean(outline, call, effects, cx))?;
                let sight =
                    Tracking::of_outline(outline, running).call_starts(call, &effects, false, cx);
                is_quiet(sight, &outline.view).then_some(effects)
            }
        },
        EventKind::AfterCall(result) => {
            let effects = effects(&result.call)?;
            let passes = !follow::may_have_changed(&outline.stamps, &result.call, cx)
                && call_ends_quietly(outline, running, (result, &effects), cx, out);
            passes.then_some(effects)
        }
        EventKind::CallsDone(refusals) if refusals.is_empty() => {
            batch_ends_quietly(outline, running, cx).then(Effects::default)
        }
        _ => None,
    }
}

pub(super) fn call_ends_quietly(
    outline: &mut Outline,
    running: &mut Vec<String>,
    (result, effects): (&CallResult, &Effects),
    cx: Context,
    out: &mut Outbox,
) -> bool {
    let sight = Tracking::of_outline(outline, running).call_ended(result, effects, cx, out);
    is_quiet(sight, &outline.view)
        && leaks::find(&outline.view, &result.call, effects, cx).is_empty()
}

pub(super) fn batch_ends_quietly(
    outline: &mut Outline,
    running: &mut Vec<String>,
    cx: Context,
) -> bool {
    let sight = Tracking::of_outline(outline, running).look(|watcher| watcher.batch_ended(cx), cx);
    is_quiet(sight, &outline.view)
}

fn is_quiet(sight: Option<Sight>, view: &View) -> bool {
    sight.is_none_or(|sight| sight.is_nothing_new(view))
}

fn is_clean(outline: &Outline, call: &Call, effects: &Effects, cx: Context) -> bool {
    let (site, passed) = (&cx.site(), outline.progress.passed(&outline.satisfied));
    let trial = enforce::Trial { call, effects, passed, site, facts: cx.facts };
    let edits = follow::Edits::of(effects);
    !agent_command::is_embedded(effects)
        && !outline.stamps.files.iter().any(|file| edits.include(file))
        && enforce::refuse_tampering(effects, site).is_ok()
        // Every rule is judged, so that all of their questions go to the host in one round.
        && outline.rules.iter().filter_map(|rule| trial.judge(rule)).count() == 0
}
