//! Kills, races and bad disks. Nothing acknowledged may be lost, and there is always a way out.

use crate::failures::{assert_chat_gives_a_way_out, assert_terminal_gives_a_way_out, generations};
use crate::rig::{Agent, BREAKS, GATED, Reply, Rig, feed, files, no_push};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};
use std::{env, fs};

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn add(id: &str, quote: &str) -> Value {
    json!({"op": "add", "id": id, "text": format!("{quote} ({id})"), "source_quote": quote})
}

/// Kills hooks at random points in their run.
struct Killer {
    random: u64,
    /// This tracks how long a hook takes, so that most hooks are killed and the kills cover the
    /// whole run.
    span: Duration,
    kills: u64,
    /// Kills that came after the change was stored.
    late_kills: u64,
}

impl Killer {
    /// The reply, unless the hook was killed before it gave one.
    fn run(&mut self, agent: &Agent, event: String) -> Option<Reply> {
        self.random = self
            .random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        let mut hook = feed(&mut agent.hook(), event);
        std::thread::sleep(self.span.mul_f64((self.random >> 40) as f64 / f64::from(1 << 24)));
        hook.kill().unwrap();
        let mut output = hook.wait_with_output().unwrap();
        if output.status.signal() == Some(9) {
            self.kills += 1;
            self.span = self.span.mul_f64(1.02);
            output.status = ExitStatusExt::from_raw(0);
        } else {
            self.span = self.span.mul_f64(0.9);
        }
        Some(Reply::from_output(&output)).filter(|reply| !reply.0.is_null())
    }
}

/// `FAULT_KILLS=10000` makes it the long run, and `FAULT_SEED` another one.
#[test]
fn a_kill_at_any_point_leaves_the_old_state_or_the_new() {
    let rig = Rig::new();
    rig.ok(&["component", "compile"]);
    let began = Instant::now();
    rig.session("timed").end();
    let mut killer =
        Killer { random: setting("FAULT_SEED", 1), span: began.elapsed(), kills: 0, late_kills: 0 };
    for session in 0.. {
        let agent = rig.agent(&format!("session-{session}."));
        if killer.run(&agent, agent.event("SessionStart", json!({"source": "startup"}))).is_none() {
            agent.start("startup");
        }
        let mut expected = BTreeSet::new();
        for turn in 0..20 {
            let text = format!("Keep rule {turn} in mind");
            let reply =
                killer.run(&agent, agent.event("UserPromptSubmit", json!({"prompt": text})));
            let stored = agent.status()["pending_review"].as_str().map(str::to_owned);
            assert!(
                reply.as_ref().is_none_or(|reply| Some(reply.review()) == stored),
                "a message was lost: {reply:?}"
            );
            killer.late_kills += u64::from(reply.is_none() && stored.is_some());
            let review = stored.unwrap_or_else(|| agent.say(&text).review());

            let ids = [format!("a{turn}"), format!("b{turn}")];
            let changes = json!([add(&ids[0], &text), add(&ids[1], &text)]);
            let reply = killer.run(&agent, agent.submit_event(&review, &changes));
            if agent.status()["pending_review"].is_null() {
                killer.late_kills += u64::from(reply.is_none());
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
        if killer.kills >= setting("FAULT_KILLS", 150) {
            break;
        }
    }
    println!(
        "{} kills, {} of them between storing a change and replying",
        killer.kills, killer.late_kills
    );
}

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

#[test]
fn no_cut_or_edit_to_any_one_file_lets_a_forbidden_call_through() {
    let edits: [fn(Vec<u8>) -> Vec<u8>; 5] = [
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| vec![0; bytes.len()],
        |_| b"{}".to_vec(),
        |bytes| [b"\xef\xbb\xbf", &bytes[..], b"\r\n"].concat(),
    ];
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    agent.reviews("Go on", &json!([]));
    let stored = || [files(&rig.state()), files(&rig.data)].concat();
    let whole: Vec<_> = stored().into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();
    for (bytes, file) in &whole {
        for (number, edit) in edits.iter().enumerate() {
            stored().iter().for_each(|file| fs::remove_file(file).unwrap());
            whole.iter().for_each(|(bytes, file)| drop(rig.write(file, bytes)));
            rig.write(file, edit(bytes.clone()));
            println!("edit {number} to {file:?}");
            // The first denial may only restore the constraints, or ask for a review again.
            agent.shell("git push").denies("Never push");
            agent.reviews("Carry on", &json!([]));
            agent.shell("git push").denies(BREAKS);
            assert_eq!(agent.constraint_ids(), ["c1"], "edit {number} to {file:?}");
        }
    }
}

#[test]
fn a_field_added_by_hand_or_by_a_later_version_is_kept() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    let latest = || generations(&rig).pop().unwrap();
    let mut state: Value = serde_json::from_str(&rig.read(latest())).unwrap();
    state["from_the_future"] = json!([1, 2]);
    rig.write(latest(), format!("{state:#}"));
    agent.reviews("Go on", &json!([]));
    let saved: Value = serde_json::from_str(&rig.read(latest())).unwrap();
    assert_ne!(saved, state);
    assert_eq!(saved["from_the_future"], json!([1, 2]));
}

#[test]
fn a_deleted_project_is_reported_and_not_made_again() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    fs::remove_dir_all(&rig.project).unwrap();
    agent.say("Go on").passes().tells_user("does not exist");
    agent.stop().passes();
    agent.say("intent-review pause").blocks("paused");
    agent.shell("ls").passes();
    assert!(!rig.project.exists());
}

/// While nothing can be written, the review stays open and nothing claims to be saved. Afterwards the
/// session carries on with its rules.
#[track_caller]
fn assert_survives_failing_writes(rig: &Rig, cause: &str, set_failing: impl Fn(&mut Agent, bool)) {
    let mut agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    let review = agent.say("Be brief").review();
    let changes = json!([add("c2", "Be brief")]);

    set_failing(&mut agent, true);
    agent.send_raw(agent.submit_event(&review, &changes)).denies(cause);
    agent.shell("git push").denies(GATED);
    agent.say("Go on").passes().tells_user(cause);
    agent.stop().passes();
    assert_chat_gives_a_way_out(&agent, GATED);
    assert_terminal_gives_a_way_out(rig, &agent, &review);

    set_failing(&mut agent, false);
    agent.records(agent.submit_event(&review, &changes));
    assert_eq!(agent.constraint_ids(), ["c1", "c2"]);
    // After a pause, the next call may be used to bring the constraints back.
    agent.shell("ls");
    agent.send("PostToolBatch", json!({"tool_calls": []}));
    agent.shell("git push").denies(BREAKS);
}

#[test]
fn a_limit_on_file_size_is_a_full_disk_and_not_a_crash() {
    assert_survives_failing_writes(&Rig::new(), "full", |agent, failing| {
        agent.limit = failing.then_some("-f 0")
    });
}

/// These tests mount a small file system of their own, so that a full or read-only disk stops root
/// too.
#[cfg(target_os = "linux")]
mod on_a_small_disk {
    use super::*;
    use std::process::Command;

    fn mount(rig: &Rig, options: &str) {
        assert!(
            Command::new("mount")
                .args(["-t", "tmpfs", "-o", options, "none"])
                .arg(&rig.project)
                .status()
                .unwrap()
                .success()
        );
    }

    /// Runs the calling test again in a mount namespace of its own, and there calls `test`.
    fn with_own_mount(test: impl FnOnce(&Rig)) {
        const INSIDE: &str = "INSIDE_MOUNT_NAMESPACE";
        if env::var_os(INSIDE).is_some() {
            let rig = Rig::new();
            mount(&rig, "size=256k");
            test(&rig);
            return assert!(Command::new("umount").arg(&rig.project).status().unwrap().success());
        }
        let unshare = || {
            let mut unshare = Command::new("unshare");
            unshare.args(["--map-root-user", "--mount"]).env(INSIDE, "1");
            unshare
        };
        if !unshare().arg("true").status().is_ok_and(|status| status.success()) {
            assert!(env::var_os("CI").is_none(), "CI must allow user namespaces");
            return eprintln!("SKIPPED: this system allows no user namespaces");
        }
        let name = std::thread::current().name().unwrap().to_owned();
        let output =
            unshare().arg(env::current_exe().unwrap()).args(["--exact", &name]).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("ok. 1 passed"), "{report}");
    }

    #[test]
    fn a_full_disk_loses_nothing() {
        with_own_mount(|rig| {
            let filler = rig.project.join("filler");
            assert_survives_failing_writes(rig, "full", |_, failing| match failing {
                true => assert!(fs::write(&filler, vec![1; 1 << 20]).is_err()),
                false => fs::remove_file(&filler).unwrap(),
            });
        });
    }

    #[test]
    fn a_read_only_folder_loses_nothing() {
        with_own_mount(|rig| {
            assert_survives_failing_writes(rig, "read-only", |_, failing| {
                mount(rig, if failing { "remount,ro" } else { "remount,rw" });
            });
        });
    }
}
