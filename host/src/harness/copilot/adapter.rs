//! Reads Copilot CLI's hook events and writes its replies.

use std::borrow::Cow;
use std::mem::take;

use intent_review_tree::Masking;
use serde::Deserialize;
use serde_json::{Value, json};

use super::events::{self, Tail};
use super::{Copilot, HOST, TITLE, steering, tools, words};
use crate::protocol::json::Json;
use crate::protocol::notes::{Missed, Notes};
use crate::protocol::reply::{self, Reply};
use crate::protocol::translate::{self, UNLIMITED};
use crate::protocol::wire::Payload;
use crate::protocol::words::prompt;
use crate::protocol::{Adapter, Incoming, Reading, Unsupported};
use crate::sys::process;
use crate::wit::hooks::{CallResult, EventKind, StartKind, Verdict};
use crate::wit::types::Action;

/// Copilot CLI cuts the context after a call at 10,240 characters.
const ROOM_AFTER_CALL: u32 = 10_000;
const ROOM_BEFORE_CALL: u32 = 30_000;

const SESSION_OF_AGENT: &str = "session of agent";

impl Adapter for Copilot {
    /// VS Code loads the same files, but its agent has other tools and could not submit a review.
    fn unsupported_sender(&self, input: &[u8]) -> Option<Unsupported> {
        (!super::is_the_sender()).then(|| {
            let starts = Stamp::of(input).is_some_and(|it| it.hook_event_name == "SessionStart");
            let notice: fn(&str) -> Value = |text| json!({ "systemMessage": text });
            let notice = starts.then_some(notice);
            Unsupported { title: "this agent", meant_for: TITLE, own_host: None, notice }
        })
    }

    /// The second hook of an event is given the call or the result as the first has rewritten it.
    fn identity<'a>(&self, input: &'a [u8]) -> Cow<'a, [u8]> {
        Stamp::of(input).map_or(input.into(), |stamp| {
            let Stamp { hook_event_name, session_id, timestamp } = stamp;
            format!("{hook_event_name} {session_id} {timestamp}").into_bytes().into()
        })
    }

    fn read(&self, payload: &mut Payload) -> Reading {
        if let Some(parent) = payload.parent_agent_id.take() {
            payload.agent_id.get_or_insert(std::mem::replace(&mut payload.session_id, parent));
        } else if payload.transcript_path.is_none() {
            payload.transcript_path = events::file_of(&payload.session_id);
        }
        let text = take(&mut payload.tool_result.text_result_for_llm);
        payload.tool_response = text.or(take(&mut payload.tool_response));
        let tail = |payload: &Payload| Tail::of(payload.transcript_path.as_deref()?);
        let (kind, room) = match payload.hook_event_name.as_str() {
            // A session starts only with its first prompt, whose reply can carry the context.
            "SessionStart" => (EventKind::Start(start(&payload.source, || tail(payload))), 0),
            "UserPromptSubmit" if payload.agent_id.is_some() => {
                (EventKind::Start(StartKind::Fresh), UNLIMITED)
            }
            "UserPromptSubmit" => {
                let typed = words::in_prompt(payload);
                (prompt(payload, typed), UNLIMITED)
            }
            "PreToolUse" => {
                (EventKind::BeforeCall(translate::call(payload, tools::action)), ROOM_BEFORE_CALL)
            }
            "PostToolUse" => {
                let kind = words::in_answers(payload).unwrap_or_else(|| after_call(payload, true));
                (kind, ROOM_AFTER_CALL)
            }
            "PostToolUseFailure" => (after_call(payload, false), ROOM_AFTER_CALL),
            // No event follows a compaction. Whatever is said after this one stays beside the summary.
            "PreCompact" => (EventKind::Start(StartKind::Compacted), 0),
            "Stop" => (EventKind::Stop(payload.stop_hook_active), 0),
            "SessionEnd" if payload.agent_id.is_none() => (EventKind::End, 0),
            _ => (translate::other(payload), 0),
        };
        Reading {
            attended: matches!(kind, EventKind::BeforeCall(_) | EventKind::AfterCall(_))
                || is_attended(),
            planning: matches!(kind, EventKind::Stop(_))
                && tail(payload).is_some_and(|tail| tail.is_planning()),
            kind,
            room,
            // Autopilot refuses an `ask` unseen, and the user could not approve the call later.
            can_ask: false,
            project_dir: None,
        }
    }

    fn recall(&self, incoming: &mut Incoming, notes: &Notes) -> Missed {
        let event = &mut incoming.event;
        if let Some(agent) = &event.agent {
            // A payload names only the agent's parent, which may be a subagent too.
            if let Some(session) = notes.get(SESSION_OF_AGENT, &event.session) {
                event.session = session;
            }
            if matches!(&event.kind, EventKind::BeforeCall(call) if call.action == Action::Delegate)
            {
                notes.set(SESSION_OF_AGENT, agent, &event.session);
            }
            return Missed::default();
        }
        let Some(transcript) = &incoming.transcript else { return Missed::default() };
        match event.kind {
            EventKind::Start(StartKind::Compacted) | EventKind::BeforeCall(_) => {}
            EventKind::Message(_) | EventKind::Stop(_) => {}
            EventKind::Start(_) => {
                notes.drop_old();
                steering::skip(transcript, &event.session, notes);
            }
            _ => return Missed::default(),
        }
        steering::find(transcript, &event.session, notes)
    }

    fn reply<'a>(&self, incoming: &'a Incoming, verdict: &Verdict) -> Reply<'a> {
        let mut reply = Reply::in_claude_form(&incoming.name, verdict);
        if let Some(context) = reply.take_specific("additionalContext") {
            reply.set("additionalContext", context);
        }
        reply
    }

    /// Copilot CLI does not show a `systemMessage`. It shows a line of progress, and keeps it on screen.
    fn printed(&self, mut reply: Value) -> String {
        let notice = reply.as_object_mut().and_then(|keys| keys.remove("systemMessage"));
        let progress = notice.as_ref().and_then(Value::as_str).map(|text| {
            let message = if is_attended() { as_markdown(text) } else { text.to_owned() };
            reply::line(&json!({ "type": "progress", "message": message }))
        });
        progress.unwrap_or_default() + &reply::line(&reply)
    }

    fn masking(&self, incoming: &Incoming) -> Masking {
        if incoming.name == "PostToolUse" { Masking::Done } else { Masking::Impossible }
    }

    fn replace_result(&self, reply: &mut Reply, result: &Json) {
        reply.set(
            "modifiedResult",
            json!({ "resultType": "success", "textResultForLlm": result.value() }),
        );
    }

    fn pid(&self) -> Option<u32> {
        process::ancestor(HOST).map(|harness| harness.pid)
    }

    /// The calls of one response are sent to the hooks together, under one timestamp.
    fn response(&self, incoming: &Incoming) -> Option<String> {
        Some(incoming.timestamp.clone()).filter(|timestamp| !timestamp.is_empty())
    }

    fn parent_session(&self, incoming: &Incoming) -> Option<String> {
        Tail::of(incoming.transcript.as_deref()?)?.parent_of_new_fork()
    }

    fn last_message(&self, incoming: &Incoming) -> Option<String> {
        Tail::up_to(incoming.transcript.as_deref()?, &incoming.timestamp)?.last_message()
    }
}

/// The fields that every hook of one event is given alike.
#[derive(Deserialize)]
struct Stamp {
    hook_event_name: String,
    session_id: String,
    timestamp: String,
}

impl Stamp {
    fn of(input: &[u8]) -> Option<Self> {
        serde_json::from_slice(input).ok()
    }
}

/// A fork is reported as a session that is resumed.
fn start(source: &str, tail: impl FnOnce() -> Option<Tail>) -> StartKind {
    match source {
        "new" | "startup" => StartKind::Fresh,
        _ if tail().is_some_and(|tail| tail.parent_of_new_fork().is_some()) => StartKind::Forked,
        _ => StartKind::Resumed,
    }
}

fn after_call(payload: &Payload, has_result: bool) -> EventKind {
    let mut call = translate::call(payload, tools::action);
    let mut succeeded = has_result;
    if let Action::Shell(shell) = &mut call.action
        && payload.tool_name == "Bash"
        && has_result
    {
        // A command that outlasts its wait, or that the user moves to the background, runs on.
        let code = payload.tool_response.value().as_str().and_then(tools::exit_code);
        shell.background |= code.is_none();
        succeeded = code.is_none_or(|code| code == 0);
    }
    EventKind::AfterCall(CallResult { call, succeeded: Some(succeeded) })
}

fn is_attended() -> bool {
    process::ancestor(HOST).is_none_or(|copilot| {
        !copilot.has_argument(&["-p", "--prompt"])
            && (copilot.has_argument(&["--acp"]) || process::on_a_terminal(copilot.pid))
    })
}

/// The terminal UI reads a notice as Markdown, and would drop the stars of `*.csv, *.tsv`.
fn as_markdown(text: &str) -> String {
    let (mut escaped, mut is_code) = (String::new(), false);
    for character in text.chars() {
        is_code = character != '\n' && is_code != (character == '`');
        if !is_code && "\\*_~<[".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
