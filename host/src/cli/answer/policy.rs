//! `need.policy` and its ruling as JSON, with the names that they have in `wit/types.wit`.

use crate::DataDir;
use crate::wit::types::{Fact, Level, PolicyRequest, WrittenFile};
use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Request {
    name: String,
    config: String,
    tool: String,
    input: String,
    reads: Vec<String>,
    writes: Vec<Written>,
    removes: Vec<String>,
    commands: Vec<Vec<String>>,
    packages: Vec<String>,
}

#[derive(Deserialize)]
struct Written {
    path: String,
    existed: bool,
    text: Option<String>,
}

/// Runs the policy within the same limits as a hook does. It is an error if there is no ruling.
pub(super) fn ruling(data: &DataDir, question: &str) -> Result<Value> {
    let Request { name, config, tool, input, reads, writes, removes, commands, packages } =
        serde_json::from_str(question)?;
    let written = |Written { path, existed, text }| WrittenFile { path, existed, text };
    let writes = writes.into_iter().map(written).collect();
    let request =
        PolicyRequest { name, config, tool, input, reads, writes, removes, commands, packages };
    let ruling = match crate::policy::judge(data, request) {
        Fact::Ruling(ruling) => ruling,
        Fact::Failed(cause) => bail!(cause),
        _ => bail!("the policy gave no ruling"),
    };
    let level = match ruling.level {
        Level::Pass => "pass",
        Level::Warn => "warn",
        Level::Ask => "ask",
        Level::Deny => "deny",
    };
    Ok(json!({ "level": level, "reason": ruling.reason }))
}
