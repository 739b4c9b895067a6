//! The user is addressed in their language, and the model always in English.

use crate::support::*;
use intent_review_guest::wit::commands::Command;
use intent_review_guest::wit::hooks::{Decision, StartKind};
use intent_review_guest::wit::types::Fact;
use intent_review_tree::Held;
use serde_json::json;

fn prefer(host: &Host, chosen: Option<&str>, locale: Option<&str>) {
    let preference = json!({"chosen": chosen, "locale": locale});
    host.answer("Other((\"language\"", Fact::Text(preference.to_string()));
}

fn is_korean(text: &str) -> bool {
    text.contains("차단")
}

/// Whether the user is told in Korean of a denial that follows this message.
fn denies_in_korean(agent: &Agent, message: &str) -> bool {
    agent.review(message, json!([]));
    let shown = agent.tries(&format!("git push {}", agent.host.now.get())).shown();
    agent.host.pass(1);
    assert_has(&shown, "intent-review approve");
    is_korean(&shown)
}

fn bound(host: &Host) -> Agent<'_> {
    let agent = host.started("one");
    agent.bind("Never push", command_rule("git push", "deny"));
    agent
}

#[test]
fn a_choice_wins_over_the_users_writing_and_that_over_the_locale() {
    const KOREAN: &str = "테스트를 고쳐 줘";
    const ENGLISH: &str = "Please fix the failing tests";
    for (chosen, locale, message, expected) in [
        (None, None, ENGLISH, false),
        (None, Some("ko_KR.UTF-8"), ENGLISH, true),
        (None, Some("en_US.UTF-8"), KOREAN, true),
        (None, Some("fr_FR"), ENGLISH, false),
        (Some("en"), Some("ko_KR.UTF-8"), KOREAN, false),
        (Some("ko"), Some("C"), ENGLISH, true),
    ] {
        let host = Host::new();
        prefer(&host, chosen, locale);
        let is_korean = denies_in_korean(&bound(&host), message);
        assert_eq!(is_korean, expected, "{chosen:?} {locale:?} {message}");
    }
}

#[test]
fn a_short_english_reply_does_not_end_korean_but_a_sentence_does() {
    let host = Host::new();
    prefer(&host, None, None);
    let agent = bound(&host);
    assert!(denies_in_korean(&agent, "계속해"));
    assert!(denies_in_korean(&agent, "ok go on"));
    assert!(!denies_in_korean(&agent, "Let us go on in English"));
}

#[test]
fn a_host_that_does_not_know_the_question_gets_english() {
    assert!(!denies_in_korean(&bound(&Host::new()), "테스트를 고쳐 줘"));
}

/// All that the model is told, all that the user is shown, and the log as JSON output gives it.
fn session_in(language: &str) -> [String; 3] {
    let host = Host::new();
    prefer(&host, Some(language), None);
    host.write("data/orders.csv", "1");
    let agent = host.started("one");
    let mut replies = vec![
        agent.bind("Never push", command_rule("git push", "deny")),
        agent.bind("Keep it", json!({"kind": "protect-path", "paths": ["data/order.csv"]})),
        agent.bind("Test it", json!({"kind": "before-stop", "run": ["npm test"]})),
        agent.tries("git push"),
        agent.review("Mend it", entry("mend", "c1", "Mend it", json!({"rules": []}))),
        agent.review("Push now", entry("allow", "c1", "Push now", json!({}))),
        agent.review(
            "No force",
            entry("add", "c9", "No force", json!({"text": "x", "rules": [{}]})),
        ),
        agent.review("Go on", json!([])),
        agent.does("touch app.js"),
        agent.stop(false),
        agent.tries("intent-review task assign --kind do --title Look --why Because"),
    ];
    host.run(by_user("No pip", &[command_rule("pip", "warn")], false)).unwrap();
    host.run(Command::Respond(intent_review_guest::wit::commands::TaskResponse {
        task: 1,
        response: intent_review_guest::wit::commands::Response::Done,
        later: false,
    }))
    .unwrap();
    replies.extend([agent.tries("pip list"), agent.start(StartKind::Compacted)]);
    host.folder.put("config.toml", "gate = 3");
    replies.push(agent.say("More"));
    let heard = |reply: &Reply| format!("{:?} {:?}\n", reply.0.decision, reply.0.context);
    prefer(&host, Some("en"), None);
    [
        replies.iter().map(heard).collect(),
        replies.iter().map(|reply| reply.shown() + "\n").collect(),
        host.run(Command::Log).unwrap() + &host.run(Command::Status).unwrap(),
    ]
}

#[test]
fn only_what_the_user_reads_changes_with_the_language() {
    let ([heard, _, stored], [heard_too, shown, stored_too]) = (session_in("en"), session_in("ko"));
    assert_eq!(heard, heard_too);
    assert_eq!(stored, stored_too);
    insta::assert_snapshot!(shown);
}

#[test]
fn the_log_is_in_korean_for_what_happened_while_the_user_read_korean() {
    let host = Host::new();
    let agent = bound(&host);
    prefer(&host, Some("ko"), None);
    agent.tries("git push");
    let log = host.run(Command::Log).unwrap();
    assert_has(&log, "added c1: Never push");
    assert_has(&log, "`git push` 명령을 실행합니다");
}

#[test]
fn a_pause_a_question_and_trouble_with_the_state_are_in_the_users_language() {
    let host = Host::new();
    prefer(&host, None, None);
    let mut agent = host.started("one");
    agent.event.harness.can_ask = true;
    agent.bind("푸시하기 전에 물어봐", command_rule("git push", "ask"));
    let asked = agent.tries("git push").0.decision;
    assert!(matches!(&asked, Decision::Ask(text) if text.contains("먼저 확인")), "{asked:?}");
    assert_has(agent.say("intent-review pause").shown(), "일시 중지했습니다");
    assert_has(agent.start(StartKind::Resumed).shown(), "일시 중지 상태입니다");
    assert_has(agent.say("intent-review resume").shown(), "재개했습니다");

    prefer(&host, None, Some("ko"));
    for path in &host.folder.generations("sessions/") {
        host.folder.put(path, "{");
    }
    let denied = agent.tries("ls");
    assert_has(denied.shown(), "손상되었고");
    assert!(denied.denied_for("is damaged, and no good copy is left"), "{denied:?}");
}

#[test]
fn the_language_is_a_setting_of_the_global_file_alone() {
    let problems = |host: &Host| format!("{:?}", host.status(None).problems);
    let host = Host::in_repository();
    host.outside.shelved.borrow_mut().global = Held::Text("language = \"ko\"\n".into());
    assert_eq!(problems(&host), "[]");
    host.outside.shelved.borrow_mut().global = Held::Text("language = \"kr\"\n".into());
    assert_has(problems(&host), "there is no language `kr`; use one of en, ko");
    host.folder.put("config.toml", "language = \"ko\"\n");
    assert_has(problems(&host), "can be set only in ~/.config/intent-review/config.toml");
}
