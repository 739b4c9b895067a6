//! What is left to judge once the user has allowed a part of a call.

use crate::support::{MemoryDisk, ROOT, call, effects, paths, rule, site};
use intent_review_rules::{Action, Leave, NoDisk, Passed, Rule, analyse};
use intent_review_tree::MoveKind;
use serde_json::json;

fn leave(commands: &[&str], paths: &[&str]) -> Leave {
    let owned = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect::<Vec<_>>();
    Leave { commands: owned(commands), paths: owned(paths).into() }
}

/// Asserts that the rule stops every script, and that the leave lets only those of `passes` through.
#[track_caller]
#[allow(clippy::unwrap_used)]
fn assert_lets_through(rule: &Rule, leave: &Leave, passes: &[&str], stops: &[&str]) {
    let disk = MemoryDisk::with_files(&["docs/a.md", "src/a.py"])
        .status(&["?? .env", "?? a.pem"])
        .branch(ROOT, "main");
    for script in passes.iter().chain(stops) {
        let (call, site) = (call(Action::Shell(script)), site(&disk));
        let whole = analyse(&call, &site).unwrap();
        let judged = |effects| rule.judge(&call, effects, &site, Passed::default()).is_some();
        let rest = whole.without(leave, &site);
        assert_eq!((judged(&whole), judged(&rest)), (true, stops.contains(script)), "{script}");
    }
}

#[test]
fn leave_to_commit_covers_staging_and_nothing_else() {
    assert_lets_through(
        &rule(json!({"kind": "read-only"})),
        &leave(&["git commit"], &[]),
        &["git add -A && git commit -m x", "git commit -m \"$(cat <<'EOF'\nFix\nEOF\n)\""],
        &["git push", "rm a", "git commit -m x && git push", "git commit -m \"$(rm a)\""],
    );
}

#[test]
fn leave_for_a_command_covers_what_it_does_and_what_it_starts() {
    assert_lets_through(
        &rule(json!({"kind": "read-only"})),
        &leave(&["npm install", "uv run"], &[]),
        &["npm i zod", "uv run black .", "uv run report.py > report.txt"],
        &["pip install rich", "npm i zod; touch a", "uv run report.py | tee report.txt"],
    );
}

#[test]
fn leave_for_a_narrower_command_leaves_the_rest_forbidden() {
    let (passes, stops) = (["git push origin main"], ["git push", "git push upstream main"]);
    for json in [
        json!({"kind": "command", "commands": ["git push"]}),
        json!({"kind": "branch", "protected": ["main"]}),
        json!({"kind": "require-before", "commands": ["git push"], "first": "pytest"}),
    ] {
        assert_lets_through(&rule(json), &leave(&passes, &[]), &passes, &stops);
    }
}

#[test]
fn leave_for_a_path_covers_only_what_lies_within_it() {
    assert_lets_through(
        &paths("protect-path", &["docs/", "src/", "~/.zshrc"]),
        &leave(&[], &["docs/a.md", "~/.zshrc"]),
        &["echo x >> docs/a.md", "rm docs/a.md", "echo x >> ~/.zshrc"],
        &["rm -r docs", "touch docs/a.md docs/b.md", "mv docs/a.md src/", "rm docs/$NAME"],
    );
}

#[test]
fn leave_for_a_path_lets_that_file_be_committed() {
    assert_lets_through(
        &rule(json!({"kind": "protect-path", "paths": [".env", "*.pem"], "on": ["commit"]})),
        &leave(&[], &["a.pem"]),
        &["git add a.pem && git commit -m x"],
        &["git add -A && git commit -m x"],
    );
}

#[test]
fn a_command_that_may_run_still_has_its_message_judged() {
    let (script, site) = ("git commit -m WIP", site(&NoDisk));
    let rest = effects(script).without_running(&["git commit".to_owned()]);
    let stops = |json| {
        rule(json).judge(&call(Action::Shell(script)), &rest, &site, Passed::default()).is_some()
    };
    assert!(!stops(json!({"kind": "read-only"})));
    assert!(stops(json!({"kind": "content", "pattern": "WIP"})));
}

#[test]
fn a_leave_says_what_it_covers_afterwards() {
    let some = leave(&["git commit", "npm version"], &["docs/a.md", "src/"]);
    assert!(some.covers_line("git commit --amend") && !some.covers_line("git push"));
    assert!(some.covers_work_of(&effects("git commit")) && !some.covers_work_of(&effects("make")));
    assert!(some.covers_move_in(MoveKind::Commit, &effects("npm version patch")));
    let with_script = effects("git commit && ./release");
    assert!(some.covers_move_in(MoveKind::Commit, &with_script));
    assert!(
        !some.covers_move_in(MoveKind::Push, &with_script) && !some.covers_work_of(&with_script)
    );
    assert_eq!(some.sample_files(&site(&NoDisk)), ["docs/a.md"]);
    assert!(Leave::default().covers_line("git push"));
}

#[test]
fn a_leave_that_could_allow_nothing_is_refused() {
    assert!(leave(&["git push"], &["docs/"]).check().is_ok());
    for faulty in [leave(&["$ git push"], &[]), leave(&["git *"], &[]), leave(&[], &["../a"])] {
        assert!(faulty.check().is_err(), "{faulty:?}");
    }
}
