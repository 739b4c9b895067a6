//! Finds the agent's last message at the end of a turn.
//!
//! `prompt_response` is everything that the model has written in the turn, even a reply that a hook
//! has sent back. It also has a space wherever the stream was split. The transcript has each message
//! by itself, without those spaces.

use crate::protocol::{Incoming, transcript};
use crate::wit::hooks::EventKind;

/// Gemini CLI puts this in place of an empty response.
const NO_TEXT: &str = "[no response text]";

pub fn of(incoming: &Incoming) -> Option<String> {
    let whole = incoming.said.as_deref()?;
    if whole == NO_TEXT {
        return Some(String::new());
    }
    let was_sent_back = matches!(incoming.event.kind, EventKind::Stop(true));
    let newest = newest_in_transcript(incoming).filter(|newest| may_end_with(whole, newest));
    newest.or_else(|| (!was_sent_back).then(|| whole.to_owned()))
}

fn newest_in_transcript(incoming: &Incoming) -> Option<String> {
    let tail = transcript::tail(incoming.transcript.as_deref()?)?;
    let newest =
        transcript::entries_with(&tail, "\"gemini\"").find(|entry| entry["type"] == "gemini")?;
    // A message with no text has a list of parts instead.
    Some(newest["content"].as_str().unwrap_or_default().to_owned())
}

/// Whether the transcript is up to date. It leaves out invisible characters and HTML comments.
fn may_end_with(whole: &str, newest: &str) -> bool {
    let letters = |text: &str| text.matches(char::is_alphanumeric).collect::<String>();
    whole.contains("<!--") || letters(whole).ends_with(&letters(newest))
}
