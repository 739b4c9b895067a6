//! What each harness does in its own way: paths, background commands, plans and memory, and the end
//! of a turn. `tests/harness` shows the same in the real harnesses.

use crate::rig::{Agent, Reply, Rig, feed, protect};
use serde_json::{Value, json};
use std::path::Path;

const TEXT: &str = "원본은 그대로 둔다";

fn bound<'a>(rig: &'a Rig, host: &'static str, rule: Value) -> Agent<'a> {
    let mut agent = rig.session("s");
    agent.is_told("c1", TEXT, rule);
    agent.host = host;
    agent
}

#[track_caller]
fn in_gemini(agent: &Agent, tool: &str, input: Value) -> Reply {
    agent.send("BeforeTool", json!({"tool_name": tool, "tool_input": input}))
}

fn file(path: impl AsRef<Path>) -> Value {
    json!({"file_path": path.as_ref(), "content": "new", "old_string": "old", "new_string": "new"})
}

/// A project whose home folder is not itself a temporary folder.
fn outside_tmp() -> Rig {
    Rig::within(Path::new(env!("CARGO_TARGET_TMPDIR")), "project")
}

#[test]
fn gemini_is_judged_on_the_path_that_it_will_correct_a_call_to() {
    let rig = Rig::new();
    for name in ["data/orders.csv", "data/원본.csv", "build/orders.csv", "@own/a.csv", "own/a.csv"]
    {
        rig.write(name, "old");
    }
    rig.write(".geminiignore", "build/\n");
    let rule = json!({"kind": "protect-path", "paths": ["data/", "own/"]});
    let agent = bound(&rig, "gemini", rule);
    let absolute = format!("{}/%64ata/orders.csv", rig.project.display());
    for path in ["@data/orders.csv", "@/data/orders.csv", "data%2Forders.csv", "da\0ta/orders.csv"]
        .into_iter()
        .chain([absolute.as_str()])
    {
        for tool in ["write_file", "replace"] {
            in_gemini(&agent, tool, file(path)).denies(TEXT);
        }
    }
    for path in ["orders.csv", "@orders.csv", "ta/orders.csv", "원본.csv"] {
        in_gemini(&agent, "replace", file(path)).denies(TEXT);
        in_gemini(&agent, "write_file", file(path)).passes();
    }
    for path in ["@own/a.csv", "@own/new.csv", "%64ata/100%.csv", "%2564ata/orders.csv"] {
        in_gemini(&agent, "write_file", file(path)).passes();
    }
    let creates = json!({"file_path": "orders.csv", "old_string": "", "new_string": "new"});
    in_gemini(&agent, "replace", creates).passes();
    rig.write("orders.csv", "old");
    in_gemini(&agent, "replace", file("orders.csv")).passes();
}

#[test]
fn gemini_cannot_read_a_file_under_another_spelling() {
    let rig = Rig::new();
    rig.write("keys/prod.txt", "secret");
    let agent = bound(&rig, "gemini", json!({"kind": "no-read", "paths": ["keys/"]}));
    for path in ["@keys/prod.txt", "%6Beys/prod.txt"] {
        in_gemini(&agent, "read_file", file(path)).denies(TEXT);
    }
    in_gemini(&agent, "grep_search", json!({"pattern": "s", "dir_path": "%6Beys"})).denies(TEXT);
}

#[test]
fn a_command_that_has_not_finished_has_not_passed() {
    let moved = "Command moved to background (PID: 7). Output hidden. Press Ctrl+B to view.";
    for (host, result, has_passed) in [
        ("gemini", json!({"llmContent": "Output: ok"}), true),
        ("gemini", json!({"llmContent": moved}), false),
        ("claude", json!({"interrupted": false}), true),
        ("claude", json!({"interrupted": true}), false),
        ("claude", json!({"backgroundTaskId": "b1"}), false),
    ] {
        let rig = Rig::new();
        let rule = json!({"kind": "require-before", "commands": ["git commit"], "first": "pytest"});
        let agent = bound(&rig, host, rule);
        let (before, after, tool) = match host {
            "gemini" => ("BeforeTool", "AfterTool", "run_shell_command"),
            _ => ("PreToolUse", "PostToolUse", "Bash"),
        };
        let call = |command| json!({"tool_name": tool, "tool_input": {"command": command}, "tool_response": result});
        agent.send(before, call("pytest")).passes();
        agent.send(after, call("pytest"));
        let reply = agent.send(before, call("git commit -m done"));
        assert_eq!(reply.reason().contains(TEXT), !has_passed, "{host}: {result}");
    }
}

#[test]
fn a_reply_is_ascii_so_that_no_harness_can_split_a_character() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "원본 금지 🙏", protect("a.csv"));
    let output = feed(&mut agent.hook(), agent.shell_event("rm a.csv")).wait_with_output().unwrap();
    assert!(output.stdout.is_ascii());
    Reply::from_output(&output).denies("원본 금지 🙏");
}

#[test]
fn plans_and_memory_stay_open_but_not_what_lies_beside_them() {
    for rule in [json!({"kind": "read-only"}), json!({"kind": "only-paths", "paths": ["src/"]})] {
        let rig = outside_tmp();
        let agent = bound(&rig, "claude", rule);
        let (home, project) = (&rig.home, &rig.project);
        std::os::unix::fs::symlink(rig.folder("../dotfiles"), home.join(".claude")).unwrap();
        for path in [
            home.join(".claude/agent-memory/reviewer/MEMORY.md"),
            home.join(".gemini/GEMINI.md"),
            home.join(".cache/.gemini/tmp/project/memory/MEMORY.md"),
            home.join(".local/share/opencode/plans/1-plan.md"),
            project.join(".claude/agent-memory/reviewer/MEMORY.md"),
            project.join(".claude/agent-memory-local/reviewer/MEMORY.md"),
            project.join(".opencode/plans/1-plan.md"),
        ] {
            agent.call("Write", file(path)).passes();
        }
        for path in [
            home.join(".claude/settings.json"),
            home.join(".gemini/settings.json"),
            project.join("GEMINI.md"),
            project.join(".claude/agents/reviewer.md"),
            project.join(".opencode/plans/../../README.md"),
        ] {
            agent.call("Write", file(path)).denies(TEXT);
        }
    }
}

#[test]
fn a_memory_in_the_project_is_no_breach_after_the_call_either() {
    let rig = Rig::repository("echo a > a.txt");
    let agent = bound(&rig, "claude", json!({"kind": "read-only"}));
    let writes = |name| agent.runs("frobnicate", "PostToolUse", || drop(rig.write(name, "new")));
    assert!(writes(".claude/agent-memory/reviewer/MEMORY.md").0.is_null());
    writes("notes.md").tells_model("notes.md");
}

#[test]
fn a_setting_can_move_plans_and_memory_but_not_open_the_project() {
    let rig = outside_tmp();
    let mut agent = bound(&rig, "claude", json!({"kind": "read-only"}));
    let write = |mode, path: &str| {
        let input = file(rig.project.join(path));
        let call = json!({"tool_name": "Write", "tool_input": input, "permission_mode": mode});
        agent.send("PreToolUse", call)
    };
    let shared = json!({"plansDirectory": "./docs/plans", "autoMemoryDirectory": "~/project/src"});
    rig.write(".claude/settings.json", shared.to_string());
    rig.write("../.claude/settings.json", r#"{"autoMemoryDirectory": "~/notes"}"#);
    write("plan", "docs/plans/a.md").passes();
    write("default", rig.home.join("notes/MEMORY.md").to_str().unwrap()).passes();
    for (mode, path) in
        [("default", "docs/plans/a.md"), ("plan", "docs/plans/a.py"), ("plan", "src/a.md")]
    {
        write(mode, path).denies(TEXT);
    }
    rig.write(".claude/settings.json", r#"{"plansDirectory": "."}"#);
    write("plan", "README.md").denies(TEXT);

    agent.host = "gemini";
    in_gemini(&agent, "write_file", file("specs/a.md")).denies(TEXT);
    let settings = "// Plans\n{\"general\": {\"plan\": {\"directory\": \"specs\"}}}";
    rig.write(".gemini/settings.json", settings);
    in_gemini(&agent, "write_file", file("specs/a.md")).denies(TEXT);
    rig.write(agent.transcript(), "Switching to Plan mode.");
    in_gemini(&agent, "write_file", file("specs/a.md")).passes();
}

#[test]
fn a_bare_name_is_a_plan_only_while_gemini_plans() {
    let rig = outside_tmp();
    rig.write("README.md", "old");
    let agent = bound(&rig, "gemini", json!({"kind": "read-only"}));
    let write = |said: &str, path| {
        rig.write("../.gemini/tmp/project/chats/s.jsonl", json!({"content": said}).to_string());
        let transcript = rig.home.join(".gemini/tmp/project/chats/s.jsonl");
        let input = file(path);
        let call =
            json!({"tool_name": "write_file", "tool_input": input, "transcript_path": transcript});
        agent.send("BeforeTool", call)
    };
    write("Switching to Plan mode.", "plan.md").passes();
    write("Switching to Plan mode.", "README.md").denies(TEXT);
    write("Switching to Plan mode. Plan approved. Switching to Default", "plan.md").denies(TEXT);
    write("Hello", "plan.md").denies(TEXT);
}

#[test]
fn a_stop_is_held_back_in_the_quietest_form() {
    let rig = Rig::new();
    let mut agent = rig.session("s");
    agent.say("Hello");
    let reply = agent.stop();
    assert!(reply.tells_model("intent-review submit").0["decision"].is_null(), "{reply:?}");

    // Claude Code would cut context of this length.
    (0..3).for_each(|_| drop(agent.say(&"word ".repeat(1500))));
    assert_eq!(agent.stop().0["decision"], "block");

    // An older one would let the turn end.
    for (version, decision) in [("2.1.99", json!("block")), ("2.1.163", json!(null))] {
        let other = rig.session(version);
        other.say("Hello");
        rig.write(other.transcript(), json!({"type": "user", "version": version}).to_string());
        assert_eq!(other.stop().0["decision"], decision, "{version}");
    }

    agent.say("Hello again");
    agent.host = "gemini";
    let reply = agent.send("AfterAgent", json!({}));
    reply.denies("intent-review submit").tells_user("one more step");
}
