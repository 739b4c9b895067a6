//! Installs into Claude Code. It runs a local plugin from the plugin's own folder, and a running
//! session keeps the hooks that it loaded.

use super::settings::config_folder;
use super::{Claude, HOST, TITLE, status_line, switches};
use crate::NAME;
use crate::install::finding::Finding;
use crate::install::hooks::{Hook, Hooks, Launch};
use crate::install::machine::Machine;
use crate::install::plugin::{
    self, DESCRIPTION, Files, HOOKS_PATH, ID, SKILL, SKILL_PATH, entries,
};
use crate::install::problem::Result;
use crate::install::project::Project;
use crate::install::settings::{Dialect, render};
use crate::install::setup::Setup;
use crate::install::{Installer, Scope};
use crate::path::RealPath;
use intent_review_words::{phrase, tr};
use jsonc_parser::json;
use serde_json::Value;
use std::path::Path;

/// How long an idle session can be woken by a response to a task.
const WAKE_SECONDS: u32 = 24 * 60 * 60;
const PROJECT: Project = Project {
    host: HOST,
    file: "settings.json",
    dialect: Dialect { bom: true, comments: false },
    table,
    launch: Launch::Shared,
};

fn table() -> Vec<Hook> {
    vec![
        Hook::on("SessionStart"),
        Hook::on("UserPromptSubmit"),
        Hook::on("PreToolUse"),
        Hook::on("PostToolUse"),
        Hook::on("PostToolUseFailure"),
        Hook::on("PostToolBatch"),
        Hook::on("Stop"),
        Hook { flags: &["--wake"], ..Hook::on("Stop") }
            .with("asyncRewake", true)
            .with("timeout", WAKE_SECONDS),
        Hook::on("SubagentStart"),
        Hook::on("SessionEnd"),
    ]
}

/// The plugin's files. The plugin is also its own marketplace. Without a `program`, these are the
/// files of `plugin/claude`. The `mod/` files are not generated, but edited there.
fn files(program: Option<&Path>) -> Files {
    let launch = program.map_or(PROJECT.launch, Launch::Direct);
    let hooks = Hooks { host: HOST, table: table(), launch, scope: Scope::User }.to_json();
    let marketplace = json!({
        "name": NAME,
        "description": DESCRIPTION,
        "owner": { "name": NAME },
        "plugins": [{ "name": NAME, "description": DESCRIPTION, "source": "./" }]
    });
    vec![
        (SKILL_PATH, SKILL.into()),
        (HOOKS_PATH, render(json!({ "hooks": hooks, "modules": ["../mod/register.tsx"] }))),
        ("mod/register.tsx", include_str!("../../../../plugin/claude/mod/register.tsx").into()),
        ("mod/pane.tsx", include_str!("../../../../plugin/claude/mod/pane.tsx").into()),
        ("mod/stop.ts", include_str!("../../../../plugin/claude/mod/stop.ts").into()),
        ("mod/state.ts", include_str!("../../../../plugin/claude/mod/state.ts").into()),
        ("mod/program.ts", mod_program(program)),
        (".claude-plugin/plugin.json", plugin::manifest(&[("author", json!({ "name": NAME }))])),
        (".claude-plugin/marketplace.json", render(marketplace)),
    ]
}

/// Tells the `/my-tasks` mod how to start the program.
fn mod_program(program: Option<&Path>) -> String {
    match program {
        Some(file) => {
            format!("export const PROGRAM = [{}];\n", Value::from(file.to_string_lossy()))
        }
        None => include_str!("../../../../plugin/claude/mod/program.ts").into(),
    }
}

fn plugins(machine: &Machine) -> Result<Value> {
    machine.query(HOST, &["plugin", "list", "--json"])
}

/// Our plugin is listed as `managed` once an administrator has enabled it.
fn ours(plugins: &Value) -> Option<&Value> {
    let with = |scope| entries(plugins).find(|it| it["id"] == ID && it["scope"] == scope);
    with("user").or_else(|| with("managed"))
}

fn write_plugin(setup: &Setup) -> Result<()> {
    let folder = plugin::folder(setup.machine, HOST);
    plugin::write(setup, &folder, &files(Some(setup.program()?)))?;
    setup.run(HOST, &["plugin", "marketplace", "add", &folder.to_string_lossy(), "--scope", "user"])
}

impl Installer for Claude {
    fn events(&self) -> Vec<&'static str> {
        table().iter().filter(|hook| hook.flags.is_empty()).map(|hook| hook.event).collect()
    }

    fn init(&self, setup: &Setup, scope: Scope) -> Result<()> {
        if scope == Scope::Project {
            PROJECT.init(setup)?;
        } else {
            setup.machine.command(HOST, &[])?;
            write_plugin(setup)?;
            setup.run(HOST, &["plugin", "install", ID, "--scope", "user"])?;
        }
        status_line::add(setup, scope);
        Ok(())
    }

    fn update(&self, setup: &Setup) -> Result<()> {
        let plugins = plugins(setup.machine)?;
        let Some(scope) = ours(&plugins).and_then(|plugin| plugin["scope"].as_str()) else {
            setup.note(&plugin::gone(HOST, TITLE));
            return Ok(());
        };
        write_plugin(setup)?;
        // Unlike `install`, this leaves a disabled plugin disabled.
        setup.run(HOST, &["plugin", "update", ID, "--scope", scope])
    }

    fn remove(&self, setup: &Setup, scope: Scope) -> Result<bool> {
        let mut removed = status_line::take_out(setup, scope);
        if scope == Scope::Project {
            return Ok(PROJECT.remove(setup)? || removed);
        }
        let machine = setup.machine;
        if ours(&plugins(machine)?).is_some_and(|plugin| plugin["scope"] == "user") {
            setup.run(HOST, &["plugin", "uninstall", ID, "--scope", "user", "--keep-data"])?;
            removed = true;
        }
        let markets = machine.query(HOST, &["plugin", "marketplace", "list", "--json"])?;
        if entries(&markets).any(|market| market["name"] == NAME) {
            setup.run(HOST, &["plugin", "marketplace", "remove", NAME])?;
            removed = true;
        }
        plugin::empty(setup, HOST)?;
        Ok(removed)
    }

    fn purge(&self, setup: &Setup, scope: Scope, _: &[RealPath]) -> Result<()> {
        match scope {
            Scope::User => plugin::delete_leftovers(setup, &config_folder(setup.machine)),
            Scope::Project => Ok(()),
        }
    }

    fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> Result<bool> {
        let project = PROJECT.examine(machine, findings);
        let plugins = plugins(machine)?;
        let user = ours(&plugins);
        if !project && user.is_none() {
            return Ok(false);
        }
        if let Some(user) = user {
            let broken = entries(&user["errors"]).next().map(|error| tr!("does not load: {error}"));
            let disabled = (user["enabled"] != true).then_some(phrase!("is disabled"));
            findings.push(Finding::plugin(HOST, broken.as_deref().or(disabled), project));
        }
        let enabled = entries(&plugins).filter(|plugin| plugin["enabled"] == true);
        for id in enabled
            .filter_map(|plugin| plugin["id"].as_str())
            .filter(|id| plugin::is_intent_loop(id))
        {
            findings.push(Finding::intent_loop(tr!("run `claude plugin uninstall {id}`")));
        }
        findings.extend(switches::examine(machine, user.is_some()));
        findings.extend(status_line::examine(machine));
        Ok(true)
    }

    fn has_user_scope(&self, machine: &Machine) -> bool {
        plugin::is_written(machine, HOST)
    }
}

#[test]
fn the_plugin_folder_is_what_its_sources_give() {
    crate::install::plugin::assert_checked_in(HOST, files(None));
}
