//! The settings and variables that keep Claude Code from running our hooks.

use super::settings::{managed_settings, own_settings_files};
use crate::NAME;
use crate::install::finding::{Check, Finding};
use crate::install::machine::Machine;
use crate::install::plugin::{ID, entries};
use crate::install::settings::Settings;
use intent_review_words::{phrase, tr};
use serde_json::Value;
use std::path::{Path, PathBuf};

const ALL_OFF: &str = "disableAllHooks";
const MANAGED_ONLY: &str = "allowManagedHooksOnly";
const PLUGINS_ONLY: &str = "strictPluginOnlyCustomization";
/// `--safe-mode` and `--bare` set these.
const VARIABLES: [&str; 2] = ["CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"];

/// Files with their values. An earlier one overrides a later one.
struct Layers(Vec<(PathBuf, Value)>);

impl Layers {
    /// The file that decides the setting at `pointer`, if `is_on` holds for its value.
    fn sets(&self, pointer: &str, is_on: impl Fn(&Value) -> bool) -> Option<&Path> {
        let mut set = self.0.iter().filter_map(|(file, all)| Some((file, all.pointer(pointer)?)));
        set.next().filter(|(_, value)| is_on(value)).map(|(file, _)| file.as_path())
    }

    fn switches_on(&self, key: &str) -> Option<&Path> {
        self.sets(&format!("/{key}"), |value| *value == true)
    }
}

/// `has_plugin` says whether we are installed at user scope.
pub(super) fn examine(machine: &Machine, has_plugin: bool) -> Option<Finding> {
    let problem = |detail: &str, fix| Some(Finding::problem(Check::Trust, detail, fix));
    let managed = Layers(managed_settings(machine));
    if let Some(file) = managed.switches_on(ALL_OFF) {
        let fix = tr!("ask your administrator to delete \"{ALL_OFF}\" from {}", file.display());
        return problem(phrase!("all hooks are switched off by managed settings"), fix);
    }
    // A plugin that managed settings enable counts as managed, and nothing below stops it.
    if has_plugin && managed.switches_on(&format!("enabledPlugins/{ID}")).is_some() {
        return None;
    }
    if let Some(file) = managed.switches_on(MANAGED_ONLY) {
        let ask = tr!("ask your administrator to add \"{ID}\": true to \"enabledPlugins\" there");
        return problem(
            &tr!("\"{MANAGED_ONLY}\" is set in {}, so our hooks do not run", file.display()),
            if has_plugin { ask } else { tr!("run `{NAME} init --host claude`, and {ask}") },
        );
    }
    let read = |file: PathBuf| Some((file.clone(), Settings::values(&file).ok()?));
    let own = own_settings_files(machine).into_iter().filter_map(read);
    if let Some(file) = Layers([managed.0.clone(), own.collect()].concat()).switches_on(ALL_OFF) {
        let fix = tr!("delete \"{ALL_OFF}\" from {}", file.display());
        return problem(phrase!("all hooks are switched off"), fix);
    }
    let covers_hooks = |value: &Value| *value == true || entries(value).any(|it| it == "hooks");
    if let Some(file) = managed.sets(&format!("/{PLUGINS_ONLY}"), covers_hooks)
        && !has_plugin
    {
        return problem(
            &tr!(
                "\"{PLUGINS_ONLY}\" is set in {}, so a project's hooks do not run",
                file.display()
            ),
            tr!("run `{NAME} init --host claude`, which installs a plugin"),
        );
    }
    let is_set = |name: &&str| machine.var(name).is_some_and(|it| it != "0" && it != "false");
    VARIABLES.into_iter().find(is_set).map(|name| {
        let detail = tr!("{name} is set, so a session that starts from this shell skips our hooks");
        Finding::warning(Check::Trust, detail, tr!("unset {name}"))
    })
}
