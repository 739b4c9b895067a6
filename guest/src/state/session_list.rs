//! The project's latest sessions, and which of them are live.

use super::{FORMAT, Unknown, is_default};
use crate::facts::Facts;
use crate::wit::types::Need;
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionList {
    pub oldest_reader: u32,
    /// The latest session comes last.
    pub sessions: Vec<ListedSession>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListedSession {
    pub id: String,
    pub harness: String,
    /// The host's token for the harness's process.
    #[serde(skip_serializing_if = "is_default")]
    pub process: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub ended: Option<u64>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Default for SessionList {
    fn default() -> Self {
        Self { oldest_reader: FORMAT, sessions: Vec::new(), unknown: Unknown::new() }
    }
}

impl ListedSession {
    /// A session that is only idle is live, and so is one whose process the host cannot see.
    pub fn is_live(&self, facts: &Facts) -> bool {
        let alive = |process: &String| {
            facts.flag(format!("alive {process}"), || Need::ProcessAlive(process.clone()))
        };
        self.ended.is_none() && self.process.as_ref().and_then(alive) != Some(false)
    }
}

impl SessionList {
    pub fn is_live(&self, session: &str, facts: &Facts) -> bool {
        self.sessions.iter().any(|entry| entry.id == session && entry.is_live(facts))
    }
}
