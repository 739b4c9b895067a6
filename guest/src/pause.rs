//! Pausing a session. It is the user's way out of any trouble, so it must work even when the
//! session's state cannot be read.

use crate::agent_command::{self, Request};
use crate::enforce;
use crate::facts::Facts;
use crate::folder::Folder;
use crate::gate::message::chat_command;
use crate::messages::{Done, Fault, Logged, Notice, Outbox, PauseChange, for_user};
use crate::store::record::{MAX_TRIES, WriteError};
use crate::store::{self, Extent, SessionSlot};
use crate::wit::hooks::{Decision, Event, EventKind, StartKind, Verdict};
use crate::wit::types::Situation;
use intent_review_words::Language;

/// Whether the user's whole message asks to pause (`true`) or to resume (`false`).
pub fn request(event: &Event) -> Option<bool> {
    match chat_command(event)? {
        "pause" => Some(true),
        "resume" => Some(false),
        _ => None,
    }
}

pub fn set(
    folder: &dyn Folder,
    situation: &Situation,
    session: &str,
    pause: bool,
) -> Result<PauseChange, Fault> {
    let slot = SessionSlot::open(folder, session)?;
    if slot.is_paused() == pause {
        return Ok(if pause { PauseChange::PausedAlready } else { PauseChange::WasNotPaused });
    }
    slot.set_paused(folder, pause).map_err(Fault::CannotSave)?;
    for _ in 0..MAX_TRIES {
        if note_in_state(folder, situation, session, pause) != Some(Err(WriteError::Conflict)) {
            break;
        }
    }
    Ok(if pause { PauseChange::Paused } else { PauseChange::Resumed })
}

/// Returns `None` if the session has no state that can be read.
fn note_in_state(
    folder: &dyn Folder,
    situation: &Situation,
    session: &str,
    pause: bool,
) -> Option<Result<(), WriteError>> {
    let (slot, out) = (SessionSlot::open(folder, session).ok()?, &mut Outbox::default());
    let loaded = store::load(folder, &Facts::new(situation), Some(slot), Extent::Session, out).ok();
    let store::Loaded { mut world, origin, .. } = loaded.filter(|loaded| !loaded.world.is_new)?;
    world.running.clear();
    world.session.reviews.is_outdated = true;
    enforce::user_has_written(&mut world.session, out);
    if !pause {
        // A compaction may have happened during the pause.
        world.session.main.lose_context();
    }
    out.log(Logged::Paused(pause));
    out.post(&mut world, None, situation.now);
    Some(origin.save(folder, &world, situation.now))
}

/// The verdict on any event of a paused session.
pub fn verdict(event: &Event, language: impl FnOnce() -> Language) -> Verdict {
    let needs_state = |request| !matches!(request, Request::Help(_));
    let decision = match &event.kind {
        EventKind::BeforeCall(call) if agent_command::request_in(call).is_some_and(needs_state) => {
            Decision::Substitute(Done::Paused.command())
        }
        _ => Decision::Pass,
    };
    let resumes = matches!(event.kind, EventKind::Start(StartKind::Resumed));
    let is_news = resumes || chat_command(event) == Some("adopt");
    let notice = is_news.then(|| language().speak(|| for_user(&Notice::Paused.to_string())));
    Verdict { decision, context: None, notice, alert: None }
}
