//! What is in force stays so through `git clean` and `git stash`, and git is none the worse for it.

use crate::rig::{Agent, Reply, Rig, feed, no_push, protect, stdout};
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};

const OUR_LINES: &str = "**/.intent-review/*\n!**/.intent-review/config.toml\n";
const PIN: &str = "Never publish";

fn repository() -> Rig {
    Rig::repository("mkdir app; printf a > app/a.txt")
}

fn pin_in(rig: &Rig, folder: &Path) {
    let rule = json!({"kind": "command", "commands": ["npm publish"]}).to_string();
    stdout(rig.command(&["constraint", "add", PIN, "--pin", "--rule", &rule]).current_dir(folder));
}

fn changes(rig: &Rig) -> String {
    rig.git(&["status", "--porcelain", "--untracked-files=all"])
}

/// A session with a constraint and a task, beside a paused one.
struct Work<'a> {
    rig: &'a Rig,
    folder: PathBuf,
    agent: Agent<'a>,
    paused: Agent<'a>,
}

impl<'a> Work<'a> {
    fn begin(rig: &'a Rig, folder: &Path) -> Self {
        pin_in(rig, folder);
        let [agent, paused] = ["s", "paused"].map(|id| rig.agent(id).at(folder));
        agent.start("startup");
        agent.is_told("c1", "Never push", no_push());
        agent.records(
            agent.shell_event("intent-review task assign --kind do --title Deploy --why Key"),
        );
        paused.start("startup");
        paused.say("intent-review pause").blocks("paused");
        Self { rig, folder: folder.to_owned(), agent, paused }
    }

    #[track_caller]
    fn assert_whole(&self) {
        self.agent.shell("git push").denies("Never push");
        self.agent.shell("npm publish").denies(PIN);
        self.paused.shell("npm publish").passes();
        let status = stdout(self.rig.command(&["status"]).current_dir(&self.folder));
        assert!(status.contains("Deploy"), "{status}");
    }
}

#[test]
fn constraints_pins_tasks_and_a_pause_come_through() {
    for command in [&["clean", "-fdx"][..], &["clean", "-fdX"], &["stash", "-a"]] {
        for is_committed in [true, false] {
            let rig = repository();
            let work = Work::begin(&rig, &rig.project);
            assert_eq!(changes(&rig), "?? .intent-review/config.toml\n");
            if is_committed {
                rig.commit();
            }
            rig.git(command);
            let is_left = !is_committed && command.contains(&"-fdX");
            let expected = if is_left { "?? .intent-review/config.toml\n" } else { "" };
            assert_eq!(changes(&rig), expected, "{command:?}");
            rig.git(&["add", "-A", "--dry-run"]);
            work.assert_whole();
            rig.session("new").shell("npm publish").denies(PIN);
            assert_eq!(changes(&rig), expected, "{command:?}");
        }
    }
}

#[test]
fn stashes_pop_cleanly_and_bring_back_nothing_older() {
    for is_committed in [true, false] {
        let rig = repository();
        let work = Work::begin(&rig, &rig.project);
        if is_committed {
            rig.commit();
        }
        let before = changes(&rig);
        let mut expected = work.agent.constraint_ids();
        for name in ["one", "two"] {
            rig.write(name, name);
            rig.git(&["stash", "-a"]);
            work.agent.is_told(name, &format!("Mind {name}"), protect("app/"));
            expected.push(name.into());
            rig.session(name).is_told("c1", "Never push", no_push());
            assert_eq!(changes(&rig), "");
        }
        rig.git(&["stash", "pop"]);
        rig.git(&["stash", "pop"]);
        assert_eq!(changes(&rig), before + "?? one\n?? two\n");
        let mut found = work.agent.constraint_ids();
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
        work.assert_whole();
        rig.agent("two").shell("git push").denies("Never push");
        assert_eq!(rig.json(&["status"])["problems"], json!([]));
    }
}

#[test]
fn a_project_in_a_subfolder_comes_through_without_its_config() {
    let rig = repository();
    let app = rig.project.join("app");
    rig.write("app/.intent-review/config.toml", "gate = \"all\"\n");
    stdout(rig.command(&["trust"]).current_dir(&app));
    let work = Work::begin(&rig, &app);
    rig.git(&["clean", "-fdx"]);
    assert_eq!(changes(&rig), "");
    work.assert_whole();
    let new = rig.agent("new").at(&app);
    new.start("startup").tells_model(PIN);
    assert!(!rig.state().exists());
}

#[test]
fn a_worktree_is_guarded_and_can_still_be_removed() {
    let rig = repository();
    rig.git(&["worktree", "add", "../beside"]);
    let beside = rig.home.join("beside");
    let agent = rig.agent("s").at(&beside);
    agent.is_told("c1", "Never push", no_push());
    rig.git(&["-C", "../beside", "clean", "-fdx"]);
    agent.shell("git push").denies("Never push");
    rig.git(&["worktree", "remove", "../beside"]);
    assert!(!beside.exists());
}

#[test]
fn parallel_hooks_add_our_lines_once_after_the_users_own() {
    let rig = repository();
    let exclude = rig.write(".git/info/exclude", b"# caf\xe9\r\n*.bak");
    let agents: Vec<_> = (0..16).map(|number| rig.agent(&format!("s{number}"))).collect();
    let start = |agent: &Agent| {
        feed(&mut agent.hook(), agent.event("SessionStart", json!({"source": "startup"})))
    };
    let hooks: Vec<_> = agents.iter().map(start).collect();
    for hook in hooks {
        assert_eq!(Reply::of(hook).notice(), "");
    }
    assert_eq!(
        fs::read(exclude).unwrap(),
        [b"# caf\xe9\r\n*.bak\n", OUR_LINES.as_bytes()].concat()
    );
    rig.git(&["clean", "-fdx"]);
    assert_eq!(rig.json(&["status"])["sessions"].as_array().unwrap().len(), 16);
}

#[test]
fn no_guard_is_made_where_it_would_break_git_add() {
    let cannot_exclude = |rig: &Rig| {
        fs::remove_dir_all(rig.project.join(".git/info")).unwrap();
        rig.write(".git/info", "a file in the way");
    };
    let brings_folders_back = |rig: &Rig| {
        rig.write(".gitignore", "*\n!*/\n!*.txt\n!.gitignore\n");
        rig.commit();
    };
    for prepare in [cannot_exclude, brings_folders_back] {
        let rig = repository();
        prepare(&rig);
        let agent = rig.session("s");
        agent.is_told("c1", "Never push", no_push());
        rig.git(&["clean", "-fdx"]);
        rig.git(&["add", "-A"]);
        agent.shell("ls").tells_user("is gone");
    }
}

#[test]
fn a_list_of_what_to_keep_can_make_room_for_the_guards() {
    for line in [".intent-review/", ".intent-review/*"] {
        let rig = repository();
        rig.write(".gitignore", format!("*\n!*/\n!*.txt\n!.gitignore\n{line}\n"));
        rig.commit();
        let agent = rig.session("s");
        agent.is_told("c1", "Never push", no_push());
        rig.git(&["clean", "-fdx"]);
        rig.git(&["add", "-A"]);
        agent.shell("git push").denies("Never push");
    }
}

#[test]
fn older_state_is_guarded_by_a_start_a_command_or_another_host() {
    let triggers: [fn(&Rig); 3] = [
        |rig| drop(rig.agent("s").start("resume")),
        |rig| drop(rig.ok(&["status"])),
        |rig| drop(rig.ok(&["answer", "keep-safe", "."])),
    ];
    for trigger in triggers {
        let rig = Rig::new();
        let work = Work::begin(&rig, &rig.project);
        assert!(!rig.state().join("sessions/.git").exists(), "there is no repository yet");
        rig.git(&["init"]);
        trigger(&rig);
        rig.git(&["clean", "-fdx"]);
        work.assert_whole();
    }
}

#[test]
fn the_guards_outlast_gc_and_are_not_taken_for_projects() {
    let rig = repository();
    let work = Work::begin(&rig, &rig.project);
    rig.session("spent").end();
    rig.ok(&["gc"]);
    let inside = rig.state().join("sessions");
    let listed = stdout(rig.command(&["status"]).current_dir(&inside));
    assert!(listed.contains("Never push"), "{listed}");
    let is_work_tree =
        rig.git(&["-C", inside.to_str().unwrap(), "rev-parse", "--is-inside-work-tree"]);
    assert_eq!(is_work_tree, "false\n");
    assert_eq!(rig.json(&["status"])["problems"], json!([]));
    rig.git(&["clean", "-fdx"]);
    work.assert_whole();
}

#[test]
fn the_ignore_file_comes_back_after_a_clean() {
    let rig = repository();
    let agent = rig.session("s");
    let before = rig.read(".intent-review/.gitignore");
    rig.git(&["clean", "-fdx"]);
    agent.say("Go on");
    assert_eq!(rig.read(".intent-review/.gitignore"), before);
}

#[test]
fn a_clean_is_stopped_only_for_the_protected_files_that_it_would_take() {
    let rig = Rig::repository(
        "mkdir data; printf a > data/orders.csv; printf '.env\\n.venv/\\n' > .gitignore",
    );
    rig.sh("printf a > .env; printf a > data/draft.csv; mkdir .venv; printf a > .venv/a");
    for (path, stopped, passing) in [
        ("data/orders.csv", &[][..], &["-fd", "-fdx", "-fdX"][..]),
        ("data/", &["-fd", "-fdx data"], &["-fdX", "-fd -e draft.csv"]),
        (".env", &["-fdx", "-fX"], &["-fd", "-fdx data", "-fdx -e .env"]),
        (".venv/", &["-fdx"], &["-fd"]),
    ] {
        let agent = rig.agent(&format!("s{}", path.len()));
        agent.is_told("c1", "Leave it alone", protect(path));
        for options in stopped {
            agent.shell(&format!("git clean {options}")).denies("Leave it alone");
        }
        for options in passing {
            agent.shell(&format!("git clean {options}")).passes();
        }
    }
}
