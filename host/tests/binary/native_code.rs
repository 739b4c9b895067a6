//! Native code is loaded only from where neither other users nor a sandboxed agent can write.

use crate::rig::{BREAKS, Rig, files, has, no_push, program, stdout};
use serde_json::Value;
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs};

fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// Copies good compiled code into `data`. The program sets the time of a copy when it first loads it.
fn plant(rig: &Rig, data: &Path) -> PathBuf {
    let said = rig.ok(&["component", "compile"]);
    let good = Path::new(&said.trim()[said.find('/').unwrap()..]);
    rig.write(data.join("compiled").join(good.file_name().unwrap()), fs::read(good).unwrap())
}

fn was_loaded(planted: &Path) -> bool {
    planted.metadata().unwrap().modified().unwrap().elapsed().unwrap_or_default().as_secs() > 86_400
}

/// Runs a session and `doctor` with the data directory at `name`, after `prepare`. Returns whether the
/// code there was loaded, and `doctor`'s finding.
fn trial(name: &str, prepare: impl Fn(&Path)) -> (bool, Value) {
    let rig = Rig::new();
    let (data, temporary) = (rig.home.join(name), rig.folder("tmp"));
    let planted = plant(&rig, &data);
    rig.share_compiled_with(&rig.home.join(".cache/intent-review"));
    prepare(&data);
    let agent = rig.agent("s").with("INTENT_REVIEW_HOME", &data).with("TMPDIR", &temporary);
    assert_eq!(agent.start("startup").notice(), "");
    agent.is_told("c1", "Never push", no_push());
    agent.shell("git push").denies(BREAKS);
    agent.shell("git status").passes();

    let mut doctor = rig.command(&["doctor", "--json"]);
    let output =
        doctor.env("INTENT_REVIEW_HOME", &data).env("TMPDIR", &temporary).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let finding = report["findings"].as_array().unwrap().iter().find(|it| it["check"] == "data");
    (was_loaded(&planted), finding.unwrap().clone())
}

#[track_caller]
fn assert_refused((loaded, finding): (bool, Value), cause: &str, fix: &str) {
    let text = |key: &str| finding[key].as_str().unwrap();
    assert!(!loaded && finding["level"] == "problem", "{finding}");
    assert!(has(text("detail"), cause) && has(text("fix"), fix), "{finding}");
}

#[test]
fn a_private_data_directory_is_used() {
    let (loaded, finding) = trial("own/data", |_| {});
    assert!(loaded && finding["level"] == "ok", "{finding}");
}

#[test]
fn a_folder_that_everyone_can_write_is_refused_at_any_level() {
    assert_refused(trial("own/data", |data| chmod(data, 0o777)), "every user", "chmod -R go-w");
    assert_refused(
        trial("own/data", |data| chmod(&data.join("compiled"), 0o1777)),
        "every user",
        "chmod",
    );
    assert_refused(
        trial("own/data", |data| chmod(data.parent().unwrap(), 0o777)),
        "/own.",
        "chmod go-w",
    );
}

#[test]
fn a_link_counts_with_the_folders_that_it_leads_through() {
    let moved = |data: &Path| {
        let open = data.with_file_name("open");
        fs::create_dir(&open).unwrap();
        fs::rename(data.join("compiled"), open.join("code")).unwrap();
        symlink("../open/code", data.join("compiled")).unwrap();
        chmod(&open, 0o777);
    };
    assert_refused(trial("own/data", moved), "/own/open.", "chmod go-w");
}

#[test]
fn a_folder_of_another_user_or_of_a_shared_group_is_refused() {
    // Only root can give a folder away.
    if chown(tempfile::tempdir().unwrap().path(), Some(4321), Some(4321)).is_err() {
        return;
    }
    let given = |data: &Path| chown(data, Some(4321), None).unwrap();
    assert_refused(trial("own/data", given), "another user", "a folder of your own");
    let shared = |data: &Path| {
        chown(data, None, Some(4321)).unwrap();
        chmod(data, 0o770);
    };
    let reachable = |data: &Path| {
        shared(data);
        let throwaway = data.ancestors().skip(1).take_while(|above| *above != env::temp_dir());
        throwaway.for_each(|above| chmod(above, 0o755));
    };
    assert_refused(trial("own/data", reachable), "a whole group", "chmod");
    let shut_in = |data: &Path| {
        shared(data);
        chmod(data.parent().unwrap(), 0o700);
    };
    assert!(trial("own/data", shut_in).0);
}

#[test]
fn what_a_sandboxed_agent_can_write_is_refused() {
    assert_refused(trial("내 project/data", |_| {}), "is a project", "INTENT_REVIEW_HOME");
    assert_refused(trial("tmp/data", |_| {}), "for temporary files", "INTENT_REVIEW_HOME");
}

#[test]
fn the_systems_temporary_folder_is_refused_unless_the_home_is_in_it_too() {
    let rig = Rig::within(Path::new(env!("CARGO_TARGET_TMPDIR")), "project");
    let data = tempfile::tempdir_in("/var/tmp").unwrap();
    let planted = plant(&rig, data.path());
    rig.share_compiled_with(&rig.home.join(".cache/intent-review"));
    let mut compile = rig.command(&["component", "compile"]);
    let said = stdout(compile.env("INTENT_REVIEW_HOME", data.path()));
    assert!(has(&said, ".cache/intent-review") && !was_loaded(&planted), "{said}");
}

#[test]
fn init_makes_nothing_that_others_can_write_whatever_the_umask_and_warns_of_what_they_can() {
    let rig = Rig::new();
    let init = || {
        let script = "umask 0; exec \"$0\" init --scope project --host claude";
        stdout(rig.spawnable("/bin/sh").args(["-c", script]).arg(program()))
    };
    assert!(!has(&init(), "PROBLEM"));
    chmod(&rig.data.join("bin"), 0o777);
    assert!(has(&init(), "PROBLEM  data: the data directory is not safe"));
}

#[test]
fn with_no_safe_folder_the_hook_keeps_nothing_and_says_why_it_is_slow() {
    let rig = Rig::new();
    let temporary = rig.folder("tmp");
    chmod(&rig.data, 0o777);
    chmod(&rig.folder(".cache"), 0o777);
    rig.agent("s").with("TMPDIR", &temporary).start("startup").tells_user("is slow here");
    assert!(files(&rig.home.join(".cache")).is_empty() && files(&temporary).is_empty());
}
