//! The user's word makes an exception to a constraint: `allow` and `approve`.

use crate::support::*;

const YES: &str = "ok commit it";

fn bound<'h>(host: &'h Host, effect: &str) -> Agent<'h> {
    let agent = host.started("s");
    let rule = json!({"kind": "command", "commands": ["git commit", "git push"], "effect": effect});
    agent.bind("never commit or push without asking", rule);
    agent
}

fn allow(id: &str, narrowing: Value) -> Value {
    entry("allow", id, YES, narrowing)
}

fn approve_command(command: &str) -> Value {
    json!([{"op": "approve", "command": command, "source_quote": YES}])
}

#[test]
fn one_message_allows_until_the_next_one() {
    for effect in ["deny", "ask"] {
        let host = Host::new();
        let mut agent = bound(&host, effect);
        agent.event.harness.can_ask = true;
        assert_has(
            agent.review(YES, allow("c1", json!({}))).shown(),
            "is lifted until your next message",
        );
        assert!(agent.tries("git commit -m x").passed());
        agent.ended("git commit -m x", false);
        agent.does("git add -A && git commit -m y");
        agent.stop(false);
        let next = agent.say("now the docs");
        assert_has(next.heard(), "c1 binds again");
        agent.submit(&next.review(), json!([]));
        agent.event.harness.can_ask = false;
        assert!(agent.tries("git commit -m x").stopped_by("c1"));
    }
}

#[test]
fn the_submission_that_a_denial_shows_works_after_an_empty_review() {
    let host = Host::new();
    host.write("data/a.csv", "rows");
    host.write(".env", "KEY=1");
    let agent = bound(&host, "deny");
    agent.bind("keep the data", json!({"kind": "protect-path", "paths": ["data/"]}));
    agent.bind("no secrets", json!({"kind": "no-read", "paths": [".env", "*.pem"]}));
    agent.bind("no packages", json!({"kind": "no-new-deps"}));
    for (call, still_denied, id) in [
        ("git add -A && git commit -m x", "git push", "c1"),
        ("git -C . push", "git commit", "c1"),
        ("echo x >> data/a.csv", "rm data/b.csv", "c2"),
        ("cat .env", "cat key.pem", "c3"),
        ("npm install zod", "npm install left-pad", "c4"),
    ] {
        agent.review(YES, json!([]));
        let denial = agent.tries(call).heard();
        let shown = denial.lines().find(|line| line.starts_with("intent-review submit")).unwrap();
        assert!(agent.tries(&shown.replace("...", YES)).recorded(), "{shown}");
        agent.does(call);
        assert!(agent.tries(still_denied).stopped_by(id), "{shown}");
    }
}

#[test]
fn a_narrowed_allow_leaves_the_rest_of_the_call_to_be_judged() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind("only review", json!({"kind": "read-only"}));
    agent.review(YES, allow("c1", json!({"commands": "git commit", "paths": ["notes.md"]})));
    agent.does("git add -A && git commit -m x");
    agent.does("echo x > notes.md");
    assert!(agent.tries("git commit -m x && rm a.py").denied_for("`rm a.py` removes"));
}

#[test]
fn only_the_latest_message_can_lift_and_never_the_one_that_set_the_constraint() {
    let host = Host::new();
    let agent = host.started("s");
    let review = agent.say("never commit").review();
    let mut added = add("c1", "never commit");
    added["rules"] = json!([command_rule("git commit", "deny")]);
    agent.submit(&review, json!([added]));
    assert_lacks(agent.tries("git commit").heard(), "latest message");
    let lifts = |words: &str| {
        let approve = json!([{"op": "approve", "command": "git commit", "source_quote": words}]);
        let rest = [("allow", json!({})), ("replace", json!({"text": "x"})), ("remove", json!({}))];
        [approve, entry("approve", "a1", words, json!({}))]
            .into_iter()
            .chain(rest.map(|(op, rest)| entry(op, "c1", words, rest)))
            .collect::<Vec<_>>()
    };
    for entries in lifts("never commit") {
        assert!(
            agent.submit(&review, entries).denied_for("the message that set c1 cannot lift it")
        );
    }
    agent.review(YES, json!([]));
    let review = agent.say("thanks").review();
    agent.submit(&review, json!([]));
    for entries in lifts(YES) {
        assert!(agent.submit(&review, entries).denied_for("is not in the user's latest message"));
    }
    for entries in [0, 2, 3].map(|at| lifts("thanks").remove(at)) {
        assert!(agent.submit(&review, entries.clone()).recorded(), "{entries}");
    }
}

#[test]
fn an_allow_that_could_not_work_is_refused() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    let review = agent.say(YES).review();
    for (narrowing, cause) in [
        (
            json!({"paths": ["src/"]}),
            r#"In the right form: {"op":"allow","id":"c1","source_quote":"ok commit it"}"#,
        ),
        (json!({"commands": ["$ git commit"]}), "$ git commit"),
        (json!({"command": "git commit"}), r#""commands":"git commit""#),
    ] {
        assert!(agent.submit(&review, allow("c1", narrowing)).denied_for(cause), "{cause}");
    }
    agent.say("wait");
    assert!(agent.submit(&review, allow("c1", json!({}))).denied_for("the user has written since"));
}

#[test]
fn the_user_is_told_when_another_constraint_still_stops_what_they_allowed() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    agent.bind("only review", json!({"kind": "read-only"}));
    let review = agent.say(YES).review();
    let commit = |id| allow(id, json!({"commands": ["git commit"]}));
    assert_has(agent.submit(&review, commit("c1")).shown(), "still stopped by c2");
    assert!(agent.tries("git commit").stopped_by("c2"));
    assert_lacks(agent.submit(&review, commit("c2")).shown(), "still stopped");
    agent.does("git commit");
}

#[test]
fn a_locked_ask_can_be_allowed_from_chat_and_a_locked_deny_cannot() {
    for pin in [false, true] {
        let host = Host::new();
        let agent = host.started("s");
        let [ask, deny] = if pin { ["p1", "p2"] } else { ["u1", "u2"] };
        host.run(by_user("ask first", &[command_rule("git commit", "ask")], pin)).unwrap();
        host.run(by_user("no pushes", &[command_rule("git push", "deny")], pin)).unwrap();
        let review = agent.say(YES).review();
        for entries in [
            allow(deny, json!({})),
            approve_command("git push"),
            entry("remove", deny, YES, json!({})),
        ] {
            assert!(agent.submit(&review, entries).denied_for(&format!("{deny} is locked")));
        }
        assert!(agent.submit(&review, allow(ask, json!({}))).recorded());
        agent.does("git commit");
        assert!(agent.tries("git push").denied_for("locked"));
    }
}

#[test]
fn an_allowance_is_in_the_brief_after_a_compaction_and_ends_after_a_day() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    agent.review(YES, allow("c1", json!({"commands": ["git commit"]})));
    assert_has(agent.start(StartKind::Compacted).heard(), "lifted c1 for `git commit`");
    agent.does("git commit");
    host.pass(DAY);
    assert!(agent.tries("git commit").stopped_by("c1"));
}

#[test]
fn an_allow_accepts_an_open_breach_and_keeps_the_earlier_version() {
    let host = Host::new();
    host.write("data/a.csv", "rows");
    let agent = host.started("s");
    agent.bind("keep the data", json!({"kind": "protect-path", "paths": ["data/"]}));
    agent.tries("python report.py");
    host.write("data/a.csv", "new rows");
    assert_has(agent.ended("python report.py", true).heard(), "A constraint was broken");
    let reply = agent.review("that is fine", entry("allow", "c1", "that is fine", json!({})));
    assert_has(reply.shown(), "This accepts what had broken it: data/a.csv");
    assert!(agent.stop(false).passed());
    host.run(Command::Restore(format!("{ROOT}/data/a.csv"))).unwrap();
    assert_eq!(host.file("data/a.csv").unwrap(), "rows");
}

#[test]
fn what_a_script_changes_is_no_breach_only_where_it_was_allowed() {
    let host = Host::new();
    ["data/a.csv", "data/b.csv"].iter().for_each(|path| host.write(path, "rows"));
    let agent = host.started("s");
    agent.bind("keep the data", json!({"kind": "protect-path", "paths": ["data/"]}));
    agent.review("fix a.csv", entry("allow", "c1", "fix a.csv", json!({"paths": ["data/a.csv"]})));
    agent.tries("python fix.py");
    ["data/a.csv", "data/b.csv"].iter().for_each(|path| host.write(path, "new rows"));
    let shown = agent.ended("python fix.py", true).shown();
    assert_has(&shown, "data/b.csv was changed");
    assert_lacks(shown, "a.csv");
}

#[test]
fn an_approval_covers_that_call_once() {
    let host = Host::new();
    let agent = bound(&host, "ask");
    assert_has(agent.tries("git commit -m x").shown(), "intent-review approve a1");
    host.run(Command::Approve(None)).unwrap();
    assert!(agent.tries("git commit -m y").stopped_by("c1"));
    agent.does("git commit -m x");
    assert!(agent.tries("git commit -m x").stopped_by("c1"));
}

#[test]
fn the_latest_message_approves_a_call_that_was_denied_after_it() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    let review = agent.say(YES).review();
    agent.submit(&review, json!([]));
    assert!(agent.tries("git commit").stopped_by("c1"));
    assert!(agent.submit(&review, entry("approve", "a1", YES, json!({}))).recorded());
    agent.does("git commit");

    agent.say(YES);
    agent.subagent("a").tries("git push");
    agent.subagent("a").tries("git push");
    let review = agent.say("how is it going?").review();
    assert!(
        agent.submit(&review, entry("approve", "a2", YES, json!({}))).denied_for("came before a2")
    );
}

#[test]
fn a_command_that_was_approved_beforehand_may_have_more_words_but_break_nothing_else() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    agent.bind("never skip the hooks", command_rule("git commit --no-verify", "deny"));
    assert_has(agent.review(YES, approve_command("git commit")).shown(), "may run once");
    assert!(agent.tries("git commit --no-verify -m x").stopped_by("c2"));
    assert!(agent.tries("git commit -m x && git push").stopped_by("c1"));
    agent.does("git add -A && git commit -m x");
    assert!(agent.tries("git commit -m x").stopped_by("c1"));
}

#[test]
fn a_call_that_fails_gets_its_approval_back_until_the_next_message() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    agent.review(YES, approve_command("git commit"));
    for _ in 0..2 {
        assert!(agent.tries("git commit -m x").passed());
        agent.ended("git commit -m x", false);
    }
    agent.review("leave it", json!([]));
    assert!(agent.tries("git commit -m x").stopped_by("c1"));
}

#[test]
fn a_yes_at_the_harness_prompt_is_not_asked_for_again_when_the_call_fails() {
    let host = Host::new();
    let mut agent = bound(&host, "ask");
    agent.event.harness.can_ask = true;
    let asks = || matches!(agent.tries("git commit").0.decision, Decision::Ask(_));
    // The user refuses the first time, so that call never ends.
    assert!(asks() && asks());
    agent.ended("git commit", false);
    agent.does("git commit");
    assert!(asks());
}

#[test]
fn an_undo_or_a_pause_ends_an_allowance_and_its_words_cannot_be_quoted_again() {
    for commands in [&[Command::Undo][..], &[Command::Pause, Command::Resume]] {
        let host = Host::new();
        let agent = bound(&host, "deny");
        let review = agent.say(YES).review();
        agent.submit(&review, allow("c1", json!({})));
        commands.iter().for_each(|command| drop(host.run(command.clone()).unwrap()));
        agent.start(StartKind::Compacted);
        assert!(agent.tries("git commit").stopped_by("c1"));
        assert!(agent.submit(&review, allow("c1", json!({}))).denied_for("latest message"));
    }
}

#[test]
fn an_allowance_that_has_ended_is_not_in_the_way_of_an_undo() {
    let host = Host::new();
    let agent = bound(&host, "deny");
    agent.review(YES, allow("c1", json!({})));
    agent.say("next");
    assert_has(host.run(Command::Undo).unwrap(), "removed c1");
}

#[test]
fn staging_leaves_an_approved_commit_unspent_and_the_next_message_narrows_it() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind("only review", json!({"kind": "read-only"}));
    agent.review(YES, approve_command("git commit"));
    agent.does("git add -A");
    agent.does("git commit -m x");
    agent.review(YES, approve_command("git commit"));
    agent.review("wait, not yet", json!([]));
    assert!(agent.tries("git commit -m x").stopped_by("c1"));
}

#[test]
fn an_allowed_script_is_no_breach_beside_other_calls_or_in_the_background() {
    for script in ["python gen.py", "python gen.py &"] {
        let host = Host::new();
        host.write("data/a.csv", "rows");
        let agent = host.started("s");
        agent.bind("keep the data", json!({"kind": "protect-path", "paths": ["data/"]}));
        agent.review(YES, allow("c1", json!({"commands": ["python gen.py"]})));
        agent.tries(script);
        if script.ends_with('&') {
            agent.ended(script, true);
        }
        agent.tries("make test");
        host.write("data/a.csv", "new rows");
        assert_eq!(agent.ended("make test", true).shown(), "");
        agent.ended(script, true);
        assert!(agent.stop(false).passed());
    }
}

#[test]
fn an_allowed_commit_does_not_excuse_a_script_beside_it() {
    let host = Host::new();
    host.write("data/a.csv", "rows");
    let agent = host.started("s");
    agent.bind("keep the data", json!({"kind": "protect-path", "paths": ["data/"]}));
    agent.review(YES, allow("c1", json!({"commands": ["git commit"]})));
    let call = "cd . && python gen.py && git commit -am x";
    agent.tries(call);
    host.write("data/a.csv", "new rows");
    assert_has(agent.ended(call, true).heard(), "A constraint was broken");
    let narrowing = json!({"commands": ["python gen.py"], "paths": ["data/a.cvs"]});
    let shown = agent.review(YES, allow("c1", narrowing)).shown();
    assert_has(&shown, "accepts what had broken it: data/a.csv");
    assert_has(shown, "the nearest name is `data/a.csv`");
}

#[test]
fn a_denial_suggests_allowing_no_more_than_the_command_that_was_stopped() {
    for (call, narrowed) in [
        ("gh pr create --fill", "gh pr create"),
        ("doppler run -- npm run deploy", "npm run deploy"),
    ] {
        let host = Host::new();
        let agent = host.started("s");
        agent.bind("only look", json!({"kind": "read-only"}));
        assert_has(agent.tries(call).heard(), &format!(r#""commands":["{narrowed}"]"#));
        agent.review(YES, allow("c1", json!({"commands": [narrowed]})));
        assert!(agent.tries(call).passed());
        assert!(agent.tries("gh pr merge 1").stopped_by("c1"));
    }
}
