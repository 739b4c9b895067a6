//! `intent-review duty`.

use super::args::DutyCommand;
use super::context::Context;
use super::output::Failure;
use super::overview::Overview;
use super::{json, show, text, time};
use crate::project;
use crate::wit::commands::{Command, NewDuty};
use crate::wit::constraints::{Layer, Request};
use anyhow::{Context as _, Result};
use intent_review_words::{phrase, tr};

pub(super) fn run(command: DutyCommand) -> Result<()> {
    let context = Context::project()?;
    match command {
        DutyCommand::List { json } => {
            show(&Overview::of(&context)?, json, json::duties, text::duties)
        }
        DutyCommand::Add { name, every, prompt, last_run, retry, headless, private } => {
            let last_run = last_run.as_deref().map(past_time).transpose()?;
            let duty = NewDuty { name, prompt, every, retry, last_run, headless };
            let layer = private.layer().unwrap_or(Layer::Project);
            context.amend(&Request::AddDuty((layer, duty)))?;
            if layer == Layer::Project { context.name_config() } else { Ok(()) }
        }
        DutyCommand::Snooze { name, duration } => {
            context.tell(&Command::SnoozeDuty((name, duration)))
        }
        DutyCommand::Remove { name } => context.tell(&Command::RemoveDuty(name)),
        DutyCommand::Done { name } => context.tell(&Command::CompleteDuty(name)),
    }
}

fn past_time(text: &str) -> Result<u64> {
    let hint = phrase!(
        "give a past time in epoch seconds (1767225600) or ISO 8601 (2026-01-01, 2026-01-01T09:00:00Z)"
    );
    time::parse_past(text, project::now())
        .context(Failure::new(tr!("cannot use --last-run {text:?}"), hint))
}
