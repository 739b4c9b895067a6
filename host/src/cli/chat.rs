//! Answers a command that only shows something, when the user sends it as a chat message.
//!
//! The model never gets such a message, so it opens no review and ends no permission.

use super::args::{Cli, Command, ConstraintCommand, DutyCommand, Session, TaskCommand};
use super::context::Context;
use super::output::Failure;
use super::overview::Overview;
use super::{changes, text};
use crate::path::RealPath;
use crate::terminal::lines;
use crate::{NAME, language};
use anyhow::{Error, Result};
use clap::Parser;
use intent_review_words::tr;

/// A longer message is not one of these commands.
const MOST_WORDS: usize = 8;
/// An answer keeps this many bytes from each of its ends. Harnesses cut or hide a longer one.
const HALF: usize = 4_000;

/// The text to show the user, or `None` if their message is meant for the agent.
pub(crate) fn answer(root: &RealPath, session: &str, message: &str) -> Option<String> {
    let command = parse(message)?;
    language::of_user().speak(|| report(root, session, command))
}

fn report(root: &RealPath, session: &str, command: Command) -> Option<String> {
    let open = |named: &Session| match &named.name {
        Some(name) => Ok(Context::at(root.clone())?.about(name)),
        None => Context::within(root.clone(), session),
    };
    let report = match command {
        Command::Status(view) => {
            open(&view.session).and_then(|it| Ok(text::status(root, &Overview::of(&it)?)))
        }
        Command::Log(log) => open(&log.view.session).and_then(|it| log.text(&it)),
        Command::Changes { diff, view } => {
            open(&view.session).and_then(|it| changes::text(&it, diff))
        }
        Command::Constraint(ConstraintCommand::List(view)) => {
            open(&view.session).and_then(|it| Ok(text::constraints(&Overview::of(&it)?)))
        }
        Command::Tasks(named) => tasks(root, named),
        Command::Task(TaskCommand::List(view)) => tasks(root, view.session),
        Command::Duty(DutyCommand::List { .. }) => {
            Context::at(root.clone()).and_then(|it| Ok(text::duties(&Overview::of(&it)?)))
        }
        _ => return None,
    };
    Some(shortened(&lines(&report.unwrap_or_else(|error| failure(&error)), "")))
}

/// Our own notices show commands in backticks, and people copy those along with the words.
fn parse(message: &str) -> Option<Command> {
    let bare = message.trim_matches(|each: char| each.is_whitespace() || each == '`');
    let words: Vec<_> = bare.split_whitespace().take(MOST_WORDS + 1).collect();
    let is_ours = words.first() == Some(&NAME) && words.len() <= MOST_WORDS;
    Some(is_ours.then(|| Cli::try_parse_from(words))?.ok()?.command)
}

fn tasks(root: &RealPath, named: Session) -> Result<String> {
    let mut context = Context::at(root.clone())?;
    context.session = named.name;
    Ok(text::tasks(&context.tasks()?))
}

fn failure(error: &Error) -> String {
    let hint =
        error.downcast_ref::<Failure>().map(|it| format!("\n{}", tr!("hint: {}", it.hint())));
    format!("{NAME}: {error:#}{}", hint.unwrap_or_default())
}

/// Leaves out whole lines from the middle, because a log's latest entries are at its end.
fn shortened(report: &str) -> String {
    if report.len() <= 2 * HALF {
        return report.to_owned();
    }
    let fitting = |lines: &mut dyn Iterator<Item = &str>| {
        let sizes = lines.scan(0, |size, line| {
            *size += line.len() + 1;
            Some(*size)
        });
        sizes.take_while(|size| *size <= HALF).count()
    };
    let (head, tail) = (fitting(&mut report.lines()), fitting(&mut report.lines().rev()));
    let mut all: Vec<_> = report.lines().collect();
    let middle = head..all.len().saturating_sub(tail).max(head);
    let gap = tr!("[Lines left out: {}. Run the command in a terminal to see them.]", middle.len());
    all.splice(middle, [gap.as_str()]);
    all.join("\n")
}
