//! Large files, clean-up, kills and a disk that cannot be written.

use super::{OPAQUE, only, shell};
use crate::rig::{Rig, files, program, protect};
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

fn age(rig: &Rig, folder: &str, days: u64) {
    for file in files(&rig.data.join(folder)) {
        File::open(file)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(days * 86_400))
            .unwrap();
    }
}

#[test]
fn a_file_too_large_to_copy_is_named_once_and_its_change_is_still_reported() {
    let rig = Rig::without_git("truncate -s 65M big.bin 2>/dev/null || mkfile -n 65m big.bin");
    let agent = rig.session("s");
    agent
        .is_told("c1", "Leave it", protect("*.bin"))
        .tells_user("big.bin is watched")
        .tells_user("64 MiB");
    rig.does_silently(&agent, "true");
    let reply = rig.does(&agent, "echo x >> big.bin");
    assert!(!reply.tells_user("there is no copy").notice().contains("restore"), "{reply:?}");
    assert!(!reply.notice().contains("64 MiB"), "{reply:?}");
    assert!(rig.fails(&["restore", "--all"]).contains("no copy"));
}

#[test]
fn clean_up_drops_old_snapshots_and_copies_but_never_what_an_open_breach_needs() {
    let rig = Rig::without_git("echo needed > a; echo spare > b");
    let agent = rig.bound(only("src/"));
    rig.does(&agent, "echo ruined > a");
    agent.end();
    age(&rig, "snapshots", 400);
    rig.ok(&["gc"]);
    let copies: Vec<_> =
        files(&rig.data.join("snapshots/objects")).iter().map(|file| rig.read(file)).collect();
    assert_eq!(copies, ["needed\n"]);
    rig.ok(&["restore", "--all"]);
    assert_eq!(rig.read("a"), "needed\n");
}

#[test]
fn a_session_keeps_only_its_latest_snapshots_and_their_copies() {
    let rig = Rig::without_git("mkdir src");
    let agent = rig.bound(only("src/"));
    (0..10).for_each(|n| rig.does_silently(&agent, &format!("echo {n} > src/a")));
    age(&rig, "snapshots/objects", 1);
    rig.ok(&["gc"]);
    for folder in ["sessions", "objects"] {
        assert_eq!(files(&rig.data.join("snapshots").join(folder)).len(), 3, "{folder}");
    }
}

#[test]
fn a_copy_that_is_gone_is_not_promised() {
    let rig = Rig::without_git("echo a > a; echo b > b");
    let agent = rig.bound(only("src/"));
    rig.does(&agent, "echo ruined > a");
    let reply = agent.runs(OPAQUE, "PostToolUse", || {
        fs::remove_dir_all(rig.data.join("snapshots/objects")).unwrap();
        rig.write("b", "ruined");
    });
    assert!(!reply.tells_user("there is no copy").notice().contains("restore"), "{reply:?}");
    assert_eq!(rig.json(&["changes"])["breaches"][0]["files"][0]["restorable"], false);
    assert_eq!(agent.status()["changed_files"], serde_json::json!([]));
}

#[test]
fn while_no_snapshot_can_be_saved_the_user_is_told_once_and_nobody_is_blamed() {
    let rig = Rig::without_git("echo a > a; for n in $(seq 900); do : > file-$n; done");
    let mut agent = rig.bound(only("src/"));
    rig.write("a", "the user's");
    // The session's own file is smaller than this, and the snapshot is larger.
    agent.limit = Some("-f 40");
    agent.send("PreToolUse", shell(OPAQUE, "1")).passes().tells_user("cannot be checked");
    assert_eq!(agent.send("PreToolUse", shell(OPAQUE, "2")).notice(), "");
    agent.limit = None;
    agent.send("PostToolUse", shell(OPAQUE, "1")).tells_user("no known author");
    assert_eq!(rig.breaches(), [""; 0]);
}

#[test]
fn a_restore_that_runs_out_of_room_loses_nothing_and_finishes_when_it_is_run_again() {
    let rig = Rig::without_git("seq 99999 > large; echo small > small");
    let (before, agent) = (rig.tree(), rig.bound(only("src/")));
    rig.does(&agent, "echo ruined | tee large small");
    let mut limited = rig.spawnable("/bin/sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 40; exec \"$0\" restore --all"]).arg(program());
    let error = String::from_utf8(limited.output().unwrap().stderr).unwrap();
    assert!(error.contains("cannot restore large") && error.contains("restored small"), "{error}");
    assert_eq!(rig.sh("ls -A; cat large"), ".intent-review\nlarge\nsmall\nruined\n");
    rig.ok(&["restore", "--all"]);
    assert_eq!(rig.tree(), before);
}

#[test]
fn a_restore_that_is_killed_loses_nothing_and_finishes_when_it_is_run_again() {
    const FILES: usize = 300;
    let rig =
        Rig::without_git(&format!("for n in $(seq {FILES}); do echo original $n > f$n; done"));
    let (before, agent) = (rig.tree(), rig.bound(only("src/")));
    rig.does(&agent, "for f in f*; do echo ruined $f > $f; echo new $f > n$f; done");
    let restored =
        || (1..=FILES).filter(|n| rig.read(format!("f{n}")).starts_with("original")).count();
    let mut kills_midway = 0;
    while restored() < FILES {
        let (so_far, mut restore) =
            (rig.tree(), rig.command(&["restore", "--all"]).spawn().unwrap());
        while rig.tree() == so_far && restore.try_wait().unwrap().is_none() {}
        restore.kill().unwrap();
        restore.wait().unwrap();
        kills_midway += usize::from(rig.tree() != before);
    }
    rig.ok(&["restore", "--all"]);
    assert!(kills_midway > 0, "every restore finished before it could be killed");
    assert_eq!((rig.tree(), rig.breaches()), (before, Vec::new()));
    let displaced: Vec<_> =
        files(&rig.data.join("displaced")).iter().map(|file| rig.read(file)).collect();
    let is_kept =
        |n| ["ruined", "new"].iter().all(|word| displaced.contains(&format!("{word} f{n}\n")));
    assert!((1..=FILES).all(is_kept));
}

#[test]
fn a_session_in_the_home_folder_watches_only_what_rules_name_and_says_so() {
    let mut rig = Rig::new();
    rig.project = rig.home.clone();
    rig.write("notes/diary.txt", "private");
    let agent = rig.session("s");
    agent.is_told("c1", "Only src", only("src/")).tells_user("your home folder");
    assert!(files(&rig.data.join("snapshots/objects")).is_empty());
    agent.is_told("c2", "Not the diary", protect("notes/diary.txt"));
    rig.does(&agent, "rm notes/diary.txt").tells_user("notes/diary.txt was deleted");
}
