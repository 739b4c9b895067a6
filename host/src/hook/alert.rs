//! Desktop notifications, where the system has a program for them.

use crate::terminal::line;
use std::process::{Command, Stdio};

/// Neither waits nor fails: the reply's notice says the same.
pub(super) fn show(text: &str) {
    let mut command = if cfg!(target_os = "macos") {
        let mut command = Command::new("osascript");
        command.args([
            "-e",
            "on run argv",
            "-e",
            "display notification (item 1 of argv)",
            "-e",
            "end run",
        ]);
        command
    } else {
        Command::new("notify-send")
    };
    // The prefix keeps the text from being read as an option. As a summary it is not read as markup.
    command.arg(format!("intent-review: {}", line(text.trim_start_matches("intent-review: "))));
    // A harness reads until the hook's pipes close, so the child must not hold them.
    let _ = command
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
}
