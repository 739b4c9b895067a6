//! Lines of a forbidden file in a call's output.

use super::{OPAQUE, TEXT, shell};
use crate::rig::{Agent, BREAKS, Reply, Rig, files};
use serde_json::{Value, json};

const SECRET: &str = "sk-live-4f9a8b7c6d";

fn project() -> Rig {
    let rig = Rig::repository("echo .env > .gitignore; echo LOG_LEVEL=verbose > .env.example");
    let lines = format!(
        "\u{feff}API_KEY=\"{SECRET}\"\r\n# The database\r\nNODE_ENV=production\r\nLOG_LEVEL=verbose\r\nPASSWORD=postgres\r\n"
    );
    rig.write(".env", lines);
    rig
}

fn no_read() -> Value {
    json!({"kind": "no-read", "paths": [".env"]})
}

fn prints(agent: &Agent, command: &str, text: &str) -> Reply {
    let mut call = shell(command, "call");
    agent.send("PreToolUse", call.clone()).passes();
    call["tool_response"] = json!({"stdout": text, "stderr": "", "interrupted": false});
    agent.send("PostToolUse", call)
}

#[test]
fn a_line_or_a_secret_is_masked_and_the_rest_of_the_output_stays() {
    let rig = project();
    let agent = rig.bound(no_read());
    for command in [OPAQUE, "git show", "printenv"] {
        for leak in [
            format!("1:API_KEY=\"{SECRET}\""),
            format!("using {SECRET} now"),
            format!("NODE_ENV=production\n{SECRET}"),
        ] {
            let reply = prints(&agent, command, &format!("before\n{leak}\nafter\n"));
            reply.tells_user("hidden from the model").tells_user(TEXT).tells_model(".env");
            let output = &reply.0["hookSpecificOutput"]["updatedToolOutput"];
            let shown = output["stdout"].as_str().unwrap();
            assert!(
                shown.starts_with("before\n")
                    && shown.ends_with("after\n")
                    && output["interrupted"] == false
            );
            assert!(
                !reply.0.to_string().contains(SECRET) && !shown.contains("production"),
                "{reply:?}"
            );
        }
    }
    let stored = [files(&rig.data.join("snapshots")), files(&rig.state())].concat();
    assert!(
        stored
            .iter()
            .all(|file| !String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(SECRET))
    );
}

#[test]
fn text_that_any_log_may_have_is_no_leak() {
    let rig = project();
    let log = "> NODE_ENV=production vite build\n# The database\nLOG_LEVEL=verbose\nconnecting to postgres\nNODE_ENV=production\n";
    assert!(prints(&rig.bound(no_read()), OPAQUE, log).0.is_null());
}

#[test]
fn the_user_is_told_when_the_output_of_a_failed_call_cannot_be_masked() {
    let rig = project();
    let (agent, mut call) = (rig.bound(no_read()), shell(OPAQUE, "call"));
    call["error"] = format!("Exit code 1\nbad key {SECRET}").into();
    agent
        .send("PostToolUseFailure", call)
        .tells_user("the model has seen it")
        .tells_model("Do not use");
}

#[test]
fn a_read_that_the_user_approved_is_not_masked() {
    let rig = project();
    let (agent, command) = (rig.bound(no_read()), "grep -r KEY .");
    agent.shell(command).denies(BREAKS);
    rig.ok(&["approve"]);
    assert!(prints(&agent, command, SECRET).0.is_null());
}

#[test]
fn a_file_that_was_only_listed_is_copied_once_a_rule_protects_it() {
    let rig = project();
    let (before, agent) = (rig.tree(), rig.bound(no_read()));
    agent.is_told("c2", "And leave it alone", crate::rig::protect(".env"));
    rig.does(&agent, "rm .env");
    rig.ok(&["restore", "--all"]);
    assert_eq!(rig.tree(), before);
}
