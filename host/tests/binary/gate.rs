//! The review, where it takes more than one process or a file from outside.

use crate::rig::{GATED, Reply, Rig, feed};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::time::Duration;

#[test]
fn a_call_whose_hook_starts_before_its_sibling_submission_is_not_denied() {
    let rig = Rig::new();
    let agent = rig.session("s");
    let review = agent.say("Tidy up").review();
    let call = agent
        .event("PreToolUse", json!({"tool_name": "Read", "tool_input": {"file_path": "a.txt"}}));
    let work = feed(&mut agent.hook(), call);
    std::thread::sleep(Duration::from_millis(20));
    agent.records(agent.submit_event(&review, &json!([])));
    Reply::of(work).passes();
}

#[test]
fn a_call_with_no_sibling_submission_is_denied_in_the_end() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.say("Tidy up");
    agent.call("Read", json!({"file_path": "a.txt"})).denies(GATED);
}

#[test]
fn intent_loop_state_is_imported_and_left_as_it_is() {
    let rig = Rig::new();
    let old = json!({
        "constraints": {"c1": {"text": "원본을 수정하지 않는다", "source_quote": "원본은 건드리지 마", "message_id": "m1"}},
        "pending": [{"id": "m2", "text": "And never push"}],
        "reviewed": false, "review_id": "abc", "last_delivery": null,
    });
    let file = rig.write(format!(".intent-review/{:x}.json", Sha256::digest("s")), old.to_string());
    let agent = rig.agent("s");
    agent.start("resume").tells_model("원본을 수정하지 않는다");
    let review = agent.shell("ls").denies("And never push").review();
    let add =
        json!([{"op": "add", "id": "c2", "text": "Never push", "source_quote": "never push"}]);
    agent.records(agent.submit_event(&review, &add));
    assert_eq!(agent.constraint_ids(), ["c1", "c2"]);
    assert_eq!(rig.read(file), old.to_string());
}
