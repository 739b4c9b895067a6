//! Remembers the prompts that the model has scheduled, by their digests.
//!
//! Each has a small file of its own, so a message costs one look however many there are, and the
//! look works while the session is paused or its state is damaged.

use super::{SessionSlot, encode};
use crate::folder::{Folder, IoError, create_with_parents, names, replace, unless};
use crate::text::short_digest;
use serde::{Deserialize, Serialize};

const FOLDER: &str = "scheduled";
/// No model writes a prompt this long, so a long paste need not be hashed.
const MAX_BYTES: usize = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Mark {
    /// In these sessions the text never counts as the user's.
    sessions: Vec<String>,
    /// Until this time, it does not count as theirs in any other session either.
    until: u64,
}

/// Spacing is left out, because harnesses trim a prompt.
fn path(prompt: &str) -> String {
    format!("{FOLDER}/{}", short_digest(&prompt.split_whitespace().collect::<Vec<_>>()))
}

/// A mark that is there but cannot be read still says that the model wrote the text.
fn read(folder: &dyn Folder, path: &str) -> Option<Mark> {
    let bytes = folder.read(path).ok()?;
    Some(serde_json::from_slice(&bytes).unwrap_or(Mark { until: u64::MAX, ..Mark::default() }))
}

pub fn remember(
    folder: &dyn Folder,
    prompt: &str,
    session: &str,
    until: u64,
) -> Result<(), IoError> {
    let path = path(prompt);
    let mut mark = read(folder, &path).unwrap_or_default();
    mark.until = mark.until.max(until);
    mark.sessions.retain(|id| id != session && has_state(folder, id));
    mark.sessions.push(session.to_owned());
    let bytes = encode(&mark)?;
    match unless(IoError::Exists, create_with_parents(folder, &path, &bytes))? {
        Some(()) => Ok(()),
        None => replace(folder, &path, &bytes),
    }
}

/// Whether this text, arriving in this session now, is a prompt that the model scheduled.
pub fn holds(folder: &dyn Folder, text: &str, session: &str, now: u64) -> bool {
    let applies = |mark: Mark| now < mark.until || mark.sessions.iter().any(|id| id == session);
    text.len() <= MAX_BYTES && read(folder, &path(text)).is_some_and(applies)
}

/// The names of all the marks.
pub fn list(folder: &dyn Folder) -> Vec<String> {
    names(folder, FOLDER).unwrap_or_default()
}

/// Removes the mark with this name, if it has expired and its sessions are gone.
pub fn remove_if_spent(folder: &dyn Folder, name: &str, now: u64) {
    let path = format!("{FOLDER}/{name}");
    let is_spent =
        |mark: Mark| now >= mark.until && !mark.sessions.iter().any(|id| has_state(folder, id));
    if read(folder, &path).is_some_and(is_spent) {
        let _ = folder.remove(&path);
    }
}

fn has_state(folder: &dyn Folder, session: &str) -> bool {
    !SessionSlot::open(folder, session).is_ok_and(|slot| slot.is_empty())
}
