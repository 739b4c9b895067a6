//! Many processes that write at once.

use super::{LAYERS, add, forbidding, standing};
use crate::rig::{BREAKS, GATED, Reply, Rig, shell_call, stdout};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::thread;

#[test]
fn sixty_four_hooks_and_commands_at_once_lose_nothing() {
    let rig = Rig::new();
    let agent = rig.session("s");
    let message =
        |number| agent.event("UserPromptSubmit", json!({"prompt": format!("Message {number}.")}));
    let mut hooks: Vec<_> = (0..64)
        .map(|_| agent.hook().stdin(std::process::Stdio::piped()).spawn().unwrap())
        .collect();
    // Each waits for the end of its input, so they all set off together.
    for (number, hook) in hooks.iter_mut().enumerate() {
        std::io::Write::write_all(hook.stdin.as_mut().unwrap(), message(number).as_bytes())
            .unwrap();
    }
    hooks.iter_mut().for_each(|hook| drop(hook.stdin.take()));
    let commands: Vec<_> = (0..16)
        .map(|number| {
            rig.command(&["constraint", "add", &format!("Rule {number}")]).spawn().unwrap()
        })
        .collect();

    let reviews: BTreeSet<_> = hooks.into_iter().map(|hook| Reply::of(hook).review()).collect();
    assert!(
        commands.into_iter().all(|command| command.wait_with_output().unwrap().status.success())
    );
    assert_eq!(reviews.len(), 64);
    let changes: Value =
        (0..64).map(|number| add(&format!("m{number}"), &format!("Message {number}."))).collect();
    agent.records(agent.submit_event(&agent.shell("ls").denies(GATED).review(), &changes));
    assert_eq!(agent.constraint_ids().len(), 64 + 16);
}

/// Two projects with the same files and the same session ids, in one home.
fn two_projects() -> [Rig; 2] {
    let start = "mkdir docs; for n in $(seq 16); do echo original > docs/$n; done";
    let [one, mut other] = [Rig::repository(start), Rig::without_git(start)];
    (other.home, other.data) = (one.home.clone(), one.data.clone());
    [one, other]
}

#[test]
fn sixty_four_writers_to_the_layers_of_two_projects_lose_nothing() {
    let rigs = two_projects();
    let program = |number: usize| format!("tool{number}");
    thread::scope(|threads| {
        for number in 0..64 {
            let rig = &rigs[number % 2];
            threads.spawn(move || {
                stdout(&mut forbidding(rig, LAYERS[number % 3], &program(number)));
                let agent = rig.session(&format!("s{number}"));
                agent.shell(&program(number)).denies(&program(number));
            });
        }
    });
    for (own, rig) in rigs.iter().enumerate() {
        let applies = |number: &usize| number % 2 == own || LAYERS[number % 3] == "--global";
        assert_eq!(standing(rig), (0..64).filter(applies).map(program).collect());
        assert_eq!(rig.json(&["status"])["problems"], json!([]));
    }
}

#[test]
fn sixty_four_calls_in_two_sessions_of_two_projects_can_all_be_undone() {
    let rigs = two_projects();
    let protected = |session: usize| (1..=8).map(move |n| format!("docs/{}", 8 * session + n));
    for (number, rig) in rigs.iter().enumerate() {
        rig.sh(&format!("for f in docs/*; do echo uncommitted {number} $f >> $f; done"));
        for session in 0..2 {
            let rule = json!({"kind": "protect-path", "paths": Vec::from_iter(protected(session))});
            rig.session(&format!("s{session}")).is_told("c1", "Leave these", rule);
        }
    }
    let before = rigs.each_ref().map(Rig::tree);
    thread::scope(|threads| {
        for number in 0..64 {
            let (rig, session) = (&rigs[number % 2], number / 2 % 2);
            threads.spawn(move || {
                let agent = rig.agent(&format!("s{session}"));
                let call = shell_call("frobnicate", &number.to_string());
                agent.send("PreToolUse", call.clone()).passes();
                rig.write(protected(session).nth(number / 4 % 8).unwrap(), "ruined");
                if number % 16 < 2 {
                    rig.ok(&["gc"]);
                }
                agent.send("PostToolUse", call).passes();
            });
        }
    });
    for (rig, before) in rigs.iter().zip(before) {
        for session in 0..2 {
            let id = format!("s{session}");
            rig.agent(&id).shell(&format!("rm docs/{}", 8 * session + 1)).denies(BREAKS);
            for file in protected(session) {
                rig.ok(&["restore", &file, "--session", &id]);
            }
        }
        rig.sh("rm docs/*.changed");
        assert_eq!(rig.tree(), before);
    }
}
