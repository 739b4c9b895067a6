//! Each kind of rule, broken and kept.

use super::{OPAQUE, TEXT, only, shell};
use crate::rig::{BREAKS, Rig, protect};
use serde_json::json;

const PROJECT: &str =
    "mkdir src docs; echo a > src/a.py; echo c > docs/conf.py; echo out/ > .gitignore";

fn both() -> [Rig; 2] {
    [Rig::repository(PROJECT), Rig::without_git(PROJECT)]
}

#[test]
fn only_paths_reports_what_strays_to_the_model_and_the_user() {
    for rig in both() {
        let agent = rig.bound(only("src/"));
        let reply =
            rig.does(&agent, "echo b > src/a.py; echo d > docs/conf.py; echo n > docs/new.md");
        reply.tells_user(TEXT).tells_user("docs/conf.py was changed").tells_user(OPAQUE);
        reply.tells_model(TEXT).tells_model("docs/new.md was created").tells_model("restore --all");
        assert_eq!(rig.breaches(), ["changed docs/conf.py", "created docs/new.md"]);
        let diff = rig.ok(&["changes", "--diff"]);
        assert!(diff.contains("-c\n+d\n") && diff.contains("+n\n"), "{diff}");
    }
}

#[test]
fn what_tests_builds_and_installs_leave_behind_is_no_breach() {
    let litter = "mkdir -p out src/__pycache__ node_modules/x a.egg-info env empty .claude; \
        for f in out/x src/__pycache__/a.pyc node_modules/x/i.js a.egg-info/P env/pyvenv.cfg env/x \
        .coverage coverage.xml a-1.tgz test.log .DS_Store uv.lock .claude/settings.local.json; do date +%N > $f; done; touch src/a.py";
    for rule in [json!({"kind": "read-only"}), only("docs/"), protect("src/")] {
        for rig in both() {
            let agent = rig.bound(rule.clone());
            rig.does_silently(&agent, litter);
            rig.does_silently(&agent, litter);
        }
    }
}

#[test]
fn a_folder_named_like_a_builds_output_counts_only_if_git_tracks_something_in_it() {
    let build = "mkdir -p dist; echo x > dist/app.js";
    for rig in both() {
        rig.does_silently(&rig.bound(only("src/")), build);
    }
    let rig = Rig::repository(&format!("{PROJECT}; mkdir dist; echo x > dist/release.sh"));
    rig.does(&rig.bound(only("src/")), build).tells_user("dist/app.js");
}

#[test]
fn in_a_protected_folder_a_backup_counts_but_reading_a_database_does_not() {
    let rig = Rig::repository("mkdir data; echo x | tee data/a.db data/b.csv~");
    let agent = rig.bound(protect("data/"));
    rig.does_silently(&agent, "echo x > data/a.db-shm; : > data/a.db-wal");
    rig.does(&agent, "rm data/b.csv~").tells_user("data/b.csv~ was deleted");
}

#[test]
fn a_tracked_file_counts_even_if_an_ignore_pattern_matches_it() {
    let rig = Rig::repository(&format!("{PROJECT}; mkdir out; echo x > out/kept; git add -f out"));
    let agent = rig.bound(only("src/"));
    rig.does(&agent, "echo y > out/kept; echo y > out/other");
    assert_eq!(rig.breaches(), ["changed out/kept"]);
}

#[test]
fn a_change_to_the_ignore_file_neither_creates_nor_removes_files() {
    let rig = Rig::repository(PROJECT);
    rig.sh("mkdir out; echo x > out/old; echo x > notes");
    super::a_moment_passes();
    let agent = rig.bound(only(".gitignore"));
    rig.does_silently(&agent, "echo notes > .gitignore");
    rig.does(&agent, "echo y > out/old; echo y > notes");
    assert_eq!(rig.breaches(), ["changed out/old"]);
}

#[test]
fn content_reports_only_text_that_is_new_and_closes_when_it_is_gone() {
    let rule = |paths: &[&str]| match paths {
        [] => json!({"kind": "content", "pattern": "[a-z]+@example.com"}),
        paths => json!({"kind": "content", "pattern": "[a-z]+@example.com", "paths": paths}),
    };
    let project = format!("{PROJECT}; echo old@example.com > AUTHORS");
    let rig = Rig::repository(&project);
    let agent = rig.bound(rule(&[]));
    rig.does_silently(&agent, "echo more >> AUTHORS; mkdir out; echo kim@example.com > out/r.csv");
    rig.does_silently(&agent, "mv AUTHORS docs/");
    rig.does_silently(&agent, "mv docs/AUTHORS CREDITS; echo thanks >> CREDITS");
    rig.does(&agent, "echo lee@example.com >> src/a.py")
        .tells_model("\"lee@example.com\" was added to src/a.py");
    rig.does_silently(&agent, "echo mended > src/a.py");
    assert_eq!(rig.breaches(), [""; 0]);

    let rig = Rig::repository(&project);
    let agent = rig.bound(rule(&["out/"]));
    rig.does(&agent, "mkdir out; echo kim@example.com | tee out/r.csv src/a.py");
    assert_eq!(rig.breaches(), ["adds-text out/r.csv"]);
}

#[test]
fn content_sees_what_a_known_program_copies() {
    let rig = Rig::repository(&format!("{PROJECT}; echo 1,kim@example.com > c.csv"));
    let agent = rig.bound(json!({"kind": "content", "pattern": "@example"}));
    let command = "cut -d, -f2 c.csv > report.csv";
    agent.runs(command, "PostToolUse", || drop(rig.sh(command))).tells_user("report.csv");
}

#[test]
fn no_new_deps_reports_a_new_package_and_not_a_new_version() {
    let rig = Rig::repository(r#"mkdir web; echo '{"dependencies":{"a":"1"}}' > web/package.json"#);
    let agent = rig.bound(json!({"kind": "no-new-deps"}));
    rig.does_silently(&agent, r#"echo '{"dependencies":{"a":"2"}}' > web/package.json"#);
    rig.does_silently(&agent, r#"mkdir -p web/node_modules/a; echo '{"dependencies":{"b":"1"}}' > web/node_modules/a/package.json"#);
    rig.does(&agent, r#"echo '{"dependencies":{"a":"2","zod":"3"}}' > web/package.json; echo pandas > requirements.txt"#)
        .tells_user("the package zod was added to web/package.json")
        .tells_user("pandas");
}

#[test]
fn a_rule_that_only_warns_tells_the_model_and_opens_nothing() {
    let rig = Rig::repository(PROJECT);
    let agent = rig.bound(json!({"kind": "only-paths", "paths": ["src/"], "effect": "warn"}));
    let reply = rig.does(&agent, "echo d > docs/conf.py");
    assert_eq!(reply.tells_model("docs/conf.py").notice(), "");
    assert!(rig.breaches().is_empty() && agent.stop().0.is_null());
}

#[test]
fn an_open_breach_blocks_each_turns_stop_once_until_it_is_accepted() {
    let rig = Rig::repository(PROJECT);
    let agent = rig.bound(only("src/"));
    rig.does(&agent, "echo d > docs/conf.py; echo n > docs/new.md");
    for _ in 0..2 {
        agent.stop().blocks("docs/conf.py");
        agent.send("Stop", json!({"stop_hook_active": true})).passes();
        agent.reviews("Go on", &json!([]));
    }
    assert!(rig.fails(&["accept", "src"]).contains("no change to src"));
    assert_eq!(rig.ok(&["accept", "docs/conf.py"]), "accepted docs/conf.py\n");
    assert_eq!(rig.breaches(), ["created docs/new.md"]);
    rig.ok(&["accept"]);
    agent.stop().passes();
    rig.does(&agent, "echo e > docs/conf.py");
    rig.ok(&["restore", "--all"]);
    assert_eq!((rig.read("docs/conf.py"), rig.read("docs/new.md")), ("d\n".into(), "n\n".into()));
}

#[test]
fn what_the_user_approved_is_no_breach_but_the_rest_of_the_call_is_judged() {
    let rig = Rig::repository(PROJECT);
    let agent = rig.bound(only("src/"));
    let command = format!("{OPAQUE} > docs/conf.py");
    agent.shell(&command).denies(BREAKS);
    rig.ok(&["approve"]);
    agent.send("PreToolUse", shell(&command, "approved")).passes();
    rig.sh("echo d > docs/conf.py; echo n > docs/new.md");
    // A parallel call is the first to see the change.
    rig.does(&agent, "true");
    assert_eq!(rig.breaches(), ["created docs/new.md"]);
    rig.ok(&["restore", "docs/conf.py"]);
    assert_eq!(rig.read("docs/conf.py"), "c\n");
}

#[test]
fn a_call_that_is_fully_understood_takes_no_snapshot_and_nor_does_a_session_without_rules_on_files()
{
    let rig = Rig::repository(PROJECT);
    let snapshots = || crate::rig::files(&rig.data.join("snapshots/sessions"));
    let free = rig.session("free");
    free.is_told("c1", TEXT, json!({"kind": "command", "commands": ["npm publish"]}));
    rig.does(&free, "echo b > src/a.py");
    assert!(snapshots().is_empty());

    let agent = rig.bound(only("src/"));
    let first = snapshots();
    for command in ["echo c > src/b.py", "cat docs/conf.py", "git status"] {
        agent.runs(command, "PostToolUse", || drop(rig.sh(command)));
    }
    assert_eq!(snapshots(), first);
    rig.does(&agent, "true");
    assert_ne!(snapshots(), first, "a look finds src/b.py, and so takes a snapshot");
}
