//! Hook input as the harnesses write it. They share most field names, so one type reads them all.

use std::borrow::Cow;
use std::mem::take;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::json::{Json, MOST_VALUES};

/// Only the first two fields are required. Fields that are not listed are skipped unread.
#[derive(Deserialize)]
pub struct Payload {
    pub hook_event_name: String,
    pub session_id: String,
    #[serde(default = "current_folder")]
    pub cwd: String,
    #[serde(default, deserialize_with = "or_default")]
    pub transcript_path: Option<PathBuf>,
    #[serde(default, deserialize_with = "or_default")]
    pub agent_id: Option<String>,
    /// In Copilot CLI a subagent has a session of its own, and this names the agent that started it.
    #[serde(default, deserialize_with = "or_default")]
    pub parent_agent_id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub timestamp: String,
    #[serde(default, deserialize_with = "or_default", alias = "turn_id")]
    pub prompt_id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub permission_mode: String,
    #[serde(default, deserialize_with = "or_default")]
    pub source: String,
    #[serde(default, deserialize_with = "or_default")]
    pub prompt: String,
    #[serde(default, deserialize_with = "or_default")]
    pub stop_hook_active: bool,
    #[serde(default, deserialize_with = "or_default")]
    pub last_assistant_message: Option<String>,
    /// Gemini CLI has all the model's text of the turn here.
    #[serde(default, deserialize_with = "or_default")]
    pub prompt_response: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub tool_name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub tool_use_id: Option<String>,
    #[serde(default, rename = "tool_input")]
    arguments: Json,
    /// The call's arguments, which [`Self::decode`] builds.
    #[serde(skip)]
    pub tool_input: Value,
    #[serde(default)]
    pub tool_response: Json,
    /// Copilot CLI has the result of a call here.
    #[serde(default, deserialize_with = "or_default")]
    pub tool_result: ToolResult,
    /// Claude Code has the output of a failed call here.
    #[serde(default)]
    pub error: Json,
    #[serde(default, deserialize_with = "or_default")]
    pub tool_calls: Vec<EndedCall>,
    #[serde(default, deserialize_with = "or_default")]
    pub llm_request: ModelRequest,
}

#[derive(Default, Deserialize)]
pub struct ToolResult {
    #[serde(default)]
    pub text_result_for_llm: Json,
}

/// One call of Claude Code's `PostToolBatch`.
#[derive(Deserialize)]
pub struct EndedCall {
    #[serde(default, deserialize_with = "or_default")]
    pub tool_use_id: Option<String>,
    #[serde(default)]
    pub tool_response: Json,
}

/// The request in Gemini CLI's `BeforeModel`.
#[derive(Default, Deserialize)]
pub struct ModelRequest {
    pub messages: Vec<ModelMessage>,
}

#[derive(Deserialize)]
pub struct ModelMessage {
    pub role: String,
    pub content: String,
}

impl Payload {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let text = replace_lone_surrogates(String::from_utf8_lossy(bytes));
        let mut payload: Self =
            serde_json::from_str(&text).context("the hook's input is not a hook event")?;
        payload.tool_input = take(&mut payload.arguments).build().with_context(|| {
            format!(
                "the call's arguments have over {MOST_VALUES} values or nest too deeply. \
                 Split it into smaller calls"
            )
        })?;
        Ok(payload)
    }
}

fn current_folder() -> String {
    std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned()
}

/// A later harness may use a field's name for something else. That is no reason to stop work.
fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    field: D,
) -> Result<T, D::Error> {
    Ok(serde_json::from_str(<&RawValue>::deserialize(field)?.get()).unwrap_or_default())
}

/// JavaScript writes half of a surrogate pair when it has cut a string in the middle of an emoji.
/// Rust strings cannot hold one, so it becomes U+FFFD.
fn replace_lone_surrogates(mut json: Cow<'_, str>) -> Cow<'_, str> {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut from = 0;
    while let Some(at) = json.get(from..).and_then(|rest| rest.find('\\')).map(|found| from + found)
    {
        let unit_at = |offset| json.get(at + offset..).and_then(unit);
        from = match (unit_at(0), unit_at(6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                json.to_mut().replace_range(at..at + 6, "\\uFFFD");
                at + 6
            }
            _ => at + 2,
        };
    }
    json
}

/// Whether input that is broken or cut off looks like the event before a tool call.
pub fn precedes_a_call(prefix: &[u8], before_call_event: &str) -> bool {
    let text = String::from_utf8_lossy(prefix);
    match text.split_once("\"hook_event_name\"").and_then(|(_, rest)| rest.split('"').nth(1)) {
        Some(name) => name == before_call_event,
        None => text.contains("\"tool_input\"") && !text.contains("\"tool_response\""),
    }
}
