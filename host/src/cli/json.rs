//! The output of `--json`. Scripts rely on these shapes: keys may be added, never changed or removed.

use super::attention::Attention;
use super::overview::Overview;
use super::time::iso;
use super::{pane, text};
use crate::wit::commands::{
    Approval, Constraint, Duty, Judgement, Problem, ProjectStatus, SessionStatus, Task,
};
use crate::wit::constraints::Origin;
use crate::wit::ledger::History;
use serde_json::{Value, json};
use std::path::Path;

fn each<T>(items: &[T], shape: impl Fn(&T) -> Value) -> Value {
    items.iter().map(shape).collect()
}

pub(super) fn status(root: &Path, overview: &Overview) -> Value {
    let status = &overview.status;
    let mut shape = json!({
        "project": root.to_string_lossy(),
        "gate": status.gate,
        "sessions": each(&status.sessions, |own| session(own, &overview.attention)),
        "pinned": overview.standing().map(standing).collect::<Value>(),
        "tasks": each(&status.tasks, task),
        "duties": overview.duties().map(duty).collect::<Value>(),
        "problems": problems(&status.problems),
        "statusline": overview.attention.line(&status.tasks),
    });
    if pane::is_asking() {
        shape["words"] = pane::words();
    }
    shape
}

pub(super) fn constraints(overview: &Overview) -> Value {
    let pinned = overview.standing().map(standing);
    let own = overview.status.sessions.iter().flat_map(own_constraints);
    json!({"constraints": pinned.chain(own).collect::<Value>()})
}

pub(super) fn tasks(status: &ProjectStatus) -> Value {
    json!({"tasks": each(&status.tasks, task)})
}

pub(super) fn duties(overview: &Overview) -> Value {
    json!({"duties": overview.duties().map(duty).collect::<Value>()})
}

pub(super) fn problems(problems: &[Problem]) -> Value {
    each(problems, |problem| json!({"cause": problem.cause, "hint": problem.hint}))
}

pub(super) fn logged_session(session: &History) -> Value {
    json!({
        "id": session.id,
        "tag": session.tag,
        "harness": session.harness,
        "live": session.live,
        "started": iso(session.started),
        "log_is_full": session.log_is_full,
    })
}

pub(super) fn judgement(judgement: &Judgement) -> Value {
    let ruling = &judgement.ruling;
    json!({"verdict": text::level(ruling.level), "reason": ruling.reason, "effects": judgement.effects})
}

fn session(session: &SessionStatus, attention: &Attention) -> Value {
    json!({
        "id": session.id,
        "tag": session.tag,
        "harness": session.harness,
        "live": session.live,
        "paused": session.paused,
        "started": iso(session.started),
        "active": iso(session.active),
        "last_message": session.last_message,
        "pending_review": session.pending_review,
        "revision": session.revision,
        "constraints": own_constraints(session).collect::<Value>(),
        "approvals": each(&session.approvals, |it| approval(it, attention.waits(&session.id, &it.id))),
        "changed_files": session.changed_files,
    })
}

fn own_constraints(session: &SessionStatus) -> impl Iterator<Item = Value> {
    text::own_constraints(session).map(|own| constraint(own, Some(&session.id)))
}

fn standing((pin, origin): (&Constraint, &Origin)) -> Value {
    let mut shape = constraint(pin, None);
    (shape["layer"], shape["source"]) = (json!(origin.layer), json!(origin.source));
    shape["lifted_in"] = json!(origin.lifted_in);
    shape
}

fn constraint(constraint: &Constraint, session: Option<&str>) -> Value {
    json!({
        "id": constraint.id,
        "session": session,
        "text": constraint.text,
        "source_quote": constraint.source_quote,
        "category": constraint.category,
        "strength": constraint.strength,
        "until": constraint.until,
        "owner": constraint.owner,
        "layer": "session",
        "source": null,
        "lifted_in": [],
        "rules": each(&constraint.rules, |rule| json!({"kind": rule.kind, "effect": rule.effect, "covers": rule.covers})),
    })
}

fn approval(approval: &Approval, waiting: bool) -> Value {
    json!({
        "id": approval.id,
        "call": approval.call,
        "constraint": approval.constraint,
        "at": iso(approval.at),
        "granted": approval.granted,
        "waiting": waiting,
    })
}

fn task(task: &Task) -> Value {
    json!({
        "number": task.number,
        "session": task.session,
        "kind": task.kind,
        "title": task.title,
        "why": task.why,
        "done_when": task.done_when,
        "options": task.options,
        "assigned": iso(task.assigned),
        "response": task.response,
    })
}

fn duty((duty, origin): (&Duty, &Origin)) -> Value {
    json!({
        "name": duty.name,
        "prompt": duty.prompt,
        "every": duty.every,
        "retry": duty.retry,
        "headless": duty.headless,
        "last_fired": duty.last_fired.map(iso),
        "last_completed": duty.last_completed.map(iso),
        "snoozed_until": duty.snoozed_until.map(iso),
        "overdue": duty.overdue,
        "unfinished": duty.unfinished,
        "layer": origin.layer,
        "source": origin.source,
    })
}
