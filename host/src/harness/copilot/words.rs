//! Finds what the user typed in Copilot CLI's prompts and answers.
//!
//! A hook gets a slash command after it has been expanded. It also gets notifications, scheduled
//! prompts and any hook's reason to go on, all as if they had been typed.

use serde_json::{Value, json};

use super::config_folder;
use super::events::Tail;
use crate::harness::reading::{json_of, strings};
use crate::protocol::wire::Payload;
use crate::protocol::words::{answers, opens_with_tag};
use crate::wit::hooks::EventKind;

const OWN_TAGS: [&str; 2] = ["system_notification", "system_reminder"];

/// How the prompts of Copilot CLI's own begin, each with the words that come before the user's part.
const TEMPLATES: [(&str, Option<&str>); 6] = [
    ("[Scheduled prompt #", None),
    ("You have not yet marked the task as complete using the task_complete tool.", None),
    (
        "Analyze this codebase and create a .github/copilot-instructions.md file to help future \
         Copilot sessions work effectively in this repository.\n\n##",
        None,
    ),
    ("The user has requested a code review via", Some("\n\nAdditional instructions: ")),
    ("[[PLAN]] I want to create an implementation plan.", Some("\n\nMy request: ")),
    ("[[PLAN]]", Some("[[PLAN]] ")),
];
const SKILL: &str = "The user explicitly invoked the \"";

/// The user's part of a prompt, if they have any.
pub fn in_prompt(payload: &Payload) -> Option<String> {
    typed(&payload.prompt).filter(|_| !is_stop_reason(payload))
}

/// The user's part of a text, as far as the text itself shows it.
pub fn typed(text: &str) -> Option<String> {
    if opens_with_tag(text, &OWN_TAGS) {
        return None;
    }
    if let Some((command, _)) = text.strip_prefix(SKILL).and_then(|rest| rest.split_once('"')) {
        return Some(
            line_in_history(command, text).unwrap_or_else(|| with_arguments(command, text)),
        );
    }
    match TEMPLATES.iter().find(|(opening, _)| text.starts_with(opening)) {
        Some((_, before)) => Some(text.split_once((*before)?)?.1.to_owned()),
        None => Some(text.to_owned()),
    }
}

/// A skill's arguments may be anywhere in its text, so they are taken from the input history.
/// All sessions share that, so a line counts only if it can have made this prompt.
fn line_in_history(command: &str, prompt: &str) -> Option<String> {
    let history = json_of(&config_folder()?.join("command-history-state.json"));
    let fits = |(age, line): &(usize, &str)| {
        let arguments = line.split_once(command).map_or("", |(_, rest)| rest.trim());
        line.split_whitespace().any(|word| word == command)
            && match age {
                0 => arguments.split_whitespace().all(|word| prompt.contains(word)),
                _ => !arguments.is_empty() && prompt.contains(arguments),
            }
    };
    strings(&history["commandHistory"]).enumerate().find(fits).map(|(_, line)| line.to_owned())
}

/// A skill whose text has no place for the arguments gets them at its end.
fn with_arguments(command: &str, prompt: &str) -> String {
    let inside = prompt.trim_end().strip_suffix("\n</skill-context>");
    match inside.and_then(|text| text.rsplit_once("\nARGUMENTS: ")) {
        Some((_, arguments)) => format!("{command} {arguments}"),
        None => command.to_owned(),
    }
}

fn is_stop_reason(payload: &Payload) -> bool {
    let Some(file) = payload.transcript_path.as_deref() else { return false };
    let Some(tail) = Tail::of(file) else { return false };
    let may_be_behind = !tail.turn_has_ended();
    let later = may_be_behind.then(|| Tail::up_to(file, &payload.timestamp)).flatten();
    later.unwrap_or(tail).has_stop_reason(&payload.prompt)
}

/// The answers in the result of `ask_user`, or the feedback on a plan.
pub fn in_answers(payload: &Payload) -> Option<EventKind> {
    let response = payload.tool_response.value();
    let (result, input) = (response.as_str()?, &payload.tool_input);
    match payload.tool_name.as_str() {
        "AskUserQuestion" => {
            let said = ["User responded: ", "User selected: "];
            let said = said.iter().find_map(|opening| result.strip_prefix(opening))?;
            let question = input.get("message").unwrap_or(&input["question"]);
            let values = without_names(said, &input["requestedSchema"]["properties"]);
            answers(&json!([{ "question": question }]), values.lines(), None)
        }
        "exit_plan_mode" => {
            let said = result.strip_prefix("Plan not approved. User feedback:\n\n")?;
            let said = said.rsplit_once("\n\nPlease update the plan").map_or(said, |(it, _)| it);
            answers(&Value::Null, [said], None)
        }
        _ => None,
    }
}

/// A form's answers read `a=one, b=two`. The model has named the fields, so the names are left out.
fn without_names(said: &str, fields: &Value) -> String {
    let names = fields.as_object().into_iter().flat_map(|fields| fields.keys());
    names
        .fold(format!(", {said}"), |text, name| text.replacen(&format!(", {name}="), "\n", 1))
        .trim_start_matches(", ")
        .to_owned()
}
