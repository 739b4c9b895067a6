//! Tasks: what the agent needs from the user, kept in view until the user has responded.

mod chat;
pub mod responses;
pub mod secret;

use crate::context::Context;
use crate::input::parse_task;
use crate::messages::{Alert, Done, Note, Notice, Outbox, Rejection};
use crate::state::{Project, Session, SessionList, Task, keep_last};
use crate::text::{comparable, signature};
use intent_review_tree::TaskPane;

/// This is enough for every task that can be open, or responded to and not yet cleared away.
const REMEMBERED_TASKS: usize = 200;

/// `limit` is how many tasks the session may have open.
pub fn assign(
    session: &mut Session,
    project: &mut Project,
    limit: usize,
    arguments: &[String],
    cx: Context,
    out: &mut Outbox,
) -> Result<Done, Rejection> {
    let (task, id) = (parse_task(arguments).map_err(Rejection::Task)?, cx.session_id());
    let title = comparable(&task.title);
    let is_same = |other: &&Task| comparable(&other.title).eq_ignore_ascii_case(&title);
    let same = project.tasks_of(id).find(is_same).cloned();
    let task = match same {
        Some(same) => same,
        None if project.open_tasks_of(id).count() >= limit => {
            return Err(Rejection::TooManyTasks { limit, open: open_tasks(project, id) });
        }
        None => {
            project.tasks_issued = project.tasks_issued.saturating_add(1);
            let (number, signature) = (project.tasks_issued, sign(id, cx));
            let task =
                Task { number, session: id.to_owned(), signature, assigned: cx.now(), ..task };
            project.tasks.push(task.clone());
            task
        }
    };
    let number = task.number;
    if session.announced_tasks.contains(&task.key()) {
        out.note(Note::TaskExists(number));
        return Ok(Done::AssignedAlready);
    }
    remember(&mut session.announced_tasks, &task);
    out.alert = Some(Alert::Task(task.clone()));
    out.tell(Notice::TaskAssigned(task));
    out.tell(Notice::HowToRespond(number, view(cx)));
    out.note(Note::TaskAssigned(number));
    Ok(Done::TaskAssigned)
}

pub fn list(out: &mut Outbox) -> Done {
    out.note(Note::OpenTasks);
    Done::TasksListed
}

pub fn withdraw(
    session: &mut Session,
    project: &Project,
    arguments: &[String],
    out: &mut Outbox,
) -> Result<Done, Rejection> {
    let number = match arguments {
        [number] => number.trim_start_matches('#').parse().ok(),
        _ => None,
    };
    let task = number.and_then(|number| project.open_task(number));
    let Some(task) = task.filter(|task| task.session == session.id) else {
        return Err(Rejection::NoSuchTask { open: open_tasks(project, &session.id) });
    };
    close(session, task);
    out.tell(Notice::TaskWithdrawn(task.clone()));
    Ok(Done::TaskWithdrawn)
}

/// Gives a starting session the tasks of sessions that have ended or died, and reminds the user of
/// those that are open.
pub fn take_over(
    session: &mut Session,
    project: &mut Project,
    list: &SessionList,
    cx: Context,
    out: &mut Outbox,
) {
    let id = cx.session_id();
    for task in &mut project.tasks {
        if task.session != id
            && task.signature == sign(&task.session, cx)
            && !list.is_live(&task.session, cx.facts)
        {
            (task.session, task.signature) = (id.to_owned(), sign(id, cx));
        }
    }
    let open = open_tasks(project, id);
    open.iter().for_each(|task| remember(&mut session.announced_tasks, task));
    if !open.is_empty() {
        out.tell(Notice::OpenTasks(open, view(cx)));
    }
}

/// Notes that the session has moved on, which ends the wait of a hook that was ready to wake it.
pub fn mark_activity(session: &mut Session, project: &Project, cx: Context) {
    if project.tasks_of(cx.session_id()).next().is_some() {
        session.turn.moved_at = cx.now();
    }
}

/// The command that shows the user their tasks.
fn view(cx: Context) -> String {
    cx.facts.query(&TaskPane {}).given().unwrap_or_else(|| "intent-review tasks".to_owned())
}

fn open_tasks(project: &Project, session: &str) -> Vec<Task> {
    project.open_tasks_of(session).cloned().collect()
}

/// The engine takes the task out of the project's record once the session is saved.
fn close(session: &mut Session, task: &Task) {
    remember(&mut session.closed_tasks, task);
}

fn sign(session: &str, cx: Context) -> String {
    signature(&cx.facts.situation.user_key, session)
}

fn remember(keys: &mut Vec<u64>, task: &Task) {
    if !keys.contains(&task.key()) {
        keys.push(task.key());
        keep_last(keys, REMEMBERED_TASKS);
    }
}
