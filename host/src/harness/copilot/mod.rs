//! GitHub Copilot CLI.

mod adapter;
mod events;
mod installer;
mod instructions;
mod steering;
mod switches;
mod tools;
mod transcripts;
mod words;

use super::Harness;
use super::reading::{Reading, Start};
use crate::data_dir::home;
use crate::install::Installer;
use crate::protocol::Adapter;
use std::env;
use std::path::PathBuf;

pub(super) const HOST: &str = "copilot";
pub(super) const TITLE: &str = "Copilot CLI";

/// Our file of hooks, in the user's folder or in a repository's `.github`.
const HOOKS_FILE: &str = "hooks/intent-review.json";
const PROJECT_FOLDER: &str = ".github";

pub(super) struct Copilot;

impl Harness for Copilot {
    fn name(&self) -> &'static str {
        HOST
    }

    fn title(&self) -> &'static str {
        TITLE
    }

    fn agent_variable(&self) -> &'static str {
        "COPILOT_AGENT_SESSION_ID"
    }

    fn session_variable(&self) -> Option<&'static str> {
        Some("COPILOT_AGENT_SESSION_ID")
    }

    fn scratch_folders(&self) -> Vec<PathBuf> {
        Vec::from_iter(sessions_folder())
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

/// Whether Copilot CLI has started this hook.
pub(super) fn is_the_sender() -> bool {
    env::var_os("COPILOT_CLI").is_some()
}

/// Whether the Copilot CLI that started this hook also has hooks of ours that are meant for it.
pub(super) fn has_own_hooks() -> bool {
    let project =
        env::var_os("COPILOT_PROJECT_DIR").map(|root| PathBuf::from(root).join(PROJECT_FOLDER));
    config_folder().into_iter().chain(project).any(|folder| folder.join(HOOKS_FILE).is_file())
}

fn config_folder() -> Option<PathBuf> {
    let moved = env::var_os("COPILOT_HOME").filter(|folder| !folder.is_empty());
    moved.map(PathBuf::from).or_else(|| Some(home()?.join(".copilot")))
}

/// Each session has a folder here, with its transcript, its plan and the agent's notes.
fn sessions_folder() -> Option<PathBuf> {
    Some(config_folder()?.join("session-state"))
}
