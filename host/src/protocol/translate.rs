//! The parts of an event that every harness spells alike.

use serde_json::Value;

use super::wire::Payload;
use crate::wit::hooks::{EventKind, StartKind};
use crate::wit::types::{
    Action, Call, ContentSearch, FileEdit, FileWrite, Replacement, ShellCommand,
};

/// The room of a reply that the harness passes on whole, however long.
pub const UNLIMITED: u32 = u32::MAX;

pub fn start(payload: &Payload) -> EventKind {
    EventKind::Start(match payload.source.as_str() {
        "startup" => StartKind::Fresh,
        "compact" => StartKind::Compacted,
        "clear" => StartKind::Cleared,
        "fork" => StartKind::Forked,
        // For a source that is not known, restoring too much is the safe mistake.
        _ => StartKind::Resumed,
    })
}

pub fn other(payload: &Payload) -> EventKind {
    EventKind::Other(payload.hook_event_name.clone())
}

/// The elements of an array, or the values of an object.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    let values = value.as_object().into_iter().flat_map(|object| object.values());
    value.as_array().into_iter().flatten().chain(values)
}

/// The call in a tool event. `action` knows the harness's own tools; a tool that it does not
/// know, or whose arguments are not as expected, is `other`.
pub fn call(payload: &Payload, action: fn(&str, Arguments<'_>) -> Option<Action>) -> Call {
    let arguments = Arguments(&payload.tool_input);
    let action = match payload.tool_name.as_str() {
        "apply_patch" => arguments.text("command").map(Action::Patch),
        tool => action(tool, arguments),
    };
    Call {
        id: payload.tool_use_id.clone(),
        tool: payload.tool_name.clone(),
        cwd: payload.cwd.clone(),
        action: action.unwrap_or_else(|| Action::Other(payload.tool_input.to_string())),
    }
}

/// A tool call's arguments.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a Value);

impl Arguments<'_> {
    pub fn text(self, name: &str) -> Option<String> {
        self.0[name].as_str().map(str::to_owned)
    }

    pub fn is_set(self, name: &str) -> bool {
        self.0[name] == true
    }

    pub fn shell(self, background: bool) -> Option<Action> {
        Some(Action::Shell(ShellCommand { command: self.text("command")?, background }))
    }

    pub fn write(self) -> Option<Action> {
        Some(Action::Write(FileWrite {
            path: self.text("file_path")?,
            text: self.text("content")?,
        }))
    }

    /// One replacement, or a list of them under `edits`.
    pub fn edit(self) -> Option<Action> {
        let replacements = std::iter::once(self)
            .chain(items(&self.0["edits"]).map(Arguments))
            .filter_map(|edit| {
                Some(Replacement { old: edit.text("old_string")?, new: edit.text("new_string")? })
            })
            .collect();
        Some(Action::Edit(FileEdit { path: self.text("file_path")?, replacements }))
    }

    pub fn search(self, path: &str, glob: &str) -> Action {
        let path = self.text(path).unwrap_or_else(|| ".".to_owned());
        Action::Search(ContentSearch { path, glob: self.text(glob) })
    }

    /// Loading our own skill is how the model learns to submit a review, so it cannot wait for one.
    /// A plugin's skill is named `plugin:skill`.
    pub fn skill(self, name: &str) -> Option<Action> {
        let skill = self.0[name].as_str()?.rsplit(':').next()?;
        (skill == "intent-review").then_some(Action::Converse)
    }
}
