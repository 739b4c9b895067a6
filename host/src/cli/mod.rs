//! The user's commands. Each is handed to the component, and its report is printed.

mod answer;
mod args;
mod attention;
mod audit;
mod changes;
pub(crate) mod chat;
mod check;
mod component;
mod constraint;
mod context;
mod demo;
mod doctor;
mod duty;
mod help;
mod help_words;
mod install;
mod json;
mod log;
mod manual;
mod output;
mod overview;
mod page;
mod pane;
mod pause;
mod policy;
mod reader;
mod replay;
mod statusline;
mod summary;
mod tasks;
mod text;
mod time;
mod trust;
mod usage;

use crate::copies::Copies;
use crate::path::RealPath;
use crate::wit::changes::Request;
use crate::wit::commands::{self as guest, Response, TaskResponse};
use crate::wit::constraints;
use crate::{DataDir, exact_path, roots, tree};
use anyhow::{Result, bail};
use args::{Cli, Command, TaskCommand};
use clap::CommandFactory;
use context::Context;
use intent_review_words::phrase;
use output::{Failure, print, print_json};
use overview::Overview;
use serde_json::Value;
use std::path::Path;
use std::process::ExitCode;

pub(crate) fn definition() -> clap::Command {
    help::grouped(Cli::command())
}

pub(crate) fn main() -> ExitCode {
    reader::language().set_for_process();
    // Clap keeps `help` for the help on its own commands.
    if let Some(code) = manual::print_if_asked() {
        return code;
    }
    let command = usage::parse().command;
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
                &Overview::of(&context)?,
                view.json,
                |overview| json::status(root, overview),
                |overview| text::status(root, overview),
            )
        }
        Command::Log(log) => log.run(),
        Command::Constraint(command) => constraint::run(command),
        Command::Approve { id, session } => {
            Context::session(session.name)?.tell(&guest::Command::Approve(id))
        }
        Command::Dismiss { id, session, .. } => {
            print(&Context::session(session.name)?.dismiss(id)?)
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
        Command::Duty(command) => duty::run(command),
        Command::Pause(session) => pause::pause(session.name),
        Command::Resume(session) => pause::resume(session.name),
        Command::Trust { yes } => trust::run(yes),
        Command::Adopt => Context::at(roots::around(&context::current_folder()?))?
            .amend(&constraints::Request::Adopt),
        Command::Gc => {
            let data = DataDir::from_env()?;
            Copies::of(&data).prune();
            tree::clean_up(&data);
            Context::project()?.tell(&guest::Command::Gc)
        }
        Command::Statusline => statusline::run(),
        Command::Policy(command) => policy::run(command),
        Command::Audit(args) => audit::run(args),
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
                phrase!("`hook` reads a harness's event from stdin"),
                phrase!("to try a call by hand, use `intent-review check`")
            ))
        }
        Command::Submit(_) => uncaught("submit"),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn show<T>(
    report: &T,
    wants_json: bool,
    as_json: impl Fn(&T) -> Value,
    as_text: impl Fn(&T) -> String,
) -> Result<()> {
    if wants_json { print_json(&as_json(report)) } else { print(&as_text(report)) }
}

fn list_tasks(view: args::View) -> Result<()> {
    if view.session.name.is_none() {
        return show(&Context::project()?.status()?, view.json, json::tasks, text::tasks);
    }
    show(&Context::session(view.session.name)?.tasks()?, view.json, json::tasks, text::tasks)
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

/// Makes `path` absolute and resolves symlinks in its folder. The last part is left alone, because
/// the protected file may have been replaced by a symlink.
fn absolute(path: &Path) -> String {
    let path = path.parent().zip(path.file_name()).map_or_else(
        || RealPath::new(path).to_path_buf(),
        |(folder, name)| RealPath::new(folder).join(name),
    );
    exact_path::to_text(&path)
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
