//! A checksum at the start of a session's file.
//!
//! A search and replace over the whole project reaches our files too, and leaves them valid JSON.
//! A file that was reformatted has no checksum in this place: someone edited it on purpose.

use xxhash_rust::xxh64::xxh64;

const OPENING: &str = "{\"sum\":\"";

/// The JSON object whose other fields, and closing brace, are `fields`.
pub fn object(fields: &[u8]) -> Vec<u8> {
    [format!("{OPENING}{}\",", sum_of(fields)).as_bytes(), fields].concat()
}

/// The checksum, and the fields that it is of.
pub fn split(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (sum, rest) = bytes.strip_prefix(OPENING.as_bytes())?.split_at_checked(16)?;
    Some((sum, rest.strip_prefix(b"\",")?.trim_ascii_end()))
}

pub fn holds(sum: &[u8], fields: &[u8]) -> bool {
    sum == sum_of(fields).as_bytes()
}

/// Whether the file has a checksum that does not match.
pub fn is_broken(bytes: &[u8]) -> bool {
    split(bytes).is_some_and(|(sum, fields)| !holds(sum, fields))
}

fn sum_of(fields: &[u8]) -> String {
    format!("{:016x}", xxh64(fields, 0))
}
