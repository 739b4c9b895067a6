//! Which denied calls wait for the user, when they leave the list, and what is counted.

use crate::support::*;
use intent_review_guest::wit::ledger::{History, Progress, Request};

fn waiting(host: &Host) -> Vec<String> {
    let Progress::Attention(sessions) = host.ledger(&Request::ShowAttention) else { panic!() };
    sessions.into_iter().flat_map(|session| session.waiting).collect()
}

fn history(host: &Host) -> History {
    let Progress::Histories(mut list) = host.ledger(&Request::ShowHistories) else { panic!() };
    list.sessions.remove(0)
}

fn listed(agent: &Agent) -> Vec<String> {
    agent.status().approvals.into_iter().map(|it| format!("{} {}", it.id, it.constraint)).collect()
}

#[test]
fn a_question_waits_until_the_user_writes_and_a_denial_never_does() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind("never push", command_rule("git push", "deny"));
    agent.bind("ask before you commit", command_rule("git commit", "ask"));
    assert!(agent.tries("git push").stopped_by("c1") && agent.tries("git commit").stopped_by("c2"));
    assert_eq!(waiting(&host), ["a2"]);
    agent.review("No, not yet", json!([]));
    assert!(waiting(&host).is_empty());
    agent.tries("git commit");
    assert_eq!(waiting(&host), ["a2"]);
    for id in ["a1", "a2"] {
        host.run(Command::Approve(Some(id.into()))).unwrap();
    }
    assert!(waiting(&host).is_empty() && agent.tries("git push").passed());
}

#[test]
fn a_denied_call_leaves_the_list_with_the_last_constraint_that_stops_it() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind("never push", command_rule("git push", "deny"));
    agent.bind("no git", command_rule("git", "deny"));
    agent.tries("git push");
    host.run(Command::RemoveConstraint("c1".into())).unwrap();
    assert_eq!(listed(&agent), ["a1 no git"]);
    host.edit("c2", Some("leave git alone"), None).unwrap();
    assert_eq!(listed(&agent).len(), 1);
    host.edit("c2", None, Some(&[command_rule("git commit", "deny")])).unwrap();
    assert!(listed(&agent).is_empty());

    host.run(by_user("ask first", &[command_rule("rm", "ask")], true)).unwrap();
    agent.tries("rm a");
    assert_eq!(waiting(&host).len(), 1);
    host.run(Command::RemoveConstraint("p1".into())).unwrap();
    assert!(listed(&agent).is_empty() && waiting(&host).is_empty());
}

#[test]
fn a_denied_call_leaves_the_list_once_it_runs_with_the_users_leave() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind("never push", command_rule("git push", "deny"));
    agent.tries("git push");
    agent.review("go ahead", entry("allow", "c1", "go ahead", json!({})));
    agent.does("git push");
    assert!(listed(&agent).is_empty());
}

#[test]
fn dismissing_all_covers_each_live_session_and_spares_what_was_approved() {
    let host = Host::new();
    let (one, two) = (host.started("one"), host.started("two"));
    for agent in [&one, &two] {
        agent.bind("never push", command_rule("git push", "deny"));
        agent.tries("git push");
    }
    two.tries("git push -f");
    host.run(Command::Approve(Some("a2".into()))).unwrap();
    let Progress::Done(text) = host.ledger(&Request::Dismiss(None)) else { panic!() };
    assert_eq!(text.matches("That was in session").count(), 2, "{text}");
    assert_eq!((listed(&one), listed(&two)), (vec![], vec!["a2 never push".to_owned()]));
    host.ledger(&Request::Dismiss(Some("a2".into())));
    assert!(two.tries("git push -f").stopped_by("c1"));
}

#[test]
fn the_counts_outlast_the_log_and_the_constraint() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind("never push", command_rule("git push", "deny"));
    for _ in 0..100 {
        agent.tries("git push");
    }
    host.run(Command::Approve(Some("a1".into()))).unwrap();
    host.run(Command::Approve(Some("a1".into()))).unwrap();
    agent.review("go ahead", entry("allow", "c1", "go ahead", json!({})));
    host.run(Command::RemoveConstraint("c1".into())).unwrap();
    agent.bind("never rm", command_rule("rm", "deny"));

    let History { log_is_full, tallies, .. } = history(&host);
    let counts = tallies.iter().map(|it| (&*it.text, it.denied, it.approved, it.allowed));
    assert_eq!(Vec::from_iter(counts), [("never push", 100, 1, 1), ("never rm", 0, 0, 0)]);
    assert!(log_is_full);
}

#[test]
fn questions_warnings_and_turns_sent_back_are_counted_apart() {
    let host = Host::new();
    let mut agent = host.started("s");
    agent.event.harness.can_ask = true;
    agent.bind("ask before you commit", command_rule("git commit", "ask"));
    agent.bind("avoid apt", command_rule("apt", "warn"));
    agent.bind("always test", json!({"kind": "before-stop", "run": "make test"}));
    agent.tries("git commit -m refused");
    agent.tries("git commit -m agreed");
    agent.ended("git commit -m agreed", true);
    agent.does("apt update");
    agent.does("echo x > a.js");
    assert!(agent.stop(false).blocked());
    let tallies = history(&host).tallies;
    let counts =
        tallies.iter().map(|it| [it.denied, it.asked, it.approved, it.warned, it.sent_back]);
    assert_eq!(Vec::from_iter(counts), [[0, 2, 1, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 0, 1]]);
}
