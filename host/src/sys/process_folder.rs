//! Finds the folder that another process works in.

use std::path::PathBuf;

/// The folder under the name that it has now, even if it was renamed. Only Linux tells this cheaply.
pub(crate) fn of(pid: u32) -> Option<PathBuf> {
    std::fs::read_link(format!("/proc/{pid}/cwd")).ok()
}
