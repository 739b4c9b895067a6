//! Verdicts that depend on the branch that is checked out.

use crate::support::{MemoryDisk, ROOT, assert_verdicts, breach, rule};
use intent_review_rules::Rule;
use serde_json::json;

fn on(branch: &str) -> MemoryDisk {
    MemoryDisk::with_files(&["Makefile", "api/a.py"]).branch(ROOT, branch)
}

fn protect_main() -> Rule {
    rule(json!({"kind": "branch", "protected": ["main", "release/*"]}))
}

#[test]
fn a_command_that_names_no_branch_acts_on_the_current_one() {
    let scripts = [
        "git commit -am fix",
        "cd api && git commit --amend",
        "git push",
        "git push -u origin HEAD",
        "git push origin $(git rev-parse --abbrev-ref HEAD)",
        "git merge other",
        "git revert HEAD",
        "git checkout Makefile && git commit -m x",
        "git switch -c tmp && git switch - && git push",
    ];
    assert_verdicts(&protect_main(), &on("main"), &scripts, &[]);
    assert_verdicts(&protect_main(), &on("release/2/fix"), &scripts, &[]);
    assert_verdicts(&protect_main(), &on("fix/main"), &[], &scripts);
}

#[test]
fn a_protected_branch_can_be_updated_and_left() {
    let passes = [
        "git pull --rebase",
        "git merge --ff-only origin/main",
        "git merge @{u}",
        "git push --tags",
        "git push origin fix",
        "git add -A && git stash",
        "git commit --dry-run",
        "git checkout -b fix && git commit -m x && git push -u origin HEAD",
        "git checkout fix 2>/dev/null || git checkout -b fix; git commit -m x",
        "git checkout \"$BRANCH\" && git commit -m x",
        "git checkout - && git commit -m x",
        "git branch -m fix && git commit -m x",
        "gh pr checkout 7 && git push",
    ];
    assert_verdicts(&protect_main(), &on("main"), &["git branch fix && git commit -m x"], &passes);
}

#[test]
fn each_working_tree_has_its_own_branch_and_other_repositories_do_not_count() {
    let disk = on("main")
        .file(".worktrees/fix/a", "")
        .worktree(".worktrees/fix")
        .branch(".worktrees/fix", "fix")
        .file("/tmp/demo/a", "")
        .branch("/tmp/demo", "main");
    assert_verdicts(
        &protect_main(),
        &disk,
        &[
            "git -C .worktrees/fix switch -c other && git commit -m x",
            "git worktree add -b new ../new && git commit -m x",
        ],
        &[
            "cd .worktrees/fix && git commit -m x",
            "git -C .worktrees/fix push",
            "cd /tmp/demo && git commit -m x",
        ],
    );
}

#[test]
fn checking_out_the_current_branch_or_a_file_is_staying() {
    assert_verdicts(
        &rule(json!({"kind": "branch", "stay": true})),
        &on("fix"),
        &["git checkout main", "git rebase main other"],
        &[
            "git checkout fix", "git switch fix", "git checkout Makefile", "git checkout api",
            "git rebase main fix",
        ],
    );
}

#[test]
fn a_branch_goes_before_a_file_of_the_same_name() {
    let disk = on("main").file(".git/refs/heads/api", "").file(".git/refs/heads/fix/node.js", "");
    let passes = ["git checkout api && git commit -m x", "git checkout fix/node.js && git push"];
    assert_verdicts(&protect_main(), &disk, &[], &passes);
}

#[test]
fn a_call_that_leaves_branches_alone_asks_the_disk_nothing() {
    let disk = on("main");
    assert_eq!(breach(&protect_main(), &disk, "git status && git add -A && git log"), None);
    assert_eq!(*disk.questions.borrow(), [""; 0]);
}
