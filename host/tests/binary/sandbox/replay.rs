//! `replay`.

use super::{APPEND_ONLY, assert_has, with_policy};
use crate::rig::{Rig, files};
use serde_json::{Value, json};

const NO_PUSH: &str = r#"{"kind": "command", "commands": ["git push"], "effect": "ask"}"#;

/// A prompt, then each command with the event after it.
fn record(rig: &Rig, commands: &[&str]) -> Vec<String> {
    let agent = rig.agent("s");
    let mut lines = vec![agent.event("UserPromptSubmit", json!({"prompt": "Go"}))];
    for (id, command) in commands.iter().enumerate() {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id.to_string()});
        lines.extend(["PreToolUse", "PostToolUse"].map(|name| agent.event(name, call.clone())));
    }
    lines
}

/// The line and the verdict of each objection.
fn objections(rig: &Rig, commands: &[&str], rules: &[&str]) -> Value {
    rig.write("events.jsonl", record(rig, commands).join("\n"));
    let rules = rules.iter().flat_map(|rule| ["--rule", rule]);
    let report = rig.json(&["replay", "events.jsonl"].into_iter().chain(rules).collect::<Vec<_>>());
    assert_eq!(report["calls"], commands.len());
    report["objections"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| json!([each["line"], each["verdict"]]))
        .collect()
}

#[test]
fn a_replay_reports_what_rules_and_policies_would_stop_and_leaves_no_trace() {
    let rig = with_policy(&APPEND_ONLY);
    let kept = files(&rig.data);
    let commands =
        ["intent-review submit r1-abc", "ls", "rm migrations/001_orders.sql", "git push"];
    let protect = r#"{"kind": "protect-path", "paths": ["migrations/"], "effect": "warn"}"#;
    let rules = [r#"{"kind": "policy", "name": "guard"}"#, NO_PUSH, protect];

    assert_eq!(objections(&rig, &commands, &rules), json!([[6, "deny"], [8, "ask"]]));

    assert!(!rig.state().exists());
    assert_eq!(files(&rig.data), kept);
}

#[test]
fn a_replay_follows_the_order_of_calls() {
    let commands = ["git commit", "npm test", "git commit", "echo x > a", "git commit"];
    let rule = r#"{"kind": "require-before", "commands": ["git commit"], "first": ["npm test"]}"#;
    assert_eq!(objections(&Rig::new(), &commands, &[rule]), json!([[2, "deny"], [10, "deny"]]));
}

#[test]
fn a_recording_saved_on_windows_gives_the_same_report() {
    let rig = Rig::new();
    rig.write(
        "events.jsonl",
        format!("\u{feff}{}\r\n\r\n", record(&rig, &["git push"]).join("\r\n")),
    );
    let printed = rig.ok(&["replay", "events.jsonl", "--rule", NO_PUSH]);
    assert_has(&printed, &["line 2: ask  Bash git push", "0 deny, 1 ask"]);
}

#[test]
fn a_bad_line_or_a_bad_rule_is_named() {
    let rig = Rig::new();
    rig.write("events.jsonl", record(&rig, &["ls"]).join("\n") + "\n{\"cut");
    assert_has(
        &rig.fails(&["replay", "events.jsonl", "--rule", NO_PUSH]),
        &["events.jsonl, line 4"],
    );
    assert_has(
        &rig.fails(&["replay", "events.jsonl", "--rule", r#"{"kind": "no-such"}"#]),
        &["no-such"],
    );
}
