//! Installs into Copilot CLI. It loads every file in a `hooks` folder, so at both scopes we add one
//! such file and the skill, and edit none of its settings.

use super::{Copilot, HOOKS_FILE, HOST, PROJECT_FOLDER, switches};
use crate::NAME;
use crate::install::edit::{Edit, Part};
use crate::install::finding::{Check, Finding};
use crate::install::hooks::{Hook, Hooks, Launch};
use crate::install::machine::Machine;
use crate::install::plugin::SKILL_PATH;
use crate::install::problem::Result;
use crate::install::settings::Settings;
use crate::install::setup::Setup;
use crate::install::{Installer, Scope, program, project};
use intent_review_words::tr;
use serde_json::json;
use std::path::{Path, PathBuf};

const EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
    "Stop",
    "SessionEnd",
];

/// Copilot CLI lets a call run when its hook takes longer than this.
const TIMEOUT_SECONDS: u32 = 120;

/// Our hooks, in a file that names the version of its format.
struct HooksFile<'a>(Hooks<'a>);

impl Part for HooksFile<'_> {
    fn add(&self, path: &Path, text: Option<&str>) -> Result<String> {
        self.0.add(path, text.or(Some("{\n  \"version\": 1\n}\n")))
    }

    fn cut(&self, path: &Path, text: &str) -> Result<String> {
        let rest = self.0.cut(path, text)?;
        let values = Settings::parse(path, Some(&rest))?.object.to_serde_value();
        Ok(if rest != text && values == Some(json!({ "version": 1 })) {
            String::new()
        } else {
            rest
        })
    }
}

/// Copilot CLI looks for a project's hooks only at the top of its repository.
fn root(machine: &Machine) -> &Path {
    machine.cwd.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&machine.cwd)
}

fn folder(machine: &Machine, scope: Scope) -> PathBuf {
    match scope {
        Scope::User => {
            machine.var("COPILOT_HOME").map_or_else(|| machine.home.join(".copilot"), Into::into)
        }
        Scope::Project => root(machine).join(PROJECT_FOLDER),
    }
}

fn hooks(machine: &Machine, scope: Scope) -> Result<Edit> {
    let link = program::current(machine);
    let hooks = Hooks {
        host: HOST,
        table: EVENTS.map(|event| Hook::on(event).with("timeout", TIMEOUT_SECONDS)).into(),
        launch: Launch::NeverFailing((scope == Scope::User).then_some(&link)),
        scope,
    };
    Edit::plan(machine, folder(machine, scope).join(HOOKS_FILE), &HooksFile(hooks))
}

impl Installer for Copilot {
    fn events(&self) -> Vec<&'static str> {
        EVENTS.into()
    }

    fn project_of<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        file.ancestors().nth(3).filter(|root| root.join(PROJECT_FOLDER).join(HOOKS_FILE) == file)
    }

    fn init(&self, setup: &Setup, scope: Scope) -> Result<()> {
        let (hooks, folder) = (hooks(setup.machine, scope)?, folder(setup.machine, scope));
        project::add(setup, hooks, &folder.join(HOOKS_FILE), &folder.join(SKILL_PATH))
    }

    fn update(&self, setup: &Setup) -> Result<()> {
        self.init(setup, Scope::User)
    }

    fn remove(&self, setup: &Setup, scope: Scope) -> Result<bool> {
        let skill = folder(setup.machine, scope).join(SKILL_PATH);
        project::take_out(setup, hooks(setup.machine, scope)?, &skill)
    }

    fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> Result<bool> {
        let mut scopes = Vec::new();
        for (scope, check) in [(Scope::User, Check::Plugin), (Scope::Project, Check::Project)] {
            let hooks = hooks(machine, scope)?;
            if !hooks.is_present() {
                continue;
            }
            scopes.push(scope);
            let file = folder(machine, scope).join(HOOKS_FILE);
            findings.push(if let Err(problem) = Settings::require_readable(&file) {
                Finding::failed(check, problem)
            } else {
                let flag = scope.flag();
                let fix = tr!("run `{NAME} init --host {HOST}{flag}`");
                project::examine_hooks(check, &hooks, &file, fix)
            });
        }
        let config = folder(machine, Scope::User);
        if !scopes.is_empty() {
            findings.extend(switches::disabled(&config, root(machine)));
        }
        if scopes == [Scope::Project] {
            findings.extend(switches::untrusted(&config, root(machine)));
        }
        Ok(!scopes.is_empty())
    }

    fn has_user_scope(&self, machine: &Machine) -> bool {
        hooks(machine, Scope::User).is_ok_and(|hooks| hooks.is_present())
    }
}
