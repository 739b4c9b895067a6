//! Tries each limit that the manual states, and ten times that limit, in 1 GiB of address space.
//! Nothing may crash, and the session must work afterwards.

use crate::large::{guarded, log};
use crate::rig::{Agent, Reply, Rig, UNCHECKED, protect, shell_call};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::time::Instant;
use wait4::Wait4;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
/// Sizes stay this far below their limit, to leave room for what surrounds them.
const MARGIN: usize = 2000;

/// Prepares the project for the given size, and returns the event to time.
type Case = fn(&Rig, &Agent, usize) -> String;

const CASES: &[(&str, usize, Case)] = &[
    ("Bytes of a prompt", 64 * MIB - MARGIN, |_, agent, size| prompt(agent, "x".repeat(size))),
    ("Bytes of a result", 64 * MIB - MARGIN, |rig, agent, size| {
        secrets(rig, agent, 1, 100);
        result(agent, "x".repeat(size).into())
    }),
    ("Values in a call's arguments", 200_000 - 10, |_, agent, size| {
        call(agent, "mcp__db__insert", json!({"rows": vec![json!({"a": 0}); size / 2]}))
    }),
    ("Bytes of unreviewed messages", 16 * MIB, |_, agent, size| {
        (0..size / (2 * MIB) - 1).for_each(|n| drop(agent.say(&format!("{n} {}", log(2 * MIB)))));
        prompt(agent, log(2 * MIB))
    }),
    ("Unreviewed messages", 500, |_, agent, size| {
        (1..size).for_each(|number| drop(agent.say(&format!("Message {number}"))));
        agent.shell_event("ls")
    }),
    ("Constraints of 2,000 characters with 20 rules each", 998, |_, agent, size| {
        let entries: Vec<_> = (0..size).map(longest_constraint).collect();
        // The first submission past the limit stands for all that would follow it.
        for some in entries.chunks(70).take(15) {
            agent.send_raw(
                agent.submit_event(&agent.say(&"가".repeat(2000)).review(), &some.into()),
            );
        }
        agent.shell_event("echo x > notes.txt")
    }),
    ("Bytes of a submission", MIB - MARGIN, |_, agent, size| {
        let entries = (0..size / 14_000).map(longest_constraint).collect();
        agent.submit_event(&agent.say(&"가".repeat(2000)).review(), &entries)
    }),
    ("Bytes of a shell script", 4 * MIB - MARGIN, |_, agent, size| {
        agent.shell_event(&format!("echo {} > out.txt\n", "word ".repeat(40)).repeat(size / 216))
    }),
    ("Bytes of a script after expansion", 64 * MIB, |_, agent, size| {
        agent.shell_event(&format!("x={}\n{}", "a".repeat(MIB), "true $x\n".repeat(size / MIB - 2)))
    }),
    ("Bytes of a write", 32 * MIB - MARGIN, |_, agent, size| {
        call(agent, "Write", json!({"file_path": "out.txt", "content": log(size - 100)}))
    }),
    ("Bytes of a patch", 32 * MIB - MARGIN, |_, agent, size| {
        let patch = format!(
            "*** Begin Patch\n*** Add File: out.txt\n{}*** End Patch",
            "+a line\n".repeat(size / 8)
        );
        call(agent, "apply_patch", json!({"command": patch}))
    }),
    ("Bytes of a tool's arguments", 32 * MIB - MARGIN, |_, agent, size| {
        call(
            agent,
            "mcp__files__write_file",
            json!({"path": "out.txt", "content": "x".repeat(size)}),
        )
    }),
    ("Statements of PowerShell", 15_000, |_, agent, size| {
        call(agent, "PowerShell", json!({"command": "Set-Content out.txt x\n".repeat(size)}))
    }),
    ("Levels of nesting", 32, |_, agent, size| {
        agent.shell_event(&format!("{}ls{}", "echo $(".repeat(size - 1), ")".repeat(size - 1)))
    }),
    ("Commands in a chain", 1000, |_, agent, size| {
        agent.shell_event(&vec!["touch b"; size].join(" && "))
    }),
    ("Effects of a call", 199_000, |_, agent, size| {
        agent.shell_event(&format!("touch{}\n", " b".repeat(999)).repeat(size / 1000))
    }),
    ("Script files of 256 KiB in a call", 16, |rig, agent, size| {
        let run = |number| {
            rig.write(format!("{number}.sh"), "cat a.py | grep -n x\n".repeat(256 * KIB / 21));
            format!("sh {number}.sh\n")
        };
        agent.shell_event(&(0..size).map(run).collect::<String>())
    }),
    ("Bytes of `config.toml`", MIB - MARGIN, |rig, agent, size| {
        let pin = |n| format!("[[constraint]]\nid = \"p{n}\"\ntext = \"{}\"\n", "x".repeat(1900));
        rig.write(".intent-review/config.toml", (0..size / 1950).map(pin).collect::<String>());
        rig.command(&["trust"]).output().unwrap();
        prompt(agent, "Go on".into())
    }),
    ("Instruction files of 2 KiB", 200, |rig, agent, size| {
        (0..size).for_each(|n| {
            drop(
                rig.write(
                    format!(".claude/rules/{n}.md"),
                    format!("- Mind rule {n}\n").repeat(120),
                ),
            )
        });
        prompt(agent, "intent-review adopt".into())
    }),
    ("Bytes of a watched file", 64 * MIB, |rig, agent, size| {
        File::create(rig.project.join("a.csv")).unwrap().set_len(size as u64).unwrap();
        opaque(agent, || drop(rig.write("a.csv", "ruined")))
    }),
    ("Bytes of changed text", 8 * MIB, |rig, agent, size| {
        opaque(agent, || {
            (0..size / MIB).for_each(|n| drop(rig.write(format!("{n}.txt"), log(MIB - 100))))
        })
    }),
    ("Changed files", 25_000, |rig, agent, size| {
        agent.is_told("c3", "Keep the data", protect("data/"));
        opaque(agent, || many_files(rig, size))
    }),
    // A walk gives up at the limit, so a few files more stand for ten times as many.
    ("Files in the project", 498_000, |rig, agent, size| {
        many_files(rig, size.min(510_000));
        agent.reviews("Go on", &json!([]));
        opaque(agent, || drop(rig.write("a.csv", "ruined")))
    }),
    ("Files in a commit", 5000, |rig, agent, size| {
        rig.git(&["init", "-q"]);
        agent.is_told(
            "c3",
            "Commit no data",
            json!({"kind": "protect-path", "paths": ["data/"], "on": ["commit"]}),
        );
        many_files(rig, size);
        opaque(agent, || drop(rig.sh("git add -A; git -c gc.auto=0 commit -qm work")))
    }),
    ("Bytes of a commit's message", 64 * KIB, |rig, agent, size| {
        rig.git(&["init", "-q"]);
        agent.is_told(
            "c3",
            "No trailers",
            json!({"kind": "content", "pattern": "Signed", "in": ["commits"]}),
        );
        rig.write("../message", log(size));
        opaque(agent, || drop(rig.git(&["commit", "--allow-empty", "-qF", "../message"])))
    }),
    ("Forbidden files of 320 KiB, against 2 MiB of output", 200, |rig, agent, size| {
        secrets(rig, agent, size, 320 * KIB);
        result(agent, log(2 * MIB).into())
    }),
];

fn prompt(agent: &Agent, text: String) -> String {
    agent.event("UserPromptSubmit", json!({"prompt": text}))
}

fn call(agent: &Agent, tool: &str, input: Value) -> String {
    agent.event("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
}

fn result(agent: &Agent, response: Value) -> String {
    agent.event(
        "PostToolUse",
        json!({"tool_name": "mcp__db__query", "tool_input": {}, "tool_response": response}),
    )
}

/// The end of a call that says nothing of its `effect`.
fn opaque(agent: &Agent, effect: impl FnOnce()) -> String {
    let call = shell_call("frobnicate", "call");
    agent.send("PreToolUse", call.clone()).passes();
    effect();
    agent.event("PostToolUse", call)
}

fn many_files(rig: &Rig, count: usize) {
    (0..count)
        .for_each(|number| drop(rig.write(format!("data/all/{}/{number}", number / 500), "")));
}

fn secrets(rig: &Rig, agent: &Agent, count: usize, bytes: usize) {
    for file in 0..count {
        let line = |number| format!("KEY_{number:06}=sk-{file:06}{number:010}\n");
        rig.write(format!("secrets/{file}"), (0..bytes / 31).map(line).collect::<String>());
    }
    agent.is_told("c3", "No secrets", json!({"kind": "no-read", "paths": ["secrets/"]}));
}

fn longest_constraint(number: usize) -> Value {
    let rules: Vec<_> = (0..20).map(|rule| protect(&format!("data/{number}/{rule}.csv"))).collect();
    let text = "가".repeat(2000);
    json!({"op": "add", "id": format!("k{number}"), "text": format!("{number:04}{}", &text[12..]), "source_quote": text, "rules": rules})
}

/// `only` picks the cases whose name contains it.
pub fn print(only: &str) {
    println!("\n| Limit | Size | At the limit | At ten times |\n|---|--:|---|---|");
    for (name, size, case) in CASES.iter().filter(|(name, ..)| name.contains(only)) {
        let [at, past] = [*size, 10 * size].map(|size| measure(*case, size));
        println!("| {name} | {size} | {at} | {past} |");
    }
}

fn measure(case: Case, size: usize) -> String {
    let rig = Rig::within(env!("CARGO_TARGET_TMPDIR").as_ref(), "project");
    rig.ok(&["component", "compile"]);
    rig.write("a.csv", "id,total\n");
    let mut agent = guarded(&rig);
    agent.limit = cfg!(target_os = "linux").then_some("-v 1048576");
    let input = rig.home.join("event");
    fs::write(&input, case(&rig, &agent, size)).unwrap();

    let printed = rig.home.join("reply");
    let mut hook = agent.hook();
    hook.stdin(File::open(&input).unwrap()).stdout(File::create(&printed).unwrap());
    let began = Instant::now();
    #[allow(clippy::zombie_processes, reason = "wait4 reaps it")]
    let ended = hook.spawn().unwrap().wait4().unwrap();
    let seconds = began.elapsed().as_secs_f64();
    let reply = Reply(serde_json::from_slice(&fs::read(printed).unwrap()).unwrap_or_default());
    assert!(ended.status.success(), "{}", ended.status);
    let after = agent.shell("rm a.csv");
    assert!(after.decision() == "deny" && !after.reason().contains(UNCHECKED), "{after:?}");
    format!("{}, {seconds:.1} s", outcome(&reply))
}

fn outcome(reply: &Reply) -> &'static str {
    let said = [reply.reason(), reply.notice()].concat();
    let has = |words: &[&str]| words.iter().any(|it| said.contains(it));
    assert!(!has(&["internal error", "component was stopped"]), "{said}");
    if has(&["out of fuel"]) {
        "Out of time"
    } else if has(&["too large to check", "could not be checked", "larger than"]) {
        "Refused"
    } else {
        "Handled"
    }
}
