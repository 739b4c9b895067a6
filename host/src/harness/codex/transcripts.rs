//! Reads the calls in Codex's transcripts.
//!
//! In direct mode a call has a row as the model made it, and most have an item when they end. In
//! code mode the model's row is JavaScript, so the items are all that says which calls it made.

use super::Codex;
use crate::data_dir::home;
use crate::harness::Host;
use crate::harness::transcripts::{Log, Outcome, Reader, Start, Transcripts, decode, opening, raw};
use crate::wit::audit::CheckedOut;
use crate::wit::types::Timestamp;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Result, json};
use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

const BLOCKED: &str = "blocked by PreToolUse hook: ";
/// The tools of code mode, and the one that types into a running command. No hook sees these.
const UNSEEN: [&str; 3] = ["exec", "wait", "write_stdin"];

impl Transcripts for Codex {
    fn folders(&self) -> Vec<PathBuf> {
        let config =
            env::var_os("CODEX_HOME").map(PathBuf::from).or_else(|| Some(home()?.join(".codex")));
        config.iter().flat_map(|it| [it.join("sessions"), it.join("archived_sessions")]).collect()
    }

    fn reader(&self, file: &Path) -> Option<Box<dyn Reader>> {
        let name = file.file_name()?.to_str()?;
        // A compressed transcript cannot be read, and the user must be told so.
        (name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"))
            .then(|| Box::new(Rows::default()) as _)
    }
}

#[derive(Deserialize)]
struct Row<'a> {
    #[serde(rename = "type")]
    kind: Option<&'a str>,
    timestamp: Option<&'a str>,
    ordinal: Option<u64>,
    payload: Option<&'a RawValue>,
}

/// The payload of `session_meta`. That of `turn_context` has only `cwd`.
#[derive(Deserialize)]
struct Setting {
    cwd: String,
    id: Option<String>,
    /// A subagent has its parent's.
    session_id: Option<String>,
    parent_thread_id: Option<String>,
    forked_from_id: Option<String>,
    subagent_history_start_ordinal: Option<u64>,
    git: Option<Git>,
}

#[derive(Default, Deserialize)]
struct Git {
    branch: Option<String>,
    repository_url: Option<String>,
}

/// The payload of `response_item` or `event_msg`.
#[derive(Deserialize)]
struct Happening<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    call_id: Option<&'a str>,
    name: Option<&'a RawValue>,
    namespace: Option<&'a str>,
    arguments: Option<&'a RawValue>,
    input: Option<&'a RawValue>,
    output: Option<&'a RawValue>,
    item: Option<&'a RawValue>,
    started_at_ms: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Item<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(default)]
    id: &'a str,
    status: Option<&'a str>,
    source: Option<&'a RawValue>,
    exit_code: Option<i64>,
    command: Option<Command>,
    cwd: Option<String>,
    path: Option<String>,
    #[serde(default)]
    changes: BTreeMap<String, Change>,
    server: Option<String>,
    tool: Option<String>,
    arguments: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Change {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default, alias = "unified_diff")]
    content: String,
    move_path: Option<String>,
}

#[derive(Deserialize)]
struct ShellArguments {
    #[serde(alias = "command")]
    cmd: Command,
    workdir: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Command {
    Script(String),
    Words(Vec<String>),
}

#[derive(Default)]
struct Rows {
    cwd: String,
    /// The rows before this one are copies of a parent's, with new times.
    first_own_row: u64,
}

impl Reader for Rows {
    fn read(&mut self, line: &str, log: &mut Log) -> Result<()> {
        let row: Row = serde_json::from_str(line)?;
        if row.ordinal.is_some_and(|ordinal| ordinal < self.first_own_row) {
            return Ok(());
        }
        log.set_time(row.timestamp);
        match row.kind {
            Some("session_meta" | "turn_context") => self.settle(decode(row.payload)?, log),
            Some("response_item" | "event_msg") => self.follow(&decode(row.payload)?, log)?,
            _ => {}
        }
        Ok(())
    }
}

impl Rows {
    fn settle(&mut self, setting: Setting, log: &mut Log) {
        self.cwd = setting.cwd;
        if log.start.is_some() {
            return;
        }
        let (folder, git) = (self.cwd.clone(), setting.git.unwrap_or_default());
        self.first_own_row = setting.subagent_history_start_ordinal.unwrap_or(0);
        log.session = setting.session_id.or(setting.id).unwrap_or_default();
        log.interval.has_gap |= setting.parent_thread_id.or(setting.forked_from_id).is_some();
        log.interval.branch =
            git.branch.map(|branch| (CheckedOut { folder: folder.clone(), branch }, log.now));
        log.start = Some(Start { folder, remote: git.repository_url });
    }

    fn follow(&self, event: &Happening, log: &mut Log) -> Result<()> {
        match (event.kind, event.call_id) {
            ("task_started", _) => log.interval.turn = Some(log.now),
            ("function_call" | "custom_tool_call", Some(id)) => self.add_call(id, event, log)?,
            ("function_call_output" | "custom_tool_call_output", Some(id)) => {
                note_output(id, raw(event.output), log)
            }
            ("item_completed", _) => {
                log.now = event.started_at_ms.unwrap_or(log.now);
                self.note_item(decode(event.item)?, log)?
            }
            _ => {}
        }
        Ok(())
    }

    fn add_call(&self, id: &str, call: &Happening, log: &mut Log) -> Result<()> {
        let name: String = decode(call.name)?;
        let tool = match call.namespace {
            Some(server) if server.starts_with("mcp__") => {
                format!("{}__{name}", server.trim_end_matches("__"))
            }
            None | Some("functions") => name,
            Some(namespace) => format!("{namespace}{name}"),
        };
        if UNSEEN.contains(&&*tool) {
            return Ok(());
        }
        let mut cwd = PathBuf::from(&self.cwd);
        let mut input: String = match call.input {
            Some(text) => format!(r#"{{"command":{text}}}"#),
            None => decode(call.arguments)?,
        };
        let is_shell = matches!(&*tool, "exec_command" | "shell_command" | "shell");
        if is_shell && let Ok(ShellArguments { cmd, workdir }) = serde_json::from_str(&input) {
            cwd.extend(workdir);
            input = cmd.as_input();
        }
        let tool = if is_shell { "Bash" } else { &tool };
        // Arguments that are not JSON are the model's mistake, and Codex runs nothing.
        let _ = log.add(Host::Codex, id, (tool, &input), &cwd.to_string_lossy());
        Ok(())
    }

    fn note_item(&self, item: Item, log: &mut Log) -> Result<()> {
        let outcome = match (item.kind, item.status, item.exit_code) {
            (_, Some("declined"), _) | ("CommandExecution", Some("failed"), None) => {
                Outcome::Refused
            }
            (_, Some("failed"), _) => Outcome::Failed,
            _ => Outcome::Succeeded,
        };
        let added = item.changes.values().filter(|change| change.kind == "add").count();
        let existed = (item.kind == "FileChange" && (added == 0 || added == item.changes.len()))
            .then_some(added == 0);
        let call = match log.find(item.id) {
            Some(call) => call,
            None => {
                let Some((tool, input)) = item.as_call() else { return Ok(()) };
                let cwd = item.cwd.as_deref().map_or_else(|| self.cwd.clone(), path_of);
                log.add(Host::Codex, item.id, (&tool, &input), &cwd)?
            }
        };
        (call.outcome, call.existed) = (outcome, existed);
        Ok(())
    }
}

/// Takes in the output of a call that had no item, or whose item is yet to come.
fn note_output(id: &str, output: &str, log: &mut Log) {
    let said = opening(output);
    let Some(call) = log.find(id).filter(|call| call.outcome == Outcome::Unknown) else {
        if said.contains("Script failed") && output.contains(BLOCKED) {
            log.unrecorded.push(log.now);
        }
        return;
    };
    let (header, has_output) = said.split_once("Output:").map_or((said, false), |it| (it.0, true));
    let exit_code = ["exited with code ", "Exit code: "]
        .iter()
        .find_map(|label| Some(header.split_once(label)?.1));
    call.outcome = match exit_code {
        _ if header.contains(BLOCKED) => Outcome::of_refusal(said),
        Some(code) if code.starts_with('0') => Outcome::Succeeded,
        Some(_) => Outcome::Failed,
        None if header.contains("Process running") => Outcome::Unknown,
        None if header.contains("ejected") => Outcome::Refused,
        None if call.is_shell() && !has_output => Outcome::Unknown,
        None if header.contains("failed") || header.contains("unable to") => Outcome::Failed,
        None => Outcome::Succeeded,
    };
}

impl Item<'_> {
    /// The tool's name and its input, as a hook gets them.
    fn as_call(&self) -> Option<(String, String)> {
        let is_the_models =
            !matches!(raw(self.source), r#""user_shell""# | r#""unified_exec_interaction""#);
        Some(match self.kind {
            "CommandExecution" if is_the_models => {
                ("Bash".into(), self.command.as_ref()?.as_input())
            }
            "FileChange" => ("apply_patch".into(), json!({"command": self.patch()}).to_string()),
            "ImageView" => {
                ("view_image".into(), json!({"path": path_of(self.path.as_ref()?)}).to_string())
            }
            "McpToolCall" => {
                let tool = format!("mcp__{}__{}", self.server.as_ref()?, self.tool.as_ref()?);
                (tool, raw(self.arguments).to_owned())
            }
            _ => return None,
        })
    }

    /// A patch that makes the item's changes.
    fn patch(&self) -> String {
        let mut patch = "*** Begin Patch\n".to_owned();
        for (path, Change { kind, content, move_path }) in &self.changes {
            match kind.as_str() {
                "add" => {
                    patch += &format!("*** Add File: {path}\n");
                    patch.extend(content.lines().flat_map(|line| ["+", line, "\n"]));
                }
                "delete" => patch += &format!("*** Delete File: {path}\n"),
                _ => {
                    patch += &format!("*** Update File: {path}\n");
                    patch.extend(move_path.iter().map(|to| format!("*** Move to: {to}\n")));
                    patch.extend(content.lines().flat_map(|line| [line, "\n"]));
                }
            }
        }
        patch + "*** End Patch\n"
    }
}

impl Command {
    fn as_input(&self) -> String {
        let command = match self {
            Self::Script(script) => script.clone(),
            Self::Words(words) => match &words[..] {
                [_shell, flag, script] if flag == "-c" || flag == "-lc" => script.clone(),
                _ => shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default(),
            },
        };
        json!({"command": command}).to_string()
    }
}

/// An item gives most paths as `file:` URLs.
fn path_of(place: &str) -> String {
    match place.strip_prefix("file://") {
        Some(path) => percent_decode_str(path).decode_utf8_lossy().into_owned(),
        None => place.to_owned(),
    }
}
