//! `remove` during a session, and `remove --purge`.

use crate::rig::{BREAKS, Reply, Rig, feed, files, has, no_push, protect, stdout};
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

/// Puts a script that lists no plugins in place of Claude Code.
fn with_claude(rig: &Rig) {
    let script = rig.write(rig.home.join("bin/claude"), "#!/bin/sh\necho '[]'\n");
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
}

fn everything(rig: &Rig) -> Vec<String> {
    let entries = walkdir::WalkDir::new(&rig.home).sort_by_file_name().into_iter().flatten();
    entries.map(|it| it.path().strip_prefix(&rig.home).unwrap().display().to_string()).collect()
}

#[test]
fn the_hooks_that_a_running_session_kept_do_nothing_until_the_next_init() {
    let rig = Rig::new();
    with_claude(&rig);
    rig.ok(&["init"]);
    let plugin = rig.data.join("plugins/claude");
    let hooks: Value = rig.read(plugin.join("hooks/hooks.json")).parse().unwrap();
    let program = hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    let push = || {
        let mut hook = rig.spawnable(program);
        Reply::of(feed(hook.args(["hook", "--host", "claude"]), agent.shell_event("git push")))
    };
    push().denies(BREAKS);
    rig.ok(&["remove"]);
    assert!(plugin.is_dir(), "Claude Code fails each hook of a plugin whose folder is gone");
    assert_eq!(push().0, Value::Null);
    rig.ok(&["init"]);
    push().denies(BREAKS);
}

#[test]
fn a_purge_leaves_the_home_and_every_project_as_they_were() {
    let rig = Rig::repository("echo 1 > a.csv; echo mine >> .git/info/exclude");
    with_claude(&rig);
    let other = rig.folder("other/.git").with_file_name("");
    let (before, exclude) = (everything(&rig), rig.read(".git/info/exclude"));
    rig.ok(&["init"]);
    rig.ok(&["init", "--scope", "project", "--host", "codex", "--host", "opencode"]);
    let agent = rig.session("s");
    agent.is_told("c1", "Leave a.csv alone", protect("a.csv"));
    agent.runs("make", "PostToolUse", || {});
    agent.shell("rm a.csv").denies(BREAKS);
    agent
        .records(agent.shell_event("intent-review task assign --kind do --title Key --why Needed"));
    rig.ok(&["constraint", "add", "Be brief", "--local"]);
    rig.agent("elsewhere").at(&other).say("A secret plan");

    let installed = everything(&rig);
    assert!(has(&rig.ok(&["remove", "--purge", "--dry-run"]), "would delete the stored state"));
    assert_eq!(everything(&rig), installed);
    let said = rig.ok(&["remove", "--purge"]);
    for part in ["seem to be running", "other/.intent-review", "our two lines", " MB)", "Purged"] {
        assert!(has(&said, part), "{said}");
    }
    let before: Vec<_> = before.into_iter().filter(|path| !path.starts_with("data")).collect();
    assert_eq!(everything(&rig), before);
    assert_eq!(rig.read(".git/info/exclude"), exclude);
    assert!(has(&rig.ok(&["remove", "--purge"]), "nothing to remove."));
    assert_eq!(everything(&rig), before);
}

#[test]
fn a_purge_keeps_what_is_the_teams_or_the_users() {
    let rig = Rig::repository("echo 1 > a.csv");
    rig.ok(&["init", "--scope", "project", "--host", "claude"]);
    rig.session("s");
    rig.ok(&["constraint", "add", "Be brief", "--pin"]);
    rig.ok(&["constraint", "add", "Be kind", "--global"]);
    rig.git(&["add", ".claude/settings.json", ".claude/skills", ".intent-review/config.toml"]);
    rig.git(&["commit", "-m", "Share"]);
    let mut theirs = vec![rig.home.join(".config/intent-review/config.toml")];
    for name in ["notes.txt", "bin/tool", "sessions/diary.json", "plugins/vim/init.lua"] {
        theirs.push(rig.write(rig.data.join(name), "mine"));
    }
    let linked = rig.folder("linked/.git").with_file_name(".intent-review");
    theirs.push(rig.write(rig.home.join("precious/sessions/a"), "mine"));
    symlink(rig.home.join("precious"), &linked).unwrap();
    rig.agent("cloned").at(linked.parent().unwrap()).start("startup");

    let said = rig.ok(&["remove", "--purge"]);
    assert!(has(&said, "config.toml, because git tracks it"), "{said}");
    assert_eq!(rig.git(&["status", "--porcelain", "--ignored"]), "");
    assert!(theirs.iter().all(|file| file.exists()), "{said}");
    assert_eq!(files(&rig.data).len(), 4);
}

#[test]
fn a_purge_names_the_only_copies_of_files_and_needs_a_yes_to_delete_them() {
    let rig = Rig::new();
    rig.write("a.csv", "the original");
    let agent = rig.session("s");
    agent.is_told("c1", "Leave a.csv alone", protect("a.csv"));
    agent.runs("make", "PostToolUse", || drop(rig.write("a.csv", "rewritten")));
    let refused = |wanted: &str| {
        let before = everything(&rig);
        let output = rig.command(&["remove", "--purge"]).output().unwrap();
        let [said, error] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(
            !output.status.success() && has(&error, "--yes") && has(&said, wanted),
            "{said}{error}"
        );
        assert_eq!(everything(&rig), before);
    };
    refused(&format!("an earlier version of {}", rig.project.join("a.csv").display()));
    rig.ok(&["restore", "--all"]);
    refused("a.csv, which `restore` took out");
    rig.ok(&["remove", "--purge", "--yes"]);
    assert!(!rig.data.exists() && rig.read("a.csv") == "the original");
}

#[test]
fn a_purge_takes_our_entries_out_of_codexs_trust_and_leaves_the_users() {
    let rig = Rig::new();
    let own =
        json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "lint"}]}]}});
    let hooks = rig.write(".codex/hooks.json", own.to_string());
    rig.ok(&["init", "--scope", "project", "--host", "codex"]);
    let entry = |key: &str| format!("[hooks.state.\"{key}\"]\ntrusted_hash = \"sha256:1\"\n\n");
    let in_project = |place| entry(&format!("{}:{place}", hooks.display()));
    let theirs = [
        "# Mine\n",
        &entry("lint@team:hooks/hooks.json:stop:0:0"),
        &in_project("pre_tool_use:0:0"),
    ]
    .concat();
    let ours = entry("intent-review@intent-review:hooks/hooks.json:stop:0:0")
        + &in_project("pre_tool_use:1:0");
    let config = rig.write(rig.home.join(".codex/config.toml"), format!("{theirs}{ours}"));
    rig.ok(&["remove", "--purge"]);
    assert_eq!(rig.read(config), theirs);
}

#[test]
fn a_purge_of_one_project_leaves_the_others_and_no_purge_runs_in_an_agents_shell() {
    let rig = Rig::new();
    let other = rig.folder("other");
    rig.session("s").say("Hello");
    rig.agent("elsewhere").at(&other).say("Hello");
    let output = rig.command(&["remove", "--purge", "-y"]).env("GEMINI_CLI", "1").output().unwrap();
    assert!(has(&String::from_utf8_lossy(&output.stderr), "does not run inside an agent"));
    assert!(rig.state().exists());
    rig.ok(&["remove", "--purge", "--scope", "project"]);
    assert!(!rig.state().exists() && other.join(".intent-review").exists());
    assert!(rig.data.join("user-key").exists());
}

#[test]
fn purging_one_worktree_leaves_the_rules_that_the_others_share() {
    let rig = Rig::repository("echo a > a.txt");
    rig.git(&["worktree", "add", "-q", "../second"]);
    let in_second =
        |words: &[&str]| stdout(rig.command(words).current_dir(rig.home.join("second")));
    in_second(&["constraint", "add", "Never push", "--local", "--rule", &no_push().to_string()]);
    assert!(has(&in_second(&["remove", "--purge", "--scope", "project"]), "other worktrees share"));
    assert!(!rig.home.join("second/.intent-review").exists());
    rig.session("s").shell("git push").denies(BREAKS);
}
