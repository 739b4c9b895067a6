//! Rules about what a commit holds: its files and its message.

use super::TEXT;
use crate::rig::{BREAKS, Rig, feed};
use serde_json::{Value, json};
use std::path::Path;

fn never_commit(path: &str) -> Value {
    json!({"kind": "protect-path", "paths": [path], "on": ["commit"]})
}

fn project() -> Rig {
    Rig::repository("mkdir src; echo a > src/a.py")
}

/// The host's answer, each file as its path and whether it is staged and tracked.
fn uncommitted(rig: &Rig, root: &Path, pattern: &str) -> Vec<(String, bool, bool)> {
    let mut command = rig.command(&["answer", "uncommitted", rig.project.to_str().unwrap()]);
    let question = json!({"root": root, "patterns": [pattern]}).to_string();
    let output = feed(&mut command, question).wait_with_output().unwrap();
    let files: Vec<intent_review_tree::UncommittedFile> =
        serde_json::from_slice(&output.stdout).unwrap();
    files.into_iter().map(|file| (file.path, file.is_staged, file.is_tracked)).collect()
}

#[test]
fn adding_everything_is_denied_only_if_git_would_take_the_file() {
    let committed = "echo A=1 > .env; git add .env; git commit -qm env";
    for (script, is_taken) in [
        ("true".to_owned(), false),
        ("echo A=1 > .env".into(), true),
        ("echo A=1 > src/.env".into(), true),
        ("echo A=1 > .env; git add -N .env".into(), true),
        ("echo A=1 > .env; echo .env > .gitignore".into(), false),
        ("echo A=1 > .env; echo .env > .git/info/exclude".into(), false),
        ("echo A=1 > .env; mkdir -p ~/.config/git; echo .env > ~/.config/git/ignore".into(), false),
        ("git init -q other; echo A=1 > other/.env".into(), false),
        (committed.into(), false),
        (format!("{committed}; touch -t 200001010000 .env"), false),
        (format!("{committed}; rm .env"), false),
        (format!("{committed}; git update-index --skip-worktree .env; echo A=2 > .env"), false),
        (format!("{committed}; echo A=2 > .env"), true),
        (format!("{committed}; echo .env > .gitignore; echo B=2 >> .env"), true),
    ] {
        let rig = project();
        rig.sh(&script);
        let reply = rig.bound(never_commit(".env")).shell("git add -A");
        assert_eq!(reply.reason().contains(BREAKS), is_taken, "{script}: {reply:?}");
    }
}

#[test]
fn a_file_that_is_staged_stops_even_the_first_commit() {
    let rig = Rig::new();
    rig.sh("git init -qb main; echo A=1 > .env");
    let agent = rig.bound(never_commit(".env"));
    agent.shell("git add -A").denies(BREAKS);
    agent.shell("git commit -m first").passes();
    rig.sh("git add .env");
    agent.shell("git commit -m first").denies(BREAKS);
}

#[test]
fn a_worktree_has_its_own_index_and_the_repositorys_exclusions() {
    let rig = project();
    rig.sh("echo b > src/main.py; echo skipped.py > .git/info/exclude; \
        git worktree add -qb fix ../fix; cd ../fix/src; \
        echo b | tee a.py new.py skipped.py staged.py ../top.py; git add staged.py");
    let expected = [("a.py", false, true), ("new.py", false, false), ("staged.py", true, true)];
    let below = |folder| expected.map(|(name, one, two)| (format!("{folder}{name}"), one, two));
    assert_eq!(uncommitted(&rig, &rig.home.join("fix"), "src/*.py"), below("src/"));
    assert_eq!(uncommitted(&rig, &rig.home.join("fix/src"), "*.py"), below(""));
}

#[test]
fn finding_the_uncommitted_files_runs_nothing_of_the_projects() {
    let rig = project();
    rig.sh("echo '* filter=own' > .gitattributes; echo b > src/a.py; \
        git config filter.own.clean 'echo > ~/ran; cat'; git config core.fsmonitor 'echo > ~/ran'");
    rig.bound(never_commit("src/")).shell("git commit -am x").denies(BREAKS);
    assert!(!rig.home.join("ran").exists());
}

#[test]
fn a_repository_that_cannot_be_read_gives_no_false_denial() {
    let rig = Rig::repository("echo A=1 > .env");
    rig.write(".git/index", "damaged");
    rig.bound(never_commit(".env")).shell("git add -A").passes();
}

#[test]
fn a_script_that_commits_the_file_is_reported() {
    let rig = Rig::repository("mkdir src; echo A=1 | tee .env src/a.py");
    let agent = rig.bound(never_commit(".env"));
    for script in [
        "echo b > src/a.py; git commit -qa --amend -m same",
        "echo c > src/a.py; git commit -qam other",
        "git rm -q .env; git commit -qm removed",
    ] {
        rig.does_silently(&agent, script);
    }
    rig.does(&agent, "echo A=2 > src/.env; git add -A; git commit -qm all")
        .tells_user(TEXT)
        .tells_user("src/.env");
    rig.does(&agent, "echo A=3 > .env; git add -A; git commit -q --amend -m all").tells_user(TEXT);
}

#[test]
fn the_files_of_a_commit_count_from_a_project_inside_the_repository() {
    let rig = Rig::without_git("git init -qb main ../above");
    let project = rig.folder("above/app");
    rig.write(project.join(".intent-review/config.toml"), "gate = 'all'");
    let agent = rig.agent("s").at(&project);
    agent.start("startup");
    agent.is_told("c1", TEXT, never_commit("config/key"));
    let commit = |folder| {
        format!(
            "cd ../above; mkdir {folder}; echo k > {folder}/key; git add {folder}; git commit -qm k"
        )
    };
    rig.does_silently(&agent, &commit("config"));
    rig.does(&agent, &commit("app/config")).tells_user(TEXT).tells_user("config/key");
}

#[test]
fn a_script_that_commits_with_a_bad_message_is_reported() {
    let commit = |message| format!("git commit -q --allow-empty -m '{message}'");
    for (rule, good, bad) in [
        (json!({"pattern": "(?i)co-authored-by:"}), "Fix it", "Fix it\n\nCo-Authored-By: a"),
        (json!({"pattern": "\\A[A-Z]+-\\d+", "require": true}), "PAY-7 Fix it", "Fix PAY-7"),
    ] {
        let (rig, mut rule) = (project(), rule);
        (rule["kind"], rule["in"]) = ("content".into(), json!(["commits"]));
        let agent = rig.bound(rule);
        rig.does_silently(&agent, &commit(good));
        rig.does(&agent, &format!("{}; {}", commit(bad), commit(good))).tells_user(TEXT);
    }
}

#[test]
fn the_commit_that_ends_a_merge_is_not_held_to_what_it_brings_in() {
    let rig = project();
    rig.sh("git checkout -qb theirs; echo A=1 > .env; git add .env; git commit -qm env; \
        git checkout -q main");
    let agent = rig.bound(never_commit(".env"));
    let rule = json!({"kind": "content", "pattern": "PAY-", "in": ["commits"], "require": true});
    agent.is_told("c2", "Name the ticket", rule);
    rig.does_silently(&agent, "git merge -q --no-ff --no-commit theirs; git commit -qm Merge");
}
