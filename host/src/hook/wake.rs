//! `hook --wake`: waits after a turn for the user's response to a task, and wakes the agent with it.
//!
//! Claude Code tells the model that such a prompt is not from the user. So where our mod runs, this
//! hook does not wait. The mod asks with `--once`, and sends the response as the user's own message.

use super::place;
use super::trouble::guarded;
use crate::index::Index;
use crate::protocol::Incoming;
use crate::sys::{process, process_token};
use crate::wit::hooks::IdleState;
use crate::{DataDir, Project, Runtime, project};
use anyhow::Result;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

const INTERVAL: Duration = Duration::from_millis(500);
/// When the hook exits with this code, Claude Code starts a turn with the hook's stderr as the
/// prompt.
const WAKE: u8 = 2;

/// An error ends the wait silently, because the ordinary Stop hook of the same turn reports it.
pub(super) fn watch(incoming: &Incoming, once: bool) -> ExitCode {
    match guarded(|| wait(incoming, once)) {
        Ok(Some(text)) if io::stderr().write_all(text.as_bytes()).is_ok() => ExitCode::from(WAKE),
        _ => ExitCode::SUCCESS,
    }
}

fn wait(incoming: &Incoming, once: bool) -> Result<Option<String>> {
    if !incoming.event.harness.attended || !once && incoming.task_pane().is_some() {
        return Ok(None);
    }
    let (session, since) = (&incoming.event.session, project::now());
    let parent = process::parent_id();
    let harness = incoming.harness_pid().and_then(process_token::token);
    let harness_runs = || match &harness {
        Some(token) => process_token::is_alive(token) != Some(false),
        None => process::parent_id() == parent,
    };

    let data = DataDir::from_env()?;
    let index = Index::of(&data);
    let stay = place::follow(&index.stays(session), incoming.project_dir.as_ref(), &incoming.cwd);
    let runtime = Runtime::load(data.for_project(&stay.root))?;
    let marker = index.pause_marker(session, &stay.root);
    let project = Project::new(&runtime, stay.root);
    while harness_runs() && !marker.is_set() {
        match project.idle(session, since)? {
            IdleState::Waiting if !once => std::thread::sleep(INTERVAL),
            IdleState::Wake(text) => return Ok(Some(text)),
            IdleState::Waiting | IdleState::Over => break,
        }
    }
    Ok(None)
}
