//! The names that are suggested for a path that matches nothing.

use crate::support::{MemoryDisk, paths, rule, site};
use intent_review_rules::{Rule, Unmatched};
use serde_json::json;

fn unmatched(rule: &Rule) -> Vec<Unmatched> {
    let files = [
        "data/orders.csv", "data/users.csv", "src/config/settings.py", "/home/dev/.zshrc",
        "/etc/hosts",
    ];
    rule.unmatched_paths(&site(&MemoryDisk::with_files(&files)))
}

#[test]
fn a_mistyped_path_gets_the_name_that_was_meant() {
    for (written, meant) in [
        ("data/order.csv", Some("data/orders.csv")),
        (r"data\orders.csv", Some("data/orders.csv")),
        ("Data/Orders.csv", Some("data/orders.csv")),
        ("@data/orders.csv", Some("data/orders.csv")),
        ("order.csv", Some("data/orders.csv")),
        ("app/settings.py", Some("src/config/settings.py")),
        ("~/.zshr", Some("~/.zshrc")),
        ("vendor/", None),
        ("*.sql", None),
    ] {
        let expected = Unmatched { written: written.to_owned(), nearest: meant.map(str::to_owned) };
        assert_eq!(unmatched(&paths("protect-path", &[written])), [expected]);
    }
}

#[test]
fn a_path_that_matches_is_not_reported() {
    let written = [
        "orders.csv", "/data", "config/", "~/.zshrc", "/etc/hosts", "~/project/data/",
        "!data/new.csv",
    ];
    assert_eq!(unmatched(&paths("protect-path", &written)), []);
}

#[test]
fn a_rule_against_creating_files_is_told_only_of_a_likely_slip() {
    let no_new = rule(json!({"kind": "protect-path", "paths": ["*.md", "dta/"], "on": ["create"]}));
    let slip = Unmatched { written: "dta/".to_owned(), nearest: Some("data/".to_owned()) };
    assert_eq!(unmatched(&no_new), [slip]);
}
