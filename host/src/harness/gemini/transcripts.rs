//! Reads the calls in Gemini CLI's transcripts.
//!
//! A message is written again, whole, each time one of its calls gets further. Rows that rewind or
//! compact the conversation are passed over, because the calls were made all the same.

use super::adapter::IN_BACKGROUND;
use super::{Gemini, own_home};
use crate::harness::Host;
use crate::harness::transcripts::{Log, Outcome, Reader, Start, Transcripts, decode, opening, raw};
use crate::sys::fs::read_file;
use crate::wit::types::Action;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Result;
use serde_json::value::RawValue;
use std::path::{Path, PathBuf};

/// An error with one of these is about a call that did not run.
const REFUSALS: [&str; 3] =
    ["Tool execution blocked", "Tool execution denied", "Path not in workspace"];
/// A shell command that failed has a line that begins with one of these.
const FAILURES: [&str; 3] = [r"\nExit Code: ", r"\nSignal: ", r"\nCommand was "];

impl Transcripts for Gemini {
    fn folders(&self) -> Vec<PathBuf> {
        Vec::from_iter(own_home().map(|home| home.join(".gemini/tmp")))
    }

    fn reader(&self, file: &Path) -> Option<Box<dyn Reader>> {
        file.extension().filter(|extension| *extension == "jsonl")?;
        let folder = file.parent()?;
        let chats = folder.ancestors().take(2).find(|each| each.ends_with("chats"))?;
        // A subagent's file is in a folder that is named after its parent's session.
        let parent = folder.file_name().filter(|_| folder != chats);
        let root = read_file(&chats.with_file_name(".project_root"), 8192).ok();
        Some(Box::new(Rows {
            cwd: root.map(|(root, _)| String::from_utf8_lossy(&root).trim().to_owned()),
            parent: parent.map(|name| name.to_string_lossy().into_owned()),
        }))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    session_id: Option<String>,
    #[serde(rename = "type")]
    kind: Option<&'a str>,
    #[serde(default)]
    id: &'a str,
    timestamp: Option<&'a str>,
    content: Option<&'a RawValue>,
    #[serde(default)]
    tool_calls: Vec<ToolCall<'a>>,
}

#[derive(Deserialize)]
struct ToolCall<'a> {
    id: &'a str,
    name: &'a str,
    args: Option<&'a RawValue>,
    #[serde(default)]
    status: &'a str,
    result: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    function_response: Option<IgnoredAny>,
}

struct Rows {
    cwd: Option<String>,
    parent: Option<String>,
}

impl Reader for Rows {
    fn read(&mut self, line: &str, log: &mut Log) -> Result<()> {
        let Some(cwd) = &self.cwd else {
            return Err(serde::de::Error::custom("the project's folder is not known"));
        };
        if log.start.is_none() {
            log.start = Some(Start { folder: cwd.clone(), remote: None });
            log.interval.has_gap |= self.parent.is_some();
        }
        let row: Row = serde_json::from_str(line)?;
        log.set_time(row.timestamp);
        if let Some(own) = row.session_id {
            log.session = self.parent.clone().unwrap_or(own);
        }
        if row.kind == Some("user") {
            let parts: Vec<Part> = decode(row.content).unwrap_or_default();
            if parts.iter().all(|part| part.function_response.is_none()) {
                log.interval.turn = Some(log.now);
            }
        }
        for made in &row.tool_calls {
            // A call's own id is little more than the time.
            let id = format!("{} {}", row.id, made.id);
            let call = match log.find(&id) {
                Some(call) => call,
                None => log.add(Host::Gemini, &id, (made.name, raw(made.args)), cwd)?,
            };
            let result = raw(made.result);
            let said = opening(result.split_once(r#""response":"#).map_or(result, |it| it.1));
            call.outcome = match made.status {
                "success" if call.is_shell() && FAILURES.iter().any(|it| result.contains(it)) => {
                    Outcome::Failed
                }
                "success" => Outcome::Succeeded,
                "error" if REFUSALS.iter().any(|sign| said.contains(sign)) => {
                    Outcome::of_refusal(said)
                }
                "error" => Outcome::Failed,
                "cancelled" if said.contains("User denied") => Outcome::Refused,
                "cancelled" => Outcome::Failed,
                _ => Outcome::Unknown,
            };
            if let Action::Shell(shell) = &mut call.call.action {
                shell.background |= IN_BACKGROUND.iter().any(|sign| said.contains(sign));
            } else {
                let signs = [("Successfully created", false), ("Successfully overwrote", true)];
                call.existed = signs.iter().find(|(sign, _)| said.contains(sign)).map(|it| it.1);
            }
        }
        Ok(())
    }
}
