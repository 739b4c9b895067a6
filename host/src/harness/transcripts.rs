//! What the readers of each harness's transcripts share.
//!
//! A reader borrows the parts of a row as raw JSON, and decodes only those that it needs.

use super::Host;
use crate::protocol::wire::Payload;
use crate::wit::audit::CheckedOut;
use crate::wit::hooks::EventKind;
use crate::wit::types::{Action, Call, Timestamp};
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::value::RawValue;
use serde_json::{Result, json};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// This many calls, or bytes of them, may wait behind one whose result has not been read yet.
const MOST_WAITING: usize = 256;
const MOST_WAITING_BYTES: usize = 8 << 20;

/// Begins every reason for which we stop a call.
const OUR_MARK: &str = "[intent-review]";

/// Where one harness keeps its transcripts, and how to read them.
pub(crate) trait Transcripts {
    fn folders(&self) -> Vec<PathBuf>;

    /// A reader for a file below those folders, or `None` if the file is no transcript.
    fn reader(&self, file: &Path) -> Option<Box<dyn Reader>>;
}

/// Reads one transcript.
pub(crate) trait Reader {
    /// Adds what the next line says to `log`. An error means that the line is damaged.
    fn read(&mut self, line: &str, log: &mut Log) -> Result<()>;
}

/// What became of a call.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Succeeded,
    Failed,
    StoppedByUs,
    /// The harness, another hook or the user kept it from running.
    Refused,
    /// The transcript has no result for it.
    Unknown,
}

impl Outcome {
    /// The outcome of a call that was kept from running for this reason.
    pub fn of_refusal(reason: &str) -> Self {
        if reason.contains(OUR_MARK) { Self::StoppedByUs } else { Self::Refused }
    }

    pub fn may_have_run(self) -> bool {
        !matches!(self, Self::StoppedByUs | Self::Refused)
    }
}

/// Where a session began.
pub(crate) struct Start {
    pub folder: String,
    /// The address of the repository's remote, if the transcript has it.
    pub remote: Option<String>,
}

/// One call in a transcript.
pub(crate) struct Recorded {
    /// A copy of the call in another transcript has the same id.
    pub id: String,
    pub session: String,
    pub at: Timestamp,
    pub call: Call,
    pub bytes: usize,
    pub outcome: Outcome,
    /// Whether the files that it writes were there before.
    pub existed: Option<bool>,
    pub before: Interval,
}

/// What a transcript says between two calls.
#[derive(Default)]
pub(crate) struct Interval {
    /// When the user last wrote.
    pub turn: Option<Timestamp>,
    /// Calls may be missing.
    pub has_gap: bool,
    /// The branch, and when it was recorded.
    pub branch: Option<(CheckedOut, Timestamp)>,
}

/// What has been read of one transcript, and not yet taken.
#[derive(Default)]
pub(crate) struct Log {
    pub start: Option<Start>,
    pub session: String,
    /// The time of the latest row that has one.
    pub now: Timestamp,
    pub interval: Interval,
    /// Worktrees of the repository in which the session began.
    pub worktrees: Vec<PathBuf>,
    /// The times of calls that a hook stopped, and that the transcript does not spell out.
    pub unrecorded: Vec<Timestamp>,
    calls: VecDeque<Recorded>,
    bytes: usize,
}

impl Log {
    pub fn set_time(&mut self, timestamp: Option<&str>) {
        let time = timestamp.and_then(|text| text.parse::<jiff::Timestamp>().ok());
        self.now = time.and_then(|time| time.as_millisecond().try_into().ok()).unwrap_or(self.now);
    }

    /// Adds a call, as the harness's adapter translates it. `input` is the JSON that a hook gets.
    pub fn add(
        &mut self,
        host: Host,
        id: &str,
        (tool, input): (&str, &str),
        cwd: &str,
    ) -> Result<&mut Recorded> {
        let call = translate(host, tool, input, cwd)?;
        self.bytes += input.len();
        Ok(self.calls.push_back_mut(Recorded {
            id: id.to_owned(),
            session: self.session.clone(),
            at: self.now,
            call,
            bytes: input.len(),
            outcome: Outcome::Unknown,
            existed: None,
            before: std::mem::take(&mut self.interval),
        }))
    }

    /// The call with this id, unless it has been taken.
    pub fn find(&mut self, id: &str) -> Option<&mut Recorded> {
        self.calls.iter_mut().rfind(|call| call.id == id)
    }

    /// The earliest call, once its outcome is known or is no longer waited for.
    pub fn take(&mut self, has_ended: bool) -> Option<Recorded> {
        let is_full = self.calls.len() > MOST_WAITING || self.bytes > MOST_WAITING_BYTES;
        let is_ready =
            |call: &mut Recorded| has_ended || is_full || call.outcome != Outcome::Unknown;
        self.calls.pop_front_if(is_ready).inspect(|call| self.bytes -= call.bytes)
    }
}

impl Recorded {
    pub fn is_shell(&self) -> bool {
        matches!(self.call.action, Action::Shell(_))
    }
}

fn translate(host: Host, tool: &str, input: &str, cwd: &str) -> Result<Call> {
    let no_call = || serde_json::Error::custom("it is not a call");
    let adapter = host.harness().adapter().ok_or_else(no_call)?;
    let (event, tool, cwd) = (adapter.before_call_event(), json!(tool), json!(cwd));
    let payload = format!(
        r#"{{"hook_event_name":"{event}","session_id":"","cwd":{cwd},"tool_name":{tool},"tool_input":{input}}}"#
    );
    match adapter.read(&mut Payload::decode(payload.as_bytes()).map_err(|_| no_call())?).kind {
        EventKind::BeforeCall(call) => Ok(call),
        _ => Err(no_call()),
    }
}

/// Decodes a part of a row that must be there.
pub(super) fn decode<'a, T: Deserialize<'a>>(part: Option<&'a RawValue>) -> Result<T> {
    serde_json::from_str(raw(part))
}

/// A part of a row as it is written, with its quotes and escapes.
pub(super) fn raw(part: Option<&RawValue>) -> &str {
    part.map_or("null", RawValue::get)
}

/// The beginning of a text, where a harness says why it did not run a call.
pub(super) fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(300)]
}
