//! Snapshots of the text that people and models read. Run with `INSTA_UPDATE=always` to accept a change.

use crate::support::{MemoryDisk, ROOT, call, effects, rule, site, verdict};
use intent_review_rules::rule::Rule;
use intent_review_rules::{Action, Call, NoDisk, analyse};
use serde_json::{Value, json};

fn shell(script: &str) -> Call<'_> {
    Call { tool: "Bash", cwd: ROOT, action: Action::Shell(script) }
}

fn breach_line(rule: &Rule, call: &Call) -> String {
    let disk = MemoryDisk::with_files(&["data/orders.csv", "src/a.py"]);
    match verdict(rule, &site(&disk), call) {
        Some(breach) => format!("`{}` {}", breach.part, breach.what),
        None => "passes".to_owned(),
    }
}

#[test]
fn each_kind_says_what_it_covers_what_remains_and_what_broke_it() {
    let kinds: [(Value, &[&str]); 20] = [
        (
            json!({"kind": "read-only"}),
            &[
                "touch a", "mkdir out", "rm -r .", "git commit -m x", "pip install rich",
                "pip uninstall rich", "npm run format", "tar xf a.tar -C src",
            ],
        ),
        (json!({"kind": "protect-path", "paths": ["data/", "*.lock"]}), &["rm data/*.csv"]),
        (json!({"kind": "only-paths", "paths": ["src/", "docs/"]}), &["touch a", "touch ~/a"]),
        (json!({"kind": "no-read", "paths": ["data/"]}), &["cat data/orders.csv"]),
        (json!({"kind": "command", "commands": ["git push", "rm -rf"]}), &["sudo git push origin"]),
        (json!({"kind": "no-new-deps"}), &["npm i zod", "echo rich >> requirements.txt"]),
        (json!({"kind": "tool", "tools": ["bash", "mcp__*"]}), &["ls"]),
        (json!({"kind": "content", "pattern": "TODO"}), &["echo TODO > a", "git commit -m TODO"]),
        (json!({"kind": "content", "pattern": "TODO", "paths": ["src/"]}), &["echo TODO > src/b"]),
        (
            json!({"kind": "require-before", "commands": ["git commit", "git push"], "first": ["pytest", "mypy"]}),
            &["pytest && git push"],
        ),
        (json!({"kind": "policy", "name": "append-only"}), &[]),
        (
            json!({"kind": "protect-path", "paths": [".env"], "on": ["commit"]}),
            &["git add .env", "git commit -m x .env"],
        ),
        (
            json!({"kind": "protect-path", "paths": ["src/"], "on": ["create", "delete"]}),
            &["touch src/b.py"],
        ),
        (
            json!({"kind": "command", "matching": "DROP", "unless": ["sqlite3"]}),
            &["psql -c 'DROP TABLE a'"],
        ),
        (
            json!({"kind": "branch", "protected": ["main"]}),
            &["git push origin main", "git push --all", "git switch main && git commit"],
        ),
        (
            json!({"kind": "branch", "stay": true, "name": "^fix/"}),
            &["git switch main", "git branch wip"],
        ),
        (json!({"kind": "no-new-deps", "except": ["pandas"]}), &["pip install pandas rich"]),
        (
            json!({"kind": "content", "pattern": "PAY-", "in": ["reply", "commits", "files"], "require": true}),
            &["git commit -m x", "echo x > b"],
        ),
        (
            json!({"kind": "require-before", "paths": ["data/"], "first": "make backup"}),
            &["rm data/orders.csv"],
        ),
        (
            json!({"kind": "before-stop", "run": "pytest", "changed": ["NEWS"], "when": ["src/"]}),
            &[],
        ),
    ];
    let mut text = String::new();
    for (json, scripts) in kinds {
        let rule = rule(json.clone());
        text += &format!("{json}\n  covers: {}\n  remains: {}\n", rule.covers(), rule.remains());
        for script in scripts {
            text += &format!("  {}\n", breach_line(&rule, &shell(script)));
        }
    }
    insta::assert_snapshot!(text);
}

#[test]
fn the_summary_for_the_brief_gives_each_kind_a_line() {
    insta::assert_snapshot!(intent_review_rules::kinds_summary());
}

#[test]
fn a_refused_rule_is_told_what_to_change() {
    let rules = [
        json!("read-only"),
        json!({}),
        json!({"kind": 3}),
        json!({"kind": "protect"}),
        json!({"kind": "read-only", "paths": ["a"]}),
        json!({"kind": "read-only", "effect": "block"}),
        json!({"kind": "read-only", "effect": null}),
        json!({"kind": "protect-path"}),
        json!({"kind": "protect-path", "path": "a"}),
        json!({"kind": "protect-path", "paths": []}),
        json!({"kind": "protect-path", "paths": "a"}),
        json!({"kind": "protect-path", "paths": ["a", 3]}),
        json!({"kind": "protect-path", "paths": [" "]}),
        json!({"kind": "protect-path", "paths": ["a[b"]}),
        json!({"kind": "protect-path", "paths": ["../a"]}),
        json!({"kind": "protect-path", "paths": ["a/".repeat(60)]}),
        json!({"kind": "protect-path", "paths": ["a"], "on": ["read"]}),
        json!({"kind": "only-paths", "paths": ["!a"]}),
        json!({"kind": "command"}),
        json!({"kind": "command", "commands": "git push"}),
        json!({"kind": "command", "commands": ["git push *"]}),
        json!({"kind": "command", "commands": ["git push"], "unless": ["git"]}),
        json!({"kind": "branch"}),
        json!({"kind": "branch", "stay": true, "on": ["push"]}),
        json!({"kind": "before-stop", "when": ["src/"]}),
        json!({"kind": "content", "pattern": "a", "require": true}),
        json!({"kind": "content", "pattern": "a", "paths": ["a"], "in": ["reply"]}),
        json!({"kind": "tool"}),
        json!({"kind": "tool", "tools": ["a{"]}),
        json!({"kind": "tool", "tools": vec!["a"; 201]}),
        json!({"kind": "content"}),
        json!({"kind": "content", "pattern": ["a"]}),
        json!({"kind": "content", "pattern": "a", "paths": []}),
        json!({"kind": "content", "pattern": "a", "paths": null}),
        json!({"kind": "content", "pattern": "a", "in": "files"}),
        json!({"kind": "content", "pattern": "(?<!a)b"}),
        json!({"kind": "content", "pattern": "\\p{Hangul}"}),
        json!({"kind": "content", "pattern": "a*"}),
        json!({"kind": "content", "pattern": "a".repeat(1025)}),
        json!({"kind": "require-before", "commands": ["a"]}),
        json!({"kind": "require-before", "commands": ["a"], "first": 1}),
        json!({"kind": "require-before", "commands": ["a"], "first": "b | c"}),
        json!({"kind": "require-before", "commands": ["a"], "first": "b", "then": "c"}),
        json!({"kind": "policy"}),
        json!({"kind": "policy", "name": ""}),
        json!({"kind": "policy", "name": "a", "settings": {}}),
    ];
    let lines = rules.map(|json| {
        let start: String = json.to_string().chars().take(100).collect();
        format!("{start}\n  {}", Rule::parse(&json).unwrap_err())
    });
    insta::assert_snapshot!(lines.join("\n"));
}

/// A stored rule is never refused, because another version or a person's editor may have written it.
#[test]
fn a_stored_rule_with_odd_fields_checks_what_it_can() {
    let stored = [
        (json!({}), "rm a"),
        (json!({"kind": "no-network", "hosts": ["a"], "effect": "ask"}), "rm a"),
        (json!({"kind": "read-only", "effect": "block", "on": ["delete"]}), "touch a"),
        (json!({"kind": "read-only", "effect": ["warn"]}), "touch a"),
        (json!({"kind": "protect-path", "paths": "a", "effect": "warn"}), "rm a"),
        (json!({"kind": "protect-path", "paths": [1, "a", null, ["b"]]}), "rm b a"),
        (json!({"kind": "protect-path", "paths": ["a[b", "../c"]}), "rm 'a[b'"),
        (json!({"kind": "protect-path", "paths": {"a": true}}), "rm a"),
        (json!({"kind": "protect-path"}), "rm a"),
        (json!({"kind": "only-paths"}), "rm a"),
        (json!({"kind": "no-read", "paths": ["!a"]}), "cat a"),
        (json!({"kind": "command", "commands": "git push", "unless": ["git push"]}), "git push"),
        (json!({"kind": "command", "commands": ["a | b", "rm"]}), "a | b; rm c"),
        (json!({"kind": "command", "commands": ["a | b"]}), "a | b"),
        (json!({"kind": "command"}), "git push"),
        (json!({"kind": "tool", "tools": "Bash"}), "ls"),
        (json!({"kind": "tool", "tools": 1}), "ls"),
        (json!({"kind": "content", "pattern": "x", "paths": 1}), "echo x > a"),
        (json!({"kind": "content", "pattern": "("}), "echo '(' > a"),
        (json!({"kind": "content", "pattern": ["x"]}), "echo x > a"),
        (json!({"kind": "require-before", "commands": ["rm"]}), "rm a"),
        (json!({"kind": "require-before", "commands": "rm", "first": [2, "ls"]}), "rm a"),
        (json!({"kind": "policy", "name": 1, "config": null}), "rm a"),
    ];
    let lines = stored.map(|(json, script)| {
        let rule: Rule = serde_json::from_value(json.clone()).unwrap();
        assert_eq!(serde_json::to_value(&rule).unwrap(), json);
        format!(
            "{json}\n  covers: {}\n  {}, first {:?}, policy {:?}, protects {:?}\n  {}",
            rule.covers(),
            rule.severity().as_str(),
            rule.first(),
            rule.policy().map(|policy| (&policy.name, policy.config.to_string())),
            rule.protected().map(|paths| paths.bases()),
            breach_line(&rule, &shell(script))
        )
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn effects_are_described_one_to_a_line() {
    let script = "cat a; mkdir b; rm -r c/*.txt \"d/$X\"; echo rich >> requirements.txt; npm i zod; \
        pip uninstall x; git commit -m 'Fix it'; cargo fmt; npm run format; sleep 9 &";
    insta::assert_snapshot!(effects(script).describe(&site(&NoDisk)).join("\n"));
}

#[test]
fn tampering_names_what_was_done() {
    let scripts = ["rm -r .intent-review", "intent-review pause", "intent-review task done 3"];
    let lines = scripts.map(|script| {
        let breach = effects(script).tampering(&site(&NoDisk)).unwrap();
        format!("`{}` {}", breach.part, breach.what)
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn a_call_that_is_too_large_is_told_which_limit_it_passed() {
    let scripts = [
        "#".repeat(5 << 20),
        "(".repeat(40),
        "a && ".repeat(1001),
        format!("echo {}", "{a}''".repeat(5000)),
        format!("a=xxxxxxxx\n{}", "a=$a$a\n".repeat(64)),
        "sudo ".repeat(100),
        format!("rm {}; a", "a ".repeat(200_001)),
    ];
    let text = "x".repeat(33 << 20);
    let actions = scripts.iter().map(|script| Action::Shell(script)).chain([Action::Patch(&text)]);
    let refusal = |action| analyse(&call(action), &site(&NoDisk)).err().unwrap().to_string();
    insta::assert_snapshot!(actions.map(refusal).collect::<Vec<_>>().join("\n"));
}
