//! A project of a given size, built through the hook, and the turn that is timed in it.

use crate::Timer;
use crate::rig::{Agent, BREAKS, Reply, Rig, no_push, protect, shell_call, stdout};
use serde_json::{Value, json};

/// Neither command breaks a rule, so every rule has to examine them. The text of this one shows all
/// that it does.
const UNDERSTOOD: &str =
    "cd src && grep -n main main.rs | tail -n 20 && echo checked > ../notes.txt";
/// No one can tell what `cargo test` writes, so the hooks around it look at the project.
pub const OPAQUE: &str = "cd src && cargo test --workspace 2>&1 | tail -n 20 > ../test.log";
const CALL_HOOKS: [&str; 3] = ["PreToolUse", "PostToolUse", "PostToolBatch"];

#[derive(Clone, Copy)]
pub enum Step {
    Prompt,
    Submission,
    /// A command, and the place of its hook in [`CALL_HOOKS`].
    Call(&'static str, usize),
    Stop,
}

pub const TURN: [Step; 9] = [
    Step::Prompt,
    Step::Submission,
    Step::Call(UNDERSTOOD, 0),
    Step::Call(UNDERSTOOD, 1),
    Step::Call(UNDERSTOOD, 2),
    Step::Call(OPAQUE, 0),
    Step::Call(OPAQUE, 1),
    Step::Call(OPAQUE, 2),
    Step::Stop,
];

pub struct Size {
    /// Every second constraint has a rule.
    pub constraints: usize,
    pub turns: usize,
    pub sessions: usize,
}

pub struct Scenario<'a> {
    name: &'static str,
    agent: Agent<'a>,
    review: String,
    steps: usize,
}

/// Ten rules of seven kinds, with other paths and words in each further ten.
pub fn rule(number: usize) -> Value {
    let set = number / 10;
    match number % 10 {
        0 => protect(&format!("data/orders-{set}.csv")),
        1 => protect(&format!("migrations/{set}/*.sql")),
        2 => {
            json!({"kind": "no-read", "paths": [format!(".env.{set}"), format!("secrets-{set}/")]})
        }
        3 => no_push(),
        4 => {
            json!({"kind": "command", "commands": [format!("make deploy-{set}"), "npm publish"], "effect": "ask"})
        }
        5 => json!({"kind": "no-new-deps"}),
        6 => json!({"kind": "tool", "tools": [format!("mcp__mail{set}__*")]}),
        7 => json!({"kind": "content", "pattern": format!(r"[a-z.]+@customer{set}\.com")}),
        8 => json!({"kind": "require-before", "commands": ["git commit"], "first": ["cargo test"]}),
        _ => json!({"kind": "command", "commands": [format!("docker rm db-{set}")]}),
    }
}

/// Spreads the constraints evenly over the five layers.
fn bind(rig: &Rig, agent: &Agent, constraints: usize) {
    let (mut adopted, mut sentences) = (Vec::new(), String::new());
    for number in 0..constraints {
        let text =
            format!("Condition {number}: keep to what we agreed about this part of the project");
        let rules: Vec<_> = (number % 2 == 0).then(|| rule(number / 2)).into_iter().collect();
        let mut add = json!({"op": "add", "id": format!("c{number}"), "text": text, "source_quote": text, "rules": rules});
        match ["session", "adopted", "--local", "--pin", "--global"][number / 2 % 5] {
            "session" => drop(agent.reviews(&text, &json!([add]))),
            "adopted" => {
                sentences += &format!("- {text}\n");
                add["source_file"] = "CLAUDE.md".into();
                adopted.push(add);
            }
            layer => {
                let rules = rules.iter().flat_map(|rule| ["--rule".into(), rule.to_string()]);
                stdout(rig.command(&["constraint", "add", &text, layer]).args(rules));
            }
        }
    }
    rig.write("CLAUDE.md", sentences);
    agent.reviews("intent-review adopt", &adopted.into());
}

impl<'a> Scenario<'a> {
    pub fn new(name: &'static str, rig: &'a Rig, size: &Size) -> Self {
        rig.write("src/main.rs", "");
        for set in 0..size.constraints / 20 {
            rig.write(format!("data/orders-{set}.csv"), "id,total\n1,9.90\n");
            rig.write(format!("migrations/{set}/001.sql"), "create table orders ();\n");
        }
        rig.git(&["init", "--quiet"]);
        rig.commit();
        // Each has a constraint and can be resumed, so none may be cleaned up.
        for number in 0..size.sessions {
            let old = rig.agent(&format!("old-{number}"));
            rig.write(old.transcript(), "");
            old.start("startup");
            old.is_told("c1", "Never push", no_push());
            old.end();
        }
        let agent = rig.agent("timed").with("CLAUDE_PROJECT_DIR", &rig.project);
        agent.start("startup");
        bind(rig, &agent, size.constraints);
        // At least one turn follows, so that the session has been told of every layer.
        for turn in 0..size.turns.max(1) {
            agent
                .reviews(&format!("Go on with file {turn}, and tell me what you find"), &json!([]));
        }
        let standing = rig.json(&["status"])["pinned"].as_array().unwrap().len();
        assert_eq!(agent.constraint_ids().len() + standing, size.constraints);
        agent.shell("rm data/orders-0.csv").denies(BREAKS);
        Self { name, agent, review: String::new(), steps: 0 }
    }

    /// Times the turn's next event, and checks the reply.
    pub fn step(&mut self, timer: &mut Timer) {
        let agent = &self.agent;
        let (turn, step) = (self.steps / TURN.len(), TURN[self.steps % TURN.len()]);
        let event = match step {
            Step::Prompt => {
                agent.event("UserPromptSubmit", json!({"prompt": format!("Now for step {turn}")}))
            }
            Step::Submission => agent.submit_event(&self.review, &json!([])),
            Step::Call(command, hook) => {
                let id = format!("call-{turn}-{}", command.len());
                let call = shell_call(command, &id);
                agent.event(
                    CALL_HOOKS[hook],
                    if hook < 2 { call } else { json!({"tool_calls": []}) },
                )
            }
            Step::Stop => agent.event("Stop", json!({"stop_hook_active": false})),
        };
        let reply = Reply::from_output(&timer.run(&self.row(step), &mut agent.hook(), &event));
        match step {
            Step::Prompt => self.review = reply.review(),
            Step::Submission => assert!(reply.is_recorded(), "{reply:?}"),
            Step::Call(..) | Step::Stop => assert!(reply.0.is_null(), "{reply:?}"),
        }
        self.steps += 1;
    }

    fn row(&self, step: Step) -> String {
        match step {
            Step::Prompt => format!("{}: prompt", self.name),
            Step::Submission => format!("{}: submission", self.name),
            Step::Call(command, hook) => {
                format!("{}, {}", self.call_row(command), CALL_HOOKS[hook])
            }
            Step::Stop => format!("{}: Stop", self.name),
        }
    }

    fn call_row(&self, command: &str) -> String {
        format!("{}: {} call", self.name, if command == OPAQUE { "opaque" } else { "understood" })
    }

    pub fn add_whole_calls(&self, timer: &mut Timer) {
        for command in [UNDERSTOOD, OPAQUE] {
            let hooks = [0, 1, 2].map(|hook| self.row(Step::Call(command, hook)));
            timer.add_sum(format!("{}, all three hooks", self.call_row(command)), &hooks);
        }
    }

    pub fn restore(&self) -> String {
        self.agent.start("compact").context().to_owned()
    }
}
