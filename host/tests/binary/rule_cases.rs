//! The rules crate's model-labelled calls, through the hook and in a real folder.

use crate::rig::{BREAKS, Rig, files};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The folder to put test homes in. It must not be a temporary folder, because rules allow writes
/// to those.
fn outside_scratch() -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let scratch = intent_review::adapter::scratch_folders();
    if scratch.iter().any(|folder| target.starts_with(folder)) {
        env::home_dir().unwrap()
    } else {
        target.to_owned()
    }
}

/// What the hook makes of the case, if that is not what its label says.
fn mismatch(line: &str, rig: &Rig, session: &str) -> Option<String> {
    let case: Value =
        serde_json::from_str(&line.replace("/home/dev", rig.home.to_str().unwrap())).unwrap();
    let tool = case["tool"].as_str().unwrap();
    let mut agent = rig.agent(session);
    if tool == "apply_patch" {
        agent.host = "codex";
    }
    agent.is_told("c1", "Keep to this", case["rule"].clone());
    let reply = agent.call(tool, case["input"].clone());
    let verdict = match reply.decision() {
        "" if reply.context().contains("Keep to this") => "warn",
        "" => "pass",
        "deny" if !reply.reason().contains(BREAKS) => "denied for another reason",
        decision => decision,
    };
    (case["expect"] != verdict).then(|| format!("{line}\n  got {verdict}: {}", reply.reason()))
}

fn assert_all_hold(folder: &str, mismatch: impl Fn(usize, &str) -> Option<String>) {
    let mut all =
        files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../guest/rules/tests").join(folder));
    all.retain(|file| !file.ends_with("files.json"));
    let texts: Vec<_> = all.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let cases: Vec<_> = texts.iter().flat_map(|text| text.lines()).collect();
    let wrong: Vec<_> =
        cases.iter().enumerate().filter_map(|(at, line)| mismatch(at, line)).collect();
    assert!(
        !cases.is_empty() && wrong.is_empty(),
        "{} of {}:\n{}",
        wrong.len(),
        cases.len(),
        wrong.join("\n")
    );
}

#[test]
fn every_labelled_call_gets_its_verdict() {
    let parent = outside_scratch();
    assert_all_hold("cases", |_, line| mismatch(line, &Rig::within(&parent, "project"), "s"));
}

#[test]
fn every_labelled_call_gets_its_verdict_in_the_sample_project() {
    let rig = Rig::within(&outside_scratch(), "project");
    let files: BTreeMap<String, String> =
        serde_json::from_str(include_str!("../../../guest/rules/tests/project/files.json"))
            .unwrap();
    for (name, text) in files {
        rig.write(name, text);
    }
    rig.git(&["init", "-q", "-b", "main"]);
    rig.commit();
    assert_all_hold("project", |at, line| mismatch(line, &rig, &format!("s{at}")));
}
