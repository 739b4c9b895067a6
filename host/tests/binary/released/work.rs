//! A project and a data directory in which the first release has worked.

use super::{Release, unpack};
use crate::rig::BREAKS;
use serde_json::json;
use std::fs;
use std::os::unix::fs::MetadataExt;

const PIN: &str = "푸시 금지";
const CONSTRAINT: &str = "원본은 건드리지 마";
const FILE: &str = "data/orders.csv";

#[test]
fn everything_opens_without_a_problem() {
    let (rig, _) = unpack(Release::First, "work");
    let status = rig.json(&["status"]);
    assert_eq!(status["problems"], json!([]));
    assert_eq!(status["pinned"][0]["text"], PIN);
    assert_eq!(status["duties"][0]["name"], "audit");
    assert_eq!(status["tasks"][0]["title"], "Deploy");
    let session = &status["sessions"][0];
    assert_eq!(session["constraints"][0]["source_quote"], CONSTRAINT);
    assert_eq!(session["changed_files"], json!([FILE]));
    assert_eq!(rig.json(&["log"])["entries"].as_array().unwrap().len(), 6);
}

#[test]
fn a_new_session_is_bound_by_the_pin_and_gets_the_duty() {
    let (rig, _) = unpack(Release::First, "work");
    let agent = rig.agent("new");
    agent.start("startup").tells_model(PIN);
    agent.reviews("Hello", &json!([]));
    agent.shell("git push").denies(BREAKS).denies(PIN);
    agent.stop().blocks("의존성을 점검해 줘");
}

#[test]
fn the_trust_record_still_outweighs_an_edit_to_config_toml() {
    let (rig, _) = unpack(Release::First, "work");
    rig.write(".intent-review/config.toml", "");
    rig.session("new").shell("git push").denies(PIN);
}

#[test]
fn the_session_resumes_with_its_constraints_and_its_task() {
    let (rig, _) = unpack(Release::First, "work");
    let agent = rig.agent("stored");
    agent.start("resume").tells_model(CONSTRAINT).tells_model(PIN);
    agent.shell("git push").denies(PIN);
    agent.shell(&format!("rm {FILE}")).denies(CONSTRAINT);
    rig.ok(&["task", "answer", "1", "Deployed to staging"]);
    agent.say("Go on").tells_model("Deployed to staging");
}

#[test]
fn a_session_that_is_live_during_the_update_keeps_its_rules_from_its_next_call() {
    let (rig, _) = unpack(Release::First, "work");
    let agent = rig.agent("stored");
    agent.shell(&format!("echo x > {FILE}")).denies(CONSTRAINT);
    agent.reviews("Go on", &json!([]));
    agent.shell("git push").denies(BREAKS).denies(PIN);
    agent.runs("ls", "PostToolUse", || ()).passes();
}

#[test]
fn the_session_index_brings_the_constraints_to_another_project() {
    let (rig, _) = unpack(Release::First, "work");
    let agent = rig.agent("stored").at(&rig.folder("elsewhere"));
    agent.start("resume").tells_model(CONSTRAINT);
}

#[test]
fn restore_gives_the_kept_copy_back_and_keeps_the_changed_version() {
    let (rig, _) = unpack(Release::First, "work");
    rig.ok(&["restore", FILE]);
    assert_eq!(rig.read(FILE), "id,total\n1001,42.00\n");
    assert_eq!(rig.read(format!("{FILE}.changed")), "overwritten\n");
}

#[test]
fn a_deleted_file_comes_back_with_the_kept_permissions() {
    let (rig, _) = unpack(Release::First, "work");
    fs::remove_file(rig.project.join(FILE)).unwrap();
    rig.ok(&["restore", FILE]);
    assert_eq!(rig.project.join(FILE).metadata().unwrap().mode() & 0o777, 0o640);
}

#[test]
fn the_change_that_it_found_is_an_open_breach_whose_copy_outlasts_the_clean_up() {
    let (rig, _) = unpack(Release::First, "work");
    let breach = &rig.json(&["changes"])["breaches"][0];
    assert_eq!((&breach["text"], &breach["files"][0]["path"]), (&json!(CONSTRAINT), &json!(FILE)));
    let agent = rig.agent("stored");
    agent.start("resume");
    fs::remove_dir_all(rig.data.join("copies")).unwrap();
    agent.records(agent.shell_event("intent-review restore --all"));
    assert_eq!(rig.read(FILE), "id,total\n1001,42.00\n");
    assert_eq!(agent.shell("frobnicate").notice(), "");
}
