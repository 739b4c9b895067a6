//! The gate: after each message from the user, the agent's work waits until it has submitted a
//! review that says whether the message adds, changes or withdraws a constraint.

mod correct;
mod entry;
mod from_file;
pub mod message;
mod permission;
mod quote;
pub mod scheduled;
pub mod submission;

use crate::context::Context;
use crate::facts::Facts;
use crate::messages::{Denial, Logged, Notice, Outbox};
use crate::state::{Gate, Session};
use crate::wit::types::{Action, Call, Need};
use intent_review_rules::Effects;

/// Pauses, in milliseconds, while a submission sent beside a work call may still be on its way.
const SIBLING_WAITS: [u32; 16] = [4, 6, 10, 10, 20, 20, 30, 30, 40, 50, 50, 60, 70, 100, 100, 100];
/// Denials that are closer together than this belong to one response of the model's.
const SAME_RESPONSE_MS: u64 = 400;
const RESPONSES_BEFORE_ADVICE: u32 = 3;

/// Whether `check` will look at what the call does.
pub fn needs_effects(session: &Session, gate: Gate) -> bool {
    gate == Gate::Writes && !session.reviews.pending.is_empty()
}

/// Denies a work call while a review is open. `may_wait` is false when this very event opened the
/// review, because no submission can be on its way then.
pub fn check(
    session: &mut Session,
    gate: Gate,
    call: &Call,
    effects: &Effects,
    may_wait: bool,
    cx: Context,
    out: &mut Outbox,
) -> Result<(), Denial> {
    let is_exempt = match gate {
        Gate::All => false,
        Gate::Writes => effects.only_reads() && !matches!(call.action, Action::Delegate),
        Gate::Off => true,
    };
    let Some(review) = session.pending_review().filter(|_| !is_exempt && cx.is_main()) else {
        return Ok(());
    };
    if may_wait && cx.facts.complete() {
        wait_for_submission(cx.facts);
    }
    out.log(Logged::Gated { tool: call.tool.clone(), review });
    let reviews = &mut session.reviews;
    if cx.now().abs_diff(reviews.denied_at) >= SAME_RESPONSE_MS {
        (reviews.denials, reviews.denied_at) = (reviews.denials.saturating_add(1), cx.now());
        if reviews.denials == RESPONSES_BEFORE_ADVICE {
            out.tell(Notice::AgentIsStuck);
        }
    }
    Err(Denial::Gate { tool: call.tool.clone() })
}

/// Harnesses run the hooks of one response's calls side by side, so the submission may be a moment
/// behind. This asks the host for the next pause, after which the event is decided again.
fn wait_for_submission(facts: &Facts) {
    for (round, ms) in SIBLING_WAITS.into_iter().enumerate() {
        if facts.flag(format!("wait {round}"), || Need::Wait(ms)) != Some(true) {
            return;
        }
    }
}

/// Whether an open review keeps the agent from stopping. Each review does so only once.
/// `responded` says that a response to a task has just opened it.
pub fn blocks_stop(session: &mut Session, gate: Gate, responded: bool, out: &mut Outbox) -> bool {
    let is_first = gate == Gate::All && session.reviews.stop_blocked != session.reviews.opened;
    let Some(review) = session.pending_review().filter(|_| is_first || responded) else {
        return false;
    };
    session.reviews.stop_blocked = session.reviews.opened;
    out.log(Logged::StopBlocked { review });
    true
}
