//! The user's commands. Each is handed to the component, and its report is printed.

mod answer;
mod args;
mod changes;
mod check;
mod component;
mod context;
mod demo;
mod doctor;
mod install;
mod json;
mod manual;
mod output;
mod pause;
mod policy;
mod replay;
mod statusline;
mod tasks;
mod text;
mod time;

use crate::copies::Copies;
use crate::path::RealPath;
use crate::wit::changes::Request;
use crate::wit::commands::{
    self as guest, NewConstraint, NewDuty, ProjectStatus, Report, Response, TaskResponse,
};
use crate::wit::constraints::{self, ConstraintEdit};
use crate::{DataDir, project, tree};
use anyhow::{Context as _, Result, bail};
use args::{Cli, Command, ConstraintCommand, DutyCommand, TaskCommand};
use clap::{CommandFactory, Parser};
use context::Context;
use output::{Failure, print, print_json};
use serde_json::Value;
use std::path::Path;
use std::process::ExitCode;

pub(crate) fn definition() -> clap::Command {
    Cli::command()
}

pub(crate) fn main() -> ExitCode {
    // Clap keeps `help` for the help on its own commands.
    if let Some(code) = manual::print_if_asked() {
        return code;
    }
    let command = Cli::parse().command;
    // `check` uses exit code 1 for a denial, so its errors get 2.
    let failure = ExitCode::from(if matches!(command, Command::Check(_)) { 2 } else { 1 });
    run(command).unwrap_or_else(|error| {
        output::print_error(&error);
        failure
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Init(args) => return Ok(install::init(&args)),
        Command::Update(args) => return Ok(install::update(&args)),
        Command::Remove(args) => return Ok(install::remove(&args)),
        Command::Doctor(args) => return Ok(doctor::run(&args)),
        Command::Check(check) => return check::run(check),
        Command::Status(view) => {
            let context = Context::session(view.session.name)?;
            let root = &context.root;
            show(
                &context.status()?,
                view.json,
                |status| json::status(root, status),
                |status| text::status(root, status),
            )
        }
        Command::Log(view) => {
            let report = Context::session(view.session.name)?.run(&guest::Command::Log)?;
            let Report::Log(entries) = report else { bail!(project::WRONG_REPORT) };
            if view.json { print_json(&json::log(&entries)) } else { print(&text::log(&entries)) }
        }
        Command::Constraint(command) => constraint(command),
        Command::Approve { id, session } => {
            Context::session(session.name)?.tell(&guest::Command::Approve(id))
        }
        Command::Changes { diff, view } => changes::show(view, diff),
        Command::Restore { path: Some(path), session, .. } => {
            Context::session(session.name)?.tell(&guest::Command::Restore(absolute(&path)))
        }
        Command::Restore { path: None, session, .. } => {
            Context::session(session.name)?.settle(&Request::RestoreAll)
        }
        Command::Accept { paths, session } => {
            let paths = paths.iter().map(|path| absolute(path)).collect();
            Context::session(session.name)?.settle(&Request::Accept(paths))
        }
        Command::Answer { name, project } => answer::run(&name, &project),
        Command::Tasks(session) => tasks::run(session.name),
        Command::Task(command) => task(command),
        Command::Duty(command) => duty(command),
        Command::Pause(session) => pause::pause(session.name),
        Command::Resume(session) => pause::resume(session.name),
        Command::Trust => Context::project()?.tell(&guest::Command::Trust),
        Command::Gc => {
            let data = DataDir::from_env()?;
            Copies::of(&data).prune();
            tree::clean_up(&data);
            Context::project()?.tell(&guest::Command::Gc)
        }
        Command::Statusline => statusline::run(),
        Command::Policy(command) => policy::run(command),
        Command::Replay(replay) => replay::run(replay),
        Command::Demo => demo::run(),
        Command::Component(command) => component::run(command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition(), "intent-review", &mut script);
            output::write(&script)
        }
        Command::Hook { .. } => {
            bail!(Failure::new(
                "`hook` reads a harness's event from stdin",
                "to try a call by hand, use `intent-review check`"
            ))
        }
        Command::Submit(_) => uncaught("submit"),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn show(
    status: &ProjectStatus,
    wants_json: bool,
    as_json: impl Fn(&ProjectStatus) -> Value,
    as_text: impl Fn(&ProjectStatus) -> String,
) -> Result<()> {
    if wants_json { print_json(&as_json(status)) } else { print(&as_text(status)) }
}

fn constraint(command: ConstraintCommand) -> Result<()> {
    let (session, command) = match command {
        ConstraintCommand::List(view) => {
            return show(
                &Context::session(view.session.name)?.status()?,
                view.json,
                json::constraints,
                text::constraints,
            );
        }
        ConstraintCommand::Add { text, rules, pin, id, category, strength, session } => (
            session,
            guest::Command::AddConstraint(NewConstraint {
                text,
                id,
                category,
                strength,
                rules,
                pin,
            }),
        ),
        ConstraintCommand::Edit { id, text, rules, no_rules, session } => {
            let rules = (no_rules || !rules.is_empty()).then_some(rules);
            let request = constraints::Request::Edit(ConstraintEdit { id, text, rules });
            return Context::session(session.name)?.amend(&request);
        }
        ConstraintCommand::Remove { id, session } => {
            (session, guest::Command::RemoveConstraint(id))
        }
        ConstraintCommand::Pin { id, session } => (session, guest::Command::PinConstraint(id)),
        ConstraintCommand::Keep { from, session } => {
            (session, guest::Command::KeepConstraints(from))
        }
        ConstraintCommand::Undo(session) => (session, guest::Command::Undo),
    };
    Context::session(session.name)?.tell(&command)
}

fn list_tasks(view: args::View) -> Result<()> {
    if view.session.name.is_none() {
        return show(&Context::project()?.status()?, view.json, json::tasks, text::tasks);
    }
    let mut status = Context::session(view.session.name)?.status()?;
    status.tasks.retain(|task| status.sessions.iter().any(|session| session.id == task.session));
    show(&status, view.json, json::tasks, text::tasks)
}

fn task(command: TaskCommand) -> Result<()> {
    let (to, response) = match command {
        TaskCommand::List(view) => return list_tasks(view),
        TaskCommand::Assign(_) => return uncaught("task assign"),
        TaskCommand::Withdraw(_) => return uncaught("task withdraw"),
        TaskCommand::Done(to) => (to, Response::Done),
        TaskCommand::Answer { to, text } => (to, Response::Answer(text.join(" "))),
        TaskCommand::Choose { to, option } => (to, Response::Choose(option)),
        TaskCommand::Decline { to, reason } => (to, Response::Decline(reason.join(" "))),
    };
    Context::project()?.tell(&guest::Command::Respond(TaskResponse {
        task: to.task,
        response,
        later: to.later,
    }))
}

fn duty(command: DutyCommand) -> Result<()> {
    let command = match command {
        DutyCommand::List { json } => {
            return show(&Context::project()?.status()?, json, json::duties, text::duties);
        }
        DutyCommand::Add { name, every, prompt, last_run, retry, headless } => {
            let last_run = last_run.map(|text| {
                let hint = "give a past time in epoch seconds (1767225600) or ISO 8601 (2026-01-01, 2026-01-01T09:00:00Z)";
                time::parse_past(&text, project::now()).context(Failure::new(format!("cannot use --last-run {text:?}"), hint))
            });
            guest::Command::AddDuty(NewDuty {
                name,
                prompt,
                every,
                retry,
                last_run: last_run.transpose()?,
                headless,
            })
        }
        DutyCommand::Snooze { name, duration } => guest::Command::SnoozeDuty((name, duration)),
        DutyCommand::Remove { name } => guest::Command::RemoveDuty(name),
        DutyCommand::Done { name } => guest::Command::CompleteDuty(name),
    };
    Context::project()?.tell(&command)
}

/// Makes `path` absolute and resolves symlinks in its folder. The last part is left alone, because
/// the protected file may have been replaced by a symlink.
fn absolute(path: &Path) -> String {
    let path = path.parent().zip(path.file_name()).map_or_else(
        || RealPath::new(path).to_path_buf(),
        |(folder, name)| RealPath::new(folder).join(name),
    );
    tree::to_text(&path)
}

/// The hook records the agent's commands and replaces them. If one really runs, no hook saw it.
fn uncaught(command: &str) -> Result<()> {
    bail!(Failure::new(
        format!(
            "nothing was recorded: `{command}` is the agent's command, and no hook caught this call"
        ),
        "the agent must run it alone, with no pipe, `&&` or variable. If it did, the hooks are off or paused: \
         `intent-review doctor` checks them",
    ))
}
