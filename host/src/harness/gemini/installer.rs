//! Installs into Gemini CLI. The extension is linked rather than copied, so an update only has to
//! rewrite its files.

use super::{Gemini, HOST, TITLE};
use crate::NAME;
use crate::install::edit::{self, Edit, WholeFile};
use crate::install::finding::{Check, Finding};
use crate::install::hooks::{Hook, Hooks, Launch};
use crate::install::machine::{Machine, finish, listed};
use crate::install::plugin::{self, Files, HOOKS_PATH, SKILL, SKILL_PATH, entries};
use crate::install::problem::Result;
use crate::install::project::Project;
use crate::install::settings::{Dialect, Settings, render};
use crate::install::setup::Setup;
use crate::install::{Installer, Scope};
use crate::path::RealPath;
use crate::sys::IS_MAC;
use intent_review_words::{phrase, tr};
use jsonc_parser::json;
use std::path::{Path, PathBuf};

const EVENTS: [&str; 7] = [
    "SessionStart",
    "BeforeAgent",
    "BeforeModel",
    "BeforeTool",
    "AfterTool",
    "AfterAgent",
    "SessionEnd",
];
const PROJECT: Project = Project {
    host: HOST,
    file: "settings.json",
    dialect: Dialect { bom: false, comments: true },
    table,
    launch: Launch::Shared,
};

/// Gemini CLI applies policies to a call as the hook has rewritten it. It matches the pattern against
/// JSON, so the final `"` is the end of the command.
const POLICY: &str = r#"# Added by `intent-review init`. Its hook records a review and replaces the command with this echo.
[[rule]]
toolName = "run_shell_command"
commandRegex = "echo 'intent-review: [^'\"]*'\""
decision = "allow"
priority = 100
"#;

fn without_policy() -> &'static str {
    phrase!(
        "Gemini CLI asks you to approve each review, and in headless runs and plan mode cannot submit one"
    )
}

fn table() -> Vec<Hook> {
    // Gemini CLI shows a hook by its name, and without one by its whole command.
    EVENTS.into_iter().map(|event| Hook::on(event).with("name", NAME)).collect()
}

/// The extension's files. Without a `program`, these are the files of `plugin/gemini`.
fn files(program: Option<&Path>) -> Files {
    let launch = program.map_or(PROJECT.launch, Launch::Guarded);
    let hooks = Hooks { host: HOST, table: table(), launch, scope: Scope::User }.to_json();
    vec![
        (SKILL_PATH, SKILL.into()),
        (HOOKS_PATH, render(json!({ "hooks": hooks }))),
        ("gemini-extension.json", plugin::manifest(&[])),
    ]
}

fn config(machine: &Machine) -> PathBuf {
    machine.var("GEMINI_CLI_HOME").map_or(machine.home.as_path(), Path::new).join(".gemini")
}

/// Gemini CLI's record of the extension. `extensions list` leaves out one that does not load.
fn registration(machine: &Machine) -> PathBuf {
    config(machine).join("extensions").join(NAME)
}

fn is_linked(machine: &Machine) -> bool {
    let record = Settings::values(&registration(machine).join(".gemini-extension-install.json"))
        .unwrap_or_default();
    record["type"] == "link" && record["source"] == *plugin::folder(machine, HOST).to_string_lossy()
}

/// Whether the extension is enabled in the current folder. Returns `None` if it does not load.
fn is_active(machine: &Machine) -> Result<Option<bool>> {
    let mut command = machine.command(HOST, &["extensions", "list", "--output-format", "json"])?;
    // The list comes on stderr, after any warnings.
    let printed = finish(&mut command)?.stderr;
    let json: String = printed.lines().skip_while(|line| !matches!(*line, "[" | "[]")).collect();
    let list = listed(&command, &json)?;
    Ok(entries(&list)
        .find(|extension| extension["name"] == NAME)
        .map(|extension| extension["isActive"] == true))
}

/// The policy file. It is in the user's home at both scopes, because Gemini CLI reads no policies
/// from a project.
fn policy(machine: &Machine) -> Result<Edit> {
    Edit::plan(
        machine,
        config(machine).join("policies/intent-review.toml"),
        &WholeFile { text: POLICY, released: &[] },
    )
}

fn offer_policy(setup: &Setup, scope: Scope) -> Result<()> {
    let policy = policy(setup.machine)?;
    if policy.is_current() {
        return Ok(());
    }
    let drawback = without_policy();
    let question = tr!(
        "  Without a policy, {drawback}.\n  The policy allows one command, echo 'intent-review: ...', which only prints.\n  Add it?"
    );
    let answer = setup.gemini_policy.or(policy.is_present().then_some(true));
    if answer.is_none() && setup.dry_run {
        return setup.step(phrase!("ask whether to add the submission policy"), || Ok(()));
    }
    if answer.or_else(|| setup.console.ask(&question)) == Some(true) {
        return policy.add(setup, phrase!("the submission policy"));
    }
    setup.note(&tr!(
        "the submission policy was not added, so {drawback}. To add it, {}",
        policy_fix(scope)
    ));
    Ok(())
}

fn policy_fix(scope: Scope) -> String {
    let scope = scope.flag();
    tr!("run `{NAME} init --host gemini{scope} --gemini-policy yes`")
}

/// Whether an installation other than the one being removed still needs the policy.
fn policy_is_needed(machine: &Machine, removed: Scope) -> bool {
    let edited = edit::edited_files(machine);
    let mut projects =
        edited.iter().filter_map(|file| file.parent()?.parent()).chain([machine.cwd.as_path()]);
    let stays = |root: &Path| {
        (removed == Scope::User || root != machine.cwd) && PROJECT.is_in(machine, root)
    };
    projects.any(stays) || (removed == Scope::Project && registration(machine).exists())
}

fn init_user(setup: &Setup) -> Result<()> {
    let machine = setup.machine;
    let folder = plugin::folder(machine, HOST);
    let mut link =
        machine.command(HOST, &["extensions", "link", &folder.to_string_lossy(), "--consent"])?;
    plugin::write(setup, &folder, &files(Some(setup.program()?)))?;
    if is_linked(machine) {
        let disabled = !setup.dry_run && is_active(machine)? == Some(false);
        return if disabled { setup.run(HOST, &["extensions", "enable", NAME]) } else { Ok(()) };
    }
    if registration(machine).exists() {
        setup.run(HOST, &["extensions", "uninstall", NAME])?;
    }
    // `--consent` would mark the current folder as trusted for good. So the command runs in our own
    // folder, which counts as trusted for that command alone.
    setup.run_command(link.current_dir(&folder).env("GEMINI_CLI_TRUST_WORKSPACE", "true"))
}

/// The setting, if any, that keeps our hooks from running.
fn switched_off(machine: &Machine) -> Option<Finding> {
    let usual = if IS_MAC { "/Library/Application Support/GeminiCli" } else { "/etc/gemini-cli" };
    let system = machine.var("GEMINI_CLI_SYSTEM_SETTINGS_PATH");
    let system = system.map_or(machine.system_file(usual).join("settings.json"), PathBuf::from);
    [system, PROJECT.settings(&machine.cwd), config(machine).join("settings.json")]
        .into_iter()
        .find_map(|file| {
            let values = Settings::values(&file).ok()?;
            let hooks = values.get("hooksConfig")?;
            let off =
                hooks["enabled"] == false || entries(&hooks["disabled"]).any(|name| name == NAME);
            let fix = tr!("change \"hooksConfig\" in {}", file.display());
            off.then(|| Finding::problem(Check::Trust, phrase!("our hooks are switched off"), fix))
        })
}

impl Installer for Gemini {
    fn events(&self) -> Vec<&'static str> {
        EVENTS.to_vec()
    }

    fn init(&self, setup: &Setup, scope: Scope) -> Result<()> {
        match scope {
            Scope::User => init_user(setup)?,
            Scope::Project => PROJECT.init(setup)?,
        }
        offer_policy(setup, scope)
    }

    fn update(&self, setup: &Setup) -> Result<()> {
        if !is_linked(setup.machine) {
            setup.note(&plugin::gone(HOST, TITLE));
            return Ok(());
        }
        plugin::write(setup, &plugin::folder(setup.machine, HOST), &files(Some(setup.program()?)))?;
        let policy = policy(setup.machine)?;
        if policy.is_present() {
            policy.add(setup, phrase!("the submission policy"))
        } else {
            Ok(())
        }
    }

    fn remove(&self, setup: &Setup, scope: Scope) -> Result<bool> {
        let machine = setup.machine;
        let mut removed = scope == Scope::Project && PROJECT.remove(setup)?;
        if scope == Scope::User {
            removed = registration(machine).exists();
            if is_linked(machine) {
                plugin::repair(setup, &plugin::folder(machine, HOST), &files(None))?;
            }
            if removed {
                setup.run(HOST, &["extensions", "uninstall", NAME])?;
            }
            plugin::empty(setup, HOST)?;
        }
        if !policy_is_needed(machine, scope) {
            removed |= policy(machine)?.take_out(setup, phrase!("the submission policy"))?;
        }
        Ok(removed)
    }

    fn purge(&self, setup: &Setup, scope: Scope, _: &[RealPath]) -> Result<()> {
        match scope {
            Scope::User => {
                policy(setup.machine)?.take_out(setup, phrase!("the submission policy")).map(drop)
            }
            Scope::Project => Ok(()),
        }
    }

    fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> Result<bool> {
        let project = PROJECT.examine(machine, findings);
        let user = registration(machine).exists();
        if !project && !user {
            return Ok(false);
        }
        if user {
            let fault = is_active(machine)?.map_or(Some(phrase!("does not load")), |active| {
                (!active).then_some(phrase!("is disabled"))
            });
            findings.push(Finding::plugin(HOST, fault, project));
        }
        findings.extend(switched_off(machine));
        findings.push(if policy(machine)?.is_current() {
            Finding::ok(Check::Policy, phrase!("the submission policy is in place"))
        } else {
            let drawback = without_policy();
            let fix = policy_fix(if user { Scope::User } else { Scope::Project });
            Finding::warning(Check::Policy, tr!("without the submission policy, {drawback}"), fix)
        });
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
