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

/// The answers to one call of a question tool.
///
/// The model writes the questions and the labels of the options. So an option that the user picked
/// is the model's text, and only what the user typed is theirs.
#[derive(Default)]
pub struct Answers {
    questions: Vec<String>,
    picked: Vec<String>,
    typed: Vec<String>,
}

impl Answers {
    /// Starts with the questions in a question tool's arguments.
    pub fn to(questions: &Value) -> Self {
        let texts = items(questions).filter_map(|question| question["question"].as_str());
        Self { questions: texts.map(str::to_owned).collect(), ..Self::default() }
    }

    /// Adds text that can only have been typed.
    pub fn add_typed(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.typed.push(text.to_owned());
        }
    }

    /// Adds an answer that is either one of `labels` or typed.
    pub fn add_single(&mut self, answer: &str, labels: &[&str]) {
        if labels.iter().any(|label| label.trim() == answer.trim()) {
            self.picked.push(answer.to_owned());
        } else {
            self.add_typed(answer);
        }
    }

    /// Adds the answer to a question with `multiSelect`, in which ", " joins the picked labels and any typed text.
    pub fn add_joined(&mut self, answer: &str, labels: &[&str]) {
        // Claude Code writes an item that contains a comma as a JSON string.
        let mut spellings: Vec<String> = labels
            .iter()
            .flat_map(|&label| [label.to_owned(), Value::from(label).to_string()])
            .collect();
        spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        let mut rest = format!(", {answer}, ");
        for spelling in spellings {
            let item = format!(", {spelling}, ");
            if rest.contains(&item) {
                rest = rest.replacen(&item, ", ", 1);
                self.picked.push(spelling);
            }
        }
        let typed = rest.strip_prefix(", ").and_then(|rest| rest.strip_suffix(", "));
        let typed = typed.unwrap_or_default();
        self.add_typed(&serde_json::from_str(typed).unwrap_or_else(|_| typed.to_owned()));
    }

    /// Adds the answer to a question in the form that Claude Code and Gemini CLI share.
    pub fn add(&mut self, answer: &str, question: &Value, also_offered: &[&str]) {
        let labels = [&labels(question), also_offered].concat();
        if question["multiSelect"] == true {
            self.add_joined(answer, &labels);
        } else {
            self.add_single(answer, &labels);
        }
    }

    /// A reply that holds what was typed. If options were only picked, the message is `generated`.
    pub fn message(self, turn: Option<String>) -> Option<EventKind> {
        let mut question = self.questions.join("\n");
        let (origin, text) = match (self.typed.is_empty(), self.picked.is_empty()) {
            (true, true) => return None,
            (true, false) => (Origin::Generated, self.picked.join("\n")),
            (false, true) => (Origin::Reply, self.typed.join("\n")),
            (false, false) => {
                question += &format!("\nPicked: {}", self.picked.join(", "));
                (Origin::Reply, self.typed.join("\n"))
            }
        };
        let question = Some(question).filter(|question| !question.is_empty());
        Some(EventKind::Message(Message { text, origin, turn, question }))
    }
}

/// The labels of a question's options. An option is an object with a `label`, or the label itself.
pub fn labels(question: &Value) -> Vec<&str> {
    items(&question["options"])
        .filter_map(|option| option.as_str().or(option["label"].as_str()))
        .collect()
}
