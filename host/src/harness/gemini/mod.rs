//! Gemini CLI.

mod adapter;
mod installer;
mod instructions;
mod last_message;
mod paths;
mod plans;
mod transcripts;
mod words;

use super::reading::{Reading, Start};
use super::{Harness, scratch};
use crate::data_dir::home;
use crate::install::Installer;
use crate::protocol::{Adapter, Incoming};
use std::env;
use std::path::{Path, PathBuf};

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
        // The second is used inside the macOS sandbox, and the third is the memory of all projects.
        let places = [".gemini/tmp", ".cache/.gemini/tmp", ".gemini/GEMINI.md"];
        own_home().iter().flat_map(|home| places.map(|place| home.join(place))).collect()
    }

    fn has_moved_notes_to(&self, file: &Path, start: &Path, incoming: &Incoming) -> bool {
        let folders = [start.to_owned()].into_iter().chain(own_home());
        let files: Vec<_> = folders.map(|folder| folder.join(".gemini/settings.json")).collect();
        scratch::setting(&files, "/general/plan/directory")
            .is_some_and(|folder| scratch::is_plan_in(&folder, file, start))
            && incoming.transcript.as_deref().is_some_and(plans::is_on)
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

/// The folder that holds `.gemini`.
fn own_home() -> Option<PathBuf> {
    env::var_os("GEMINI_CLI_HOME").map(PathBuf::from).or_else(home)
}
