//! The rules that are judged when the agent ends its turn.

use crate::support::*;

const EDIT: &str = "echo x > src/a.js";

fn bound<'h>(host: &'h Host, effect: &str) -> Agent<'h> {
    let agent = host.started("s");
    let rule = json!({"kind": "before-stop", "run": ["npm test"], "effect": effect});
    agent.bind("run the tests before you finish", rule);
    agent
}

#[track_caller]
fn assert_ends_quietly(reply: Reply) {
    assert!(reply.passed() && reply.shown().is_empty(), "{reply:?}");
}

#[test]
fn an_edit_with_no_test_run_is_sent_back_once_and_then_the_user_is_told() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    agent.does(EDIT);
    let first = agent.stop(false);
    assert!(first.blocked());
    assert_has(first.heard(), "c1: run the tests before you finish");
    assert_has(first.heard(), "src/a.js was changed, but `npm test` has not run since");
    let second = agent.stop(true);
    assert!(second.passed());
    assert_has(second.shown(), "unmet: c1");

    agent.review("what does it do?", json!([]));
    assert_ends_quietly(agent.stop(false));
    agent.review("change it again", json!([]));
    agent.does(EDIT);
    assert!(agent.stop(false).blocked());
    agent.does("npm test");
    assert_ends_quietly(agent.stop(true));
}

#[test]
fn only_a_run_that_is_seen_to_pass_after_the_last_edit_counts() {
    for (calls, is_met) in [
        (&[(EDIT, true), ("npm test", true)][..], true),
        (&[("cat src/a.js", true)], true),
        (&[("npm test", true), (EDIT, true)], false),
        (&[(EDIT, true), ("npm test", false)], false),
        (&[(EDIT, true), ("npm test | tail", true)], false),
        (&[(EDIT, true), ("npm test &", true)], false),
        (&[(EDIT, true), ("npm test", true), ("npm test", false)], false),
    ] {
        let host = Host::new();
        let agent = bound(&host, "deny");
        for (command, succeeded) in calls {
            agent.tries(command);
            agent.ended(command, *succeeded);
        }
        assert_eq!(agent.stop(false).passed(), is_met, "{calls:?}");
    }
}

#[test]
fn an_edit_that_never_ran_owes_nothing_and_a_subagents_edit_does() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    agent.tries(EDIT);
    assert_ends_quietly(agent.stop(false));
    agent.subagent("a").ended(EDIT, true);
    assert!(agent.subagent("a").stop(false).passed() && agent.stop(false).blocked());
}

#[test]
fn where_exit_codes_are_hidden_a_run_counts_and_the_user_is_told_so_once() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    let ran = |command| {
        agent.send(EventKind::AfterCall(CallResult { call: shell(command), succeeded: None }))
    };
    ran(EDIT);
    assert_has(ran("npm test").shown(), "hides exit codes");
    ran(EDIT);
    assert_lacks(ran("npm test").shown(), "hides exit codes");
    assert_ends_quietly(agent.stop(false));
}

#[test]
fn what_is_owed_outlasts_an_interruption_and_waits_while_the_agent_only_plans() {
    let host = Host::new();
    let mut agent = bound(&host, "deny");
    agent.does(EDIT);
    agent.review("wait, plan it first", json!([]));
    agent.event.planning = true;
    assert_ends_quietly(agent.stop(false));
    agent.event.planning = false;
    assert!(agent.stop(false).blocked());
}

#[test]
fn a_mend_does_not_wipe_what_is_owed() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    agent.does(EDIT);
    let rules = json!([{"kind": "before-stop", "run": ["npm test", "npm run lint"]}]);
    agent.review("go on", json!([{"op": "mend", "id": "c1", "rules": rules}]));
    assert_has(agent.stop(false).heard(), "`npm run lint` has not run");
}

#[test]
fn a_rule_that_warns_only_tells_the_user_and_one_that_is_lifted_says_nothing() {
    let host = Host::new();
    let agent = bound(&host, "warn");
    agent.does(EDIT);
    let reply = agent.stop(false);
    assert!(reply.passed());
    assert_has(reply.shown(), "unmet: c1");
    agent.review("skip the tests", entry("allow", "c1", "skip the tests", json!({})));
    agent.does(EDIT);
    assert_ends_quietly(agent.stop(false));
}

#[test]
fn a_reply_is_sent_back_once_if_the_harness_passes_it_on() {
    let host = Host::new();
    let agent = host.started("s");
    let rule = json!({"kind": "content", "pattern": "[가-힣]", "in": ["reply"], "require": true});
    assert_has(agent.bind("한국어로 답해", rule).shown(), "sends the agent back once");
    assert_has(agent.stop(false).shown(), "only a reminder");
    let replies = |text: &str| host.answer("Other((\"reply\"", Fact::Text(json!(text).to_string()));
    replies("Done.");
    assert!(agent.stop(false).blocked());
    assert_has(agent.stop(true).shown(), "nothing in the reply matches");
    replies("끝났습니다.");
    assert_ends_quietly(agent.stop(false));
}
