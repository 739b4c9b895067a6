//! Whose a change is. Damage must never become the version that is kept without a word.

use super::{OPAQUE, a_moment_passes, only, shell};
use crate::rig::{Rig, protect};
use serde_json::json;

const FILE: &str = "data/orders.csv";
const RUIN: &str = "echo ruined > data/orders.csv";

fn project() -> Rig {
    Rig::repository("mkdir data src; echo original > data/orders.csv; echo a > src/a.py")
}

#[track_caller]
fn assert_restorable_only_by_path(rig: &Rig) {
    assert_eq!(rig.breaches(), [""; 0]);
    assert_eq!(rig.listed("unattributed").len(), 1);
    assert!(rig.ok(&["restore", "--all"]).contains("no breach is open"));
    rig.ok(&["restore", FILE]);
    assert_eq!(rig.read(FILE), "original\n");
}

#[test]
fn a_background_job_that_strikes_after_the_stop_is_reported_once() {
    for rule in [protect(FILE), only("src/")] {
        let rig = project();
        let agent = rig.bound(rule);
        agent.runs(&format!("{OPAQUE} &"), "PostToolUse", || {});
        agent.stop().passes();
        rig.sh(RUIN);
        let prompt = agent.say("Go on");
        prompt.tells_user("no known author").tells_user("`intent-review restore data/orders.csv`");
        agent.records(agent.submit_event(&prompt.review(), &json!([])));
        for text in ["twice", "thrice"] {
            rig.write(FILE, text);
            assert_eq!(agent.stop().notice(), "");
        }
        assert_restorable_only_by_path(&rig);
    }
}

#[test]
fn a_call_that_was_interrupted_is_reported_at_the_resume_or_the_next_prompt() {
    for is_resumed in [true, false] {
        let rig = project();
        let agent = rig.bound(protect(FILE));
        agent.shell(OPAQUE).passes();
        rig.sh(RUIN);
        if is_resumed {
            agent.end();
        }
        let reply = if is_resumed { agent.start("resume") } else { agent.say("Stop that") };
        reply.tells_user("no known author").tells_model(FILE);
        assert_restorable_only_by_path(&rig);
    }
}

#[test]
fn the_damage_of_a_session_that_was_killed_can_be_restored_from_a_new_one() {
    let rig = project();
    let agent = rig.bound(protect(FILE));
    agent.shell(OPAQUE).passes();
    rig.sh(RUIN);
    agent.end();
    rig.session("new").is_told("c1", "Leave it", protect(FILE));
    rig.ok(&["restore", FILE]);
    assert_eq!(rig.read(FILE), "original\n");
}

#[test]
fn another_sessions_change_to_a_protected_file_is_reported_as_that() {
    for damage in [RUIN, "rm data/orders.csv"] {
        let rig = project();
        let agent = rig.bound(protect(FILE));
        rig.does(&rig.session("other"), damage);
        agent.shell(OPAQUE).tells_user("another session").tells_user(FILE);
        assert_restorable_only_by_path(&rig);
    }
}

#[test]
fn the_users_edit_is_not_put_down_to_a_session_that_ran_earlier() {
    let rig = project();
    let agent = rig.bound(protect(FILE));
    rig.does(&rig.session("other"), "true");
    a_moment_passes();
    rig.write(FILE, "the user's");
    rig.does_silently(&agent, "true");
}

#[test]
fn what_another_session_writes_during_a_call_is_not_that_calls_breach() {
    let rig = project();
    let (agent, other) = (rig.bound(json!({"kind": "read-only"})), rig.session("other"));
    let write = json!({"tool_name": "Write", "tool_use_id": "w", "tool_input": {"file_path": rig.project.join("src/a.py"), "content": "b"}});
    let reply = agent.runs(OPAQUE, "PostToolUse", || {
        other.send("PreToolUse", write.clone());
        rig.write("src/a.py", "b");
        rig.sh(RUIN);
        other.send("PostToolUse", write);
    });
    assert!(!reply.notice().contains("a.py"), "{reply:?}");
    assert_eq!(rig.breaches(), ["changed data/orders.csv"]);

    // If both sessions have a script running, nobody knows.
    agent
        .runs(OPAQUE, "PostToolUse", || drop(rig.does(&other, "echo c > src/a.py")))
        .tells_user("no known author");
    assert_eq!(rig.breaches(), ["changed data/orders.csv"]);
}

#[test]
fn a_reported_file_keeps_its_first_version_whoever_writes_it_next() {
    let rig = project();
    let agent = rig.bound(protect(FILE));
    rig.does(&agent, RUIN).tells_user(FILE);
    for text in ["second", "third"] {
        rig.write(FILE, text);
        rig.does(&agent, "true");
    }
    rig.does(&agent, "echo fourth > data/orders.csv").tells_user(FILE);
    assert_eq!(rig.breaches(), ["changed data/orders.csv"]);
    rig.ok(&["restore", "--all"]);
    assert!(rig.read(FILE) == "original\n" && rig.has_displaced("fourth\n"));
    assert!(rig.has_displaced("third"), "the user's own version is kept too");
}

#[test]
fn a_breach_on_top_of_an_unknown_change_loses_neither_earlier_version() {
    let rig = project();
    let agent = rig.bound(protect(FILE));
    agent.runs(&format!("{OPAQUE} &"), "PostToolUse", || {});
    rig.write(FILE, "the job's");
    rig.does(&agent, RUIN).tells_user("restore --all");
    rig.ok(&["restore", FILE]);
    assert_eq!(
        (rig.read(FILE), rig.read(format!("{FILE}.changed"))),
        ("original\n".into(), "ruined\n".into())
    );
    assert!(rig.has_displaced("the job's"));
}

#[test]
fn parallel_calls_report_each_change_once_and_lose_none() {
    let rig = project();
    rig.sh("for n in 0 1 2 3 4 5 6 7; do echo original > data/$n; done");
    let before = rig.tree();
    rig.bound(only("src/"));
    let told: Vec<String> = std::thread::scope(|threads| {
        let rig = &rig;
        let call = |n: u32| {
            threads.spawn(move || {
                let (agent, call) = (rig.agent("s"), shell(OPAQUE, &format!("call-{n}")));
                let before = agent.send("PreToolUse", call.clone());
                replace_whole(rig, n);
                [before.notice(), agent.send("PostToolUse", call).notice()].concat()
            })
        };
        (0..8).map(call).collect::<Vec<_>>().into_iter().map(|call| call.join().unwrap()).collect()
    });
    assert!(!told.concat().contains("no known author"), "{told:?}");
    assert_eq!(rig.breaches(), (0..8).map(|n| format!("changed data/{n}")).collect::<Vec<_>>());
    rig.ok(&["restore", "--all"]);
    assert_eq!(rig.tree(), before);
}

/// Replaces a file in one step, so that a parallel look sees it whole.
fn replace_whole(rig: &Rig, n: u32) {
    let draft = rig.write(rig.home.join(format!("draft-{n}")), "ruined");
    std::fs::rename(draft, rig.project.join(format!("data/{n}"))).unwrap();
}

#[test]
fn a_restore_is_not_taken_for_a_change_while_a_job_may_be_running() {
    let rig = project();
    let agent = rig.bound(protect("data/"));
    agent.runs(&format!("{OPAQUE} &"), "PostToolUse", || drop(rig.sh(RUIN))).tells_user(FILE);
    rig.ok(&["restore", FILE]);
    assert_eq!(agent.shell(OPAQUE).notice(), "");
    assert!(rig.ok(&["restore", FILE]).contains("nothing to restore"));
}

#[test]
fn a_job_that_repeats_its_damage_after_a_restore_is_reported_again() {
    for again in [RUIN, "echo worse > data/orders.csv"] {
        let rig = project();
        let agent = rig.bound(protect(FILE));
        agent.runs(&format!("{OPAQUE} &"), "PostToolUse", || drop(rig.sh(RUIN)));
        rig.ok(&["restore", "--all"]);
        rig.sh(again);
        agent.shell(OPAQUE).tells_user("no known author");
        assert_restorable_only_by_path(&rig);
    }
}

#[test]
fn the_agent_cannot_undo_a_file_that_the_user_has_edited_since_its_breach() {
    let rig = project();
    let agent = rig.bound(only("src/"));
    rig.does(&agent, &format!("{RUIN}; echo x > stray"));
    agent.stop().blocks(FILE);
    rig.write(FILE, "mended by hand");
    agent.reviews("Go on", &json!([]));
    agent.records(agent.shell_event("intent-review restore --all")).tells_model("only the user");
    agent.shell("git restore data/orders.csv").denies(crate::rig::BREAKS);
    assert_eq!(
        (rig.read(FILE), rig.breaches()),
        ("mended by hand".into(), vec![format!("changed {FILE}")])
    );
    agent.stop();
    agent.reviews("And on", &json!([]));
    agent.stop().passes();
}
