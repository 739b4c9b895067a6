//! Large input, with the hook's address space capped at 1 GiB.

use crate::large::{MB, guarded, log};
use crate::rig::{Agent, BREAKS, GATED, Rig, protect};
use serde_json::json;

fn capped(rig: &Rig) -> Agent<'_> {
    let mut agent = guarded(rig);
    // macOS has no such limit.
    agent.limit = cfg!(target_os = "linux").then_some("-v 1048576");
    agent
}

#[test]
fn a_five_megabyte_prompt_is_reviewed_and_can_be_quoted_to_its_end() {
    let rig = Rig::new();
    let agent = capped(&rig);
    let review = agent.say(&(log(5 * MB) + "Never restart the server")).review();
    assert!(agent.shell("ls").denies(GATED).reason().len() < 30_000);
    let add = json!([{"op": "add", "id": "c3", "text": "No restarts", "source_quote": "Never restart the server"}]);
    agent.records(agent.submit_event(&review, &add));
    assert_eq!(agent.constraint_ids(), ["c1", "c2", "c3"]);
}

#[test]
fn a_ten_megabyte_write_is_judged_to_its_end() {
    let rig = Rig::new();
    let agent = capped(&rig);
    let write =
        |content: String| agent.call("Write", json!({"file_path": "out.log", "content": content}));
    write(log(10 * MB)).passes();
    write(log(10 * MB) + "kim@example.com").denies(BREAKS);
}

#[test]
fn a_one_megabyte_heredoc_is_judged_to_its_end() {
    let rig = Rig::new();
    let agent = capped(&rig);
    let heredoc = format!("cat > out.log <<'EOF'\n{}EOF\n", log(MB));
    agent.shell(&heredoc).passes();
    agent.shell(&(heredoc + "rm a.csv")).denies(BREAKS);
}

#[test]
fn a_script_of_twenty_thousand_commands_is_judged_to_its_end() {
    let rig = Rig::new();
    let agent = capped(&rig);
    agent.is_told("c3", "Only look", json!({"kind": "read-only"}));
    let commands = ["git push origin main", "kubectl delete", "stranger wipe"];
    agent.is_told("c4", "Be careful", json!({"kind": "command", "commands": commands}));
    let lines =
        "stranger a/b c\ngit log --stat\ngit zz\nkubectl get pods\npnpm -F ui test\n".repeat(4000);
    agent.shell(&lines).passes();
    agent.shell(&(lines + "terraform apply")).denies(BREAKS);
}

#[test]
fn an_event_just_under_the_limit_gets_a_reply() {
    let rig = Rig::new();
    let reply = capped(&rig)
        .call("Write", json!({"file_path": "a.csv", "content": "x".repeat((64 << 20) - 1000)}));
    reply.denies("too large to check");
}

#[test]
fn an_event_past_the_limit_is_refused_by_name_and_a_prompt_is_not_swallowed() {
    let rig = Rig::new();
    let (agent, text) = (capped(&rig), "x".repeat(64 << 20));
    agent.call("Write", json!({"file_path": "out.log", "content": text})).denies("64 MiB");
    agent.say(&text).passes().tells_user("64 MiB");
    agent.shell("ls").passes();
}

fn small_values(bytes: usize) -> String {
    format!("[{}0]", r#"{"a":0},"#.repeat(bytes / 8))
}

/// The event with `json` in place of the string "HERE". The test does not build it either.
fn holding(event: String, json: &str) -> String {
    event.replace(r#""HERE""#, json)
}

#[test]
fn a_result_of_twenty_megabytes_of_small_values_is_not_built() {
    let rig = Rig::new();
    rig.write(".env", "API_KEY=sk-4f9a8b7c6d5e\n");
    let mut agent = capped(&rig);
    agent.is_told("c3", "No secrets", json!({"kind": "no-read", "paths": [".env"]}));
    let result = small_values(20 * MB).replace("0]", r#""API_KEY=sk-4f9a8b7c6d5e"]"#);
    let batch = agent.event("PostToolBatch", json!({"tool_calls": [{"tool_response": "HERE"}]}));
    agent.send_raw(holding(batch, &result)).passes();
    for (name, field) in [("PostToolUse", "tool_response"), ("PostToolUseFailure", "error")] {
        let event = agent
            .event(name, json!({"tool_name": "mcp__db__query", "tool_input": {}, field: "HERE"}));
        agent.send_raw(holding(event, &result)).passes().tells_user("has seen");
    }
    for (host, name) in [("codex", "PostToolUse"), ("gemini", "AfterTool")] {
        agent.host = host;
        let response = json!({"llmContent": "API_KEY=sk-4f9a8b7c6d5e", "returnDisplay": "HERE"});
        let event = agent.event(
            name,
            json!({"tool_name": "mcp__db__query", "tool_input": {}, "tool_response": response}),
        );
        let reply = agent.send_raw(holding(event, &result));
        assert!(
            reply.reason().contains("hidden by") && !reply.reason().contains("sk-4f"),
            "{reply:?}"
        );
    }
}

#[test]
fn a_failure_is_seen_beside_a_screen_of_too_many_coloured_words() {
    let rig = Rig::new();
    let mut agent = capped(&rig);
    let rule = json!({"kind": "require-before", "commands": ["git commit"], "first": ["npm test"]});
    agent.is_told("c3", "Test first", rule);
    for (exit, is_allowed) in [("Exit Code: 1", false), ("", true)] {
        agent.host = "gemini";
        let response = json!({"llmContent": format!("Output: x\n{exit}"), "returnDisplay": "HERE"});
        let call = json!({"tool_name": "run_shell_command", "tool_input": {"command": "npm test"}, "tool_response": response});
        agent.send_raw(holding(agent.event("AfterTool", call), &small_values(MB)));
        agent.host = "claude";
        assert_eq!(agent.shell("git commit -m x").decision().is_empty(), is_allowed, "{exit}");
    }
}

#[test]
fn a_session_with_thousands_of_rules_takes_more() {
    let rig = Rig::new();
    let agent = capped(&rig);
    for batch in 0..2 {
        let add = |number: usize| {
            let rules: Vec<_> = (0..20).map(|n| protect(&format!("d/{number}/{n}"))).collect();
            json!({"op": "add", "id": format!("k{number}"), "text": number.to_string(), "source_quote": "Keep", "rules": rules})
        };
        agent.reviews("Keep these", &(batch * 400..batch * 400 + 400).map(add).collect());
    }
    assert_eq!(agent.constraint_ids().len(), 802);
}

#[test]
fn arguments_with_too_many_values_are_refused_by_name() {
    let rig = Rig::new();
    let agent = capped(&rig);
    let event = || {
        agent.event(
            "PreToolUse",
            json!({"tool_name": "mcp__db__insert", "tool_input": {"rows": "HERE"}}),
        )
    };
    agent.send_raw(holding(event(), &small_values(790_000))).passes();
    agent.send_raw(holding(event(), &small_values(20 * MB))).denies("200000 values");
}
