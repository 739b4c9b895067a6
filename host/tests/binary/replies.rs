//! Rules about the agent's last message, which each harness gives in its own way.

use crate::rig::{Agent, Reply, Rig};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const TEXT: &str = "Mind your words";
const UNAVAILABLE: &str = "did not pass on";

/// A session of the harness, in the middle of a turn, with a rule about replies.
fn session<'a>(rig: &'a Rig, host: &'static str, pattern: &str, require: bool) -> Agent<'a> {
    let mut agent = rig.session("s");
    let rule = json!({"kind": "content", "pattern": pattern, "in": ["reply"], "require": require});
    agent.is_told("c1", TEXT, rule);
    agent.host = host;
    agent
}

/// Sends a payload that was recorded from the real harness, with `changes` to its fields.
#[track_caller]
fn stops(agent: &Agent, name: &str, changes: Value) -> Reply {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/payloads").join(agent.host);
    let mut payload: Value = serde_json::from_slice(&fs::read(folder.join(name)).unwrap()).unwrap();
    let own =
        json!({"session_id": agent.id, "cwd": agent.cwd, "transcript_path": agent.transcript()});
    for fields in [own, changes] {
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    }
    agent.send_raw(payload.to_string())
}

/// Writes the model's messages as Gemini CLI records them.
fn record(agent: &Agent, messages: &[&str]) {
    let lines = |text: &&str| {
        let message = json!({"type": "gemini", "content": text});
        format!("{message}\n{}\n", json!({"$set": {"lastUpdated": "2026-12-25T10:31:45.049Z"}}))
    };
    fs::write(agent.transcript(), messages.iter().map(lines).collect::<String>()).unwrap();
}

#[track_caller]
fn is_silent(reply: &Reply) {
    assert!(reply.0.is_null(), "{reply:?}");
}

#[test]
fn claude_code_and_codex_are_sent_back_once() {
    for (host, first, again) in
        [("claude", "Stop.json", "Stop.reentry.json"), ("codex", "stop.json", "stop.reentry.json")]
    {
        for is_mended in [true, false] {
            let rig = Rig::new();
            let agent = session(&rig, host, "done", false);
            stops(&agent, first, json!({})).blocks(TEXT);
            if is_mended {
                is_silent(&stops(&agent, again, json!({"last_assistant_message": "ok"})));
            } else {
                stops(&agent, again, json!({})).passes().tells_user(TEXT);
            }
        }
    }
}

#[test]
fn gemini_cli_is_sent_back_once_and_only_its_newest_reply_is_judged() {
    for (pattern, is_mended) in [("done", true), ("done|ok", false)] {
        let rig = Rig::new();
        let agent = session(&rig, "gemini", pattern, false);
        record(&agent, &["first done"]);
        stops(&agent, "after-agent.json", json!({})).denies(TEXT);
        record(&agent, &["first done", "ok"]);
        let reply = stops(&agent, "after-agent.reentry.json", json!({}));
        assert_eq!(reply.passes().notice().contains(TEXT), !is_mended, "{reply:?}");
    }
}

#[test]
fn what_gemini_cli_adds_to_the_last_message_is_not_judged() {
    let rig = Rig::new();
    let agent = session(&rig, "gemini", "\\AFinished", true);
    record(&agent, &["Let me look.", "Finished it"]);
    let whole = json!({"prompt_response": "Let me look.\nFini shed it"});
    is_silent(&stops(&agent, "after-agent.json", whole));
}

#[test]
fn without_its_transcript_only_the_first_reply_of_gemini_cli_is_judged() {
    for transcript in [&[][..], &["an earlier turn is done"]] {
        let rig = Rig::new();
        let agent = session(&rig, "gemini", "done", false);
        record(&agent, transcript);
        stops(&agent, "after-agent.json", json!({})).denies(TEXT);
        stops(&agent, "after-agent.reentry.json", json!({})).passes().tells_user(UNAVAILABLE);
    }
}

#[test]
fn an_empty_reply_breaks_no_rule() {
    for (host, name, changes) in [
        ("claude", "Stop.json", json!({"last_assistant_message": ""})),
        ("gemini", "after-agent.json", json!({"prompt_response": "[no response text]"})),
    ] {
        let rig = Rig::new();
        is_silent(&stops(&session(&rig, host, "[가-힣]", true), name, changes));
    }
}

#[test]
fn the_user_is_told_of_a_reply_that_the_harness_does_not_give() {
    let rig = Rig::new();
    let agent = session(&rig, "codex", "[가-힣]", true);
    stops(&agent, "stop.null-message.json", json!({})).passes().tells_user(UNAVAILABLE);
}
