//! Gemini CLI.

mod adapter;
mod installer;
mod instructions;
mod last_message;
mod transcripts;
mod words;

use super::Harness;
use super::reading::{Reading, Start};
use crate::data_dir::home;
use crate::install::Installer;
use crate::protocol::Adapter;
use std::path::PathBuf;
const HOST: &str = "gemini";
const TITLE: &str = "Gemini CLI";

pub(super) struct Gemini;

impl Harness for Gemini {
    fn name(&self) -> &'static str {
        HOST
    }

    fn title(&self) -> &'static str {
        TITLE
    }

    fn agent_variable(&self) -> &'static str {
        "GEMINI_CLI"
    }

    fn scratch_folders(&self) -> Vec<PathBuf> {
        home().iter().map(|home| home.join(".gemini/tmp")).collect()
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
