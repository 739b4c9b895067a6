//! Times large inputs at a tenth, a half and the whole of a size, to show how time grows.

use crate::large::{MB, guarded, log};
use crate::rig::{Agent, Rig};
use serde_json::json;
use std::time::Instant;

const RUNS: usize = 5;

type Event = fn(&Agent, &str) -> String;

const INPUTS: [(&str, usize, Event); 3] = [
    ("A 5 MB prompt", 5 * MB, |agent, text| {
        agent.event("UserPromptSubmit", json!({"prompt": text}))
    }),
    ("A 10 MB Write", 10 * MB, |agent, text| {
        let input = json!({"file_path": "out.log", "content": text});
        agent.event("PreToolUse", json!({"tool_name": "Write", "tool_input": input}))
    }),
    ("A 1 MB heredoc", MB, |agent, text| {
        agent.shell_event(&format!("cat > out.log <<'EOF'\n{text}EOF"))
    }),
];

pub fn print() {
    println!("\n| Input | A tenth of it, ms | Half, ms | All, ms |\n|---|--:|--:|--:|");
    for (name, bytes, event) in INPUTS {
        let [tenth, half, all] = [bytes / 10, bytes / 2, bytes].map(|bytes| {
            let text = log(bytes);
            let mut times = [(); RUNS].map(|()| milliseconds(event, &text));
            times.sort_by(f64::total_cmp);
            times[RUNS / 2]
        });
        println!("| {name} | {tenth:.0} | {half:.0} | {all:.0} |");
    }
}

fn milliseconds(event: Event, text: &str) -> f64 {
    let rig = Rig::within(env!("CARGO_TARGET_TMPDIR").as_ref(), "project");
    let agent = guarded(&rig);
    let event = event(&agent, text);
    let began = Instant::now();
    agent.send_raw(event).passes();
    began.elapsed().as_secs_f64() * 1000.0
}
