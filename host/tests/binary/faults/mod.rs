//! Kills, races and bad disks. Nothing acknowledged may be lost, and there is always a way out.

mod disks;
mod kills;
mod writers;

use crate::failures::generations;
use crate::rig::{BREAKS, Rig, files, no_push};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

const LAYERS: [&str; 3] = ["--local", "--global", "--pin"];

/// The command that adds a constraint against running `program` to a layer. Its text is the program.
fn forbidding(rig: &Rig, layer: &str, program: &str) -> Command {
    let rule = json!({"kind": "command", "commands": [program]}).to_string();
    rig.command(&["constraint", "add", program, layer, "--rule", &rule])
}

/// The texts of the constraints that every session of the project gets.
fn standing(rig: &Rig) -> BTreeSet<String> {
    let status = rig.json(&["status"]);
    let text = |it: &Value| it["text"].as_str().unwrap().to_owned();
    status["pinned"].as_array().unwrap().iter().map(text).collect()
}

fn add(id: &str, quote: &str) -> Value {
    json!({"op": "add", "id": id, "text": format!("{quote} ({id})"), "source_quote": quote})
}

#[test]
fn no_cut_or_edit_to_any_one_file_lets_a_forbidden_call_through() {
    let edits: [fn(Vec<u8>) -> Vec<u8>; 5] = [
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| vec![0; bytes.len()],
        |_| b"{}".to_vec(),
        |bytes| [b"\xef\xbb\xbf", &bytes[..], b"\r\n"].concat(),
    ];
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    agent.reviews("Go on", &json!([]));
    let stored = || [files(&rig.state()), files(&rig.data)].concat();
    let whole: Vec<_> = stored().into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();
    for (bytes, file) in &whole {
        for (number, edit) in edits.iter().enumerate() {
            stored().iter().for_each(|file| fs::remove_file(file).unwrap());
            whole.iter().for_each(|(bytes, file)| drop(rig.write(file, bytes)));
            rig.write(file, edit(bytes.clone()));
            println!("edit {number} to {file:?}");
            // The first denial may only restore the constraints, or ask for a review again.
            agent.shell("git push").denies("Never push");
            agent.reviews("Carry on", &json!([]));
            agent.shell("git push").denies(BREAKS);
            assert_eq!(agent.constraint_ids(), ["c1"], "edit {number} to {file:?}");
        }
    }
}

#[test]
fn a_field_added_by_hand_or_by_a_later_version_is_kept() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    let latest = || generations(&rig).pop().unwrap();
    let mut state: Value = serde_json::from_str(&rig.read(latest())).unwrap();
    state["from_the_future"] = json!([1, 2]);
    rig.write(latest(), format!("{state:#}"));
    agent.reviews("Go on", &json!([]));
    let saved: Value = serde_json::from_str(&rig.read(latest())).unwrap();
    assert_ne!(saved, state);
    assert_eq!(saved["from_the_future"], json!([1, 2]));
}

#[test]
fn a_deleted_project_is_reported_and_not_made_again() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    fs::remove_dir_all(&rig.project).unwrap();
    agent.say("Go on").passes().tells_user("does not exist");
    agent.stop().passes();
    agent.say("intent-review pause").blocks("paused");
    agent.shell("ls").passes();
    assert!(!rig.project.exists());
}
