//! The user's response to a task.

use super::{Outcome, Run};
use crate::fields::sized;
use crate::state::Task;
use crate::store::problem;
use crate::wit::commands::{Response, TaskResponse};

/// An answer must fit beside a denial's reason. A longer one can be typed in chat.
const MAX_CHARS: usize = 8_000;

impl Run<'_> {
    pub(super) fn respond(
        &self,
        TaskResponse { task: number, response, later }: &TaskResponse,
    ) -> Outcome {
        self.update(None, &|world| {
            let closed = || {
                problem(
                    format!("task #{number} is not open"),
                    "`intent-review task list` shows those that are",
                )
            };
            let task = world.project.open_task(*number).ok_or_else(closed)?;
            let when = match (*later, world.roster.is_live(&task.session, self.facts)) {
                (true, _) => "with your next prompt",
                (false, true) => "at its next step, or with your next prompt",
                (false, false) => "in the next session",
            };
            let text = words(task, response)?;
            world.project.respond(*number, text, *later);
            Ok(format!("task #{number} is closed; the agent gets your response {when}"))
        })
    }
}

fn words(task: &Task, response: &Response) -> Outcome {
    let number = task.number;
    let typed = |name, text| {
        let text = sized(name, text, MAX_CHARS).map_err(|cause| {
            problem(
                cause,
                format!("a long answer can be typed in chat, starting `Answer to #{number}:`"),
            )
        })?;
        match task.secret_advice(text) {
            Some(advice) => {
                Err(problem("that looks like a secret, so it was neither stored nor sent", advice))
            }
            None => Ok(text),
        }
    };
    match (response, task.kind.as_str()) {
        (Response::Answer(text), _) => typed("answer", text).map(String::from),
        (Response::Decline(reason), _) => Ok(format!("Declined: {}", typed("reason", reason)?)),
        (Response::Choose(choice), "choose") => {
            let option =
                (*choice as usize).checked_sub(1).and_then(|index| task.options.get(index));
            let range = || {
                problem(
                    format!("task #{number} has no option {choice}"),
                    format!("choose from 1 to {}", task.options.len()),
                )
            };
            Ok(format!("Option {choice}: {}", option.ok_or_else(range)?))
        }
        (Response::Choose(_), _) => Err(problem(
            format!("task #{number} has no options"),
            "mark it done, answer it or decline it",
        )),
        (Response::Done, "choose") => Err(problem(
            format!("task #{number} asks for a choice"),
            "choose an option, answer it or decline it",
        )),
        (Response::Done, _) => Ok("Done.".to_owned()),
    }
}
