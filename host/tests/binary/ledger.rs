//! What waits for the user, the status line, the log, and commands beside several sessions.

use crate::rig::{Agent, BREAKS, Rig, feed, files, no_push, protect};
use serde_json::{Value, json};
use std::fs;

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

/// The status line as Claude Code asks for it.
fn line(rig: &Rig, session: &str) -> String {
    let input = json!({"session_id": session, "cwd": rig.project});
    let output = feed(&mut rig.command(&["statusline"]), input.to_string()).wait_with_output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

fn tag(agent: &Agent) -> String {
    agent.status()["tag"].as_str().unwrap().to_owned()
}

/// Each of two live sessions has a constraint, and has had a call denied.
fn two(rig: &Rig) -> (Agent<'_>, Agent<'_>) {
    let (one, two) = (rig.session("one"), rig.session("two"));
    one.is_told("c1", "Never push", no_push());
    two.is_told("c2", "Keep the data", protect("data.csv"));
    one.shell("git push").denies(BREAKS);
    two.shell("rm data.csv").denies(BREAKS);
    (one, two)
}

#[test]
fn only_what_waits_is_counted_and_either_kind_can_be_dismissed() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    agent.shell("git push").denies(BREAKS);
    assert_eq!(line(&rig, "s"), "");
    assert_has(&rig.ok(&["status"]), &["Denied (", "a1  git push"]);

    let mend = json!([{"op": "mend", "id": "c1", "rules": []}]);
    agent.reviews("Go on", &mend).tells_user("approve a2");
    assert_eq!(line(&rig, "s"), "1 to approve\n");
    assert_has(&rig.ok(&["status"]), &["Waiting for you", "intent-review dismiss a2"]);
    let listed = agent.status()["approvals"].take();
    assert_eq!([&listed[0]["waiting"], &listed[1]["waiting"]], [false, true]);

    assert_has(&rig.ok(&["dismiss", "a2"]), &["dismissed a2: mend c1"]);
    assert_eq!(line(&rig, "s"), "");
    assert_has(&rig.fails(&["dismiss", "a2"]), &["no denied call `a2`"]);
    assert_eq!(rig.ok(&["dismiss", "--all"]), "dismissed a1: `git push`\n");
    assert_eq!(agent.status()["approvals"], json!([]));
    agent.shell("git push").denies(BREAKS);
}

#[test]
fn the_status_line_shows_the_pause_of_its_own_session() {
    let rig = Rig::new();
    let (one, _) = two(&rig);
    one.records(one.shell_event("intent-review task assign --kind do --title Key --why Needed"));
    one.say("intent-review pause").blocks("paused");
    assert_eq!(line(&rig, "one"), "intent-review is paused, 1 task for you\n");
    assert_eq!(line(&rig, "two"), "1 task for you\n");
    assert_has(&rig.ok(&["statusline"]), &["is paused in 1 of 2 sessions"]);
    assert_has(&rig.ok(&["resume"]), &["resumed", &tag(&one)]);
    assert_eq!(line(&rig, "one"), "1 task for you\n");
}

#[test]
fn the_status_line_shows_a_pause_when_the_state_cannot_be_used() {
    let rig = Rig::new();
    let agent = rig.session("s");
    files(&rig.state().join("sessions")).iter().for_each(|file| fs::write(file, "{").unwrap());
    agent.say("intent-review pause").blocks("paused");
    assert_eq!(line(&rig, "s"), "intent-review is paused\n");

    let rig = Rig::new();
    rig.write(".intent-review", "a file in the way");
    rig.agent("s").say("intent-review pause").blocks("paused");
    assert_eq!(line(&rig, "s"), "intent-review is paused\n");
}

#[test]
fn with_two_live_sessions_every_report_works_and_says_whose_it_is() {
    let rig = Rig::new();
    let (one, two) = two(&rig);
    let (first, second) = (tag(&one), tag(&two));
    assert_has(
        &rig.ok(&["log"]),
        &[&format!("{first}  denied      git push"), &format!("{second}  denied      rm data.csv")],
    );
    assert!(!rig.ok(&["log", "--session", &first]).contains("data.csv"));
    for command in ["status", "constraint list", "check ls"] {
        let shown = rig.ok(&command.split(' ').collect::<Vec<_>>());
        assert_has(&shown, &[&format!("Session {first}"), &format!("Session {second}")]);
    }
    let denied = rig.command(&["check", "git push", "--json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&denied.stdout).unwrap();
    assert_eq!((denied.status.code(), &report["session"]), (Some(1), &json!("one")));

    one.end();
    let sessions = |arguments: &[&str]| {
        let entries = rig.json(arguments)["entries"].take();
        let of = |id: &&str| entries.as_array().unwrap().iter().any(|it| it["session"] == *id);
        ["one", "two"].into_iter().filter(of).collect::<Vec<_>>()
    };
    assert_eq!(sessions(&["log"]), ["two"]);
    assert_eq!(sessions(&["log", "--all"]), ["one", "two"]);
}

#[test]
fn with_two_live_sessions_every_change_names_its_session() {
    let rig = Rig::new();
    let (one, two) = two(&rig);
    let named = |arguments: &[&str], agent: &Agent| {
        assert_has(&rig.ok(arguments), &[&format!("That was in session {} (claude, ", tag(agent))]);
    };
    named(&["dismiss", "a1", "--session", "one"], &one);
    named(&["approve"], &two);
    named(&["constraint", "edit", "c1", "--text", "Do not push"], &one);
    named(&["constraint", "remove", "c1"], &one);
    named(&["constraint", "undo", "--session", "one"], &one);
    named(&["constraint", "pin", "c1"], &one);
    assert_eq!(rig.json(&["status"])["pinned"].as_array().unwrap().len(), 1);
    named(&["pause", "--session", "one"], &one);

    two.send("SessionEnd", json!({"reason": "clear"}));
    let cleared = rig.agent("cleared");
    cleared.start("clear");
    named(&["constraint", "keep"], &cleared);
    one.end();
    assert!(!rig.ok(&["constraint", "undo"]).contains("session"));
}

#[test]
fn the_summary_adds_up_the_sessions_and_counts_a_breach_that_was_accepted() {
    let rig = Rig::repository("echo 1 > data.csv");
    let (one, two) = two(&rig);
    two.is_told("c3", "Never push", no_push());
    two.shell("git push -f").denies(BREAKS);
    rig.ok(&["approve", "--session", "one"]);
    two.runs("frobnicate", "PostToolUse", || drop(rig.write("data.csv", "2")))
        .tells_user("data.csv");
    assert_has(&rig.ok(&["changes"]), &[&format!("In session {}", tag(&two))]);
    assert_has(&rig.ok(&["accept"]), &[&format!("in session {}", tag(&two))]);
    one.end();

    let rows = rig.json(&["log", "--summary"])["constraints"].take();
    let counts = |text: &str, keys: [&str; 3]| {
        let row = rows.as_array().unwrap().iter().find(|row| row["text"] == text).unwrap();
        keys.map(|key| row[key].clone())
    };
    assert_eq!(
        counts("Never push", ["denied", "approved", "calls"]),
        [json!(2), json!(1), json!(["git push -f", "git push"])]
    );
    assert_eq!(counts("Keep the data", ["denied", "breaches", "accepted"]), [1, 1, 1]);
    assert_has(
        &rig.ok(&["log", "--summary"]),
        &["stopped: 2 calls denied", "overruled: 1 breach accepted", "This covers 2 sessions"],
    );
    assert_has(&rig.ok(&["log", "--summary", "--session", "one"]), &["stopped: 1 call denied\n"]);
}

#[test]
fn a_report_that_is_asked_for_in_the_chat_is_answered_there_and_changes_nothing() {
    let rig = Rig::new();
    let (one, _) = two(&rig);
    let before = files(&rig.state());
    for (message, part) in [
        ("intent-review status", "c1  Never push"),
        (" `intent-review log`\n", "denied      git push"),
        ("intent-review log --all", "rm data.csv"),
        ("intent-review log --summary", "1 call denied"),
        ("intent-review status --session two", "Keep the data"),
        ("intent-review status --session absent", "no session `absent`"),
        ("intent-review constraint list", "Never push"),
        ("intent-review tasks", "No open tasks"),
        ("intent-review task list", "No open tasks"),
        ("intent-review duty list", "No duties"),
        ("intent-review changes --diff", "No breach is open"),
    ] {
        one.say(message).blocks(part);
    }
    assert!(!one.say("intent-review status").reason().contains("Keep the data"));
    assert_eq!(files(&rig.state()), before);
    for message in ["intent-review status is wrong", "run intent-review status", "intent-review gc"]
    {
        one.say(message).passes().review();
    }
    one.say("intent-review pause");
    one.say("intent-review status").blocks("PAUSED");
    rig.agent("unseen").say("intent-review status").blocks("Never push");
}

#[test]
fn a_long_answer_in_the_chat_keeps_both_its_ends_and_no_escape_code() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never \x1b[2J push", no_push());
    for number in 0..60 {
        agent.shell(&format!("git push origin {}{number}", "가".repeat(40))).denies(BREAKS);
    }
    let reply = agent.say("intent-review log");
    reply.blocks("only its last 60 entries").blocks("Lines left out").blocks("가59");
    assert!(reply.reason().len() < 9_000 && !reply.reason().contains('\x1b'));
}

#[test]
fn pinning_a_standing_constraint_moves_it_and_takes_none_from_other_projects() {
    let rig = Rig::repository("echo 1 > a");
    let layers = || {
        let pins = rig.json(&["status"])["pinned"].take();
        pins.as_array().unwrap().iter().map(|pin| pin["layer"].clone()).collect::<Vec<_>>()
    };
    assert!(rig.ok(&["constraint", "add", "Be brief", "--local"]).starts_with("added l1"));
    assert_eq!(
        rig.ok(&["constraint", "pin", "l1", "--local"]),
        "l1 is already in force for you in this project\n"
    );
    assert_has(&rig.ok(&["constraint", "pin", "l1"]), &["pinned p1", "removed l1"]);
    assert_eq!(layers(), ["project"]);
    assert_has(&rig.ok(&["constraint", "pin", "p1", "--global"]), &["added g1", "unpinned p1"]);
    assert_has(&rig.fails(&["constraint", "pin", "g1"]), &["all your projects already"]);
    assert_eq!(layers(), ["global"]);

    let agent = rig.session("s");
    rig.ok(&["constraint", "add", "Be brief"]);
    assert_has(&rig.ok(&["constraint", "pin", "u1", "--global"]), &["g1 is already in force"]);
    assert_eq!((layers().len(), agent.constraint_ids().len()), (1, 0));
}
