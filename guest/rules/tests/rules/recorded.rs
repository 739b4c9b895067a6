//! The second judgement of the commits, pushes and changes of branch that git has recorded.

use crate::support::{effects, rule, site};
use intent_review_rules::NoDisk;
use intent_review_tree::MoveKind::{Amend, Checkout, CherryPick, ForcePush, Merge, Pull, Push};
use intent_review_tree::{Commit, Elsewhere, Move, MoveKind};
use serde_json::{Value, json};

pub fn moved(kind: MoveKind, branch: &str, other: &str) -> Move {
    let (branch, other) = (branch.to_owned(), other.to_owned());
    Move {
        kind,
        branch,
        other,
        elsewhere: Elsewhere::default(),
        is_new_branch: false,
        commit: None,
    }
}

pub fn commit(message: &str, file: &str, is_merge: bool) -> Move {
    let commit = Commit { message: message.to_owned(), is_merge, files: vec![file.to_owned()] };
    Move { commit: Some(commit), ..moved(MoveKind::Commit, "main", "") }
}

/// The command that is blamed for a move during `script`, if the move breaks the rule.
fn blamed(json: &Value, script: &str, moved: &Move) -> Option<String> {
    Some(rule(json.clone()).judge_move(moved, &effects(script), &site(&NoDisk))?.command)
}

#[track_caller]
fn assert_breaks(json: &Value, breaking: &[Move], innocent: &[Move]) {
    for (moves, breaks) in [(breaking, true), (innocent, false)] {
        for moved in moves {
            assert_eq!(blamed(json, "./release", moved).is_some(), breaks, "{json}: {moved:?}");
        }
    }
}

#[test]
fn a_protected_branch_may_only_be_brought_up_to_date() {
    assert_breaks(
        &json!({"kind": "branch", "protected": ["main"]}),
        &[
            moved(Amend, "main", ""),
            moved(CherryPick, "main", ""),
            moved(Merge, "main", "fix"),
            moved(ForcePush, "main", "origin"),
        ],
        &[
            moved(Pull, "main", ""),
            moved(Merge, "main", "origin/main"),
            moved(Checkout, "main", ""),
            moved(Push, "fix", "origin"),
            moved(Amend, "", ""),
        ],
    );
    assert_breaks(
        &json!({"kind": "branch", "protected": ["main"], "on": ["push"]}),
        &[moved(Push, "main", "origin")],
        &[commit("Fix", "a", false)],
    );
}

#[test]
fn any_checkout_leaves_the_branch_but_only_a_new_branch_has_its_name_judged() {
    let new = |name| Move { is_new_branch: true, ..moved(Checkout, name, "") };
    assert_breaks(
        &json!({"kind": "branch", "stay": true}),
        &[moved(Checkout, "a", "")],
        &[moved(Pull, "a", "")],
    );
    assert_breaks(
        &json!({"kind": "branch", "name": "^fix/"}),
        &[new("wip")],
        &[new("fix/a"), moved(Checkout, "wip", "")],
    );
}

#[test]
fn a_commit_is_judged_by_its_files() {
    assert_breaks(
        &json!({"kind": "protect-path", "paths": [".env"], "on": ["commit"]}),
        &[commit("Fix", "api/.env", false)],
        &[commit("Fix", "a.py", false), commit("Merge", ".env", true)],
    );
    assert_breaks(
        &json!({"kind": "protect-path", "paths": [".env"]}),
        &[],
        &[commit("Fix", ".env", false)],
    );
}

#[test]
fn a_commit_is_judged_by_its_message() {
    assert_breaks(
        &json!({"kind": "content", "pattern": r"\APAY-\d+", "in": ["commits"], "require": true}),
        &[commit("Fix\n\nPAY-7", "a", false)],
        &[
            commit("PAY-7 Fix", "a", false),
            commit("Merge fix", "a", true),
            commit("fixup! PAY-7 Fix", "a", false),
        ],
    );
    let wip = [commit("WIP", "a", false)];
    assert_breaks(
        &json!({"kind": "content", "pattern": "WIP"}),
        &wip,
        &[commit("Fix", "a", false)],
    );
    assert_breaks(&json!({"kind": "content", "pattern": "WIP", "in": ["files"]}), &[], &wip);
}

#[test]
fn a_command_rule_judges_only_the_moves_that_the_call_did_not_show() {
    let no_force =
        json!({"kind": "command", "commands": ["git push -f"], "unless": ["npm run release"]});
    let forced = moved(ForcePush, "main", "origin");
    assert_eq!(blamed(&no_force, "./release", &forced).unwrap(), "git push --force origin main");
    assert_eq!(blamed(&no_force, "./release", &moved(Push, "main", "origin")), None);
    assert_eq!(blamed(&no_force, "git push --force-with-lease", &forced), None);
    assert_eq!(blamed(&no_force, "npm run release", &forced), None);
}
