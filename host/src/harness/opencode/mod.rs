//! OpenCode. It has no adapter here, because its plugin (`js/src/opencode/`) runs the component by itself.

#[path = "../embedded.rs"]
pub(super) mod embedded;
mod installer;
mod instructions;

use super::Harness;
use super::reading::{Reading, Start};
use crate::data_dir::home;
use crate::install::Installer;
use crate::protocol::Adapter;
use std::env;
use std::path::PathBuf;

const HOST: &str = "opencode";
const TITLE: &str = "OpenCode";

pub(super) struct OpenCode;

impl Harness for OpenCode {
    fn name(&self) -> &'static str {
        HOST
    }

    fn title(&self) -> &'static str {
        TITLE
    }

    fn agent_variable(&self) -> &'static str {
        "OPENCODE"
    }

    /// The plugin has the same list, in `js/src/opencode/index.js`.
    fn scratch_folders(&self) -> Vec<PathBuf> {
        let moved = env::var_os("XDG_DATA_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
        let data = moved.or_else(|| Some(home()?.join(".local/share")));
        data.iter().map(|data| data.join("opencode/plans")).collect()
    }

    fn scratch_in_project(&self) -> &'static [&'static str] {
        &[".opencode/plans"]
    }

    fn adapter(&self) -> Option<&dyn Adapter> {
        None
    }

    fn installer(&self) -> &dyn Installer {
        self
    }

    fn instructions(&self, start: &Start) -> Reading {
        instructions::reading(start)
    }
}
