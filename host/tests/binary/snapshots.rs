//! Snapshots of what people and harnesses read from the program.
//!
//! After changing a text on purpose, run the tests with `INSTA_UPDATE=always` and read the diff.

use crate::rig::{Agent, BREAKS, Reply, Rig, UNCHECKED, command_tree, no_push, protect};
use insta::assert_snapshot;
use regex_lite::Regex;
use serde_json::{Value, json};

/// Replaces what differs from one run to the next.
fn redact(rig: &Rig, text: &str) -> String {
    let patterns = [
        (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+Z)?", "[time]"),
        (r"just now|\d+m ago", "[recently]"),
        (r"\b(r\d+)-[0-9a-z]+", "$1-[nonce]"),
        (r"\(os error \d+\)", "(os error)"),
    ];
    let text = text.replace(rig.home.to_str().unwrap(), "[home]");
    patterns.iter().fold(text, |text, (pattern, label)| {
        Regex::new(pattern).unwrap().replace_all(&text, *label).into_owned()
    })
}

/// Runs each command, and shows its output and exit code as a terminal would.
fn transcript(rig: &Rig, commands: &[&[&str]]) -> String {
    let run = |arguments: &&[&str]| {
        let output = rig.command(arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        format!(
            "$ intent-review {}\n{}{}[exit {}]\n",
            arguments.join(" "),
            String::from_utf8(output.stdout).unwrap(),
            if stderr.is_empty() { stderr } else { format!("[stderr]\n{stderr}") },
            output.status.code().unwrap()
        )
    };
    redact(rig, &commands.iter().map(run).collect::<Vec<_>>().join("\n"))
}

fn replies(rig: &Rig, replies: &[(&str, Reply)]) -> String {
    let shown = replies.iter().map(|(label, reply)| format!("# {label}\n{:#}\n", reply.0));
    redact(rig, &shown.collect::<Vec<_>>().join("\n"))
}

/// A project with a pin, a duty, and a session that has constraints, tasks and a denied call.
fn busy_project() -> Rig {
    let rig = Rig::new();
    rig.ok(&["constraint", "add", "Never push", "--pin", "--rule", &no_push().to_string()]);
    rig.ok(&["duty", "add", "audit", "--every", "7d", "--prompt", "Audit the dependencies"]);
    let agent = rig.session("s");
    agent.is_told("c1", "원본은 건드리지 마", protect("data/"));
    rig.ok(&["constraint", "add", "Be brief", "--id", "brief", "--strength", "prefer"]);
    for task in
        ["--kind do --title Deploy", "--kind choose --title Colour --option Red --option Teal"]
    {
        agent.records(agent.shell_event(&format!("intent-review task assign --why Needed {task}")));
    }
    agent.shell("rm -r data").denies(BREAKS);
    rig
}

const REPORTS: [&[&str]; 7] = [
    &["status"],
    &["constraint", "list"],
    &["task", "list"],
    &["duty", "list"],
    &["log"],
    &["check", "ls"],
    &["check", "git push"],
];

#[test]
fn help() {
    let commands: Vec<_> = command_tree()
        .into_iter()
        .map(|(words, _)| words.into_iter().chain(["--help".to_owned()]).collect::<Vec<_>>())
        .collect();
    let commands: Vec<Vec<_>> =
        commands.iter().map(|words| words.iter().map(String::as_str).collect()).collect();
    let commands: Vec<_> = commands.iter().map(Vec::as_slice).collect();
    assert_snapshot!(transcript(&Rig::new(), &commands));
}

#[test]
fn reports() {
    assert_snapshot!(transcript(&busy_project(), &REPORTS));
}

#[test]
fn reports_as_json() {
    let commands = REPORTS.map(|command| [command, &["--json"]].concat());
    assert_snapshot!(transcript(&busy_project(), &commands.each_ref().map(Vec::as_slice)));
}

#[test]
fn reports_of_an_empty_project() {
    let more: [&[&str]; 3] = [&["policy", "list"], &["doctor"], &["doctor", "--json"]];
    assert_snapshot!(transcript(&Rig::new(), &[&REPORTS[..4], &more].concat()));
}

#[test]
fn errors() {
    let rig = Rig::new();
    rig.write("stop.json", rig.agent("s").event("Stop", json!({})));
    rig.write("notes.txt", "not an event");
    let rule = no_push().to_string();
    assert_snapshot!(transcript(
        &rig,
        &[
            &["stats"],
            &["init"],
            &["init", "--host", "vim"],
            &["update", "--scope", "project"],
            &["update", "--host", "codex"],
            &["submit", "r1"],
            &["tasks"],
            &["check", "--payload", "absent.json"],
            &["check", "--payload", "stop.json"],
            &["check", "ls", "--host", "opencode"],
            &["replay", "notes.txt", "--rule", &rule],
            &["duty", "add", "a", "--every", "7d", "--prompt", "A", "--last-run", "2025"],
            &["policy", "add", "guard", "notes.txt"],
            &["policy", "remove", "guard"],
            &["component", "export", "notes.txt"],
        ]
    ));
}

#[test]
fn replies_when_the_component_cannot_run() {
    let rig = Rig::new();
    rig.write(".intent-review", "a file in the way");
    let agent = rig.agent("s");
    let cut_call = agent.shell_event("ls").replace('}', "");
    let mut unknown_host = rig.agent("s");
    unknown_host.host = "vim";
    assert_snapshot!(replies(
        &rig,
        &[
            ("start", agent.start("startup")),
            ("message", agent.say("Hello")),
            ("call", agent.shell("ls")),
            ("stop", agent.stop()),
            ("pause", agent.say("intent-review pause")),
            ("call while paused", agent.shell("ls")),
            ("resume", agent.say("intent-review resume")),
            ("empty input", agent.send_raw("")),
            ("a call that is cut off", without_position(agent.send_raw(cut_call))),
            ("an unknown --host", unknown_host.shell("ls")),
        ]
    ));
}

/// The position of a JSON error depends on the length of the temporary folder's name.
fn without_position(reply: Reply) -> Reply {
    let text = reply.denies(UNCHECKED).0.to_string();
    let text = Regex::new(r"column \d+").unwrap().replace_all(&text, "column [n]");
    Reply(serde_json::from_str(&text).unwrap())
}

/// Replaces the component's sentences, which have snapshots of their own, and keeps the JSON around them.
fn shape(reply: Reply) -> Reply {
    fn visit(value: &mut Value) {
        match value {
            Value::Object(fields) => fields.values_mut().for_each(visit),
            Value::String(text) if text.starts_with("echo ") => *text = "echo [text]".into(),
            Value::String(text) if text.starts_with("\x1b]9;") => *text = "[OSC 9]".into(),
            Value::String(text) if text.contains(' ') => *text = "[text]".into(),
            _ => {}
        }
    }
    let mut value = reply.0;
    visit(&mut value);
    Reply(value)
}

/// Plays a message, a submission, a denial and a task in one harness's own event and tool names.
fn hook_replies(host: &'static str, [message, before_call, shell_tool]: [&str; 3]) -> String {
    let rig = Rig::new();
    let mut agent: Agent = rig.agent("s");
    agent.host = host;
    let shell = |command: &str| {
        agent
            .send(before_call, json!({"tool_name": shell_tool, "tool_input": {"command": command}}))
    };
    let asked = agent.send(message, json!({"prompt": "Never push"}));
    let changes = json!([
        {"op": "add", "id": "c1", "text": "Never push", "source_quote": "Never push", "rules": [no_push()]}
    ]);
    let submitted =
        shell(&format!("intent-review submit {} <<'EOF'\n{changes}\nEOF", asked.review()));
    submitted.tells_user("Never push");
    let denied = shell("git push");
    denied.denies(BREAKS);
    let assigned = shell("intent-review task assign --kind do --title Deploy --why Needed");
    assigned.tells_user("Deploy");
    replies(
        &rig,
        &[
            ("message", shape(asked)),
            ("submission, with a notice", shape(submitted)),
            ("denial", shape(denied)),
            ("task, with an alert", shape(assigned)),
            ("a call that passes", shell("ls")),
        ],
    )
}

#[test]
fn claude_replies() {
    assert_snapshot!(hook_replies("claude", ["UserPromptSubmit", "PreToolUse", "Bash"]));
}

#[test]
fn codex_replies() {
    assert_snapshot!(hook_replies("codex", ["UserPromptSubmit", "PreToolUse", "Bash"]));
}

#[test]
fn gemini_replies() {
    assert_snapshot!(hook_replies("gemini", ["BeforeAgent", "BeforeTool", "run_shell_command"]));
}
