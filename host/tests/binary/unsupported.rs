//! Other harnesses that run the hooks meant for Claude Code.

use crate::rig::{Agent, GATED, Rig, feed};
use serde_json::{Value, json};

const NOTICE: &str = "No constraint is recorded or enforced here";

/// What the hook prints. Some of these harnesses deny every tool when a hook fails.
fn printed(agent: &Agent, flags: &[&str], payload: &str) -> String {
    let output = feed(agent.hook().args(flags), payload).wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

/// A session's start, prompt, call and stop, with these event names and these fields in each.
fn session(key: &str, names: [&str; 4], fields: &Value) -> [String; 4] {
    names.map(|name| {
        let mut event = json!({
            key: name, "prompt": "Never push.", "tool_name": "Shell", "tool_input": { "command": "ls" },
        });
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        event.to_string()
    })
}

const CLAUDES_NAMES: [&str; 4] = ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"];

fn is_told_once_and_never_gated(rig: &Rig, agent: &Agent, events: &[String], told_in: &str) {
    let notice: Value = serde_json::from_str(&printed(agent, &[], &events[0])).unwrap();
    assert!(notice[told_in].as_str().unwrap().contains(NOTICE), "{notice}");
    for event in events {
        assert_eq!(printed(agent, &[], event), "", "{event}");
        assert_eq!(printed(agent, &["--wake"], event), "", "{event}");
    }
    assert!(!rig.state().exists());
}

/// The fields are those of Cursor's documentation.
#[test]
fn cursor_is_told_once_and_never_gated() {
    let names = ["sessionStart", "beforeSubmitPrompt", "preToolUse", "stop"];
    let fields =
        json!({ "conversation_id": "c", "cursor_version": "3.0.0", "transcript_path": null });
    let mut with_session = fields.clone();
    with_session["session_id"] = "c".into();
    for events in [
        session("hook_event_name", names, &fields),
        session("hook_event_name", names, &fields).map(|event| format!("\u{feff}{event}")),
        session("hook_event_name", CLAUDES_NAMES, &with_session),
    ] {
        let rig = Rig::new();
        // Cursor's own agent can be started from a Claude Code session, and inherit its id.
        let agent = rig.agent("c").with("CLAUDE_CODE_SESSION_ID", "outer");
        is_told_once_and_never_gated(&rig, &agent, &events, "additional_context");
    }
}

#[test]
fn copilot_cli_is_never_gated_by_claude_codes_hooks_and_is_told_until_it_has_its_own() {
    let rig = Rig::new();
    let agent = rig.agent("c").with("COPILOT_CLI", "1").with("COPILOT_PROJECT_DIR", &rig.project);
    let start = include_str!("../payloads/copilot/SessionStart.json");
    for _session in 0..2 {
        let notice: Value = serde_json::from_str(&printed(&agent, &[], start)).unwrap();
        assert!(notice["message"].as_str().unwrap().contains("init --host copilot"), "{notice}");
    }
    rig.write(".github/hooks/intent-review.json", "{}");
    for event in [
        start,
        include_str!("../payloads/copilot/UserPromptSubmit.json"),
        include_str!("../payloads/copilot/PreToolUse.Bash.json"),
        include_str!("../payloads/copilot/Stop.json"),
    ] {
        assert_eq!(printed(&agent, &[], event), "", "{event}");
        assert_eq!(printed(&agent, &["--wake"], event), "", "{event}");
    }
    assert!(!rig.state().exists());
}

/// VS Code's documentation says that it loads the same files.
#[test]
fn another_harness_that_loads_copilot_clis_hooks_is_told_once_and_never_gated() {
    let rig = Rig::new();
    let fields = json!({ "session_id": "s", "timestamp": "2026-01-01T00:00:00.000Z" });
    let events = session("hook_event_name", CLAUDES_NAMES, &fields);
    let agent = rig.agent("s");
    let printed = |event: &String| printed(&agent, &["--host", "copilot"], event);
    assert!(printed(&events[0]).contains(NOTICE));
    assert_eq!(events.each_ref().map(printed), ["", "", "", ""]);
    assert!(!rig.state().exists());
}

#[test]
fn a_harness_that_we_cannot_name_is_known_by_its_payload_or_its_project_variable() {
    for (key, fields, variable) in [
        ("hook_event_name", json!({ "session_id": "s", "timestamp": 1 }), "UNRELATED"),
        ("hookEventName", json!({ "sessionId": "s" }), "UNRELATED"),
        ("hook_event_name", json!({ "session_id": "s" }), "DEVIN_PROJECT_DIR"),
    ] {
        let rig = Rig::new();
        let agent =
            rig.agent("s").with("CLAUDE_PROJECT_DIR", &rig.project).with(variable, &rig.project);
        let events = session(key, CLAUDES_NAMES, &fields);
        is_told_once_and_never_gated(&rig, &agent, &events, "systemMessage");
    }
}

#[test]
fn claude_code_is_gated_in_another_harnesss_terminal_and_with_a_new_field() {
    for (session_variable, transcript) in
        [("s", "/elsewhere/log.jsonl"), ("outer", "/home/dev/.claude/projects/p/s.jsonl")]
    {
        let rig = Rig::new();
        let agent = rig
            .agent("s")
            .with("CLAUDE_CODE_SESSION_ID", session_variable)
            .with("CLAUDE_PROJECT_DIR", &rig.project)
            .with("CURSOR_PROJECT_DIR", &rig.project)
            .with("COPILOT_CLI", "1");
        let fields = json!({ "session_id": "s", "transcript_path": transcript, "timestamp": 1 });
        let [_, prompt, call, _] = session("hook_event_name", CLAUDES_NAMES, &fields);
        agent.send_raw(prompt);
        agent.send_raw(call).denies(GATED);
    }
}
