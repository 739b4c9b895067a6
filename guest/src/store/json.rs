//! Writes JSON that a search of the project does not match.
//!
//! `.intent-review/` lies inside the project, where agents run commands such as
//! `grep -rl widget . | xargs sed -i s/widget/gadget/g`. In plain JSON, the search would show the
//! user's stored messages, and the replacement would change their constraints. So the strings and
//! keys are written with `\uXXXX` escapes, and "widget" is stored as `\u0077id\u0067et`. Every JSON
//! reader gives the same text back, which includes the readers of earlier releases.

use crate::folder::IoError;
use intent_review_words::mark;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use std::io::{self, Write};

/// At most this many characters in a row are written as they are. Fewer would make the files larger
/// and slower to read, and few searches are for two letters.
const PLAIN_RUN: usize = 2;

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, IoError> {
    let mut serializer = Serializer::with_formatter(Vec::new(), Escaping);
    let written = value.serialize(&mut serializer);
    written.map_err(|_| IoError::Other(mark!("io" => "the state cannot be written as JSON")))?;
    Ok(serializer.into_inner())
}

/// Whether `encode` wrote this record. The first release wrote plain JSON.
pub fn is_escaped(bytes: &[u8]) -> bool {
    bytes.starts_with(b"{\"\\u")
}

struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        // One write for the whole fragment is several times faster than one for each character.
        let mut escaped = Vec::with_capacity(text.len() * 3);
        let mut run = PLAIN_RUN;
        for unit in text.encode_utf16() {
            let [high, low] = unit.to_be_bytes();
            if unit < 0x80 && run < PLAIN_RUN {
                run += 1;
                escaped.push(low);
            } else {
                run = 0;
                escaped.extend([b'\\', b'u', hex(high >> 4), hex(high), hex(low >> 4), hex(low)]);
            }
        }
        to.write_all(&escaped)
    }
}

/// The digit for the low four bits. It is a capital, so that no escape spells a word such as "add".
fn hex(bits: u8) -> u8 {
    b"0123456789ABCDEF"[usize::from(bits & 15)]
}
