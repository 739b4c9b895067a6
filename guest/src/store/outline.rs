//! A short form of a session, stored in front of the whole, so that a tool call costs the same
//! however many constraints and however much history there are.
//!
//! Most calls pass and change nothing, and to find that out only the rules are needed. The machine
//! runs on the outline first. If it has anything to say or to save, it runs again on the whole.
//!
//! The file is still one JSON object: the [checksum](super::checksum), `"outline":OUTLINE,` and a
//! line break, then the session's own fields. A file that was cut short or edited is read whole.

use super::folder::IoError;
use super::{checksum, encode};
use crate::state::{Constraint, FORMAT, Reviews, Session};
use std::cell::Cell;

const OPENING: &[u8] = b"\"outline\":";

pub fn encode_session(session: &Session) -> Result<Vec<u8>, IoError> {
    let whole = encode(session)?;
    let fields = whole.strip_prefix(b"{").unwrap_or_default();
    Ok(match session.reviews.pending.is_empty() {
        true => checksum::object(&[OPENING, &encode(&outline(session))?, b",\n", fields].concat()),
        false => checksum::object(fields),
    })
}

thread_local! {
    /// The outline that a round of questions was asked from, and its file's name.
    static SET_ASIDE: Cell<Option<(String, Session)>> = const { Cell::new(None) };
}

/// Saves the next round of this decision from parsing the same outline again.
pub fn set_aside(file: String, unchanged: Session) {
    SET_ASIDE.set(Some((file, unchanged)));
}

/// A generation never changes, so its name says whether the outline is still the latest. Only a
/// hand edit could, so nothing is carried from one decision to the next.
pub fn take_back(file: &str, is_later_round: bool) -> Option<Session> {
    let (name, outline) = SET_ASIDE.take()?;
    (is_later_round && name == file).then_some(outline)
}

pub fn decode(bytes: &[u8]) -> Option<Session> {
    let (sum, fields) = checksum::split(bytes)?;
    let rest = fields.strip_prefix(OPENING).filter(|_| checksum::holds(sum, fields))?;
    let line = rest.get(..rest.iter().position(|byte| *byte == b'\n')?)?.strip_suffix(b",")?;
    let session: Session = serde_json::from_str(str::from_utf8(line).ok()?).ok()?;
    (session.oldest_reader <= FORMAT).then_some(session)
}

fn outline(session: &Session) -> Session {
    // One constraint holds every rule. It also shows whether there are any constraints.
    let constraints = session
        .constraints
        .iter()
        .take(1)
        .map(|_| Constraint { rules: session.rules().cloned().collect(), ..Constraint::default() });
    // A subagent that is left out seems to be owed the constraints, which leads to the whole.
    let subagents = if session.constraints.is_empty() { usize::MAX } else { 6 };
    Session {
        oldest_reader: session.oldest_reader,
        id: session.id.clone(),
        constraints: constraints.collect(),
        revision: session.revision,
        reviews: Reviews { opened: session.reviews.opened, ..Reviews::default() },
        pinned: session.pinned.clone(),
        main: session.main.clone(),
        subagents: session.subagents.iter().rev().take(subagents).cloned().collect(),
        turn: session.turn.clone(),
        lineage: session.lineage.clone(),
        satisfied: session.satisfied.clone(),
        watch: session.watch.clone(),
        closed_tasks: session.closed_tasks.clone(),
        notices: session.notices.clone(),
        warned: session.warned.clone(),
        ..Session::default()
    }
}
