//! The fixed values in the component's reports, as a person reads them. A value that this version
//! does not know is shown as it is.

use crate::wit::commands::Rule;
use intent_review_words::phrase;

/// A verdict, or a rule's effect.
pub(crate) fn verdict(value: &str) -> &str {
    match value {
        "pass" => phrase!("verdict" => "pass"),
        "warn" => phrase!("verdict" => "warn"),
        "ask" => phrase!("verdict" => "ask"),
        "deny" => phrase!("verdict" => "deny"),
        other => other,
    }
}

/// A rule keeps the name of its kind, which the user types and looks up in the manual.
pub(crate) fn rule(Rule { kind, effect, covers }: &Rule) -> String {
    format!("{kind} ({}): {covers}", verdict(effect))
}

pub(crate) fn liveness(is_live: bool) -> &'static str {
    if is_live { phrase!("session" => "live") } else { phrase!("session" => "ended") }
}

pub(crate) fn gate(value: &str) -> &str {
    match value {
        "all" => phrase!("gate" => "all"),
        "writes" => phrase!("gate" => "writes"),
        "off" => phrase!("gate" => "off"),
        other => other,
    }
}

pub(crate) fn layer(value: &str) -> &str {
    match value {
        "adopted" => phrase!("layer" => "adopted"),
        "local" => phrase!("layer" => "local"),
        "project" => phrase!("layer" => "project"),
        "global" => phrase!("layer" => "global"),
        other => other,
    }
}

pub(crate) fn task_kind(value: &str) -> &str {
    match value {
        "do" => phrase!("kind of task" => "do"),
        "answer" => phrase!("kind of task" => "answer"),
        "choose" => phrase!("kind of task" => "choose"),
        other => other,
    }
}

pub(crate) fn change(value: &str) -> &str {
    match value {
        "created" => phrase!("change" => "created"),
        "changed" => phrase!("change" => "changed"),
        "deleted" => phrase!("change" => "deleted"),
        other => other,
    }
}

pub(crate) fn log_kind(value: &str) -> &str {
    match value {
        "approval" => phrase!("kind of log entry" => "approval"),
        "approved" => phrase!("kind of log entry" => "approved"),
        "asked" => phrase!("kind of log entry" => "asked"),
        "changed" => phrase!("kind of log entry" => "changed"),
        "constraint" => phrase!("kind of log entry" => "constraint"),
        "damage" => phrase!("kind of log entry" => "damage"),
        "denied" => phrase!("kind of log entry" => "denied"),
        "duty" => phrase!("kind of log entry" => "duty"),
        "import" => phrase!("kind of log entry" => "import"),
        "leaked" => phrase!("kind of log entry" => "leaked"),
        "message" => phrase!("kind of log entry" => "message"),
        "pause" => phrase!("kind of log entry" => "pause"),
        "problem" => phrase!("kind of log entry" => "problem"),
        "rejected" => phrase!("kind of log entry" => "rejected"),
        "restore" => phrase!("kind of log entry" => "restore"),
        "review" => phrase!("kind of log entry" => "review"),
        "start" => phrase!("kind of log entry" => "start"),
        "stop" => phrase!("kind of log entry" => "stop"),
        "task" => phrase!("kind of log entry" => "task"),
        "warned" => phrase!("kind of log entry" => "warned"),
        other => other,
    }
}

/// Translates the system's commonest errors, which Rust always words in English.
pub(crate) fn system_words(error: &str) -> String {
    let Some(start) = error.find(" (os error ") else { return error.to_owned() };
    let (words, code) = error.split_at(start);
    let words = match words {
        "No such file or directory" => phrase!("system" => "No such file or directory"),
        "Permission denied" => phrase!("system" => "Permission denied"),
        "Is a directory" => phrase!("system" => "Is a directory"),
        "Not a directory" => phrase!("system" => "Not a directory"),
        "File exists" => phrase!("system" => "File exists"),
        "No space left on device" => phrase!("system" => "No space left on device"),
        "Read-only file system" => phrase!("system" => "Read-only file system"),
        other => other,
    };
    format!("{words}{code}")
}
