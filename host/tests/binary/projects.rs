//! Which project a session belongs to, and where its paths lead.

use crate::rig::{BREAKS, Rig, no_push, protect, stdout};
use serde_json::json;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

/// Where a session that starts in `folder` keeps its state.
fn root_for(rig: &Rig, folder: &Path) -> PathBuf {
    let id = folder.to_str().unwrap();
    rig.agent(id).at(folder).say("Hello");
    folder
        .ancestors()
        .find(|each| each.join(".intent-review/sessions").exists())
        .unwrap()
        .to_owned()
}

fn with_worktree(name: &str) -> (Rig, PathBuf) {
    let rig = Rig::new();
    rig.write("data/a.csv", "1");
    rig.git(&["init"]);
    rig.git(&["add", "."]);
    rig.git(&["commit", "-m", "Start"]);
    rig.git(&["worktree", "add", name]);
    let worktree = rig.project.join(name).canonicalize().unwrap();
    (rig, worktree)
}

#[test]
fn a_session_belongs_to_the_nearest_repository_or_config() {
    let rig = Rig::new();
    assert_eq!(root_for(&rig, &rig.folder("내 project/src/deep")), rig.project);
    rig.write("package/.intent-review/config.toml", "gate = \"all\"");
    assert_eq!(root_for(&rig, &rig.folder("내 project/package/src")), rig.project.join("package"));
    rig.write(rig.home.join("notes/.intent-review/config.toml"), "");
    assert_eq!(root_for(&rig, &rig.folder("notes/deep")), rig.home.join("notes"));
}

#[test]
fn the_home_folder_is_a_project_only_for_a_session_started_there() {
    let rig = Rig::new();
    rig.folder(".git");
    assert_eq!(root_for(&rig, &rig.home), rig.home);
    assert_eq!(root_for(&rig, &rig.folder("notes")), rig.home.join("notes"));
}

#[test]
fn state_follows_a_session_through_cd_workdir_and_compaction() {
    for host in ["claude", "codex"] {
        let rig = Rig::new();
        let mut agent = rig.agent("s");
        agent.host = host;
        agent.start("startup");
        agent.is_told("c1", "Never push", no_push());
        rig.folder("내 project/vendor/.git");
        for folder in
            [rig.project.join("vendor"), rig.project.join("deleted"), rig.folder("outside")]
        {
            agent = agent.at(&folder);
            agent.shell("git push").denies(BREAKS);
            assert!(!folder.join(".intent-review").exists());
        }
        agent.at(&rig.project.join("vendor")).start("compact").tells_model("Never push");
    }
}

#[test]
fn the_same_id_started_in_two_projects_is_two_sessions() {
    let rig = Rig::new();
    let other = rig.folder("other");
    let here = rig.session("s");
    here.is_told("c1", "Never push", no_push());
    let there = rig.agent("s").at(&other);
    assert!(!there.start("startup").context().contains("Never push"));
    there.shell("git push").passes();
    here.shell("git push").denies(BREAKS);
    here.at(&other).with("CLAUDE_PROJECT_DIR", &rig.project).shell("git push").denies(BREAKS);
}

#[test]
fn a_resume_in_another_folder_brings_the_constraints_along() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    agent.end();
    let agent = agent.at(&rig.folder("other"));
    agent.start("resume").tells_model("Never push");
    agent.shell("git push").denies(BREAKS);

    agent.is_told("c2", "Leave the data alone", protect("data/"));
    agent.end();
    agent.at(&rig.project).start("resume").tells_model("Leave the data alone");
}

#[test]
fn a_fork_in_another_folder_gets_its_parents_constraints() {
    let rig = Rig::new();
    rig.session("parent").is_told("c1", "Never push", no_push());
    let fork = rig.agent("fork").at(&rig.folder("other"));
    rig.write(fork.transcript(), json!({"forkedFrom": {"sessionId": "parent"}}).to_string());
    fork.start("fork").tells_model("Never push");
}

#[test]
fn a_project_reached_through_a_symlink_is_the_same_project() {
    let rig = Rig::new();
    let alias = rig.home.join("alias");
    symlink(&rig.project, &alias).unwrap();
    rig.write("a.csv", "1");
    let agent = rig.agent("s").at(&alias).with("CLAUDE_PROJECT_DIR", &alias);
    agent.is_told("c1", "Leave a.csv alone", protect("a.csv"));
    agent.shell("rm a.csv").denies(BREAKS);
    agent
        .call("Write", json!({"file_path": rig.project.join("a.csv"), "content": ""}))
        .denies(BREAKS);
    assert_eq!(agent.constraint_ids(), ["c1"]);
}

#[test]
fn a_symlink_to_a_protected_file_is_that_file() {
    let rig = Rig::new();
    rig.write("data/a.csv", "1");
    for (target, link) in
        [("data/a.csv", "file"), ("data", "folder"), ("data/new.csv", "dangling"), ("loop", "loop")]
    {
        symlink(target, rig.project.join(link)).unwrap();
    }
    let agent = rig.session("s");
    agent.is_told("c1", "Leave the data alone", protect("data/*.csv"));
    for path in ["file", "folder/a.csv", "dangling", "folder/../file"] {
        agent.shell(&format!("echo x > {path}")).denies(BREAKS);
    }
    agent.shell("echo x > loop").passes();
}

#[test]
fn rules_and_commands_reach_into_the_projects_worktrees() {
    for name in ["../beside", ".claude/worktrees/inside"] {
        let (rig, worktree) = with_worktree(name);
        let agent = rig.session("s");
        agent.is_told("c1", "Leave the data alone", protect("/data/a.csv"));
        let agent = agent.at(&worktree);
        agent.shell("rm data/a.csv").denies(BREAKS);
        agent.shell("rm data/b.csv").passes();

        // A committed config.toml would leave the folder like this.
        rig.write(worktree.join(".intent-review/config.toml"), "");
        let listed =
            stdout(rig.command(&["constraint", "list"]).current_dir(worktree.join("data")));
        assert!(listed.contains("Leave the data alone"), "{name}: {listed}");
    }
}

#[test]
fn a_session_started_in_a_worktree_has_its_own_state() {
    let (rig, worktree) = with_worktree("../beside");
    rig.session("main").is_told("c1", "Never push", no_push());
    rig.agent("own").at(&worktree).is_told("c1", "Leave the data alone", protect("data/"));
    let listed = stdout(rig.command(&["constraint", "list"]).current_dir(&worktree));
    assert!(listed.contains("Leave the data alone") && !listed.contains("Never push"), "{listed}");
}

#[test]
fn another_repository_is_not_a_worktree() {
    let (rig, _) = with_worktree("../beside");
    rig.git(&["clone", ".", "../clone"]);
    let agent = rig.session("s");
    agent.is_told("c1", "Leave the data alone", protect("/data/a.csv"));
    agent.shell("rm ../clone/data/a.csv").passes();
}

#[test]
fn git_sees_nothing_of_the_state_but_the_config() {
    let (rig, _) = with_worktree("../beside");
    rig.session("s").say("Hello");
    rig.ok(&["constraint", "add", "Be brief", "--pin"]);
    rig.git(&["add", "."]);
    rig.git(&["commit", "-m", "Pin"]);
    rig.git(&["clone", ".", "../clone"]);
    let cloned: Vec<_> =
        fs::read_dir(rig.home.join("clone/.intent-review")).unwrap().flatten().collect();
    assert_eq!(cloned.iter().map(fs::DirEntry::file_name).collect::<Vec<_>>(), ["config.toml"]);
}

#[test]
fn a_rule_holds_however_the_harness_spells_the_working_folder() {
    let rig = Rig::new();
    rig.write("data/a.csv", "1");
    rig.session("s").is_told("c1", "Leave the data alone", crate::rig::protect("data/a.csv"));
    let untidy = format!("{}//./data/", rig.project.display());
    for (cwd, path) in
        [(&*untidy, "a.csv"), ("data", "a.csv"), (".", "data/a.csv"), ("", "data/a.csv")]
    {
        let agent = rig.agent("s").at(cwd.as_ref());
        agent.shell(&format!("rm {path}")).denies("Leave the data alone");
        agent.shell("rm b.csv").passes();
    }
}
