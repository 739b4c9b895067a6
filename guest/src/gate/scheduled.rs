//! Recognises a call in which the model schedules a prompt for itself.
//!
//! Claude Code's CronCreate and ScheduleWakeup take a `prompt`, and later send it to the hook just
//! as if the user had typed it. The model could then quote its own words to lift a constraint. The
//! call is the only place where the text can be seen to be the model's.

use crate::state::DAY;
use crate::wit::hooks::{Event, EventKind};
use crate::wit::types::Action;
use serde::Deserialize;
use serde_json::Value;

/// A tool counts if its name holds one of these words, so that MCP tools are covered too.
const TOOL_WORDS: [&str; 8] =
    ["cron", "schedule", "wakeup", "loop", "remind", "timer", "automation", "trigger"];

/// A schedule can outlive the session's id, since a clear or a fork keeps the process running.
/// Claude Code ends a recurring one after seven days.
const PROCESS_MS: u64 = 8 * DAY;
/// A schedule that the harness saves to disk can name any day of the year.
const DURABLE_MS: u64 = 366 * DAY;

#[derive(Deserialize)]
struct Arguments {
    prompt: String,
    #[serde(default)]
    durable: Value,
}

pub struct Scheduling {
    pub prompt: String,
    /// For how many milliseconds the prompt may also turn up in other sessions.
    pub reach: u64,
}

pub fn scheduling(event: &Event) -> Option<Scheduling> {
    let EventKind::BeforeCall(call) = &event.kind else { return None };
    let Action::Other(arguments) = &call.action else { return None };
    let tool = call.tool.to_ascii_lowercase();
    if !TOOL_WORDS.iter().any(|word| tool.contains(word)) {
        return None;
    }
    let Arguments { prompt, durable } = serde_json::from_str(arguments).ok()?;
    // Models sometimes write a boolean as a string, and harnesses accept that.
    let is_durable = durable == true || durable == "true";
    Some(Scheduling { prompt, reach: if is_durable { DURABLE_MS } else { PROCESS_MS } })
}
