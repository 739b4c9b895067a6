//! The second judgement of the files that a call turned out to change.

use crate::support::{effects, paths, rule, site};
use intent_review_rules::{Harm, Judge, NoDisk, Rule};
use intent_review_tree::{Change, Difference, Scope, Version};
use serde_json::json;

/// How a file's change from one text to another breaks a rule. `None` stands for a file that is not there.
pub fn harm(rule: &Rule, path: &str, before: Option<&str>, after: Option<&str>) -> Option<Harm> {
    let version = |text: &str| Version { id: text.to_owned(), ..Version::default() };
    let change = Change {
        path: path.to_owned(),
        before: before.map(version),
        after: after.map(version),
        ..Change::default()
    };
    let text = |text: Option<&str>| text.unwrap_or_default().to_owned();
    let judge = Judge::of(rule, &site(&NoDisk));
    let texts = judge.reading(&change).map(|_| Difference {
        before: text(before),
        after: text(after),
        is_cut: false,
    });
    judge.file(&change, texts.as_ref(), &site(&NoDisk))
}

#[test]
fn only_the_acts_in_on_are_harms() {
    for (act, expected) in [
        ("create", vec![Harm::Created]),
        ("modify", vec![Harm::Changed]),
        ("delete", vec![Harm::Deleted]),
        ("commit", vec![]),
    ] {
        let protect = rule(json!({"kind": "protect-path", "paths": ["db/"], "on": [act]}));
        let changes = [(None, Some("a")), (Some("a"), Some("b")), (Some("a"), None)];
        let found =
            changes.into_iter().filter_map(|(old, new)| harm(&protect, "db/1.sql", old, new));
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_file_outside_the_project_is_matched_by_its_whole_path() {
    let protect = paths("protect-path", &["~/.zshrc", "/etc/hosts"]);
    let is_harmed = |path| harm(&protect, path, Some("a"), Some("b")).is_some();
    assert_eq!(
        ["/home/dev/.zshrc", "/etc/hosts", ".zshrc", "/home/dev/.bashrc"].map(is_harmed),
        [true, true, false, false]
    );
}

#[test]
fn an_excepted_package_is_no_harm() {
    let only_pandas = rule(json!({"kind": "no-new-deps", "except": ["pandas"]}));
    let adding = |text| harm(&only_pandas, "requirements.txt", Some("flask\n"), Some(text));
    assert_eq!(adding("flask\nPandas==2.2\n"), None);
    assert_eq!(adding("flask\npandas\nrich\n"), Some(Harm::AddsPackage("rich".to_owned())));
}

#[test]
fn required_text_is_missed_in_a_new_file_and_in_one_that_had_it() {
    let licensed =
        rule(json!({"kind": "content", "pattern": "SPDX", "paths": ["src/"], "require": true}));
    for before in [None, Some("SPDX")] {
        assert_eq!(
            harm(&licensed, "src/a", before, Some("a")),
            Some(Harm::LacksText("SPDX".to_owned()))
        );
    }
    for (path, before, after) in [
        ("src/a", None, Some("SPDX")),
        ("src/a", None, Some("")),
        ("src/a", Some("a"), Some("b")),
        ("src/a", Some("SPDX"), None),
        ("docs/a", None, Some("a")),
    ] {
        assert_eq!(harm(&licensed, path, before, after), None, "{path} {before:?} {after:?}");
    }
}

#[test]
fn text_in_a_file_breaks_only_a_rule_on_files() {
    let adding = |place| {
        harm(
            &rule(json!({"kind": "content", "pattern": "WIP", "in": [place]})),
            "a",
            None,
            Some("WIP"),
        )
    };
    assert_eq!(
        ["files", "commits", "reply"].map(adding),
        [Some(Harm::AddsText("WIP".to_owned())), None, None]
    );
}

#[test]
fn a_change_that_needs_a_preparation_is_a_harm() {
    let back_up =
        rule(json!({"kind": "require-before", "paths": ["app.db"], "first": "make backup"}));
    assert_eq!(harm(&back_up, "app.db", Some("a"), Some("b")), Some(Harm::Changed));
    assert_eq!(harm(&back_up, "app.py", Some("a"), Some("b")), None);
}

#[test]
fn a_rule_has_only_what_it_needs_watched() {
    let (nothing, set) = (Scope::default, |path: &str| vec![path.to_owned()]);
    for (json, expected) in [
        (
            json!({"kind": "branch", "protected": ["main"], "on": ["push"]}),
            Scope { pushes: true, ..nothing() },
        ),
        (json!({"kind": "branch", "stay": true}), Scope { head: true, ..nothing() }),
        (
            json!({"kind": "protect-path", "paths": ["a"], "on": ["commit"]}),
            Scope { head: true, ..nothing() },
        ),
        (
            json!({"kind": "require-before", "paths": ["a"], "first": "b"}),
            Scope { named: vec![set("a")], ..nothing() },
        ),
        (json!({"kind": "before-stop", "run": "a"}), Scope { all: true, ..nothing() }),
        (
            json!({"kind": "before-stop", "changed": ["b"], "when": ["a"]}),
            Scope { sources: vec![set("a"), set("b")], ..nothing() },
        ),
        (json!({"kind": "content", "pattern": "a", "in": ["reply"]}), nothing()),
    ] {
        let (rule, mut scope) = (rule(json), nothing());
        rule.widen(&mut scope);
        assert_eq!(scope, expected, "{rule:?}");
        assert_eq!(rule.needs_second_look(&effects("./release")), !scope.is_empty(), "{rule:?}");
        assert!(!rule.needs_second_look(&effects("git status")), "{rule:?}");
    }
}
