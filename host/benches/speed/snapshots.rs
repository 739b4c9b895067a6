//! What snapshots cost in a large repository, beside `git status`.

use crate::Timer;
use crate::rig::{Agent, Reply, Rig, files, no_push, protect};
use serde_json::{Value, json};
use std::time::Duration;
use std::{fs, thread};

const FILES_PER_FOLDER: usize = 20;
const FIRST_SNAPSHOTS: usize = 5;
const GIT: &str = "git status";
const HOOKS: [&str; 3] = ["PreToolUse", "PostToolUse", "PostToolBatch"];
/// Each has a name, a command, and whether the call changes a file.
const CALLS: [(&str, &str, bool); 3] = [
    ("An opaque call that changes nothing", "cargo test", false),
    ("An opaque call that changes one file", "cargo run", true),
    ("A call that is fully understood", "echo x > src/0/0/0.rs", true),
];

/// One rule of each kind that is judged after a call.
fn rules() -> Value {
    json!([
        {"kind": "only-paths", "paths": ["src/"]},
        protect("*.sql"),
        {"kind": "content", "pattern": "[a-z]+@customer\\.com"},
        {"kind": "no-new-deps"},
        {"kind": "no-read", "paths": [".env"]},
        no_push(),
    ])
}

fn project(count: usize) -> Rig {
    let rig = Rig::within(env!("CARGO_TARGET_TMPDIR").as_ref(), "project");
    for number in 0..count {
        let folder = number / FILES_PER_FOLDER;
        let line = format!("pub const NUMBER_{number}: usize = {number};\n");
        rig.write(format!("src/{}/{folder}/{number}.rs", folder / 30), line.repeat(50));
    }
    rig.write(".gitignore", ".env\ntarget/\n");
    rig.write(".env", "API_KEY=0123456789abcdef\n");
    rig.write("schema.sql", "create table orders ();\n");
    // Git does not trust the times of files that are as young as its index.
    thread::sleep(Duration::from_millis(1100));
    rig.git(&["init", "-q"]);
    rig.git(&["-c", "core.compression=1", "add", "-A"]);
    rig.git(&["-c", "gc.auto=0", "commit", "-qm", "start"]);
    rig.git(&["gc", "-q"]);
    rig
}

/// Starts a session, and times the submission that brings the rules, with an empty store of copies.
fn bound<'a>(rig: &'a Rig, id: &str, name: &str, timer: &mut Timer) -> Agent<'a> {
    let _ = fs::remove_dir_all(rig.data.join("snapshots"));
    let agent = rig.session(id);
    let add = json!([{"op": "add", "id": "c1", "text": "Keep to it", "source_quote": "Keep to it", "rules": rules()}]);
    let event = agent.submit_event(&agent.say("Keep to it").review(), &add);
    assert!(Reply::from_output(&timer.run(name, &mut agent.hook(), &event)).is_recorded());
    agent
}

fn measure(count: usize, rounds: usize) -> Vec<(String, f64)> {
    eprintln!("Timing snapshots of {count} files");
    let (rig, mut timer) = (project(count), Timer::default());
    let first = "The first snapshot";
    let agent = (0..FIRST_SNAPSHOTS)
        .map(|n| bound(&rig, &format!("s{n}"), first, &mut timer))
        .last()
        .unwrap();
    let stored: u64 =
        files(&rig.data.join("snapshots")).iter().map(|it| it.metadata().unwrap().len()).sum();
    let git = which::which("git").unwrap();
    for round in 0..rounds {
        for (name, command, changes) in CALLS {
            timer.run(GIT, rig.spawnable(&git).args(["status", "--porcelain"]), "");
            let call = json!({
                "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": format!("{name}{round}"),
                "tool_response": {"stdout": "test result: ok. 12 passed; 0 failed\n"},
            });
            for hook in HOOKS {
                let output = timer.run(
                    &format!("{name} {hook}"),
                    &mut agent.hook(),
                    &agent.event(hook, call.clone()),
                );
                assert!(Reply::from_output(&output).0.is_null(), "{output:?}");
                if changes && hook == HOOKS[0] {
                    rig.write("src/0/0/0.rs", format!("// {name} {round}\n"));
                }
            }
        }
    }
    // The silence above means something only if the whole tree is watched.
    let last =
        format!("src/{}/{}/x", (count - 1) / FILES_PER_FOLDER / 30, (count - 1) / FILES_PER_FOLDER);
    agent
        .runs("cargo run", HOOKS[1], || drop(rig.write(&last, "kim@customer.com")))
        .tells_user(&last);

    fs::rename(rig.project.join(".git"), rig.home.join("git")).unwrap();
    let without = "The first snapshot, without git";
    (0..FIRST_SNAPSHOTS).for_each(|n| drop(bound(&rig, &format!("n{n}"), without, &mut timer)));

    let median = |name: &str| timer.0[name].percentile(50);
    let mut rows = vec![("`git status --porcelain`, ms".to_owned(), median(GIT))];
    for (name, ..) in CALLS {
        let mut sums = crate::Samples::default();
        let of_round = |round| {
            HOOKS
                .iter()
                .map(|hook| timer.0[&format!("{name} {hook}")].milliseconds[round])
                .sum::<f64>()
        };
        sums.milliseconds = (0..rounds).map(of_round).collect();
        rows.push((format!("{name}, ms"), sums.percentile(50)));
        rows.push(("The same, over `git status`".into(), sums.percentile(50) / median(GIT)));
    }
    rows.extend([first, without].map(|name| (format!("{name}, ms"), median(name))));
    let peak = timer.0[&format!("{} {}", CALLS[1].0, HOOKS[1])].peak_bytes;
    rows.extend([
        ("One snapshot on disk, MB".into(), stored as f64 / 1e6),
        ("Peak resident, MB".into(), peak as f64 / 1e6),
    ]);
    rows
}

pub fn print(counts: &[usize; 2], rounds: usize) {
    let [small, large] = counts.map(|count| measure(count, rounds));
    println!("\n| Tracked files | {} | {} |\n|---|--:|--:|", counts[0], counts[1]);
    for ((name, small), (_, large)) in small.iter().zip(large) {
        println!("| {name} | {small:.1} | {large:.1} |");
    }
}
