//! `statusline`: the number of open tasks, or nothing.

use super::context::{Context, current_folder};
use super::output::print;
use crate::hook::{self, place};
use crate::index::Index;
use crate::path::AbsolutePath;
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
    let root = match piped_input() {
        Some(Input { session_id, cwd, workspace }) => {
            let known = Index::of(&DataDir::from_env()?).stays(&session_id);
            place::follow(
                &known,
                workspace
                    .and_then(|workspace| workspace.project_dir)
                    .map(AbsolutePath::new)
                    .as_ref(),
                &AbsolutePath::new(cwd),
            )
            .root
        }
        None => roots::for_command(&current_folder()?),
    };
    if !root.join(roots::STATE).exists() {
        return Ok(());
    }
    match Context::at(root)?.status()?.tasks.iter().filter(|task| task.response.is_none()).count() {
        0 => Ok(()),
        1 => print("1 task for you"),
        count => print(&format!("{count} tasks for you")),
    }
}

/// Reads Claude Code's input. Other status lines, such as tmux's, send none.
fn piped_input() -> Option<Input> {
    let mut stdin = Some(io::stdin()).filter(|stdin| !stdin.is_terminal())?;
    let mut input = Vec::new();
    hook::read_event(&mut stdin, &mut input).ok()?;
    serde_json::from_slice(&input).ok()
}
