//! Stores a session's [`Outline`] in front of the session, in the same file.
//!
//! The file is still one JSON object. It holds the [checksum](super::checksum), then
//! `"outline":OUTLINE,` and a line break, then the session's own fields. The outline of a file that
//! was cut short or edited is not used.

use super::{Earlier, SessionSlot, checksum, encode};
use crate::folder::{Folder, IoError};
use crate::state::{FORMAT, Outline, Session};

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

/// The session's outline, if it has one.
pub fn read(folder: &dyn Folder, slot: &SessionSlot, earlier: &mut Earlier) -> Option<Outline> {
    earlier.outline_in(slot).or_else(|| decode(&folder.read(&slot.slot.latest_file()).ok()?))
}

fn decode(bytes: &[u8]) -> Option<Outline> {
    let rest = checksum::verified(bytes)?.strip_prefix(OPENING)?;
    let line = rest.get(..rest.iter().position(|byte| *byte == b'\n')?)?.strip_suffix(b",")?;
    let outline: Outline = serde_json::from_str(str::from_utf8(line).ok()?).ok()?;
    (outline.oldest_reader <= FORMAT).then_some(outline)
}
