//! Reads Gemini CLI's hook events and writes its replies.
//!
//! Its events name no turn, call or agent, so a subagent counts as the main agent.

use crate::language::for_user;
use intent_review_words::phrase;
use std::env;
use std::mem::take;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Gemini, HOST, last_message, paths, words};
use crate::protocol::json::Json;
use crate::protocol::reply::Reply;
use crate::protocol::translate::{self, Arguments, UNLIMITED};
use crate::protocol::wire::Payload;
use crate::protocol::{Adapter, Incoming, Reading, result};
use crate::sys::process;
use crate::wit::hooks::{CallResult, Decision, EventKind, Verdict};
use crate::wit::types::{Action, Call};

/// Gemini CLI shortens a tool's output to about this much.
const OUTPUT_BYTES: usize = 40_000;

/// A shell command that is still running has a line in its result that begins with one of these.
pub(super) const IN_BACKGROUND: [&str; 2] =
    ["Command moved to background (PID: ", "Command is running in background. PID: "];

fn sent_back() -> &'static str {
    for_user(|| phrase!("intent-review: the agent has one more step to take before it stops"))
}

impl Adapter for Gemini {
    fn read(&self, payload: &mut Payload) -> Reading {
        let (kind, room) = match payload.hook_event_name.as_str() {
            // Headless, context is glued to the prompt here, and a later resume drops both.
            "SessionStart" => (translate::start(payload), 0),
            "BeforeAgent" => (words::in_prompt(payload), UNLIMITED),
            "BeforeModel" => {
                let texts = payload
                    .llm_request
                    .messages
                    .iter_mut()
                    .map(|message| take(&mut message.content));
                (EventKind::ModelRequest(texts.collect()), UNLIMITED)
            }
            "BeforeTool" => (EventKind::BeforeCall(call(payload)), 0),
            "AfterTool" => {
                let ended = || {
                    EventKind::AfterCall(CallResult {
                        call: call(payload),
                        succeeded: succeeded(payload),
                    })
                };
                (words::in_answers(payload).unwrap_or_else(ended), UNLIMITED)
            }
            "AfterAgent" => (EventKind::Stop(payload.stop_hook_active), 0),
            "SessionEnd" => (EventKind::End, 0),
            _ => (translate::other(payload), 0),
        };
        Reading {
            attended: matches!(kind, EventKind::BeforeCall(_) | EventKind::AfterCall(_))
                || is_attended(),
            kind,
            room,
            // A hook's `ask` overrules a policy that denies the call, and so could widen what the agent may do.
            can_ask: false,
            planning: false,
            project_dir: env::var_os("GEMINI_PROJECT_DIR").map(PathBuf::from),
        }
    }

    fn reply<'a>(&self, incoming: &'a Incoming, verdict: &Verdict) -> Reply<'a> {
        let mut reply = Reply::new(&incoming.name);
        match &verdict.decision {
            Decision::Pass => {}
            Decision::Substitute(command) => {
                reply.set_specific("tool_input", json!({ "command": command }))
            }
            Decision::Deny(reason)
            | Decision::Ask(reason)
            | Decision::KeepGoing(reason)
            | Decision::Withhold(reason) => {
                reply.decision("deny", reason);
            }
        }
        match (&verdict.context, &incoming.event.kind) {
            (None, _) => {}
            // The list replaces the request's own, so it has to repeat every message.
            (Some(context), EventKind::ModelRequest(texts)) => {
                let received = incoming.roles.iter().map(String::as_str).zip(texts);
                let messages = received.chain([("user", context)]);
                let messages: Value = messages
                    .map(|(role, content)| json!({ "role": role, "content": content }))
                    .collect();
                reply.set_specific("llm_request", json!({ "messages": messages }));
            }
            (Some(context), _) => reply.set_specific("additionalContext", context.as_str()),
        }
        // Without a message for the user, Gemini CLI shows them the reason, which is for the model.
        if matches!(verdict.decision, Decision::KeepGoing(_)) {
            reply.set("systemMessage", sent_back());
        }
        reply.tell_user(verdict);
        reply
    }

    /// The call has run, so denying it only puts the reason in place of its output. Gemini CLI then
    /// neither shortens that nor adds our context.
    fn replace_result(&self, reply: &mut Reply, result: &Json) {
        let mut output = result::text(&result.field("llmContent"));
        if output.len() > OUTPUT_BYTES {
            let start = output.floor_char_boundary(OUTPUT_BYTES / 4);
            let end = output.ceil_char_boundary(output.len() - OUTPUT_BYTES * 3 / 4);
            output.replace_range(start..end, "\n[…]\n");
        }
        let context = reply.take_specific("additionalContext").unwrap_or_default();
        let context = context.as_str().unwrap_or_default();
        reply.decision("deny", format!("{output}\n\n{context}").trim_end());
    }

    fn before_call_event(&self) -> &'static str {
        "BeforeTool"
    }

    fn denial(&self, reason: &str) -> Reply<'static> {
        let mut reply = Reply::new(self.before_call_event());
        reply.decision("deny", reason);
        reply
    }

    fn pid(&self) -> Option<u32> {
        process::ancestor(HOST).map(|harness| harness.pid)
    }

    fn last_message(&self, incoming: &Incoming) -> Option<String> {
        last_message::of(incoming)
    }
}

fn is_attended() -> bool {
    process::ancestor(HOST).is_none_or(|gemini| {
        gemini.has_argument(&["--acp", "--experimental-acp"]) || words::has_terminal_ui(&gemini)
    })
}

fn call(payload: &Payload) -> Call {
    let mut call = translate::call(payload, action);
    if let Action::Shell(shell) = &mut call.action {
        // The user can move any command to the background, with Ctrl+B.
        shell.background |= result_has_line(payload, &IN_BACKGROUND);
        if let Some(folder) = payload.tool_input["dir_path"].as_str() {
            call.cwd = Path::new(&call.cwd).join(folder).to_string_lossy().into_owned();
        }
    }
    paths::correct(&mut call.action, payload);
    call
}

fn action(tool: &str, arguments: Arguments<'_>) -> Option<Action> {
    match tool {
        "run_shell_command" => arguments.shell(arguments.is_set("is_background")),
        "read_file" => arguments.text("file_path").map(Action::Read),
        "grep_search" => Some(arguments.search("dir_path", "include_pattern")),
        "write_file" => arguments.write(),
        "replace" => arguments.edit(),
        "ask_user" | "update_topic" | "complete_task" => Some(Action::Converse),
        "activate_skill" => arguments.skill("name"),
        "exit_plan_mode" => Some(Action::ProposePlan),
        "invoke_agent" => Some(Action::Delegate),
        "glob"
        | "list_directory"
        | "google_web_search"
        | "web_fetch"
        | "write_todos"
        | "tracker_create_task"
        | "tracker_update_task"
        | "tracker_get_task"
        | "tracker_list_tasks"
        | "tracker_add_dependency"
        | "tracker_visualize"
        | "enter_plan_mode"
        | "get_internal_docs"
        | "list_background_processes"
        | "read_background_output"
        | "list_mcp_resources" => Some(Action::Inspect),
        _ => None,
    }
}

/// A shell command's exit code is only in the text for the model, and only when it is not 0.
fn succeeded(payload: &Payload) -> Option<bool> {
    let failed = payload.tool_name == "run_shell_command"
        && result_has_line(payload, &["Exit Code: ", "Signal: ", "Command was "]);
    Some(!failed && payload.tool_response.field("error").as_text() == "null")
}

fn result_has_line(payload: &Payload, openings: &[&str]) -> bool {
    // Beside it, `returnDisplay` may describe every coloured word on the screen.
    let content = payload.tool_response.field("llmContent").value();
    let mut lines = content.as_str().unwrap_or_default().lines();
    lines.any(|line| openings.iter().any(|opening| line.starts_with(opening)))
}
