//! The replies for when the component cannot decide, and the pause that lets the user carry on.

use crate::index::PauseMarker;
use crate::language::for_user;
use crate::terminal::line;
use crate::wit::hooks::{Decision, Event, EventKind, Origin, Verdict};
use crate::wit::types::Action;
use anyhow::{Error, Result, anyhow};
use intent_review_words::{phrase, tr};
use std::panic::{self, AssertUnwindSafe};

fn way_out() -> &'static str {
    phrase!(
        "`intent-review doctor` in a terminal looks for the cause. To go on without \
    intent-review in this session, send `intent-review pause` as a whole chat message."
    )
}

fn last_way_out() -> &'static str {
    phrase!("To switch intent-review off, start the agent with INTENT_REVIEW_OFF=1 set.")
}

/// Turns a panic into an error.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref().copied());
        Err(anyhow!("internal error: {}", text.unwrap_or("a panic")))
    })
}

/// Stops panics from printing. They are reported in the reply, and some harnesses would mistake
/// text on stderr for a reply.
pub(super) fn quiet_panics() {
    panic::set_hook(Box::new(|_| {}));
}

/// The verdict after a failure. Tool calls are denied, because they could break a constraint
/// unnoticed. Every other event goes on.
pub(super) fn verdict(event: &Event, error: &Error) -> Verdict {
    let cause = cause(error);
    let ways_out = || format!("{} {}", way_out(), last_way_out());
    let told = |what: &dyn Fn() -> String| Some(for_user(|| format!("{}\n{}", what(), ways_out())));
    match &event.kind {
        EventKind::BeforeCall(call) if call.action != Action::Converse => {
            only(Decision::Deny(format!(
                "[intent-review] This call was not run, because it could not be checked against the user's \
             constraints: {cause}.\nDo not work around this. Tell the user the cause, and what they can do: \
             {}",
                ways_out()
            )))
        }
        EventKind::Message(_) => Verdict {
            notice: told(&|| tr!("intent-review could not record this message: {cause}.")),
            ..only(Decision::Pass)
        },
        EventKind::Start(_) | EventKind::Stop(_) => Verdict {
            notice: told(&|| tr!("intent-review is not working: {cause}.")),
            ..only(Decision::Pass)
        },
        _ => only(Decision::Pass),
    }
}

/// Tells the user why every hook takes seconds, once in each session.
pub(super) fn slow(event: &Event, verdict: Verdict) -> Verdict {
    if !matches!(event.kind, EventKind::Start(_)) {
        return verdict;
    }
    let slow = for_user(|| {
        phrase!(
            "intent-review is slow here, because no folder is safe to keep its compiled \
        code in. `intent-review doctor` in a terminal says how to mend that."
        )
    });
    let notice = verdict.notice.map_or(slow.into(), |other| format!("{other}\n{slow}"));
    Verdict { notice: Some(notice), ..verdict }
}

/// `intent-review pause` or `intent-review resume`, sent as a chat message. These two must work
/// even when the component does not.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Switch {
    Pause,
    Resume,
}

impl Switch {
    /// This must accept the same messages as the component does. Our own notices show the commands
    /// in backticks, and people copy those along with the words.
    pub fn typed_in(event: &Event) -> Option<Self> {
        let bare = typed(event)?.trim_matches(|each: char| each.is_whitespace() || each == '`');
        let mut words = bare.split_whitespace();
        match [words.next(), words.next(), words.next()] {
            [Some("intent-review"), Some("pause"), None] => Some(Self::Pause),
            [Some("intent-review"), Some("resume"), None] => Some(Self::Resume),
            _ => None,
        }
    }
}

/// The text of a message that the user has typed to the main agent.
pub(super) fn typed(event: &Event) -> Option<&str> {
    let EventKind::Message(message) = &event.kind else { return None };
    (message.origin == Origin::Typed && event.agent.is_none()).then_some(&message.text)
}

pub(super) fn pause(marker: &PauseMarker) -> Verdict {
    match marker.set() {
        Ok(()) => while_paused(Some(Switch::Pause)),
        Err(error) => withhold(for_user(|| {
            tr!("intent-review could not store the pause: {error}.\n{}", last_way_out())
        })),
    }
}

pub(super) fn while_paused(switch: Option<Switch>) -> Verdict {
    match switch {
        Some(Switch::Pause) => withhold(for_user(|| {
            phrase!(
                "intent-review is paused for this session: nothing is recorded or enforced. \
             Send `intent-review resume` to turn it back on."
            )
        })),
        Some(Switch::Resume) => withhold(for_user(|| {
            phrase!("intent-review is still paused: its data directory cannot be written to.")
        })),
        None => only(Decision::Pass),
    }
}

pub(super) fn resumed(error: Option<Error>) -> Verdict {
    match error {
        None => withhold(for_user(|| phrase!("intent-review is back on for this session."))),
        Some(error) => withhold(for_user(|| {
            tr!("intent-review is back on, but is not working: {}.\n{}", cause(&error), way_out())
        })),
    }
}

fn cause(error: &Error) -> String {
    line(&format!("{:.1000}", format!("{error:#}")))
}

pub(super) fn withhold(reason: impl Into<String>) -> Verdict {
    only(Decision::Withhold(reason.into()))
}

pub(super) fn only(decision: Decision) -> Verdict {
    Verdict { decision, context: None, notice: None, alert: None }
}
