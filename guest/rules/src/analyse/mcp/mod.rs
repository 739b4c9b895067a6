//! Works out what an MCP tool or another unknown tool does, from its name and its arguments.

mod commands;

use crate::analyse::Analysis;
use crate::analyse::programs::acts::{statements, verbs};
use crate::effects::{Access, Act, Change, Extent, Fact, Hunk, Message, Venue, Word};
use serde_json::Value;

/// Verbs in the name of a tool that only looks things up.
const LOOKS_UP: &[&str] = &[
    "get", "list", "search", "read", "fetch", "query", "find", "view", "lookup", "describe",
    "resolve",
];

/// Verbs in the name of a tool that works on local files, and what they do to its path.
const FILE_VERBS: &[(&[&str], Access)] = &[
    (&["read", "view"], Access::Read),
    (&["write", "edit", "create", "append", "update"], Access::Write),
    (&["delete", "remove"], Access::Remove),
];

/// A tool with one of these in its name works only on the agent's own browser, notes or editor.
const PRIVATE: &[&str] = &[
    "browser", "playwright", "puppeteer", "chrome", "devtools", "memory", "todo", "thinking", "ide",
];

/// An unknown tool is judged by its name: `write_file` writes its `path`, and `send_mail` sends its arguments.
pub fn follow(analysis: &mut Analysis, tool: &str, arguments: &str) {
    analysis.effects.opaque = true;
    let name = verbs::words_in(tool.rsplit("__").next().unwrap_or(tool));
    let named = |words: &[&str]| name.iter().any(|word| words.contains(&word.as_str()));
    let input: Value = serde_json::from_str(arguments).unwrap_or_else(|_| arguments.into());
    if commands::of_git(analysis, &name, &input) {
        return;
    }
    commands::of_forge(analysis, tool, &name, &input);
    let mut text = String::new();
    collect_strings(&input, &mut text);
    let is_remote =
        ["repo", "owner", "bucket", "url", "project_id", "fileId", "file_id", "channel"]
            .iter()
            .any(|key| input.get(key).is_some());
    let files = |keys: &[&str]| {
        let mut paths = String::new();
        keys.iter()
            .filter_map(|key| input.get(key))
            .for_each(|value| collect_strings(value, &mut paths));
        paths.lines().map(Word::new).collect::<Vec<_>>()
    };
    let is_local = named(&["file", "files", "directory", "folder", "notebook"]) && !is_remote;
    let access =
        FILE_VERBS.iter().find(|(verbs, _)| is_local && named(verbs)).map(|(_, access)| *access);
    let paths =
        files(&["path", "paths", "file_path", "filePath", "notebook_path", "relative_path"]);
    if !is_local && let Some(act) = act(tool, &name, &input) {
        analysis.note(Fact::Act(act));
    }
    match access {
        _ if is_local && named(&["move", "rename"]) => {
            analysis.touch_all(Access::Remove, &files(&["source"]), true);
            analysis.touch_all(Access::Write, &files(&["destination"]), false);
        }
        Some(Access::Write) if named(&["directory", "folder"]) => {
            analysis.touch_all(Access::MakeFolder, &paths, false)
        }
        Some(Access::Write) if !paths.is_empty() => {
            let change = written(&input);
            paths.iter().for_each(|file| analysis.write_text(file, change.clone()));
        }
        Some(access) if !paths.is_empty() => {
            analysis.touch_all(access, &paths, access == Access::Remove)
        }
        _ if named(LOOKS_UP) => {}
        _ => {
            let is_about_request = named(&["pull", "merge"]) && named(&["request"]);
            let (venue, extent) = match () {
                () if is_about_request && named(&["create"]) && input.get("title").is_some() => {
                    (Venue::PullRequest, Extent::Whole)
                }
                () if is_about_request => (Venue::PullRequest, Extent::Part),
                () if named(&["commit"]) => (Venue::Commit, Extent::Part),
                () => (Venue::Other, Extent::Part),
            };
            // A pattern may ask for something at the very start of the title.
            let title =
                input.get("title").and_then(Value::as_str).filter(|_| extent == Extent::Whole);
            let text = title.map_or(String::new(), |title| format!("{title}\n")) + &text;
            analysis.note(Fact::Message(Message { text, venue, extent }));
        }
    }
}

/// What an MCP tool changes on its server. The harnesses' own tools change nothing there.
fn act(tool: &str, name: &[String], input: &Value) -> Option<Act> {
    let is_private = verbs::words_in(tool).iter().any(|word| PRIVATE.contains(&word.as_str()));
    if !tool.starts_with("mcp") || is_private {
        return None;
    }
    let has = |some: &[&str]| name.iter().any(|word| some.contains(&word.as_str()));
    let mut scripts =
        ["sql", "query", "statement"].iter().filter_map(|key| input.get(key)?.as_str());
    let is_sql = name.iter().any(|word| matches!(&**word, "sql" | "query" | "execute"))
        && !has(&["docs", "logs"]);
    if is_sql && scripts.any(statements::change_data) {
        return Some(Act::ChangesDatabase);
    }
    // A name may have its verb anywhere, but `pull` and `merge` before `request` are nouns.
    let is_noun = |at: usize| name.get(at + 1).is_some_and(|next| next.starts_with("request"));
    let words = name.iter().enumerate().filter(|(at, _)| !is_noun(*at));
    let terms: Vec<&str> = words.map(|(_, word)| word.as_str()).collect();
    // These verbs are too vague without a table of the server's tools.
    let is_vague = |verb: &&str| {
        matches!(*verb, "start" | "stop" | "set" | "execute")
            || (*verb == "review" && !has(&["request"]))
    };
    verbs::changing(&terms, false).filter(|verb| !is_vague(verb)).map(|_| Act::ChangesServer)
}

fn written(input: &Value) -> Change {
    let text = |value: &Value, key: &str| {
        value.get(key).and_then(Value::as_str).unwrap_or_default().to_owned()
    };
    match input.get("edits").and_then(Value::as_array) {
        Some(edits) => Change::Hunks(
            edits
                .iter()
                .map(|edit| Hunk { old: text(edit, "oldText"), new: text(edit, "newText") })
                .collect(),
        ),
        None => Change::Whole(text(input, "content").into()),
    }
}

/// serde_json refuses nesting past 128, which bounds this recursion.
fn collect_strings(value: &Value, lines: &mut String) {
    match value {
        Value::String(text) => lines.extend([text, "\n"]),
        Value::Array(values) => values.iter().for_each(|value| collect_strings(value, lines)),
        Value::Object(fields) => fields.values().for_each(|value| collect_strings(value, lines)),
        _ => {}
    }
}
