//! Reads the end of a running session's transcript, `events.jsonl`, for what a payload leaves out.
//!
//! Copilot CLI writes that file a moment late, but goes on writing it while a hook runs. It also
//! records the start of each hook, so a hook can tell when the file has caught up.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::sessions_folder;
use crate::harness::reading::is_bare;
use crate::protocol::transcript;

pub const FILE: &str = "events.jsonl";
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub fn file_of(session: &str) -> Option<PathBuf> {
    Some(sessions_folder().filter(|_| is_bare(session))?.join(session).join(FILE))
}

pub struct Tail(String);

impl Tail {
    pub fn of(file: &Path) -> Option<Self> {
        transcript::tail(file).map(Self)
    }

    /// The tail once it reaches the hook whose payload has this timestamp.
    pub fn up_to(file: &Path, timestamp: &str) -> Option<Self> {
        let sent = timestamp.parse::<jiff::Timestamp>().ok()?.as_millisecond();
        let is_own = |row: Value| row["data"]["input"]["timestamp"].as_i64() >= Some(sent);
        let deadline = Instant::now() + LONGEST_WAIT;
        while Instant::now() < deadline {
            let tail = Self::of(file).filter(|it| it.rows("hook.start").next().is_some_and(is_own));
            if tail.is_some() {
                return tail;
            }
            thread::sleep(Duration::from_millis(20));
        }
        None
    }

    /// The main agent's rows of this type, the newest first.
    fn rows<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = Value> + 'a {
        transcript::entries_with(&self.0, kind)
            .filter(move |row| row["type"] == kind && row["agentId"].is_null())
    }

    /// Whether `row` is later than every row of this type.
    fn is_after(&self, row: &Value, kind: &str) -> bool {
        // Times are written in UTC and in one format, so they compare as text.
        self.rows(kind).next().is_none_or(|it| it["timestamp"].as_str() < row["timestamp"].as_str())
    }

    fn stops(&self) -> impl Iterator<Item = Value> {
        transcript::entries_with(&self.0, "\"agentStop\"")
            .filter(|row| row["type"] == "hook.end" && row["agentId"].is_null())
    }

    /// Whether the hooks have had their say on the end of the latest turn.
    pub fn turn_has_ended(&self) -> bool {
        self.stops().next().is_some_and(|stop| self.is_after(&stop, "user.message"))
    }

    /// Whether a hook has given this text as its reason for keeping a turn going.
    pub fn has_stop_reason(&self, text: &str) -> bool {
        self.stops().any(|stop| {
            stop["data"]["output"]["reason"].as_str().is_some_and(|it| it.trim() == text.trim())
        })
    }

    pub fn last_message(&self) -> Option<String> {
        Some(self.rows("assistant.message").next()?["data"]["content"].as_str()?.to_owned())
    }

    pub fn is_planning(&self) -> bool {
        self.rows("session.mode_changed").next().is_some_and(|it| it["data"]["newMode"] == "plan")
    }

    /// The session that this one was forked from, until the fork has had its first message.
    pub fn parent_of_new_fork(&self) -> Option<String> {
        let fork = self.rows("session.info").find(|row| row["data"]["infoType"] == "fork")?;
        // The note reads: Forked from "NAME" (ID) as "NAME" (ID).
        let note = fork["data"]["message"].as_str()?.strip_prefix("Forked from ")?;
        let (_, parent) = note.rsplit_once(") as \"")?.0.rsplit_once('(')?;
        self.is_after(&fork, "user.message").then(|| parent.to_owned())
    }
}
