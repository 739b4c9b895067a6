//! intent-review in a Rust program. Decides events given as JSON lines (see conformance/README.md):
//!
//! ```sh
//! ./x cargo run --release --example lines -- PROJECT
//! ```

use anyhow::{Context, Result, bail};
use intent_review::wit::hooks::{
    CallResult, Decision, Event, EventKind, Harness, Message, Origin, StartKind,
};
use intent_review::wit::types::{Action, Call, FileWrite, ShellCommand};
use intent_review::{DataDir, Runtime};
use serde_json::{Value, json};

fn event_kind(line: &Value, cwd: &str) -> Result<EventKind> {
    let text = |key| line.get(key).and_then(Value::as_str).map(String::from);
    let call = |tool: &str, action| {
        let call = Call { id: None, tool: tool.into(), cwd: cwd.into(), action };
        match line.get("succeeded").map(Value::as_bool) {
            Some(succeeded) => EventKind::AfterCall(CallResult { call, succeeded }),
            None => EventKind::BeforeCall(call),
        }
    };
    Ok(if let Some(kind) = text("start") {
        EventKind::Start(match kind.as_str() {
            "fresh" => StartKind::Fresh,
            "resumed" => StartKind::Resumed,
            "compacted" => StartKind::Compacted,
            "cleared" => StartKind::Cleared,
            "forked" => StartKind::Forked,
            _ => bail!("not a kind of start: {kind}"),
        })
    } else if let Some(text) = text("message") {
        EventKind::Message(Message { text, origin: Origin::Typed, turn: None, question: None })
    } else if let Some(command) = text("shell") {
        call("shell", Action::Shell(ShellCommand { command, background: false }))
    } else if let Some(path) = text("read") {
        call("read", Action::Read(path))
    } else if let Some((path, text)) = text("write").zip(text("text")) {
        call("write", Action::Write(FileWrite { path, text }))
    } else {
        EventKind::Stop(line["stop"].as_bool().with_context(|| format!("not an event: {line}"))?)
    })
}

fn main() -> Result<()> {
    // The library carries the component, sandboxes it and answers its questions.
    let runtime = Runtime::load(DataDir::from_env()?)?;
    let project = runtime.open(std::env::args_os().nth(1).context("usage: lines PROJECT")?)?;
    let harness = Harness {
        name: "rust".into(),
        attended: true,
        can_ask: false,
        reports_batches: false,
        scratch_folders: vec![],
        home: std::env::home_dir().map(|home| home.to_string_lossy().into()),
    };
    for line in std::io::stdin().lines() {
        let line: Value = serde_json::from_str(&line?)?;
        let verdict = project.decide(&Event {
            session: line["session"].as_str().context("an event needs a session")?.into(),
            agent: line["agent"].as_str().map(String::from),
            harness: harness.clone(),
            room: 1_000_000,
            planning: false,
            kind: event_kind(&line, &project.root().to_string_lossy())?,
        })?;
        let (decision, text) = match verdict.decision {
            Decision::Pass => ("pass", None),
            Decision::Deny(text) => ("deny", Some(text)),
            Decision::Ask(text) => ("ask", Some(text)),
            Decision::Substitute(text) => ("substitute", Some(text)),
            Decision::KeepGoing(text) => ("keep-going", Some(text)),
            Decision::Withhold(text) => ("withhold", Some(text)),
        };
        let (context, notice) = (verdict.context, verdict.notice);
        println!(
            "{}",
            json!({ "decision": decision, "text": text, "context": context, "notice": notice })
        );
    }
    Ok(())
}
