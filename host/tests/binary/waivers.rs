//! An event that the component has waived starts no sandbox, and every other event still does.

use crate::rig::{Agent, Reply, Rig, no_push, protect, shell_call};
use serde_json::{Value, json};
use std::fs;

fn shell(command: &str) -> Value {
    shell_call(command, "call")
}

/// Sends an event, and says whether the hook loaded the compiled code.
fn starts_sandbox(rig: &Rig, agent: &Agent, name: &str, fields: Value) -> bool {
    // A hook that finds this copy unchecked checks it, and marks that in the file's time.
    let code = crate::rig::files(&rig.home.join("cache")).into_iter();
    let code = code.max_by_key(|file| file.metadata().unwrap().len()).unwrap();
    fs::File::open(&code).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    Reply::of(crate::rig::feed(&mut agent.hook(), agent.event(name, fields))).passes();
    code.metadata().unwrap().modified().unwrap() != std::time::UNIX_EPOCH
}

/// A session with two rules, and with a copy of the compiled code that no other test uses.
fn session(rig: &Rig) -> Agent<'_> {
    let printed = rig.ok(&["component", "compile"]);
    let code = std::path::Path::new(printed.trim().rsplit_once(" in ").unwrap().1);
    fs::copy(code, rig.folder("cache/compiled").join(code.file_name().unwrap())).unwrap();
    rig.write("data.csv", "rows");
    let agent = rig.session("s").with("INTENT_REVIEW_CACHE", rig.home.join("cache"));
    agent.is_told("c1", "Never push", no_push());
    agent.is_told("c2", "Leave the data", protect("data.csv"));
    agent
}

/// Which of the two later hooks of a call start the sandbox, if `meanwhile` happens while it runs.
fn later_hooks(rig: &Rig, agent: &Agent, command: &str, meanwhile: &dyn Fn()) -> [bool; 2] {
    assert!(starts_sandbox(rig, agent, "PreToolUse", shell(command)));
    meanwhile();
    [("PostToolUse", shell(command)), ("PostToolBatch", json!({"tool_calls": []}))]
        .map(|(name, fields)| starts_sandbox(rig, agent, name, fields))
}

#[test]
fn only_the_hooks_that_have_work_start_the_sandbox() {
    let rig = Rig::new();
    let agent = session(&rig);
    assert_eq!(later_hooks(&rig, &agent, "echo x > notes.txt", &|| ()), [false, false]);
    assert_eq!(later_hooks(&rig, &agent, "frobnicate", &|| ()), [true, false]);

    agent.send("PreToolUse", shell("ls"));
    assert!(starts_sandbox(&rig, &agent, "PostToolUse", shell("rewritten by another hook")));
    assert!(starts_sandbox(
        &rig,
        &agent,
        "PostToolBatch",
        json!({"agent_id": "a", "tool_calls": []})
    ));
}

#[test]
fn a_waiver_falls_with_any_of_its_premises() {
    let rig = Rig::repository("echo Never run wget. > CLAUDE.md");
    let agent = session(&rig);
    let entry = json!({"op": "add", "id": "wget", "text": "No wget", "source_file": "CLAUDE.md", "source_quote": "Never run wget"});
    agent.reviews("intent-review adopt", &json!([entry]));
    agent.records(
        agent.shell_event("intent-review task assign --kind answer --title Region --why Needed"),
    );
    let changes: [&dyn Fn(); 7] = [
        &|| drop(rig.ok(&["task", "answer", "1", "Seoul"])),
        &|| drop(rig.ok(&["constraint", "add", "Be brief"])),
        &|| drop(rig.ok(&["constraint", "add", "Be kind", "--local"])),
        &|| drop(rig.ok(&["constraint", "add", "Be exact", "--global"])),
        &|| drop(rig.write(".intent-review/config.toml", "max_open_tasks = 3\n")),
        &|| {
            rig.data.join("sessions").read_dir().unwrap().flatten().for_each(|file| {
                if file.path().extension().is_some_and(|it| it == "waivers") {
                    fs::write(file.path(), [0xff; 40]).unwrap();
                }
            })
        },
        &|| drop(rig.write("CLAUDE.md", "Anything goes.\n")),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        agent.reviews("Go on", &json!([]));
        assert_eq!(later_hooks(&rig, &agent, "ls", &|| ()), [false, false], "before {number}");
        assert!(later_hooks(&rig, &agent, "ls", change)[0], "change {number}");
    }
}

#[test]
fn an_equal_call_that_does_more_takes_the_waiver_back() {
    let rig = Rig::new();
    let agent = session(&rig);
    let rule =
        json!({"kind": "require-before", "commands": ["git commit"], "first": ["cat data.csv"]});
    agent.is_told("c3", "Look first", rule);
    rig.write("run.sh", "ls");
    agent.send("PreToolUse", shell("sh run.sh")).passes();
    rig.write("run.sh", "cat data.csv");
    assert!(later_hooks(&rig, &agent, "sh run.sh", &|| ())[0]);
}
