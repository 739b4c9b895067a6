//! Translates between each harness's hook JSON and the component's events and verdicts.
//!
//! Nothing is decided here. What is known about a harness, such as its tool names and the
//! replies that it accepts, is in the file named after it.

mod claude;
mod codex;
mod gemini;
mod process;
mod reply;
mod translate;
mod wire;

use std::env;
use std::path::PathBuf;

use anyhow::Context;
use serde_json::{Value, json};

use crate::wit::hooks::{Event, EventKind, Harness, Verdict};
use wire::Payload;

/// An agent harness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
}

impl Host {
    /// The name of its program, which is also the value of `--host`.
    pub fn name(self) -> &'static str {
        match self {
            Host::Claude => "claude",
            Host::Codex => "codex",
            Host::Gemini => "gemini",
        }
    }
}

/// One hook event, with what is needed to answer it.
pub struct Incoming {
    /// The harness's name for the event.
    pub name: String,
    pub event: Event,
    /// Where the agent is working. It may be outside the project.
    pub cwd: PathBuf,
    /// Where the harness was started, if that is known.
    pub project_dir: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    host: Host,
    /// Who said each text of a `model-request`.
    roles: Vec<String>,
}

/// What a harness's own file makes of a payload.
struct Reading {
    kind: EventKind,
    room: u32,
    attended: bool,
    can_ask: bool,
    planning: bool,
    project_dir: Option<PathBuf>,
}

/// Reads one event. An event that is not known is `other`, not an error.
pub fn parse(host: Host, payload: &[u8]) -> anyhow::Result<Incoming> {
    let mut payload = Payload::decode(payload).context("the hook's input is not a hook event")?;
    let reading = match host {
        Host::Claude => claude::read(&mut payload),
        Host::Codex => codex::read(&mut payload),
        Host::Gemini => gemini::read(&mut payload),
    };
    let harness = Harness {
        name: host.name().to_owned(),
        attended: reading.attended,
        can_ask: reading.can_ask,
        reports_batches: host == Host::Claude,
        scratch_folders: scratch_folders(),
        home: env::var("HOME").ok(),
    };
    Ok(Incoming {
        name: payload.hook_event_name,
        event: Event {
            session: payload.session_id,
            agent: payload.agent_id,
            harness,
            room: reading.room,
            planning: reading.planning,
            kind: reading.kind,
        },
        cwd: payload.cwd.into(),
        project_dir: reading.project_dir,
        transcript: payload.transcript_path,
        host,
        roles: payload.llm_request.messages.into_iter().map(|message| message.role).collect(),
    })
}

impl Incoming {
    /// What to print for the harness, if anything.
    pub fn reply(&self, verdict: &Verdict) -> Option<Value> {
        match self.host {
            Host::Claude => claude::reply(&self.name, verdict),
            Host::Codex => codex::reply(&self.name, verdict),
            Host::Gemini => gemini::reply(self, verdict),
        }
        .finish()
    }

    /// The session that this one was forked from. No payload says, so this reads files.
    pub fn parent_session(&self) -> Option<String> {
        let transcript = self.transcript.as_deref();
        match self.host {
            Host::Claude => claude::parent_session(&self.event, transcript),
            Host::Codex => codex::parent_session(transcript?),
            Host::Gemini => None,
        }
    }
}

/// The process of the harness that started this hook.
pub fn harness_pid(host: Host) -> Option<u32> {
    match host {
        Host::Claude => claude::pid(),
        Host::Codex | Host::Gemini => process::ancestor(host.name()).map(|harness| harness.pid),
    }
}

/// The reply to input that could not be read: a call is denied, and anything else goes on
/// with a word to the user.
pub fn unreadable(host: Host, payload_prefix: &[u8], cause: &str) -> Option<Value> {
    let text = format!("[intent-review] This event could not be checked: {cause}");
    if !wire::precedes_a_call(payload_prefix) {
        return Some(json!({ "systemMessage": text }));
    }
    let mut reply = reply::Reply::new("PreToolUse");
    match host {
        Host::Claude | Host::Codex => reply.permission("deny", &text),
        Host::Gemini => reply.decision("deny", &text),
    }
    reply.set("systemMessage", text);
    reply.finish()
}

/// Folders for temporary files, and those where the harnesses keep plans and memory.
pub fn scratch_folders() -> Vec<String> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let in_home = |name| variable("HOME").map(|home| home.join(name));
    let claude = variable("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude"));
    let codex = variable("CODEX_HOME").or_else(|| in_home(".codex"));
    let own = [
        variable("TMPDIR"),
        claude.as_ref().map(|folder| folder.join("plans")),
        claude.as_ref().map(|folder| folder.join("projects")),
        codex.map(|folder| folder.join("memories")),
        in_home(".gemini/tmp"),
    ];
    ["/tmp", "/var/tmp", "/private/tmp", "/private/var/folders"]
        .into_iter()
        .map(PathBuf::from)
        .chain(own.into_iter().flatten())
        .filter(|folder| folder.is_absolute())
        .filter_map(|folder| folder.into_os_string().into_string().ok())
        .collect()
}
