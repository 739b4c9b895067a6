//! A search, or a search and replace, over the whole project must pass our files by.

use crate::duties::weekly;
use crate::support::*;
use crate::tasks::{answer, assign};

/// What `grep -rl OLD . | xargs sed -i s/OLD/NEW/g` does. Returns the files that matched.
fn replace_everywhere(host: &Host, old: &str, new: &str) -> Vec<String> {
    let mut matched: Vec<String> = host.folder.contents().files.into_keys().collect();
    matched.retain(|path| host.folder.text(path).contains(old));
    for path in &matched {
        host.folder.put(path, host.folder.text(path).replace(old, new));
    }
    matched
}

#[test]
fn no_word_of_the_users_or_of_the_format_can_be_found_or_replaced() {
    let host = Host::new();
    let rule = json!({"kind": "protect-path", "paths": ["src/widget.rs"]});
    host.run(by_user("Never change the widget", &[rule], true)).unwrap();
    host.run(weekly("audit", None)).unwrap();
    let agent = host.started("s");
    agent.bind("위젯은 푸시하지 마", json!({"kind": "command", "commands": ["git push"]}));
    agent.tries("git push");
    assign(&agent, "Which widget?");
    answer(&host, 1, "the blue widget", true).unwrap();
    agent.review("rename widget to gadget, my password hint is 🐕", json!([]));

    let words = ["widget", "push", "git", "password", "위젯", "마", "🐕", "text", "rules", "null"];
    for word in words {
        let matched = replace_everywhere(&host, word, "gadget");
        assert!(matched.iter().all(|path| path == "config.toml"), "{word} is in {matched:?}");
    }
    assert_eq!(agent.constraints(), ["Never change the widget", "위젯은 푸시하지 마"]);
    assert!(agent.tries("git push").stopped_by("c2"));
    for agent in [&agent, &host.started("next")] {
        assert!(agent.tries("rm src/widget.rs").stopped_by("p1"));
    }
    assert_has(&host.status(None).problems[0].cause, "config.toml");
}

#[test]
fn pins_hold_when_the_replacement_reaches_a_record_of_the_first_release() {
    let host = Host::with_format_1();
    assert!(
        replace_everywhere(&host, "금지", "자제").iter().any(|path| path.starts_with("trust/"))
    );
    let agent = host.agent("new");
    assert_has(agent.start(StartKind::Fresh).shown(), "changed or damaged");
    assert!(agent.tries("git push").stopped_by("p1"));
}

#[test]
fn the_first_new_session_hides_the_first_releases_records_and_loses_nothing() {
    let host = Host::with_format_1();
    let state = |host: &Host| {
        let status = host.status(Some("stored"));
        format!("{:?}", (&status.sessions, &status.pinned, &status.duties, &status.problems))
    };
    let before = state(&host);
    host.started("new");
    assert_eq!(state(&host), before);
    for word in ["원본", "use tabs", "배포", "saved answer", "금지"] {
        let matched = replace_everywhere(&host, word, word);
        assert!(matched.iter().all(|path| path == "config.toml"), "{word} is in {matched:?}");
    }
}

#[test]
fn an_edit_to_a_session_of_the_first_release_is_still_reported_after_a_clean_up() {
    let host = Host::with_format_1();
    replace_everywhere(&host, "배포", "출시");
    host.started("new");
    assert_has(host.agent("outlined").tries("ls").shown(), "no longer be your words");
}
