//! The user's response to a task.

use super::{Outcome, Run};
use crate::input::sized;
use crate::messages::{Completed, Delivery, Refusal, Responded};
use crate::state::{Task, TaskKind};
use crate::tasks::secret::looks_secret;
use crate::wit::commands::{Response, TaskResponse};

/// An answer must fit beside a denial's reason. A longer one can be typed in chat.
const MAX_CHARS: usize = 8_000;

impl Run<'_> {
    pub(super) fn respond(&self, given: &TaskResponse) -> Outcome {
        let TaskResponse { task: number, ref response, later } = *given;
        self.update(None, &|world, _| {
            let task = world.project.open_task(number).ok_or(Refusal::TaskIsNotOpen(number))?;
            let delivery = match (later, world.list.is_live(&task.session, self.facts)) {
                (true, _) => Delivery::WithPrompt,
                (false, true) => Delivery::AtNextStep,
                (false, false) => Delivery::InNextSession,
            };
            let text = checked(task, response)?.to_string();
            world.project.respond(number, text, later);
            Ok(Completed::TaskClosed(number, delivery))
        })
    }
}

fn checked<'a>(task: &'a Task, response: &'a Response) -> Outcome<Responded<'a>> {
    let typed = |field, text| match sized(field, text, MAX_CHARS) {
        Err(mistake) => Err(Refusal::BadAnswer { task: task.number, mistake }),
        Ok(text) if looks_secret(text, &task.title) => Err(Refusal::Secret),
        Ok(text) => Ok(text),
    };
    match (response, task.kind == TaskKind::Choose) {
        (Response::Answer(text), _) => typed("answer", text).map(Responded::Answer),
        (Response::Decline(reason), _) => typed("reason", reason).map(Responded::Declined),
        (&Response::Choose(choice), true) => {
            let option = (choice as usize).checked_sub(1).and_then(|index| task.options.get(index));
            let none =
                Refusal::NoSuchOption { task: task.number, choice, options: task.options.len() };
            Ok(Responded::Choice(choice, option.ok_or(none)?))
        }
        (Response::Choose(_), false) => Err(Refusal::TaskHasNoOptions(task.number)),
        (Response::Done, true) => Err(Refusal::TaskNeedsAChoice(task.number)),
        (Response::Done, false) => Ok(Responded::Done),
    }
}
