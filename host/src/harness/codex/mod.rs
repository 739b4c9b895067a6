//! Codex CLI.

mod adapter;
mod installer;
mod instructions;
mod transcripts;
mod trust;
mod trust_records;
mod words;

use super::Harness;
use super::reading::{Reading, Start};
use crate::data_dir::home;
use crate::install::Installer;
use crate::protocol::Adapter;
use std::env;
use std::path::PathBuf;

const HOST: &str = "codex";
const TITLE: &str = "Codex";

pub(super) struct Codex;

impl Harness for Codex {
    fn name(&self) -> &'static str {
        HOST
    }

    fn title(&self) -> &'static str {
        TITLE
    }

    fn agent_variable(&self) -> &'static str {
        "CODEX_THREAD_ID"
    }

    fn session_variable(&self) -> Option<&'static str> {
        Some("CODEX_SESSION_ID")
    }

    fn scratch_folders(&self) -> Vec<PathBuf> {
        let config =
            env::var_os("CODEX_HOME").map(PathBuf::from).or_else(|| Some(home()?.join(".codex")));
        config.iter().map(|config| config.join("memories")).collect()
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
