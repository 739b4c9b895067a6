//! Large input, and a session whose rules must read all of it. The benchmark shares these.

use crate::rig::{Agent, Rig, protect};
use serde_json::json;

pub const MB: usize = 1_000_000;

/// A session that protects `a.csv` and forbids email addresses.
pub fn guarded(rig: &Rig) -> Agent<'_> {
    let agent = rig.session("s");
    agent.is_told("c1", "Leave a.csv alone", protect("a.csv"));
    agent.is_told("c2", "No emails", json!({"kind": "content", "pattern": r"[a-z]+@[a-z]+\.com"}));
    agent
}

/// Whole lines, at least this many bytes of them.
pub fn log(bytes: usize) -> String {
    let line = "2025-01-01T00:00:00Z INFO 주문 accepted id=1234 path=\"/orders\"\n";
    line.repeat(bytes / line.len() + 1)
}
