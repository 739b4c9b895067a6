//! A checksum at the start of a session's file.
//!
//! A search and replace that does reach one of our files may leave it valid JSON. The checksum
//! cannot undo that, but it lets us tell the user. A file that was reformatted has no checksum in
//! this place, and counts as edited on purpose.

use xxhash_rust::xxh64::xxh64;

/// The key `sum`, as [`encode`](super::encode) writes it.
const OPENING: &str = r#"{"\u0073um":""#;
/// The same, as the first release wrote it.
const PLAIN_OPENING: &str = r#"{"sum":""#;

/// The JSON object whose other fields, and closing brace, are the `parts` in a row.
pub fn object(parts: &[&[u8]]) -> Vec<u8> {
    let fields = parts.concat();
    [format!("{OPENING}{}\",", sum_of(&fields)).as_bytes(), &fields].concat()
}

/// The fields after the checksum, if there is one and it matches.
pub fn verified(bytes: &[u8]) -> Option<&[u8]> {
    split(bytes).filter(|(sum, fields)| *sum == sum_of(fields).as_bytes()).map(|(_, fields)| fields)
}

/// Whether the file has a checksum that does not match.
pub fn is_broken(bytes: &[u8]) -> bool {
    split(bytes).is_some() && verified(bytes).is_none()
}

fn split(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let rest =
        [OPENING, PLAIN_OPENING].iter().find_map(|one| bytes.strip_prefix(one.as_bytes()))?;
    let (sum, rest) = rest.split_at_checked(16)?;
    Some((sum, rest.strip_prefix(b"\",")?.trim_ascii_end()))
}

fn sum_of(fields: &[u8]) -> String {
    format!("{:016x}", xxh64(fields, 0))
}
