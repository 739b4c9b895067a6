//! Brings the user's responses to tasks back to the agent.

use super::secret::looks_secret;
use super::{chat, close};
use crate::context::Context;
use crate::messages::{Logged, Note, Notice, Outbox};
use crate::state::{Message, Project, Session, Task};
use crate::wit::hooks::{self, Origin};

/// The tasks whose responses the main agent should get now. `closed` holds those that it has had.
/// A response that the user saved for later comes only `with_prompt`.
pub fn ready(project: &Project, closed: &[u64], with_prompt: bool, cx: Context) -> Vec<Task> {
    let is_ready = |task: &&Task| {
        cx.is_main()
            && task.response.as_ref().is_some_and(|response| with_prompt || !response.later)
            && !closed.contains(&task.key())
    };
    project.tasks_of(cx.session_id()).filter(is_ready).cloned().collect()
}

/// Gives the agent the response, and returns it as a message to review.
pub fn hand_over(session: &mut Session, task: Task, out: &mut Outbox) -> Message {
    close(session, &task);
    let text = task.response.map(|response| response.text).unwrap_or_default();
    out.tell(Notice::ResponseDelivered(task.number, text.clone()));
    let message =
        Message { text, question: Some(task.title), task: Some(task.number), ..Message::default() };
    out.note(Note::Response(message.clone()));
    message
}

/// What to tell the user, if the message answers a task with something that looks like a secret.
pub fn refuse_secret(
    project: &Project,
    message: &hooks::Message,
    out: &mut Outbox,
) -> Option<Notice> {
    if message.origin != Origin::Typed || relayed(project, &message.text).is_some() {
        return None;
    }
    let is_secret = |answer: &chat::Answer| match project.open_task(answer.task) {
        Some(task) => looks_secret(answer.text, &task.title),
        None => answer.is_explicit && looks_secret(answer.text, ""),
    };
    let secret = chat_answers(project, &message.text).into_iter().find(is_secret)?;
    out.log(Logged::SecretWithheld(secret.task));
    Some(Notice::SecretWithheld)
}

/// Closes the task whose stored response this prompt carries, and says whether there is one. A host
/// sends such a prompt so that the response arrives as the user's own message.
pub fn take_relayed(
    session: &mut Session,
    project: &Project,
    text: &str,
    out: &mut Outbox,
) -> bool {
    let task = relayed(project, text).filter(|task| task.session == session.id);
    task.inspect(|task| close_by_prompt(session, task, out)).is_some()
}

/// Closes the tasks that a prompt such as "#3: Seoul" answers.
pub fn take_chat_answers(
    session: &mut Session,
    project: &mut Project,
    text: &str,
    out: &mut Outbox,
) {
    for answer in chat_answers(project, text) {
        match project.open_task(answer.task) {
            Some(task) if task.session == session.id => {
                close_by_prompt(session, task, out);
                if !answer.is_explicit {
                    out.tell(Notice::TakenAsAnswer(answer.task));
                }
            }
            // Here `#18: fix the login` more likely names an issue.
            Some(_) if answer.is_explicit => {
                project.respond(answer.task, answer.text.to_owned(), false);
                out.tell(Notice::TaskOfAnotherSession(answer.task));
            }
            _ => {}
        }
    }
}

/// The agent is getting the answer as its prompt, so there is nothing more to deliver.
fn close_by_prompt(session: &mut Session, task: &Task, out: &mut Outbox) {
    if !session.closed_tasks.contains(&task.key()) {
        close(session, task);
        out.log(Logged::AnsweredInChat(task.number));
        out.note(Note::AnsweredInChat(task.clone()));
    }
}

fn relayed<'a>(project: &'a Project, text: &str) -> Option<&'a Task> {
    let answer = chat::leading(text)?;
    let task = project.tasks.iter().find(|task| task.number == answer.task)?;
    (task.response.as_ref()?.text.trim() == answer.text).then_some(task)
}

fn chat_answers<'a>(project: &Project, text: &'a str) -> Vec<chat::Answer<'a>> {
    chat::all(text, |number| project.open_task(number).is_some())
}
