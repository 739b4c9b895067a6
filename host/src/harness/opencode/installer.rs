//! Installs into OpenCode. Our plugin is JavaScript, and runs the component inside OpenCode's own
//! process.
//!
//! OpenCode loads each script in `plugins/`, but none in a folder below it, so there are no settings to edit.

use super::OpenCode;
use crate::NAME;
use crate::install::finding::{Check, Finding};
use crate::install::machine::{Machine, finish};
use crate::install::plugin::{SKILL, SKILL_PATH};
use crate::install::problem::{Problem, Result};
use crate::install::setup::{self, Setup};
use crate::install::{Installer, Scope};
use crate::sys::fs::Mode;
use std::fs;
use std::path::{Path, PathBuf};

const FOLDER: &str = "plugins/intent-review";
const COMPONENT: &str = "plugins/intent-review/intent-review.wasm";
const ENTRY: &str = "plugins/intent-review.js";

macro_rules! carried {
    ($name:literal) => {
        (
            concat!("plugins/intent-review/", $name),
            include_bytes!(concat!("../../../../opencode/", $name)),
        )
    };
}

/// The entry script is written last, so that OpenCode never loads half a plugin.
const FILES: &[(&str, &[u8])] = &[
    carried!("generated/review.js"),
    carried!("generated/review.core2.wasm"),
    carried!("generated/review.core3.wasm"),
    carried!("src/component.js"),
    carried!("src/facts.js"),
    carried!("src/filesystem.js"),
    carried!("src/index.js"),
    carried!("src/program.js"),
    carried!("src/project.js"),
    carried!("src/sessions.js"),
    carried!("src/wire.js"),
    (SKILL_PATH, SKILL.as_bytes()),
    (ENTRY, b"export { default } from \"./intent-review/src/index.js\";\n"),
];

impl Installer for OpenCode {
    fn events(&self) -> Vec<&'static str> {
        vec!["message", "before-call", "after-call", "model-request", "stop"]
    }

    fn init(&self, setup: &Setup, scope: Scope) -> Result<()> {
        // The plugin needs the program for its snapshots, and the user needs it for commands.
        let program = setup.program()?;
        let config = config(setup.machine, scope);
        setup.step(&format!("write the plugin and the skill to {}", config.display()), || {
            let component = export(setup.machine, program)?;
            let mut files =
                [(COMPONENT, component.as_slice())].into_iter().chain(FILES.iter().copied());
            files.try_for_each(|(path, bytes)| {
                setup::write(&config.join(path), bytes, Mode::ORDINARY)
            })
        })
    }

    fn update(&self, setup: &Setup) -> Result<()> {
        self.init(setup, Scope::User)
    }

    fn remove(&self, setup: &Setup, scope: Scope) -> Result<bool> {
        let config = config(setup.machine, scope);
        let mut ours = [ENTRY, SKILL_PATH, FOLDER].map(|path| config.join(path)).to_vec();
        ours.retain(|path| path.exists() && !setup.spares(path));
        for path in &ours {
            setup.step(&format!("delete {}", path.display()), || {
                setup::erase(path)?;
                // Only an empty folder can be removed, so whatever else is there stays.
                let mut above =
                    path.ancestors().skip(1).take_while(|folder| folder.starts_with(&config));
                above.try_for_each(fs::remove_dir).ok();
                Ok(())
            })?;
        }
        Ok(!ours.is_empty())
    }

    fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> Result<bool> {
        let before = findings.len();
        for (scope, check, flag) in
            [(Scope::User, Check::Plugin, ""), (Scope::Project, Check::Project, " --scope project")]
        {
            let config = config(machine, scope);
            if !config.join(ENTRY).exists() {
                continue;
            }
            let holds = |(path, bytes): &(&str, &[u8])| {
                fs::read(config.join(path)).is_ok_and(|found| found == *bytes)
            };
            let current =
                FILES.iter().all(holds) && holds(&(COMPONENT, &export(machine, &machine.program)?));
            let place = config.display();
            findings.push(if current {
                Finding::ok(check, format!("installed in {place}"))
            } else {
                let fix = format!("run `{NAME} init --host opencode{flag}`");
                Finding::warning(
                    check,
                    format!("the plugin in {place} is damaged or from another version"),
                    fix,
                )
            });
        }
        Ok(findings.len() > before)
    }

    fn has_user_scope(&self, machine: &Machine) -> bool {
        config(machine, Scope::User).join(ENTRY).exists()
    }
}

fn config(machine: &Machine, scope: Scope) -> PathBuf {
    match scope {
        Scope::User => machine
            .var("XDG_CONFIG_HOME")
            .map_or(machine.home.join(".config"), Into::into)
            .join("opencode"),
        Scope::Project => machine.cwd.join(".opencode"),
    }
}

/// The component that `program` carries.
fn export(machine: &Machine, program: &Path) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir().map_err(Problem::file("write to", &std::env::temp_dir()))?;
    finish(
        machine.command(&program.to_string_lossy(), &["component", "export"])?.arg(scratch.path()),
    )?;
    let file = scratch.path().join("intent-review.wasm");
    fs::read(&file).map_err(Problem::file("read", &file))
}
