//! The tools that each harness's adapter is built from.
//!
//! An adapter turns a harness's hook JSON into the component's event, and the component's verdict
//! back into JSON. It decides nothing.

pub(crate) mod json;
pub(crate) mod notes;
pub(crate) mod reply;
pub(crate) mod result;
pub(crate) mod ripgrep;
pub(crate) mod transcript;
pub(crate) mod translate;
pub(crate) mod wire;
pub(crate) mod words;

use crate::path::{AbsolutePath, to_text};
use crate::wit::hooks::{CallResult, Event, EventKind, Harness, Verdict};
use anyhow::Result;
use intent_review_tree::{Mask, Masking};
use json::Json;
use notes::{Missed, Notes};
use reply::Reply;
use serde_json::{Value, json};
use std::borrow::Cow;
use std::path::PathBuf;
use wire::Payload;

/// How one harness talks to `intent-review hook`.
pub(crate) trait Adapter {
    /// Recognises input from another harness, which has loaded this one's hooks by itself.
    fn unsupported_sender(&self, _input: &[u8]) -> Option<Unsupported> {
        None
    }

    /// The part of the input that is the same for every hook of one event.
    fn identity<'a>(&self, input: &'a [u8]) -> Cow<'a, [u8]> {
        input.into()
    }

    /// Says what the payload means. It may take large texts out of the payload instead of copying them.
    fn read(&self, payload: &mut Payload) -> Reading;

    /// Completes the event from what earlier ones have said. Returns what the user has told the
    /// model since then without any hook being called. Only a live hook calls this.
    fn recall(&self, _incoming: &mut Incoming, _notes: &Notes) -> Missed {
        Missed::default()
    }

    /// Writes the verdict in the form that the harness accepts for this event.
    fn reply<'a>(&self, incoming: &'a Incoming, verdict: &Verdict) -> Reply<'a>;

    /// The reply as the hook prints it.
    fn printed(&self, reply: Value) -> String {
        reply::line(&reply)
    }

    /// Whether the reply to this event can change what the model is shown of a call's result.
    fn masking(&self, _incoming: &Incoming) -> Masking {
        Masking::Done
    }

    /// Makes the reply show `result` to the model, in place of the call's own.
    fn replace_result(&self, reply: &mut Reply, result: &Json);

    /// The harness's name for the event that comes before a tool call. Most use Claude Code's.
    fn before_call_event(&self) -> &'static str {
        "PreToolUse"
    }

    /// The reply that denies a tool call whose event could not be read.
    fn denial(&self, reason: &str) -> Reply<'static> {
        let mut reply = Reply::new(self.before_call_event());
        reply.permission("deny", reason);
        reply
    }

    /// The id of the harness process that started this hook.
    fn pid(&self) -> Option<u32>;

    /// The chat command that opens our pane of tasks, if the harness is running that pane. The pane
    /// then also wakes an idle agent.
    fn task_pane(&self) -> Option<&'static str> {
        None
    }

    /// Whether the harness sends an event when a batch of parallel calls has ended.
    fn reports_batches(&self) -> bool {
        false
    }

    /// What the calls of one model response have in common, if the harness shows that.
    fn response(&self, _incoming: &Incoming) -> Option<String> {
        None
    }

    /// The session that this one was forked from. No payload names it, so this may read files.
    fn parent_session(&self, _incoming: &Incoming) -> Option<String> {
        None
    }

    /// The agent's last message, for the event that ends a turn. This may read files.
    fn last_message(&self, incoming: &Incoming) -> Option<String> {
        incoming.said.clone()
    }
}

/// A harness that runs a hook which is meant for another.
pub(crate) struct Unsupported {
    /// The name that people know it by.
    pub title: &'static str,
    /// The name of the harness whose hooks it has loaded.
    pub meant_for: &'static str,
    /// Its own value of `--host`, if hooks that are meant for it would work.
    pub own_host: Option<&'static str>,
    /// Makes the reply that brings a text to the user. It is `None` for an event that cannot do that.
    pub notice: Option<fn(&str) -> Value>,
}

/// What an adapter makes of a payload. `wit/hooks.wit` explains the fields that the event shares.
pub(crate) struct Reading {
    pub kind: EventKind,
    pub room: u32,
    pub attended: bool,
    pub can_ask: bool,
    pub planning: bool,
    /// The folder that the harness was started in, if that is known.
    pub project_dir: Option<PathBuf>,
}

/// One hook event, with what is needed to answer it.
pub struct Incoming {
    /// The harness's name for the event.
    pub name: String,
    pub event: Event,
    /// The folder that the agent is working in. It may be outside the project.
    pub cwd: AbsolutePath,
    /// The folder that the harness was started in, if that is known.
    pub project_dir: Option<AbsolutePath>,
    pub transcript: Option<AbsolutePath>,
    /// Who said each text of a `model-request`.
    pub(crate) roles: Vec<String>,
    /// The result of a call that has ended, in the harness's own shape.
    pub(crate) result: Json,
    /// What the agent has said, as the harness gives it at the end of a turn.
    pub(crate) said: Option<String>,
    /// When the harness sent the event, in its own words. It is empty if the harness does not say.
    pub(crate) timestamp: String,
    adapter: &'static dyn Adapter,
}

impl Incoming {
    /// Reads one event, and normalises its folders for every harness alike.
    /// `describe` tells the component what the harness is like.
    pub(crate) fn read(
        adapter: &'static dyn Adapter,
        input: &[u8],
        describe: impl FnOnce(&Reading) -> Harness,
    ) -> Result<Self> {
        let mut payload = Payload::decode(input)?;
        payload.cwd = to_text(&AbsolutePath::new(&payload.cwd));
        let mut reading = adapter.read(&mut payload);
        // An adapter may have given the call a folder of its own.
        if let EventKind::BeforeCall(call) | EventKind::AfterCall(CallResult { call, .. }) =
            &mut reading.kind
        {
            call.cwd = to_text(&AbsolutePath::new(&call.cwd));
        }
        let given = |path: Option<PathBuf>| {
            path.filter(|path| !path.as_os_str().is_empty()).map(AbsolutePath::new)
        };
        Ok(Self {
            name: payload.hook_event_name,
            event: Event {
                session: payload.session_id,
                agent: payload.agent_id,
                harness: describe(&reading),
                room: reading.room,
                planning: reading.planning,
                kind: reading.kind,
            },
            cwd: AbsolutePath::new(payload.cwd),
            project_dir: given(reading.project_dir),
            transcript: given(payload.transcript_path),
            roles: payload.llm_request.messages.into_iter().map(|message| message.role).collect(),
            result: payload.tool_response.or(payload.error),
            said: payload.last_assistant_message.or(payload.prompt_response),
            timestamp: payload.timestamp,
            adapter,
        })
    }

    /// What to print for the harness, if anything.
    pub fn reply(&self, verdict: &Verdict) -> Option<Value> {
        self.adapter.reply(self, verdict).finish()
    }

    /// See [`Adapter::recall`].
    pub(crate) fn recall(&mut self, notes: &Notes) -> Missed {
        self.adapter.recall(self, notes)
    }

    pub(crate) fn response(&self) -> Option<String> {
        self.adapter.response(self)
    }

    pub(crate) fn masking(&self) -> Masking {
        self.adapter.masking(self)
    }

    /// Like [`Self::reply`], but some text of the call's result is hidden from the model.
    pub(crate) fn masked_reply(&self, verdict: &Verdict, mask: &Mask) -> Option<Value> {
        let mut reply = self.adapter.reply(self, verdict);
        self.adapter.replace_result(&mut reply, &result::masked(&self.result, mask));
        reply.finish()
    }

    /// The session that this one was forked from. This may read files.
    pub fn parent_session(&self) -> Option<String> {
        self.adapter.parent_session(self)
    }

    /// The agent's last message of the turn, if the harness gives it. This may read files.
    pub(crate) fn last_message(&self) -> Option<String> {
        self.adapter.last_message(self)
    }

    pub(crate) fn task_pane(&self) -> Option<&'static str> {
        self.adapter.task_pane()
    }

    /// The id of the harness process that sent this event.
    pub(crate) fn harness_pid(&self) -> Option<u32> {
        self.adapter.pid()
    }
}

/// The reply to input that could not be read. It denies a tool call, and lets any other event go on.
/// The user is told in both cases.
pub(crate) fn unreadable(adapter: &dyn Adapter, prefix: &[u8], cause: &str) -> Option<Value> {
    let text = format!("[intent-review] This event could not be checked: {cause}");
    if !wire::precedes_a_call(prefix, adapter.before_call_event()) {
        return Some(json!({ "systemMessage": text }));
    }
    let mut reply = adapter.denial(&text);
    reply.set("systemMessage", text);
    reply.finish()
}
