//! What the agent needs from the user, and the way back for their response.

use super::{Step, brief, echo, for_user};
use crate::fields::sized;
use crate::state::{Message, Task, keep_last};
use crate::text::{comparable, count, excerpt, seal};
use crate::wit::hooks::{self, Decision, Origin};

const USAGE: &str = "intent-review task assign --kind do|answer|choose --title T --why W [--done-when D] [--option O]...";
/// Enough to cover every task that can be open, or responded to and not yet cleared away.
const REMEMBERED_TASKS: usize = 200;

impl Step<'_> {
    pub(super) fn assign_task(&mut self, arguments: &[String]) -> Result<Decision, String> {
        let task = parse(arguments)
            .map_err(|cause| format!("The task was not assigned: {cause}.\n{USAGE}"))?;
        let (id, project) = (&self.event.session, &self.world.project);
        let title = comparable(&task.title);
        let same = project
            .tasks_of(id)
            .find(|other| comparable(&other.title).eq_ignore_ascii_case(&title))
            .cloned();
        let limit = self.world.config.max_open_tasks;
        let task = match same {
            Some(same) => same,
            None if project.open_tasks_of(id).count() >= limit => {
                let open = brief::open_tasks(self.world);
                return Err(format!(
                    "The task was not assigned: at most {limit} may be open. Withdraw one with `intent-review task withdraw N`, or wait.\n{open}"
                ));
            }
            None => {
                let (number, seal) = (project.tasks_issued.saturating_add(1), self.seal(id));
                let task = Task { number, session: id.clone(), seal, assigned: self.now, ..task };
                self.world.project.tasks_issued = number;
                self.world.project.tasks.push(task.clone());
                task
            }
        };
        let Task { number, title, why, .. } = &task;
        if self.world.session.announced_tasks.contains(&task.key()) {
            self.note(&format!("That is task #{number} already."));
            return Ok(echo("that task was already assigned"));
        }
        self.announce(&task);
        self.alert = Some(format!("Task #{number}: {title}"));
        let options: String =
            task.options.iter().zip(1..).map(|(option, n)| format!(" [{n}] {option}")).collect();
        self.tell("task", format!("task #{number} for you: {title} ({why}){options}"));
        self.world.session.notices.push(format!(
            "respond in `intent-review tasks`, or start a message with `Answer to #{number}:`"
        ));
        self.note(&format!("Task #{number} is with the user. Carry on with other work; their response will reach you."));
        Ok(echo("task assigned"))
    }

    pub(super) fn list_tasks(&mut self) -> Decision {
        self.note(&brief::open_tasks(self.world));
        echo("the list of tasks follows")
    }

    pub(super) fn withdraw_task(&mut self, arguments: &[String]) -> Result<Decision, String> {
        let number = if let [number] = arguments {
            number.trim_start_matches('#').parse().ok()
        } else {
            None
        };
        let task = number
            .and_then(|number| self.world.project.open_task(number))
            .filter(|task| task.session == self.event.session);
        let Some(task) = task.cloned() else {
            return Err(format!(
                "Give the number of one open task: intent-review task withdraw N\n{}",
                brief::open_tasks(self.world)
            ));
        };
        self.close(&task);
        self.tell("task", format!("task #{} is no longer needed: {}", task.number, task.title));
        Ok(echo("task withdrawn"))
    }

    /// Stores each new response as a message and queues it for the agent. Those saved for later
    /// come only `with_prompt`. Returns whether there was any.
    pub(super) fn collect_responses(&mut self, with_prompt: bool) -> bool {
        let is_ready = |task: &&Task| {
            task.response.as_ref().is_some_and(|response| with_prompt || !response.later)
                && !self.world.session.closed_tasks.contains(&task.key())
        };
        let ready: Vec<Task> =
            self.world.project.tasks_of(&self.event.session).filter(is_ready).cloned().collect();
        if ready.is_empty() || !self.is_main() {
            return false;
        }
        // A brief made after this would list the response a second time.
        self.catch_up();
        for task in ready {
            self.close(&task);
            let text = task.response.map(|response| response.text).unwrap_or_default();
            let message = Message {
                text,
                question: Some(task.title),
                task: Some(task.number),
                ..Message::default()
            };
            self.note(&message.for_model(usize::MAX));
            self.open_review(message);
        }
        self.ask_for_review();
        true
    }

    pub(super) fn refuse_secret(&mut self, message: &hooks::Message) -> Option<Decision> {
        let (number, answer) =
            chat_answer(&message.text).filter(|_| message.origin == Origin::Typed)?;
        let task = self.world.project.open_task(number).cloned().unwrap_or_default();
        let advice = task.secret_advice(answer)?;
        self.record("task", format!("held back an answer to #{number} that looked like a secret"));
        Some(Decision::Withhold(for_user(&format!(
            "that answer looks like a secret, so it was neither stored nor sent. Next: {advice}."
        ))))
    }

    /// The agent is getting this text as a prompt, so for its own task nothing more is delivered.
    pub(super) fn take_chat_answer(&mut self, text: &str) {
        let Some((number, answer)) = chat_answer(text) else { return };
        match self.world.project.open_task(number).cloned() {
            Some(task) if task.session == self.event.session => {
                self.close(&task);
                self.record("task", format!("task #{number} was answered in chat"));
                self.note(&format!(
                    "That answers task #{number} ({}), which is now closed.",
                    task.title
                ));
            }
            Some(_) => {
                self.world.project.respond(number, answer.trim().to_owned(), false);
                self.tell(
                    "task",
                    format!("task #{number} is another session's, which will get your answer too"),
                );
            }
            None => {}
        }
    }

    /// Takes the tasks of sessions that have ended or died.
    pub(super) fn take_over_tasks(&mut self) {
        let (id, world) = (&self.event.session, &*self.world);
        let is_orphan = |task: &Task| {
            task.session != *id
                && task.seal == self.seal(&task.session)
                && !world.roster.is_live(&task.session, self.facts)
        };
        let orphans: Vec<u32> = world
            .project
            .tasks
            .iter()
            .filter(|task| is_orphan(task))
            .map(|task| task.number)
            .collect();
        if !orphans.is_empty() {
            let seal = self.seal(id);
            for task in
                self.world.project.tasks.iter_mut().filter(|task| orphans.contains(&task.number))
            {
                (task.session, task.seal) = (id.clone(), seal.clone());
            }
        }
        let open: Vec<Task> = self.world.project.open_tasks_of(id).cloned().collect();
        for task in &open {
            self.announce(task);
        }
        if !open.is_empty() {
            let titles: Vec<String> =
                open.iter().map(|task| format!("#{} {}", task.number, task.title)).collect();
            self.tell(
                "task",
                format!(
                    "{} for you: {}. See `intent-review tasks`.",
                    count(open.len(), "open task"),
                    titles.join("; ")
                ),
            );
        }
    }

    /// Ends the wait of whoever was ready to wake this session after its last turn.
    pub(super) fn mark_activity(&mut self) {
        if self.world.project.tasks_of(&self.event.session).next().is_some() {
            self.world.session.turn.moved_at = self.now;
        }
    }

    fn announce(&mut self, task: &Task) {
        remember(&mut self.world.session.announced_tasks, task);
    }

    /// The engine takes the task out of the project's record once this is saved.
    fn close(&mut self, task: &Task) {
        remember(&mut self.world.session.closed_tasks, task);
    }

    fn seal(&self, session: &str) -> String {
        seal(&self.facts.situation.user_key, session)
    }
}

fn remember(keys: &mut Vec<u64>, task: &Task) {
    if !keys.contains(&task.key()) {
        keys.push(task.key());
        keep_last(keys, REMEMBERED_TASKS);
    }
}

fn chat_answer(text: &str) -> Option<(u32, &str)> {
    let (label, answer) =
        text.trim_start().trim_start_matches('↳').trim_start().split_once([':', '：'])?;
    let (words, number) = label.split_once('#')?;
    let answers = words.trim().eq_ignore_ascii_case("answer to") && !answer.trim().is_empty();
    answers.then_some((number.trim().parse().ok()?, answer))
}

fn parse(arguments: &[String]) -> Result<Task, String> {
    let mut task = Task::default();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        let (flag, value) = word.split_once('=').map_or_else(
            || (word.as_str(), words.next().map(String::as_str)),
            |(flag, value)| (flag, Some(value)),
        );
        let text =
            |limit| sized(flag, value.unwrap_or_default(), limit).map(|text| excerpt(text, limit));
        match flag {
            "--kind" => task.kind = text(20)?,
            "--title" => task.title = text(80)?,
            "--why" => task.why = text(300)?,
            "--done-when" => task.done_when = Some(text(300)?),
            "--option" => task.options.push(text(120)?),
            _ => {
                return Err(format!(
                    "`{}` is not one of its flags; quote each value",
                    excerpt(flag, 40)
                ));
            }
        }
    }
    match (task.kind.as_str(), task.options.len()) {
        _ if task.title.is_empty() => Err("--title is missing".into()),
        _ if task.why.is_empty() => Err("--why is missing; give the reason in one sentence".into()),
        ("do" | "answer", 0) | ("choose", 2..=4) => Ok(task),
        ("do" | "answer", _) => Err("--option goes only with --kind choose".into()),
        ("choose", _) => Err("--kind choose needs 2 to 4 of --option".into()),
        _ => Err("--kind must be do, answer or choose".into()),
    }
}
