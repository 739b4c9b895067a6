//! Claude Code.

mod adapter;
mod installer;
mod instructions;
mod lookalikes;
mod settings;
mod status_line;
mod transcripts;
mod words;

use super::Harness;
use super::reading::{Reading, Start};
use crate::data_dir::home;
use crate::install::Installer;
use crate::protocol::Adapter;
use std::env;
use std::path::PathBuf;

const HOST: &str = "claude";
const TITLE: &str = "Claude Code";

pub(super) struct Claude;

impl Harness for Claude {
    fn name(&self) -> &'static str {
        HOST
    }

    fn title(&self) -> &'static str {
        TITLE
    }

    fn agent_variable(&self) -> &'static str {
        "CLAUDE_CODE_SESSION_ID"
    }

    fn session_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_CODE_SESSION_ID")
    }

    fn scratch_folders(&self) -> Vec<PathBuf> {
        let config = env::var_os("CLAUDE_CONFIG_DIR")
            .map(PathBuf::from)
            .or_else(|| Some(home()?.join(".claude")));
        config.iter().flat_map(|config| [config.join("plans"), config.join("projects")]).collect()
    }

    fn adapter(&self) -> Option<&dyn Adapter> {
        Some(self)
    }

    fn transcripts(&self) -> Option<&dyn super::transcripts::Transcripts> {
        Some(self)
    }

    fn installer(&self) -> &dyn Installer {
        self
    }

    fn instructions(&self, start: &Start) -> Reading {
        instructions::reading(start)
    }
}
