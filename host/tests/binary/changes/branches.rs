//! Rules about branches, which depend on what is checked out.

use super::TEXT;
use crate::rig::{BREAKS, Rig};
use serde_json::{Value, json};

const COMMIT: &str = "git commit -q --allow-empty -m x";

fn protect_main() -> Value {
    json!({"kind": "branch", "protected": ["main", "release/*"]})
}

fn project() -> Rig {
    Rig::repository("mkdir src; echo a > src/a.py")
}

#[test]
fn a_plain_push_is_denied_only_while_a_protected_branch_is_checked_out() {
    let rig = project();
    let agent = rig.bound(protect_main());
    agent.shell("git push").denies(BREAKS);
    agent.shell("cd src && git push").denies(BREAKS);
    rig.sh("git checkout -qb release/1; git pack-refs --all");
    agent.shell("git push").denies(BREAKS);
    for script in ["git checkout -qb fix/main", "git checkout -q --detach main"] {
        rig.sh(script);
        agent.shell("git push").passes();
    }
}

#[test]
fn each_worktree_has_its_own_branch() {
    let rig = project();
    rig.sh("git worktree add -qb fix ../fix; git worktree add -qb release/1 ../release");
    let agent = rig.bound(protect_main());
    agent.shell("git -C ../fix push").passes();
    agent.shell("git -C ../release push").denies(BREAKS);
    let agent = agent.at(&rig.home.join("fix/src"));
    agent.shell("git push").passes();
    agent.at(&rig.home.join("release")).shell("git push").denies(BREAKS);
}

#[test]
fn a_branch_with_no_commit_yet_is_protected() {
    let rig = Rig::new();
    rig.sh("git init -qb main");
    let agent = rig.bound(protect_main());
    agent.shell("git commit -m first").denies(BREAKS);
    rig.does(&agent, COMMIT).tells_user(TEXT);
}

#[test]
fn the_users_check_knows_the_branch() {
    let rig = project();
    rig.bound(protect_main());
    let passes = || rig.command(&["check", "git push"]).output().unwrap().status.success();
    assert!(!passes());
    rig.sh("git checkout -qb fix");
    assert!(passes());
}

#[test]
fn a_script_that_commits_on_a_protected_branch_is_reported() {
    let rig = project();
    let agent = rig.bound(protect_main());
    rig.does_silently(&agent, &format!("git checkout -qb fix; {COMMIT}; git checkout -q main"));
    rig.does(&agent, &format!("{COMMIT}; git checkout -q fix")).tells_user(TEXT).tells_user("main");
}

#[test]
fn a_script_that_makes_a_badly_named_branch_is_reported() {
    let rig = project();
    rig.sh("git clone -q --bare . ../remote; git -C ../remote branch theirs; \
        git remote add origin ../remote; git fetch -q origin; git branch old");
    let agent = rig.bound(json!({"kind": "branch", "name": "^(feat|fix)/"}));
    for script in ["git checkout -qb fix/login", "git checkout -q old", "git checkout -q theirs"] {
        rig.does_silently(&agent, script);
    }
    rig.sh("git branch users");
    rig.does_silently(&agent, "git checkout -q users");
    rig.does(&agent, "git switch -qc wip").tells_user(TEXT).tells_user("wip");
    rig.does(&agent, "git checkout -qb login fix/login").tells_user(TEXT).tells_user("login");
}
