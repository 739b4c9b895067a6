//! Lets a running session go on without us after `remove`.
//!
//! Claude Code and Gemini CLI keep the hooks that a session began with. Those hooks name a copy of
//! the program in `versions/`, and `remove` leaves their plugin's folder empty.

use crate::install::plugin::{HOOKS_PATH, folder_in};
use std::env;
use std::path::{Path, PathBuf};

/// Whether this hook was started by a plugin that has since been removed.
pub(super) fn is_left_over(host: &str) -> bool {
    let program = env::args_os().next().map(PathBuf::from).unwrap_or_default();
    let versions = program.ancestors().nth(2).filter(|folder| folder.ends_with("versions"));
    versions.and_then(Path::parent).is_some_and(|data| {
        let plugin = folder_in(data, host);
        !plugin.join(HOOKS_PATH).exists() && plugin.exists()
    })
}
