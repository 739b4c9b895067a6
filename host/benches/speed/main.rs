//! Times whole processes, interleaved in one run. scripts/bench.sh runs it and names the other programs.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a benchmark fails by panicking"
)]

mod audit;
#[path = "../../tests/binary/dice.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod dice;
mod growth;
#[path = "../../tests/binary/large.rs"]
mod large;
mod limits;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/binary/rig.rs"]
mod rig;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/binary/audit/rows.rs"]
mod rows;
mod scenario;
mod snapshots;

use dice::{Dice, setting};
use rig::{Reply, Rig, files};
use scenario::{Scenario, Size};
use serde_json::json;
use std::collections::BTreeMap;
use std::env;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;
use wait4::Wait4;

const BASELINE: &str = "/bin/true";
const WARM_UP_ROUNDS: usize = 5;

#[derive(Default)]
struct Samples {
    milliseconds: Vec<f64>,
    peak_bytes: u64,
}

impl Samples {
    fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.milliseconds.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() * percent).div_ceil(100) - 1]
    }
}

#[derive(Default)]
struct Timer(BTreeMap<String, Samples>);

impl Timer {
    /// Times a process from before it is created until it has been reaped. Its input is already
    /// waiting in a pipe.
    fn run(&mut self, name: &str, command: &mut Command, input: &str) -> Output {
        let (reader, mut writer) = io::pipe().unwrap();
        writer.write_all(input.as_bytes()).unwrap();
        drop(writer);
        command.stdin(reader);

        let began = Instant::now();
        #[allow(clippy::zombie_processes, reason = "wait4 reaps it")]
        let mut child = command.spawn().unwrap();
        let ended = child.wait4().unwrap();
        let samples = self.0.entry(name.to_owned()).or_default();
        samples.milliseconds.push(began.elapsed().as_secs_f64() * 1000.0);
        samples.peak_bytes = samples.peak_bytes.max(ended.rusage.maxrss);

        let mut output = Output { status: ended.status, stdout: Vec::new(), stderr: Vec::new() };
        if let Some(mut stdout) = child.stdout {
            stdout.read_to_end(&mut output.stdout).unwrap();
        }
        child.stderr.unwrap().read_to_end(&mut output.stderr).unwrap();
        assert!(output.status.success(), "{name}: {output:?}");
        output
    }

    /// Adds a row whose samples are the sums of those of `parts`, round by round.
    fn add_sum(&mut self, name: String, parts: &[String]) {
        let parts: Vec<_> = parts.iter().map(|part| &self.0[part]).collect();
        let sum = |round: usize| parts.iter().map(|part| part.milliseconds[round]).sum::<f64>();
        let milliseconds = (0..parts[0].milliseconds.len()).map(sum).collect();
        let peak_bytes = parts.iter().map(|part| part.peak_bytes).max().unwrap();
        self.0.insert(name, Samples { milliseconds, peak_bytes });
    }

    fn print(&self) {
        let baseline = self.0[BASELINE].percentile(50);
        println!(
            "| Process | Median, ms | p99, ms | Median over `{BASELINE}` | Peak resident, MB |\n|---|--:|--:|--:|--:|"
        );
        for (name, samples) in &self.0 {
            let (median, p99, peak) =
                (samples.percentile(50), samples.percentile(99), samples.peak_bytes as f64 / 1e6);
            println!("| {name} | {median:.2} | {p99:.2} | {:.2} | {peak:.1} |", median / baseline);
        }
    }
}

fn main() {
    let named = |name| env::var(name).expect("run this with `./x bench`");
    let rounds = setting("BENCH_ROUNDS", 500);
    let trees =
        || snapshots::print(&[20_000, setting("BENCH_FILES", 200_000)], rounds.div_ceil(10));
    if env::var_os("BENCH_ONLY_SNAPSHOTS").is_some() {
        return trees();
    }
    if let Ok(only) = env::var("BENCH_ONLY_LIMITS") {
        return limits::print(&only);
    }
    let history = || audit::print(setting("BENCH_AUDIT_MB", 1000));
    if env::var_os("BENCH_ONLY_AUDIT").is_some() {
        return history();
    }
    let large = Size {
        constraints: 200,
        turns: setting("BENCH_TURNS", 10_000),
        sessions: setting("BENCH_SESSIONS", 1000),
    };

    let rigs = [(); 3].map(|()| Rig::within(env!("CARGO_TARGET_TMPDIR").as_ref(), "project"));
    eprintln!(
        "Playing {} turns and {} sessions to set up the large project",
        large.turns, large.sessions
    );
    let small = Scenario::new("Small", &rigs[0], &Size { constraints: 20, turns: 0, sessions: 0 });
    let mut scenarios = [small, Scenario::new("Large", &rigs[1], &large)];

    let others = &rigs[2];
    let guard = || {
        let mut node = others.spawnable(named("BENCH_NODE"));
        node.arg(named("BENCH_GUARD")).args(["hook", "--coding-cli"]);
        node
    };
    let agent = others.agent("s");
    Reply::of(rig::feed(&mut guard(), agent.shell_event("git reset --hard")))
        .denies("git reset --hard");

    eprintln!("Timing {rounds} rounds");
    let (mut timer, mut dice) = (Timer::default(), Dice::seeded());
    for round in 0..WARM_UP_ROUNDS + rounds {
        if round == WARM_UP_ROUNDS {
            timer = Timer::default();
        }
        // A new order each round, so that nothing always runs after the same neighbour.
        let mut order =
            [vec![0, 1, 2], vec![3; scenario::TURN.len()], vec![4; scenario::TURN.len()]].concat();
        order.sort_by_cached_key(|_| dice.below(usize::MAX));
        let event = agent.shell_event(scenario::OPAQUE);
        for subject in order {
            match subject {
                0 => drop(timer.run(BASELINE, &mut others.spawnable(BASELINE), &event)),
                1 => drop(timer.run(
                    "Python, only starting",
                    others.spawnable(named("BENCH_PYTHON")).args(["-S", "-c", ""]),
                    &event,
                )),
                2 => drop(timer.run("cc-safety-net, PreToolUse", &mut guard(), &event)),
                _ => scenarios[subject - 3].step(&mut timer),
            }
        }
    }
    scenarios.iter().for_each(|scenario| scenario.add_whole_calls(&mut timer));
    timer.print();
    if env::var_os("BENCH_ONLY_HOOKS").is_some() {
        return;
    }
    growth::print();
    trees();
    history();
    limits::print("");

    println!("\n| Size | Bytes |\n|---|--:|");
    let bytes = |folder: &Path| {
        files(folder).iter().map(|file| file.metadata().unwrap().len()).sum::<u64>()
    };
    others.ok(&["component", "export", "out"]);
    println!("| The component | {} |", bytes(&others.project.join("out/intent-review.wasm")));
    println!("| The small project's state | {} |", bytes(&rigs[0].state()));
    println!("| The large project's state | {} |", bytes(&rigs[1].state()));
    println!("| Injected at the start of a session | {} |", agent.start("startup").context().len());
    for which in ["the first", "a later"] {
        let asked = agent.say("Go on with the next file");
        let recorded = agent.records(agent.submit_event(&asked.review(), &json!([])));
        println!(
            "| Injected with {which} message | {} |",
            asked.context().len() + recorded.context().len()
        );
    }
    println!(
        "| Injected after a compaction, with 20 constraints | {} |",
        scenarios[0].restore().len()
    );
}
