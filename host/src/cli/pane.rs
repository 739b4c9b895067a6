//! Gives the pane in Claude Code its words, so that the mod needs no catalogue of its own.

use intent_review_words::table;
use serde_json::Value;
use std::env;

/// Whether the pane runs this command. It shows `status --json` to a person, so that is in their language.
///
/// This is a variable and not a flag, because the mod may be newer than the program.
pub(super) fn is_asking() -> bool {
    env::var_os("INTENT_REVIEW_FOR_PANE").is_some()
}

/// The translation of each English text of the pane, and of the status line, which it recognises.
pub(super) fn words() -> Value {
    table!("pane").iter().chain(table!("status line")).copied().collect()
}
