//! Reads Codex's hook events and writes its replies.

use std::env;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use intent_review_tree::Masking;
use serde_json::Value;

use super::{Codex, HOST, words};
use crate::protocol::json::Json;
use crate::protocol::reply::Reply;
use crate::protocol::translate::{self, Arguments, UNLIMITED};
use crate::protocol::wire::Payload;
use crate::protocol::words::prompt;
use crate::protocol::{Adapter, Incoming, Reading, result, transcript};
use crate::sys::process;
use crate::wit::hooks::{CallResult, Decision, EventKind, StartKind, Verdict};
use crate::wit::types::{Action, FileEdit};

/// A denial is a tool's output, which Codex cuts at 10,000 tokens, or fewer if the model asks.
/// A longer reason than this goes as context, which is not cut.
const REASON_BYTES: usize = 4_000;

/// Codex's options that take a value.
const VALUED_OPTIONS: &[&str] = &[
    "-c",
    "--config",
    "--enable",
    "--disable",
    "--remote",
    "--remote-auth-token-env",
    "--env",
    "-i",
    "--image",
    "-m",
    "--model",
    "--local-provider",
    "-p",
    "--profile",
    "-s",
    "--sandbox",
    "-C",
    "--cd",
    "--add-dir",
    "-a",
    "--ask-for-approval",
];

impl Adapter for Codex {
    fn read(&self, payload: &mut Payload) -> Reading {
        // There is no limit because our handlers set `additionalContextLimit` to 0.
        let (kind, room) = match payload.hook_event_name.as_str() {
            "SessionStart" => (translate::start(payload), UNLIMITED),
            "SubagentStart" => (EventKind::Start(StartKind::Fresh), UNLIMITED),
            // Only the main agent gets a `SessionStart` after compacting.
            "PostCompact" if payload.agent_id.is_some() => {
                (EventKind::Start(StartKind::Compacted), 0)
            }
            "UserPromptSubmit" => {
                let message = words::in_later_answers(payload).unwrap_or_else(|| {
                    let typed = words::in_prompt(&payload.prompt);
                    prompt(payload, typed)
                });
                (message, UNLIMITED)
            }
            "PreToolUse" => (EventKind::BeforeCall(translate::call(payload, action)), UNLIMITED),
            "PostToolUse" => {
                let ended = || {
                    EventKind::AfterCall(CallResult {
                        call: translate::call(payload, action),
                        succeeded: None,
                    })
                };
                (words::in_answers(payload).unwrap_or_else(ended), UNLIMITED)
            }
            "Stop" => (EventKind::Stop(payload.stop_hook_active), 0),
            "SessionEnd" => (EventKind::End, 0),
            _ => (translate::other(payload), 0),
        };
        let stopping = matches!(kind, EventKind::Stop(_));
        Reading {
            attended: !matches!(
                kind,
                EventKind::Start(_) | EventKind::Message(_) | EventKind::Stop(_)
            ) || is_attended(),
            kind,
            room,
            can_ask: false,
            planning: stopping
                && payload.transcript_path.as_deref().and_then(in_plan_mode).unwrap_or(false),
            project_dir: session_folder(payload),
        }
    }

    fn reply<'a>(&self, incoming: &'a Incoming, verdict: &Verdict) -> Reply<'a> {
        let mut reply = Reply::in_claude_form(&incoming.name, verdict);
        // Codex would run a call that it is told to ask about.
        let (Decision::Deny(reason) | Decision::Ask(reason)) = &verdict.decision else {
            return reply;
        };
        if reason.len() <= REASON_BYTES {
            reply.permission("deny", reason);
        } else {
            reply.permission(
                "deny",
                "[intent-review] This call was not run. The developer message beside it says why.",
            );
            let context = verdict.context.as_deref().unwrap_or_default();
            reply.set_specific("additionalContext", format!("{reason}\n{context}").trim_end());
        }
        reply
    }

    /// Codex hands over the output of a command that is still running without any hook.
    fn masking(&self, _: &Incoming) -> Masking {
        Masking::LatestOnly
    }

    /// The call has run, so blocking it only puts the reason in place of its output.
    fn replace_result(&self, reply: &mut Reply, result: &Json) {
        reply.decision("block", &result::text(result));
    }

    fn pid(&self) -> Option<u32> {
        process::ancestor(HOST).map(|harness| harness.pid)
    }

    fn parent_session(&self, incoming: &Incoming) -> Option<String> {
        let transcript = incoming.transcript.as_deref()?;
        let first = BufReader::new(File::open(transcript).ok()?).lines().next()?.ok()?;
        let entry: Value = serde_json::from_str(&first).ok()?;
        entry["payload"]["forked_from_id"].as_str().map(str::to_owned)
    }
}

fn is_attended() -> bool {
    process::ancestor(HOST).is_none_or(|codex| !is_headless(&codex.arguments))
}

/// Whether Codex was given a subcommand that runs without a person. An option's value may be such a word too.
fn is_headless(arguments: &[String]) -> bool {
    let mut words = arguments.iter().map(String::as_str).take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        match word {
            "exec" | "e" | "review" => return true,
            "resume" | "fork" => return false,
            _ if VALUED_OPTIONS.contains(&word) => drop(words.next()),
            _ => {}
        }
    }
    false
}

/// `permission_mode` does not show Plan mode, but the transcript names the mode with each turn.
fn in_plan_mode(file: &Path) -> Option<bool> {
    let tail = transcript::tail(file)?;
    Some(tail.rsplit_once(r#""collaboration_mode":{"mode":""#)?.1.starts_with("plan"))
}

/// In a tool event `cwd` is the call's `workdir`, but the hook starts in the session's folder.
fn session_folder(payload: &Payload) -> Option<PathBuf> {
    if payload.tool_name.is_empty() {
        return Some(PathBuf::from(&payload.cwd));
    }
    env::current_dir()
        .ok()
        .filter(|folder| folder.ancestors().any(|each| each.join(".intent-review").is_dir()))
}

fn action(tool: &str, arguments: Arguments<'_>) -> Option<Action> {
    // A namespace is put before a tool's name with nothing between them.
    let namespaces = ["collaboration", "multi_agent_v1", "clock"];
    match namespaces.iter().find_map(|namespace| tool.strip_prefix(namespace)).unwrap_or(tool) {
        "Bash" => arguments.shell(false),
        "view_image" => arguments.text("path").map(Action::Read),
        "multi_env_copy_file" => {
            let path = arguments.text("target_path")?;
            Some(Action::Edit(FileEdit { path, replacements: Vec::new() }))
        }
        "request_user_input"
        | "request_user_input_async"
        | "send_message_to_user_async"
        | "tool_search" => Some(Action::Converse),
        "spawn_agent" | "followup_task" | "send_message" | "send_input" | "resume_agent" => {
            Some(Action::Delegate)
        }
        "update_plan"
        | "get_goal"
        | "update_goal"
        | "wait_agent"
        | "list_agents"
        | "list_agent_models"
        | "interrupt_agent"
        | "close_agent"
        | "sleep"
        | "curr_time"
        | "list_mcp_resources"
        | "list_mcp_resource_templates" => Some(Action::Inspect),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    fn is_headless(line: &str) -> bool {
        super::is_headless(&shlex::split(line).unwrap())
    }

    #[test]
    fn only_a_subcommand_makes_codex_headless() {
        for line in [
            "codex exec fix",
            "node codex.js -m o3 --oss e fix",
            "codex -C x review",
            "codex exec resume --last",
        ] {
            assert!(is_headless(line), "{line}");
        }
        for line in [
            "codex 'review this'",
            "codex review=1",
            "codex -p review",
            "codex resume --last review",
            "codex -- exec",
        ] {
            assert!(!is_headless(line), "{line}");
        }
    }
}
