//! Where Claude Code keeps its settings.

use crate::install::machine::Machine;
use std::path::{Path, PathBuf};

pub(super) const MANAGED_SETTINGS: &str = if crate::sys::IS_MAC {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

pub(super) fn user_settings(machine: &Machine) -> PathBuf {
    machine
        .var("CLAUDE_CONFIG_DIR")
        .map_or(machine.home.join(".claude"), PathBuf::from)
        .join("settings.json")
}

pub(super) fn local_settings(root: &Path) -> PathBuf {
    root.join(".claude/settings.local.json")
}

/// The settings that apply here. An earlier file overrides a later one.
pub(super) fn settings_files(machine: &Machine) -> [PathBuf; 4] {
    [
        MANAGED_SETTINGS.into(),
        local_settings(&machine.cwd),
        machine.cwd.join(".claude/settings.json"),
        user_settings(machine),
    ]
}
