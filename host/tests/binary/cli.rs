//! The user's commands.

use crate::rig::{BREAKS, Rig, feed, files, no_push, protect, stdout};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

fn keys(object: &Value) -> String {
    let mut keys: Vec<_> = object.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys.join(" ")
}

#[test]
fn json_reports_keep_their_keys() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    agent.shell("git push").denies(BREAKS);
    agent
        .records(agent.shell_event("intent-review task assign --kind do --title Key --why Needed"));
    rig.ok(&["duty", "add", "audit", "--every", "7d", "--prompt", "Audit"]);

    let status = rig.json(&["status"]);
    let session = &status["sessions"][0];
    assert_eq!(keys(&status), "duties gate pinned problems project sessions statusline tasks");
    assert_eq!(
        keys(session),
        "active approvals changed_files constraints harness id last_message live paused pending_review revision started tag"
    );
    assert_eq!(
        keys(&session["constraints"][0]),
        "category id layer lifted_in owner rules session source source_quote strength text until"
    );
    assert_eq!(keys(&session["constraints"][0]["rules"][0]), "covers effect kind");
    assert_eq!(keys(&session["approvals"][0]), "at call constraint granted id waiting");
    assert_eq!(
        keys(&status["tasks"][0]),
        "assigned done_when kind number options response session title why"
    );
    assert_eq!(
        keys(&status["duties"][0]),
        "every headless last_completed last_fired layer name overdue prompt retry snoozed_until source unfinished"
    );
    assert_eq!(keys(&rig.json(&["log"])["entries"][0]), "at detail kind session");
    assert_eq!(keys(&rig.json(&["check", "ls"])), "effects reason verdict");
    assert_eq!(rig.json(&["constraint", "list"]), json!({"constraints": session["constraints"]}));
    assert_eq!(rig.json(&["task", "list"]), json!({"tasks": status["tasks"]}));
    assert_eq!(rig.json(&["duty", "list"]), json!({"duties": status["duties"]}));
}

#[test]
fn looking_at_a_project_leaves_nothing_in_it() {
    let rig = Rig::new();
    let rule = no_push().to_string();
    for command in ["status", "statusline", "gc", "constraint list", "task list", "duty list"] {
        rig.ok(&command.split(' ').collect::<Vec<_>>());
    }
    rig.ok(&["check", "ls", "--rule", &rule]);
    for (refused, cause) in
        [("log", "session"), ("trust", "config.toml"), ("pause", "session"), ("approve", "session")]
    {
        let error = rig.fails(&[refused]);
        assert!(error.contains(cause), "{error}");
    }
    assert!(!rig.state().exists());
}

#[test]
fn a_constraint_can_be_added_undone_pinned_and_removed() {
    let rig = Rig::new();
    let agent = rig.session("first");
    let add = ["constraint", "add", "Never push", "--id", "push", "--rule", &no_push().to_string()];
    rig.ok(&add);
    agent.shell("git push").denies(BREAKS);
    rig.ok(&["constraint", "undo"]);
    agent.shell("git push").passes();

    rig.ok(&add);
    rig.ok(&["constraint", "pin", "push"]);
    agent.end();
    let next = rig.session("second");
    next.shell("git push").denies("Never push");
    assert_eq!(rig.ok(&["constraint", "list"]).matches("Never push").count(), 1);
    rig.ok(&["constraint", "remove", "p1"]);
    next.shell("git push").passes();
}

#[test]
fn keep_brings_back_what_a_clear_left_behind() {
    let rig = Rig::new();
    let before = rig.session("before");
    before.is_told("c1", "Never push", no_push());
    before.send("SessionEnd", json!({"reason": "clear"}));
    let after = rig.agent("after");
    after.start("clear").tells_user("constraint keep");
    after.reviews("Something new", &json!([]));
    after.shell("git push").passes();
    rig.ok(&["constraint", "keep"]);
    after.shell("git push").denies("Never push");
}

#[test]
fn an_approval_lets_one_call_through_once() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    agent.shell("git push").denies(BREAKS);
    rig.ok(&["approve"]);
    agent.runs("git push", "PostToolUse", || {});
    agent.shell("git push").denies(BREAKS);
}

#[test]
fn with_several_live_sessions_one_must_be_named_or_surround_the_command() {
    let rig = Rig::new();
    let (one, two) = (rig.session("one"), rig.session("two"));
    assert!(rig.fails(&["constraint", "add", "Be brief"]).contains("--session"));
    rig.ok(&["constraint", "add", "Be brief", "--id", "a", "--session", "one"]);
    stdout(
        rig.command(&["constraint", "add", "Be kind", "--id", "b"]).env("CODEX_SESSION_ID", "two"),
    );
    assert_eq!(
        (one.constraint_ids(), two.constraint_ids()),
        (vec!["a".to_owned()], vec!["b".to_owned()])
    );
}

#[test]
fn the_shell_of_another_projects_session_names_no_session() {
    let rig = Rig::new();
    let here = rig.session("here");
    rig.agent("elsewhere").at(&rig.folder("other")).start("startup");
    stdout(
        rig.command(&["constraint", "add", "Be brief", "--id", "a"])
            .env("CLAUDE_CODE_SESSION_ID", "elsewhere"),
    );
    assert_eq!(here.constraint_ids(), ["a"]);
}

#[test]
fn check_exits_by_its_verdict_and_changes_nothing() {
    let rig = Rig::new();
    rig.session("s").is_told("c1", "Never push", no_push());
    let before = files(&rig.state());
    let code = |arguments: &[&str]| {
        rig.command(&[&["check"], arguments].concat()).output().unwrap().status.code()
    };
    let with =
        |effect: &str| json!({"kind": "command", "commands": ["ls"], "effect": effect}).to_string();

    assert_eq!(code(&["git status"]), Some(0));
    assert_eq!(code(&["git push"]), Some(1));
    assert_eq!(code(&["git push", "--rule", &with("deny")]), Some(0));
    assert_eq!(code(&["ls", "--rule", &with("warn")]), Some(0));
    assert_eq!(code(&["ls", "--rule", &with("warn"), "--rule", &with("ask")]), Some(1));
    assert_eq!(code(&["ls", "--rule", "{"]), Some(2));
    assert_eq!(files(&rig.state()), before);
}

#[test]
fn check_takes_a_payload_from_a_file_or_stdin() {
    let rig = Rig::new();
    let (agent, rule) = (rig.agent("s"), protect("a.csv").to_string());
    let payload = agent.shell_event("rm a.csv");
    rig.write("saved.json", format!("\u{feff}{payload}\r\n"));
    for source in ["saved.json", "-"] {
        let mut check = rig.command(&["check", "--payload", source, "--rule", &rule]);
        let output =
            feed(&mut check, if source == "-" { &payload } else { "" }).wait_with_output().unwrap();
        assert!(output.stdout.starts_with(b"deny\n"), "{output:?}");
    }
    rig.write("stop.json", agent.event("Stop", json!({})));
    assert!(rig.fails(&["check", "--payload", "stop.json"]).contains("Stop event"));
    assert!(rig.fails(&["check", "--payload", "absent.json"]).contains("absent.json"));
}

#[test]
fn last_run_takes_epoch_seconds_and_iso_8601() {
    let rig = Rig::new();
    let forms = [
        "1735689600",
        "2025-01-01",
        "2025-01-01T00:00",
        "2025-01-01 00:00:00Z",
        "2025-01-01T09:00:00+09:00",
    ];
    for time in forms {
        rig.ok(&["duty", "add", "audit", "--every", "7d", "--prompt", "Audit", "--last-run", time]);
        assert_eq!(
            rig.json(&["duty", "list"])["duties"][0]["last_completed"],
            "2025-01-01T00:00:00.000Z",
            "{time}"
        );
        rig.ok(&["duty", "remove", "audit"]);
    }
}

#[test]
fn a_doubtful_last_run_is_an_error_that_names_the_doubt() {
    let rig = Rig::new();
    for (time, cause) in [
        ("1735689600000", "milliseconds"),
        ("2999-01-01", "future"),
        ("20250101", "eight digits"),
        ("2025", "four digits"),
        ("01/02/2025", "neither"),
        ("2025-02-30", "neither"),
        ("-5", "neither"),
        ("", "neither"),
    ] {
        let error = rig.fails(&[
            "duty",
            "add",
            "audit",
            "--every",
            "7d",
            "--prompt",
            "Audit",
            "--last-run",
            time,
        ]);
        assert!(error.contains(cause), "{time}: {error}");
    }
    assert_eq!(rig.json(&["duty", "list"]), json!({"duties": []}));
}

#[test]
fn escape_codes_in_a_users_text_never_reach_the_terminal() {
    let rig = Rig::new();
    let text = "Keep \x1b[2J\x1b]0;title\x07 \u{9b}31m \u{202e}this $(id) 'safe'";
    rig.session("s").is_told("c1", text, no_push());
    for command in ["status", "log", "constraint list", "status --json", "log --json"] {
        let shown = rig.ok(&command.split(' ').collect::<Vec<_>>());
        assert!(shown.contains("$(id) 'safe'"), "{command}: {shown}");
        assert!(!shown.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{command}: {shown:?}");
    }
    assert!(!rig.fails(&["constraint", "remove", "\x1b[2J"]).contains('\x1b'));
}

#[test]
fn an_agents_command_that_really_runs_says_that_nothing_was_recorded() {
    let rig = Rig::new();
    for command in ["submit r1-abc", "task assign --kind do --title T --why W", "task withdraw 1"] {
        let error = rig.fails(&command.split(' ').collect::<Vec<_>>());
        assert!(error.contains("no hook caught") && error.contains("doctor"), "{error}");
    }
}

#[test]
fn export_writes_the_component_and_all_of_its_interface() {
    let rig = Rig::new();
    rig.ok(&["component", "export", "out"]);
    assert!(
        fs::read(rig.project.join("out/intent-review.wasm"))
            .unwrap()
            .starts_with(b"\0asm\x0d\0\x01\0")
    );
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../wit");
    for file in files(&source).iter().filter(|file| !file.starts_with(source.join("released"))) {
        let exported = Path::new("out/wit").join(file.strip_prefix(&source).unwrap());
        assert_eq!(rig.read(exported), fs::read_to_string(file).unwrap());
    }
}

#[test]
fn completions_name_the_commands() {
    let rig = Rig::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(rig.ok(&["completions", shell]).contains("constraint"), "{shell}");
    }
}

#[test]
fn the_demo_goes_as_scripted_and_leaves_nothing_behind() {
    let rig = Rig::new();
    let temporary = rig.folder("tmp");
    let shown =
        stdout(rig.command(&["demo"]).env("TMPDIR", &temporary).env("PATH", "/usr/bin:/bin"));
    assert!(shown.contains("scripted") && shown.contains(BREAKS), "{shown}");
    assert_eq!(files(&rig.home), [] as [&Path; 0]);
}
