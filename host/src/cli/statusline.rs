//! `statusline`: a pause and what waits for the user, or nothing.

use super::attention::{Attention, paused_line};
use super::context::{Context, current_folder};
use super::output::print;
use crate::hook::{self, place};
use crate::index::Index;
use crate::path::{AbsolutePath, RealPath};
use crate::{DataDir, roots};
use anyhow::Result;
use serde::Deserialize;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// The part of Claude Code's status-line input that says where the session is.
#[derive(Deserialize)]
struct Input {
    #[serde(default)]
    session_id: String,
    cwd: PathBuf,
    workspace: Option<Workspace>,
}

#[derive(Deserialize)]
struct Workspace {
    project_dir: Option<PathBuf>,
}

pub(super) fn run() -> Result<()> {
    let line = match piped_input() {
        Some(input) => in_session(input)?,
        None => line(roots::for_command(&current_folder()?), Context::at)?,
    };
    if line.is_empty() { Ok(()) } else { print(&line) }
}

fn in_session(Input { session_id, cwd, workspace }: Input) -> Result<String> {
    let index = Index::of(&DataDir::from_env()?);
    let project = workspace.and_then(|workspace| workspace.project_dir).map(AbsolutePath::new);
    let root =
        place::follow(&index.stays(&session_id), project.as_ref(), &AbsolutePath::new(cwd)).root;
    // This pause is kept outside the project because the project's state cannot be used.
    if index.pause_marker(&session_id, &root).is_set() {
        return Ok(paused_line());
    }
    line(root, |root| Context::within(root, &session_id))
}

fn line(root: RealPath, open: impl FnOnce(RealPath) -> Result<Context>) -> Result<String> {
    if !root.join(roots::STATE).exists() {
        return Ok(String::new());
    }
    let context = open(root)?;
    Ok(Attention::of(&context)?.line(&context.status()?.tasks))
}

/// Reads Claude Code's input. Other status lines, such as tmux's, send none.
fn piped_input() -> Option<Input> {
    let mut stdin = Some(io::stdin()).filter(|stdin| !stdin.is_terminal())?;
    let mut input = Vec::new();
    hook::read_event(&mut stdin, &mut input).ok()?;
    serde_json::from_slice(&input).ok()
}
