//! When no decision can be reached: work stops, nothing else does, and the user has a way out.

use crate::rig::{Agent, BREAKS, GATED, Reply, Rig, UNCHECKED, feed, files, no_push};
use serde_json::json;
use std::fs;
use std::path::PathBuf;

fn told_not_to_push(rig: &Rig) -> Agent<'_> {
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    agent
}

/// The generations of the one session's state, the latest last.
pub fn generations(rig: &Rig) -> Vec<PathBuf> {
    let number =
        |file: &PathBuf| file.file_name()?.to_str()?.strip_suffix(".json")?.parse::<u64>().ok();
    let mut found = files(&rig.state().join("sessions"));
    found.retain(|file| number(file).is_some());
    found.sort_by_key(number);
    found
}

/// Leaves the component no folder to run in.
fn replace_state_with_a_symlink(rig: &Rig) -> PathBuf {
    let target = rig.home.join("moved");
    fs::rename(rig.state(), &target).unwrap();
    std::os::unix::fs::symlink(&target, rig.state()).unwrap();
    target
}

#[track_caller]
fn assert_only_work_stops(agent: &Agent, cause: &str) {
    agent.shell("ls").denies(cause).denies("intent-review pause");
    agent.call("AskUserQuestion", json!({"questions": []})).passes();
    agent.say("Go on").passes().tells_user(cause);
    agent.stop().passes().tells_user(cause);
}

/// `because` is the reason for which `git push` is denied once the pause has ended.
#[track_caller]
pub fn assert_chat_gives_a_way_out(agent: &Agent, because: &str) {
    agent.say(" intent-review pause\n").blocks("paused");
    agent.shell("git push").passes();
    agent.say("Go on").passes();
    agent.say("intent-review resume").blocks("intent-review");
    agent.shell("git push").denies(because);
}

#[track_caller]
pub fn assert_terminal_gives_a_way_out(rig: &Rig, agent: &Agent, because: &str) {
    rig.ok(&["pause"]);
    agent.shell("git push").passes();
    rig.ok(&["resume"]);
    agent.shell("git push").denies(because);
}

#[test]
fn a_symlinked_state_folder_is_refused_and_left_alone() {
    let rig = Rig::new();
    let agent = told_not_to_push(&rig);
    let target = replace_state_with_a_symlink(&rig);
    let before = files(&target);
    assert_only_work_stops(&agent, "symbolic link");
    assert_chat_gives_a_way_out(&agent, "symbolic link");
    assert_terminal_gives_a_way_out(&rig, &agent, "symbolic link");
    assert!(rig.fails(&["status"]).contains("symbolic link"));
    assert_eq!(files(&target), before);
}

#[test]
fn a_trap_denies_work_and_can_be_paused() {
    let rig = Rig::new();
    let mut agent = told_not_to_push(&rig);
    rig.ok(&["component", "compile"]);
    // Too little for the component's memory, and enough for the host.
    agent.limit = Some("-v 60000");
    if cfg!(target_os = "linux") {
        assert_only_work_stops(&agent, "the component was stopped");
        assert_chat_gives_a_way_out(&agent, "the component was stopped");
    }
}

#[test]
fn the_hosts_pause_is_for_one_session_and_shows_in_status() {
    let rig = Rig::new();
    let (agent, other) = (told_not_to_push(&rig), rig.session("other"));
    let target = replace_state_with_a_symlink(&rig);
    agent.say("intent-review pause").blocks("paused");
    other.shell("ls").denies(UNCHECKED);

    fs::remove_file(rig.state()).unwrap();
    fs::rename(target, rig.state()).unwrap();
    let status = agent.status();
    assert_eq!(status["paused"], true);
    rig.ok(&["resume", "--session", status["tag"].as_str().unwrap()]);
    agent.shell("git push").denies(BREAKS);
}

#[test]
fn only_the_users_whole_message_pauses() {
    let rig = Rig::new();
    let agent = told_not_to_push(&rig);
    replace_state_with_a_symlink(&rig);
    agent.say("what does intent-review pause do?").passes();
    agent
        .send("UserPromptSubmit", json!({"prompt": "intent-review pause", "agent_id": "sub"}))
        .passes();
    agent.shell("intent-review pause").denies(UNCHECKED);
    agent.shell("ls").denies(UNCHECKED);
}

#[test]
fn the_same_messages_pause_and_resume_whether_or_not_the_component_can_run() {
    for is_broken in [true, false] {
        let rig = Rig::new();
        let agent = told_not_to_push(&rig);
        let because = if is_broken { UNCHECKED } else { "Never push" };
        if is_broken {
            replace_state_with_a_symlink(&rig);
        }
        for form in [
            "`intent-review VERB`",
            " ` intent-review VERB ` ",
            "```\nintent-review VERB\n```",
            "intent-review \t VERB`",
            "intent-review\u{3000}VERB",
        ] {
            agent.say(&form.replace("VERB", "pause")).blocks("paused");
            agent.shell("git push").passes();
            let is_marker = |file: &PathBuf| file.extension().is_some_and(|it| it == "paused");
            let host_stepped_in = files(&rig.data.join("sessions")).iter().any(is_marker);
            assert_eq!(host_stepped_in, is_broken, "{form:?}");
            agent.say(&form.replace("VERB", "resume")).blocks("intent-review");
            agent.shell("git push").denies(because);
        }
        for text in ["`intent-review` pause", "intent-review pause now", "Intent-Review pause"] {
            agent.say(text).passes();
        }
    }
}

#[test]
fn pause_and_resume_work_when_nothing_is_wrong() {
    let rig = Rig::new();
    let agent = told_not_to_push(&rig);
    assert_chat_gives_a_way_out(&agent, "Never push");
    assert_terminal_gives_a_way_out(&rig, &agent, "Never push");
    rig.session("other");
    assert!(rig.fails(&["pause"]).contains("--session"));
    assert!(rig.fails(&["pause", "--session", "nobody"]).contains("nobody"));
}

#[test]
fn the_off_switch_silences_every_event() {
    let rig = Rig::new();
    let agent = told_not_to_push(&rig).with("INTENT_REVIEW_OFF", "1");
    assert!(agent.shell("git push").0.is_null() && agent.say("Hello").0.is_null());
}

#[test]
fn a_hook_installed_midway_and_an_unknown_event_or_field_carry_on() {
    let rig = Rig::new();
    let agent = rig.agent("s");
    assert_eq!(agent.shell("ls").passes().notice(), "");
    assert!(agent.send("SomethingNew", json!({"novel": [1]})).0.is_null());
    assert_eq!(
        agent.send("UserPromptSubmit", json!({"prompt": "Hello", "novel": {}})).notice(),
        ""
    );
    agent.shell("ls").denies(GATED);
}

#[test]
fn state_that_is_gone_is_reported_once_to_the_user_and_the_model() {
    let rig = Rig::new();
    let agent = told_not_to_push(&rig);
    fs::remove_dir_all(rig.state()).unwrap();
    let reply = agent.shell("ls");
    reply.tells_user("is gone");
    assert!([reply.context(), reply.reason()].concat().contains("is gone"), "{reply:?}");
    assert_eq!(agent.shell("ls").passes().notice(), "");
}

#[test]
fn damaged_state_is_kept_and_the_last_good_one_is_used() {
    let rig = Rig::new();
    let agent = told_not_to_push(&rig);
    agent.reviews("Go on", &json!([]));
    fs::write(generations(&rig).last().unwrap(), "{\"cut sho").unwrap();
    agent.shell("git push").denies("Never push").tells_user("damaged");
    assert_eq!(agent.constraint_ids(), ["c1"]);
    assert!(files(&rig.state()).iter().any(|file| rig.read(file) == "{\"cut sho"));
}

#[test]
fn with_no_good_state_or_a_newer_format_only_work_stops() {
    for (contents, cause) in [("\0\0\0", "damaged"), (r#"{"oldest_reader": 999}"#, "newer")] {
        let rig = Rig::new();
        let agent = told_not_to_push(&rig);
        generations(&rig).iter().for_each(|file| fs::write(file, contents).unwrap());
        assert_only_work_stops(&agent, cause);
        assert_chat_gives_a_way_out(&agent, cause);
        assert_terminal_gives_a_way_out(&rig, &agent, cause);
    }
}

#[test]
fn a_fifo_among_the_state_does_not_hang_the_hook() {
    let rig = Rig::new();
    let agent = told_not_to_push(&rig);
    let fifo = rig.state().join("config.toml");
    assert!(std::process::Command::new("mkfifo").arg(fifo).status().unwrap().success());
    agent.shell("git push").denies(BREAKS);
    assert!(rig.ok(&["status"]).contains("config.toml"));
}

#[test]
fn unreadable_input_denies_a_call_and_passes_the_rest() {
    let rig = Rig::new();
    let agent = rig.session("s");
    let call = agent.shell_event("ls");
    agent.send_raw(&call[..call.len() - 2]).denies(UNCHECKED);
    for input in
        [&b""[..], b"[]", b"\xff\xfe", br#"{"hook_event_name": "UserPromptSubmit", "prompt": "cut"#]
    {
        agent.send_raw(input).passes().tells_user(UNCHECKED);
    }
}

#[test]
fn a_wrong_hook_command_gets_a_reply_and_not_an_exit_code() {
    let rig = Rig::new();
    let agent = rig.session("s");
    for (arguments, cause) in
        [("hook", "--host"), ("hook --host vim", "--host"), ("hook --host=claude -x", "-x")]
    {
        let send = |event| {
            Reply::of(feed(&mut rig.command(&arguments.split(' ').collect::<Vec<_>>()), event))
        };
        send(agent.shell_event("ls")).denies(cause);
        send(agent.event("UserPromptSubmit", json!({"prompt": "Hello"})))
            .passes()
            .tells_user(cause);
    }
}

#[test]
fn every_harness_is_denied_in_its_own_form() {
    let rig = Rig::new();
    rig.write(".intent-review", "a file in the way");
    for (host, name, tool, pointer) in [
        ("codex", "PreToolUse", "Bash", "/hookSpecificOutput/permissionDecision"),
        ("gemini", "BeforeTool", "run_shell_command", "/decision"),
    ] {
        let mut agent = rig.agent("s");
        agent.host = host;
        let reply = agent.send(name, json!({"tool_name": tool, "tool_input": {"command": "ls"}}));
        assert_eq!(reply.denies(UNCHECKED).0.pointer(pointer), Some(&json!("deny")));
    }
}
