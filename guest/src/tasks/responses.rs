//! Brings the user's responses to tasks back to the agent.

use super::close;
use super::secret::looks_secret;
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
    let (number, answer) =
        chat_answer(&message.text).filter(|_| message.origin == Origin::Typed)?;
    let title = project.open_task(number).map_or("", |task| &task.title);
    looks_secret(answer, title).then(|| {
        out.log(Logged::SecretWithheld(number));
        Notice::SecretWithheld
    })
}

/// Closes the task that a prompt such as "Answer to #3: Seoul" answers.
pub fn take_chat_answer(
    session: &mut Session,
    project: &mut Project,
    text: &str,
    out: &mut Outbox,
) {
    let Some((number, answer)) = chat_answer(text) else { return };
    match project.open_task(number).cloned() {
        // The agent is getting the answer as its prompt, so there is nothing more to deliver.
        Some(task) if task.session == session.id => {
            close(session, &task);
            out.log(Logged::AnsweredInChat(number));
            out.note(Note::AnsweredInChat(task));
        }
        Some(_) => {
            project.respond(number, answer.trim().to_owned(), false);
            out.tell(Notice::TaskOfAnotherSession(number));
        }
        None => {}
    }
}

fn chat_answer(text: &str) -> Option<(u32, &str)> {
    let (label, answer) =
        text.trim_start().trim_start_matches('↳').trim_start().split_once([':', '：'])?;
    let (words, number) = label.split_once('#')?;
    let answers = words.trim().eq_ignore_ascii_case("answer to") && !answer.trim().is_empty();
    answers.then_some((number.trim().parse().ok()?, answer))
}
