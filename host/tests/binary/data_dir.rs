//! What the program keeps in the user's data directory.

use crate::rig::{BREAKS, Reply, Rig, feed, files, no_push, protect, stdout};
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

/// Gives the rig a cache of its own, with a copy of the compiled component.
fn own_cache(rig: &Rig) -> PathBuf {
    let said = rig.ok(&["component", "compile"]);
    let file = PathBuf::from(&said.trim()[said.find('/').unwrap()..]);
    let code = fs::read(&file).unwrap();
    fs::remove_file(rig.data.join("compiled")).unwrap();
    rig.write(&file, code)
}

#[test]
fn a_copied_cache_is_used_as_it_is() {
    let rig = Rig::new();
    let file = own_cache(&rig);
    let inode = file.metadata().unwrap().ino();
    rig.session("s").is_told("c1", "Never push", no_push());
    assert_eq!(file.metadata().unwrap().ino(), inode);
}

#[test]
fn a_damaged_cache_is_rebuilt_while_other_hooks_wait() {
    let rig = Rig::new();
    let file = own_cache(&rig);
    let good = fs::read(&file).unwrap();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    // In the middle of the code, where wasmtime would not notice.
    fs::File::options()
        .write(true)
        .open(&file)
        .unwrap()
        .write_all_at(&[0xcc; 1 << 16], 1 << 16)
        .unwrap();

    let hooks: Vec<_> =
        (0..4).map(|_| feed(&mut agent.hook(), agent.shell_event("git push"))).collect();
    hooks.into_iter().for_each(|hook| _ = Reply::of(hook).denies(BREAKS));
    assert!(fs::read(&file).unwrap() == good);
}

#[test]
fn constraints_hold_without_a_usable_data_directory() {
    let rig = Rig::new();
    let (file, temporary) = (rig.write("not-a-folder", ""), rig.folder("tmp"));
    rig.share_compiled_with(&rig.home.join(".cache/intent-review"));
    let agent =
        rig.agent("s").with("INTENT_REVIEW_HOME", file.join("data")).with("TMPDIR", &temporary);
    agent.start("startup");
    agent.is_told("c1", "Never push", no_push());
    agent.shell("git push").denies(BREAKS);
    assert_eq!(files(&temporary), [] as [&Path; 0]);
}

#[test]
fn a_data_directory_inside_whichever_project_is_refused() {
    let rig = Rig::new();
    rig.agent("s").with("INTENT_REVIEW_HOME", "data").shell("ls").denies("absolute path");
    assert!(!rig.project.join("data").exists());
}

#[test]
fn the_data_directory_follows_xdg_then_home() {
    let rig = Rig::new();
    for (xdg, expected) in
        [(rig.home.join("xdg"), "xdg"), (PathBuf::from("relative"), ".local/share")]
    {
        let data = rig.folder(&format!("{expected}/intent-review"));
        std::os::unix::fs::symlink(rig.data.join("compiled"), data.join("compiled")).unwrap();
        let mut compile = rig.command(&["component", "compile"]);
        let said = stdout(compile.env_remove("INTENT_REVIEW_HOME").env("XDG_DATA_HOME", xdg));
        assert!(said.contains(data.to_str().unwrap()), "{said}");
    }
}

#[test]
fn all_that_is_stored_is_private_and_the_users_words_stay_in_the_project() {
    let rig = Rig::new();
    rig.write("a.csv", "1");
    let agent = rig.session("s");
    agent.is_told("c1", "Leave the zebra file alone", protect("a.csv"));
    agent.runs("make", "PostToolUse", || {});

    let entries = |folder| walkdir::WalkDir::new(folder).into_iter().flatten();
    for entry in entries(rig.state())
        .chain(entries(rig.data.clone()).skip(1))
        .filter(|each| !each.path_is_symlink())
    {
        assert_eq!(entry.metadata().unwrap().mode() & 0o077, 0, "{:?}", entry.path());
    }
    let hold_the_words = |folder| files(folder).iter().any(|file| decoded(file).contains("zebra"));
    let state = rig.state();
    assert!(hold_the_words(&state) && !hold_the_words(&rig.data));
}

/// A stored file's text. Stored JSON may spell any character as an escape, so JSON is parsed first.
fn decoded(file: &Path) -> String {
    let bytes = fs::read(file).unwrap();
    match serde_json::from_slice::<Value>(&bytes) {
        Ok(value) => value.to_string(),
        Err(_) => String::from_utf8_lossy(&bytes).into_owned(),
    }
}

#[test]
fn each_event_leaves_a_mark_for_doctor_and_its_name_leads_nowhere_else() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.send("/../../escaped", json!({}));
    assert_eq!(files(&rig.data.join("seen")), [rig.data.join("seen/claude.SessionStart")]);
    assert!(!rig.data.join("escaped").exists());
}

#[test]
fn the_index_stays_bounded() {
    let rig = Rig::new();
    let index = rig.data.join("sessions");
    for number in 0..4000 {
        rig.write(index.join(format!("{number}.json")), "{}");
    }
    rig.session("s");
    assert_eq!(files(&index).len(), 3001);
}
