//! A project of a given size, built through the hook, and the turn that is timed in it.

use crate::Timer;
use crate::rig::{Agent, BREAKS, Reply, Rig, no_push, protect};
use serde_json::{Value, json};

/// This command breaks no rule, so every rule has to examine it.
pub const COMMAND: &str = "cd src && cargo test --workspace 2>&1 | tail -n 20 > ../test.log";
/// The events of one turn.
pub const STEPS: usize = 5;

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

impl<'a> Scenario<'a> {
    pub fn new(name: &'static str, rig: &'a Rig, size: &Size) -> Self {
        rig.write("src/main.rs", "");
        for set in 0..size.constraints / 20 {
            rig.write(format!("data/orders-{set}.csv"), "id,total\n1,9.90\n");
            rig.write(format!("migrations/{set}/001.sql"), "create table orders ();\n");
        }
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
        for number in 0..size.constraints {
            let text = format!(
                "Condition {number}: keep to what we agreed about this part of the project"
            );
            let rules: Vec<_> = (number % 2 == 0).then(|| rule(number / 2)).into_iter().collect();
            let add = json!({"op": "add", "id": format!("c{number}"), "text": text, "source_quote": text, "rules": rules});
            agent.reviews(&text, &json!([add]));
        }
        for turn in 0..size.turns {
            agent
                .reviews(&format!("Go on with file {turn}, and tell me what you find"), &json!([]));
        }
        assert_eq!(agent.constraint_ids().len(), size.constraints);
        agent.shell("rm data/orders-0.csv").denies(BREAKS);
        Self { name, agent, review: String::new(), steps: 0 }
    }

    /// Times the turn's next event, and checks the reply.
    pub fn step(&mut self, timer: &mut Timer) {
        let agent = &self.agent;
        let (turn, step) = (self.steps / STEPS, self.steps % STEPS);
        let call = json!({"tool_name": "Bash", "tool_input": {"command": COMMAND}, "tool_use_id": format!("call-{turn}")});
        let (what, event) = match step {
            0 => (
                "prompt",
                agent.event("UserPromptSubmit", json!({"prompt": format!("Now for step {turn}")})),
            ),
            1 => ("submission", agent.submit_event(&self.review, &json!([]))),
            2 => ("PreToolUse", agent.event("PreToolUse", call)),
            3 => ("PostToolUse", agent.event("PostToolUse", call)),
            _ => ("PostToolBatch", agent.event("PostToolBatch", json!({"tool_calls": []}))),
        };
        let reply = Reply::from_output(&timer.run(
            &format!("{}: {what}", self.name),
            &mut agent.hook(),
            &event,
        ));
        match step {
            0 => self.review = reply.review(),
            1 => assert!(reply.is_recorded(), "{reply:?}"),
            _ => assert!(reply.0.is_null(), "{reply:?}"),
        }
        self.steps += 1;
    }

    pub fn restore(&self) -> String {
        self.agent.start("compact").context().to_owned()
    }
}
