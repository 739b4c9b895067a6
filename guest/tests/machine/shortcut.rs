//! A call that is decided on a session's outline gets the same verdict as on the whole session.

use crate::model::seeded;
use crate::support::*;
use crate::tasks::{answer, assign};
use proptest::prelude::*;
use std::cell::Cell;

pub const COMMANDS: [&str; 11] = [
    "ls",
    "python fix.py",
    "python fix.py &",
    "npm test",
    "git commit -m x",
    "git push",
    "apt update",
    "echo x > a.py",
    "echo x > data/a.csv",
    "cd x && intent-review submit r1",
    "intent-review task list",
];

fn rules() -> [Value; 6] {
    [
        json!({"kind": "protect-path", "paths": ["data/"]}),
        json!({"kind": "require-before", "commands": ["git commit"], "first": "npm test"}),
        json!({"kind": "command", "commands": ["git push"]}),
        json!({"kind": "command", "commands": ["apt"], "effect": "warn"}),
        json!({"kind": "before-stop", "run": ["npm test"]}),
        json!({"kind": "require-before", "paths": ["a.py"], "first": "ls"}),
    ]
}

/// Removes the outline from the session's file, as reformatting it does.
fn without_outline(host: &Host) {
    let Some(path) = host.folder.generations("sessions").pop() else { return };
    let mut state: Value = serde_json::from_str(&host.folder.text(&path)).unwrap();
    state.as_object_mut().unwrap().retain(|key, _| key != "outline" && key != "sum");
    host.folder.put(&path, state.to_string());
}

/// Makes one move, and returns all that came of it.
pub fn play(main: &Agent, (kind, choice, caller): (u8, usize, u8), step: usize) -> String {
    let host = main.host;
    let mut agent = if caller < 4 { main.clone() } else { main.subagent(&caller.to_string()) };
    if choice % 7 == 0 {
        agent.event.room = 0;
    }
    let (command, rule) = (COMMANDS[choice % COMMANDS.len()], rules()[choice % 6].clone());
    let reply = match kind {
        0..=7 => agent.tries(command),
        8..=11 => agent.ended(command, choice % 3 > 0),
        12 | 13 => agent.send(EventKind::CallsDone(Vec::new())),
        14 | 15 => {
            let entry = json!({"op": "add", "id": format!("c{step}"), "text": "x", "source_quote": "x", "rules": rule});
            main.review("x", json!([entry]))
        }
        16 => main.review("go on", json!([])),
        17 => agent.start(StartKind::Compacted),
        18 => main.stop(false),
        19 => agent.send(EventKind::BeforeCall(call("ExitPlanMode", Action::ProposePlan))),
        20 => assign(main, &format!("task {step}")),
        21 => return format!("{:?}", answer(host, choice as u32 % 3, "yes", choice % 2 == 0)),
        22 => return format!("{:?}", host.run(by_user("pinned", &[rule], true))),
        23 => return format!("{:?}", host.run(Command::Approve(None))),
        24 => {
            host.folder.put("config.toml", format!("max_open_tasks = {}", choice % 3));
            return String::new();
        }
        _ => {
            host.write("data/a.csv", &step.to_string());
            return String::new();
        }
    };
    format!("{reply:?} {:?}", main.status())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: seeded().cases / 4, ..seeded() })]

    #[test]
    fn the_outline_changes_no_verdict(moves in prop::collection::vec((0..28u8, 0..462usize, 0..6u8), 1..30)) {
        let hosts = [Host::new(), Host::new()];
        let [with, without] = hosts.each_ref().map(|host| {
            host.write("data/a.csv", "original");
            host.started("s")
        });
        for (step, next) in moves.into_iter().enumerate() {
            without_outline(without.host);
            prop_assert_eq!(play(&with, next, step), play(&without, next, step));
        }
    }
}

#[test]
fn a_call_that_passes_is_decided_on_the_outline() {
    let host = Host::new();
    let agent = host.started("s");
    agent.bind("never push", rules()[2].clone());
    let operations = || {
        let count = Cell::new(0);
        let folder = Interleaved { folder: &host.folder, between: &|| count.set(count.get() + 1) };
        host.decide(&folder, &agent.event(EventKind::BeforeCall(shell("ls"))), &|| ());
        count.get()
    };
    let with_outline = operations();
    without_outline(&host);
    assert!(operations() > with_outline, "the session and the layers are read as a whole");
}
