//! Gets text to an agent through whatever the reply can carry, and never cuts it.
//!
//! What does not fit waits in the agent's `Audience`. The rest of a restore must be read before any
//! work, so at the latest it goes out as the reason for denying the next work call.

use super::{Step, brief, enforce};
use crate::state::{Audience, Hold, keep_last};
use crate::text::{MARK, take_page, utf16_length};
use crate::wit::hooks::{Decision, EventKind};
use crate::wit::types::Call;

/// UTF-16 units in the reason for a denial or a blocked Stop. Claude Code cuts one past 50,000.
const REASON_ROOM: usize = 45_000;
/// A hold ends when the calls of the response do; this is for when the harness never says so.
const HOLD_MS: u64 = 30_000;
const MAX_SUBAGENTS: usize = 32;
const MORE: &str = "(This goes on. The rest will reach you before your next work call.)\n";
const CONTINUED: &str = "[intent-review] Continued:\n";

impl Step<'_> {
    fn audience(&self) -> Option<&Audience> {
        let session = &self.world.session;
        match &self.event.agent {
            None => Some(&session.main),
            Some(agent) => {
                session.subagents.iter().find(|(id, _)| id == agent).map(|(_, audience)| audience)
            }
        }
    }

    pub(super) fn audience_mut(&mut self) -> &mut Audience {
        let session = &mut *self.world.session;
        let Some(agent) = &self.event.agent else { return &mut session.main };
        let index = session.subagents.iter().position(|(id, _)| id == agent).unwrap_or_else(|| {
            keep_last(&mut session.subagents, MAX_SUBAGENTS - 1);
            session.subagents.push((agent.clone(), Audience::default()));
            session.subagents.len() - 1
        });
        &mut session.subagents[index].1
    }

    pub(super) fn note(&mut self, text: &str) {
        self.audience_mut().note(text);
    }

    /// Queues what the agent's context lacks: a brief, or the changes since its last one.
    pub(super) fn catch_up(&mut self) {
        let session = &self.world.session;
        let revision = session.revision;
        let (briefed, lost, known, briefs) =
            self.audience().map_or((false, false, 0, 0), |audience| {
                (
                    !audience.brief.is_empty(),
                    audience.lost,
                    audience.revision,
                    audience.briefs.saturating_add(1),
                )
            });
        if briefed {
            if known != revision {
                let changes = brief::changes(session, known);
                self.note(&changes);
                self.audience_mut().revision = revision;
            }
            return;
        }
        let has_content = !session.constraints.is_empty()
            || self.is_main() && !session.reviews.pending.is_empty();
        let opens_context = self.is_main()
            && matches!(self.event.kind, EventKind::Start(_) | EventKind::Message(_));
        if !has_content && !opens_context {
            return;
        }
        let header = brief::header(session, briefs);
        let text = self.brief(&header);
        let urgent = lost && has_content || opens_context && !session.constraints.is_empty();
        let audience = self.audience_mut();
        (audience.brief, audience.lost, audience.briefs, audience.revision) =
            (header, false, briefs, revision);
        if urgent {
            audience.owed = text;
        } else {
            audience.notes.insert_str(0, &text);
        }
    }

    fn brief(&self, header: &str) -> String {
        if self.is_main() {
            brief::for_main(
                self.world,
                header,
                &self.facts.situation.project_root,
                self.event.harness.attended,
            )
        } else {
            brief::for_subagent(&self.world.session, header)
        }
    }

    /// Denies a work call that the model made without having seen the whole of a restore.
    pub(super) fn hold_for_restore(&mut self, call: &Call) -> Option<Decision> {
        self.catch_up();
        let audience = self.audience()?;
        if !audience.owed.is_empty() {
            self.record("restore", format!("held {} until the constraints were read", call.tool));
            return Some(Decision::Deny(format!(
                "{MARK} This call was not run, so that you read the above first. Repeat it if it still fits."
            )));
        }
        let hold = audience.hold.as_ref()?;
        if self.now.abs_diff(hold.at) < HOLD_MS && hold.call != enforce::call_digest(call) {
            return Some(Decision::Deny(format!(
                "{MARK} This call was not run. Read the constraints that came with the call before it, then repeat it if it still fits."
            )));
        }
        self.release_hold();
        None
    }

    pub(super) fn release_hold(&mut self) {
        if self.audience().is_some_and(|audience| audience.hold.is_some()) {
            self.audience_mut().hold = None;
        }
    }

    /// Adds what the agent should hear to the decision's reason, or else returns it as context.
    pub(super) fn deliver(&mut self, decision: Decision) -> (Decision, Option<String>) {
        let room = self.event.room as usize;
        match (decision, &self.event.kind) {
            (decision, EventKind::ModelRequest(texts)) => {
                (decision, self.stand_in_brief(texts).filter(|text| utf16_length(text) <= room))
            }
            (Decision::Deny(reason), _) => (Decision::Deny(self.before(&reason)), None),
            (Decision::KeepGoing(reason), _) => {
                let reason = self.before(&reason);
                self.world.session.turn.stop_reason = Some(reason.chars().take(160).collect());
                (Decision::KeepGoing(reason), None)
            }
            (decision @ Decision::Withhold(_), _)
            | (decision, EventKind::Stop(_) | EventKind::End | EventKind::Other(_)) => {
                (decision, None)
            }
            (decision, _) if room == 0 => (decision, None),
            (decision, kind) => {
                // Context on a call arrives after the other calls of that response have run.
                let in_time = !matches!(kind, EventKind::BeforeCall(_) | EventKind::AfterCall(_));
                let last_word = std::mem::take(&mut self.last_word);
                let mut text =
                    self.take_queued(room.saturating_sub(utf16_length(&last_word)), in_time);
                if utf16_length(&last_word) <= room {
                    text += &last_word;
                }
                (decision, Some(text.trim_end().to_owned()).filter(|text| !text.is_empty()))
            }
        }
    }

    fn before(&mut self, reason: &str) -> String {
        self.catch_up();
        let restoring = self.audience().is_some_and(|audience| !audience.owed.is_empty());
        let mut reason = reason.to_owned();
        if let Some(review) = self
            .world
            .session
            .pending_review()
            .filter(|id| restoring && self.is_main() && !reason.contains(id))
        {
            reason += &format!(" First: intent-review submit {review}");
        }
        if let (EventKind::BeforeCall(call), true) =
            (&self.event.kind, restoring && self.event.harness.reports_batches)
        {
            self.audience_mut().hold =
                Some(Hold { at: self.now, call: enforce::call_digest(call) });
        }
        let queued = self.take_queued(REASON_ROOM.saturating_sub(utf16_length(&reason)), true);
        (queued + &reason).trim_end().to_owned()
    }

    fn take_queued(&mut self, room: usize, with_owed: bool) -> String {
        self.catch_up();
        let waiting = |audience: &Audience| {
            with_owed && !audience.owed.is_empty() || !audience.notes.is_empty()
        };
        if !self.audience().is_some_and(waiting) {
            return String::new();
        }
        let audience = self.audience_mut();
        let mut text = if with_owed { page(&mut audience.owed, room, MORE) } else { String::new() };
        // Notes may be later changes to the list that is owed, so they do not overtake it.
        if audience.owed.is_empty() {
            text += &page(&mut audience.notes, room.saturating_sub(utf16_length(&text)), "");
        }
        text
    }

    /// A brief for one request, if the conversation has lost the lasting one.
    fn stand_in_brief(&self, texts: &[String]) -> Option<String> {
        let session = &self.world.session;
        let (header, briefs) =
            self.audience().map_or(("", 0), |audience| (&audience.brief, audience.briefs));
        // A summary may repeat the first line, but hardly the one after it too.
        let opening = format!("{header}\nThe user's con");
        let present = !header.is_empty() && texts.iter().any(|text| text.contains(&opening));
        let needed = self.is_main() && !self.world.is_new || !session.constraints.is_empty();
        (needed && !present).then(|| self.brief(&brief::header(session, briefs)))
    }
}

/// As much of the queue as fits, followed by `more` if some is left.
fn page(queue: &mut String, room: usize, more: &str) -> String {
    if utf16_length(queue) <= room {
        return std::mem::take(queue);
    }
    let room = room.saturating_sub(more.len() + 1);
    let mut page = take_page(queue, room, false);
    if page.is_empty() || page == CONTINUED {
        // One line is longer than the room. It is split only where there is room to speak of.
        if room < 1000 {
            queue.insert_str(0, &page);
            return String::new();
        }
        page += &take_page(queue, room - page.len(), true);
        page.push('\n');
    }
    queue.insert_str(0, CONTINUED);
    page + more
}
