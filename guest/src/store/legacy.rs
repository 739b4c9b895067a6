//! Reads the state files of Intent Loop 0.3.1, and leaves them as they are.

use super::folder::{Folder, IoError, unless};
use super::problem;
use crate::state::{Constraint, Message, Session};
use crate::wit::commands::Problem;
use serde_json::Value;

pub fn import(
    folder: &dyn Folder,
    key: &str,
    id: &str,
    now: u64,
) -> Result<Option<Session>, Problem> {
    let unusable = |cause: String| {
        let cause = format!("cannot import Intent Loop's .intent-review/{key}.json: {cause}");
        problem(cause, "mend that file, or move it away to start without its constraints")
    };
    let read = unless(IoError::Missing, folder.read(&format!("{key}.json")));
    let Some(bytes) = read.map_err(|error| unusable(error.to_string()))? else { return Ok(None) };
    let text = String::from_utf8_lossy(&bytes);
    let old = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| unusable(error.to_string()))?;
    convert(&old, id, now)
        .map(Some)
        .ok_or_else(|| unusable("it is not in the format of version 0.3.1".into()))
}

fn convert(old: &Value, id: &str, now: u64) -> Option<Session> {
    let text = |value: &Value, key| Some(value.get(key)?.as_str()?.to_owned());
    let mut session = Session::new(id, now);
    for (id, entry) in old.get("constraints")?.as_object()? {
        let source_quote = text(entry, "source_quote").unwrap_or_default();
        session.put(Constraint {
            id: id.clone(),
            text: text(entry, "text")?,
            source_quote,
            ..Constraint::default()
        });
    }
    if !old.get("reviewed")?.as_bool()? {
        for message in old.get("pending")?.as_array()? {
            session.reviews.open(Message {
                text: text(message, "text")?,
                at: now,
                ..Message::default()
            });
        }
    }
    session.imported = true;
    session.main.lose_context();
    session.record(now, "import", "took over Intent Loop's state".into());
    Some(session)
}
