//! Races, crashes, damage, other versions and clean-up.

use crate::duties::{PROMPT, weekly};
use crate::support::*;
use crate::tasks::assign;
use std::cell::Cell;

fn with_constraint(host: &Host) -> Agent<'_> {
    let agent = host.started("s");
    agent.bind("never push", json!({"kind": "command", "commands": ["git push"]}));
    agent
}

fn latest(host: &Host) -> String {
    host.folder.generations("sessions").pop().unwrap()
}

/// Sends the event with `rival` running before its file operation number `moment`, if it gets that far.
fn raced(agent: &Agent, kind: EventKind, moment: usize, rival: &dyn Fn()) -> Option<Reply> {
    let operations = Cell::new(0);
    let between = || {
        if operations.replace(operations.get() + 1) == moment {
            rival();
        }
    };
    let verdict = agent.host.decide(
        &Interleaved { folder: &agent.host.folder, between: &between },
        &agent.event(kind),
        &|| (),
    );
    (operations.get() > moment).then_some(Reply(verdict))
}

#[test]
fn a_writer_overtaken_at_any_point_by_any_number_loses_nothing() {
    for (rivals, new_session) in [(1, false), (2, false), (5, false), (1, true), (5, true)] {
        for moment in 0.. {
            let host = Host::new();
            let agent = if new_session { host.agent("s") } else { with_constraint(&host) };
            let rival = || (0..rivals).for_each(|_| drop(agent.say("rival")));
            if raced(&agent, EventKind::Message(typed("slow")), moment, &rival).is_none() {
                assert!(moment > 8);
                break;
            }
            let denial = agent.tries("ls").heard();
            assert_eq!(
                (denial.matches("> slow").count(), denial.matches("> rival").count()),
                (1, rivals),
                "at {moment}"
            );
        }
    }
}

#[test]
fn of_two_sessions_stopping_at_once_exactly_one_gets_the_duty() {
    for moment in 0.. {
        let host = Host::new();
        host.run(weekly("audit", None)).unwrap();
        let (agent, other, other_got_it) = (host.started("s"), host.started("t"), Cell::new(false));
        let rival = || {
            host.run_on(
                &host.folder,
                Some("s"),
                &by_user("a change to make the session's save conflict", &[], false),
            )
            .unwrap();
            other_got_it.set(other.stop(false).blocked());
        };
        let Some(reply) = raced(&agent, EventKind::Stop(false), moment, &rival) else { break };
        assert_ne!(reply.heard().contains(PROMPT), other_got_it.get(), "at {moment}");
    }
}

#[test]
fn a_crash_at_any_write_leaves_the_old_state_or_the_new_and_acknowledges_only_the_new() {
    let mut outcomes = Vec::new();
    for changes in 0..8 {
        let host = Host::new();
        let agent = with_constraint(&host);
        let review = agent.say("use tabs").review();
        host.folder.with(|folder| folder.changes_left = Some(changes));
        let acknowledged = agent.submit(&review, json!([add("c2", "use tabs")])).recorded();
        host.folder.with(|folder| folder.changes_left = None);
        assert_eq!(agent.constraints().len(), 1 + usize::from(acknowledged));
        assert_eq!(agent.tries("ls").passed(), acknowledged);
        outcomes.push(acknowledged);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_full_disk_swallows_no_prompt_loops_no_stop_and_lifts_no_rule() {
    let host = Host::new();
    let agent = with_constraint(&host);
    host.run(weekly("audit", None)).unwrap();
    host.folder.with(|folder| folder.changes_left = Some(0));
    for reply in [agent.say("hello"), agent.stop(false)] {
        assert!(reply.passed());
        assert_has(reply.shown(), "the disk is full");
    }
    assert!(agent.tries("git push").stopped_by("c1") && agent.tries("rm big.log").passed());
}

#[test]
fn damaged_state_is_kept_and_the_last_good_one_used() {
    let host = Host::new();
    let agent = with_constraint(&host);
    agent.review("go on", json!([]));
    host.folder.put(&latest(&host), "{\"oldest_reader\": 1, \"id\": \"cut of");
    assert_has(&host.status(None).problems[0].cause, "damaged");
    assert_has(agent.say("hello").shown(), "damaged");
    assert!(
        agent.review("again", json!([])).shown().is_empty()
            && agent.review("and again", json!([])).recorded()
    );
    assert!(agent.tries("git push").stopped_by("c1") && host.folder.holds("cut of"));
}

#[test]
fn a_session_that_a_damaged_list_lost_is_listed_again_when_it_stops() {
    let host = Host::new();
    let agent = with_constraint(&host);
    host.folder.put("roster/1.json", "junk");
    assert!(host.status(None).sessions.is_empty());
    agent.stop(false);
    assert!(host.status(None).sessions[0].live);
}

#[test]
fn with_no_good_state_or_a_newer_format_work_waits_and_pause_still_works() {
    for (contents, cause) in
        [("{}", "damaged"), (r#"{"oldest_reader": 2, "all": "new"}"#, "newer version")]
    {
        let host = Host::new();
        let agent = with_constraint(&host);
        host.folder.generations("sessions").iter().for_each(|path| host.folder.put(path, contents));
        let denial = agent.tries("ls");
        assert!(denial.denied_for(cause) && denial.heard().contains("intent-review pause"));
        assert!(
            [agent.say("hello"), agent.stop(false)]
                .iter()
                .all(|reply| reply.passed() && reply.shown().contains(cause))
        );
        host.run(Command::Pause).unwrap();
        assert!(agent.tries("ls").passed());
        assert_eq!(host.folder.text(&latest(&host)), contents);
    }
}

#[test]
fn state_that_is_gone_is_reported_to_the_user_and_the_model() {
    let host = Host::new();
    let agent = with_constraint(&host);
    host.folder.with(|folder| *folder = Default::default());
    host.answer("StateElsewhere", Fact::Flag(true));
    let reply = agent.tries("ls");
    assert!(
        reply.passed() && reply.shown().contains("is gone") && reply.heard().contains("is gone")
    );
    assert_eq!(agent.tries("ls").shown(), "");
}

#[test]
fn fields_from_a_later_version_are_preserved() {
    let host = Host::new();
    let agent = with_constraint(&host);
    let mut state: Value = serde_json::from_str(&host.folder.text(&latest(&host))).unwrap();
    let places =
        ["", "/reviews", "/main", "/turn", "/watch", "/constraints/0", "/constraints/0/rules/0"];
    for place in places {
        state.pointer_mut(place).unwrap()["later"] = json!({"kept": [1]});
    }
    host.folder.put(&latest(&host), format!("\u{feff}{state:#}"));
    agent.review("go on", json!([]));
    let saved: Value = serde_json::from_str(&host.folder.text(&latest(&host))).unwrap();
    for place in places {
        assert_eq!(saved.pointer(place).unwrap()["later"], json!({"kept": [1]}), "{place}");
    }
}

#[test]
fn intent_loop_state_is_imported_and_left_as_it_is() {
    let host = Host::new();
    // The SHA-256 of "abc".
    let path = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad.json";
    let old = json!({
        "constraints": {"원본 보존": {"text": "원본 유지", "source_quote": "원본은 그대로", "message_id": "m1"}},
        "pending": [{"id": "m2", "text": "use tabs"}], "reviewed": false, "review_id": "x", "last_delivery": null,
    });
    host.folder.put(path, old.to_string());
    let agent = host.agent("abc");
    let restore = agent.start(StartKind::Resumed);
    assert_has(restore.heard(), "원본은 그대로");
    assert!(
        agent.tries("ls").gated()
            && agent.submit(&restore.review(), json!([add("c1", "use tabs")])).recorded()
    );
    assert_eq!(agent.constraints(), ["원본 유지", "use tabs"]);
    agent.review(
        "이제 고쳐도 돼",
        json!([{"op": "remove", "id": "원본 보존", "source_quote": "고쳐도 돼"}]),
    );
    assert_eq!(agent.constraints(), ["use tabs"]);
    assert_eq!(host.folder.text(path), old.to_string());
}

#[test]
fn format_1_opens_whole() {
    let host = Host::with_format_1();
    host.write("data/orders.csv", "ruined");
    let (agent, status) = (host.agent("stored"), host.status(None));
    assert!(status.problems.is_empty());
    assert_eq!(
        (status.gate.as_str(), status.tasks.len(), status.duties[0].unfinished),
        ("writes", 2, 1)
    );
    assert_eq!(
        agent.constraints(),
        ["푸시 금지", "원본은 건드리지 마", "Python if possible", "ask before you commit"]
    );
    let restore = agent.start(StartKind::Resumed).heard();
    for part in ["c2 (prefer)", "u1 (must, locked)", "> and use tabs", "Which region?"] {
        assert_has(&restore, part);
    }
    let message = agent.say("go on");
    assert_has(message.heard(), "saved answer");
    agent.submit(&message.review(), json!([]));
    assert!(
        agent.tries("git push").stopped_by("p1")
            && agent.tries("rm data/orders.csv").stopped_by("c1")
    );
    assert!(agent.tries("git commit -m x").passed(), "it was approved");
    host.run(Command::Restore(format!("{ROOT}/data/orders.csv"))).unwrap();
    assert_eq!(host.file("data/orders.csv").unwrap(), "original");
    assert_has(host.run(Command::Undo).unwrap(), "removed u1");

    // This session has no open review, so its file has an outline.
    let reply = host.agent("outlined").tries("make deploy");
    assert!(reply.stopped_by("c1"));
    assert_has(reply.heard(), "배포하지 마");
    assert_lacks(reply.shown(), "another program changed");
}

#[test]
fn old_sessions_go_unattended_but_never_one_that_can_be_resumed_with_something_in_it() {
    let host = Host::new();
    let agent = with_constraint(&host);
    agent.review("a private remark", json!([]));
    assign(&host.started("with a task"), "Which region?");
    let sessions = || host.folder.list("sessions").unwrap().len();
    for day in 0..100 {
        host.pass(DAY);
        host.started(&format!("day {day}")).send(EventKind::End);
    }
    assert!(sessions() <= 16, "{}", sessions());
    assert!(!host.folder.holds("a private remark"));
    assert_eq!(agent.constraints(), ["never push"]);
    agent.send(EventKind::End);
    host.run(Command::Gc).unwrap();
    assert_eq!(sessions(), 2);
    host.answer("Resumable", Fact::Flag(false));
    host.run(Command::Gc).unwrap();
    assert_eq!(sessions(), 1);
}

#[test]
fn a_trimmed_session_still_notices_an_edit() {
    let host = Host::new();
    let agent = with_constraint(&host);
    agent.review("a private remark", json!([]));
    host.pass(8 * DAY);
    host.run(Command::Gc).unwrap();
    assert!(!host.folder.holds("a private remark"));
    let path = latest(&host);
    host.folder.put(&path, host.folder.text(&path).replace("pu", "PU"));
    assert_has(agent.tries("ls").shown(), "no longer be your words");
}

#[test]
fn a_long_session_stays_small() {
    let host = Host::new();
    let agent = with_constraint(&host);
    for turn in 0..300 {
        agent.review(&format!("message {turn}"), json!([]));
        agent.subagent(&format!("agent {turn}")).start(StartKind::Fresh);
    }
    assert!(host.folder.contents().files.values().map(Vec::len).sum::<usize>() < 80_000);
}

#[test]
fn a_file_cut_anywhere_is_not_trusted_for_its_outline() {
    let host = Host::new();
    let agent = with_constraint(&host);
    let (path, whole) = (latest(&host), host.folder.contents());
    assert!(host.folder.holds("\"outline\":"));
    for length in (0..whole.files[&path].len()).step_by(97) {
        host.folder.with(|folder| *folder = whole.clone());
        host.folder.put(&path, &whole.files[&path][..length]);
        assert_has(agent.tries("ls").shown(), "damaged");
    }
}

#[test]
fn a_search_and_replace_that_reaches_the_state_is_reported_once() {
    for is_gated in [false, true] {
        let host = Host::new();
        let agent = with_constraint(&host);
        if is_gated {
            agent.say("go on");
        }
        let path = latest(&host);
        host.folder.put(&path, host.folder.text(&path).replace("pu", "PU"));
        let reply = agent.tries("ls");
        assert_has(reply.shown(), "no longer be your words");
        assert_has(reply.heard(), "Leave that folder out");
        assert_eq!(agent.tries("ls").shown(), "");
    }
}
