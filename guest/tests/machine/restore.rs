//! Constraints coming back into a context that lost them, or never had them.

use crate::support::*;

const TEXT: &str = "원본 파일은 \"절대\" 건드리지 마";

fn with_constraint<'a>(host: &'a Host, session: &str) -> Agent<'a> {
    let agent = host.started(session);
    assert!(agent.review(TEXT, json!([add("c1", TEXT)])).recorded());
    agent
}

fn with_many(agent: &Agent, count: usize, repeats: usize) -> Vec<String> {
    let text = |n| {
        format!(
            "{n}번 조건: {}끝",
            "고객 정보가 담긴 원본 파일은 수정하지 않는다 😀 ".repeat(repeats)
        )
    };
    let texts: Vec<String> = (0..count).map(text).collect();
    for (batch, texts) in texts.chunks(50).enumerate() {
        let entries =
            texts.iter().enumerate().map(|(n, text)| add(&format!("c{batch}-{n}"), text)).collect();
        assert!(agent.review(&texts.join("\n"), entries).recorded());
    }
    texts
}

#[test]
fn constraints_and_unreviewed_messages_survive_word_for_word() {
    let host = Host::new();
    let agent = with_constraint(&host, "s");
    let review = agent.say("and never push").review();
    let restores = [StartKind::Compacted, StartKind::Compacted, StartKind::Resumed]
        .map(|kind| agent.start(kind));
    for restore in &restores {
        for part in [TEXT, "> and never push", "revision 1", "not permission", "source_quote"] {
            assert_has(restore.heard(), part);
        }
        assert_eq!(restore.review(), review);
    }
    assert_ne!(
        restores[0].heard(),
        restores[1].heard(),
        "a harness may drop text that it has seen"
    );
}

#[test]
fn a_restore_past_the_limit_arrives_whole_before_any_work() {
    for repeats in [3, 30] {
        let host = Host::new();
        let agent = host.started("s");
        let texts = with_many(&agent, 200, repeats);
        let mut heard = agent.start(StartKind::Compacted).heard();
        assert!(heard.len() < texts.concat().len());
        while let reply = agent.tries("make")
            && reply.awaits_restore()
        {
            heard += &reply.heard();
            let sibling = agent.tries("make test");
            assert!(
                sibling.awaits_restore() || sibling.denied_for("came with the call before it"),
                "a call of the same response has not seen the rest"
            );
            heard += &sibling.heard();
            heard += &agent.send(EventKind::CallsDone(Vec::new())).heard();
        }
        for text in &texts {
            assert_eq!(heard.matches(&format!(": {text}")).count(), 1, "{text}");
        }
    }
}

#[test]
fn a_submission_does_not_let_the_call_beside_it_overtake_a_restore() {
    let host = Host::new();
    let agent = host.started("s");
    let texts = with_many(&agent, 200, 4);
    let review = agent.say("go on").review();
    agent.start(StartKind::Compacted);
    assert!(agent.submit(&review, json!([])).recorded());
    let denial = agent.tries("make");
    assert!(denial.awaits_restore());
    assert_has(denial.heard(), &texts[199]);
    assert!(agent.tries("make").passed(), "the same call again shows that the denial was read");
}

#[test]
fn a_request_without_the_brief_gets_one_for_itself() {
    let host = Host::new();
    let mut agent = host.agent("s");
    agent.event.room = u32::MAX;
    let first = agent.say(TEXT);
    agent.submit(&first.review(), json!([add("c1", TEXT)]));
    assert_eq!(agent.send(EventKind::ModelRequest(vec![first.heard()])).heard(), "");
    assert_has(agent.send(EventKind::ModelRequest(vec!["a summary".into()])).heard(), TEXT);
    let subagent = agent.subagent("a").send(EventKind::ModelRequest(Vec::new())).heard();
    assert_has(&subagent, TEXT);
    assert_lacks(&subagent, "intent-review submit");
}

#[test]
fn a_fork_has_its_parents_constraints_and_then_goes_its_own_way() {
    let host = Host::new();
    let parent = with_constraint(&host, "s");
    parent.say("and never push");
    host.answer("ParentSession", Fact::Text("s".into()));
    let fork = host.agent("fork");
    let restore = fork.start(StartKind::Forked);
    assert_has(restore.heard(), TEXT);
    assert!(fork.submit(&restore.review(), json!([add("c2", "never push")])).recorded());
    assert_eq!(parent.constraints(), [TEXT]);
}

#[test]
fn a_parent_named_late_is_restored_before_any_work() {
    let host = Host::new();
    with_constraint(&host, "s");
    let fork = host.agent("fork");
    fork.start(StartKind::Forked);
    let review = fork.say("use tabs").review();
    host.answer("ParentSession", Fact::Text("s".into()));
    assert!(fork.submit(&review, json!([add("c2", "use tabs")])).recorded());
    assert_has(fork.tries("make").heard(), TEXT);
    assert_eq!(fork.constraints(), [TEXT, "use tabs"]);
}

#[test]
fn a_plain_clear_starts_afresh_and_says_how_to_keep() {
    let host = Host::new();
    with_constraint(&host, "s").send(EventKind::End);
    let cleared = host.agent("t");
    let start = cleared.start(StartKind::Cleared);
    assert_lacks(start.heard(), TEXT);
    assert_has(start.shown(), "intent-review constraint keep");
    cleared.review("a new job", json!([]));
    assert!(cleared.tries("make").passed() && cleared.constraints().is_empty());
    host.run(Command::KeepConstraints(None)).unwrap();
    assert_has(cleared.tries("make").heard(), TEXT);
}

#[test]
fn what_a_clear_left_behind_can_be_kept_after_a_second_one() {
    let host = Host::new();
    with_constraint(&host, "s").send(EventKind::End);
    host.pass(HOUR / 3600);
    host.agent("t").start(StartKind::Cleared);
    host.agent("t").send(EventKind::End);
    assert_has(host.agent("u").start(StartKind::Cleared).shown(), "constraint keep");
    assert_has(host.run(Command::KeepConstraints(None)).unwrap(), TEXT);
}

#[test]
fn accepting_a_plan_into_a_cleared_context_keeps_the_constraints() {
    for plan_was_seen in [true, false] {
        let host = Host::new();
        let agent = with_constraint(&host, "s");
        if plan_was_seen {
            agent.send(EventKind::BeforeCall(call("ExitPlanMode", Action::ProposePlan)));
        }
        agent.send(EventKind::End);
        let cleared = host.agent("t");
        let (start, work) = (cleared.start(StartKind::Cleared), cleared.tries("make"));
        assert_has(if plan_was_seen { start.heard() } else { work.heard() }, TEXT);
        assert_eq!(work.passed(), plan_was_seen);
    }
}

#[test]
fn state_follows_a_session_resumed_in_another_project_and_back() {
    let (first, second) = (Host::new(), Host::new());
    with_constraint(&first, "s");
    second.pass(HOUR);
    second.answer("StateElsewhere", Fact::Text(first.run(Command::ExportState).unwrap()));
    assert_has(second.agent("s").start(StartKind::Resumed).heard(), TEXT);
    second.agent("s").review("use tabs", json!([add("c2", "use tabs")]));
    first.answer("StateElsewhere", Fact::Text(second.run(Command::ExportState).unwrap()));
    assert_has(first.agent("s").start(StartKind::Resumed).heard(), "use tabs");
}

#[test]
fn subagents_get_the_constraints_and_later_changes_but_no_gate() {
    let host = Host::new();
    let agent = with_constraint(&host, "s");
    let subagent = agent.subagent("a");
    assert_has(subagent.start(StartKind::Fresh).heard(), TEXT);
    let review = agent.say("never push; the original is fair game").review();
    assert!(
        subagent.tries("make").passed()
            && subagent.submit(&review, json!([])).denied_for("Only the main agent")
    );
    agent.submit(
        &review,
        json!([add("c2", "never push"), {"op": "remove", "id": "c1", "source_quote": "fair game"}]),
    );
    let next = subagent.tries("make");
    assert!(next.passed());
    assert_has(next.heard(), "c1 no longer applies");
    assert_has(next.heard(), "never push");
    assert_eq!(subagent.tries("make").heard(), "");
}

#[test]
fn a_compaction_whose_reply_carries_nothing_is_made_good_at_the_next_call() {
    let host = Host::new();
    let subagent = with_constraint(&host, "s").subagent("a");
    subagent.start(StartKind::Fresh);
    let mut mute = subagent.clone();
    mute.event.room = 0;
    mute.start(StartKind::Compacted);
    assert_has(subagent.tries("make").heard(), TEXT);
    assert!(subagent.tries("make").passed());
}
