//! The adapters, on payloads recorded from the real harnesses. `tests/harness` shows that the
//! harnesses accept the replies.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::fs;
use std::path::{Path, PathBuf};

use intent_review::adapter::Host::{Claude, Codex, Gemini};
use intent_review::adapter::{self, Host, Incoming};
use intent_review::wit::hooks::{Decision, EventKind, Origin, StartKind, Verdict};
use intent_review::wit::types::{
    Action, Call, ContentSearch, FileEdit, FileWrite, Replacement, ShellCommand,
};
use serde_json::{Value, json};

fn folder(host: Host) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/payloads").join(host.name())
}

/// A recorded payload with some fields replaced.
fn changed(host: Host, name: &str, fields: Value) -> Incoming {
    let mut payload: Value =
        serde_json::from_slice(&fs::read(folder(host).join(format!("{name}.json"))).unwrap())
            .unwrap();
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    adapter::parse(host, payload.to_string().as_bytes()).unwrap()
}

fn recorded(host: Host, name: &str) -> Incoming {
    changed(host, name, json!({}))
}

fn call(incoming: Incoming) -> Call {
    match incoming.event.kind {
        EventKind::BeforeCall(call) => call,
        other => panic!("not a call: {other:?}"),
    }
}

fn message(incoming: Incoming) -> (Origin, String, Option<String>) {
    match incoming.event.kind {
        EventKind::Message(message) => (message.origin, message.text, message.question),
        other => panic!("not a message: {other:?}"),
    }
}

fn verdict(decision: Decision) -> Verdict {
    Verdict { decision, context: None, notice: None, alert: None }
}

#[test]
fn every_recorded_payload_is_read_and_a_plain_pass_prints_nothing() {
    for host in [Claude, Codex, Gemini] {
        for file in fs::read_dir(folder(host)).unwrap() {
            let incoming = adapter::parse(host, &fs::read(file.unwrap().path()).unwrap()).unwrap();
            assert_eq!(incoming.event.session.len(), 36);
            assert_eq!(incoming.reply(&verdict(Decision::Pass)), None);
        }
    }
}

#[test]
fn events_have_their_kind_and_no_room_where_context_is_lost_or_harmful() {
    use EventKind::{CallsDone, End, Other, Start, Stop};
    for (host, name, kind, room) in [
        (Claude, "SessionStart.startup", Start(StartKind::Fresh), 10_000),
        (Claude, "SessionStart.compact-subagent", Start(StartKind::Compacted), 10_000),
        (Claude, "SessionStart.fork-branch", Start(StartKind::Forked), 10_000),
        (Claude, "SessionStart.clear", Start(StartKind::Cleared), 10_000),
        (Claude, "PostToolBatch", CallsDone(vec![]), 10_000),
        (Claude, "PostToolBatch.refused", CallsDone(vec!["never use that tool".into()]), 10_000),
        (Claude, "Stop.reentry", Stop(true), 0),
        (Claude, "SubagentStop.compaction", Other("SubagentStop".into()), 0),
        (Codex, "session-start.resume", Start(StartKind::Resumed), u32::MAX),
        (Codex, "post-compact.auto", Other("PostCompact".into()), 0),
        (Codex, "post-compact.auto.in-subagent", Start(StartKind::Compacted), 0),
        (Codex, "stop.null-message", Stop(false), 0),
        (Gemini, "session-start.resume", Start(StartKind::Resumed), 0),
        (Gemini, "pre-compress.auto", Other("PreCompress".into()), 0),
        (Gemini, "session-end.exit", End, 0),
    ] {
        let event = recorded(host, name).event;
        assert_eq!((event.kind, event.room), (kind, room), "{name}");
        assert_eq!(event.agent.is_some(), name.contains("ubagent"), "{name}");
    }
}

#[test]
fn only_what_the_user_wrote_counts_as_theirs() {
    use Origin::{Generated, Reply, Typed};
    for (host, name, origin, text, question) in [
        (Claude, "UserPromptSubmit.queued", Typed, "queued A", None),
        (Claude, "PostToolUse.AskUserQuestion", Reply, "No", Some("May I edit the original?")),
        (Codex, "user-prompt-submit.in-subagent", Generated, "child task", None),
        (Codex, "user-prompt-submit.question-reply", Reply, "No", Some("May I edit the original?")),
        (Codex, "post-tool-use.request_user_input", Reply, "No", Some("Edit original?")),
        (Gemini, "before-agent.headless-prefixed", Typed, "RULE never modify the original", None),
        (Gemini, "after-tool.ask_user", Reply, "r", Some("Edit original?")),
    ] {
        assert_eq!(
            message(recorded(host, name)),
            (origin, text.into(), question.map(Into::into)),
            "{name}"
        );
    }
    for name in ["UserPromptSubmit.task-notification", "UserPromptSubmit.async-rewake"] {
        assert_eq!(message(recorded(Claude, name)).0, Generated);
    }
    let away =
        json!({ "tool_response": { "answers": { "May I?": "Yes" }, "afkTimeoutMs": 60_000 } });
    assert!(matches!(
        changed(Claude, "PostToolUse.AskUserQuestion", away).event.kind,
        EventKind::AfterCall(_)
    ));
}

#[test]
fn tools_become_the_actions_that_rules_judge() {
    let shell =
        |command: &str| Action::Shell(ShellCommand { command: command.into(), background: false });
    let replacements = vec![Replacement { old: "hello".into(), new: "bye".into() }];
    for (host, name, action) in [
        (Claude, "PreToolUse.Bash", shell("touch one")),
        (Claude, "PreToolUse.Read", Action::Read("/home/dev/project/a.txt".into())),
        (
            Claude,
            "PreToolUse.Edit",
            Action::Edit(FileEdit { path: "/home/dev/project/a.txt".into(), replacements }),
        ),
        (Claude, "PreToolUse.ToolSearch", Action::Converse),
        (Claude, "PreToolUse.ExitPlanMode", Action::ProposePlan),
        (Claude, "PreToolUse.Skill", Action::Other(r#"{"skill":"probe:review"}"#.into())),
        (Codex, "pre-tool-use.request_user_input_async", Action::Converse),
        (Codex, "pre-tool-use.collaborationspawn_agent", Action::Delegate),
        (Codex, "pre-tool-use.multi_agent_v1wait_agent", Action::Inspect),
        (Codex, "pre-tool-use.mcp__rev__safe", Action::Other(r#"{"x":"1"}"#.into())),
        (Gemini, "before-tool.run_shell_command", shell("echo 1")),
        (
            Gemini,
            "before-tool.write_file",
            Action::Write(FileWrite { path: "out.txt".into(), text: "hi".into() }),
        ),
    ] {
        assert_eq!(call(recorded(host, name)).action, action, "{name}");
    }
    let search = Action::Search(ContentSearch { path: ".".into(), glob: Some("*.env".into()) });
    for (tool, input, action) in [
        ("Skill", json!({ "skill": "intent-review:intent-review" }), Action::Converse),
        ("Grep", json!({ "pattern": "KEY", "glob": "*.env" }), search),
        (
            "apply_patch",
            json!({ "command": "*** Begin Patch" }),
            Action::Patch("*** Begin Patch".into()),
        ),
        ("Bash", json!([7]), Action::Other("[7]".into())),
    ] {
        let fields = json!({ "tool_name": tool, "tool_input": input });
        assert_eq!(call(changed(Claude, "PreToolUse.Bash", fields)).action, action, "{tool}");
    }
}

#[test]
fn a_powershell_call_is_a_shell_command_that_keeps_its_tools_name() {
    let input = json!({ "command": "git push", "run_in_background": true });
    let fields = json!({ "tool_name": "PowerShell", "tool_input": input });
    let call = call(changed(Claude, "PreToolUse.Bash", fields));
    assert_eq!(call.tool, "PowerShell");
    let push = ShellCommand { command: "git push".into(), background: true };
    assert_eq!(call.action, Action::Shell(push));
}

#[test]
fn a_call_has_succeeded_only_where_the_harness_says_so() {
    let failed = json!({ "tool_response": { "llmContent": "Output: (empty)\nExit Code: 3" } });
    for (incoming, succeeded) in [
        (recorded(Claude, "PostToolUse.Bash"), Some(true)),
        (recorded(Claude, "PostToolUseFailure"), Some(false)),
        (recorded(Codex, "post-tool-use.Bash"), None),
        (recorded(Gemini, "after-tool.run_shell_command"), Some(true)),
        (changed(Gemini, "after-tool.run_shell_command", failed), Some(false)),
    ] {
        assert!(
            matches!(incoming.event.kind, EventKind::AfterCall(result) if result.succeeded == succeeded)
        );
    }
}

#[test]
fn unknown_events_and_fields_and_changed_types_are_no_error() {
    let payload =
        br#"{"hook_event_name":"Later","session_id":"s","prompt":{"a":1},"source":null,"new":[1]}"#;
    assert_eq!(
        adapter::parse(Codex, payload).unwrap().event.kind,
        EventKind::Other("Later".into())
    );
}

#[test]
fn half_a_surrogate_pair_does_not_lose_the_message() {
    let payload = br#"{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt":"\ud83d \ud83d\ude00 \\ud83d \ude00"}"#;
    assert_eq!(message(adapter::parse(Claude, payload).unwrap()).1, "\u{fffd} 😀 \\ud83d \u{fffd}");
}

#[test]
fn unreadable_input_denies_a_call_and_nothing_else() {
    let cut = |name: &str| {
        format!(r#"{{"hook_event_name": "{name}", "tool_input": {{"comm"#).into_bytes()
    };
    assert!(adapter::parse(Codex, &cut("PreToolUse")).is_err());
    let denial = adapter::unreadable(Codex, &cut("PreToolUse"), "cut off").unwrap();
    assert_eq!(denial["hookSpecificOutput"]["permissionDecision"], "deny");
    assert_eq!(
        adapter::unreadable(Gemini, &cut("BeforeTool"), "cut off").unwrap()["decision"],
        "deny"
    );
    let notice = adapter::unreadable(Claude, &cut("PostToolUse"), "cut off").unwrap();
    assert_eq!(
        notice,
        json!({ "systemMessage": "[intent-review] This event could not be checked: cut off" })
    );
}

#[test]
fn an_ask_is_a_denial_where_the_harness_would_not_ask() {
    let ask = verdict(Decision::Ask("why".into()));
    let decision = |host, name| recorded(host, name).reply(&ask).unwrap();
    assert_eq!(
        decision(Claude, "PreToolUse.Bash")["hookSpecificOutput"]["permissionDecision"],
        "ask"
    );
    assert_eq!(
        decision(Codex, "pre-tool-use.Bash")["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
    assert_eq!(
        decision(Gemini, "before-tool.write_file"),
        json!({ "decision": "deny", "reason": "why" })
    );
}

#[test]
fn a_denial_that_codex_would_cut_goes_as_context() {
    let reason = "가".repeat(20_000);
    let denial = verdict(Decision::Deny(reason.clone()));
    let reply = recorded(Codex, "pre-tool-use.Bash").reply(&denial).unwrap();
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
    assert_eq!(reply["hookSpecificOutput"]["additionalContext"], reason);
}

#[test]
fn an_alert_cannot_break_out_of_its_escape_sequence() {
    let alert = Verdict { alert: Some("a\x07\x1b]0;b".into()), ..verdict(Decision::Pass) };
    let reply = recorded(Claude, "PreToolUse.Bash").reply(&alert).unwrap();
    assert_eq!(reply["terminalSequence"], "\x1b]9;intent-review: a  ]0;b\x07\x07");
}

#[test]
fn context_for_a_gemini_request_follows_the_messages_that_were_there() {
    let said = |role, content| json!({ "role": role, "content": content });
    let request = json!({ "llm_request": { "messages": [said("user", "a"), said("model", "b")] } });
    let context = Verdict { context: Some("c".into()), ..verdict(Decision::Pass) };
    let reply = changed(Gemini, "before-model", request).reply(&context).unwrap();
    let expected = json!([said("user", "a"), said("model", "b"), said("user", "c")]);
    assert_eq!(reply["hookSpecificOutput"]["llm_request"]["messages"], expected);
}

#[test]
fn a_forks_parent_is_the_latest_other_session_in_its_transcript() {
    let transcript = tempfile::NamedTempFile::new().unwrap();
    let parent = |host, name, lines: &[Value]| {
        fs::write(&transcript, lines.iter().map(|line| format!("{line}\n")).collect::<String>())
            .unwrap();
        changed(host, name, json!({ "session_id": "own", "transcript_path": transcript.path() }))
            .parent_session()
    };
    let lines = [
        json!({ "forkedFrom": { "sessionId": "grandparent" } }),
        json!({ "requestSessionId": "parent" }),
        json!({ "requestSessionId": "own" }),
    ];
    assert_eq!(parent(Claude, "SessionStart.fork", &lines).unwrap(), "parent");
    let lines = [json!({ "payload": { "forked_from_id": "parent" } })];
    assert_eq!(parent(Codex, "session-start.fork", &lines).unwrap(), "parent");
}
