//! `check`: the verdict on a call that is not going to run.

use super::args::Check;
use super::context::{Context, current_folder};
use super::output::{Failure, print, print_json};
use super::{json, text};
use crate::harness::{self, Host};
use crate::path::to_text;
use crate::wit::commands::Trial;
use crate::wit::hooks::EventKind;
use crate::wit::types::{Action, Call, Level, ShellCommand};
use crate::{data_dir, hook};
use anyhow::{Context as _, Result, bail};
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::ExitCode;

pub(super) fn run(check: Check) -> Result<ExitCode> {
    let trial = match &check.payload {
        Some(file) => from_payload(file, check.host, check.rules).with_context(|| {
            let hint = format!(
                "give the JSON that {} sends before a tool call, or another --host",
                check.host.name()
            );
            Failure::new(format!("cannot check {}", file.display()), hint)
        })?,
        None => from_command(check.command.unwrap_or_default(), check.rules)?,
    };
    let judgement = Context::session(check.view.session.name)?.check(trial)?.judgement;
    if check.view.json {
        print_json(&json::judgement(&judgement))?;
    } else {
        print(&text::judgement(&judgement))?;
    }
    Ok(if matches!(judgement.ruling.level, Level::Pass | Level::Warn) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

pub(super) fn from_command(command: String, rules: Vec<String>) -> Result<Trial> {
    let cwd = to_text(&current_folder()?);
    let action = Action::Shell(ShellCommand { command, background: false });
    Ok(Trial {
        call: Call { id: None, tool: "Bash".into(), cwd, action },
        rules,
        scratch_folders: harness::scratch_folders(),
        home: data_dir::home().map(|home| to_text(&home)),
    })
}

fn from_payload(file: &Path, host: Host, rules: Vec<String>) -> Result<Trial> {
    let mut payload = Vec::new();
    if file == "-" {
        hook::read_event(&mut io::stdin(), &mut payload)?;
    } else {
        hook::read_event(&mut File::open(file)?, &mut payload)?;
    }
    let incoming =
        harness::parse(host, payload.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&payload))?;
    let EventKind::BeforeCall(call) = incoming.event.kind else {
        bail!("it is a {} event", incoming.name)
    };
    let harness = incoming.event.harness;
    Ok(Trial { call, rules, scratch_folders: harness.scratch_folders, home: harness.home })
}
