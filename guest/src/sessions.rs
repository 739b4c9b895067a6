//! Keeps the project's list of sessions up to date.

use crate::context::Context;
use crate::state::{ListedSession, Project, SessionList, World};
use crate::wit::hooks::EventKind;
use crate::wit::types::Need;

const MAX_LISTED: usize = 100;
/// A session that ended this recently is the one that a clear came from.
const HANDOVER_MS: u64 = 10_000;

/// Puts this session last in the list, as live.
pub fn enrol(list: &mut SessionList, project: &Project, cx: Context) {
    let (id, entries) = (cx.session_id(), &mut list.sessions);
    let known = entries.extract_if(.., |entry| entry.id == id).last().unwrap_or_default();
    let (harness, process) = (cx.event.harness.name.clone(), own_process(cx));
    entries.push(ListedSession { id: id.to_owned(), harness, process, ended: None, ..known });
    if entries.len() > MAX_LISTED {
        // A session that is missing from the list counts as ended, and would lose its tasks.
        let spare = |entry: &ListedSession| project.tasks_of(&entry.id).next().is_none();
        let ended = entries.iter().position(|entry| entry.ended.is_some());
        entries.remove(ended.or_else(|| entries.iter().position(spare)).unwrap_or(0));
    }
}

pub fn mark_ended(list: &mut SessionList, cx: Context) {
    if let Some(entry) = list.sessions.iter_mut().find(|entry| entry.id == cx.session_id()) {
        entry.ended = Some(cx.now());
    }
}

/// Notes the session's activity after an event. `has_changed` says that it is about to be saved.
pub fn after_event(world: &mut World, has_changed: bool, cx: Context) {
    let World { session, is_new, project, list, .. } = world;
    if has_changed {
        session.active = cx.now();
        session.harness.clone_from(&cx.event.harness.name);
    }
    // The list may have been damaged or deleted since the session began.
    let is_lost = matches!(cx.event.kind, EventKind::Stop(_))
        && !list.sessions.iter().any(|entry| entry.id == cx.session_id());
    if if *is_new { has_changed } else { is_lost } {
        enrol(list, project, cx);
    }
}

/// The id of the session that this harness process had just before this one.
pub fn predecessor<'a>(list: &'a SessionList, cx: Context) -> Option<&'a str> {
    let process = own_process(cx);
    let candidates = list.sessions.iter().rev().filter(|entry| {
        entry.id != cx.session_id()
            && entry.harness == cx.event.harness.name
            && entry.process == process
    });
    let just_ended =
        |entry: &&ListedSession| entry.ended.is_some_and(|at| cx.now().abs_diff(at) < HANDOVER_MS);
    let still_open = || candidates.clone().find(|entry| entry.ended.is_none() && process.is_some());
    let latest = candidates.clone().filter(just_ended).max_by_key(|entry| entry.ended);
    latest.or_else(still_open).map(|entry| entry.id.as_str())
}

fn own_process(cx: Context) -> Option<String> {
    cx.facts.text("process".into(), || Need::OwnProcess).map(String::from)
}
