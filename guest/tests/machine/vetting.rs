//! Rules that cannot work, from chat, from a command and from `config.toml`.

use crate::support::*;
use sha2::{Digest, Sha256};

/// Each entry can never match, and comes with what it was probably meant to be.
const DUDS: [(&str, &str); 6] = [
    ("DROP TABLE", "matching"),
    ("Edit", "tools"),
    ("$ git push", r#"["git push"]"#),
    ("git push, git commit", r#""git commit"]"#),
    ("git\u{a0}push", r#"["git push"]"#),
    ("git push \u{2013}force", r#"["git push --force"]"#),
];

fn in_chat(agent: &Agent, rule: &Value) -> Reply {
    agent.review(
        "careful",
        entry("add", "c1", "careful", json!({"text": "careful", "rules": [rule]})),
    )
}

fn pinned(command: &str) -> String {
    format!(
        "[[constraint]]\nid = \"p1\"\ntext = \"careful\"\n\
         rules = [{{ kind = \"command\", commands = [\"{command}\"] }}]\n"
    )
}

#[test]
fn a_rule_that_can_never_fire_is_refused_with_the_likely_fix_however_it_comes() {
    for (dud, fix) in DUDS {
        let host = Host::new();
        let agent = host.started("s");
        host.run(by_user("a reminder", &[], false)).unwrap();
        let rules = [json!({"kind": "command", "commands": [dud]})];
        host.folder.put("config.toml", pinned(dud));
        let refusals = [
            in_chat(&agent, &rules[0]).heard(),
            host.run(by_user("careful", &rules, false)).unwrap_err(),
            host.run(by_user("careful", &rules, true)).unwrap_err(),
            host.edit("u1", None, Some(&rules)).unwrap_err(),
            host.run(Command::Trust).unwrap_err(),
        ];
        for refusal in refusals {
            assert_has(refusal.split_once("In the right form: ").expect(&refusal).1, fix);
        }
        assert_eq!(agent.constraints(), ["a reminder"]);
        assert!(agent.status().constraints[0].rules.is_empty());
    }
}

/// The first release has stored a pin and a session's own rule, each with one entry that can never match.
fn with_stored_duds() -> Host {
    let host = Host::with_format_1();
    let spoil = |text: &str| text.replace(r#"["git push"]"#, r#"["$ git stash","git push"]"#);
    let path = host.folder.generations("trust/").pop().unwrap();
    let mut record: Value = serde_json::from_str(&host.folder.text(&path)).unwrap();
    let [text, config] = ["text", "config"].map(|field| spoil(record[field].as_str().unwrap()));
    record["seal"] = json!(format!("{:x}", Sha256::digest(format!("key\0{config}\0key"))));
    host.folder.put("config.toml", text.clone());
    (record["text"], record["config"]) = (json!(text), json!(config));
    host.folder.put(&path, record.to_string());
    let path = host.folder.generations("sessions/87b").pop().unwrap();
    let session = host.folder.text(&path).replace(r#"["git commit"]"#, r#"["Edit","git commit"]"#);
    host.folder.put(&path, session);
    host
}

#[test]
fn a_stored_rule_that_can_never_fire_loads_with_a_warning_and_takes_nothing_down_with_it() {
    let host = with_stored_duds();
    let agent = host.agent("stored");
    let problems = host.status(Some("stored")).problems;
    assert_eq!(problems.len(), 2, "{problems:?}");
    assert_has(
        &problems[0].hint,
        r#"constraint edit p1 --rule '[{"kind":"command","commands":["git stash","git push"]}]'"#,
    );
    let started = agent.start(StartKind::Resumed);
    ["p1, an entry can never match", "u1, an entry can never match"]
        .iter()
        .for_each(|it| assert_has(started.shown(), it));
    assert_has(started.heard(), "Its rule is faulty");
    let message = agent.say("go on");
    assert_lacks(message.shown(), "can never match");
    agent.submit(&message.review(), json!([]));
    assert!(
        agent.tries("git push").stopped_by("p1") && agent.tries("git commit -m y").stopped_by("u1")
    );
    assert_has(host.run(Command::Trust).unwrap(), "has an entry that can never match");
    host.run(by_user("another pin", &[], true)).unwrap();
    host.edit("p1", Some("never push"), None).unwrap();
}

#[test]
fn an_example_never_passes_for_the_correction_of_a_rule() {
    let host = Host::new();
    let heard =
        in_chat(&host.started("s"), &json!({"kind": "command", "matching": "delete(?!x)"})).heard();
    assert_has(&heard, "Such a rule looks like");
    assert_lacks(heard, "In the right form");
}

#[test]
fn a_rule_that_gets_its_own_example_wrong_is_refused() {
    let host = Host::new();
    let agent = host.started("s");
    let rule = |examples: &str, command: &str| json!({"kind": "command", "commands": ["git stash"], examples: [command]});
    assert!(
        in_chat(&agent, &rule("passes", "git stash list")).denied_for("it stops `git stash list`")
    );
    assert!(in_chat(&agent, &rule("stops", "git reset")).denied_for("it lets `git reset` pass"));
    assert!(in_chat(&agent, &rule("stops", "git stash pop")).recorded());
}

#[test]
fn a_path_that_matches_nothing_gets_a_warning_with_the_nearest_name() {
    for path in [
        "data/order.csv",
        "data\\orders.csv",
        "Data/Orders.csv",
        "@data/orders.csv",
        "data/orders.csv",
    ] {
        let host = Host::new();
        host.write("data/orders.csv", "rows");
        let rule = json!({"kind": "protect-path", "paths": [path]});
        let reply = in_chat(&host.started("s"), &rule);
        let toml = format!(
            "[[constraint]]\nid = 'p1'\ntext = 'x'\nrules = [{{ kind = 'no-read', paths = ['{path}'] }}]"
        );
        host.folder.put("config.toml", toml);
        let by_command = host.run(by_user("keep it", &[rule], false)).unwrap();
        for text in [reply.heard(), reply.shown(), by_command, host.run(Command::Trust).unwrap()] {
            let warns = text.contains("the nearest name is `data/orders.csv`");
            assert_eq!(warns, path != "data/orders.csv", "{text}");
        }
    }
}

#[test]
fn the_start_of_a_session_and_each_message_stay_within_their_budgets() {
    for gate in ["all", "writes", "off"] {
        let host = Host::new();
        host.configure(&format!("gate = \"{gate}\""));
        let agent = host.agent("s");
        // The brief names the project's folder, so this leaves room for a long path.
        let brief = agent.start(StartKind::Fresh).heard();
        assert!(brief.len() + 100 < 2500, "{} bytes", brief.len());
        agent.bind("never commit", command_rule("git commit", "deny"));
        agent.review("commit", entry("allow", "c1", "commit", json!({})));
        for request in [agent.say("next").heard(), agent.say("and then").heard()] {
            assert!(request.len() < 200, "{request}");
        }
    }
}

#[test]
fn the_hook_gives_the_manual_to_any_agent_even_while_a_review_is_open() {
    let host = Host::new();
    let agent = host.started("s");
    agent.say("never push to main");
    for agent in [&agent, &agent.subagent("a")] {
        assert_has(agent.tries("intent-review help rules branch").heard(), "| `protected` |");
        assert_has(agent.tries("intent-review help rules").heard(), "| `before-stop` |");
    }
    assert!(agent.tries("ls").gated());
}
