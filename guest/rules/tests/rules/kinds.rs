//! What must be true of every kind of rule. These tests go through the list of kinds, so they cover a new one too.

use crate::support::{call, rule, site, verdict};
use intent_review_rules::rule::Rule;
use intent_review_rules::{Action, NoDisk, Refusal, kinds, manual};
use serde_json::{Value, json};

#[allow(clippy::unwrap_used)]
fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[test]
fn every_kind_stops_its_own_example_and_lets_an_innocent_call_pass() {
    for kind in kinds() {
        let new = rule(parsed(kind.example.rule));
        let stored: Rule = serde_json::from_str(kind.example.rule).unwrap();
        for rule in [new, stored] {
            assert_eq!(rule.name(), kind.name);
            let stopped = verdict(&rule, &site(&NoDisk), &kind.example.stops).is_some();
            assert!(
                stopped != (rule.policy().is_some() || rule.is_judged_at_stop()),
                "{} must judge a call, judge the end of a turn, or name a policy",
                kind.name
            );
            assert_eq!(verdict(&rule, &site(&NoDisk), &call(Action::Shell("ls"))), None);
        }
    }
}

#[test]
fn every_kind_has_a_row_in_the_manual_and_a_section_that_names_its_fields() {
    let overview = manual(None).unwrap();
    for kind in kinds() {
        assert!(overview.contains(&format!("\n| `{}` |", kind.name)), "no row for {}", kind.name);
        let section = manual(Some(kind.name)).unwrap();
        for field in kind.fields {
            let is_named = section.contains(&format!("`{}`", field.name));
            assert!(is_named, "docs/rule-kinds.md lacks {} of {}", field.name, kind.name);
        }
    }
}

/// This fails if a kind's help lists a field that its struct does not read.
#[test]
fn a_value_of_the_wrong_type_is_refused_with_the_name_of_its_field() {
    for kind in kinds() {
        // A policy's settings may be any value.
        for field in kind.fields.iter().filter(|field| field.name != "config") {
            let mut json = parsed(kind.example.rule);
            json[field.name] = json!(["a", {"b": 1}]);
            let refusal = Rule::parse(&json);
            assert!(
                matches!(refusal, Err(Refusal::WrongShape(named)) if named.name == field.name),
                "{json}: {refusal:?}"
            );
        }
    }
}

#[test]
fn a_stored_rule_with_a_field_from_a_later_version_still_applies_and_is_written_back_unchanged() {
    for kind in kinds() {
        let mut json = parsed(kind.example.rule);
        json["from-a-later-version"] = json!({"a": [1, null]});
        let stored: Rule = serde_json::from_value(json.clone()).unwrap();
        let judged = |rule: &Rule| verdict(rule, &site(&NoDisk), &kind.example.stops);
        assert_eq!(judged(&stored), judged(&rule(parsed(kind.example.rule))));
        assert!(stored.is_known());
        assert_eq!(serde_json::to_value(&stored).unwrap(), json);
    }
}

#[test]
fn a_rule_says_what_its_caller_must_do_for_it() {
    let having = |test: fn(&Rule) -> bool| {
        let kinds = kinds().filter(|kind| test(&rule(parsed(kind.example.rule))));
        kinds.map(|kind| kind.name).collect::<Vec<_>>()
    };
    assert_eq!(having(Rule::forbids_all_changes), ["read-only"]);
    assert_eq!(having(|rule| rule.protected().is_some()), ["protect-path"]);
    assert_eq!(having(|rule| !rule.first().is_empty()), ["require-before"]);
    assert_eq!(having(Rule::is_judged_at_stop), ["before-stop"]);
    assert_eq!(having(|rule| rule.policy().is_some()), ["policy"]);
}
