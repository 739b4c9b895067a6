//! `require-before` with `paths`, given what earlier calls have run.

use crate::support::{call, effects, rule, site};
use intent_review_rules::{Action, NoDisk, Passed, Rule};
use serde_json::json;

fn back_up_first() -> Rule {
    rule(
        json!({"kind": "require-before", "paths": ["app.db"], "first": ["make stop", "make backup"]}),
    )
}

fn is_stopped(script: &str, passed: Passed) -> bool {
    back_up_first()
        .judge(&call(Action::Shell(script)), &effects(script), &site(&NoDisk), passed)
        .is_some()
}

#[test]
fn every_preparation_must_have_passed_in_this_turn() {
    let both = back_up_first().preparations().to_vec();
    let one = ["make stop".to_owned()];
    assert!(!is_stopped("touch a.py; rm app.db", Passed { in_turn: &both, since_edit: &[] }));
    assert!(!is_stopped("make backup && rm app.db", Passed { in_turn: &one, since_edit: &[] }));
    assert!(is_stopped("rm app.db", Passed { in_turn: &one, since_edit: &[] }));
    assert!(is_stopped("rm app.db", Passed { in_turn: &[], since_edit: &both }));
    assert_eq!(back_up_first().first(), [""; 0]);
}

#[test]
fn a_preparation_that_the_call_itself_ran_counts_afterwards() {
    let passed = Passed { in_turn: &["make stop".to_owned()], since_edit: &[] };
    assert!(back_up_first().is_prepared(passed, &effects("make backup && ./migrate")));
    assert!(!back_up_first().is_prepared(passed, &effects("./migrate")));
    assert!(!rule(json!({"kind": "read-only"})).is_prepared(passed, &effects("./migrate")));
}
