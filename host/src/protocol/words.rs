//! Builds messages in which only the user's own words can be quoted.
//!
//! A review can lift a rule by quoting a message from the user. Harnesses put files, the model's
//! text and their own text into the same fields as the user's, so each adapter separates them.

use std::mem::take;

use serde_json::Value;

use super::translate::items;
use super::wire::Payload;
use crate::wit::hooks::{EventKind, Message, Origin};

/// The message for a prompt, of which the user typed `typed`. With `None`, they typed none of it.
pub fn prompt(payload: &mut Payload, typed: Option<String>) -> EventKind {
    let whole = take(&mut payload.prompt);
    // A subagent's prompt is written by the model, whatever it looks like.
    let typed = typed.filter(|_| payload.agent_id.is_none());
    let (origin, text) = match typed {
        // A prompt that is only an image has no text, and is still the user's.
        Some(typed) if typed == whole || !typed.trim().is_empty() => (Origin::Typed, typed),
        _ => (Origin::Generated, whole),
    };
    EventKind::Message(Message { text, origin, turn: payload.prompt_id.take(), question: None })
}

/// Whether `text` begins with one of these tags, with or without attributes.
pub fn opens_with_tag(text: &str, tags: &[&str]) -> bool {
    let Some(inside) = text.trim_start().strip_prefix('<') else { return false };
    inside.split(['>', ' ', '\n', '\t']).next().is_some_and(|name| tags.contains(&name))
}

/// `text` without the elements that have one of these tags. A tag that is never closed is left alone.
pub fn without_elements(text: &str, tags: &[&str]) -> String {
    let mut text = text.to_owned();
    for tag in tags {
        let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
        let mut kept = Vec::new();
        let mut rest = text.as_str();
        while let Some((before, inside)) = rest.split_once(&open)
            && let Some((_, after)) = inside.split_once(&close)
        {
            kept.push(before.trim());
            rest = after;
        }
        if !kept.is_empty() {
            kept.push(rest.trim());
            kept.retain(|piece| !piece.is_empty());
            text = kept.join("\n");
        }
    }
    text
}

/// The message for the user's answers to `questions`, if they gave any.
///
/// The model writes the questions, so those are kept apart and cannot be quoted. It also writes the
/// options, but an option that the user read and picked is the user's answer.
pub fn answers<'a>(
    questions: &Value,
    given: impl IntoIterator<Item = &'a str>,
    turn: Option<String>,
) -> Option<EventKind> {
    let question = lines(items(questions).filter_map(|question| question["question"].as_str()));
    Some(EventKind::Message(Message { text: lines(given)?, origin: Origin::Reply, turn, question }))
}

fn lines<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let texts: Vec<&str> = texts.into_iter().filter(|text| !text.trim().is_empty()).collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}
