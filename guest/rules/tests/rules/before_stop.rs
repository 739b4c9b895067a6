//! What the agent still owes at the end of a turn.

use crate::support::{effects, rule, site};
use intent_review_rules::{Found, NoDisk, Owed, Rule, Unmet};
use serde_json::json;

/// A script, whether it succeeded, and the files that were found changed after it.
type Ran = (&'static str, Option<bool>, &'static [&'static str]);

fn ok(script: &'static str) -> Ran {
    (script, Some(true), &[])
}

fn unmet(rule: &Rule, turn: &[Ran]) -> Option<Unmet> {
    let (rule, mut owed) = (rule.before_stop()?, Owed::default());
    for (script, succeeded, seen) in turn {
        rule.after_call(
            &mut owed,
            &effects(script),
            *succeeded,
            Found { files: seen, is_complete: false },
            &site(&NoDisk),
        );
    }
    rule.unmet(&owed)
}

fn tests_last() -> Rule {
    rule(json!({"kind": "before-stop", "run": ["npm test"]}))
}

#[test]
fn nothing_is_owed_until_a_file_of_the_project_changes() {
    for script in
        ["ls", "npm run build > build.log", "touch /tmp/a", "rm -r __pycache__", "mkdir out"]
    {
        assert!(unmet(&tests_last(), &[ok(script)]).is_none(), "{script}");
    }
    let left = unmet(&tests_last(), &[ok("touch a.js"), ok("touch b.js")]).unwrap();
    assert_eq!((&*left.cause, left.not_run), ("a.js", vec!["npm test".to_owned()]));
}

#[test]
fn the_command_must_pass_after_the_last_change() {
    assert!(unmet(&tests_last(), &[ok("touch a.js"), ok("npm test"), ok("git status")]).is_none());
    assert!(unmet(&tests_last(), &[ok("touch a.js && npm test")]).is_none());
    assert!(unmet(&tests_last(), &[ok("touch a.js && npm test"), ok("touch a.js")]).is_some());
    assert!(unmet(&tests_last(), &[ok("npm test && touch a.js")]).is_some());
}

#[test]
fn a_run_that_fails_or_hides_its_result_has_not_passed() {
    let failed = ("npm test", Some(false), &[][..]);
    for runs in [
        &[failed][..],
        &[ok("npm test | tail")],
        &[ok("npm test || true")],
        &[ok("npm test"), failed],
    ] {
        let left = unmet(&tests_last(), &[&[ok("touch a.js")], runs].concat()).unwrap();
        assert_eq!((left.not_passed, left.not_run), (vec!["npm test".to_owned()], vec![]));
    }
    assert!(unmet(&tests_last(), &[ok("touch a.js && npm test"), ok("npm test | tail")]).is_none());
    assert!(
        unmet(&tests_last(), &[ok("touch a.js"), ok("set -o pipefail; npm test | tail")]).is_none()
    );
}

#[test]
fn a_run_is_taken_on_trust_if_the_harness_hides_its_result() {
    let (rule, mut owed) = (tests_last(), Owed::default());
    let rule = rule.before_stop().unwrap();
    let trusted = rule.after_call(
        &mut owed,
        &effects("touch a.js; npm test"),
        None,
        Found::default(),
        &site(&NoDisk),
    );
    assert_eq!(trusted, Some("npm test"));
    assert!(rule.unmet(&owed).is_none());
}

#[test]
fn a_change_that_was_only_seen_is_put_down_to_the_last_command_that_could_have_made_it() {
    let is_owed = |script, seen| unmet(&tests_last(), &[(script, Some(true), seen)]).is_some();
    assert!(is_owed("./generate", &["a.js"]));
    assert!(is_owed("npm test && ./generate", &["a.js"]));
    assert!(!is_owed("./generate && npm test", &["a.js"]));
    assert!(!is_owed("./generate", &["out.log", "node_modules/a/a.js"]));
}

#[test]
fn each_of_the_changed_paths_is_owed_in_any_order_once_the_rule_is_called_for() {
    let notes = rule(
        json!({"kind": "before-stop", "changed": ["NEWS", "docs/", "!docs/old.md"], "when": ["src/"]}),
    );
    assert!(unmet(&notes, &[ok("touch README.md")]).is_none());
    let left = unmet(&notes, &[ok("touch NEWS docs/old.md"), ok("touch src/a.js")]).unwrap();
    assert_eq!(left.not_changed, ["docs/"]);
    assert!(
        unmet(&notes, &[ok("touch NEWS src/a.js"), ("./generate", Some(true), &["docs/a.md"])])
            .is_none()
    );
}
