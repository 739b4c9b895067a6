//! Reads Claude Code's hook events and writes its replies.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

use intent_review_tree::Masking;
use serde::Deserialize;
use serde_json::Value;

use super::{Claude, lookalikes, words};
use crate::protocol::json::Json;
use crate::protocol::reply::Reply;
use crate::protocol::transcript;
use crate::protocol::translate::{self, Arguments};
use crate::protocol::wire::Payload;
use crate::protocol::words::prompt;
use crate::protocol::{Adapter, Incoming, Reading, Unsupported, ripgrep};
use crate::sys::process;
use crate::wit::hooks::{CallResult, Decision, EventKind, StartKind, Verdict};
use crate::wit::types::{Action, FileEdit, Replacement};

/// Of longer context, the model gets only the beginning and a file's path.
const ROOM: u32 = 10_000;

/// Our mod sets this variable for the hooks, once it offers `/my-tasks` and wakes the agent itself.
const MOD_IS_RUNNING: &str = "INTENT_REVIEW_MOD";

const FIRST_WITH_QUIET_STOP: [u32; 3] = [2, 1, 163];

const TRANSCRIPT_WAIT: Duration = Duration::from_secs(1);

impl Adapter for Claude {
    fn unsupported_sender(&self, input: &[u8]) -> Option<Unsupported> {
        lookalikes::sender(input)
    }

    fn read(&self, payload: &mut Payload) -> Reading {
        let project_dir = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
        let after_call = |payload: &Payload, succeeded| {
            let mut call = translate::call(payload, action);
            let response = |name| payload.tool_response.field(name).value();
            // A timeout or the user can also move a command to the background.
            if let Action::Shell(shell) = &mut call.action {
                shell.background |= response("backgroundTaskId").is_string();
            }
            let succeeded = succeeded && response("interrupted") != true;
            EventKind::AfterCall(CallResult { call, succeeded: Some(succeeded) })
        };
        let (kind, room) = match payload.hook_event_name.as_str() {
            "SessionStart" => (translate::start(payload), ROOM),
            "SubagentStart" => (EventKind::Start(StartKind::Fresh), ROOM),
            "UserPromptSubmit" => {
                let folder = project_dir.as_deref().unwrap_or(Path::new(&payload.cwd));
                let typed = words::in_prompt(payload, folder);
                (prompt(payload, typed), ROOM)
            }
            "PreToolUse" => (EventKind::BeforeCall(translate::call(payload, action)), ROOM),
            "PostToolUse" => {
                (words::in_answers(payload).unwrap_or_else(|| after_call(payload, true)), ROOM)
            }
            "PostToolUseFailure" => (after_call(payload, false), ROOM),
            "PostToolBatch" => (EventKind::CallsDone(words::in_refusals(payload)), ROOM),
            // Context here would make the turn go on.
            "Stop" => (EventKind::Stop(payload.stop_hook_active), 0),
            "SessionEnd" => (EventKind::End, 0),
            _ => (translate::other(payload), 0),
        };
        let attended = env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|value| value != "0");
        Reading {
            kind,
            room,
            attended,
            // With nobody to ask, an `ask` is refused, and the user could not approve it later.
            can_ask: attended && payload.permission_mode != "dontAsk",
            planning: payload.permission_mode == "plan",
            project_dir,
        }
    }

    fn reply<'a>(&self, incoming: &'a Incoming, verdict: &Verdict) -> Reply<'a> {
        let mut reply = match &verdict.decision {
            Decision::KeepGoing(reason) if can_go_on_quietly(incoming, reason) => {
                let mut reply = Reply::new(&incoming.name);
                reply.set_specific("additionalContext", reason.as_str());
                reply.tell_user(verdict);
                reply
            }
            _ => Reply::in_claude_form(&incoming.name, verdict),
        };
        if let Some(alert) = &verdict.alert {
            // A desktop notification (OSC 9), then the bell for terminals that have none.
            let text = alert.replace(char::is_control, " ");
            reply.set("terminalSequence", format!("\x1b]9;intent-review: {text}\x07\x07"));
        }
        reply
    }

    /// Claude Code ignores a replacement that is not shaped like the tool's own result.
    fn masking(&self, incoming: &Incoming) -> Masking {
        let is_possible = incoming.name == "PostToolUse" && incoming.result.build().is_some();
        if is_possible { Masking::Done } else { Masking::Impossible }
    }

    fn replace_result(&self, reply: &mut Reply, result: &Json) {
        reply.set_specific("updatedToolOutput", result.value());
    }

    fn pid(&self) -> Option<u32> {
        pid()
    }

    fn task_pane(&self) -> Option<&'static str> {
        env::var_os(MOD_IS_RUNNING).is_some_and(|value| value == "1").then_some("/my-tasks")
    }

    fn reports_batches(&self) -> bool {
        true
    }

    /// `/branch` writes the transcript at once. `--fork-session` writes it only after the first
    /// prompt, and until then the command line is all there is.
    fn parent_session(&self, incoming: &Incoming) -> Option<String> {
        let (event, transcript) = (&incoming.event, incoming.transcript.as_deref());
        let in_transcript = || parent_in_transcript(&event.session, transcript?);
        // A fork's transcript is written a moment after its first prompt, and a quick model's first
        // call must not get ahead of the parent's rules.
        let is_call = matches!(event.kind, EventKind::BeforeCall(_));
        let deadline = Instant::now() + if is_call { TRANSCRIPT_WAIT } else { Duration::ZERO };
        let mut parent = in_transcript().or_else(resumed_session);
        while parent.is_none() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(25));
            parent = in_transcript();
        }
        parent
    }
}

/// Context keeps a turn going as a block does, but is not shown as a problem. Only a block carries a
/// longer text whole, reaches a subagent, and works in an older Claude Code.
fn can_go_on_quietly(incoming: &Incoming, reason: &str) -> bool {
    let version = || {
        let tail = transcript::tail(incoming.transcript.as_deref()?)?;
        let text = transcript::entries_with(&tail, "\"version\"")
            .find_map(|row| row["version"].as_str().map(str::to_owned))?;
        text.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>()
    };
    incoming.name == "Stop"
        && reason.encode_utf16().count() <= ROOM as usize
        && version().is_none_or(|version| *version >= FIRST_WITH_QUIET_STOP[..])
}

fn action(tool: &str, arguments: Arguments<'_>) -> Option<Action> {
    match tool {
        // The rules pick the shell's dialect by the tool's name.
        "Bash" | "PowerShell" => arguments.shell(arguments.is_set("run_in_background")),
        "Monitor" => arguments.shell(true),
        "Read" => arguments.text("file_path").map(Action::Read),
        "LSP" => arguments.text("filePath").map(Action::Read),
        "Grep" => Some(ripgrep::search(arguments)),
        "Write" => arguments.write(),
        "Edit" | "MultiEdit" => arguments.edit(),
        "NotebookEdit" => {
            let new = arguments.text("new_source").unwrap_or_default();
            let replacements = vec![Replacement { old: String::new(), new }];
            Some(Action::Edit(FileEdit { path: arguments.text("notebook_path")?, replacements }))
        }
        "AskUserQuestion" | "ToolSearch" => Some(Action::Converse),
        "Skill" => arguments.skill("skill"),
        "ExitPlanMode" => Some(Action::ProposePlan),
        "Agent" | "Task" | "Workflow" => Some(Action::Delegate),
        "Glob"
        | "WebSearch"
        | "WebFetch"
        | "EnterPlanMode"
        | "TodoWrite"
        | "TaskCreate"
        | "TaskGet"
        | "TaskUpdate"
        | "TaskList"
        | "TaskOutput"
        | "ListAgents"
        | "CronList"
        | "ListMcpResourcesTool" => Some(Action::Inspect),
        // The component needs the arguments of `CronCreate` and `ScheduleWakeup`, so they stay `other`.
        _ => None,
    }
}

fn pid() -> Option<u32> {
    env::var("CLAUDE_PID").ok()?.parse().ok()
}

/// The rest of a transcript's row may be a large result, and is not built.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Ancestry {
    forked_from: Value,
    request_session_id: Value,
}

/// A fork of a fork names older ancestors too, in earlier lines.
fn parent_in_transcript(session: &str, transcript: &Path) -> Option<String> {
    let lines = BufReader::new(File::open(transcript).ok()?).lines().map_while(Result::ok);
    lines
        .filter(|line| line.contains("\"forkedFrom\"") || line.contains("\"requestSessionId\""))
        .filter_map(|line| {
            let Ancestry { forked_from, request_session_id } = serde_json::from_str(&line).ok()?;
            let id = forked_from["sessionId"].as_str().or(request_session_id.as_str())?;
            (id != session).then(|| id.to_owned())
        })
        .last()
}

fn resumed_session() -> Option<String> {
    let arguments = process::arguments(pid()?);
    let mut words = arguments.iter().flat_map(|argument| argument.splitn(2, '='));
    words.find(|word| matches!(*word, "--resume" | "-r"))?;
    // The flag also takes a session's title, or nothing.
    let is_id = |word: &&str| {
        word.len() == 36 && word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
    };
    words.next().filter(is_id).map(str::to_owned)
}
