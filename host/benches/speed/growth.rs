//! Times large inputs at a tenth, a half and the whole of a size, to show how time grows.

use crate::rig::{Agent, Rig, protect};
use serde_json::json;
use std::time::Instant;

const LINE: &str = "2025-01-01T00:00:00Z INFO 주문 accepted id=1234 path=\"/orders\"\n";
const RUNS: usize = 5;

type Event = fn(&Agent, &str) -> String;

const INPUTS: [(&str, usize, Event); 3] = [
    ("A 5 MB prompt", 5_000_000, |agent, text| {
        agent.event("UserPromptSubmit", json!({"prompt": text}))
    }),
    ("A 10 MB Write", 10_000_000, |agent, text| {
        let input = json!({"file_path": "out.log", "content": text});
        agent.event("PreToolUse", json!({"tool_name": "Write", "tool_input": input}))
    }),
    ("A 1 MB heredoc", 1_000_000, |agent, text| {
        agent.shell_event(&format!("cat > out.log <<'EOF'\n{text}EOF"))
    }),
];

pub fn print() {
    println!("\n| Input | A tenth of it, ms | Half, ms | All, ms |\n|---|--:|--:|--:|");
    for (name, bytes, event) in INPUTS {
        let [tenth, half, all] = [bytes / 10, bytes / 2, bytes].map(|bytes| {
            let text = LINE.repeat(bytes / LINE.len());
            let mut times = [(); RUNS].map(|()| milliseconds(event, &text));
            times.sort_by(f64::total_cmp);
            times[RUNS / 2]
        });
        println!("| {name} | {tenth:.0} | {half:.0} | {all:.0} |");
    }
}

fn milliseconds(event: Event, text: &str) -> f64 {
    let rig = Rig::within(env!("CARGO_TARGET_TMPDIR").as_ref(), "project");
    let agent = rig.session("s");
    agent.is_told("c1", "Leave a.csv alone", protect("a.csv"));
    agent.is_told("c2", "No emails", json!({"kind": "content", "pattern": r"[a-z]+@[a-z]+\.com"}));
    let event = event(&agent, text);
    let began = Instant::now();
    agent.send_raw(event).passes();
    began.elapsed().as_secs_f64() * 1000.0
}
