//! Reading, storing and describing rules.

use crate::support::{breach, rule, site};
use intent_review_rules::NoDisk;
use intent_review_rules::Severity;
use intent_review_rules::rule::Rule;
use serde_json::json;

#[test]
fn a_malformed_rule_is_refused_with_what_to_change() {
    for (value, advice) in [
        (json!("read-only"), "must be an object"),
        (json!({}), "needs a \"kind\""),
        (json!({"kind": "protect"}), "use one of read-only, protect-path"),
        (json!({"kind": "protect-path"}), "needs \"paths\""),
        (
            json!({"kind": "protect-path", "path": "a"}),
            "no field \"path\": its fields are kind, paths, on, effect",
        ),
        (json!({"kind": "protect-path", "paths": []}), "a list of one or more"),
        (json!({"kind": "protect-path", "paths": "a"}), "a list of one or more"),
        (json!({"kind": "protect-path", "paths": ["a[b"]}), "put a backslash before"),
        (json!({"kind": "protect-path", "paths": ["../a"]}), "from the project's root"),
        (json!({"kind": "only-paths", "paths": ["!a"]}), "only exceptions"),
        (json!({"kind": "read-only", "effect": "block"}), "\"deny\", \"ask\" or \"warn\""),
        (json!({"kind": "command", "commands": ["git push *"]}), "no wildcard"),
        (json!({"kind": "command", "commands": ["a && b"]}), "separately"),
        (json!({"kind": "content", "pattern": "(?<!a)b"}), "look-around"),
        (json!({"kind": "content", "pattern": "a*"}), "matches empty text"),
        (json!({"kind": "require-before", "commands": ["a"]}), "needs \"first\""),
        (json!({"kind": "tool", "tools": vec!["a"; 201]}), "at most 200"),
    ] {
        let error = Rule::parse(&value).unwrap_err().to_string();
        assert!(error.contains(advice), "{value}: {error}");
    }
}

#[test]
fn a_rule_from_a_later_version_loads_keeps_its_fields_and_judges_nothing() {
    let stored = json!({"kind": "no-network", "hosts": ["a"], "effect": "ask"});
    let loaded: Rule = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(serde_json::to_value(&loaded).unwrap(), stored);
    assert_eq!(breach(&loaded, &NoDisk, "rm -rf ."), None);
    assert_eq!(loaded.severity(), Severity::Ask);
}

#[test]
fn a_rule_says_what_it_covers_and_what_remains() {
    let tests_first =
        rule(json!({"kind": "require-before", "commands": ["git commit"], "first": "npm test"}));
    assert_eq!(
        tests_first.covers(),
        "running `git commit` before `npm test` has passed since the last edit"
    );
    assert!(tests_first.remains().starts_with("Run `npm test` first, unpiped"));
    assert_eq!(
        (tests_first.first(), tests_first.severity()),
        (&["npm test".to_owned()][..], Severity::Deny)
    );
    let policy = rule(json!({"kind": "policy", "name": "append-only", "config": {"in": "db"}}));
    let policy = policy.policy().unwrap();
    assert_eq!((&*policy.name, &policy.config), ("append-only", &json!({"in": "db"})));
}

#[test]
fn paths_match_as_in_gitignore() {
    let patterns =
        ["data/orders.csv", "*.lock", "/top.txt", "build/", "docs/**/*.{md,rst}", "!docs/new.md"];
    let set = rule(json!({"kind": "protect-path", "paths": patterns})).protected().unwrap();
    for path in [
        "data/orders.csv", "a/b/Cargo.lock", "top.txt", "build/x/y", "a/build/x", "docs/a.md",
        "docs/a/b.rst",
    ] {
        assert!(set.matches(path), "{path}");
    }
    for path in ["a/data/orders.csv", "data", "a/top.txt", "scripts/build", "docs/new.md", "lock"] {
        assert!(!set.matches(path), "{path}");
    }
    assert_eq!(set.bases(), ["data/orders.csv", "", "top.txt", "docs"]);
}

#[test]
fn a_path_written_from_the_root_of_the_disk_still_matches() {
    let protect =
        rule(json!({"kind": "protect-path", "paths": ["/home/dev/project/data/orders.csv"]}));
    assert!(breach(&protect, &NoDisk, "rm data/orders.csv").is_some());
    assert!(protect.relative_to(&site(&NoDisk)).protected().unwrap().matches("data/orders.csv"));
}
