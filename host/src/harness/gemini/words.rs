//! Finds what the user typed in Gemini CLI's prompts and answers.
//!
//! A hook gets the prompt after `@file` and slash commands have been expanded, and gets another
//! hook's reason to go on as a prompt too. The command line and the input history show what was typed.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::HOST;
use crate::protocol::transcript;
use crate::protocol::translate::items;
use crate::protocol::wire::Payload;
use crate::protocol::words::{self, answers};
use crate::sys::process::{self, Process};
use crate::sys::process_token;
use crate::wit::hooks::EventKind;

/// What `@file`, `@resource`, `@agent` and an editor's attachments add begins with one of these.
const ATTACHMENTS: [&str; 3] = [
    "\n--- Content from referenced files ---",
    "\n--- Content from referenced context ---",
    "\n<system_note>\nThe user has explicitly selected the following agent(s): ",
];
const ATTACHMENTS_END: &str = "\n--- End of content ---";

/// The transcript's note that a hook kept the turn from ending, or stopped a prompt.
const BLOCKED: &str = "Agent execution blocked: ";

/// The message for `BeforeAgent`.
pub fn in_prompt(payload: &mut Payload) -> EventKind {
    let gemini = process::ancestor(HOST);
    if let Some(gemini) = &gemini
        && let Some(argument) = prompt_argument(gemini)
    {
        // Such a process has one message from the user. With the process as its turn, a later
        // prompt from a hook counts as a repeat of that message.
        payload.prompt_id = process_token::token(gemini.pid);
        return words::prompt(payload, Some(argument.to_owned()));
    }
    let text = without_additions(&payload.prompt);
    let typed = match payload.transcript_path.as_deref() {
        Some(transcript) if gemini.as_ref().is_none_or(has_terminal_ui) => {
            checked_against_history(text, transcript)
        }
        _ => Some(text),
    };
    words::prompt(payload, typed)
}

pub fn has_terminal_ui(gemini: &Process) -> bool {
    !gemini.has_argument(&["-p", "--prompt", "--acp", "--experimental-acp"])
        && process::on_a_terminal(gemini.pid)
}

/// The value of `--prompt`.
fn prompt_argument(gemini: &Process) -> Option<&str> {
    let mut arguments = gemini.arguments.iter().map(String::as_str);
    let flag = arguments.find(|word| matches!(word.split('=').next(), Some("-p" | "--prompt")))?;
    let value = flag.split_once('=').map(|(_, value)| value).or_else(|| arguments.next())?;
    // Without a value of its own, the prompt is the standard input.
    let is_text = !value.trim().is_empty() && !value.starts_with('-');
    is_text.then_some(value)
}

/// Removes the text that Gemini CLI marks as its own addition.
fn without_additions(prompt: &str) -> String {
    // A headless prompt begins with what other hooks returned from `SessionStart`.
    let prompt =
        between(prompt, "<hook_context>", "</hook_context>\n\n").map_or(prompt, |(_, typed)| typed);
    if let Some((hint, _)) =
        between(prompt, "User steering update:\n<user_input>\n", "\n</user_input>")
    {
        return hint.to_owned();
    }
    let Some(start) = ATTACHMENTS.iter().filter_map(|marker| prompt.find(marker)).min() else {
        return prompt.to_owned();
    };
    let (before, attached) = prompt.split_at(start);
    // Gemini CLI writes only more attachments after the last end mark. Other text there was typed
    // after a paste that contained the marks.
    match attached.rsplit_once(ATTACHMENTS_END) {
        Some((_, after)) if !after.contains("\nContent from @") => format!("{before}{after}"),
        _ => before.to_owned(),
    }
}

fn between<'a>(text: &'a str, opening: &str, closing: &str) -> Option<(&'a str, &'a str)> {
    text.strip_prefix(opening)?.split_once(closing)
}

/// One line that was typed in the terminal UI.
#[derive(Deserialize)]
struct Input {
    message: String,
    /// Times are written in UTC and in one format, so they compare as text.
    timestamp: String,
}

/// The text stands unless the history or the transcript shows that it was not typed. A history that
/// is missing or behind must not cost the user a message.
fn checked_against_history(text: String, transcript: &Path) -> Option<String> {
    let history = history(transcript).unwrap_or_default();
    let Some(newest) = history.last() else { return Some(text) };
    let tail = transcript::tail(transcript).unwrap_or_default();
    let is_block = |entry: &Value| {
        entry["type"] == "warning"
            && entry["content"].as_str().is_some_and(|note| note.starts_with(BLOCKED))
    };
    let Some(last) = transcript::entries_with(&tail, "\"type\"")
        .find(|entry| entry["type"] == "user" || is_block(entry))
    else {
        return Some(if newest.message.starts_with('/') { newest.message.clone() } else { text });
    };
    // Sessions in one project share the history, so another terminal may have added to it.
    let since = last["timestamp"].as_str().unwrap_or_default();
    let unsent: Vec<&str> = history
        .iter()
        .filter(|input| input.timestamp.as_str() > since)
        .map(|input| input.message.as_str())
        .collect();
    match unsent.last() {
        None if is_block(&last) => None,
        Some(command) if command.starts_with('/') && !unsent.contains(&text.as_str()) => {
            Some((*command).to_owned())
        }
        _ => Some(text),
    }
}

/// The terminal UI adds each line to `logs.json`, beside the folder of transcripts, before it acts on it.
fn history(transcript: &Path) -> Option<Vec<Input>> {
    serde_json::from_slice(&fs::read(transcript.parent()?.parent()?.join("logs.json")).ok()?).ok()
}

/// The answers in the result of `ask_user`, or the feedback on a plan.
pub fn in_answers(payload: &Payload) -> Option<EventKind> {
    let response = || payload.tool_response.value();
    let questions = &payload.tool_input["questions"];
    match payload.tool_name.as_str() {
        "ask_user" => {
            let content: Value = serde_json::from_str(response()["llmContent"].as_str()?).ok()?;
            answers(questions, items(&content["answers"]).filter_map(Value::as_str), None)
        }
        "exit_plan_mode" => answers(
            questions,
            response()["returnDisplay"].as_str()?.strip_prefix("Feedback: "),
            None,
        ),
        _ => None,
    }
}
