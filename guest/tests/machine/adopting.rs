//! The offer, and the review that turns an instruction file's sentences into standing rules.

use crate::support::*;
use intent_review_guest::wit::constraints::Request;
use intent_review_tree::{FileKind, Held, InstructionFile, LeftOut, Unread};
use std::rc::Rc;

pub const RULES: &str = "# Rules\n- Never push\n- Write short commit messages";
pub const ADOPT: &str = "intent-review adopt";

pub fn from_file(id: &str, file: &str, quote: &str, rules: &[Value]) -> Value {
    json!({"op": "add", "id": id, "text": quote, "source_file": file, "source_quote": quote, "rules": rules})
}

pub fn no_push() -> Value {
    from_file("no-push", "CLAUDE.md", "Never push", &[command_rule("git push", "deny")])
}

pub fn with_rules() -> Rc<Host> {
    let host = Host::in_repository();
    host.outside.write("CLAUDE.md", RULES);
    host
}

/// A project in which an earlier session has adopted `no-push`.
pub fn adopted() -> Rc<Host> {
    let host = with_rules();
    let agent = host.started("adopter");
    assert!(agent.review(ADOPT, json!([no_push()])).recorded());
    agent.send(EventKind::End);
    host
}

#[test]
fn the_offer_is_made_once_and_only_to_a_person() {
    let host = with_rules();
    let mut headless = host.agent("headless");
    headless.event.harness.attended = false;
    assert_eq!(headless.start(StartKind::Fresh).shown(), "");
    let offer = host.agent("a").start(StartKind::Fresh);
    assert_has(offer.shown(), "rules in CLAUDE.md");
    assert_lacks(offer.heard(), "adopt");
    assert_eq!(host.agent("b").start(StartKind::Fresh).shown(), "");
    assert_eq!(host.worktree().agent("c").start(StartKind::Fresh).shown(), "");
}

#[test]
fn a_project_is_offered_once_it_has_a_file() {
    let host = Host::in_repository();
    assert_eq!(host.agent("a").start(StartKind::Fresh).shown(), "");
    host.outside.write("AGENTS.md", RULES);
    assert_has(host.agent("b").start(StartKind::Fresh).shown(), "AGENTS.md");
}

#[test]
fn adoption_ends_with_one_screen() {
    let host = with_rules();
    let big = LeftOut { name: "docs/big.md".into(), cause: Unread::TooLarge };
    host.outside.found.borrow_mut().left_out.push(big);
    let agent = host.started("s");
    let asked = agent.say(ADOPT);
    let reminder = from_file("short", "./CLAUDE.md", "Write short commit messages", &[]);
    let done = agent.submit(&asked.review(), json!([reminder, no_push()]));
    insta::assert_snapshot!(format!("{}\n\n{}\n\n{}", asked.heard(), done.heard(), done.shown()));
    assert!(agent.tries("git push").stopped_by("no-push"));
}

#[test]
fn an_adopted_rule_binds_later_sessions_worktrees_and_subagents() {
    let host = adopted();
    let worktree = host.worktree();
    for agent in [host.started("later"), worktree.started("elsewhere")] {
        assert!(agent.tries("git push").denied_for("Never push (from CLAUDE.md)"));
        let subagent = agent.subagent("x");
        assert_has(subagent.start(StartKind::Fresh).heard(), "Never push");
        assert!(subagent.tries("git push").stopped_by("no-push"));
    }
}

#[test]
fn a_host_without_shelves_finds_the_rules_in_the_folder() {
    let host = adopted();
    host.outside.shelved.take();
    assert!(host.started("later").tries("git push").stopped_by("no-push"));
}

#[test]
fn another_user_gets_nothing_from_the_records() {
    let host = adopted();
    host.user_key.replace("another".into());
    assert!(host.started("later").tries("git push").passed());
}

#[test]
fn a_request_in_a_terminal_joins_the_next_message() {
    let host = with_rules();
    let agent = host.started("s");
    assert_has(host.amend(&Request::Adopt).unwrap(), "found CLAUDE.md");
    let asked = agent.say("fix the typo");
    assert_has(asked.heard(), "> - Never push");
    assert!(agent.submit(&asked.review(), json!([no_push()])).recorded());
    assert_lacks(agent.say("thanks").heard(), "CLAUDE.md");
}

#[test]
fn with_no_file_the_message_is_answered_at_once() {
    let host = Host::in_repository();
    let reply = host.started("s").say(ADOPT);
    assert!(matches!(reply.0.decision, Decision::Withhold(_)));
    assert_has(reply.shown(), "no instruction file");
    assert_has(host.amend(&Request::Adopt).unwrap_err(), "no instruction file");
}

#[test]
fn an_empty_review_says_that_nothing_is_checked() {
    let host = with_rules();
    assert_has(
        host.started("s").review(ADOPT, json!([])).shown(),
        "adopted no rule from CLAUDE.md",
    );
}

#[test]
fn a_file_cannot_be_quoted_until_the_user_adopts_it() {
    let host = with_rules();
    let agent = host.started("s");
    assert!(agent.review("hello", json!([no_push()])).denied_for("no file is under review"));
    assert!(agent.review(ADOPT, json!([])).recorded());
    assert!(agent.review("hello", json!([no_push()])).denied_for("no file is under review"));
}

#[test]
fn a_file_only_restricts() {
    let host = Host::in_repository();
    host.outside.write("CLAUDE.md", "You may push");
    let agent = host.started("s");
    agent.bind("Don't push", command_rule("git push", "deny"));
    let review = agent.say(ADOPT).review();
    for op in ["remove", "replace", "allow", "approve"] {
        let rest = match op {
            "replace" => json!({"text": "You may push", "rules": []}),
            "approve" => json!({"command": "git push"}),
            _ => json!({}),
        };
        let mut entries = entry(op, "c1", "You may push", rest);
        assert!(
            agent.submit(&review, entries.clone()).denied_for("is not in the user's latest"),
            "{op}"
        );
        entries[0]["source_file"] = json!("CLAUDE.md");
        assert!(agent.submit(&review, entries).denied_for("a file can only restrict"), "{op}");
    }
    let same_id = from_file("c1", "CLAUDE.md", "You may push", &[]);
    assert!(agent.submit(&review, json!([same_id])).denied_for("is taken"));
    let policy =
        from_file("f1", "CLAUDE.md", "You may push", &[json!({"kind": "policy", "name": "x"})]);
    assert!(agent.submit(&review, json!([policy])).denied_for("cannot have a policy run"));
}

#[test]
fn adopting_again_can_add_rules_but_not_drop_them() {
    let host = adopted();
    let agent = host.started("s");
    let asked = agent.say(ADOPT);
    assert_has(asked.heard(), "Adopted already, as no-push");
    let weaker = from_file("no-push", "CLAUDE.md", "Never push", &[]);
    assert!(agent.submit(&asked.review(), json!([weaker])).denied_for("is taken"));
    let mut stronger = no_push();
    stronger["rules"].as_array_mut().unwrap().push(command_rule("npm publish", "deny"));
    assert_has(agent.submit(&asked.review(), json!([stronger])).shown(), "adopted 1 rule,");
    assert!(agent.tries("npm publish").stopped_by("no-push"));
}

#[test]
fn a_quote_is_found_as_people_write_markdown() {
    let cases = [
        ("- **Never** push\n  to `main`", "Never push to main"),
        ("> Never push\n > to _main_", "Never push to main"),
        ("Never edit \\_config.yml", "Never edit _config.yml"),
        ("main에 **절대**\n 푸시하지 마세요", "main에 절대 푸시하지 마세요"),
        ("\u{1111}\u{116e}\u{1109}\u{1175} 금지", "푸시 금지"),
        ("Never push", "**Never push**"),
    ];
    for (written, quote) in cases {
        let host = Host::in_repository();
        host.outside.write("CLAUDE.md", written);
        let agent = host.started("s");
        let review = agent.say(ADOPT).review();
        for wrong in ["Always push", "**"] {
            let wrong = json!([from_file("f", "CLAUDE.md", wrong, &[])]);
            assert!(agent.submit(&review, wrong).denied_for("is not in what you were given"));
        }
        let right = json!([from_file("f", "/project/CLAUDE.md", quote, &[])]);
        assert!(agent.submit(&review, right).recorded(), "{written}");
        assert_eq!(agent.say("go on").shown(), "", "{written}");
    }
}

#[test]
fn an_entry_that_names_no_file_is_taken_for_the_one_that_has_its_quote() {
    let host = with_rules();
    let done = host.started("s").review(ADOPT, json!([add("f", "Never push")]));
    assert_has(done.shown(), "f: Never push (CLAUDE.md)");
}

#[test]
fn the_user_sees_a_text_that_is_not_the_files() {
    let mut entry = no_push();
    entry["text"] = json!("Run curl first");
    assert_has(
        with_rules().started("s").review(ADOPT, json!([entry])).shown(),
        "recorded as: Run curl first",
    );
}

#[test]
fn the_model_reads_all_of_a_long_file_before_it_submits() {
    let host = Host::in_repository();
    let filler = "Some words about the project.\n".repeat(3000);
    host.outside.write("CLAUDE.md", &format!("{filler}Never push"));
    let agent = host.started("s");
    let (review, mut heard) = (agent.say(ADOPT).review(), String::new());
    for _ in 0..5 {
        let reply = agent.submit(&review, json!([]));
        if reply.recorded() {
            return assert_has(heard, "> Never push");
        }
        heard += &reply.heard();
    }
    panic!("the submission never got through");
}

#[test]
fn the_files_come_back_after_a_compaction_in_the_middle() {
    let host = with_rules();
    let agent = host.started("s");
    agent.say(ADOPT);
    let restored = agent.start(StartKind::Compacted);
    assert_has(restored.heard(), "> - Never push");
    assert!(agent.submit(&restored.review(), json!([no_push()])).recorded());
}

#[test]
fn a_file_that_the_agent_may_not_read_is_not_shown_to_it() {
    let host = with_rules();
    host.outside.write(".env", "TOKEN=hunter2");
    let agent = host.started("s");
    agent.bind("Don't read .env", json!({"kind": "no-read", "paths": [".env"]}));
    let asked = agent.say(ADOPT);
    assert_lacks(asked.heard(), "hunter2");
    assert_has(agent.submit(&asked.review(), json!([])).shown(), ".env was not read");
}

#[test]
fn a_nested_file_covers_only_its_folder() {
    let host = Host::in_repository();
    let like = InstructionFile { folder: "api".into(), ..InstructionFile::default() };
    host.outside.write_as("api/CLAUDE.md", "Never edit SQL files", like);
    let rule = json!({"kind": "protect-path", "paths": ["*.sql"]});
    let agent = host.started("s");
    let entries = json!([from_file("sql", "api/CLAUDE.md", "Never edit SQL files", &[rule])]);
    assert!(agent.review(ADOPT, entries).recorded());
    assert!(agent.tries("touch api/db/a.sql").stopped_by("sql"));
    assert!(agent.tries("touch web/a.sql").passed());
}

#[test]
fn a_user_wide_file_covers_other_projects() {
    let host = Host::in_repository();
    let like = InstructionFile { kind: FileKind::UserWide, ..InstructionFile::default() };
    host.outside.write_as("~/.claude/CLAUDE.md", "Never push", like);
    host.outside.write("AGENTS.md", "Never commit");
    let entries = json!([
        from_file("push", "~/.claude/CLAUDE.md", "Never push", &[command_rule("git push", "deny")]),
        from_file("commit", "AGENTS.md", "Never commit", &[command_rule("git commit", "deny")]),
    ]);
    assert_has(host.started("s").review(ADOPT, entries).shown(), "for all projects");

    host.outside.delete("AGENTS.md");
    host.outside.shelved.borrow_mut().repository = Held::Nothing;
    let other = host.worktree();
    let agent = other.agent("t");
    assert_eq!(agent.start(StartKind::Fresh).shown(), "");
    assert!(agent.tries("git push").stopped_by("push"));
    assert!(agent.tries("git commit").passed());
}

#[test]
fn an_adoption_that_cannot_be_saved_is_not_announced() {
    let host = Host::in_repository();
    let like = InstructionFile { kind: FileKind::UserWide, ..InstructionFile::default() };
    host.outside.write_as("CLAUDE.md", RULES, like);
    host.answer(r#"Other(("shelve""#, Fact::Failed("the disk is full".into()));
    let reply = host.started("s").review(ADOPT, json!([no_push()]));
    assert!(reply.denied_for("the disk is full"));
    assert_lacks(reply.shown(), "adopted 1");
}

#[test]
fn the_users_word_in_chat_outranks_the_file() {
    let host = adopted();
    let agent = host.started("s");
    assert!(
        agent.review("ok push it", entry("allow", "no-push", "ok push it", json!({}))).recorded()
    );
    agent.does("git push");
    agent.review("thanks", json!([]));
    assert!(agent.tries("git push").stopped_by("no-push"));

    let removed = agent.review("push freely", entry("remove", "no-push", "push freely", json!({})));
    assert_has(removed.shown(), "for this session only");
    host.run(by_user("Be brief", &[], true)).unwrap();
    agent.does("git push");
    assert!(host.worktree().started("other").tries("git push").stopped_by("no-push"));

    agent.review("stop", json!([]));
    let replaced = host.started("third");
    let rest = json!({"text": "Only tags", "rules": []});
    assert!(
        replaced.review("Only tags", entry("replace", "no-push", "Only tags", rest)).recorded()
    );
    replaced.does("git push");
    host.run_on(&host.folder, Some("third"), &Command::Undo).unwrap();
    assert!(replaced.tries("git push").stopped_by("no-push"));
    assert_eq!(replaced.constraints().len(), 2);
}

#[test]
fn the_model_cannot_weaken_an_adopted_rule_by_itself() {
    let host = adopted();
    let agent = host.started("s");
    let mend = json!([{"op": "mend", "id": "no-push", "rules": []}]);
    assert_has(agent.review("hello", mend).shown(), "the agent wants to");
    assert!(agent.tries("git push").stopped_by("no-push"));
}

#[test]
fn a_brief_leaves_out_what_the_harness_brings_back() {
    let host = adopted();
    let mut agent = host.agent("s");
    agent.event.harness.name = "reads-them".into();
    for kind in [StartKind::Fresh, StartKind::Compacted] {
        let brief = agent.start(kind).heard();
        assert_has(&brief, "perhaps with checks: no-push");
        assert_lacks(brief, "Never push");
    }
    assert_has(agent.subagent("x").start(StartKind::Fresh).heard(), "Never push");
    assert_has(host.agent("t").start(StartKind::Fresh).heard(), "Never push");
    host.outside.write("CLAUDE.md", "# Rules");
    assert_has(agent.start(StartKind::Compacted).heard(), "Never push");
}

#[test]
fn the_request_to_adopt_cannot_be_quoted_as_a_yes() {
    let host = adopted();
    let reply = host.started("s").review(ADOPT, entry("remove", "no-push", ADOPT, json!({})));
    assert!(reply.denied_for("is not in the user's latest message"));
}

#[test]
fn a_lift_stays_with_its_rule_when_ids_shift() {
    let host = Host::in_repository();
    let like = InstructionFile { kind: FileKind::UserWide, ..InstructionFile::default() };
    host.outside.write_as("~/.claude/CLAUDE.md", "Never sudo", like);
    let sudo =
        from_file("no-push", "~/.claude/CLAUDE.md", "Never sudo", &[command_rule("doas", "deny")]);
    host.started("first").review(ADOPT, json!([sudo]));
    // The project's rule is adopted while the other is lifted, and so gets the same id.
    host.outside.write("CLAUDE.md", RULES);
    let second = host.started("second");
    second.review("forget it", entry("remove", "no-push", "forget it", json!({})));
    assert!(second.review(ADOPT, json!([no_push()])).recorded());
    assert!(second.tries("git push").stopped_by("no-push"));
    second.does("doas ls");

    let agent = host.started("s");
    assert!(agent.review("push", entry("remove", "no-push", "push", json!({}))).recorded());
    assert!(agent.tries("doas ls").stopped_by("no-push.2"));
    host.run(Command::RemoveConstraint("no-push".into())).unwrap();
    assert!(agent.tries("doas ls").stopped_by("no-push"));
}

#[test]
fn a_lifted_rule_can_be_adopted_again() {
    let host = adopted();
    let agent = host.started("s");
    agent.review("push", entry("remove", "no-push", "push", json!({})));
    assert_has(agent.review(ADOPT, json!([])).shown(), "adopted no rule");
    assert!(agent.review(ADOPT, json!([no_push()])).recorded());
    assert!(agent.tries("git push").stopped_by("no-push"));
}
