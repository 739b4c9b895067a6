//! Reads the calls in Copilot CLI's transcripts. A subagent's calls are in its session's file, and a
//! fork's file begins with a copy of its parent's.

use super::{Copilot, events, sessions_folder, tools};
use crate::harness::Host;
use crate::harness::transcripts::{Log, Outcome, Reader, Start, Transcripts, decode, opening, raw};
use crate::wit::audit::CheckedOut;
use crate::wit::types::Action;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Result;
use serde_json::value::RawValue;
use std::path::{Path, PathBuf};

impl Transcripts for Copilot {
    fn folders(&self) -> Vec<PathBuf> {
        Vec::from_iter(sessions_folder())
    }

    fn reader(&self, file: &Path) -> Option<Box<dyn Reader>> {
        file.ends_with(events::FILE).then(|| Box::new(Rows::default()) as _)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(default)]
    id: &'a str,
    timestamp: Option<&'a str>,
    agent_id: Option<IgnoredAny>,
    data: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Opened {
    session_id: Option<String>,
    context: Option<Place>,
}

#[derive(Deserialize)]
struct Place {
    cwd: String,
    branch: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Started<'a> {
    tool_call_id: String,
    tool_name: &'a str,
    arguments: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ended {
    tool_call_id: String,
    success: bool,
    shell_execution: Option<Exit>,
    error: Option<Failure>,
    #[serde(default)]
    file_edits: Vec<FileEdit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Exit {
    exit_code: Option<i64>,
}

#[derive(Deserialize)]
struct Failure {
    #[serde(default)]
    message: String,
    code: Option<String>,
}

#[derive(Deserialize)]
struct FileEdit {
    kind: String,
}

#[derive(Default)]
struct Rows {
    cwd: String,
    /// The calls that have not ended, each with its row's id. The model's id for a call may repeat.
    running: Vec<(String, String)>,
}

impl Reader for Rows {
    fn read(&mut self, line: &str, log: &mut Log) -> Result<()> {
        let row: Row = serde_json::from_str(line)?;
        log.set_time(row.timestamp);
        match row.kind {
            "session.start" | "session.resume" => {
                let Opened { session_id, context } = decode(row.data)?;
                log.session = session_id.unwrap_or_else(|| log.session.clone());
                context.into_iter().for_each(|place| self.move_to(place, log));
            }
            "session.context_changed" if row.agent_id.is_none() => {
                self.move_to(decode(row.data)?, log);
            }
            "user.message" if row.agent_id.is_none() => log.interval.turn = Some(log.now),
            "tool.execution_start" => {
                let call: Started = decode(row.data)?;
                let tool = tools::name_for_hooks(call.tool_name);
                log.add(Host::Copilot, row.id, (tool, raw(call.arguments)), &self.cwd)?;
                self.running.push((call.tool_call_id, row.id.to_owned()));
            }
            "tool.execution_complete" => self.end(&decode(row.data)?, log),
            _ => {}
        }
        Ok(())
    }
}

impl Rows {
    fn move_to(&mut self, Place { cwd, branch }: Place, log: &mut Log) {
        log.start.get_or_insert_with(|| Start { folder: cwd.clone(), remote: None });
        if let Some(branch) = branch {
            log.interval.branch = Some((CheckedOut { folder: cwd.clone(), branch }, log.now));
        }
        self.cwd = cwd;
    }

    fn end(&mut self, ended: &Ended, log: &mut Log) {
        let at = self.running.iter().rposition(|(id, _)| *id == ended.tool_call_id);
        let Some(call) = at.and_then(|at| log.find(&self.running.remove(at).1)) else { return };
        let exit_code = ended.shell_execution.as_ref().and_then(|exit| exit.exit_code);
        call.outcome = match &ended.error {
            Some(error) if matches!(error.code.as_deref(), Some("denied" | "rejected")) => {
                Outcome::of_refusal(opening(&error.message))
            }
            _ if ended.success && exit_code.is_none_or(|code| code == 0) => Outcome::Succeeded,
            _ => Outcome::Failed,
        };
        if let Action::Shell(shell) = &mut call.call.action {
            shell.background |= ended.success && exit_code.is_none() && call.call.tool == "Bash";
        } else if let [edit] = &ended.file_edits[..] {
            call.existed = Some(edit.kind != "create");
        }
    }
}
