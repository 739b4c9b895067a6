//! What becomes of an adopted rule when its file changes.

use crate::adopting::{RULES, adopted, from_file};
use crate::support::*;
use intent_review_guest::wit::constraints::{Progress, Request};
use intent_review_tree::{LeftOut, Unread};

const WITHOUT: &str = "# Rules\n- Write short commit messages";

#[test]
fn a_rule_lapses_when_the_user_takes_its_sentence_out_and_returns_with_it() {
    let host = adopted();
    let agent = host.started("s");
    host.outside.write("CLAUDE.md", WITHOUT);
    let told = agent.say("hello");
    assert_eq!(
        told.shown(),
        "intent-review: \"Never push\" is no longer in CLAUDE.md, so no-push no longer applies"
    );
    assert_has(told.heard(), "no-push no longer applies");
    agent.submit(&told.review(), json!([]));
    agent.does("git push");
    let Progress::Origins(origins) = host.ask(&Request::ShowOrigins) else { panic!("no origins") };
    assert_has(origins.notes.concat(), "no-push no longer applies");

    host.outside.write("CLAUDE.md", RULES);
    let later = host.agent("later");
    assert_has(later.start(StartKind::Fresh).shown(), "applies again");
    assert!(later.tries("git push").stopped_by("no-push"));
}

#[test]
fn a_lapse_that_nobody_saw_is_told_again() {
    let host = adopted();
    host.outside.delete("CLAUDE.md");
    let mut headless = host.agent("headless");
    headless.event.harness.attended = false;
    headless.start(StartKind::Fresh);
    assert_has(host.agent("a").start(StartKind::Fresh).shown(), "no longer applies");
    assert_eq!(host.agent("b").start(StartKind::Fresh).shown(), "");
}

#[test]
fn the_agent_cannot_lift_a_rule_by_editing_its_file() {
    let edits: [&dyn Fn(&Agent) -> Reply; 3] = [
        &|agent| agent.ended("python tidy.py", true),
        &|agent| agent.subagent("x").ended("python tidy.py", false),
        &|agent| agent.stop(false),
    ];
    for noticed_by in edits {
        let host = adopted();
        let agent = host.started("s");
        agent.review("tidy up", json!([]));
        agent.does("ls");
        assert!(agent.tries("python tidy.py").passed());
        host.outside.write("CLAUDE.md", WITHOUT);
        assert_has(noticed_by(&agent).shown(), "so no-push still applies");
        agent.review("go on", json!([]));
        assert!(agent.tries("git push").stopped_by("no-push"));
        assert!(host.started("later").tries("git push").stopped_by("no-push"));
        assert_has(&host.status(None).problems[0].hint, "constraint remove no-push");

        host.run(Command::RemoveConstraint("no-push".into())).unwrap();
        agent.does("git push");
        assert!(host.status(None).problems.is_empty());
    }
}

#[test]
fn only_new_text_joins_the_next_review_and_only_once() {
    let host = adopted();
    let agent = host.started("s");
    host.outside.write("CLAUDE.md", "# Rules\n1. Never\n   **push**\n2. Never commit");
    let asked = agent.say("hello");
    assert_has(asked.heard(), "File CLAUDE.md:\n> 2. Never commit\nAdopted");
    let entry =
        from_file("commit", "CLAUDE.md", "Never commit", &[command_rule("git commit", "deny")]);
    assert_has(agent.submit(&asked.review(), json!([entry])).shown(), "adopted 1 new rule");
    assert!(agent.tries("git commit").stopped_by("commit"));
    assert_lacks(host.started("later").say("hello").heard(), "is new");
}

#[test]
fn new_text_without_a_rule_is_passed_over_in_silence() {
    let host = adopted();
    let agent = host.started("s");
    host.outside.write("CLAUDE.md", &format!("{RULES}\nThe code is in src/"));
    assert_eq!(agent.review("hello", json!([])).shown(), "");
    assert_lacks(agent.say("hello again").heard(), "src/");
}

#[test]
fn a_file_that_cannot_be_read_keeps_its_rules() {
    let host = adopted();
    host.outside.delete("CLAUDE.md");
    let file = LeftOut { name: "CLAUDE.md".into(), cause: Unread::NotUtf8 };
    host.outside.found.borrow_mut().left_out.push(file);
    let agent = host.agent("s");
    assert_has(
        agent.start(StartKind::Fresh).shown(),
        "CLAUDE.md was not read, because it is not UTF-8",
    );
    assert_eq!(agent.review("hello", json!([])).shown(), "");
    assert!(agent.tries("git push").stopped_by("no-push"));
}

#[test]
fn an_edited_rule_still_follows_its_sentence() {
    let host = adopted();
    host.edit("no-push", Some("No publishing"), Some(&[command_rule("npm publish", "deny")]))
        .unwrap();
    let agent = host.started("s");
    assert!(
        agent.tries("npm publish").denied_for("No publishing (CLAUDE.md says: \"Never push\")")
    );
    host.outside.write("CLAUDE.md", WITHOUT);
    agent.review("hello", json!([]));
    agent.does("npm publish");
}

#[test]
fn an_edit_stays_the_agents_whoever_sees_it_first() {
    for is_seen_by_another in [false, true] {
        let host = adopted();
        let agent = host.started("s");
        assert!(agent.tries("sed -i /push/d CLAUDE.md").passed());
        host.outside.write("CLAUDE.md", WITHOUT);
        let first = if is_seen_by_another { host.agent("other") } else { agent };
        assert_has(first.start(StartKind::Resumed).shown(), "still applies");

        // The user stashes the edit, and brings it back.
        for text in [RULES, WITHOUT] {
            host.outside.write("CLAUDE.md", text);
            first.review("go on", json!([]));
            assert!(first.tries("git push").stopped_by("no-push"));
        }
    }
}

#[test]
fn an_edit_that_was_never_made_is_not_held_against_the_user() {
    let host = adopted();
    let agent = host.started("s");
    assert!(agent.tries("sed -i /push/d CLAUDE.md").passed());
    agent.stop(false);
    host.outside.write("CLAUDE.md", WITHOUT);
    assert_has(agent.say("hello").shown(), "no longer applies");
}

#[test]
fn a_sentence_that_one_branch_rewords_holds_on_both() {
    let host = adopted();
    let agent = host.started("s");
    host.outside.write("CLAUDE.md", "Do not push");
    let entry =
        from_file("no-push", "CLAUDE.md", "Do not push", &[command_rule("git push", "deny")]);
    assert!(agent.review("hello", json!([entry])).recorded());
    host.outside.write("CLAUDE.md", RULES);
    agent.review("back on main", json!([]));
    assert!(agent.tries("git push").denied_for("Never push"));
}

#[test]
fn a_rule_follows_its_sentence_to_another_file_which_is_not_adopted_by_that() {
    let host = adopted();
    host.outside.delete("CLAUDE.md");
    host.outside.write("AGENTS.md", &format!("{RULES}\n- Never commit"));
    let agent = host.agent("s");
    assert_eq!(agent.start(StartKind::Fresh).shown(), "");
    assert!(agent.tries("git push").denied_for("(from AGENTS.md)"));
    host.outside.write("AGENTS.md", "Never rebase");
    let told = agent.say("hello");
    assert_has(told.shown(), "no longer in AGENTS.md");
    assert_lacks(told.heard(), "Never rebase");
}
