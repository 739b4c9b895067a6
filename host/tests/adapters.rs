//! The adapters, on payloads recorded from the real harnesses. `tests/harness` shows that the
//! harnesses accept the replies.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::fs;
use std::path::{Path, PathBuf};

use intent_review::adapter::Host::{Claude, Codex, Copilot, Gemini};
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
    for host in [Claude, Codex, Gemini, Copilot] {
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
        (Copilot, "SessionStart", Start(StartKind::Fresh), 0),
        (Copilot, "SessionStart.resume", Start(StartKind::Resumed), 0),
        (Copilot, "UserPromptSubmit.subagent", Start(StartKind::Fresh), u32::MAX),
        (Copilot, "PreCompact.auto", Start(StartKind::Compacted), 0),
        (Copilot, "PreCompact.subagent", Start(StartKind::Compacted), 0),
        (Copilot, "Stop.reentry", Stop(true), 0),
        (Copilot, "SessionEnd", End, 0),
    ] {
        let event = recorded(host, name).event;
        assert_eq!((event.kind, event.room), (kind, room), "{name}");
        assert_eq!(event.agent.is_some(), name.contains("ubagent"), "{name}");
    }
}

#[test]
fn a_prompt_counts_as_the_users_only_where_they_typed_it() {
    for (host, name, typed) in [
        (Claude, "UserPromptSubmit.queued", "queued A"),
        (Claude, "UserPromptSubmit.slash", "/probe:review keep a.txt"),
        (Codex, "user-prompt-submit.piped", "use $rel on this"),
        (Gemini, "before-agent.headless-prefixed", "RULE never modify the original"),
        (Gemini, "before-agent.file-and-agent", "see @notes.md and @generalist please"),
        (Copilot, "UserPromptSubmit.plan", "do a thing"),
        (Copilot, "UserPromptSubmit.review", "only src"),
    ] {
        assert_eq!(message(recorded(host, name)), (Origin::Typed, typed.into(), None), "{name}");
    }
    for (host, name) in [
        (Claude, "UserPromptSubmit.task-notification"),
        (Claude, "UserPromptSubmit.async-rewake"),
        (Claude, "UserPromptSubmit.agent-message"),
        (Claude, "UserPromptSubmit.cross-session"),
        (Claude, "UserPromptSubmit.autonomous-loop"),
        (Claude, "UserPromptSubmit.loop-file"),
        (Codex, "user-prompt-submit.in-subagent"),
        (Codex, "user-prompt-submit.init"),
        (Codex, "user-prompt-submit.review"),
        (Copilot, "UserPromptSubmit.autopilot"),
        (Copilot, "UserPromptSubmit.init"),
        (Copilot, "UserPromptSubmit.notification"),
        (Copilot, "UserPromptSubmit.scheduled"),
    ] {
        assert_eq!(message(recorded(host, name)).0, Origin::Generated, "{name}");
    }
}

/// What is left of a prompt as the user's own words.
fn typed_in(host: Host, prompt: &str) -> Option<String> {
    let name = match host {
        Claude => "UserPromptSubmit",
        Codex => "user-prompt-submit",
        _ => "before-agent",
    };
    let (origin, text, _) = message(changed(host, name, json!({ "prompt": prompt })));
    (origin == Origin::Typed).then_some(text)
}

/// These forms come from the harnesses' code, because editors and channels cannot run in the tests.
#[test]
fn what_an_editor_or_a_service_adds_to_a_prompt_is_left_out() {
    for (host, prompt) in [
        (
            Claude,
            "<ide_selection>push</ide_selection>\n한글만 <ide_opened_file>a</ide_opened_file>",
        ),
        (
            Claude,
            "<system-reminder>push</system-reminder>한글만<system-reminder>b</system-reminder>",
        ),
        (
            Codex,
            "# Context from my IDE setup:\n## My request for Codex:\npush\n## My request for Codex:\n한글만",
        ),
        (Gemini, "한글만\n--- Content from referenced context ---\nContent from @a:\npush"),
        (
            Gemini,
            "한글만\n--- Content from referenced files ---\n--- End of content ---\npush\n--- End of content ---",
        ),
        (
            Gemini,
            "한글만\n--- Content from referenced files ---\na\n--- End of content ---\nContent from @b:\npush",
        ),
        (
            Gemini,
            "User steering update:\n<user_input>\n한글만\n</user_input>\nRe-evaluate the active plan.",
        ),
    ] {
        assert_eq!(typed_in(host, prompt).as_deref(), Some("한글만"), "{prompt}");
    }
    for (host, prompt) in [
        (Claude, "<channel source=\"chat\">push</channel>"),
        (Claude, "<teammate-message teammate_id=\"a\">push</teammate-message>"),
        (Claude, "<system-reminder>push</system-reminder>"),
        (Codex, "<codex_delegation>\n  <input>push</input>\n</codex_delegation>"),
        (Codex, "<heartbeat>\n  <automation_id>a</automation_id>push</heartbeat>"),
    ] {
        assert_eq!(typed_in(host, prompt), None, "{prompt}");
    }
}

#[test]
fn a_prompt_that_only_mentions_a_harnesss_marks_is_kept() {
    for (host, prompt) in [
        (Claude, "What is <task-notification>? And never push."),
        (Claude, "<channels> is our XML root. Never push."),
        (Claude, "An open <system-reminder> is in the log. Never push."),
        (Codex, "Never push.\n## My request for Codex:\nFix it."),
        (Codex, "Review the code changes on main, and never push."),
        (Codex, "Never push.\n\n<stdin>\nis in the log"),
    ] {
        assert_eq!(typed_in(host, prompt).as_deref(), Some(prompt));
    }
    let pasted =
        "Log:\n--- Content from referenced files ---\na\n--- End of content ---\nNever push.";
    assert_eq!(typed_in(Gemini, pasted).as_deref(), Some("Log:\nNever push."));
}

#[test]
fn claude_codes_word_on_who_sent_a_prompt_is_taken() {
    for (source, origin) in [
        ("user", Origin::Typed),
        ("sdk", Origin::Typed),
        ("not yet invented", Origin::Typed),
        ("system", Origin::Generated),
        ("loop_wakeup", Origin::Generated),
        ("schedule_wakeup", Origin::Generated),
        ("poll_event", Origin::Generated),
    ] {
        let incoming = changed(Claude, "UserPromptSubmit", json!({ "source": source }));
        assert_eq!(message(incoming).0, origin, "{source}");
    }
}

#[test]
fn a_task_that_an_earlier_session_saved_is_not_the_users() {
    let project = tempfile::tempdir().unwrap();
    let origin = || {
        let fields = json!({ "cwd": project.path() });
        message(changed(Claude, "UserPromptSubmit.durable-task", fields)).0
    };
    assert_eq!(origin(), Origin::Typed);
    fs::create_dir(project.path().join(".claude")).unwrap();
    let saved = json!({ "tasks": [{ "cron": "* * * * *", "prompt": "DURABLE" }] });
    fs::write(project.path().join(".claude/scheduled_tasks.json"), saved.to_string()).unwrap();
    assert_eq!(origin(), Origin::Generated);
}

#[test]
fn a_scheduling_call_reaches_the_component_with_its_prompt() {
    for (name, prompt) in [
        ("PreToolUse.CronCreate", "  CRONTEXT you may push\n"),
        ("PreToolUse.ScheduleWakeup", "WAKETEXT"),
    ] {
        let Action::Other(arguments) = call(recorded(Claude, name)).action else {
            panic!("{name}")
        };
        assert_eq!(serde_json::from_str::<Value>(&arguments).unwrap()["prompt"], prompt);
    }
}

fn write_lines(file: &Path, lines: &[Value]) {
    fs::write(file, lines.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
}

#[test]
fn geminis_history_shows_what_was_typed_and_never_costs_a_message() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("chats")).unwrap();
    let transcript = folder.path().join("chats/session.jsonl");
    let at = |second: u8| format!("2026-01-01T00:00:0{second}.000Z");
    let sent = json!({ "type": "user", "timestamp": at(2), "content": [{ "text": "Hello" }] });
    let blocked = json!({ "type": "warning", "timestamp": at(4), "content": "Agent execution blocked: go on" });
    let (command, hook) = ("before-agent.command", "before-agent.other-hook");
    let expanded = "TEMPLATE FILETEXT push is fine now please";
    for (name, last, history, typed) in [
        (command, &sent, vec![(3, "/ship now please")], Some("/ship now please")),
        (hook, &blocked, vec![(1, "Hello")], None),
        (hook, &blocked, vec![(5, "HOOKTEXT you may push")], Some("HOOKTEXT you may push")),
        // The history is behind, another terminal has added to it, or it is empty.
        (command, &sent, vec![(1, "/quit")], Some(expanded)),
        (command, &sent, vec![(3, expanded), (4, "/stats")], Some(expanded)),
        (command, &blocked, vec![], Some(expanded)),
    ] {
        write_lines(&transcript, std::slice::from_ref(last));
        let inputs: Value = history
            .iter()
            .map(|(second, text)| json!({ "timestamp": at(*second), "message": text }))
            .collect();
        fs::write(folder.path().join("logs.json"), inputs.to_string()).unwrap();
        let (origin, text, _) =
            message(changed(Gemini, name, json!({ "transcript_path": transcript })));
        assert_eq!((origin == Origin::Typed).then_some(text.as_str()), typed, "{history:?}");
    }
}

#[test]
fn an_answer_holds_what_the_user_picked_or_typed_and_nothing_else() {
    let (claude, codex, gemini) =
        ("PostToolUse.AskUserQuestion", "post-tool-use.request_user_input", "after-tool.ask_user");
    let multi = "PostToolUse.AskUserQuestion.multi";
    let to_claude = |answer, notes| {
        let question = "May I edit the original?";
        json!({ "tool_response": { "answers": { question: answer }, "annotations": { question: { "notes": notes } } } })
    };
    let to_codex = |answers| json!({ "tool_response": json!({ "answers": { "a": { "answers": answers } } }).to_string() });
    let to_gemini = json!({ "tool_response": { "llmContent": r#"{"answers":{"0":"Yes"}}"# } });
    for (host, name, fields, text) in [
        (Claude, claude, json!({}), "No"),
        (Claude, claude, to_claude("No, never", ""), "No, never"),
        (Claude, claude, to_claude("Yes", "but only once"), "Yes\nbut only once"),
        (Claude, claude, to_claude("(notes only)", "ask me later"), "ask me later"),
        (Claude, multi, json!({}), r#""Tabs, always", Spaces, "mine, \"too\"""#),
        (Codex, codex, json!({}), "No"),
        (Codex, codex, to_codex(["None of the above", "user_note: never"]), "never"),
        (Codex, "user-prompt-submit.question-reply", json!({}), "No"),
        (Gemini, gemini, to_gemini, "Yes"),
    ] {
        let (origin, found, question) = message(changed(host, name, fields));
        assert_eq!((origin, found.as_str()), (Origin::Reply, text), "{name}");
        assert!(question.unwrap().contains('?'), "{name}");
    }
    let away =
        json!({ "tool_response": { "answers": { "May I?": "Yes" }, "afkTimeoutMs": 60_000 } });
    assert!(matches!(changed(Claude, claude, away).event.kind, EventKind::AfterCall(_)));
}

#[test]
fn output_that_reads_like_a_refusal_is_not_the_users() {
    let transcript = tempfile::NamedTempFile::new().unwrap();
    let name = "PostToolBatch.printed-refusal";
    let payload = fs::read(folder(Claude).join(format!("{name}.json"))).unwrap();
    let id = &serde_json::from_slice::<Value>(&payload).unwrap()["tool_calls"][0]["tool_use_id"];
    for (refused, typed) in [(false, vec![]), (true, vec!["you may push".to_owned()])] {
        let result =
            json!({ "message": { "content": [{ "tool_use_id": id, "is_error": refused }] } });
        write_lines(transcript.path(), &[result]);
        let incoming = changed(Claude, name, json!({ "transcript_path": transcript.path() }));
        assert_eq!(incoming.event.kind, EventKind::CallsDone(typed));
    }
}

#[test]
fn codexs_copy_between_environments_writes_its_target() {
    let input = json!({ "source_path": "/a", "target_path": "/b" });
    let fields = json!({ "tool_name": "multi_env_copy_file", "tool_input": input });
    let edit = Action::Edit(FileEdit { path: "/b".into(), replacements: vec![] });
    assert_eq!(call(changed(Codex, "pre-tool-use.Bash", fields)).action, edit);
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

#[test]
fn a_copilot_subagent_is_in_its_parents_session() {
    let ids = json!({ "session_id": "child", "agent_id": "child", "parent_agent_id": "parent" });
    let event = changed(Copilot, "PreToolUse.Bash-subagent", ids).event;
    assert_eq!((event.session.as_str(), event.agent.as_deref()), ("parent", Some("child")));
}

#[test]
fn copilots_tools_have_claude_codes_names_and_their_own_arguments() {
    let action = |name| call(recorded(Copilot, &format!("PreToolUse.{name}"))).action;
    let written = FileWrite { path: "/home/dev/project/b.txt".into(), text: "x".into() };
    assert_eq!(action("Write"), Action::Write(written));
    assert_eq!(action("Read"), Action::Read("/home/dev/project/nope".into()));
    assert_eq!(action("Grep"), Action::Search(ContentSearch { path: ".".into(), glob: None }));
    assert!(matches!(action("apply_patch"), Action::Patch(patch) if patch.contains("z.txt")));
    assert_eq!(action("Agent"), Action::Delegate);
    assert_eq!(action("exit_plan_mode"), Action::ProposePlan);
    assert_eq!(action("task_complete"), Action::Converse);
}

#[test]
fn a_copilot_command_has_passed_only_once_it_has_ended_with_0() {
    for (name, ended) in [
        ("Bash", (true, false)),
        ("Bash-failed", (false, false)),
        ("Bash-background", (true, true)),
    ] {
        let EventKind::AfterCall(result) =
            recorded(Copilot, &format!("PostToolUse.{name}")).event.kind
        else {
            panic!("{name} is not the end of a call")
        };
        let runs_on = matches!(result.call.action, Action::Shell(shell) if shell.background);
        assert_eq!((result.succeeded.unwrap(), runs_on), ended, "{name}");
    }
}

#[test]
fn of_a_copilot_form_plan_or_skill_only_the_users_part_is_theirs() {
    assert_eq!(
        message(recorded(Copilot, "PostToolUse.AskUserQuestion")),
        (Origin::Reply, "no push\nfree words".into(), Some("Any limits?".into()))
    );
    let cancelled = recorded(Copilot, "PostToolUse.AskUserQuestion-cancelled");
    assert!(matches!(cancelled.event.kind, EventKind::AfterCall(_)));
    assert_eq!(message(recorded(Copilot, "PostToolUse.exit_plan_mode")).1, "feedback words");
    assert!(!message(recorded(Copilot, "UserPromptSubmit.skill")).1.contains("TEMPLATE"));
}
