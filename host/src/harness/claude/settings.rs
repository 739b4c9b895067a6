//! Where Claude Code keeps its settings.

use crate::install::machine::Machine;
use crate::install::settings::Settings;
use crate::sys::IS_MAC;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

pub(super) const MANAGED_SETTINGS: &str = if IS_MAC {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

pub(super) fn config_folder(machine: &Machine) -> PathBuf {
    machine.var("CLAUDE_CONFIG_DIR").map_or(machine.home.join(".claude"), PathBuf::from)
}

pub(super) fn user_settings(machine: &Machine) -> PathBuf {
    config_folder(machine).join("settings.json")
}

pub(super) fn local_settings(root: &Path) -> PathBuf {
    root.join(".claude/settings.local.json")
}

/// The JSON files with settings that apply here. An earlier file overrides a later one.
pub(super) fn settings_files(machine: &Machine) -> Vec<PathBuf> {
    [managed_files(machine), own_settings_files(machine).to_vec()].concat()
}

/// Those of [`settings_files`] that the user can edit.
pub(super) fn own_settings_files(machine: &Machine) -> [PathBuf; 3] {
    [
        local_settings(&machine.cwd),
        machine.cwd.join(".claude/settings.json"),
        user_settings(machine),
    ]
}

/// The administrator's settings that can be read, with their files. An earlier file overrides a
/// later one. The first is Claude Code's copy of the settings that it fetched from the organisation.
pub(super) fn managed_settings(machine: &Machine) -> Vec<(PathBuf, Value)> {
    let read = |file: PathBuf| Some((file.clone(), Settings::values(&file).ok()?));
    let fetched = read(config_folder(machine).join("remote-settings.json"));
    let files = managed_files(machine).into_iter().filter_map(read);
    fetched.into_iter().chain(profiles(machine)).chain(files).collect()
}

/// Claude Code merges the files in `managed-settings.d` over the main one, in the order of their names.
fn managed_files(machine: &Machine) -> Vec<PathBuf> {
    let main = machine.system_file(MANAGED_SETTINGS);
    let entries = fs::read_dir(main.with_extension("d")).into_iter().flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut files: Vec<_> = shown.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
    files.sort();
    files.into_iter().rev().chain([main]).collect()
}

/// The settings that a Mac's device management has installed, for this user and for the machine.
fn profiles(machine: &Machine) -> impl Iterator<Item = (PathBuf, Value)> {
    let folder = machine.system_file("/Library/Managed Preferences");
    let folders = machine.var("USER").map(|user| folder.join(user)).into_iter().chain([folder]);
    let files = folders.map(|folder| folder.join("com.anthropic.claudecode.plist"));
    files.filter(|file| IS_MAC && file.exists()).filter_map(|file| {
        let arguments = ["-convert", "json", "-o", "-", file.to_str()?];
        let values = machine.query("/usr/bin/plutil", &arguments).ok()?;
        Some((file, values))
    })
}
