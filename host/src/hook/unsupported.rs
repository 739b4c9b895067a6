//! A harness that we do not support is never gated, because its agent may have no way to submit a
//! review. Its user is told so once.

use crate::protocol::Unsupported;
use crate::{DataDir, private};
use serde_json::Value;

/// The notice, if this event can carry it and the user has not had it for this harness.
pub(super) fn reply(harness: &Unsupported) -> Option<Value> {
    let notice = harness.notice?;
    if let Ok(data) = DataDir::from_env() {
        let told = data.folder("unsupported").join(harness.title);
        if told.exists() {
            return None;
        }
        // If this fails, the next session is told again.
        let _ = private::touch(&told);
    }
    Some(notice(&format!(
        "intent-review does not support {}, which has loaded the hooks meant for Claude Code. \
         No constraint is recorded or enforced here, and nothing is blocked.",
        harness.title
    )))
}
