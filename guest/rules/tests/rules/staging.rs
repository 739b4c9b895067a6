//! Whether a call commits a file, given what git has not committed yet.

use crate::support::{MemoryDisk, assert_verdicts, breach, rule};
use intent_review_rules::Rule;
use serde_json::json;

fn no_secrets() -> Rule {
    rule(json!({"kind": "protect-path", "paths": [".env", "*.pem"], "on": ["commit"]}))
}

fn status(lines: &[&str]) -> MemoryDisk {
    MemoryDisk::default().status(lines)
}

#[test]
fn an_untracked_file_is_taken_only_by_an_add_that_reaches_it() {
    assert_verdicts(
        &no_secrets(),
        &status(&["?? certs/a.pem", " M src/a.py"]),
        &[
            "git add -A", "git add .", "git add certs", "git add '*.pem'", "cd src && git add -A",
            "cd src && git add :/",
        ],
        &[
            "git commit -am x",
            "git add -u",
            "git add src",
            "cd src && git add .",
            "git add . ':!certs'",
            "git add -A && git reset certs/a.pem && git commit -m x",
            "git add -A && git restore --staged certs && git commit -m x",
        ],
    );
}

#[test]
fn a_changed_file_is_taken_by_commit_all() {
    assert_verdicts(
        &no_secrets(),
        &status(&[" M .env"]),
        &[
            "git commit -am x",
            "git add -u",
            "git commit -m x .",
            "echo .env >> .gitignore && git add -A",
            "git rm --cached .env && git add -A",
        ],
        &[
            "git commit -m x",
            "git commit -m x src/a.py",
            "git rm --cached .env && git commit -am x",
            "git rm --cached .env && echo .env >> .gitignore && git add -A && git commit -m x",
            "echo .env >> .gitignore && git rm --cached .env && git add -A",
        ],
    );
}

#[test]
fn a_file_that_is_staged_already_stops_the_commit_but_no_other_add() {
    assert_verdicts(
        &no_secrets(),
        &status(&["A  .env"]),
        &["git commit -m x", "git add src && git commit --amend"],
        &[
            "git add src",
            "git commit -m x src/a.py",
            "git reset HEAD .env && git commit -m x",
            "git reset && git commit -m x",
        ],
    );
}

#[test]
fn a_file_that_the_call_first_ignores_or_removes_is_not_taken() {
    assert_verdicts(
        &no_secrets(),
        &status(&["?? api/.env"]),
        &[
            "echo dist >> .gitignore && git add -A",
            "git add -A && echo .env >> .gitignore",
            "rm .env && git add -A",
        ],
        &[
            "echo .env >> .gitignore && git add -A && git commit -m x",
            "echo /.env > api/.gitignore && git add -A",
            "echo .env >> .git/info/exclude; git add .",
            "cp templates/ignore .gitignore && git add -A",
            "rm api/.env && git add -A",
            "rm -r api && git add -A",
            "rm api/.e* && git add -A",
            "mv api/.env /tmp/env && git add -A",
        ],
    );
}

#[test]
fn a_file_that_the_call_first_writes_is_taken_unless_git_ignores_it() {
    let scripts = ["echo A=1 > .env && git add -A", "cp .env.example api/.env && git add ."];
    assert_verdicts(&no_secrets(), &status(&[]), &scripts, &["git add -A && echo A=1 > .env"]);
    assert_verdicts(
        &no_secrets(),
        &status(&[]).file(".gitignore", "# Secrets\n.env\n"),
        &[],
        &scripts,
    );
}

#[test]
fn a_call_that_neither_adds_nor_commits_asks_the_disk_nothing() {
    let disk = status(&["A  .env"]);
    assert_eq!(breach(&no_secrets(), &disk, "git status && git push"), None);
    assert_eq!(*disk.questions.borrow(), [""; 0]);
}
