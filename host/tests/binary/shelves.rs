//! What the host keeps for the component outside `.intent-review/`.

use crate::rig::{Rig, feed, files};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Output};

fn asking(rig: &Rig, root: &Path, name: &str, question: &Value) -> Child {
    feed(rig.command(&["answer", name]).arg(root), question.to_string())
}

#[track_caller]
fn answer_of(child: Child) -> Value {
    let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    serde_json::from_slice(&stdout).unwrap()
}

fn shelves(rig: &Rig, root: &Path) -> Value {
    answer_of(asking(rig, root, "shelves", &json!({"attempt": 0})))
}

fn stamp(rig: &Rig, root: &Path) -> String {
    answer_of(asking(rig, root, "stamp", &json!({"files": []}))).to_string()
}

fn shelving(rig: &Rig, root: &Path, shelf: &str, expected: Option<&str>, text: &str) -> Child {
    asking(rig, root, "shelve", &json!({"shelf": shelf, "expected": expected, "text": text}))
}

#[track_caller]
fn shelve(rig: &Rig, root: &Path, shelf: &str, expected: Option<&str>, text: &str) -> bool {
    answer_of(shelving(rig, root, shelf, expected, text)) == true
}

#[track_caller]
fn refusal(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn global(rig: &Rig) -> PathBuf {
    rig.folder(".config/intent-review").join("config.toml")
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

fn with_worktree() -> (Rig, PathBuf) {
    let rig = Rig::new();
    rig.write("app/a.txt", "a");
    rig.git(&["init"]);
    rig.git(&["add", "."]);
    rig.git(&["commit", "-m", "Start"]);
    rig.git(&["worktree", "add", "../beside"]);
    let beside = rig.home.join("beside");
    (rig, beside)
}

#[test]
fn a_shelf_is_replaced_only_if_it_is_as_expected() {
    let rig = Rig::new();
    let root = &rig.project;
    for shelf in ["repository", "user", "global"] {
        assert_eq!(shelves(&rig, root)[shelf], "nothing");
        assert!(!shelve(&rig, root, shelf, Some(""), "one"));
        assert!(shelve(&rig, root, shelf, None, "one"));
        assert!(shelve(&rig, root, shelf, None, "one"), "it holds that text already");
        assert!(!shelve(&rig, root, shelf, None, "two"));
        assert!(shelve(&rig, root, shelf, Some("one"), "둘"));
        assert_eq!(shelves(&rig, root)[shelf], json!({"text": "둘"}));
    }
    let kept = rig.project.join(".git/.intent-review");
    let modes = [&kept, &files(&kept)[0], &rig.data.join("standing.json")].map(|path| mode(path));
    assert_eq!(modes, [0o700, 0o600, 0o600]);
    assert_eq!(rig.read(global(&rig)), "둘");
    assert_eq!(shelves(&rig, root)["global_path"], "~/.config/intent-review/config.toml");
}

#[test]
fn one_of_many_writers_wins() {
    let rig = Rig::new();
    let write =
        |number: usize| shelving(&rig, &rig.project, "repository", None, &format!("{number}"));
    let writers: Vec<_> = (0..32).map(write).collect();
    let answers = writers.into_iter().map(answer_of).enumerate();
    let winners: Vec<_> = answers.filter(|(_, won)| *won == true).collect();
    let [(winner, _)] = &winners[..] else { panic!("{winners:?}") };
    assert_eq!(shelves(&rig, &rig.project)["repository"]["text"], winner.to_string());
}

#[test]
fn worktrees_share_the_repositorys_shelf_and_other_projects_and_users_do_not() {
    let (rig, beside) = with_worktree();
    assert!(shelve(&rig, &beside, "repository", None, "whole"));
    assert!(shelve(&rig, &rig.project.join("app"), "repository", None, "app"));
    assert_eq!(shelves(&rig, &rig.project)["repository"]["text"], "whole");
    assert_eq!(shelves(&rig, &beside.join("app"))["repository"]["text"], "app");
    fs::remove_file(rig.data.join("user-key")).unwrap();
    assert_eq!(shelves(&rig, &rig.project)["repository"], "nothing");
}

#[test]
fn there_is_no_shelf_outside_git_or_in_a_repository_of_dotfiles() {
    let rig = Rig::new();
    let notes = rig.folder("notes");
    assert_eq!(shelves(&rig, &notes)["repository"], "no-shelf");
    rig.folder(".git");
    for root in [&notes, &rig.home] {
        assert_eq!(shelves(&rig, root)["repository"], "no-shelf");
        let error = refusal(shelving(&rig, root, "repository", None, "text"));
        assert!(error.contains("not in a git repository"), "{error}");
    }
}

#[test]
fn a_linked_worktree_sees_the_latest_trust_in_the_main_one() {
    let (rig, beside) = with_worktree();
    for number in 1..=10 {
        rig.ok(&["constraint", "add", &format!("Rule {number}"), "--pin"]);
    }
    let record = |number: &str| {
        let records = files(&rig.state().join("trust"));
        rig.read(records.iter().find(|file| file.ends_with(number)).unwrap())
    };
    let trust = [record("10.json"), record("9.json")];
    assert_eq!(shelves(&rig, &beside)["main"], json!({"root": rig.project, "trust": trust}));
    assert_eq!(shelves(&rig, &beside.join("app"))["main"]["root"], json!(rig.project.join("app")));
    assert_eq!(shelves(&rig, &rig.project)["main"], Value::Null);

    rig.git(&["clone", "--bare", ".", "../bare/.git"]);
    rig.git(&["-C", "../bare", "worktree", "add", "../of-bare"]);
    assert_eq!(shelves(&rig, &rig.home.join("of-bare"))["main"], json!({"root": "", "trust": []}));
}

#[test]
fn the_global_file_is_written_through_its_link_and_keeps_its_mode() {
    let rig = Rig::new();
    let target = rig.write(rig.folder("dotfiles").join("rules.toml"), "# mine\r\n");
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    symlink("../../dotfiles/rules.toml", global(&rig)).unwrap();
    assert!(shelve(&rig, &rig.project, "global", Some("# mine\r\n"), "# new"));
    assert!(global(&rig).is_symlink());
    assert_eq!((rig.read(&target), mode(&target)), ("# new".into(), 0o640));

    fs::set_permissions(&target, Permissions::from_mode(0o444)).unwrap();
    let error = refusal(shelving(&rig, &rig.project, "global", Some("# new"), ""));
    assert!(error.contains("config.toml") && error.contains("read-only"), "{error}");

    fs::remove_file(target).unwrap();
    let held = shelves(&rig, &rig.project)["global"].take();
    assert_eq!(held["unreadable"], "it is a symbolic link that leads nowhere");
}

#[test]
fn a_global_file_that_cannot_be_read_is_named_with_its_cause_and_left_alone() {
    let rig = Rig::new();
    let too_large = "#".repeat((1 << 20) + 1);
    let error = refusal(shelving(&rig, &rig.project, "global", None, &too_large));
    assert!(error.contains("larger than 1 MiB"), "{error}");
    for (bytes, cause) in
        [(too_large.into_bytes(), "it is larger than 1 MiB"), (vec![0xff], "it is not UTF-8")]
    {
        rig.write(global(&rig), &bytes);
        assert_eq!(shelves(&rig, &rig.project)["global"]["unreadable"], cause);
        assert!(refusal(shelving(&rig, &rig.project, "global", None, "")).contains(cause));
        assert_eq!(fs::read(global(&rig)).unwrap(), bytes);
    }
}

#[test]
fn xdg_config_home_moves_the_global_file_unless_it_is_relative() {
    let rig = Rig::new();
    for (value, shown) in [(rig.home.join("xdg"), "~/xdg"), ("xdg".into(), "~/.config")] {
        let mut command = rig.command(&["answer", "shelves", "."]);
        let answer = answer_of(feed(command.env("XDG_CONFIG_HOME", value), r#"{"attempt": 0}"#));
        assert_eq!(answer["global_path"], format!("{shown}/intent-review/config.toml"));
    }
}

#[test]
fn the_stamp_changes_with_each_shelf_and_with_trust_in_the_main_worktree() {
    let (rig, beside) = with_worktree();
    let mut seen = BTreeSet::new();
    let mut is_new = || {
        assert_eq!(stamp(&rig, &beside), stamp(&rig, &beside));
        seen.insert(stamp(&rig, &beside))
    };
    assert!(is_new());
    for shelf in ["repository", "user", "global"] {
        for (expected, text) in [(None, "#1"), (Some("#1"), "#2")] {
            assert!(shelve(&rig, &rig.project, shelf, expected, text));
            assert!(is_new(), "{shelf} {text}");
        }
    }
    rig.write(global(&rig), "#3");
    assert!(is_new());
    for folder in ["standing.json", "../내 project/.git/.intent-review"].map(|it| rig.data.join(it))
    {
        files(&folder).iter().for_each(|file| fs::remove_file(file).unwrap());
        assert!(is_new());
    }
    for text in ["Be brief", "Be kind"] {
        rig.ok(&["constraint", "add", text, "--pin"]);
        assert!(is_new());
    }
}
