//! Finds what the user has said in mid-turn. Copilot CLI gives that to the model without calling any
//! hook, so each later hook reads the part of the transcript that is new.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use super::words;
use crate::protocol::json::Json;
use crate::protocol::notes::{Missed, Notes};

const READ_UP_TO: &str = "read up to";

/// Passes over what the transcript holds so far, such as a resumed session's history.
pub fn skip(transcript: &Path, session: &str, notes: &Notes) {
    let length = transcript.metadata().map_or(0, |about| about.len());
    notes.set(READ_UP_TO, session, &length.to_string());
}

/// The user's words that no hook has handled yet.
pub fn find(transcript: &Path, session: &str, notes: &Notes) -> Missed {
    let noted = notes.get(READ_UP_TO, session).and_then(|text| text.parse::<u64>().ok());
    let Ok(mut file) = File::open(transcript) else { return Missed::default() };
    // A rewind makes the file shorter.
    let start = noted.filter(|start| file.metadata().is_ok_and(|about| *start <= about.len()));
    let Some(start) = start.and_then(|start| file.seek(SeekFrom::Start(start)).ok()) else {
        skip(transcript, session, notes);
        return Missed::default();
    };
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let (mut end, mut said) = (start, Vec::new());
    // A line without its end is still being written.
    while reader.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
        end += line.len() as u64;
        said.extend(words_in(&String::from_utf8_lossy(&line)));
        line.clear();
    }
    let when_handled = (end != start).then(|| notes.prepare(READ_UP_TO, session, &end.to_string()));
    Missed { said, when_handled }
}

fn words_in(line: &str) -> Option<String> {
    if !line.contains("\"steering\"") && !line.contains("\"feedback\"") {
        return None;
    }
    // The row may hold a tool's result.
    let row = serde_json::from_str::<Json>(line).ok()?.build()?;
    let data = &row["data"];
    match row["type"].as_str()? {
        // Only a message that the user did not write names its source.
        "user.message" if data["delivery"] == "steering" && data["source"].is_null() => {
            words::typed(data["content"].as_str()?).filter(|_| row["agentId"].is_null())
        }
        "permission.completed" if data["result"]["kind"] == "denied-interactively-by-user" => {
            data["result"]["feedback"].as_str().map(str::to_owned)
        }
        _ => None,
    }
}
