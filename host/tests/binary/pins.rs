//! Pins hold until the user lifts them, and a repository cannot bring trust with it.

use crate::rig::{BREAKS, Rig, files, no_push, stdout};
use serde_json::json;
use std::fs;

fn pinned() -> Rig {
    let rig = Rig::new();
    rig.ok(&[
        "constraint",
        "add",
        "Never push the widget",
        "--pin",
        "--rule",
        &no_push().to_string(),
    ]);
    rig.ok(&["duty", "add", "audit", "--every", "7d", "--prompt", "Run the audit."]);
    rig
}

fn sh(rig: &Rig, script: &str) -> String {
    stdout(rig.spawnable("/bin/sh").env("PATH", "/usr/bin:/bin").args(["-c", script]))
}

#[test]
fn a_cloned_config_waits_for_trust() {
    let (author, cloner) = (pinned(), Rig::new());
    cloner.write(".intent-review/config.toml", author.read(".intent-review/config.toml"));
    let agent = cloner.session("s");
    agent.shell("git push").passes();
    assert!(cloner.ok(&["constraint", "list"]).contains("intent-review trust"));
    cloner.ok(&["trust"]);
    agent.shell("git push").denies(BREAKS);
}

#[test]
fn with_another_home_the_pins_restrict_and_the_duties_wait_for_trust() {
    let (first, second) = (pinned(), Rig::new());
    for file in files(&first.state()) {
        second.write(file.strip_prefix(&first.project).unwrap(), fs::read(&file).unwrap());
    }
    let agent = second.agent("s");
    agent.start("startup").tells_user("another HOME");
    agent.shell("git push").denies(BREAKS);
    agent.stop().passes();
    second.ok(&["trust"]);
    agent.stop().blocks("Run the audit.");
}

#[test]
fn a_search_and_replace_over_the_project_shows_no_prompt_and_lifts_no_pin() {
    let rig = pinned();
    rig.write("main.py", "widget = 1\n");
    let agent = rig.session("s");
    agent.reviews("Rename widget to gadget. 비밀 프로젝트야.", &json!([]));
    let found = sh(&rig, "grep -rl -e widget -e 비밀 . | sort");
    assert_eq!(found, "./.intent-review/config.toml\n./main.py\n");

    sh(&rig, "grep -rl widget . | xargs sed -i.bak s/widget/gadget/g");
    assert_eq!(rig.read("main.py"), "gadget = 1\n");
    agent.shell("git push").denies("Never push the widget").tells_user("config.toml");
    rig.session("next").shell("git push").denies("Never push the widget");
}
