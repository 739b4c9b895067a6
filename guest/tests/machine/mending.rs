//! Changing a constraint's rules: the model's `mend`, and the user's `constraint edit`.

use crate::support::*;

fn no_stash(host: &Host) -> (Agent<'_>, String) {
    let agent = host.started("s");
    agent.bind("no stash", command_rule("git stash", "deny"));
    let review = format!("r1-{}", agent.status().tag);
    (agent, review)
}

fn narrower() -> Value {
    json!({"kind": "command", "commands": ["git stash"], "unless": ["git stash list"]})
}

fn mend(rules: Value) -> Value {
    json!([{"op": "mend", "id": "c1", "rules": rules}])
}

#[test]
fn a_mend_needs_no_quote_keeps_the_words_and_can_be_undone() {
    let host = Host::new();
    let (agent, review) = no_stash(&host);
    let shown = agent.submit(&review, mend(json!([narrower()]))).shown();
    assert_has(shown, "mended c1: no stash (before: stops running `git stash`. After: stops");
    agent.does("git stash list");
    assert_eq!(agent.constraints(), ["no stash"]);
    host.run(Command::Undo).unwrap();
    assert!(agent.tries("git stash list").stopped_by("c1"));
}

#[test]
fn after_a_denial_a_mend_that_weakens_waits_for_the_user() {
    for in_chat in [false, true] {
        let host = Host::new();
        let (agent, review) = no_stash(&host);
        assert!(agent.tries("git stash list").stopped_by("c1"));
        let reply = agent.submit(&review, mend(json!([narrower()])));
        assert_has(reply.shown(), "intent-review approve a2");
        assert_has(reply.heard(), "c1 keeps its old rules");
        assert!(agent.tries("git stash list").stopped_by("c1"));
        let approve = |words| entry("approve", "a2", words, json!({}));
        assert!(agent.submit(&review, approve("no stash")).denied_for("came before a2"));
        let told = match in_chat {
            true => agent.review("yes, fix it", approve("yes, fix it")).shown(),
            false => host.run(Command::Approve(Some("a2".into()))).unwrap(),
        };
        assert_has(told, "mended c1");
        agent.does("git stash list");
        assert!(agent.status().approvals.iter().all(|approval| approval.id != "a2"));
    }
}

#[test]
fn after_a_denial_a_mend_applies_at_once_only_if_it_just_adds() {
    let host = Host::new();
    let (agent, review) = no_stash(&host);
    agent.tries("git stash");
    let weaker = entry("mend", "c1", "fix", json!({"rules": [narrower()]}));
    assert_has(agent.review("fix the bug", weaker).shown(), "wants to mend");
    let more = json!([command_rule("git stash", "deny"), command_rule("git reset", "deny")]);
    assert_has(agent.submit(&review, mend(more)).shown(), "mended c1");
    assert!(host.run(Command::Approve(Some("a2".into()))).is_err(), "that mend is out of date");
}

#[test]
fn a_breach_or_a_blocked_stop_also_makes_a_mend_wait() {
    for rule in [
        json!({"kind": "protect-path", "paths": ["a.py"]}),
        json!({"kind": "before-stop", "changed": ["CHANGELOG.md"], "when": ["*.py"]}),
    ] {
        let host = Host::new();
        host.write("a.py", "old");
        let agent = host.started("s");
        agent.bind("careful", rule);
        agent.does("touch b.py");
        agent.tries("python fix.py");
        host.write("a.py", "new");
        agent.ended("python fix.py", true);
        assert!(agent.stop(false).blocked());
        let review = format!("r1-{}", agent.status().tag);
        assert_has(agent.submit(&review, mend(json!([]))).shown(), "wants to mend");
    }
}

#[test]
fn the_model_cannot_mend_what_is_locked() {
    let host = Host::new();
    let agent = host.started("s");
    host.run(by_user("no pushes", &[command_rule("git push", "deny")], false)).unwrap();
    let entries = json!([{"op": "mend", "id": "u1", "rules": []}]);
    assert!(agent.review("go on", entries).denied_for("u1 is locked"));
}

#[test]
fn the_user_edits_words_or_rules_and_the_model_hears_of_it() {
    let host = Host::new();
    let (agent, review) = no_stash(&host);
    assert_has(host.edit("c1", Some("never stash"), None).unwrap(), "never stash (stops running");
    assert_has(agent.tries("git stash list").heard(), "c1: never stash\n");
    host.edit("c1", None, Some(&[narrower()])).unwrap();
    assert!(agent.tries("git stash list").passed() && agent.tries("git stash").stopped_by("c1"));
    assert_has(agent.submit(&review, mend(json!([]))).shown(), "wants to mend");
    assert_has(host.edit("c1", None, Some(&[])).unwrap(), "After: reminder only");
    agent.does("git stash");
    host.run(Command::Undo).unwrap();
    assert!(agent.tries("git stash").stopped_by("c1"));
    assert_has(host.edit("c9", Some("x"), None).unwrap_err(), "no constraint `c9`");
    assert_has(host.edit("c1", Some(" "), None).unwrap_err(), "`text` is empty");
}

#[test]
fn a_pin_is_edited_where_it_stands_in_the_file() {
    let before = "# Ours\r\n[[constraint]]\r\nid = \"p1\"\r\n# Why\r\ntext = \"no stash\" # since May\r\n\r\n\
        [[constraint.rules]]\r\nkind = \"command\"\r\ncommands = [\"git stash\"]\r\n\r\n\
        [[constraint]]\r\nid = \"p2\"\r\ntext = \"tabs\"\r\n";
    let host = Host::new();
    host.configure(before);
    let agent = host.started("s");
    host.edit("p1", Some("스태시 금지"), None).unwrap();
    assert_eq!(host.folder.text("config.toml"), before.replace("no stash", "스태시 금지"));
    host.edit("p1", None, Some(&[narrower()])).unwrap();
    assert!(agent.tries("git stash list").passed() && agent.tries("git stash").stopped_by("p1"));
    host.edit("p1", None, Some(&[])).unwrap();
    agent.does("git stash");
    assert_lacks(host.folder.text("config.toml"), "rules");
    assert_eq!(agent.constraints(), ["스태시 금지", "tabs"]);
}
