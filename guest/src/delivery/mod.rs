//! Turns an outcome into a verdict, and gets text to the agent through whatever the reply can carry.
//!
//! Text is never cut. What does not fit waits in the agent's `Audience` for the next reply.

mod briefing;
mod paging;

pub use briefing::{catch_up, require_brief, response_ended};

use crate::context::Context;
use crate::messages::{
    Denial, Done, Finding, MARK, Notice, Outbox, StopReason, brief, for_user, question,
};
use crate::state::{Session, UnreadDenial, World};
use crate::text::utf16_length;
use crate::wit::hooks::{Decision, Event, EventKind, Verdict};

/// The UTF-16 units in the reason for a denial or a blocked Stop. Claude Code cuts one past 50,000.
const REASON_ROOM: usize = 45_000;
/// This many characters are enough to recognise our own reason when it comes back as a prompt.
const REMEMBERED_REASON_CHARS: usize = 160;
/// More lines than this are of no use in a terminal.
const MAX_NOTICES: usize = 250;

/// A decision, before it is put into words.
pub enum Outcome {
    Pass,
    Deny(Denial),
    Ask(Vec<Finding>),
    Done(Done),
    KeepGoing(Vec<StopReason>),
    Withhold(Notice),
}

/// Whether the harness shows the user a notice in the reply to this event.
pub fn reaches_user(event: &Event) -> bool {
    !matches!(event.kind, EventKind::End | EventKind::ModelRequest(_) | EventKind::Other(_))
}

pub fn reply(outcome: Outcome, world: &mut World, cx: Context, out: &mut Outbox) -> Verdict {
    out.post(world, cx.agent(), cx.now());
    let language = world.language();
    let decision = match outcome {
        Outcome::Pass => Decision::Pass,
        Outcome::Ask(findings) => Decision::Ask(language.speak(|| question(&findings))),
        Outcome::Done(done) => Decision::Substitute(done.command()),
        Outcome::Withhold(notice) => {
            Decision::Withhold(language.speak(|| for_user(&notice.to_string())))
        }
        Outcome::Deny(denial @ Denial::Breaks(..)) => {
            Decision::Deny(before_queued(denial.words(&world.session), world, cx))
        }
        Outcome::Deny(denial) => {
            let words = denial.words(&world.session);
            Decision::Deny(after_queued(words, denial.names_review(), world, cx))
        }
        Outcome::KeepGoing(reasons) => {
            let line = |reason: &StopReason| format!("{MARK} {}\n", reason.words(&world.session));
            let names_review = reasons.iter().any(|reason| matches!(reason, StopReason::Review));
            let text = after_queued(reasons.iter().map(line).collect(), names_review, world, cx);
            world.session.turn.stop_reason =
                Some(text.chars().take(REMEMBERED_REASON_CHARS).collect());
            Decision::KeepGoing(text)
        }
    };
    let context = match decision {
        Decision::Pass | Decision::Ask(_) | Decision::Substitute(_) => {
            context(world, out.asks_for_review, cx)
        }
        Decision::Deny(_) | Decision::KeepGoing(_) | Decision::Withhold(_) => None,
    };
    language.speak(|| {
        let notice = if reaches_user(cx.event) { take_notices(&mut world.session) } else { None };
        Verdict {
            decision,
            context,
            notice,
            alert: out.alert.take().map(|alert| alert.to_string()),
        }
    })
}

/// The reason for a denial, and then the waiting text. Claude Code shows the user only the first
/// line, so that must be the one that names the constraint.
fn before_queued(reason: String, world: &mut World, cx: Context) -> String {
    catch_up(world, cx);
    let room = REASON_ROOM.saturating_sub(utf16_length(&reason));
    let queued = paging::take_queued(&mut world.session, cx.agent(), room, true);
    format!("{reason}\n{queued}").trim_end().to_owned()
}

/// The reason for a denial or a blocked Stop, after as much of the waiting text as fits.
fn after_queued(mut reason: String, names_review: bool, world: &mut World, cx: Context) -> String {
    catch_up(world, cx);
    let session = &mut world.session;
    if session.audience(cx.agent()).is_some_and(|audience| !audience.owed.is_empty()) {
        if let Some(review) = session.pending_review().filter(|_| cx.is_main() && !names_review) {
            reason += &brief::submit_first(&review);
        }
        if let EventKind::BeforeCall(call) = &cx.event.kind
            && cx.event.harness.reports_batches
        {
            let unread = UnreadDenial { at: cx.now(), call: call.digest() };
            session.audience_mut(cx.agent()).unread = Some(unread);
        }
    }
    let room = REASON_ROOM.saturating_sub(utf16_length(&reason));
    (paging::take_queued(session, cx.agent(), room, true) + &reason).trim_end().to_owned()
}

/// The text that goes to the model beside a decision that has no reason.
fn context(world: &mut World, asks_for_review: bool, cx: Context) -> Option<String> {
    let room = cx.event.room as usize;
    let fits = |text: &String| utf16_length(text) <= room;
    let with_owed = match &cx.event.kind {
        EventKind::ModelRequest(texts) => return briefing::stand_in(world, texts, cx).filter(fits),
        EventKind::Stop(_) | EventKind::End | EventKind::Other(_) => return None,
        _ if room == 0 => return None,
        // Context on a call arrives only after the other calls of that response have run, which
        // is too late for a brief.
        EventKind::BeforeCall(_) | EventKind::AfterCall(_) => false,
        EventKind::Start(_) | EventKind::Message(_) | EventKind::CallsDone(_) => true,
    };
    catch_up(world, cx);
    // The request for the review must come last, and must fit.
    let request = (asks_for_review && cx.is_main())
        .then(|| brief::review_request(&world.session, world.settings.gate))
        .flatten();
    let left = room.saturating_sub(request.as_deref().map_or(0, utf16_length));
    let queued = paging::take_queued(&mut world.session, cx.agent(), left, with_owed);
    let text = queued + &request.filter(fits).unwrap_or_default();
    Some(text.trim_end().to_owned()).filter(|text| !text.is_empty())
}

fn take_notices(session: &mut Session) -> Option<String> {
    let mut lines = std::mem::take(&mut session.notices);
    if lines.len() > MAX_NOTICES {
        let more = lines.split_off(MAX_NOTICES).len();
        lines.push(Notice::More(more).to_string());
    }
    let lines: Vec<String> = lines.iter().map(|line| for_user(line)).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
