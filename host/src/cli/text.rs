//! Reports, laid out for reading.

use super::attention::Attention;
use super::overview::Overview;
use super::page::Page;
use super::time::{local, relative};
use crate::terms;
use crate::wit::commands::{
    Approval, Constraint, Duty, Judgement, Problem, ProjectStatus, SessionStatus, Task,
};
use crate::wit::constraints::Origin;
use crate::wit::types::Level;
use intent_review_words::{Language, phrase, tr};
use std::path::Path;

const CHANGED_SHOWN: usize = 10;

/// Problems are shown in every list, because an untrusted config.toml would otherwise look like an
/// empty one.
pub(super) fn problems(page: &mut Page, problems: &[Problem]) {
    page.section(phrase!("Problems"), problems, Page::problem);
}

pub(super) fn status(root: &Path, overview: &Overview) -> String {
    let status = &overview.status;
    let mut page = Page::default();
    page.row(0, tr!("Project {} (gate: {})", root.display(), terms::gate(&status.gate)));
    if status.sessions.is_empty() {
        page.heading(phrase!(
            "No session has run here yet. If one has, `intent-review doctor` checks the hooks."
        ));
    }
    status.sessions.iter().for_each(|each| session(&mut page, each, &overview.attention));
    standing(&mut page, overview);
    page.section(phrase!("Tasks for you"), &status.tasks, task);
    page.section(phrase!("Duties"), &Vec::from_iter(overview.duties()), duty);
    problems(&mut page, &status.problems);
    page.finish()
}

pub(super) fn constraints(overview: &Overview) -> String {
    let status = &overview.status;
    let mut page = Page::default();
    for session in
        status.sessions.iter().filter(|session| own_constraints(session).next().is_some())
    {
        page.heading(title(session));
        own_constraints(session).for_each(|own| constraint(&mut page, own, None));
    }
    standing(&mut page, overview);
    page.or(phrase!("No constraints."));
    problems(&mut page, &status.problems);
    page.finish()
}

pub(super) fn tasks(status: &ProjectStatus) -> String {
    let mut page = Page::default();
    status.tasks.iter().for_each(|each| task(&mut page, 0, each));
    page.or(phrase!("No open tasks."));
    problems(&mut page, &status.problems);
    page.finish()
}

pub(super) fn duties(overview: &Overview) -> String {
    let mut page = Page::default();
    overview.duties().for_each(|each| duty(&mut page, 0, &each));
    page.or(phrase!("No duties."));
    problems(&mut page, &overview.status.problems);
    page.finish()
}

pub(super) fn judgement(judgement: &Judgement) -> String {
    let mut page = Page::default();
    page.row(0, terms::verdict(level(judgement.ruling.level)));
    if let Some(label) = reason_label().filter(|_| judgement.ruling.level != Level::Pass) {
        page.row(1, label);
    }
    judgement.ruling.reason.lines().for_each(|each| page.row(1, each));
    page.section(phrase!("Seen in the call"), &judgement.effects, |page, depth, effect| {
        page.row(depth, effect)
    });
    page.finish()
}

/// An objection is shown as the model would read it. In another language, this says why it is English.
pub(super) fn reason_label() -> Option<&'static str> {
    let is_english = Language::current() == Language::ENGLISH;
    (!is_english).then_some(phrase!("The agent is told this, in English:"))
}

/// The name that JSON and `--expect` use.
pub(super) fn level(level: Level) -> &'static str {
    match level {
        Level::Pass => "pass",
        Level::Warn => "warn",
        Level::Ask => "ask",
        Level::Deny => "deny",
    }
}

/// Pinned constraints are shown once, with the project.
pub(super) fn own_constraints(session: &SessionStatus) -> impl Iterator<Item = &Constraint> {
    session.constraints.iter().filter(|constraint| constraint.owner != "project")
}

pub(super) fn title(session: &SessionStatus) -> String {
    let SessionStatus { tag, harness, .. } = session;
    let (state, when) = (terms::liveness(session.live), relative(session.active));
    match session.paused {
        true => tr!("Session {tag} ({harness}, {state}, PAUSED, active {when})"),
        false => tr!("Session {tag} ({harness}, {state}, active {when})"),
    }
}

fn session(page: &mut Page, session: &SessionStatus, attention: &Attention) {
    page.heading(title(session));
    if !session.last_message.is_empty() {
        page.row(1, tr!("Last message: {}", session.last_message));
    }
    if let Some(review) = &session.pending_review {
        page.row(1, tr!("Review {review} has not been submitted yet."));
    }
    own_constraints(session).for_each(|own| constraint(page, own, None));
    if own_constraints(session).next().is_none() {
        page.row(
            1,
            if session.constraints.is_empty() {
                phrase!("No constraints.")
            } else {
                phrase!("No constraints of its own.")
            },
        );
    }
    approvals(page, session, attention);
    for path in session.changed_files.iter().take(CHANGED_SHOWN) {
        page.row(1, tr!("Changed against a rule: {path} (see `intent-review changes`)"));
    }
    if let Some(more @ 1..) = session.changed_files.len().checked_sub(CHANGED_SHOWN) {
        page.row(1, tr!("status" => "and {more} more"));
    }
}

/// A plain denial gets one line, because it has done what the user asked for.
fn approvals(page: &mut Page, session: &SessionStatus, attention: &Attention) {
    let is_open = |it: &&Approval| it.granted || attention.waits(&session.id, &it.id);
    let (open, denied): (Vec<_>, Vec<_>) = session.approvals.iter().partition(is_open);
    for Approval { id, call, constraint, at, granted } in open {
        let when = relative(*at);
        let title = match granted {
            true => tr!("Approved once ({when}): {call}"),
            false => tr!("Waiting for you ({when}): {call}"),
        };
        page.row(1, title);
        page.row(2, tr!("constraint: {constraint}"));
        if !granted {
            page.row(2, tr!("intent-review approve {id}, or intent-review dismiss {id}"));
        }
    }
    if !denied.is_empty() {
        page.row(1, phrase!("Denied (you can `approve` or `dismiss` these, but need not):"));
    }
    for Approval { id, call, constraint, at, .. } in denied {
        page.row(2, tr!("{id}  {call}  [{}, against: {constraint}]", relative(*at)));
    }
}

/// Lists the constraints that outlast a session, under one heading for each layer and file.
fn standing(page: &mut Page, overview: &Overview) {
    let mut groups: Vec<&Origin> = Vec::new();
    let is_same = |a: &Origin, b: &Origin| (&a.layer, &a.source) == (&b.layer, &b.source);
    for (_, origin) in overview.standing() {
        if !groups.iter().any(|group| is_same(group, origin)) {
            groups.push(origin);
        }
    }
    for group in groups {
        page.heading(layer_title(group));
        for (pin, origin) in overview.standing().filter(|(_, origin)| is_same(group, origin)) {
            constraint(page, pin, Some(origin));
            let sessions = overview.status.sessions.iter();
            for session in sessions.filter(|session| origin.lifted_in.contains(&session.id)) {
                page.row(3, tr!("lifted in session {}", session.tag));
            }
        }
    }
    page.section(phrase!("Not in force"), overview.notes(), |page, depth, note| {
        page.row(depth, note)
    });
}

fn layer_title(origin: &Origin) -> String {
    let layer = terms::layer(&origin.layer);
    match &origin.source {
        Some(file) => tr!("For every session ({layer}, from {file})"),
        None => tr!("For every session ({layer})"),
    }
}

fn constraint(page: &mut Page, constraint: &Constraint, origin: Option<&Origin>) {
    let is_adopted = origin.is_some_and(|origin| origin.layer == "adopted");
    let notes = [
        (
            true,
            if constraint.rules.is_empty() {
                phrase!("constraint" => "reminder only")
            } else {
                phrase!("constraint" => "checked as below")
            },
        ),
        (constraint.strength == "prefer", phrase!("constraint" => "a preference")),
        (constraint.until == "turn", phrase!("constraint" => "for this turn")),
        (constraint.owner != "model" && !is_adopted, phrase!("constraint" => "locked")),
    ];
    let notes: Vec<_> =
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    page.row(1, format!("{}  {}  [{}]", constraint.id, constraint.text, notes.join(", ")));
    if !constraint.source_quote.is_empty() && constraint.source_quote != constraint.text {
        let quote = &constraint.source_quote;
        let source = match is_adopted {
            true => tr!("the file says: \"{quote}\""),
            false => tr!("you said: \"{quote}\""),
        };
        page.row(3, source);
    }
    constraint.rules.iter().for_each(|rule| page.row(3, terms::rule(rule)));
}

fn task(page: &mut Page, depth: usize, task: &Task) {
    let (number, kind) = (task.number, terms::task_kind(&task.kind));
    page.row(depth, format!("#{number}  {}  [{kind}, {}]", task.title, relative(task.assigned)));
    page.row(depth + 2, tr!("why: {}", task.why));
    if let Some(done_when) = &task.done_when {
        page.row(depth + 2, tr!("done when: {done_when}"));
    }
    for (number, option) in (1..).zip(&task.options) {
        page.row(depth + 2, format!("{number}. {option}"));
    }
    let next = match (&task.response, task.kind.as_str()) {
        (Some(response), _) => tr!("waiting to be delivered: {response}"),
        (None, "answer") => tr!("intent-review task answer {number} TEXT"),
        (None, "choose") => tr!("intent-review task choose {number} NUMBER"),
        (None, _) => format!("intent-review task done {number}"),
    };
    page.row(depth + 2, next);
}

fn duty(page: &mut Page, depth: usize, (duty, origin): &(&Duty, &Origin)) {
    let mut notes = vec![tr!("duty" => "every {}", duty.every)];
    notes.extend(duty.overdue.then(|| tr!("duty" => "overdue")));
    notes.extend(duty.snoozed_until.map(|until| tr!("duty" => "snoozed until {}", local(until))));
    notes.extend(duty.headless.then(|| tr!("duty" => "headless runs too")));
    notes.push(terms::layer(&origin.layer).into());
    page.row(depth, format!("{}  [{}]", duty.name, notes.join(", ")));
    page.row(depth + 2, &duty.prompt);
    let when = |time: Option<u64>| time.map_or_else(|| tr!("duty" => "never"), relative);
    page.row(
        depth + 2,
        tr!("last fired: {}; last completed: {}", when(duty.last_fired), when(duty.last_completed)),
    );
    if duty.unfinished > 1 {
        page.row(depth + 2, tr!("has fired {} times without being completed", duty.unfinished));
    }
}
