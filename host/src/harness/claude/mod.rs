//! Claude Code.

mod adapter;
mod installer;
mod instructions;
mod lookalikes;
mod settings;
mod status_line;
mod switches;
mod transcripts;
mod words;

use super::reading::{Reading, Start};
use super::{Harness, scratch};
use crate::data_dir::home;
use crate::install::Installer;
use crate::protocol::{Adapter, Incoming};
use std::env;
use std::path::{Path, PathBuf};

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
        let variable = |name| env::var_os(name).map(PathBuf::from);
        let stores = [config_folder(), variable("CLAUDE_CODE_REMOTE_MEMORY_DIR")];
        let in_stores = stores
            .into_iter()
            .flatten()
            .flat_map(|store| ["plans", "projects", "agent-memory"].map(|name| store.join(name)));
        let moved = ["CLAUDE_COWORK_MEMORY_PATH_OVERRIDE", "CLAUDE_CODE_TMPDIR"];
        in_stores.chain(moved.into_iter().filter_map(variable)).collect()
    }

    fn scratch_in_project(&self) -> &'static [&'static str] {
        &[".claude/agent-memory", ".claude/agent-memory-local"]
    }

    fn has_moved_notes_to(&self, file: &Path, start: &Path, incoming: &Incoming) -> bool {
        let planning = incoming.event.planning;
        let (local, shared) =
            (settings::local_settings(start), start.join(".claude/settings.json"));
        let user = config_folder().map(|config| config.join("settings.json"));
        // Claude Code does not let a project's shared settings move the memory.
        let private = Vec::from_iter([local.clone()].into_iter().chain(user.clone()));
        let memory = scratch::setting(&private, "/autoMemoryDirectory").and_then(|folder| {
            folder
                .strip_prefix("~/")
                .map_or(Some(PathBuf::from(&folder)), |it| Some(home()?.join(it)))
        });
        let is_plan = || {
            let files = Vec::from_iter([local, shared].into_iter().chain(user));
            scratch::setting(&files, "/plansDirectory")
                .is_some_and(|folder| scratch::is_plan_in(&folder, file, start))
        };
        memory.is_some_and(|folder| file.starts_with(&folder) && !start.starts_with(&folder))
            || planning && is_plan()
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

fn config_folder() -> Option<PathBuf> {
    env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from).or_else(|| Some(home()?.join(".claude")))
}
