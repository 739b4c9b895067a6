//! `audit`: the calls in the project's transcripts that today's rules would have stopped.

mod files;
mod heads;
mod json;
mod judge;
mod lines;
mod places;
mod progress;
mod scan;
mod tally;
mod text;

use super::context::{Context, explained};
use super::output::{Failure, print, print_json};
use super::time;
use crate::project;
use crate::wit::types::Timestamp;
use anyhow::{Context as _, Result, ensure};
use clap::Args;
use intent_review_words::{phrase, tr};
use tally::Tally;

#[derive(Args)]
pub(super) struct Audit {
    /// How far back to look: a duration such as 12h, 30d or 8w, or a date such as 2026-01-31
    #[arg(long, value_name = "WHEN", default_value = "30d", allow_hyphen_values = true)]
    since: String,
    /// Use this session's constraints beside the standing ones, in place of those of every live session
    #[arg(long, value_name = "SESSION")]
    session: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(audit: Audit) -> Result<()> {
    let since = start_of(audit.since.trim(), project::now()).with_context(|| {
        let hint =
            phrase!("give a duration such as 12h, 30d or 8w, or a past date such as 2026-01-31");
        Failure::new(tr!("cannot use --since {:?}", audit.since), hint)
    })?;
    let context = Context::project()?;
    let (project, root) = (context.open(), &context.root);
    let mut tally = Tally::new(explained(project.plan_audit(audit.session.as_deref()))?, since);
    if tally.checked().next().is_some() {
        tally = scan::run(&project, root, tally)?;
    }
    if audit.json {
        print_json(&json::report(root, &tally))
    } else {
        print(&text::report(root, &tally))
    }
}

/// The time that `--since` names. The units are those of a duty.
fn start_of(text: &str, now: Timestamp) -> Result<Timestamp> {
    if text.get(4..5) == Some("-") {
        return time::parse_past(text, now);
    }
    let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 604_800)];
    let in_unit = |(unit, seconds): (char, u64)| {
        Some(text.strip_suffix(unit)?.parse::<u64>().ok()?.saturating_mul(seconds))
    };
    let seconds = units
        .into_iter()
        .find_map(in_unit)
        .context(phrase!("it is neither a duration nor a date"))?;
    ensure!(seconds > 0, phrase!("it leaves no time to look at"));
    Ok(now.saturating_sub(seconds.saturating_mul(1000)))
}
