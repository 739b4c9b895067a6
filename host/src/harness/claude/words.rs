//! Finds what the user typed in Claude Code's prompts, answers and refusals.
//!
//! A prompt arrives before `@file`, commands and skills are expanded, so those need no care.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

use crate::protocol::transcript;
use crate::protocol::translate::items;
use crate::protocol::wire::{EndedCall, Payload};
use crate::protocol::words::{answers, opens_with_tag, without_elements};
use crate::wit::hooks::EventKind;

/// A prompt that begins with one of these tags is a message from a task, an agent or a service.
const ENVELOPES: &[&str] = &[
    "task-notification",
    "agent-message",
    "cross-session-message",
    "teammate-message",
    "coordinator-task",
    "channel",
    "webhook-payload",
    "wake",
    "relay",
];

/// Editors and other front ends put these elements beside the user's words.
const CONTEXT: &[&str] = &[
    "system-reminder",
    "system-note",
    "ide_selection",
    "ide_opened_file",
    "ide_diagnostics",
    "bash-stdout",
    "bash-stderr",
    "local-command-stdout",
    "local-command-stderr",
];

/// The model can schedule a placeholder such as `<<autonomous-loop>>`. Claude Code replaces it with
/// a prompt that begins in one of these ways, so the component would not recognise it.
const TIMER_PROMPTS: &[&str] = &[
    "# Autonomous loop check",
    "# Autonomous loop tick",
    "# /loop tick",
    "The following one-shot scheduled task",
];

/// Claude Code writes these in place of an answer.
const NO_ANSWER: &[&str] = &["[No preference]", "(notes only)"];

/// How a tool's result begins when the user refused the call, and what comes before their words.
const REFUSALS: [(&str, &str); 2] = [
    ("The user doesn't want to proceed with this tool use.", "the user said:\n"),
    ("Permission for this tool use was denied.", "The user said:\n"),
];

const RESULT_WAIT: Duration = Duration::from_millis(500);

/// The part of a prompt that the user typed.
pub fn in_prompt(payload: &Payload, project: &Path) -> Option<String> {
    // Claude Code's types declare `source`, but not every version sends it.
    let is_injected = matches!(
        payload.source.as_str(),
        "system" | "loop_wakeup" | "schedule_wakeup" | "poll_event"
    );
    let text = without_elements(&payload.prompt, CONTEXT);
    let is_generated = is_injected
        || opens_with_tag(&text, ENVELOPES)
        || TIMER_PROMPTS.iter().any(|opening| text.starts_with(opening))
        || is_saved_task(&payload.prompt, project);
    (!is_generated).then_some(text)
}

/// A durable task can fire in a later session, which never saw the call that scheduled it.
fn is_saved_task(prompt: &str, project: &Path) -> bool {
    let file = project.join(".claude/scheduled_tasks.json");
    // Reading a named pipe would never end.
    let bytes = file.is_file().then(|| fs::read(file).ok()).flatten().unwrap_or_default();
    let saved: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    items(&saved["tasks"]).any(|task| task["prompt"].as_str().map(str::trim) == Some(prompt.trim()))
}

/// The answers in the result of `AskUserQuestion`.
pub fn in_answers(payload: &Payload) -> Option<EventKind> {
    let response =
        (payload.tool_name == "AskUserQuestion").then(|| payload.tool_response.value())?;
    // With a timeout, the dialog answered itself because the user was away.
    if !response["afkTimeoutMs"].is_null() {
        return None;
    }
    let notes = items(&response["annotations"]).map(|annotation| &annotation["notes"]);
    let given = items(&response["answers"]).chain(notes).chain([&response["response"]]);
    let given = given.filter_map(Value::as_str).filter(|answer| !NO_ANSWER.contains(answer));
    answers(&payload.tool_input["questions"], given, payload.tool_use_id.clone())
}

/// What the user typed when refusing calls of a batch.
pub fn in_refusals(payload: &Payload) -> Vec<String> {
    let typed = |call: &EndedCall| {
        let response = call.tool_response.value();
        let text = response.as_str().or_else(|| response[0]["text"].as_str())?;
        let (_, lead) = REFUSALS.iter().find(|(opening, _)| text.starts_with(opening))?;
        let (_, words) = text.split_once(lead)?;
        (was_refused(payload, call) != Some(false)).then(|| words.to_owned())
    };
    payload.tool_calls.iter().filter_map(typed).collect()
}

/// A tool's output can read like a refusal, as when it prints a log. Only the transcript tells them
/// apart, and it is written a moment after the event is sent.
fn was_refused(payload: &Payload, call: &EndedCall) -> Option<bool> {
    let (file, id) = (payload.transcript_path.as_deref()?, call.tool_use_id.as_deref()?);
    let deadline = Instant::now() + RESULT_WAIT;
    loop {
        let tail = transcript::tail(file)?;
        let failed = transcript::entries_with(&tail, id).find_map(|entry| {
            let result =
                items(&entry["message"]["content"]).find(|block| block["tool_use_id"] == id)?;
            Some(result["is_error"] == true)
        });
        if failed.is_some() || Instant::now() > deadline {
            return failed;
        }
        thread::sleep(Duration::from_millis(25));
    }
}
