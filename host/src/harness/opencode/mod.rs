//! OpenCode. It has no adapter here, because its plugin (`opencode/`) runs the component by itself.

mod installer;
mod instructions;

use super::Harness;
use super::reading::{Reading, Start};
use crate::install::Installer;
use crate::protocol::Adapter;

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
