//! `intent-review log --summary`: what each constraint has stopped, and how often the user overruled it.

use super::page::Page;
use super::time::{iso, local};
use super::{json, text};
use crate::wit::ledger::{HistoryList, Tally};
use intent_review_words::{count, phrase, tr};
use serde_json::{Value, json};
use std::cmp::Reverse;

const CALLS_SHOWN: usize = 3;

fn extent() -> &'static str {
    phrase!(
        "A session that has been cleaned up is not counted, nor is what a version \
    without this summary did."
    )
}

/// Something that is counted: its key in JSON, a number of it in words, and its field.
type Count = (&'static str, fn(u64) -> String, fn(&Tally) -> u32);

const STOPS: [Count; 5] = [
    ("denied", |n| count!(n, "call denied", "calls denied"), |it| it.denied),
    ("asked", |n| count!(n, "call put to you", "calls put to you"), |it| it.asked),
    ("warned", |n| count!(n, "warning"), |it| it.warned),
    (
        "breaches",
        |n| count!(n, "breach found afterwards", "breaches found afterwards"),
        |it| it.breaches,
    ),
    ("sent_back", |n| count!(n, "turn sent back", "turns sent back"), |it| it.sent_back),
];

const OVERRULINGS: [Count; 3] = [
    ("approved", |n| count!(n, "call approved", "calls approved"), |it| it.approved),
    (
        "allowed",
        |n| count!(n, "time allowed in the chat", "times allowed in the chat"),
        |it| it.allowed,
    ),
    ("accepted", |n| count!(n, "breach accepted", "breaches accepted"), |it| it.accepted),
];

/// One constraint. Those of several sessions are the same one if they have the same text.
struct Row<'a> {
    /// As it is in the latest of them.
    latest: &'a Tally,
    /// Each has the session's id. The latest comes first.
    parts: Vec<(&'a str, &'a Tally)>,
}

impl Row<'_> {
    fn total(&self, counts: &[Count]) -> u64 {
        let each =
            |(.., of): &Count| self.parts.iter().map(|(_, it)| u64::from(of(it))).sum::<u64>();
        counts.iter().map(each).sum()
    }

    fn words(&self, counts: &[Count]) -> String {
        let one =
            |count: &Count| Some(self.total(&[*count])).filter(|total| *total > 0).map(count.1);
        counts.iter().filter_map(one).collect::<Vec<_>>().join(", ")
    }

    /// The latest comes first.
    fn calls(&self) -> Vec<&str> {
        let mut calls = Vec::new();
        for call in self.parts.iter().flat_map(|(_, tally)| tally.calls.iter().rev()) {
            if calls.len() < CALLS_SHOWN && !calls.contains(&call.as_str()) {
                calls.push(call.as_str());
            }
        }
        calls
    }
}

/// The busiest comes first.
fn rows(list: &HistoryList) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    for session in &list.sessions {
        for tally in &session.tallies {
            let part = (session.id.as_str(), tally);
            match rows.iter_mut().find(|row| row.latest.text == tally.text) {
                Some(row) => row.parts.push(part),
                None => rows.push(Row { latest: tally, parts: vec![part] }),
            }
        }
    }
    rows.sort_by_cached_key(|row| Reverse(row.total(&STOPS)));
    rows
}

fn since(list: &HistoryList) -> Option<u64> {
    list.sessions.iter().map(|session| session.started).min()
}

pub(super) fn as_text(list: &HistoryList) -> String {
    let mut page = Page::default();
    for row in rows(list) {
        page.row(0, format!("{}  {}", row.latest.id, row.latest.text));
        match (row.total(&STOPS), row.total(&OVERRULINGS)) {
            (0, 0) => page.row(2, phrase!("has stopped nothing")),
            (0, _) => page.row(2, phrase!("stopped: nothing")),
            _ => page.row(2, tr!("stopped: {}", row.words(&STOPS))),
        }
        row.calls().iter().for_each(|call| page.row(3, format!("`{call}`")));
        match (row.total(&STOPS), row.total(&OVERRULINGS)) {
            (0, 0) => {}
            (_, 0) => page.row(2, phrase!("overruled: never")),
            _ => page.row(2, tr!("overruled: {}", row.words(&OVERRULINGS))),
        }
    }
    page.or(phrase!("No constraint with a rule has been in force."));
    if let Some(since) = since(list).map(local) {
        page.heading(match &list.sessions[..] {
            [only] => tr!("This covers session {}, which started on {since}.", only.tag),
            all => {
                tr!("This covers {} sessions, of which the first started on {since}.", all.len())
            }
        });
        page.row(0, extent());
    }
    text::problems(&mut page, &list.problems);
    page.finish()
}

pub(super) fn as_json(list: &HistoryList) -> Value {
    let constraint = |row: Row| {
        let sessions: Vec<_> = row.parts.iter().map(|(id, _)| *id).collect();
        let mut shape = json!({
            "id": row.latest.id,
            "text": row.latest.text,
            "sessions": sessions,
            "calls": row.calls(),
        });
        for count in STOPS.into_iter().chain(OVERRULINGS) {
            shape[count.0] = row.total(&[count]).into();
        }
        shape
    };
    json!({
        "constraints": rows(list).into_iter().map(constraint).collect::<Value>(),
        "since": since(list).map(iso),
        "sessions": list.sessions.iter().map(json::logged_session).collect::<Value>(),
        "problems": json::problems(&list.problems),
    })
}
