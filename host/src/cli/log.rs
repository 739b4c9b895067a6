//! `intent-review log`: what was decided in one session or in several, in the order of time.

use super::args::View;
use super::context::Context;
use super::output::{Failure, print, print_json};
use super::page::Page;
use super::time::{iso, local};
use super::{json, summary, text};
use crate::project::wrong_report;
use crate::terminal::padded;
use crate::terms;
use crate::wit::commands::LogEntry;
use crate::wit::ledger::{History, HistoryList, Progress, Request};
use anyhow::{Result, bail};
use clap::Args;
use intent_review_words::{phrase, tr};
use serde_json::{Value, json};

const KIND_CELLS: usize = 10;

#[derive(Args)]
pub(super) struct Log {
    /// Show every session that is still stored, and not only those that are running
    #[arg(long, conflicts_with = "session")]
    all: bool,
    /// Count what each constraint has stopped, and how often you overruled it. Without --session, this covers every stored session
    #[arg(long)]
    summary: bool,
    #[command(flatten)]
    pub view: View,
}

impl Log {
    pub fn run(&self) -> Result<()> {
        let context = Context::session(self.view.session.name.clone())?;
        match (self.view.json, self.summary) {
            (false, _) => print(&self.text(&context)?),
            (true, false) => print_json(&as_json(&self.histories(&context)?)),
            (true, true) => print_json(&summary::as_json(&self.histories(&context)?)),
        }
    }

    pub fn text(&self, context: &Context) -> Result<String> {
        let list = self.histories(context)?;
        Ok(if self.summary { summary::as_text(&list) } else { as_text(&list) })
    }

    fn histories(&self, context: &Context) -> Result<HistoryList> {
        let is_of_all = self.all || self.summary && self.view.session.name.is_none();
        let request = if is_of_all { Request::ShowAllHistories } else { Request::ShowHistories };
        let Progress::Histories(list) = context.ledger(&request)? else { bail!(wrong_report()) };
        match (&list.sessions[..], list.problems.first()) {
            ([], Some(problem)) => bail!(Failure::from(problem.clone())),
            _ => Ok(list),
        }
    }
}

/// The entries of all the sessions, the oldest first.
fn merged(list: &HistoryList) -> Vec<(&History, &LogEntry)> {
    let sessions = list.sessions.iter().rev();
    let mut all: Vec<_> =
        sessions.flat_map(|own| own.log.iter().map(move |it| (own, it))).collect();
    // One session's own order is right even if the clock has jumped.
    if list.sessions.len() > 1 {
        all.sort_by_key(|(_, entry)| entry.at);
    }
    all
}

fn as_text(list: &HistoryList) -> String {
    let mut page = Page::default();
    for History { tag, harness, live, last_message, log, log_is_full, .. } in &list.sessions {
        let (state, kept) = (terms::liveness(*live), log.len());
        let title = match log_is_full {
            true => {
                tr!("Session {tag} ({harness}, {state}, only its last {kept} entries are kept)")
            }
            false => tr!("Session {tag} ({harness}, {state})"),
        };
        let colon = if last_message.is_empty() { "" } else { ": " };
        page.row(0, format!("{title}{colon}{last_message}"));
    }
    let entries = merged(list);
    if entries.is_empty() {
        page.heading(phrase!("Nothing has been logged."));
    } else {
        page.row(0, "");
    }
    for (session, LogEntry { at, kind, detail }) in entries {
        let tag =
            if list.sessions.len() > 1 { format!("{}  ", session.tag) } else { String::new() };
        let kind = padded(terms::log_kind(kind), KIND_CELLS);
        page.row(0, format!("{}  {tag}{kind}  {detail}", local(*at)));
    }
    text::problems(&mut page, &list.problems);
    page.finish()
}

fn as_json(list: &HistoryList) -> Value {
    let entry = |(session, entry): (&History, &LogEntry)| {
        let LogEntry { at, kind, detail } = entry;
        json!({"at": iso(*at), "kind": kind, "detail": detail, "session": session.id})
    };
    json!({
        "entries": merged(list).into_iter().map(entry).collect::<Value>(),
        "sessions": list.sessions.iter().map(json::logged_session).collect::<Value>(),
        "problems": json::problems(&list.problems),
    })
}
