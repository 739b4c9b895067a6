//! Entries that can never match, and the rules that are offered in their place.

use crate::support::rule;
use intent_review_rules::{Dud, Flaw, Refusal, Rule};
use serde_json::{Value, json};

fn dud(written: &Value) -> Option<Dud> {
    match rule(written.clone()).dud()? {
        Refusal::BadEntry { flaw: Flaw::NeverMatches(dud), .. } => Some(dud),
        _ => None,
    }
}

fn commands(entries: &[&str]) -> Value {
    json!({"kind": "command", "commands": entries})
}

#[test]
fn a_command_that_can_never_run_is_a_dud_and_is_corrected() {
    let matching = |pattern| json!({"kind": "command", "matching": pattern});
    for (entry, why, corrected) in [
        ("$ git push", Dud::Prompt, commands(&["git push"])),
        ("git push, git commit", Dud::List, commands(&["git push", "git commit"])),
        ("git push or git commit", Dud::List, commands(&["git push", "git commit"])),
        ("npm / yarn", Dud::List, commands(&["npm", "yarn"])),
        ("git\u{a0}push", Dud::OddCharacter('\u{a0}'), commands(&["git push"])),
        ("git push –force", Dud::OddCharacter('–'), commands(&["git push --force"])),
        ("git push –f", Dud::OddCharacter('–'), commands(&["git push -f"])),
        ("rm –rf", Dud::OddCharacter('–'), commands(&["rm -rf"])),
        ("git push.", Dud::Punctuation, commands(&["git push"])),
        ("Git push", Dud::Capitals, commands(&["git push"])),
        ("DROP TABLE", Dud::Sql, matching(r"(?i)DROP\s+TABLE")),
        ("delete from", Dud::Sql, matching(r"(?i)delete\s+from")),
        ("--no-verify", Dud::Option, matching("--no-verify")),
        ("Edit", Dud::Tool, json!({"kind": "tool", "tools": ["Edit"]})),
    ] {
        let written = commands(&[entry]);
        assert_eq!(
            (dud(&written), Rule::corrected(&written).rule),
            (Some(why), corrected),
            "{entry}"
        );
    }
}

#[test]
fn ordinary_entries_are_no_duds() {
    for entry in [
        "git push", "git add .", "cd ..", "go test ./...", "rm -rf /", "find / -delete",
        "./deploy.sh", "rm -rf / --no-preserve-root", "truncate -s 0", "dropdb",
        "create-react-app", "task build", "R", "Rscript", "MSBuild", "Remove-Item -Recurse",
        "kubectl get pods,services", "pytest -k 'a and b'", "git commit -m 'Done, at last.'",
        "psql -c 'DROP TABLE a'", "make 배포", "./배포.sh", "update-alternatives",
        "npm run test:unit", "pip install -e .", "[ -f a ]",
    ] {
        let stored: Rule = serde_json::from_value(commands(&[entry])).unwrap();
        assert!(stored.dud().is_none(), "{entry}");
    }
    assert_eq!(dud(&json!({"kind": "tool", "tools": ["Edit", "mcp__*__send*"]})), None);
    assert_eq!(dud(&json!({"kind": "branch", "protected": ["main", "release/*", "배포"]})), None);
}

#[test]
fn every_field_that_holds_commands_tools_or_branches_is_checked() {
    let branches = |names: &[&str]| json!({"kind": "branch", "protected": names});
    let tools = |names: &[&str]| json!({"kind": "tool", "tools": names});
    for (written, why, corrected) in [
        (
            json!({"kind": "before-stop", "run": "$ npm test"}),
            Dud::Prompt,
            json!({"kind": "before-stop", "run": ["npm test"]}),
        ),
        (tools(&["git push"]), Dud::NoTool, commands(&["git push"])),
        (tools(&["Bash(git push:*)"]), Dud::NoTool, commands(&["git push"])),
        (tools(&["Edit, mcp__slack__*"]), Dud::List, tools(&["Edit", "mcp__slack__*"])),
        (branches(&["origin/main"]), Dud::NoBranch, branches(&["main"])),
        (branches(&["^main$"]), Dud::NoBranch, branches(&["main"])),
        (branches(&["main, release/*"]), Dud::List, branches(&["main", "release/*"])),
    ] {
        assert_eq!(
            (dud(&written), Rule::corrected(&written).rule),
            (Some(why), corrected),
            "{written}"
        );
    }
}

#[test]
fn a_correction_keeps_the_entries_that_were_sound() {
    assert_eq!(
        Rule::corrected(&commands(&["$ git push", "kubectl delete pods,services"])).rule,
        commands(&["git push", "kubectl delete pods,services"])
    );
    assert_eq!(
        Rule::corrected(&json!({"kind": "branch", "protect": ["release/*"]})).rule,
        json!({"kind": "branch", "protected": ["release/*"]})
    );
}

#[test]
fn a_malformed_rule_is_corrected_to_what_was_meant() {
    let protect = json!({"kind": "protect-path", "paths": ["a"]});
    for (written, corrected) in [
        (json!({"kind": "protect-paths", "path": "a"}), protect.clone()),
        (json!({"type": "protect_path", "files": ["a"]}), protect),
        (json!("readonly"), json!({"kind": "read-only"})),
        (commands(&["git push *"]), commands(&["git push"])),
        (commands(&["git add && git commit"]), commands(&["git add", "git commit"])),
        (json!({"kind": "branch", "stay": "true"}), json!({"kind": "branch", "stay": true})),
    ] {
        assert!(Rule::parse(&written).is_err(), "{written}");
        assert_eq!(Rule::corrected(&written).rule, corrected);
    }
}
