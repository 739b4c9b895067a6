//! Sends each type of tool call to the analyser for it.

use crate::analyse::{Analysis, patch, powershell, shell};
use crate::effects::{Access, Change, Extent, Fact, Hunk, Message, Venue, Word};
use crate::path;
use crate::text::shorten;
use crate::{Action, Call, Effects, Site, TooLarge};
use serde_json::Value;

const MAX_TEXT_BYTES: usize = 32 << 20;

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

/// Works out what a call does. It asks the disk only for the scripts that the call runs.
pub fn analyse(call: &Call, site: &Site) -> Result<Effects, TooLarge> {
    let mut analysis = Analysis::new(site, call.cwd);
    analysis.origin.part = shorten(call.tool).into();
    match &call.action {
        Action::Write { text, .. } | Action::Patch(text) | Action::Other(text)
            if text.len() > MAX_TEXT_BYTES =>
        {
            return Err(TooLarge::Text);
        }
        Action::Shell(script) if powershell::is_tool(call.tool) => {
            powershell::follow(&mut analysis, script);
        }
        Action::Shell(script) => drop(analysis.script(script, &Word::unknown())),
        Action::Read(path) => {
            let file = subject(&mut analysis, call, path);
            analysis.read(&file);
        }
        Action::Search { path, glob } => {
            let mut files = subject(&mut analysis, call, if path.is_empty() { "." } else { path });
            files.skips_ignored = true;
            for files in crate::analyse::programs::narrowed(
                &files,
                glob.iter().flat_map(|globs| globs.split_whitespace()),
            ) {
                analysis.touch(Access::Read, &files, !files.wild);
            }
        }
        Action::Write { path, text } => {
            let file = subject(&mut analysis, call, path);
            analysis.write_text(&file, Change::Whole((*text).into()));
        }
        Action::Edit { path, replacements } => {
            let file = subject(&mut analysis, call, path);
            let hunks = replacements
                .iter()
                .map(|(old, new)| Hunk { old: (*old).to_owned(), new: (*new).to_owned() });
            analysis.write_text(&file, Change::Hunks(hunks.collect()));
        }
        Action::Patch(text) => patch::apply(&mut analysis, text, None),
        Action::Inert => {}
        Action::Other(arguments) => other(&mut analysis, call.tool, arguments),
    }
    analysis.finish()
}

impl Call<'_> {
    /// The command that a shell call runs, if it is one command and every word of it is literal.
    pub fn lone_command(&self) -> Option<shell::Lone> {
        let Action::Shell(script) = self.action else { return None };
        if powershell::is_tool(self.tool) {
            return powershell::lone_command(script);
        }
        shell::lone_command(script)
    }
}

/// The path that a file tool works on.
fn subject(analysis: &mut Analysis, call: &Call, path: &str) -> Word {
    let file = match (path.strip_prefix("~/"), analysis.site.home) {
        (Some(rest), Some(home)) => path::join(home, rest),
        _ => path.to_owned(),
    };
    let shown = analysis.site.relative(&file).filter(|relative| !relative.is_empty());
    analysis.origin.part =
        shorten(&format!("{} {}", call.tool, shown.as_deref().unwrap_or(path))).into();
    Word::new(file)
}

/// An unknown tool is judged by its name: `write_file` writes its `path`, and `send_mail` sends its arguments.
fn other(analysis: &mut Analysis, tool: &str, arguments: &str) {
    analysis.effects.opaque = true;
    let name = name_words(tool.rsplit("__").next().unwrap_or(tool));
    let named = |words: &[&str]| name.split(' ').any(|word| words.contains(&word));
    let input: Value = serde_json::from_str(arguments).unwrap_or_else(|_| arguments.into());
    let mut text = String::new();
    collect_strings(&input, &mut text);
    let is_remote =
        ["repo", "owner", "bucket", "url", "project_id"].iter().any(|key| input.get(key).is_some());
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

/// `writeFile` and `write_file` both give "write file".
fn name_words(name: &str) -> String {
    let mut words = String::new();
    for c in name.chars() {
        if !c.is_ascii_lowercase() {
            words.push(' ');
        }
        if c.is_ascii_alphabetic() {
            words.push(c.to_ascii_lowercase());
        }
    }
    words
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
