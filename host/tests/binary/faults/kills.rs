//! SIGKILL at a random moment. `FAULT_KILLS=10000` makes each of these tests the long run.

use super::{LAYERS, add, forbidding, standing};
use crate::dice::{Dice, setting};
use crate::rig::{Agent, BREAKS, Reply, Rig, feed, shell_call, stdout};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Output};
use std::time::{Duration, Instant};

struct Killer {
    dice: Dice,
    /// For each kind of process, this tracks how long one takes. So most are killed, and the kills
    /// cover the whole run.
    spans: BTreeMap<String, Duration>,
    first_span: Duration,
    kills: usize,
}

impl Killer {
    fn new(rig: &Rig) -> Self {
        rig.ok(&["component", "compile"]);
        let began = Instant::now();
        rig.session("timed").end();
        Self { dice: Dice::seeded(), spans: BTreeMap::new(), first_span: began.elapsed(), kills: 0 }
    }

    fn has_had_enough(&self) -> bool {
        self.kills >= setting("FAULT_KILLS", 100)
    }

    /// What the process has printed, and whether it was killed. If so, its status is made a success.
    fn strike(&mut self, kind: &str, mut child: Child) -> (Output, bool) {
        let span = self.spans.entry(kind.into()).or_insert(self.first_span);
        std::thread::sleep(*span * self.dice.below(1000) as u32 / 1000);
        child.kill().unwrap();
        let mut output = child.wait_with_output().unwrap();
        let was_killed = output.status.signal() == Some(9);
        *span = span.mul_f64(if was_killed { 1.03 } else { 0.9 });
        if was_killed {
            self.kills += 1;
            output.status = ExitStatusExt::from_raw(0);
        }
        (output, was_killed)
    }

    /// The reply, unless the hook was killed before it gave one.
    fn hook(&mut self, agent: &Agent, event: String) -> Option<Reply> {
        let name =
            serde_json::from_str::<serde_json::Value>(&event).unwrap()["hook_event_name"].take();
        let (output, was_killed) = self.strike(&name.to_string(), feed(&mut agent.hook(), event));
        Some(Reply::from_output(&output)).filter(|reply| !(was_killed && reply.0.is_null()))
    }

    /// Whether the command ran to its end. It must not fail.
    #[track_caller]
    fn command(&mut self, command: &mut Command) -> bool {
        let kind = format!("{:?}", command.get_args().next());
        let (output, was_killed) = self.strike(&kind, command.spawn().unwrap());
        assert!(output.status.success(), "{command:?}: {output:?}");
        !was_killed
    }
}

#[test]
fn a_kill_at_any_point_leaves_the_old_state_or_the_new() {
    let rig = Rig::new();
    let (mut killer, mut late_kills) = (Killer::new(&rig), 0);
    for session in 0.. {
        let agent = rig.agent(&format!("session-{session}."));
        if killer.hook(&agent, agent.event("SessionStart", json!({"source": "startup"}))).is_none()
        {
            agent.start("startup");
        }
        let mut expected = BTreeSet::new();
        for turn in 0..20 {
            let text = format!("Keep rule {turn} in mind");
            let reply =
                killer.hook(&agent, agent.event("UserPromptSubmit", json!({"prompt": text})));
            let stored = agent.status()["pending_review"].as_str().map(str::to_owned);
            assert!(
                reply.as_ref().is_none_or(|reply| Some(reply.review()) == stored),
                "a message was lost: {reply:?}"
            );
            late_kills += usize::from(reply.is_none() && stored.is_some());
            let review = stored.unwrap_or_else(|| agent.say(&text).review());

            let ids = [format!("a{turn}"), format!("b{turn}")];
            let changes = json!([add(&ids[0], &text), add(&ids[1], &text)]);
            let reply = killer.hook(&agent, agent.submit_event(&review, &changes));
            if agent.status()["pending_review"].is_null() {
                late_kills += usize::from(reply.is_none());
            } else {
                assert!(reply.is_none(), "a submission was lost: {reply:?}");
                assert_eq!(BTreeSet::from_iter(agent.constraint_ids()), expected);
                agent.records(agent.submit_event(&review, &changes));
            }
            expected.extend(ids);
            assert_eq!(BTreeSet::from_iter(agent.constraint_ids()), expected);
        }
        agent.shell("ls").passes();
        assert_eq!(rig.json(&["status"])["problems"], json!([]));
        agent.end();
        if killer.has_had_enough() {
            break;
        }
    }
    println!("{} kills, {late_kills} of them between storing a change and replying", killer.kills);
}

#[test]
fn a_kill_during_a_snapshot_or_a_restore_loses_no_version_of_a_file() {
    let start = "mkdir -p docs/deep; for n in 1 2 3 4; do echo $n | tee docs/$n docs/deep/$n; done";
    let mut killer = Killer::new(&Rig::new());
    for round in 0.. {
        let rig = if round % 2 == 0 { Rig::repository(start) } else { Rig::without_git(start) };
        let agent = rig.bound(json!({"kind": "only-paths", "paths": ["src/"]}));
        for turn in 0..10 {
            rig.sh(&format!("echo user {round} {turn} | tee docs/1 docs/deep/untracked"));
            let before = rig.tree();
            let call = shell_call("frobnicate", &turn.to_string());
            while killer.hook(&agent, agent.event("PreToolUse", call.clone())).is_none() {}
            rig.sh(&format!("echo agent {turn} | tee docs/1 docs/2 docs/new; rm -r docs/deep"));
            let reply = killer.hook(&agent, agent.event("PostToolUse", call));
            agent.send("PostToolBatch", json!({"tool_calls": []}));

            // If the end of the call was not recorded, its changes have no known author.
            let (breaches, others) = (rig.breaches(), rig.listed("unattributed"));
            assert!(reply.is_none() || !breaches.is_empty(), "an acknowledged breach was lost");
            assert!([&breaches, &others].iter().any(|it| it.contains(&"changed docs/2".into())));
            let what = if breaches.is_empty() { "docs" } else { "--all" };
            while rig.tree() != before {
                let has_finished = killer.command(&mut rig.command(&["restore", what]));
                rig.sh("find docs -name '*.changed*' -exec mv --backup=numbered {} .. \\;");
                assert!(!has_finished || rig.tree() == before, "{what}: {}", rig.sh("find docs"));
            }
            let displaced = format!("agent {turn}\n");
            assert!(rig.has_displaced(&displaced));
            agent.stop();
            agent.reviews("Go on", &json!([]));
            assert_eq!(rig.breaches(), [""; 0]);
        }
        assert_eq!(rig.json(&["status"])["problems"], json!([]));
        if killer.has_had_enough() {
            break;
        }
    }
    println!("{} kills", killer.kills);
}

#[test]
fn a_kill_while_a_layer_is_written_leaves_every_earlier_rule_in_force() {
    let mut killer = Killer::new(&Rig::new());
    while !killer.has_had_enough() {
        let rig = Rig::repository("echo An example. > README.md");
        let (agent, mut expected) = (rig.session("s"), BTreeSet::new());
        let sentences: Vec<_> = (0..5).map(|turn| format!("adopted{turn}")).collect();
        rig.write("CLAUDE.md", sentences.join("\n\n"));
        for (turn, sentence) in sentences.iter().enumerate() {
            let mut is_stored = |program: &str, has_finished: bool| {
                let mut found = standing(&rig);
                let is_there = found.remove(program);
                assert!(is_there || !has_finished, "{program} was acknowledged and lost");
                assert_eq!(found, expected);
                expected.insert(program.to_owned());
                is_there
            };
            for layer in LAYERS {
                let program = format!("{}{turn}", &layer[2..]);
                let has_finished = killer.command(&mut forbidding(&rig, layer, &program));
                // A pin is trusted before it is written, and `status` says how to go on from between.
                if !has_finished && rig.ok(&["status"]).contains("run `intent-review trust`") {
                    assert!(layer == "--pin" && standing(&rig).contains(&program));
                    rig.ok(&["trust", "--yes"]);
                }
                if !is_stored(&program, has_finished) {
                    stdout(&mut forbidding(&rig, layer, &program));
                }
            }
            let entry = json!([{"op": "add", "id": sentence, "text": sentence, "source_file": "CLAUDE.md",
                "source_quote": sentence, "rules": [{"kind": "command", "commands": [sentence]}]}]);
            let submission = agent.submit_event(&agent.say("intent-review adopt").review(), &entry);
            let reply = killer.hook(&agent, submission.clone());
            is_stored(sentence, reply.is_some());
            if !agent.status()["pending_review"].is_null() {
                agent.records(submission);
            }
        }
        let later = rig.session("later");
        for program in &expected {
            agent.shell(program).denies(program);
            later.shell(program).denies(BREAKS);
        }
        assert_eq!(rig.json(&["status"])["problems"], json!([]));
    }
    println!("{} kills", killer.kills);
}
