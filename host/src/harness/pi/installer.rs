//! Installs into pi, which loads the `index.js` of each folder in `extensions/`.

use super::{HOST, MOVED, Pi, trust, user_folder};
use crate::harness::opencode::embedded::{Layout, carried};
use crate::install::finding::{Check, Finding};
use crate::install::machine::Machine;
use crate::install::problem::Result;
use crate::install::setup::Setup;
use crate::install::{Installer, Scope};
use intent_review_words::phrase;
use std::path::PathBuf;

const LAYOUT: Layout = Layout {
    host: HOST,
    config,
    folder: "extensions/intent-review",
    scripts: carried![
        "src/pi/index.js",
        "src/pi/notes.js",
        "src/pi/queue.js",
        "src/pi/screen.js",
        "src/pi/session.js",
        "src/pi/wire.js",
    ],
    retired: &[],
    // The extension offers the skill itself, because pi would warn of a second copy in `skills/`.
    skill: "extensions/intent-review/skills/intent-review/SKILL.md",
    entry: ("extensions/intent-review/index.js", include_bytes!("../../../../js/pi-entry.js")),
};

/// What is wrong in a folder that pi does not trust, and how to mend it.
fn untrusted() -> (&'static str, &'static str) {
    (
        phrase!("pi does not trust this folder, so it does not load the project's extension"),
        phrase!(
            "start `pi` here and choose to trust the folder, or pass `--approve` to a headless run"
        ),
    )
}

impl Installer for Pi {
    fn events(&self) -> Vec<&'static str> {
        vec!["start", "message", "before-call", "after-call", "model-request", "stop"]
    }

    fn init(&self, setup: &Setup, scope: Scope) -> Result<()> {
        LAYOUT.init(setup, scope)?;
        if scope == Scope::Project && !is_trusted(setup.machine) {
            let (fault, fix) = untrusted();
            setup.note(&format!("{fault}: {fix}"));
        }
        Ok(())
    }

    fn update(&self, setup: &Setup) -> Result<()> {
        LAYOUT.init(setup, Scope::User)
    }

    fn remove(&self, setup: &Setup, scope: Scope) -> Result<bool> {
        LAYOUT.remove(setup, scope)
    }

    fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> Result<bool> {
        let is_installed = LAYOUT.examine(machine, findings)?;
        let is_needed = !self.has_user_scope(machine);
        if is_needed && LAYOUT.is_installed(machine, Scope::Project) && !is_trusted(machine) {
            let (fault, fix) = untrusted();
            findings.push(Finding::warning(Check::Trust, fault, fix));
        }
        Ok(is_installed)
    }

    fn has_user_scope(&self, machine: &Machine) -> bool {
        LAYOUT.is_installed(machine, Scope::User)
    }
}

fn config(machine: &Machine, scope: Scope) -> PathBuf {
    match scope {
        Scope::User => machine.cwd.join(user_folder(&machine.home, machine.var(MOVED))),
        Scope::Project => machine.cwd.join(".pi"),
    }
}

fn is_trusted(machine: &Machine) -> bool {
    trust::is_trusted(&config(machine, Scope::User), &machine.cwd)
}
