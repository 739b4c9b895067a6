//! `check`: the verdict on a call that is not going to run.

use super::args::Check;
use super::context::{Context, current_folder};
use super::output::{Failure, print, print_json};
use super::{json, text};
use crate::harness::{self, Host};
use crate::path::to_text;
use crate::wit::commands::{Judgement, SessionStatus, Trial};
use crate::wit::hooks::EventKind;
use crate::wit::types::{Action, Call, Level, ShellCommand};
use crate::{data_dir, hook};
use anyhow::{Context as _, Result, bail};
use intent_review_words::{phrase, tr};
use std::cmp::Reverse;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::ExitCode;

pub(super) fn run(check: Check) -> Result<ExitCode> {
    let trial = match &check.payload {
        Some(file) => from_payload(file, check.host, check.rules).with_context(|| {
            let hint = tr!(
                "give the JSON that {} sends before a tool call, or another --host",
                check.host.name()
            );
            Failure::new(tr!("cannot check {}", file.display()), hint)
        })?,
        None => from_command(check.command.unwrap_or_default(), check.rules)?,
    };
    let judged = in_each_session(Context::session(check.view.session.name)?, &trial)?;
    let gravest = judged.iter().min_by_key(|(_, it)| Reverse(it.ruling.level as u8));
    let (session, judgement) = gravest.context(phrase!("no session was judged"))?;
    if check.view.json {
        let mut shape = json::judgement(judgement);
        if let Some(session) = session {
            shape["session"] = session.id.as_str().into();
        }
        print_json(&shape)?;
    } else {
        let titled = |(session, judgement): &Judged| {
            let title = session.as_ref().map(|session| text::title(session) + "\n");
            title.unwrap_or_default() + &text::judgement(judgement)
        };
        print(&judged.iter().map(titled).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(if matches!(judgement.ruling.level, Level::Pass | Level::Warn) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// A judgement, with its session if there are several.
type Judged = (Option<SessionStatus>, Judgement);

/// Judges the call once, or once for each of several live sessions.
fn in_each_session(mut context: Context, trial: &Trial) -> Result<Vec<Judged>> {
    let is_settled = context.session.is_some() || !trial.rules.is_empty();
    let sessions = if is_settled { Vec::new() } else { context.status()?.sessions };
    if sessions.len() < 2 {
        return Ok(vec![(None, context.check(trial.clone())?.judgement)]);
    }
    let judge = |session: SessionStatus| {
        context.session = Some(session.id.clone());
        Ok((Some(session), context.check(trial.clone())?.judgement))
    };
    sessions.into_iter().map(judge).collect()
}

pub(super) fn from_command(command: String, rules: Vec<String>) -> Result<Trial> {
    let cwd = to_text(&current_folder()?);
    let action = Action::Shell(ShellCommand { command, background: false });
    let scratch_folders = harness::scratch_folders_from(Path::new(&cwd));
    Ok(Trial {
        call: Call { id: None, tool: "Bash".into(), cwd, action },
        rules,
        scratch_folders,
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
        bail!(tr!("it is a {} event", incoming.name))
    };
    let harness = incoming.event.harness;
    Ok(Trial { call, rules, scratch_folders: harness.scratch_folders, home: harness.home })
}
