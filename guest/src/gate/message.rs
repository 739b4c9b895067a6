//! Messages from the user, each of which opens a review.

use crate::context::Context;
use crate::enforce;
use crate::messages::{Logged, Notice, Outbox};
use crate::state::{Gate, Message, Reviews, Session, Turn};
use crate::text::{excerpt, short_digest};
use crate::wit::hooks::{self, Event, EventKind, Origin};

/// Whether the user wrote the message. Some harnesses send our own reason for blocking a Stop back
/// as the next prompt.
pub fn is_from_user(turn: &mut Turn, message: &hooks::Message) -> bool {
    let is_ours = turn.stop_reason.take().is_some_and(|sent| message.text.contains(sent.trim()));
    !is_ours && message.origin != Origin::Generated
}

/// The word after `intent-review`, if those two are the user's whole message.
pub fn chat_command(event: &Event) -> Option<&str> {
    let EventKind::Message(message) = &event.kind else { return None };
    if message.origin != Origin::Typed || event.agent.is_some() {
        return None;
    }
    command_in(&message.text)
}

pub fn command_in(message: &str) -> Option<&str> {
    let text = message.trim_matches(|c: char| c.is_whitespace() || c == '`');
    match text.split_whitespace().take(3).collect::<Vec<_>>()[..] {
        ["intent-review", word] => Some(word),
        _ => None,
    }
}

/// Whether the harness has sent this very message just before.
pub fn is_repeat(reviews: &Reviews, message: &hooks::Message) -> bool {
    reviews.last_delivery.is_some() && reviews.last_delivery == delivery(message)
}

fn delivery(message: &hooks::Message) -> Option<String> {
    message.turn.as_ref().map(|turn| short_digest(&[turn, &message.text]))
}

/// Stores a prompt, or a reply to the agent's question.
pub fn receive(
    session: &mut Session,
    gate: Gate,
    message: &hooks::Message,
    cx: Context,
    out: &mut Outbox,
) {
    session.last_message = excerpt(&message.text, 80);
    crate::reader::listen(session, &message.text);
    enforce::approvals::stop_waiting(session);
    let question = message.question.as_ref().map(|question| excerpt(question, 500));
    let stored = Message { text: message.text.clone(), question, ..Message::default() };
    open_review(session, gate, stored, cx, out);
    session.reviews.last_delivery = delivery(message);
}

pub fn open_review(
    session: &mut Session,
    gate: Gate,
    message: Message,
    cx: Context,
    out: &mut Outbox,
) {
    let bytes = message.text.len();
    enforce::user_has_written(session, out);
    session.reviews.last_delivery = None;
    let dropped = session.reviews.open(Message { at: cx.now(), ..message });
    out.log(Logged::Message { bytes, review: session.review_id(session.reviews.opened) });
    if dropped > 0 && gate != Gate::Off {
        out.tell(Notice::OldestMessageDropped);
    }
    out.asks_for_review = true;
}
