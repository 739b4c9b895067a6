//! Recognises other harnesses that load Claude Code's hooks and send events of their own.
//!
//! The payload is asked first. The environment is inherited, so it would mislead when Claude Code
//! runs in another harness's terminal.

use std::env;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::TITLE;
use crate::harness::copilot;
use crate::protocol::Unsupported;

/// The fields that show who sent an event.
#[derive(Deserialize)]
struct Signs {
    #[serde(default)]
    hook_event_name: Value,
    #[serde(default)]
    session_id: Value,
    #[serde(default)]
    transcript_path: Value,
    // Claude Code sends none of the fields below.
    #[serde(default, rename = "hookEventName")]
    camel_case_event_name: Value,
    #[serde(rename = "sessionId")]
    camel_case_session_id: Option<IgnoredAny>,
    cursor_version: Option<IgnoredAny>,
    conversation_id: Option<IgnoredAny>,
    timestamp: Option<IgnoredAny>,
}

/// The harness that sent this event, unless that is Claude Code or nothing shows otherwise.
pub fn sender(input: &[u8]) -> Option<Unsupported> {
    let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
    let signs: Signs = serde_json::from_slice(input).ok()?;
    if signs.show_claude_code() {
        return None;
    }
    let event = signs.hook_event_name.as_str().or(signs.camel_case_event_name.as_str());
    let event = event.unwrap_or_default();
    let is_cursor = signs.cursor_version.is_some();
    let is_foreign = is_cursor
        || signs.conversation_id.is_some()
        || signs.timestamp.is_some()
        || signs.camel_case_session_id.is_some()
        || signs.camel_case_event_name.is_string()
        || event.starts_with(|first: char| first.is_ascii_lowercase());
    if !is_foreign && !has_foreign_variable() {
        return None;
    }
    let is_copilot = !is_cursor && copilot::is_the_sender();
    let (title, notice): (_, fn(&str) -> Value) = if is_cursor {
        ("Cursor", |text| json!({ "additional_context": for_the_model(text) }))
    } else if is_copilot {
        // It shows the user a progress line, but no `systemMessage`.
        (copilot::TITLE, |text| json!({ "type": "progress", "message": text }))
    } else {
        (
            "this agent",
            |text| json!({ "systemMessage": text, "additionalContext": for_the_model(text) }),
        )
    };
    let can_tell = event.replace('_', "").eq_ignore_ascii_case("SessionStart");
    // Our hooks for Copilot CLI get the same event, and there is nothing to tell if it has them.
    let tells = can_tell && !(is_copilot && copilot::has_own_hooks());
    Some(Unsupported {
        title,
        meant_for: TITLE,
        own_host: is_copilot.then_some(copilot::HOST),
        notice: tells.then_some(notice),
    })
}

impl Signs {
    /// Claude Code gives its hooks the session's id, and keeps `projects/<project>/<id>.jsonl`.
    /// Either is proof, even if a later version adds a field that other harnesses have.
    fn show_claude_code(&self) -> bool {
        let Some(id) = self.session_id.as_str() else { return false };
        let transcript = Path::new(self.transcript_path.as_str().unwrap_or_default());
        env::var("CLAUDE_CODE_SESSION_ID").is_ok_and(|own| own == id)
            || transcript.ends_with(format!("{id}.jsonl"))
                && transcript.ancestors().nth(2).is_some_and(|folder| folder.ends_with("projects"))
    }
}

/// A harness that imitates `CLAUDE_PROJECT_DIR` sets the same folder under its own name too, such as
/// `DEVIN_PROJECT_DIR`. `CI_PROJECT_DIR` is GitLab's.
fn has_foreign_variable() -> bool {
    let project = env::var_os("CLAUDE_PROJECT_DIR");
    env::vars_os().any(|(name, value)| match name.to_str().unwrap_or_default() {
        "CLAUDE_PROJECT_DIR" | "CI_PROJECT_DIR" => false,
        "GROK_HOOK_EVENT" => true,
        name => name.ends_with("_PROJECT_DIR") && Some(value) == project,
    })
}

fn for_the_model(text: &str) -> String {
    format!("Tell the user this once, in your first reply: {text}")
}
