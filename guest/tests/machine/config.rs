//! `config.toml`, and trust in it.

use crate::duties::weekly;
use crate::support::*;
use intent_review_guest::wit::types::{Level, Ruling};
use std::cell::Cell;

const PINNED: &str = "# ours\n[[constraint]]\nid = \"p1\"\ntext = \"푸시 금지\"\nrules = [{ kind = \"command\", commands = [\"git push\"] }]\n";

#[test]
fn a_file_that_this_user_did_not_write_waits_for_trust() {
    let host = Host::new();
    host.folder.put("config.toml", PINNED);
    let agent = host.agent("s");
    let start = agent.start(StartKind::Fresh);
    assert_has(start.shown(), "intent-review trust");
    assert_lacks(start.heard(), "푸시 금지");
    assert!(agent.tries("git push").passed() && host.run(weekly("audit", None)).is_err());
    host.run(Command::Trust).unwrap();
    assert_has(agent.tries("git push").heard(), "푸시 금지");
}

#[test]
fn the_trusted_version_stays_in_force_while_a_change_waits() {
    let host = Host::new();
    host.configure(PINNED);
    let agent = host.started("s");
    for change in ["gate = \"off\"", "gate = "] {
        host.folder.put("config.toml", change);
        let reply = agent.tries("git push");
        assert!(
            reply.stopped_by("p1")
                && reply.shown().contains("config.toml")
                && !agent.tries("git push").shown().contains("config.toml")
        );
    }
}

#[test]
fn line_endings_a_byte_order_mark_and_comments_change_nothing() {
    let host = Host::new();
    host.configure(PINNED);
    host.folder.put("config.toml", format!("\u{feff}{PINNED}\n# a note\n").replace('\n', "\r\n"));
    assert!(host.status(None).problems.is_empty());
    host.run(weekly("audit", None)).unwrap();
    let text = host.folder.text("config.toml");
    assert!(
        text.contains("# ours\r\n")
            && text.contains("# a note\r\n")
            && text.contains("name = \"audit\"\r\n"),
        "{text}"
    );
    assert_eq!(host.status(None).pinned[0].text, "푸시 금지");
}

#[test]
fn a_mistake_is_named_and_never_ignored() {
    let host = Host::new();
    for (text, cause) in [
        (&b"gat = \"off\""[..], "unknown field `gat`"),
        (
            b"gate = \"write\"",
            "`gate`: unknown variant `write`, expected one of `all`, `writes`, `off`",
        ),
        (b"\ngate = off", "line 2, column 8"),
        ("gate\u{a0}= \"off\"".as_bytes(), "line 1, column 5: the character U+00A0 only looks"),
        ("gate = “off”".as_bytes(), "line 1, column 8: the character U+201C only looks"),
        ("gate = \"“off”\" x".as_bytes(), "line 1, column 16: unexpected"),
        (b"[[duty]]\nname = \"a\"\nprompt = \"p\"\nevery = \"weekly\"", "not a duration"),
        (
            b"[[constraint]]\nid = \"a\"\ntext = \"t\"\ngate = \"off\"",
            "[[constraint]] number 1: unknown field `gate`",
        ),
        (b"[[constraint]]\nid = \"a\"\ntext = \"t\"\nuntil = \"turn\"", "leave out `until`"),
        (b"[[constraint]]\nid = \"a\"\ntext = 7", "number 1: `text`: invalid type"),
        (b"\xff\xfeg\0", "UTF-8"),
    ] {
        host.folder.put("config.toml", text);
        assert_has(host.run(Command::Trust).unwrap_err(), cause);
        assert_has(&host.status(None).problems[0].cause, cause);
    }
}

#[test]
fn a_pinned_constraint_binds_every_session_until_it_is_removed() {
    let host = Host::new();
    let first = host.started("first");
    first.bind(
        "say \"no\" to \\ pushes\nalways",
        json!({"kind": "command", "commands": ["git push"]}),
    );
    host.run(Command::PinConstraint("c1".into())).unwrap();
    let second = host.started("second");
    assert_eq!(
        [first.constraints(), second.constraints()],
        [["say \"no\" to \\ pushes\nalways"]; 2]
    );
    assert!(
        second.tries("git push").stopped_by("p1")
            && host.agent("midway").tries("git push").stopped_by("p1")
    );
    assert_has(host.run(Command::Undo).unwrap_err(), "--session");
    host.run(Command::RemoveConstraint("p1".into())).unwrap();
    assert!(second.tries("git push").passed());
    assert_eq!(host.folder.text(".gitignore"), "*\n!config.toml\n");
}

#[test]
fn any_change_to_a_pin_reaches_a_live_session() {
    let policy = |limit| {
        let rule = format!("{{ kind = \"policy\", name = \"p\", config = {{ limit = {limit} }} }}");
        format!("[[constraint]]\nid = \"p1\"\ntext = \"Follow it\"\nrules = [{rule}]\n")
    };
    let host = Host::new();
    for (limit, level) in [(1, Level::Pass), (2, Level::Deny)] {
        let request =
            format!(r#"Policy(PolicyRequest {{ name: "p", config: "{{\"limit\":{limit}}}""#);
        host.answer(&request, Fact::Ruling(Ruling { level, reason: "too many".into() }));
    }
    host.configure(&policy(1));
    let agent = host.started("s");
    assert!(agent.tries("make").passed());
    host.configure(&policy(2));
    assert!(agent.tries("make").denied_for("too many"));
    host.configure(&(policy(2) + "category = \"process\""));
    assert_eq!(agent.status().constraints[0].category.as_deref(), Some("process"));
}

#[test]
fn two_commands_editing_at_once_lose_nothing() {
    for moment in 0..40 {
        let host = Host::new();
        host.run(weekly("first", None)).unwrap();
        let operations = Cell::new(0);
        let between = || {
            if operations.replace(operations.get() + 1) == moment {
                host.run(weekly("rival", None)).unwrap();
            }
        };
        host.run_on(
            &Interleaved { folder: &host.folder, between: &between },
            None,
            &weekly("second", None),
        )
        .unwrap();
        let status = host.status(None);
        assert_eq!(
            (status.duties.len(), status.problems.len()),
            (2 + usize::from(operations.get() > moment), 0),
            "at {moment}"
        );
    }
}

#[test]
fn deleting_the_file_lifts_no_pin_until_that_is_trusted() {
    let host = Host::new();
    host.configure(PINNED);
    let agent = host.started("s");
    host.pass(HOUR);
    host.folder.remove("config.toml").unwrap();
    let reply = agent.tries("git push");
    assert!(reply.stopped_by("p1"));
    assert_has(reply.shown(), "config.toml is gone");

    host.run(weekly("audit", None)).unwrap();
    assert_has(host.folder.text("config.toml"), "푸시 금지");

    host.pass(HOUR);
    host.folder.remove("config.toml").unwrap();
    host.run(Command::Trust).unwrap();
    assert!(agent.tries("git push").passed());
    assert!(host.status(None).problems.is_empty() && host.folder.read("config.toml").is_err());
}

#[test]
fn removing_an_entry_keeps_the_comments_that_are_not_about_it() {
    let duty = "\n# weekly\n[[duty]]\nname = \"audit\"\nevery = \"7d\"\nprompt = \"Audit.\"\n";
    for (rest, ending) in [("", "\n"), (duty, "\n"), (duty, "\r\n")] {
        let host = Host::new();
        host.configure(&format!("# Ask before editing.\n\n{PINNED}{rest}").replace('\n', ending));
        host.run(Command::RemoveConstraint("p1".into())).unwrap();
        let expected = format!("# Ask before editing.\n{rest}").replace('\n', ending);
        assert_eq!(host.folder.text("config.toml"), expected);
    }
}

#[test]
fn a_setting_that_was_commented_out_can_be_switched_on_after_an_entry_is_added() {
    let host = Host::new();
    host.configure("# gate = \"writes\"\n");
    host.run(by_user("Never push", &[], true)).unwrap();
    host.run(weekly("audit", None)).unwrap();
    host.configure(&host.folder.text("config.toml").replace("# gate", "gate"));
    assert_eq!(host.status(None).gate, "writes");
}

#[test]
fn an_undo_that_is_meant_for_a_pin_spares_the_change_before_it() {
    let host = Host::new();
    let agent = host.started("s");
    agent.review("use tabs", json!([add("c1", "use tabs")]));
    host.run(by_user("Never push", &[], true)).unwrap();
    assert_has(host.run(Command::Undo).unwrap(), "nothing was undone");
    assert_eq!(agent.constraints().len(), 2);
    assert_has(host.run(Command::Undo).unwrap(), "removed c1");
}
