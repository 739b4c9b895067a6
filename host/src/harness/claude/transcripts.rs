//! Reads the calls in Claude Code's transcripts.
//!
//! A session has one file, and each of its subagents another. A fork's file begins with a copy of
//! its parent's rows.

use super::Claude;
use crate::harness::Host;
use crate::harness::transcripts::{Log, Outcome, Reader, Start, Transcripts, decode, opening, raw};
use crate::wit::audit::CheckedOut;
use crate::wit::types::{Action, Timestamp};
use serde::Deserialize;
use serde_json::Result;
use serde_json::value::RawValue;
use std::path::{Path, PathBuf};

/// `gitBranch` shows a change of branch a second or two late. After this many milliseconds it has.
const BRANCH_LAG: u64 = 5_000;

/// How a result begins if the call did not run, in rows that have no `toolDenialKind`.
const REFUSALS: [&str; 5] = [
    "<tool_use_error>",
    "PreToolUse:",
    "Permission to use ",
    "Claude requested permissions ",
    "The user doesn't want to ",
];

impl Transcripts for Claude {
    fn folders(&self) -> Vec<PathBuf> {
        Vec::from_iter(super::config_folder().map(|config| config.join("projects")))
    }

    fn reader(&self, file: &Path) -> Option<Box<dyn Reader>> {
        (file.extension()? == "jsonl").then(|| Box::new(Rows::default()) as _)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    #[serde(rename = "type")]
    kind: Option<&'a str>,
    timestamp: Option<&'a str>,
    cwd: Option<String>,
    git_branch: Option<String>,
    session_id: Option<String>,
    /// In a copied row, one of these two names the session that it was copied from.
    request_session_id: Option<String>,
    forked_from: Option<Origin>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    tool_denial_kind: Option<&'a RawValue>,
    tool_result_write_kind: Option<&'a str>,
    tool_use_result: Option<&'a RawValue>,
    worktree_session: Option<Worktree>,
    message: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    session_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Worktree {
    worktree_path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: &'a RawValue,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    id: Option<&'a str>,
    name: Option<&'a str>,
    input: Option<&'a RawValue>,
    tool_use_id: Option<&'a str>,
    is_error: Option<bool>,
    content: Option<&'a RawValue>,
}

#[derive(Default)]
struct Rows {
    branch: Option<String>,
    /// When the latest call ended, unless another has been made since.
    idle_since: Option<Timestamp>,
}

impl Reader for Rows {
    fn read(&mut self, line: &str, log: &mut Log) -> Result<()> {
        let row: Row = serde_json::from_str(line)?;
        log.worktrees.extend(row.worktree_session.iter().flat_map(|it| it.worktree_path.clone()));
        let (Some(role @ ("user" | "assistant")), Some(cwd)) = (row.kind, &row.cwd) else {
            return Ok(());
        };
        log.set_time(row.timestamp);
        if log.start.is_none() {
            log.start = Some(Start { folder: cwd.clone(), remote: None });
            log.interval.has_gap |= row.is_sidechain == Some(true);
        }
        let Message { content } = decode(row.message)?;
        let blocks: Vec<Block> =
            if content.get().starts_with('[') { decode(Some(content))? } else { Vec::new() };
        let is_prompt = role == "user"
            && blocks.iter().all(|block| block.kind != "tool_result")
            && row.is_meta.or(row.is_compact_summary) != Some(true);
        if is_prompt {
            log.interval.turn = Some(log.now);
        }
        for block in &blocks {
            match (block.kind, block.id, block.name) {
                ("tool_use", Some(id), Some(tool)) => {
                    self.note_branch(&row, cwd, log);
                    let copied = row.forked_from.as_ref().and_then(|it| it.session_id.as_ref());
                    let session = row.request_session_id.as_ref().or(copied);
                    log.session = session.or(row.session_id.as_ref()).cloned().unwrap_or_default();
                    log.add(Host::Claude, id, (tool, raw(block.input)), cwd)?;
                }
                ("tool_result", ..) => {
                    self.idle_since = Some(log.now);
                    note_result(&row, block, log);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Rows {
    fn note_branch(&mut self, row: &Row, cwd: &str, log: &mut Log) {
        let has_caught_up = self.idle_since.take().is_some_and(|end| log.now >= end + BRANCH_LAG);
        // The rows of a subagent that has a worktree of its own name its parent's branch.
        let is_parents = row.is_sidechain == Some(true) && cwd.contains("/.claude/worktrees/");
        if let Some(branch) = row.git_branch.as_ref().filter(|name| !name.is_empty() && !is_parents)
            && (has_caught_up || self.branch != row.git_branch)
        {
            self.branch = Some(branch.clone());
            let known = CheckedOut { folder: cwd.to_owned(), branch: branch.clone() };
            log.interval.branch = Some((known, log.now));
        }
    }
}

fn note_result(row: &Row, result: &Block, log: &mut Log) {
    let Some(call) = result.tool_use_id.and_then(|id| log.find(id)) else { return };
    let said = opening(raw(result.content)).trim_start_matches('"');
    let was_refused =
        row.tool_denial_kind.is_some() || REFUSALS.iter().any(|start| said.starts_with(start));
    call.outcome = match result.is_error {
        Some(true) if was_refused => Outcome::of_refusal(said),
        Some(true) => Outcome::Failed,
        _ => Outcome::Succeeded,
    };
    // A timeout or the user can also move a command to the background.
    if let Action::Shell(shell) = &mut call.call.action {
        shell.background |= raw(row.tool_use_result).contains(r#""backgroundTaskId":"#);
    }
    if let (Action::Write(_) | Action::Edit(_), Some(kind)) =
        (&call.call.action, row.tool_result_write_kind)
    {
        call.existed = Some(kind != "create");
    }
}
