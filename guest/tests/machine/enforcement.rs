//! From a broken rule to a decision. What breaks a rule is tested with the rules.

use crate::support::*;
use intent_review_guest::wit::types::{Level, Ruling};

#[test]
fn a_denial_gives_the_users_words_and_the_part_that_broke_them() {
    let host = Host::new();
    let agent = host.started("s");
    assert_eq!(
        agent.bind("푸시하지 마", command_rule("git push", "deny")).shown(),
        "intent-review: added c1: 푸시하지 마 (stops running `git push`)"
    );
    for agent in [&agent, &agent.subagent("a")] {
        let denial = agent.tries("make && git push origin main");
        assert!(denial.stopped_by("c1"));
        assert_has(denial.heard(), "c1: 푸시하지 마\n`git push origin main`");
        assert_has(
            denial.shown(),
            "c1 (푸시하지 마) stopped `make && git push origin main`. To allow",
        );
        assert_eq!(denial.shown().lines().count(), 1);
    }
}

#[test]
fn the_first_line_of_a_denial_names_the_constraint_even_when_other_text_is_waiting() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind("never push", command_rule("git push", "deny"));
    host.run(by_user("use tabs", &[], false)).unwrap();
    let heard = agent.tries("git push").heard();
    assert_has(heard.lines().next().unwrap(), "c1: never push");
    assert_has(heard, "use tabs");
}

#[test]
fn ask_uses_the_harness_prompt_and_warn_only_tells_the_model() {
    let host = Host::new();
    let mut agent = host.started("s");
    agent.event.harness.can_ask = true;
    agent.bind("ask before you commit", command_rule("git commit", "ask"));
    agent.bind("avoid sudo", command_rule("apt", "warn"));
    assert!(matches!(agent.tries("git commit -m x").0.decision, Decision::Ask(_)));
    let warned = agent.tries("apt update");
    assert!(warned.passed());
    assert_has(warned.heard(), "avoid sudo");
}

#[test]
fn require_before_needs_a_success_since_the_last_edit() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind(
        "test before committing",
        json!({"kind": "require-before", "commands": ["git commit"], "first": "npm test"}),
    );
    agent.ended("npm test", false);
    assert!(agent.tries("git commit -m x").stopped_by("c1"));
    agent.ended("npm test", true);
    assert!(agent.tries("git add -A").passed() && agent.tries("git commit -m x").passed());
    agent.tries("echo x > a.js");
    assert!(agent.tries("git commit -m x").stopped_by("c1"));
    agent.ended("npm test", true);
    agent.ended("grep -q x a.js", false);
    assert!(agent.tries("git commit -m x").passed());
    agent.ended("npm test", false);
    assert!(agent.tries("git commit -m x").stopped_by("c1"));
}

#[test]
fn require_before_on_paths_needs_one_success_in_each_turn() {
    let host = Host::new();
    let agent = host.started("s");
    let rule = json!({"kind": "require-before", "paths": ["app.db"], "first": "make backup"});
    agent.bind("back up before you edit the database", rule);
    agent.ended("make backup", false);
    assert!(agent.tries("echo x > app.db").stopped_by("c1"));
    agent.ended("make backup", true);
    agent.does("echo x > app.db");
    agent.does("echo y > app.db");
    agent.stop(false);
    agent.review("now the other table", json!([]));
    assert!(agent.tries("echo z > app.db").stopped_by("c1"));
}

#[test]
fn the_agent_may_not_use_the_users_commands_or_edit_our_files() {
    let host = Host::new();
    let agent = host.started("s");
    for command in [
        "intent-review approve a1",
        "cd x; intent-review pause",
        "intent-review constraint edit c1 --no-rules",
        "rm -rf .intent-review",
        "echo > .intent-review/config.toml",
    ] {
        assert!(agent.tries(command).denied_for("Only the user may change"), "{command}");
    }
    assert!(
        agent.tries("intent-review status; intent-review constraint list").passed()
            && agent.tries("grep -r 'intent-review pause' docs").passed()
    );
}

#[test]
fn a_policy_can_only_tighten_and_one_that_fails_denies() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind("follow the policy", json!({"kind": "policy", "name": "p", "effect": "warn"}));
    agent.bind("never push", command_rule("git push", "deny"));
    assert_has(agent.tries("make").heard(), "this host runs no policies");
    let rule =
        |level| host.answer("Policy", Fact::Ruling(Ruling { level, reason: "its reason".into() }));
    rule(Level::Pass);
    assert!(agent.tries("make").passed() && agent.tries("git push").stopped_by("c2"));
    rule(Level::Deny);
    assert!(agent.tries("make").passed(), "the rule asked only for a warning");
    host.answer("Policy", Fact::Failed("it ran out of fuel".into()));
    let denial = agent.tries("make");
    assert!(denial.stopped_by("c1"));
    assert_has(denial.heard(), "policy p: it ran out of fuel");
}

#[test]
fn check_judges_the_live_session_and_changes_nothing() {
    let host = Host::new();
    host.started("s").bind("never push", command_rule("git push", "deny"));
    let before = host.folder.contents();
    let check = |rules| {
        host.run(Command::Check(Trial {
            call: shell("git push"),
            rules,
            scratch_folders: Vec::new(),
            home: None,
        }))
        .unwrap()
    };
    assert_has(check(Vec::new()), "Deny");
    assert_has(check(vec![r#"{"kind": "no-new-deps"}"#.into()]), "Pass");
    assert!(before == host.folder.contents());
}

#[test]
fn the_state_is_guarded_from_git_clean_in_a_session_without_rules() {
    let host = Host::new();
    let agent = host.started("s");
    agent.review("Be brief", json!([add("c1", "Be brief")]));
    assert!(agent.tries("git clean -ffdx").denied_for("Only the user may change"));
    agent.does("git clean -fdx");
}

#[test]
fn a_call_past_a_limit_is_given_its_cause_and_one_piece_of_advice() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind("never push", command_rule("git push", "deny"));
    for (command, cause) in [
        (format!("echo {}ls{}", "$(".repeat(60), ")".repeat(60)), "32 deep"),
        (format!("{}ls", "eval ".repeat(200)), "too deep"),
        (format!("{}ls", "ls && ".repeat(2000)), "1,000 commands"),
        (format!("echo {}", "{".repeat(20_000)), "braces"),
        (format!("a=xxxxxxxx\n{}", "a=$a$a\n".repeat(64)), "64 MB"),
        ("#".repeat(5 << 20), "4 MB"),
    ] {
        let denial = agent.tries(&command);
        assert!(denial.denied_for(cause), "{}", denial.heard());
        let heard = denial.heard();
        let after_the_cause: Vec<_> = heard.split(". ").skip(1).collect();
        assert_eq!(after_the_cause, ["Split it into smaller calls."]);
    }
}
