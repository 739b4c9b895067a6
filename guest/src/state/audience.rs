//! What one agent has been told, and what is waiting to be told to it.

use super::{Unknown, is_default};
use crate::text::take_page;
use serde::{Deserialize, Serialize};

/// Past this size, the oldest notes are dropped.
const NOTE_BYTES: usize = 256 << 10;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Audience {
    /// How its brief began. This is empty if its context has no brief.
    #[serde(skip_serializing_if = "is_default")]
    pub brief: String,
    /// It lost its context, so the next brief must reach it before any work.
    #[serde(skip_serializing_if = "is_default")]
    pub lost: bool,
    /// How many briefs it has had. Each carries its number, because Claude Code drops text that
    /// repeats earlier text.
    pub briefs: u32,
    /// The revision of the constraints that it knows.
    pub revision: u32,
    /// What it must read before its next work call.
    #[serde(skip_serializing_if = "is_default")]
    pub owed: String,
    /// What it should hear at the next chance.
    #[serde(skip_serializing_if = "is_default")]
    pub notes: String,
    #[serde(rename = "hold", skip_serializing_if = "is_default")]
    pub unread: Option<UnreadDenial>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A denial that carried part of a brief. The model made the other calls of that response before
/// it could read the denial, so they must wait too.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct UnreadDenial {
    pub at: u64,
    /// The digest of the denied call. If that call comes again, the model has read the denial.
    pub call: String,
}

impl Audience {
    pub fn is_briefed(&self) -> bool {
        !self.brief.is_empty()
    }

    /// Whether any text or denial is still on its way to the agent.
    pub fn is_waiting(&self) -> bool {
        !self.owed.is_empty() || !self.notes.is_empty() || self.unread.is_some()
    }

    pub fn lose_context(&mut self) {
        self.brief.clear();
        self.owed.clear();
        self.unread = None;
        self.lost = true;
    }

    pub fn queue(&mut self, note: &str) {
        self.notes.push_str(note);
        while self.notes.len() > NOTE_BYTES {
            take_page(&mut self.notes, NOTE_BYTES / 8, true);
        }
    }
}
