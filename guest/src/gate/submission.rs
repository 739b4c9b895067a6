//! The model's review of the user's messages. It applies whole or not at all.

use super::correct;
use super::entry::Draft;
use crate::context::Context;
use crate::input::items;
use crate::messages::{Done, Logged, Mistake, Note, Outbox, Rejection, WrongEntry};
use crate::state::{Constraint, Session, tag};
use crate::wit::types::Call;
use serde_json::Value;

const MAX_BYTES: usize = 1 << 20;
/// A rejection names at most this many wrong entries.
const MAX_MISTAKES: usize = 20;

pub struct Submitted {
    pub done: Done,
    pub has_changes: bool,
    pub adopted: Vec<Constraint>,
}

pub fn submit(
    session: &mut Session,
    call: &Call,
    arguments: &[String],
    stdin: Option<&str>,
    cx: Context,
    out: &mut Outbox,
) -> Result<Submitted, Rejection> {
    session.reviews.denials = 0;
    let open_review = session.pending_review();
    split(arguments, stdin)
        .and_then(|(id, json)| record(session, call, id, json, cx, out))
        .map_err(|cause| Rejection::Submission { cause, open_review })
}

/// The review id and the JSON, which is empty if there is none.
fn split<'a>(
    arguments: &'a [String],
    stdin: Option<&'a str>,
) -> Result<(&'a str, &'a str), Mistake> {
    match (arguments, stdin.filter(|text| !text.trim().is_empty())) {
        ([id], json) => Ok((id, json.unwrap_or_default())),
        ([id, dash], Some(json)) if dash == "-" => Ok((id, json)),
        ([id, json], None) => Ok((id, json)),
        _ => Err(Mistake::SubmitUsage),
    }
}

fn record(
    session: &mut Session,
    call: &Call,
    id: &str,
    json: &str,
    cx: Context,
    out: &mut Outbox,
) -> Result<Submitted, Mistake> {
    let number = review_number(session, id)?;
    let entries = parse(json)?;
    let entries = items(&entries);
    let has_changes = !entries.is_empty();
    if session.reviews.covered(number).next().is_none() {
        if !session.reviews.pending.is_empty() {
            return Err(Mistake::UsedReview(id.to_owned()));
        }
        if !has_changes {
            return Ok(Submitted { done: Done::RecordedAlready, has_changes, adopted: Vec::new() });
        }
    }
    let adopted =
        if has_changes { apply(session, call, number, entries, cx, out)? } else { Vec::new() };
    session.reviews.close(number);
    out.log(Logged::Submitted { review: id.to_owned(), changes: entries.len() });
    if session.reviews.pending.is_empty() {
        return Ok(Submitted { done: Done::ReviewRecorded, has_changes, adopted });
    }
    out.note(Note::LaterReviewIsOpen(id.to_owned()));
    Ok(Submitted { done: Done::LaterReviewIsOpen, has_changes, adopted })
}

/// Applies all the entries of the review `number`, or none. Returns the adopted constraints.
fn apply(
    session: &mut Session,
    call: &Call,
    number: u32,
    entries: &[Value],
    cx: Context,
    out: &mut Outbox,
) -> Result<Vec<Constraint>, Mistake> {
    let mut draft = Draft::new(session, number, call, cx);
    let mistakes = entries.iter().zip(1..).filter_map(|(entry, number)| {
        let cause = draft.apply(entry).err()?;
        Some(WrongEntry { number, corrected: correct::entry(entry, &cause, &draft.session), cause })
    });
    let mistakes: Vec<_> = mistakes.take(MAX_MISTAKES).collect();
    if !mistakes.is_empty() {
        return Err(Mistake::Entries(mistakes));
    }
    let (mut changed, adopted) = draft.finish(out);
    // The model made these changes itself, so it needs no news of them.
    if changed.main.revision == session.revision {
        changed.main.revision = changed.revision;
    }
    *session = changed;
    Ok(adopted)
}

fn review_number(session: &Session, id: &str) -> Result<u32, Mistake> {
    let parts = id.strip_prefix('r').and_then(|rest| rest.split_once('-'));
    match parts.and_then(|(number, tag)| Some((number.parse().ok()?, tag))) {
        Some((_, other)) if other != tag(&session.id) => {
            Err(Mistake::AnotherSessionsReview(id.to_owned()))
        }
        Some((number, _)) if (1..=session.reviews.opened).contains(&number) => Ok(number),
        _ => Err(Mistake::NoSuchReview(id.to_owned())),
    }
}

fn parse(json: &str) -> Result<Value, Mistake> {
    match json.trim() {
        "" => Ok(Value::Array(Vec::new())),
        json if json.len() > MAX_BYTES => Err(Mistake::ListTooLarge),
        json => {
            serde_json::from_str(json).map_err(|error| Mistake::ListIsNotJson(error.to_string()))
        }
    }
}
