//! Works out which of the next events a host need not send.
//!
//! After the shortcut has passed `ls`, the end of that call and the end of its batch would pass too.
//! This file puts those events through the shortcut's own checks, and waives the ones that neither
//! say, change nor ask anything. So it knows nothing about any rule.

use super::shortcut::{Shortcut, attempt, batch_ends_quietly, call_ends_quietly};
use crate::context::Context;
use crate::facts::Facts;
use crate::messages::Outbox;
use crate::state::Outline;
use crate::wit::hooks::{CallResult, EventKind};
use crate::wit::waivers::Waiver;
use intent_review_rules::Effects;
use intent_review_tree::Stamp;

/// The waiver that follows an event which the shortcut has passed, and whose call has these `effects`.
/// The premises about our own folder are left for the caller to add.
pub fn after(
    mut outline: Outline,
    running: &[String],
    effects: &Effects,
    cx: Context,
) -> Option<Waiver> {
    // In the last round, a check that lacks an answer goes on without asking.
    if cx.facts.situation.last_round {
        return None;
    }
    let mut premises = Vec::new();
    let layers = Stamp::default();
    premises.extend(cx.facts.query(&layers).given().map(|stamp| Facts::premise(&layers, &stamp)));
    if !outline.stamps.files.is_empty() {
        let adopted = Stamp { files: outline.stamps.files.clone() };
        premises.push(Facts::premise(&adopted, &outline.stamps.of_files));
    }

    let mut is_idle = |event: &dyn Fn(&mut Outline, &mut Vec<String>, &mut Outbox) -> bool| {
        let mut marks = running.to_vec();
        let outcome = attempt(&mut outline, &mut Outbox::default(), |outline, out| {
            event(outline, &mut marks, out).then_some(())
        });
        matches!(outcome, Shortcut::Passes(())) && marks == running && cx.facts.complete()
    };
    // An event that is not idle may have changed the outline, so none is tried after it. The batch goes
    // first. It has work only while one of the agent's calls is being watched, mostly this very call.
    if !is_idle(&|outline, marks, _| batch_ends_quietly(outline, marks, cx)) {
        return None;
    }
    // In `git pull && npm run check`, the script that runs may not be the one that was read.
    let may_differ = cx.facts.has_read_a_file() && !effects.only_reads();
    let end_of_call = match &cx.event.kind {
        EventKind::BeforeCall(call) if !may_differ => {
            let mut result = CallResult { call: call.clone(), succeeded: None };
            [Some(true), Some(false), None].into_iter().all(|succeeded| {
                result.succeeded = succeeded;
                is_idle(&|outline, marks, out| {
                    call_ends_quietly(outline, marks, (&result, effects), cx, out)
                })
            })
        }
        _ => false,
    };
    Some(Waiver { end_of_call, calls_done: true, premises })
}
