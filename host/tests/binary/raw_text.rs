//! No argument, path or stored text can control the terminal, or pose as a line of ours.

use crate::rig::{Rig, command_tree, protect};
use std::process::Command;

const TEXT: &str = "a\x1b[2J\x07\u{9b}\u{202e}\rb\nFORGED";

/// Returns what the command printed.
#[track_caller]
fn assert_harmless(command: &mut Command) -> String {
    // Without this, clap would strip some escape codes, as it does not in a terminal.
    let output = command.env("CLICOLOR_FORCE", "1").output().unwrap();
    let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let is_raw = shown.contains("\x1b[2J") || shown.contains(['\x07', '\r', '\u{9b}', '\u{202e}']);
    let is_forged = shown.lines().any(|line| line.trim_start().starts_with("FORGED"));
    assert!(!is_raw && !is_forged, "{command:?}: {shown:?}");
    shown
}

#[test]
fn a_usage_error_spells_out_what_it_quotes() {
    let rig = Rig::new();
    for (words, _) in command_tree().into_iter().filter(|(words, _)| words != &["hook"]) {
        assert_harmless(rig.command(&[]).args(&words).arg(format!("--{TEXT}")));
    }
    for words in [&[][..], &["help"], &["restore", "a"], &["init", "--host"], &["task", "done"]] {
        let shown = assert_harmless(rig.command(words).arg(TEXT));
        assert!(shown.contains(r"\rb\nFORGED"), "{shown}");
    }
}

#[test]
fn arguments_stay_on_their_line() {
    let rig = Rig::new();
    rig.session("s");
    rig.write("file", "");
    for line in [
        "restore @",
        "accept @",
        "approve @",
        "status --session @",
        "resume --session @",
        "help rules @",
        "check --payload @",
        "check @",
        "replay @",
        "audit --since @",
        "constraint add @",
        "constraint add x --id @",
        "constraint add x --rule @",
        "constraint edit @ --text @",
        "constraint keep @",
        "duty add x --every 1d --prompt @",
        "duty done @",
        "policy add x @",
        "policy remove @",
        "policy test x @",
        "component export @",
        "component export file/@",
        "status",
        "log",
    ] {
        assert_harmless(rig.command(&[]).args(line.split(' ').map(|word| word.replace('@', TEXT))));
    }
}

#[test]
fn the_names_of_files_and_folders_stay_on_their_line() {
    let rig = Rig::within(&std::env::temp_dir(), TEXT);
    let file = format!("data/{TEXT}/{TEXT}");
    rig.write(&file, "1");
    let agent = rig.session(TEXT);
    agent.is_told("c1", "Leave the data alone", protect("data/"));
    // A symlink in place of the folder makes `restore` give a cause that names it.
    agent.runs(&format!("make '{TEXT}'"), "PostToolUse", || drop(rig.write(&file, "2")));
    let folder = rig.project.join("data").join(TEXT);
    std::fs::rename(&folder, rig.project.join("moved")).unwrap();
    std::os::unix::fs::symlink("../moved", &folder).unwrap();
    assert_harmless(&mut rig.command(&["restore", &file]));
    for line in [
        "changes --diff",
        "restore --all",
        "status",
        "log",
        "audit",
        "init --scope project --host claude",
        "doctor",
        "doctor --json",
        "remove --scope project",
        "remove --purge --yes",
    ] {
        assert_harmless(rig.command(&[]).args(line.split(' ')));
    }
    rig.write(".claude/settings.json", "{oops");
    assert_harmless(&mut rig.command(&["init", "--scope", "project", "--host", "claude"]));
}
