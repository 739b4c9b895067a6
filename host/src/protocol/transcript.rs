//! Reads the end of a harness's transcript, for what a payload leaves out.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

/// Only this many bytes are read, so that a long session makes no hook slow.
const TAIL: u64 = 1 << 20;

/// The end of the file as text. It may begin in the middle of a line.
pub fn tail(transcript: &Path) -> Option<String> {
    let mut file = File::open(transcript).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL))).ok()?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail).ok()?;
    Some(String::from_utf8_lossy(&tail).into_owned())
}

/// The JSON lines of `tail` that contain `text`, the newest first.
pub fn entries_with<'a>(tail: &'a str, text: &'a str) -> impl Iterator<Item = Value> + 'a {
    let lines = tail.lines().rev().filter(move |line| line.contains(text));
    lines.filter_map(|line| serde_json::from_str(line).ok())
}
