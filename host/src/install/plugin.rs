//! What the harnesses' plugins have in common. Each installer lists its plugin's files, and
//! `plugin/` in the repository is generated from those lists.

use crate::install::machine::Machine;
use crate::install::problem::{Problem, Result, Verb};
use crate::install::settings::render;
use crate::install::setup::{self, Setup};
use crate::sys::fs::Mode;
use crate::{NAME, VERSION, private};
use intent_review_words::tr;
use jsonc_parser::cst::CstInputValue;
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) const SKILL: &str = include_str!("../../../skills/intent-review/SKILL.md");
pub(crate) const SKILL_PATH: &str = "skills/intent-review/SKILL.md";
pub(crate) const HOOKS_PATH: &str = "hooks/hooks.json";
pub(crate) const DESCRIPTION: &str =
    "Keeps a user's constraints in force through long coding-agent sessions";
/// The plugin's id, in the form `plugin@marketplace`.
pub(crate) const ID: &str = "intent-review@intent-review";

/// Paths inside a plugin, with their text.
pub(crate) type Files = Vec<(&'static str, String)>;

/// A manifest with the keys that every harness wants, then `more`.
pub(crate) fn manifest(more: &[(&str, CstInputValue)]) -> String {
    let common =
        [("name", NAME.into()), ("version", VERSION.into()), ("description", DESCRIPTION.into())];
    render(CstInputValue::Object(
        common.iter().chain(more).map(|(key, value)| ((*key).into(), value.clone())).collect(),
    ))
}

/// The plugin's folder. It never moves, because the harness would lose the plugin.
pub(crate) fn folder(machine: &Machine, host: &str) -> PathBuf {
    folder_in(&machine.data, host)
}

pub(crate) fn folder_in(data: &Path, host: &str) -> PathBuf {
    data.join("plugins").join(host)
}

/// Whether `folder` has this file with this text.
pub(crate) fn has_file(folder: &Path, (path, text): &(&str, String)) -> bool {
    fs::read(folder.join(path)).is_ok_and(|found| found == text.as_bytes())
}

/// Updates `folder` one file at a time, so that no file is ever missing.
pub(crate) fn write(setup: &Setup, folder: &Path, files: &Files) -> Result<()> {
    if files.iter().all(|file| has_file(folder, file)) {
        return Ok(());
    }
    setup.step(&tr!("write the plugin to {}", folder.display()), || {
        private::create_folder(folder).map_err(Problem::file(Verb::Create, folder))?;
        files.iter().try_for_each(|(path, text)| {
            setup::write(&folder.join(path), text.as_bytes(), Mode::ORDINARY)
        })
    })
}

/// Writes the plugin again if any of its files is missing. A harness cannot list or remove an
/// incomplete plugin.
pub(crate) fn repair(setup: &Setup, folder: &Path, files: &Files) -> Result<()> {
    if files.iter().all(|(path, _)| folder.join(path).exists()) {
        Ok(())
    } else {
        write(setup, folder, files)
    }
}

/// Whether `init` has written the plugin, and `remove` has not taken it away since.
pub(crate) fn is_written(machine: &Machine, host: &str) -> bool {
    fs::read_dir(folder(machine, host)).is_ok_and(|mut entries| entries.next().is_some())
}

/// Deletes the plugin's files, but leaves its folder. A running Claude Code session would report each
/// hook as failed without it, and the empty folder tells the hooks of running sessions to do nothing.
pub(crate) fn empty(setup: &Setup, host: &str) -> Result<()> {
    if !is_written(setup.machine, host) {
        return Ok(());
    }
    let folder = folder(setup.machine, host);
    setup.step(&tr!("delete the plugin in {}", folder.display()), || {
        private::newest_first(&folder).iter().try_for_each(|(path, _)| setup::erase(path))
    })
}

/// Deletes the copy of the plugin and its data folder, which Claude Code and Codex keep in `config`
/// even after they have uninstalled it.
pub(crate) fn delete_leftovers(setup: &Setup, config: &Path) -> Result<()> {
    setup.delete(&config.join("plugins/cache").join(NAME))?;
    setup.delete(&config.join("plugins/data").join(ID.replace('@', "-")))
}

/// What `update` says of a plugin that the user has uninstalled by hand.
pub(crate) fn gone(host: &str, title: &str) -> String {
    tr!("the plugin is no longer in {title}; `{NAME} init --host {host}` puts it back")
}

/// The entries of a list that a harness printed.
pub(crate) fn entries(list: &serde_json::Value) -> impl Iterator<Item = &serde_json::Value> {
    list.as_array().into_iter().flatten()
}

/// Whether a plugin id names the earlier Python plugin, from any marketplace.
pub(crate) fn is_intent_loop(id: &str) -> bool {
    id.starts_with("intent-loop@")
}

/// Fails unless `plugin/<host>` in the repository holds exactly `files`.
/// With `UPDATE_PLUGIN` set, it writes them there first.
#[cfg(test)]
pub(crate) fn assert_checked_in(host: &str, files: Files) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../plugin").join(host);
    if std::env::var_os("UPDATE_PLUGIN").is_some() {
        fs::remove_dir_all(&folder).ok();
        for (path, text) in &files {
            setup::write(&folder.join(path), text.as_bytes(), Mode::ORDINARY).unwrap();
        }
    }
    let entries = walkdir::WalkDir::new(&folder).into_iter().flatten();
    let count = entries.filter(|entry| entry.file_type().is_file()).count();
    assert!(
        count == files.len() && files.iter().all(|file| has_file(&folder, file)),
        "plugin/{host} is stale: run `UPDATE_PLUGIN=1 ./x cargo test --release --lib plugin_folder`"
    );
}
