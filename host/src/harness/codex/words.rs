//! Finds what the user typed in Codex's prompts and answers.
//!
//! Files, skills, goals and `!` commands reach the model outside the prompt, so those need no care.

use serde_json::{Value, json};

use crate::protocol::translate::items;
use crate::protocol::wire::Payload;
use crate::protocol::words::{answers, opens_with_tag};
use crate::wit::hooks::EventKind;

/// A prompt that begins with one of these tags comes from another thread, an automation or Codex itself.
const ENVELOPES: &[&str] = &[
    "codex_delegation",
    "heartbeat",
    "hook_prompt",
    "subagent_notification",
    "agent_message_board_notification",
    "codex_internal_context",
];

/// How the prompts that Codex writes begin and end. They hand over a plan, or stand for `/init` or `/review`.
const OWN_PROMPTS: &[(&str, &str)] = &[
    ("Read the approved plan at ", "/approved-plan.md and implement it."),
    (
        "Generate a file named AGENTS.md that serves as a contributor guide for this repository.\n\
         Before writing, check whether AGENTS.md already exists",
        "",
    ),
    ("Review the current code changes (staged, ", " and provide prioritized findings."),
    ("Review the code changes ", " Provide prioritized, actionable findings."),
];

/// An editor puts its open files and selection under headings, and the user's words after this one.
const REQUEST_HEADING: &str = "\n## My request for Codex:";

/// The part of a prompt that the user typed.
pub fn in_prompt(prompt: &str) -> Option<String> {
    let is_own = |(opening, ending): &(&str, &str)| {
        prompt.starts_with(opening) && prompt.trim_end().ends_with(ending)
    };
    if opens_with_tag(prompt, ENVELOPES) || OWN_PROMPTS.iter().any(is_own) {
        return None;
    }
    Some(after_editor_context(before_piped_input(prompt)).to_owned())
}

/// `codex exec PROMPT` appends its standard input to the prompt.
fn before_piped_input(prompt: &str) -> &str {
    let parts = prompt.strip_suffix("</stdin>").and_then(|rest| rest.split_once("\n\n<stdin>\n"));
    parts.map_or(prompt, |(typed, _)| typed)
}

/// The selection may contain the heading too, so the last one counts.
fn after_editor_context(prompt: &str) -> &str {
    let parts =
        prompt.rsplit_once(REQUEST_HEADING).filter(|_| prompt.trim_start().starts_with("# "));
    parts.map_or(prompt, |(_, typed)| typed.trim_start())
}

/// The answers in the result of `request_user_input`, which waits for them.
pub fn in_answers(payload: &Payload) -> Option<EventKind> {
    let response =
        (payload.tool_name == "request_user_input").then(|| payload.tool_response.value());
    let response = match response? {
        Value::String(text) => serde_json::from_str(&text).ok()?,
        response => response,
    };
    let given = items(&response["answers"])
        .flat_map(|answer| items(&answer["answers"]))
        .filter_map(Value::as_str)
        .filter(|answer| *answer != "None of the above")
        .map(|answer| answer.strip_prefix("user_note: ").unwrap_or(answer));
    answers(&payload.tool_input["questions"], given, payload.tool_use_id.clone())
}

/// The answers to `request_user_input_async`. They come as a prompt that repeats the questions.
pub fn in_later_answers(payload: &Payload) -> Option<EventKind> {
    let json = after_editor_context(&payload.prompt)
        .strip_prefix("<send_user_message_question_reply>")?
        .trim_end()
        .strip_suffix("</send_user_message_question_reply>")?;
    let replies = match serde_json::from_str(json).ok()? {
        Value::Array(replies) => Value::Array(replies),
        reply => json!([reply]),
    };
    let all = |field| items(&replies).filter_map(move |reply| reply.get(field)?.as_str());
    let ids: Vec<&str> = all("questionItemId").collect();
    answers(&replies, all("answer"), Some(ids.join("\n")))
}
