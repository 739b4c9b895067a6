//! The tools that each harness's installer is built from. Nothing here knows a harness by name.

pub(crate) mod edit;
pub(crate) mod finding;
pub(crate) mod hooks;
pub(crate) mod machine;
pub(crate) mod plugin;
pub(crate) mod problem;
pub(crate) mod program;
pub(crate) mod project;
pub(crate) mod settings;
pub(crate) mod setup;

use crate::path::RealPath;
use finding::Finding;
use machine::Machine;
use problem::Result;
use setup::Setup;
use std::path::Path;

/// Where hooks are registered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Scope {
    /// A plugin in the harness, for all your projects
    #[default]
    User,
    /// Hooks in the settings file of one project
    Project,
}

impl Scope {
    /// What a command needs at its end to act on this scope.
    pub fn flag(self) -> &'static str {
        match self {
            Self::User => "",
            Self::Project => " --scope project",
        }
    }
}

/// What `init`, `update`, `remove` and `doctor` do for one harness.
///
/// A method that changes something must be safe to run again after it has failed halfway.
pub(crate) trait Installer {
    /// The events that we subscribe to. `doctor` reports when each of them last fired.
    fn events(&self) -> Vec<&'static str>;

    /// The project that `file` belongs to, if `init` edits such a file and it is not in `.NAME/`.
    fn project_of<'a>(&self, _file: &'a Path) -> Option<&'a Path> {
        None
    }

    /// Installs intent-review at `scope`.
    fn init(&self, setup: &Setup, scope: Scope) -> Result<()>;

    /// Refreshes a user-scope installation without disturbing the sessions that are running.
    fn update(&self, setup: &Setup) -> Result<()>;

    /// Uninstalls intent-review at `scope`, and returns whether there was anything to remove.
    fn remove(&self, setup: &Setup, scope: Scope) -> Result<bool>;

    /// Deletes what the harness still keeps of ours after `remove`, at `scope` and for these projects.
    fn purge(&self, _setup: &Setup, _scope: Scope, _projects: &[RealPath]) -> Result<()> {
        Ok(())
    }

    /// Adds what `doctor` should say, and returns whether we are installed at either scope.
    fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> Result<bool>;

    /// Whether `init` has been run at user scope. This must not start the harness.
    fn has_user_scope(&self, machine: &Machine) -> bool;
}
