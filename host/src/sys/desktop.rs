//! Desktop notifications, on systems that have a program for them.

use crate::terminal::line;
use std::process::{Command, Stdio};

/// Shows `text` without waiting. A failure is ignored, because the hook's reply tells the user too.
pub(crate) fn notify(text: &str) {
    let mut command = Command::new(if super::IS_MAC { "osascript" } else { "notify-send" });
    if super::IS_MAC {
        command.args([
            "-e",
            "on run argv",
            "-e",
            "display notification (item 1 of argv)",
            "-e",
            "end run",
        ]);
    }
    // The prefix keeps the text from being read as an option. `notify-send` takes a single
    // argument as the summary, in which it reads no markup.
    command.arg(format!("intent-review: {}", line(text)));
    // A harness reads until the hook's pipes close, so the child must not keep them open.
    let _ = command
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
}
