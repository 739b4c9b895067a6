//! A session keeps its rules when its project's folder is renamed, or no longer counts as a project.

use crate::rig::{Agent, BREAKS, Rig, no_push, protect, stdout};
use serde_json::json;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

const PIN: &str = "Never publish";
const DATA: &str = "Leave the data alone";

fn pin(rig: &Rig) {
    let rule = json!({"kind": "command", "commands": ["npm publish"]}).to_string();
    rig.ok(&["constraint", "add", PIN, "--pin", "--rule", &rule]);
}

/// The session `old` ran in `app/` before there was a repository around it, which now has a pin.
fn with_stale_folder(tell: impl FnOnce(&Agent)) -> (Rig, PathBuf) {
    let rig = Rig::new();
    let app = rig.write("app/data/a.csv", "1").ancestors().nth(2).unwrap().to_owned();
    fs::remove_dir(rig.project.join(".git")).unwrap();
    tell(&rig.agent("old").at(&app));
    rig.git(&["init"]);
    pin(&rig);
    (rig, app)
}

#[test]
fn a_stale_folder_hides_no_pin_from_a_session_or_a_command() {
    for config in [None, Some(""), Some("\u{feff}# nothing yet\r\n\r\n")] {
        let (rig, app) = with_stale_folder(|old| drop(old.say("Hello")));
        if let Some(config) = config {
            rig.write("app/.intent-review/config.toml", config);
        }
        for (id, folder) in [("a", app.clone()), ("b", app.join("data"))] {
            rig.agent(id).at(&folder).start("startup").tells_model(PIN);
            let listed = stdout(rig.command(&["status"]).current_dir(folder));
            assert!(listed.contains(PIN), "{config:?}: {listed}");
        }
    }
}

#[test]
fn a_session_in_a_stale_folder_runs_on_and_gains_the_pins_when_resumed() {
    let (rig, app) = with_stale_folder(|old| drop(old.is_told("c1", "Never push", no_push())));
    let old = rig.agent("old").at(&app).with("CLAUDE_PROJECT_DIR", &app);
    old.shell("git push").denies("Never push");
    old.start("resume").tells_model("Never push").tells_model(PIN);
    old.shell("git push").denies("Never push");
    old.shell("npm publish").denies(PIN);
}

#[test]
fn a_session_whose_paths_count_from_the_stale_folder_stays_there_and_is_told() {
    let (rig, app) = with_stale_folder(|old| drop(old.is_told("c1", DATA, protect("data/a.csv"))));
    let old = rig.agent("old").at(&app);
    old.start("resume").tells_model(DATA).tells_user("do not apply to it");
    old.shell("rm data/a.csv").denies(DATA);

    fs::remove_dir_all(rig.data.join("sessions")).unwrap();
    old.shell("rm data/a.csv").denies(DATA);
}

/// A Claude Code session, which goes on naming the folder that it started in.
fn bound_in<'a>(rig: &'a Rig, project: &Path) -> Agent<'a> {
    rig.write(project.join("data/a.csv"), "1");
    let agent = rig.agent("s").at(project).with("CLAUDE_PROJECT_DIR", project);
    agent.start("startup");
    agent.is_told("c1", DATA, protect("data/a.csv"));
    agent
}

fn remove_data(project: &Path) -> String {
    format!("rm '{}/data/a.csv'", project.display())
}

#[test]
fn a_live_session_follows_its_renamed_project_and_not_a_backup() {
    for (from, to, new) in [("work/app", "work/new", "work/new"), ("work", "job", "job/app")] {
        let rig = Rig::new();
        let [old, new] = ["work/app", new].map(|name| rig.home.join(name));
        let agent = bound_in(&rig, &old);
        for copy in ["a-backup", "z-backup"] {
            let source = rig.home.join(from);
            stdout(
                rig.spawnable("/bin/cp").arg("-a").arg(&source).arg(source.with_file_name(copy)),
            );
        }
        fs::rename(rig.home.join(from), rig.home.join(to)).unwrap();
        agent.shell(&remove_data(&new)).denies(DATA).tells_user(new.to_str().unwrap());
        assert_eq!(agent.at(&new).shell("rm data/a.csv").denies(DATA).notice().find("moved"), None);
        assert!(!old.exists());
    }
}

#[test]
fn a_project_that_moved_far_is_found_once_the_agent_is_in_it() {
    let rig = Rig::new();
    let agent = bound_in(&rig, &rig.project);
    let new = rig.folder("far/away").join("app");
    fs::rename(&rig.project, &new).unwrap();
    agent.shell("ls").tells_user("does not exist any more");
    agent.at(&new.join("data")).shell("rm a.csv").denies(DATA);
}

#[cfg(target_os = "linux")]
#[test]
fn a_project_that_moved_far_is_found_through_the_harness_process() {
    let rig = Rig::new();
    let mut harness =
        rig.spawnable("/bin/cat").stdin(std::process::Stdio::piped()).spawn().unwrap();
    let agent = bound_in(&rig, &rig.project).with("CLAUDE_PID", harness.id().to_string());
    let new = rig.folder("far/away").join("app");
    fs::rename(&rig.project, &new).unwrap();
    agent.shell(&remove_data(&new)).denies(DATA);
    harness.wait().unwrap();
}

#[test]
fn a_symlink_under_the_old_name_leads_to_the_same_project() {
    let rig = Rig::new();
    let agent = bound_in(&rig, &rig.project);
    let new = rig.home.join("new");
    fs::rename(&rig.project, &new).unwrap();
    symlink(&new, &rig.project).unwrap();
    agent.shell("rm data/a.csv").denies(DATA);
    let agent = agent.at(&new);
    agent.shell("rm data/a.csv").denies(DATA);
    agent.shell(&remove_data(&rig.project)).denies(DATA);
}

#[test]
fn a_session_is_resumed_with_its_rules_after_a_rename() {
    for folder in ["new", "elsewhere"] {
        let rig = Rig::new();
        bound_in(&rig, &rig.project).end();
        fs::rename(&rig.project, rig.home.join("new")).unwrap();
        let agent = rig.agent("s").at(&rig.folder(folder));
        agent.start("resume").tells_model(DATA);
        agent.shell("echo > data/a.csv").denies(BREAKS);
    }
}

#[test]
fn a_resumed_session_whose_project_is_lost_says_so() {
    let rig = Rig::new();
    bound_in(&rig, &rig.project).end();
    fs::remove_dir_all(&rig.project).unwrap();
    rig.agent("s").at(&rig.folder("elsewhere")).start("resume").tells_user("is gone");
}

#[test]
fn the_session_after_a_clear_has_the_pins_of_the_renamed_project() {
    let rig = Rig::new();
    pin(&rig);
    let agent = bound_in(&rig, &rig.project);
    fs::rename(&rig.project, rig.home.join("new")).unwrap();
    agent.send("SessionEnd", json!({"reason": "clear"}));
    let next = rig.agent("next").with("CLAUDE_PROJECT_DIR", &rig.project);
    next.start("clear").tells_model(PIN);
    next.shell("npm publish").denies(PIN);
}
