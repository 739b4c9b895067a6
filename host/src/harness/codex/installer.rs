//! Installs into Codex. Codex runs only hooks that the user has approved. Any change to an
//! installed plugin, even to its version number, withdraws that approval, in running sessions too.
//! So the plugin's hooks run a link in the data directory, and an update changes only that link.

use super::{Codex, HOST, TITLE, trust, trust_records};
use crate::NAME;
use crate::install::finding::{Check, Finding};
use crate::install::hooks::{Hook, Hooks, Launch};
use crate::install::machine::Machine;
use crate::install::plugin::{self, Files, HOOKS_PATH, ID, SKILL, SKILL_PATH, entries};
use crate::install::problem::Result;
use crate::install::project::Project;
use crate::install::settings::{Dialect, render};
use crate::install::setup::Setup;
use crate::install::{Installer, Scope, program};
use crate::path::RealPath;
use intent_review_words::{phrase, tr};
use jsonc_parser::json;
use serde_json::Value;
use std::path::{Path, PathBuf};

const PROJECT: Project = Project {
    host: HOST,
    file: "hooks.json",
    dialect: Dialect { bom: false, comments: false },
    table,
    launch: Launch::SharedInAnyShell,
};

fn table() -> Vec<Hook> {
    // By default Codex cuts the middle out of context past 10,000 bytes.
    let uncut = |event| Hook::on(event).with("additionalContextLimit", 0);
    vec![
        uncut("SessionStart"),
        uncut("UserPromptSubmit"),
        uncut("PreToolUse"),
        uncut("PostToolUse"),
        Hook::on("Stop"),
        uncut("SubagentStart"),
        Hook::on("PostCompact"),
        Hook::on("SessionEnd").with("timeout", 3),
    ]
}

/// The plugin's files. The plugin is also its own marketplace. Without a `program`, these are the
/// files of `plugin/codex`.
fn files(program: Option<&Path>) -> Files {
    let launch = program.map_or(PROJECT.launch, Launch::Shell);
    let hooks = Hooks { host: HOST, table: table(), launch, scope: Scope::User }.to_json();
    let marketplace = json!({ "name": NAME, "plugins": [{ "name": NAME, "source": { "source": "local", "path": "./" } }] });
    let agent_plugins = [
        ("$schema", json!("https://agent-plugins.org/schemas/1.0.0/plugin.schema.json")),
        // Without this key, the mere presence of the file switches every hook off.
        ("extensions", json!({ "com.openai": { "hooks": (format!("./{HOOKS_PATH}")) } })),
    ];
    vec![
        (SKILL_PATH, SKILL.into()),
        (HOOKS_PATH, render(json!({ "hooks": hooks }))),
        (".codex-plugin/plugin.json", plugin::manifest(&[])),
        ("plugin.json", plugin::manifest(&agent_plugins)),
        (".agents/plugins/marketplace.json", render(marketplace)),
    ]
}

fn config_folder(machine: &Machine) -> PathBuf {
    machine.var("CODEX_HOME").map_or(machine.home.join(".codex"), PathBuf::from)
}

fn plugins(machine: &Machine) -> Result<Value> {
    Ok(machine
        .query(HOST, &["plugin", "list", "--json"])?
        .get("installed")
        .cloned()
        .unwrap_or_default())
}

fn ours(plugins: &Value) -> Option<&Value> {
    entries(plugins).find(|plugin| plugin["pluginId"] == ID)
}

/// Whether Codex's own copy of the plugin has this version's hooks and skill.
fn is_current(machine: &Machine, installed: &Value) -> bool {
    let copy = config_folder(machine)
        .join("plugins/cache")
        .join(NAME)
        .join(NAME)
        .join(installed["version"].as_str().unwrap_or_default());
    let files = files(Some(&program::current(machine)));
    files
        .iter()
        .filter(|(path, _)| [SKILL_PATH, HOOKS_PATH].contains(path))
        .all(|file| plugin::has_file(&copy, file))
}

fn marketplace(machine: &Machine) -> Result<Option<Value>> {
    let list = machine.query(HOST, &["plugin", "marketplace", "list", "--json"])?;
    Ok(entries(&list["marketplaces"]).find(|market| market["name"] == NAME).cloned())
}

fn repair_folder(setup: &Setup, folder: &Path) -> Result<()> {
    plugin::repair(setup, folder, &files(Some(&program::current(setup.machine))))
}

fn init_user(setup: &Setup) -> Result<()> {
    let machine = setup.machine;
    machine.command(HOST, &[])?;
    setup.program()?;
    let folder = plugin::folder(machine, HOST);
    repair_folder(setup, &folder)?;
    if ours(&plugins(machine)?).is_some_and(|it| it["enabled"] == true && is_current(machine, it)) {
        return Ok(());
    }
    plugin::write(setup, &folder, &files(Some(&program::current(machine))))?;
    // Codex refuses a second source under one name.
    let source = marketplace(machine)?
        .map(|market| Path::new(market["root"].as_str().unwrap_or("")).canonicalize().ok());
    if source.is_some_and(|source| source != folder.canonicalize().ok()) {
        setup.run(HOST, &["plugin", "marketplace", "remove", NAME])?;
    }
    setup.run(HOST, &["plugin", "marketplace", "add", &folder.to_string_lossy()])?;
    setup.run(HOST, &["plugin", "add", ID])
}

fn how_to_refresh() -> &'static str {
    phrase!(
        "close your Codex sessions, run `intent-review init --host codex`, and trust the hooks again in /hooks"
    )
}

impl Installer for Codex {
    fn events(&self) -> Vec<&'static str> {
        table().iter().map(|hook| hook.event).collect()
    }

    fn init(&self, setup: &Setup, scope: Scope) -> Result<()> {
        match scope {
            Scope::User => init_user(setup)?,
            Scope::Project => PROJECT.init(setup)?,
        }
        setup.note(phrase!(
            "Codex skips hooks until you trust them: start `codex`, open /hooks and review ours"
        ));
        Ok(())
    }

    fn update(&self, setup: &Setup) -> Result<()> {
        setup.program()?;
        match ours(&plugins(setup.machine)?) {
            Some(installed) if is_current(setup.machine, installed) => {}
            Some(_) => setup.note(&tr!(
                "Codex now runs the new program. This version also changes the plugin's hooks or skill; \
                 installing them would switch off the hooks of live sessions. When it suits you, {}",
                how_to_refresh()
            )),
            None => setup.note(&plugin::gone(HOST, TITLE)),
        }
        Ok(())
    }

    fn remove(&self, setup: &Setup, scope: Scope) -> Result<bool> {
        let machine = setup.machine;
        if scope == Scope::Project {
            let removed = PROJECT.remove(setup)?;
            if removed && !setup.dry_run && PROJECT.settings(&machine.cwd).exists() {
                setup.note(phrase!("Codex trusts hooks by position, so check in /hooks that your own are still trusted"));
            }
            return Ok(removed);
        }
        let folder = plugin::folder(machine, HOST);
        let listed = marketplace(machine)
            .or_else(|_| repair_folder(setup, &folder).and_then(|()| marketplace(machine)));
        let known = listed?.is_some();
        if known {
            setup.run(HOST, &["plugin", "remove", ID])?;
            setup.run(HOST, &["plugin", "marketplace", "remove", NAME])?;
        }
        setup.delete(&folder)?;
        Ok(known)
    }

    fn purge(&self, setup: &Setup, scope: Scope, projects: &[RealPath]) -> Result<()> {
        let config = config_folder(setup.machine);
        // In the home folder, this file holds the user's own hooks.
        let files = projects.iter().map(|root| PROJECT.settings(root));
        let files: Vec<_> = files.filter(|file| !file.starts_with(&config)).collect();
        trust_records::take_out(setup, &config.join("config.toml"), scope == Scope::User, &files)?;
        if scope == Scope::User { plugin::delete_leftovers(setup, &config) } else { Ok(()) }
    }

    fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> Result<bool> {
        let project = PROJECT.examine(machine, findings);
        let plugins = plugins(machine)?;
        let user = ours(&plugins);
        if !project && user.is_none() {
            return Ok(false);
        }
        if let Some(user) = user {
            findings.push(Finding::plugin(
                HOST,
                (user["enabled"] != true).then_some(phrase!("is disabled")),
                project,
            ));
            if !is_current(machine, user) {
                findings.push(Finding::warning(
                    Check::Plugin,
                    phrase!("its hooks or skill differ from this version's"),
                    how_to_refresh(),
                ));
            }
        }
        let enabled = entries(&plugins).filter(|plugin| plugin["enabled"] == true);
        for id in enabled
            .filter_map(|plugin| plugin["pluginId"].as_str())
            .filter(|id| plugin::is_intent_loop(id))
        {
            findings.push(Finding::intent_loop(tr!("run `codex plugin remove {id}`")));
        }
        findings.push(trust::examine(machine, &self.events()));
        Ok(true)
    }

    fn has_user_scope(&self, machine: &Machine) -> bool {
        plugin::folder(machine, HOST).exists()
    }
}

#[test]
fn the_plugin_folder_is_what_its_sources_give() {
    crate::install::plugin::assert_checked_in(HOST, files(None));
}
