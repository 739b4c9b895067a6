//! Disks that are full or read-only.

use super::add;
use crate::failures::{assert_chat_gives_a_way_out, assert_terminal_gives_a_way_out};
use crate::rig::{Agent, BREAKS, GATED, Rig, no_push};
use serde_json::json;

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
    use crate::faults::{LAYERS, forbidding, standing};
    use crate::rig::stdout;
    use std::path::Path;
    use std::process::Command;
    use std::{env, fs};

    fn mount(folder: &Path, options: &str) {
        assert!(
            Command::new("mount")
                .args(["-t", "tmpfs", "-o", options, "none"])
                .arg(folder)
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
            let folders = [&rig.project, &rig.data];
            folders.iter().for_each(|folder| mount(folder, "size=256k,mode=700"));
            rig.share_compiled_with(&rig.data);
            test(&rig);
            return assert!(Command::new("umount").args(folders).status().unwrap().success());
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
            assert_survives_failing_writes(rig, "full", |_, is_full| {
                fill(&[&rig.project], is_full)
            });
        });
    }

    fn fill(folders: &[&Path], is_full: bool) {
        for filler in folders.iter().map(|folder| folder.join("filler.log")) {
            match is_full {
                true => assert!(fs::write(&filler, vec![1; 1 << 20]).is_err()),
                false => fs::remove_file(&filler).unwrap(),
            }
        }
    }

    #[test]
    fn a_full_disk_leaves_each_layer_as_it_was() {
        with_own_mount(|rig| {
            fs::create_dir(rig.data.join("config")).unwrap();
            std::os::unix::fs::symlink(rig.data.join("config"), rig.home.join(".config")).unwrap();
            rig.git(&["init", "-q", "--template="]);
            for layer in LAYERS {
                stdout(&mut forbidding(rig, layer, &layer[2..]));
            }
            let (agent, before) = (rig.session("s"), standing(rig));
            fill(&[&rig.project, &rig.data], true);
            for layer in LAYERS {
                let output = forbidding(rig, layer, "late").output().unwrap();
                let error = String::from_utf8_lossy(&output.stderr);
                assert!(
                    error.contains("full") || error.contains("No space"),
                    "{layer}: {output:?}"
                );
                assert_eq!(standing(rig), before);
                agent.shell(&layer[2..]).denies(BREAKS);
            }
            fill(&[&rig.project, &rig.data], false);
            for layer in LAYERS {
                stdout(&mut forbidding(rig, layer, &format!("late{layer}")));
                agent.shell(&format!("late{layer}")).denies(BREAKS);
            }
            assert_eq!(rig.json(&["status"])["problems"], json!([]));
        });
    }

    #[test]
    fn a_full_disk_delays_a_snapshot_or_a_restore_and_loses_no_file() {
        with_own_mount(|rig| {
            rig.sh("mkdir .intent-review docs; seq 2000 > docs/a; echo b > docs/b");
            let (before, agent) = (rig.tree(), rig.bound(crate::rig::protect("docs/")));
            rig.does(&agent, "seq 3000 > docs/a; echo new > docs/c");
            let damaged = rig.tree();
            for full in [&rig.project, &rig.data] {
                fill(&[full], true);
                let output = rig.command(&["restore", "--all"]).output().unwrap();
                assert!(!output.status.success(), "{full:?}: {output:?}");
                agent.shell("rm docs/b").denies(BREAKS);
                fill(&[full], false);
                let file = rig.project.join("docs/a");
                assert_eq!(rig.tree()[&file], damaged[&file], "{full:?}");
            }
            fill(&[&rig.data], true);
            rig.does(&agent, "echo ruined > docs/b");
            fill(&[&rig.data], false);
            rig.does(&agent, "true");
            rig.ok(&["restore", "--all"]);
            rig.ok(&["restore", "docs/b"]);
            rig.sh("rm -f docs/b.changed");
            assert_eq!(rig.tree(), before);
            assert!(rig.has_displaced("new\n"));
        });
    }

    #[test]
    fn a_read_only_folder_loses_nothing() {
        with_own_mount(|rig| {
            assert_survives_failing_writes(rig, "read-only", |_, failing| {
                mount(&rig.project, if failing { "remount,ro" } else { "remount,rw" });
            });
        });
    }
}
