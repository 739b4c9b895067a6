//! The arguments of the agent's `intent-review task assign`.

use super::sized;
use crate::messages::Mistake;
use crate::state::{Task, TaskKind};
use crate::text::excerpt;

pub fn parse_task(arguments: &[String]) -> Result<Task, Mistake> {
    let (mut task, mut kind) = (Task::default(), String::new());
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        let (flag, value) = match word.split_once('=') {
            Some(both) => both,
            None => (word.as_str(), words.next().map_or("", String::as_str)),
        };
        let text = |flag, limit| sized(flag, value, limit).map(|text| excerpt(text, limit));
        match flag {
            "--kind" => kind = text("--kind", 20)?,
            "--title" => task.title = text("--title", 80)?,
            "--why" => task.why = text("--why", 300)?,
            "--done-when" => task.done_when = Some(text("--done-when", 300)?),
            "--option" => task.options.push(text("--option", 120)?),
            _ => return Err(Mistake::UnknownFlag(flag.to_owned())),
        }
    }
    if task.title.is_empty() {
        return Err(Mistake::TaskWithoutTitle);
    }
    if task.why.is_empty() {
        return Err(Mistake::TaskWithoutReason);
    }
    let kinds = [TaskKind::Do, TaskKind::Answer, TaskKind::Choose];
    task.kind = kinds.into_iter().find(|one| one.name() == kind).ok_or(Mistake::UnknownTaskKind)?;
    match (task.kind == TaskKind::Choose, task.options.len()) {
        (false, 0) | (true, 2..=4) => Ok(task),
        (false, _) => Err(Mistake::OptionsWithoutChoice),
        (true, _) => Err(Mistake::ChoiceWithoutOptions),
    }
}
