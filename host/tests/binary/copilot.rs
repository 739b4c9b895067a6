//! Finding the user's words in Copilot CLI, whose hooks do not simply hand them over.

use crate::rig::{Agent, Rig, feed};
use serde_json::{Value, json};
use std::fs;

fn copilot(rig: &Rig) -> Agent<'_> {
    let mut agent = rig.agent("s").with("COPILOT_CLI", "1");
    agent.host = "copilot";
    fs::write(agent.transcript(), "").unwrap();
    printed(&agent, "SessionStart", json!({"source": "new"}));
    agent
}

fn printed(agent: &Agent, event: &str, fields: Value) -> String {
    let output = feed(&mut agent.hook(), agent.event(event, fields)).wait_with_output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn say(agent: &Agent, prompt: &str) {
    printed(agent, "UserPromptSubmit", json!({"prompt": prompt}));
}

/// The reply to a call, which quotes each message that waits for a review.
fn reply_to_a_call(agent: &Agent) -> String {
    printed(agent, "PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "touch a"}}))
}

#[test]
fn a_message_in_mid_turn_is_reviewed_even_if_the_next_hook_cannot_record_it() {
    let rig = Rig::new();
    let agent = copilot(&rig);
    let data = json!({"delivery": "steering", "content": "never touch data/"});
    fs::write(agent.transcript(), format!("{}\n", json!({"type": "user.message", "data": data})))
        .unwrap();
    say(&agent, "intent-review status");
    let failed = feed(agent.hook().arg("--wrong"), agent.shell_event("ls")).wait_with_output();
    assert!(String::from_utf8(failed.unwrap().stdout).unwrap().contains("could not be checked"));
    for _ in 0..2 {
        assert_eq!(reply_to_a_call(&agent).matches("> never touch data/").count(), 1);
    }
}

#[test]
fn a_line_of_the_history_stands_for_a_skill_only_if_it_fits_the_prompt() {
    let (appended, placed) = ("Push.\n\nARGUMENTS: never push", "Do push, but never here.");
    let cases: [(&[&str], &str, &str); 5] = [
        (&["/rel never push"], appended, "/rel never push"),
        (&["/rel ok, push to main"], appended, "/rel never push"),
        (&["hello", "/rel"], appended, "/rel never push"),
        (&["/rel never push"], placed, "/rel never push"),
        // The skill's own text ends like a list of arguments.
        (&["/rel"], appended, "/rel"),
    ];
    for (history, text, typed) in cases {
        let rig = Rig::new();
        let file = rig.folder(".copilot").join("command-history-state.json");
        fs::write(file, json!({"commandHistory": history}).to_string()).unwrap();
        let agent = copilot(&rig);
        let opening = "The user explicitly invoked the \"/rel\" skill.\n\n<skill-context>";
        say(&agent, &format!("{opening}\n{text}\n</skill-context>"));
        let reply = reply_to_a_call(&agent);
        assert!(reply.contains(&format!("> {typed}\\n")), "{history:?}: {reply}");
    }
}

#[test]
fn a_prompt_that_only_begins_like_that_of_init_is_the_users() {
    let rig = Rig::new();
    let agent = copilot(&rig);
    let opening = "Analyze this codebase and create a .github/copilot-instructions.md file";
    say(&agent, &format!("{opening}, but never touch data/"));
    assert!(reply_to_a_call(&agent).contains("but never touch data/"));
}
