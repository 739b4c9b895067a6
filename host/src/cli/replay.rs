//! `replay`: what given rules would have done to recorded sessions.

use super::output::{Failure, print, print_json};
use super::text;
use crate::harness::{self, Host};
use crate::protocol::Incoming;
use crate::terms;
use crate::wit::commands::{Command, NewConstraint, Trial};
use crate::wit::hooks::{Event, EventKind, StartKind};
use crate::wit::types::{Action, Call, Level, Ruling};
use crate::{Project, Runtime, hook, roots};
use anyhow::{Context, Result, ensure};
use clap::Args;
use intent_review_words::{phrase, tr};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

const SHOWN_CHARACTERS: usize = 200;

#[derive(Args)]
pub(super) struct Replay {
    /// A file of hook events as the harness sent them, one on each line. Use - for stdin
    file: PathBuf,
    /// The harness that sent them
    #[arg(long, default_value = "claude", value_parser = Host::parser_with_hooks())]
    host: Host,
    /// A rule to try, such as '{"kind":"policy","name":"append-only"}'. You can repeat this option
    #[arg(long = "rule", value_name = "JSON", required = true)]
    rules: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

struct Objection {
    line: usize,
    call: Call,
    ruling: Ruling,
}

pub(super) fn run(replay: Replay) -> Result<()> {
    let unreadable = |line: Option<usize>| {
        let hint = tr!(
            "give the JSON that {} sends to hooks, one event on each line, or another --host",
            replay.host.name()
        );
        let file = replay.file.display();
        match line {
            Some(line) => Failure::new(tr!("cannot replay {file}, line {line}"), hint),
            None => Failure::new(tr!("cannot replay {file}"), hint),
        }
    };
    let mut input = open(&replay.file).with_context(|| unreadable(None))?;
    let scratch = tempfile::tempdir()?;
    let runtime = scratch_runtime(scratch.path())?;
    let mut sessions = HashMap::new();
    let (mut calls, mut objections) = (0, Vec::new());
    for line in 1.. {
        let Some(payload) = read_line(&mut input).with_context(|| unreadable(Some(line)))? else {
            break;
        };
        let payload = payload.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&payload).trim_ascii();
        if payload.is_empty() {
            continue;
        }
        let incoming =
            harness::parse(replay.host, payload).with_context(|| unreadable(Some(line)))?;
        let project = match sessions.entry(incoming.event.session.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(begin(&runtime, scratch.path(), &incoming, &replay.rules)?)
            }
        };
        if let Some((call, ruling)) = play(project, incoming.event)? {
            calls += 1;
            objections.extend((ruling.level != Level::Pass).then_some(Objection {
                line,
                call,
                ruling,
            }));
        }
    }
    if replay.json {
        print_json(&as_json(calls, &objections))
    } else {
        print(&as_text(calls, &objections))
    }
}

fn open(file: &Path) -> io::Result<Box<dyn BufRead>> {
    Ok(if file == "-" {
        Box::new(io::stdin().lock())
    } else {
        Box::new(BufReader::new(File::open(file)?))
    })
}

fn read_line(input: &mut impl BufRead) -> Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = input.take(hook::INPUT_LIMIT + 1).read_until(b'\n', &mut line)?;
    ensure!(
        length as u64 <= hook::INPUT_LIMIT,
        tr!("the line is longer than {} MiB", hook::INPUT_LIMIT >> 20)
    );
    Ok((length > 0).then_some(line))
}

/// A runtime that has the user's policies but a scratch data directory, because a replay makes
/// copies of protected files.
fn scratch_runtime(scratch: &Path) -> Result<Runtime> {
    let mut runtime = Runtime::load(super::context::data_dir()?)?;
    runtime.data = runtime.data.scratch(scratch);
    Ok(runtime)
}

/// Starts the event's session with the rules in force, and its state in `scratch`.
fn begin<'a>(
    runtime: &'a Runtime,
    scratch: &Path,
    first: &Incoming,
    rules: &[String],
) -> Result<Project<'a>> {
    let root = roots::for_start(&first.cwd);
    let project = Project::new(runtime, root).with_state_in(scratch);
    project.decide(&Event {
        agent: None,
        kind: EventKind::Start(StartKind::Fresh),
        ..first.event.clone()
    })?;
    let text = "The rules under trial".into();
    let constraint = NewConstraint {
        text,
        id: None,
        category: None,
        strength: None,
        rules: rules.into(),
        pin: false,
    };
    project
        .run(Some(&first.event.session), &Command::AddConstraint(constraint))?
        .map_err(Failure::from)?;
    Ok(project)
}

/// Judges a call, and passes the event on so that `require-before` knows what has run. Messages are
/// skipped. They would open reviews, and the recorded submissions have other review ids, so tools
/// would stay paused.
fn play(project: &Project, event: Event) -> Result<Option<(Call, Ruling)>> {
    let judged = match &event.kind {
        EventKind::BeforeCall(call) => {
            let (scratch_folders, home) =
                (event.harness.scratch_folders.clone(), event.harness.home.clone());
            let trial = Trial { call: call.clone(), rules: Vec::new(), scratch_folders, home };
            let checked = project.check(Some(&event.session), trial)?.map_err(Failure::from)?;
            Some((call.clone(), checked.judgement.ruling))
        }
        EventKind::AfterCall(_) => None,
        _ => return Ok(None),
    };
    project.decide(&event)?;
    Ok(judged)
}

/// The call's command or path. It is empty for other calls.
fn subject(call: &Call) -> &str {
    match &call.action {
        Action::Shell(shell) => &shell.command,
        Action::Read(path) => path,
        Action::Search(search) => &search.path,
        Action::Write(write) => &write.path,
        Action::Edit(edit) => &edit.path,
        _ => "",
    }
}

fn as_text(calls: usize, objections: &[Objection]) -> String {
    let mut page = String::new();
    for Objection { line, call, ruling } in objections {
        let subject: String = subject(call).chars().take(SHOWN_CHARACTERS).collect();
        let verdict = terms::verdict(text::level(ruling.level));
        let head = tr!("line {line}: {}  {} {subject}", verdict, call.tool);
        let label = text::reason_label().map(|label| format!("  {label}\n")).unwrap_or_default();
        page += &format!(
            "{}\n{label}  {}\n",
            crate::terminal::line(&head),
            ruling.reason.replace('\n', "\n  ")
        );
    }
    if calls == 0 {
        page += phrase!(
            "No event is a tool call. If another harness recorded them, name it with --host."
        );
        page.push('\n');
    }
    let count =
        |level| objections.iter().filter(|objection| objection.ruling.level == level).count();
    let (deny, ask, warn) = (count(Level::Deny), count(Level::Ask), count(Level::Warn));
    let pass = calls - objections.len();
    page + &tr!("{calls} calls: {deny} deny, {ask} ask, {warn} warn, {pass} pass")
}

fn as_json(calls: usize, objections: &[Objection]) -> Value {
    let each = |Objection { line, call, ruling }: &Objection| {
        let verdict = text::level(ruling.level);
        json!({"line": line, "tool": call.tool, "subject": subject(call), "verdict": verdict, "reason": ruling.reason})
    };
    json!({"calls": calls, "objections": objections.iter().map(each).collect::<Value>()})
}
