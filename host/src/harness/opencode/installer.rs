//! Installs into OpenCode, which loads each script in `plugins/`, but none in a folder below it.

use super::embedded::{Layout, carried};
use super::{HOST, OpenCode};
use crate::install::finding::Finding;
use crate::install::machine::Machine;
use crate::install::plugin::SKILL_PATH;
use crate::install::problem::Result;
use crate::install::setup::Setup;
use crate::install::{Installer, Scope};
use std::path::PathBuf;

const LAYOUT: Layout = Layout {
    host: HOST,
    config,
    folder: "plugins/intent-review",
    scripts: carried!["src/opencode/index.js", "src/opencode/sessions.js", "src/opencode/wire.js"],
    retired: &["src/index.js", "src/sessions.js", "src/wire.js"],
    skill: SKILL_PATH,
    entry: (
        "plugins/intent-review.js",
        b"export { default } from \"./intent-review/src/opencode/index.js\";\n",
    ),
};

impl Installer for OpenCode {
    fn events(&self) -> Vec<&'static str> {
        vec!["message", "before-call", "after-call", "model-request", "stop"]
    }

    fn init(&self, setup: &Setup, scope: Scope) -> Result<()> {
        LAYOUT.init(setup, scope)
    }

    fn update(&self, setup: &Setup) -> Result<()> {
        LAYOUT.init(setup, Scope::User)
    }

    fn remove(&self, setup: &Setup, scope: Scope) -> Result<bool> {
        LAYOUT.remove(setup, scope)
    }

    fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> Result<bool> {
        LAYOUT.examine(machine, findings)
    }

    fn has_user_scope(&self, machine: &Machine) -> bool {
        LAYOUT.is_installed(machine, Scope::User)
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
