//! Copilot CLI's tools. Hooks get Claude Code's name for a tool that has one, but not its arguments.

use serde_json::json;

use crate::harness::reading::strings;
use crate::protocol::ripgrep;
use crate::protocol::translate::Arguments;
use crate::wit::types::{Action, FileEdit, FileWrite, Replacement, ShellCommand};

/// The name that a hook gets for the tool that a transcript calls `own`.
pub fn name_for_hooks(own: &str) -> &str {
    match own {
        "bash" | "powershell" => "Bash",
        "view" => "Read",
        "create" => "Write",
        "edit" | "str_replace_editor" | "apply_patch" => "Edit",
        "grep" | "rg" => "Grep",
        "glob" => "Glob",
        "web_fetch" => "WebFetch",
        "web_search" => "WebSearch",
        "ask_user" => "AskUserQuestion",
        "update_todo" => "TodoWrite",
        "task" => "Agent",
        _ => own,
    }
}

pub fn action(tool: &str, arguments: Arguments<'_>) -> Option<Action> {
    match tool {
        "Bash" => arguments.shell(arguments.0["mode"] == "async"),
        "Read" => arguments.text("path").map(Action::Read),
        "Write" | "Edit" => change(arguments),
        "Grep" => search(arguments),
        "AskUserQuestion" | "task_complete" | "report_intent" => Some(Action::Converse),
        "skill" => arguments.skill("skill"),
        "exit_plan_mode" => Some(Action::ProposePlan),
        "Agent" | "Task" | "write_agent" => Some(Action::Delegate),
        // `sql` works on the session's own list of things to do.
        "Glob"
        | "WebFetch"
        | "WebSearch"
        | "TodoWrite"
        | "sql"
        | "session_store_sql"
        | "read_bash"
        | "list_bash"
        | "read_agent"
        | "list_agents"
        | "fetch_copilot_cli_documentation" => Some(Action::Inspect),
        _ => None,
    }
}

/// The exit code of a shell command, from the last line of its result. It has none while it runs.
pub fn exit_code(result: &str) -> Option<i64> {
    let last = result.lines().next_back()?.strip_prefix('<')?.strip_suffix('>')?;
    last.rsplit_once(" with exit code ")?.1.parse().ok()
}

/// Which of several tools the model has for changing files depends on the model.
fn change(arguments: Arguments<'_>) -> Option<Action> {
    let patch = arguments.0.as_str().map(str::to_owned).or_else(|| arguments.text("input"));
    if let Some(patch) = patch {
        return Some(Action::Patch(patch));
    }
    let path = arguments.text("path")?;
    Some(if arguments.0["command"] == "view" {
        Action::Read(path)
    } else if let Some(text) = arguments.text("file_text") {
        Action::Write(FileWrite { path, text })
    } else {
        let [old, new] = ["old_str", "new_str"].map(|key| arguments.text(key).unwrap_or_default());
        Action::Edit(FileEdit { path, replacements: vec![Replacement { old, new }] })
    })
}

fn search(Arguments(input): Arguments<'_>) -> Option<Action> {
    let paths: Vec<_> = strings(input.get("paths").unwrap_or(&input["path"])).collect();
    if paths.len() <= 1 {
        let one = json!({ "path": paths.first(), "glob": input["glob"], "type": input["type"] });
        return Some(ripgrep::search(Arguments(&one)));
    }
    // A search has only one path, so a search of several is given as the command that it runs.
    let options = [("--glob", "glob"), ("--type", "type"), ("--regexp", "pattern")];
    let options = options.iter().filter_map(|(flag, key)| Some([*flag, input[key].as_str()?]));
    let words = ["rg"].into_iter().chain(options.flatten()).chain(["--"]).chain(paths);
    Some(Action::Shell(ShellCommand { command: shlex::try_join(words).ok()?, background: false }))
}
