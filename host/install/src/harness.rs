//! What the commands need from each harness. A new one takes a module and a case in `Host`.

use crate::finding::Finding;
use crate::machine::Machine;
use crate::problem::Result;
use crate::setup::Setup;
use crate::{Scope, claude, codex, gemini};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Host {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

impl Host {
    pub fn harness(self) -> &'static dyn Harness {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Gemini => &gemini::Gemini,
            Self::Opencode => &crate::opencode::OpenCode,
        }
    }
}

/// Each method that changes something must be safe to repeat after it has failed halfway.
pub(crate) trait Harness {
    /// The value of `--host`, and the harness's command.
    fn name(&self) -> &'static str;
    fn title(&self) -> &'static str;
    /// A variable that the harness sets for the commands that its agent runs.
    fn agent_variable(&self) -> &'static str;
    /// The events whose firing `doctor` reports.
    fn events(&self) -> Vec<&'static str>;
    fn init(&self, setup: &Setup, scope: Scope) -> Result<()>;
    /// Refreshes a user-scope installation, without harm to live sessions.
    fn update(&self, setup: &Setup) -> Result<()>;
    /// Returns whether there was anything to remove.
    fn remove(&self, setup: &Setup, scope: Scope) -> Result<bool>;
    /// Adds what `doctor` should say. Returns whether we are installed at either scope.
    fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> Result<bool>;

    /// Whether `init` has been run at user scope, as far as we can tell without asking the harness.
    fn has_user_scope(&self, machine: &Machine) -> bool {
        crate::plugin::folder(machine, self.name()).exists()
    }
}
