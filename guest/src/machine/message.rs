//! Messages from the user, each of which opens a review.

use super::Step;
use super::watch::Blame;
use crate::state::Message;
use crate::state::config::Gate;
use crate::text::{MARK, count, excerpt, short_digest};
use crate::wit::hooks::{self, Decision, Event, EventKind, Origin};

/// Whether the user's whole message asks to pause (`true`) or to resume (`false`).
pub fn pause_request(event: &Event) -> Option<bool> {
    let EventKind::Message(message) = &event.kind else { return None };
    if message.origin != Origin::Typed || event.agent.is_some() {
        return None;
    }
    match message.text.trim().trim_matches('`').strip_prefix("intent-review ")?.trim_start() {
        "pause" => Some(true),
        "resume" => Some(false),
        _ => None,
    }
}

impl Step<'_> {
    pub(super) fn message(&mut self, message: &hooks::Message) -> Decision {
        if !self.is_main() {
            return Decision::Pass;
        }
        if let Some(refusal) = self.refuse_secret(message) {
            return refusal;
        }
        self.mark_activity();
        // A brief lists the unreviewed messages, and this one is in front of the model already.
        self.catch_up();
        let from_user = !self.is_our_own(message) && message.origin != Origin::Generated;
        self.collect_responses(from_user && message.origin == Origin::Typed);
        if !from_user || message.text.trim().is_empty() {
            return Decision::Pass;
        }
        let delivery = message.turn.as_ref().map(|turn| short_digest(&[turn, &message.text]));
        if delivery.is_none() || delivery != self.world.session.reviews.last_delivery {
            if message.origin == Origin::Typed {
                self.begin_turn(message.turn.as_ref());
                self.take_chat_answer(&message.text);
            }
            self.world.session.last_message = excerpt(&message.text, 80);
            let question = message.question.as_ref().map(|question| excerpt(question, 500));
            self.open_review(Message {
                text: message.text.clone(),
                question,
                ..Message::default()
            });
            self.world.session.reviews.last_delivery = delivery;
        }
        self.ask_for_review();
        Decision::Pass
    }

    pub(super) fn calls_done(&mut self, refusals: &[String]) -> Decision {
        self.release_hold();
        self.forget_plan();
        self.settle_calls(false);
        for text in refusals.iter().filter(|text| !text.trim().is_empty()) {
            self.open_review(Message { text: text.clone(), ..Message::default() });
            self.ask_for_review();
        }
        self.collect_responses(false);
        Decision::Pass
    }

    fn is_our_own(&mut self, message: &hooks::Message) -> bool {
        self.world.session.turn.stop_reason.is_some()
            && self
                .world
                .session
                .turn
                .stop_reason
                .take()
                .is_some_and(|reason| message.text.contains(reason.trim()))
    }

    fn begin_turn(&mut self, id: Option<&String>) {
        self.forget_plan();
        // With no call left running, a change is the user's, and the next call takes it in.
        if !self.world.running.is_empty() {
            self.watch(Blame::Running);
        }
        let before = &self.world.session.turn.id;
        if id.is_none() || id != before.as_ref() {
            // An interrupted turn ends without a Stop.
            if id.is_some() && before.is_some() {
                self.end_turn_constraints();
            }
            self.release_hold();
            self.world.running.clear();
            self.world.session.turn.id = id.cloned();
        }
    }

    pub(super) fn open_review(&mut self, message: Message) {
        let size = count(message.text.len(), "byte");
        let reviews = &mut self.world.session.reviews;
        reviews.last_delivery = None;
        let dropped = reviews.open(Message { at: self.now, ..message });
        let review = self.world.session.pending_review().unwrap_or_default();
        self.record("message", format!("a message of {size} opened review {review}"));
        if dropped > 0 && self.world.config.gate != Gate::Off {
            self.tell(
                "problem",
                "too many messages are unreviewed, so the oldest was dropped".into(),
            );
        }
    }

    pub(super) fn ask_for_review(&mut self) {
        let Some(review) = self.world.session.pending_review().filter(|_| self.is_main()) else {
            return;
        };
        let when = if self.world.config.gate == Gate::Writes {
            "before you change anything"
        } else {
            "with your first calls"
        };
        let earlier = match self.world.session.reviews.pending.len() {
            1 => String::new(),
            all => format!(" (and {} earlier)", all - 1),
        };
        self.last_word = format!(
            "{MARK} Does this message{earlier} add, change or withdraw a constraint? Submit {when}, with a JSON list if so: \
             intent-review submit {review}"
        );
    }
}
