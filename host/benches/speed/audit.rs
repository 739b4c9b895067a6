//! What `audit` costs on a large history that all three harnesses have written.

use crate::Timer;
use crate::dice::Dice;
use crate::rig::Rig;
use crate::rows::{Act, End, FORMATS, Transcript};
use crate::scenario::rule;
use serde_json::{Value, json};
use std::fs::File;

const RUNS: usize = 3;
const FILES: usize = 5_000;
const CALLS_PER_TURN: usize = 12;

/// Lines of code. Most texts are short, and a few are long.
fn code(dice: &mut Dice, most_lines: usize) -> String {
    let (lines, name) = (1 + (most_lines >> dice.below(9)), dice.below(1_000_000));
    format!("    let total_{name} = orders.get(\"amount\").map(|it| it * 2);\n").repeat(lines)
}

fn file(number: usize) -> String {
    format!("src/part{}/file{number}.rs", number % 100)
}

/// Makes one call: half are commands, a quarter reads, and the rest edits and new files.
fn call(past: &mut Transcript, dice: &mut Dice) {
    let (path, number, output) = (file(dice.below(FILES)), dice.below(1_000_000), code(dice, 160));
    let command = match dice.below(100) {
        0..25 => return past.call(Act::Read(&path), End::Prints(&output)),
        25..44 => {
            return past
                .call(Act::Edit(&path, &code(dice, 30), &code(dice, 40)), End::Prints("ok"));
        }
        44..50 => {
            return past.call(
                Act::Write(&format!("src/new{number}.rs"), &code(dice, 300)),
                End::Prints("ok"),
            );
        }
        50..60 => format!("cargo test case_{number} 2>&1 | tail -n 20"),
        60..70 => format!("rg -n 'total_{number}' src/part{} | head -50", number % 100),
        70..78 => format!("sed -n '{},900p' {path} && wc -l {path}", number % 900),
        78..83 => format!("git diff HEAD~{} -- {path}; git status --short", number % 50),
        83..87 => format!("cd web && npm run lint -- --max-warnings {number}"),
        87..91 => format!(
            "python3 - <<'EOF'\nimport json\nprint(json.load(open('out/{number}.json')))\nEOF"
        ),
        91..94 => {
            format!("for f in src/part{}/*.rs; do grep -c x{number} \"$f\"; done", number % 100)
        }
        94..97 => format!("git add {path} && git commit -m 'Mend case {number}'"),
        97 => format!("git checkout -b fix-{number}"),
        98 => format!("rm -rf build/{number}"),
        _ => format!("git push origin fix-{number}"),
    };
    past.call(Act::Shell(&command), End::Prints(&output));
}

pub fn print(megabytes: usize) {
    let rig = Rig::within(env!("CARGO_TARGET_TMPDIR").as_ref(), "project");
    for number in 0..FILES {
        rig.write(file(number), "");
    }
    for name in ["data/orders-0.csv", "migrations/0/001.sql", ".env.0"] {
        rig.write(name, "x\n");
    }
    rig.write("web/package.json", r#"{"scripts": {"lint": "eslint ."}}"#);
    rig.git(&["init", "--initial-branch", "main"]);
    for rule in (0..9).map(rule).chain([json!({"kind": "branch", "protected": ["main"]})]) {
        rig.ok(&["constraint", "add", &rule.to_string(), "--pin", "--rule", &rule.to_string()]);
    }

    eprintln!("Writing {megabytes} MB of transcripts");
    let (mut dice, mut bytes, mut calls, mut sessions) = (Dice::seeded(), 0, 0, 0);
    while bytes < megabytes * 1_000_000 {
        let format = FORMATS[sessions % FORMATS.len()];
        let mut past =
            Transcript::begin(&rig, format, &format!("s{sessions}"), &rig.project, "main");
        for _ in 0..1 + (100 >> dice.below(7)) {
            past.say(&code(&mut dice, 20));
            (0..CALLS_PER_TURN).for_each(|_| call(&mut past, &mut dice));
            calls += CALLS_PER_TURN;
        }
        (bytes, sessions) = (bytes + past.bytes, sessions + 1);
    }

    // The report is too large to wait in a pipe.
    let (mut timer, report) = (Timer::default(), rig.home.join("report.json"));
    for _ in 0..RUNS {
        let mut audit = rig.command(&["audit", "--json"]);
        timer.run("audit", audit.stdout(File::create(&report).unwrap()), "");
    }
    let report: Value = serde_json::from_reader(File::open(report).unwrap()).unwrap();
    assert_eq!(report["calls"], calls, "{}", report["skipped"]);
    let (samples, found) = (&timer.0["audit"], &report["calls_with_findings"]);
    println!(
        "\n| Transcripts, MB | Sessions | Calls | With findings | `audit`, s | Peak resident, MB |"
    );
    println!("|--:|--:|--:|--:|--:|--:|");
    let (seconds, peak) = (samples.percentile(50) / 1000.0, samples.peak_bytes as f64 / 1e6);
    println!(
        "| {} | {sessions} | {calls} | {found} | {seconds:.1} | {peak:.1} |",
        bytes / 1_000_000
    );
}
