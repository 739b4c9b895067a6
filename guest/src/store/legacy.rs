//! Reads the state files of Intent Loop 0.3.1, and leaves them as they are.

use crate::folder::{Folder, IoError, unless};
use crate::messages::{Fault, Logged, Outbox};
use crate::state::{Constraint, Message, Session};
use serde_json::Value;

pub fn import(
    folder: &dyn Folder,
    key: &str,
    id: &str,
    now: u64,
    out: &mut Outbox,
) -> Result<Option<Session>, Fault> {
    let path = format!("{key}.json");
    let unusable = |cause| Fault::CannotImport { path: path.clone(), cause };
    let read = unless(IoError::Missing, folder.read(&path));
    let Some(bytes) = read.map_err(|error| unusable(Some(error.to_string())))? else {
        return Ok(None);
    };
    let text = String::from_utf8_lossy(&bytes);
    let old = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| unusable(Some(error.to_string())))?;
    let session = convert(&old, id, now).ok_or_else(|| unusable(None))?;
    out.log(Logged::Imported);
    Ok(Some(session))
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
    Some(session)
}
