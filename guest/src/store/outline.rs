//! Stores a session's [`Outline`] in front of the session, in the same file.
//!
//! The file is still one JSON object. It holds the [checksum](super::checksum), then
//! `"outline":OUTLINE,` and a line break, then the session's own fields. The outline of a file that
//! was cut short or edited is not used.

use super::{SessionSlot, checksum, encode};
use crate::folder::{Folder, IoError};
use crate::state::{FORMAT, Outline, Session};
use std::cell::Cell;

/// The key `outline`, as [`encode`] writes it.
const OPENING: &[u8] = br#""\u006Fut\u006Cin\u0065":"#;

pub fn encode_session(session: &Session) -> Result<Vec<u8>, IoError> {
    let whole = encode(session)?;
    let fields = whole.strip_prefix(b"{").unwrap_or_default();
    Ok(match Outline::of(session) {
        Some(outline) => checksum::object(&[OPENING, &encode(&outline)?, b",\n", fields]),
        None => checksum::object(&[fields]),
    })
}

thread_local! {
    /// The outline that a round of questions was asked from, and the name of its file.
    static SET_ASIDE: Cell<Option<(String, Outline)>> = const { Cell::new(None) };
}

/// Saves the next round of this decision from parsing the same outline again.
pub fn set_aside(slot: &SessionSlot, unchanged: Outline) {
    SET_ASIDE.set(Some((slot.slot.latest_file(), unchanged)));
}

/// The session's outline, if it has one. `is_later_round` says that this decision has asked
/// questions before.
pub fn read(folder: &dyn Folder, slot: &SessionSlot, is_later_round: bool) -> Option<Outline> {
    let file = slot.slot.latest_file();
    // We never change a generation, so its name tells whether the outline is still the latest.
    // Someone may edit one by hand, though, so nothing is carried from one decision to the next.
    match SET_ASIDE.take() {
        Some((name, outline)) if is_later_round && name == file => Some(outline),
        _ => decode(&folder.read(&file).ok()?),
    }
}

fn decode(bytes: &[u8]) -> Option<Outline> {
    let rest = checksum::verified(bytes)?.strip_prefix(OPENING)?;
    let line = rest.get(..rest.iter().position(|byte| *byte == b'\n')?)?.strip_suffix(b",")?;
    let outline: Outline = serde_json::from_str(str::from_utf8(line).ok()?).ok()?;
    (outline.oldest_reader <= FORMAT).then_some(outline)
}
