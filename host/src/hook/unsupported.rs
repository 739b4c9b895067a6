//! A harness that has loaded another's hooks is never gated by them, because its agent may have no
//! way to submit a review. Its user is told so.

use crate::language::for_user;
use crate::protocol::Unsupported;
use crate::{DataDir, NAME, private};
use intent_review_words::tr;
use serde_json::Value;

/// The notice, if this event can carry it. The user is told in each session if they can mend it, and
/// otherwise only once.
pub(super) fn reply(harness: &Unsupported) -> Option<Value> {
    let notice = harness.notice?;
    let Unsupported { title, meant_for, .. } = harness;
    if let Some(host) = harness.own_host {
        return Some(notice(&for_user(|| {
            tr!("{NAME} is set up here for {meant_for} but not for {title}, so no constraint is \
             recorded or enforced. To set it up, run `{NAME} init --host {host}` in a terminal and \
             start a new session.")
        })));
    }
    if let Ok(data) = DataDir::from_env() {
        let told = data.folder("unsupported").join(harness.title);
        if told.exists() {
            return None;
        }
        // If this fails, the next session is told again.
        let _ = private::touch(&told);
    }
    Some(notice(&for_user(|| {
        tr!(
            "intent-review does not support {title}, which has loaded the hooks meant for {meant_for}. \
         No constraint is recorded or enforced here, and nothing is blocked."
        )
    })))
}
