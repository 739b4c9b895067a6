//! Tasks and duties, between a session's hooks and a terminal.

use crate::rig::{Agent, Rig, feed, stdout};
use serde_json::json;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

fn assign(agent: &Agent, arguments: &str) {
    agent
        .records(agent.shell_event(&format!("intent-review task assign --why Needed {arguments}")));
}

fn waiting_to_wake(agent: &Agent) -> Child {
    agent.stop().passes();
    feed(agent.hook().arg("--wake"), agent.event("Stop", json!({})))
}

#[test]
fn each_kind_of_response_reaches_the_agent_once() {
    for (task, response, delivered) in [
        ("--kind do --title Deploy", "done 1", "Deploy"),
        ("--kind answer --title Region", "answer #1 서울 or nearby", "서울 or nearby"),
        ("--kind choose --title Colour --option Red --option Teal", "choose 1 2", "Teal"),
        ("--kind do --title Deploy", "decline 1 not today", "not today"),
    ] {
        let rig = Rig::new();
        let agent = rig.session("s");
        assign(&agent, task);
        rig.ok(&["task"].into_iter().chain(response.split(' ')).collect::<Vec<_>>());
        let reply = agent.stop();
        agent.records(agent.submit_event(&reply.blocks(delivered).review(), &json!([])));
        assert!(!agent.shell("ls").0.to_string().contains(delivered));
    }
}

#[test]
fn a_response_saved_for_later_waits_for_the_next_prompt() {
    let rig = Rig::new();
    let agent = rig.session("s");
    assign(&agent, "--kind answer --title Region");
    rig.ok(&["task", "answer", "1", "Seoul", "--later"]);
    agent.stop().passes();
    agent.say("Go on").tells_model("Seoul");
}

#[test]
fn the_list_has_every_sessions_tasks_unless_one_is_named() {
    let rig = Rig::new();
    assign(&rig.session("first"), "--kind do --title One");
    assign(&rig.session("second"), "--kind do --title Two");
    let all = rig.json(&["task", "list"]);
    assert_eq!(all["tasks"][1]["title"], "Two");
    assert_eq!(
        rig.json(&["task", "list", "--session", "second"])["tasks"],
        json!([all["tasks"][1]])
    );
}

#[test]
fn the_status_line_counts_open_tasks_and_is_otherwise_empty() {
    let rig = Rig::new();
    let agent = rig.session("s");
    assert_eq!(rig.ok(&["statusline"]), "");
    assign(&agent, "--kind do --title One");
    assign(&agent, "--kind do --title Two");
    assert_eq!(rig.ok(&["statusline"]), "2 tasks for you\n");

    rig.ok(&["task", "done", "1"]);
    let input =
        json!({"session_id": "s", "cwd": rig.home, "workspace": {"project_dir": rig.project}});
    let output = feed(rig.command(&["statusline"]).current_dir(&rig.home), input.to_string())
        .wait_with_output();
    assert_eq!(output.unwrap().stdout, b"1 task for you\n");
}

#[test]
fn a_response_wakes_an_idle_agent() {
    let rig = Rig::new();
    let agent = rig.session("s");
    assign(&agent, "--kind do --title Deploy");
    let mut waker = waiting_to_wake(&agent);
    sleep(Duration::from_millis(700));
    assert!(waker.try_wait().unwrap().is_none());
    rig.ok(&["task", "done", "1"]);
    let output = waker.wait_with_output().unwrap();
    let woken_with = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2)
            && output.stdout.is_empty()
            && woken_with.contains("a task"),
        "{output:?}"
    );
}

#[test]
fn where_the_mod_runs_it_is_named_and_does_the_waking() {
    let rig = Rig::new();
    let agent = rig.session("s").with("INTENT_REVIEW_MOD", "1");
    let command = "intent-review task assign --kind do --title Deploy --why Due";
    agent.shell(command).tells_user("respond in `/my-tasks`");
    rig.agent("s").start("resume").tells_user("see `intent-review tasks`");
    let look = || {
        let hook = feed(agent.hook().args(["--wake", "--once"]), agent.event("Stop", json!({})));
        hook.wait_with_output().unwrap()
    };
    assert!(waiting_to_wake(&agent).wait().unwrap().success() && look().status.success());
    rig.ok(&["task", "done", "1"]);
    assert!(String::from_utf8_lossy(&look().stderr).contains("(#1)"));
}

#[test]
fn nothing_waits_without_a_task_a_person_or_a_harness() {
    let rig = Rig::new();
    let mut harness = Command::new("sleep").arg("600").spawn().unwrap();
    let agent = rig.agent("s").with("CLAUDE_PID", harness.id().to_string());
    agent.start("startup");
    assert!(waiting_to_wake(&agent).wait().unwrap().success());

    assign(&agent, "--kind do --title Deploy");
    assert!(
        waiting_to_wake(&rig.agent("s").with("CLAUDE_CODE_SESSION_ATTENDED", "0"))
            .wait()
            .unwrap()
            .success()
    );

    let mut waker = waiting_to_wake(&agent);
    sleep(Duration::from_millis(300));
    harness.kill().unwrap();
    harness.wait().unwrap();
    assert!(waker.wait().unwrap().success());
}

#[test]
fn the_tasks_of_a_killed_harness_pass_on_and_those_of_an_idle_one_do_not() {
    let rig = Rig::new();
    let mut harness = Command::new("sleep").arg("600").spawn().unwrap();
    let agent = rig.agent("first").with("CLAUDE_PID", harness.id().to_string());
    agent.start("startup");
    assign(&agent, "--kind do --title Deploy");
    let owner = || rig.json(&["task", "list"])["tasks"][0]["session"].take();

    rig.session("second");
    assert_eq!(owner(), "first");
    harness.kill().unwrap();
    harness.wait().unwrap();
    rig.session("third");
    assert_eq!(owner(), "third");
}

#[test]
fn a_task_raises_a_notification_with_its_title_as_plain_text() {
    let rig = Rig::new();
    for name in ["notify-send", "osascript"] {
        let program = rig.write(
            rig.home.join("bin").join(name),
            "#!/bin/sh\nprintf '%s\\n' \"$@\" > \"$HOME/shown\"\n",
        );
        fs::set_permissions(program, Permissions::from_mode(0o755)).unwrap();
    }
    let shown = rig.home.join("shown");
    assert!(std::process::Command::new("mkfifo").arg(&shown).status().unwrap().success());
    // The notifier blocks on the FIFO until it is read, so this also shows that the hook does not wait.
    assign(&rig.session("s"), "--kind do --title '--help $(id) \"x\"'");
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(fs::read_to_string(shown).unwrap()));
    let shown = receiver.recv_timeout(Duration::from_secs(30)).unwrap();
    let text = shown.lines().last().unwrap();
    assert!(text.starts_with("intent-review: ") && text.contains("--help $(id) \"x\""), "{shown}");
}

#[test]
fn a_duty_blocks_one_stop_unless_it_is_snoozed_or_done() {
    let rig = Rig::new();
    for name in ["audit", "snoozed", "finished"] {
        rig.ok(&[
            "duty",
            "add",
            name,
            "--every",
            "7d",
            "--prompt",
            &format!("Run the {name} chore"),
        ]);
    }
    rig.ok(&["duty", "snooze", "snoozed", "2d"]);
    rig.ok(&["duty", "done", "finished"]);
    let agent = rig.session("s");
    agent.reviews("Hello", &json!([]));
    assert!(!agent.stop().blocks("Run the audit chore").reason().contains("snoozed"));
    agent.stop().passes();
    assert!(
        stdout(&mut rig.command(&["duty", "list"]))
            .contains("last fired: just now; last completed: never")
    );
}
