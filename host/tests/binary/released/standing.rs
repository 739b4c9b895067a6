//! What the second release added to the stored state: layers, shelves, permissions and breaches.

use super::{Release, unpack};
use crate::rig::{Agent, BREAKS, Rig};
use serde_json::json;
use std::fs;

const FILE: &str = "data/orders.csv";
const ADOPTED: (&str, &str) = ("git push", "푸시 금지");
const LOCAL: (&str, &str) = ("wget x", "wget 금지");
const PINNED: (&str, &str) = ("curl x", "curl 금지");
const GLOBAL: (&str, &str) = ("ssh x", "ssh 금지");

fn stored() -> Rig {
    unpack(Release::Second, "work").0
}

#[track_caller]
fn is_bound(agent: &Agent, constraints: &[(&str, &str)]) {
    for (command, text) in constraints {
        agent.shell(command).denies(BREAKS).denies(text);
    }
}

#[test]
fn everything_opens_without_a_problem() {
    let rig = stored();
    let status = rig.json(&["status"]);
    assert_eq!(status["problems"], json!([]));
    assert_eq!(status["pinned"].as_array().unwrap().len(), 4);
    assert_eq!(status["duties"][0]["name"], "audit");
    assert_eq!(status["tasks"][0]["title"], "Deploy");
    assert_eq!(status["sessions"][0]["changed_files"], json!([FILE]));
    assert_eq!(rig.json(&["log"])["entries"].as_array().unwrap().len(), 13);
}

#[test]
fn the_session_goes_on_under_every_layer_and_its_permission_ends() {
    let rig = stored();
    let agent = rig.agent("stored");
    agent.start("resume").tells_model("원본은 건드리지 마");
    agent.reviews("Go on", &json!([]));
    is_bound(&agent, &[ADOPTED, LOCAL, PINNED, GLOBAL, ("rm data/orders.csv", "원본은")]);
}

#[test]
fn either_copy_of_the_shelf_is_enough() {
    for lost in [".git/.intent-review", ".intent-review/standing"] {
        let rig = stored();
        fs::remove_dir_all(rig.project.join(lost)).unwrap();
        is_bound(&rig.session("new"), &[ADOPTED, LOCAL]);
    }
}

#[test]
fn the_last_good_version_of_the_global_file_stands_in_for_a_broken_one() {
    let rig = stored();
    rig.write(rig.home.join(".config/intent-review/config.toml"), "[[");
    is_bound(&rig.session("new"), &[GLOBAL]);
}

#[test]
fn the_breach_outlasts_the_clean_up_and_is_restored() {
    let rig = stored();
    rig.ok(&["gc"]);
    rig.ok(&["restore", "--all"]);
    assert_eq!(rig.read(FILE), "id,total\n1001,42.00\n");
    assert_eq!(rig.json(&["changes"])["breaches"], json!([]));
}
