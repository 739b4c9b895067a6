//! Verdicts that depend on what is on disk.

use crate::support::{MemoryDisk, breach, call, paths, rule, site, verdict};
use intent_review_rules::{Action, Site};
use serde_json::json;

#[test]
fn a_symlink_to_a_protected_file_is_that_file() {
    let disk = MemoryDisk::with_files(&["data/orders.csv"])
        .link("latest.csv", "data/orders.csv")
        .link("/tmp/d", "data");
    let protect = paths("protect-path", &["data/orders.csv"]);
    assert_eq!(breach(&protect, &disk, "echo x >> latest.csv").unwrap(), "writes data/orders.csv");
    assert_eq!(breach(&protect, &disk, "rm /tmp/d/*.csv").unwrap(), "removes data/orders.csv");
    assert!(breach(&paths("no-read", &["data/"]), &disk, "cat latest.csv").is_some());
    assert!(breach(&rule(json!({"kind": "read-only"})), &disk, "touch /tmp/d/new").is_some());
}

#[test]
fn removing_a_symlink_leaves_its_target_alone() {
    let disk = MemoryDisk::with_files(&["data/orders.csv"]).link("latest.csv", "data/orders.csv");
    assert_eq!(breach(&paths("protect-path", &["data/orders.csv"]), &disk, "rm latest.csv"), None);
}

#[test]
fn a_protected_symlink_protects_where_it_leads() {
    let disk = MemoryDisk::with_files(&["/mnt/store/orders.csv"]).link("data", "/mnt/store");
    assert!(
        breach(&paths("protect-path", &["data/"]), &disk, "echo x > /mnt/store/orders.csv")
            .is_some()
    );
    assert_eq!(breach(&paths("only-paths", &["data/"]), &disk, "echo x > data/orders.csv"), None);
}

#[test]
fn paths_count_from_the_root_of_the_worktree_that_holds_them() {
    for worktree in ["/tmp/feature", "/home/dev/project/.worktrees/feature"] {
        let disk = MemoryDisk::with_files(&["src/a.py"]).worktree(worktree);
        let touch = |file: &str| format!("cd {worktree} && touch {file}");
        assert!(
            breach(&paths("protect-path", &["data/orders.csv"]), &disk, &touch("data/orders.csv"))
                .is_some()
        );
        assert_eq!(breach(&paths("only-paths", &["src/**"]), &disk, &touch("src/a.py")), None);
        assert!(breach(&paths("only-paths", &["src/**"]), &disk, &touch("setup.py")).is_some());
    }
}

#[test]
fn a_folder_or_glob_is_judged_by_what_it_really_holds() {
    let disk = MemoryDisk::with_files(&[
        "web/yarn.lock", "docs/a.md", "db/migrations/1.sql", "node_modules/x/yarn.lock",
    ]);
    let protect = paths("protect-path", &["*.lock", "db/migrations/"]);
    assert_eq!(breach(&protect, &disk, "rm -rf web").unwrap(), "removes web/yarn.lock");
    assert_eq!(breach(&protect, &disk, "rm web/yarn.*").unwrap(), "removes web/yarn.lock");
    assert_eq!(
        breach(&protect, &disk, "find . -name '*.sql' -delete").unwrap(),
        "removes db/migrations/1.sql"
    );
    for innocent in ["rm -rf docs", "find . -name '*.md' -delete", "rm -rf node_modules"] {
        assert_eq!(breach(&protect, &disk, innocent), None, "{innocent}");
    }
}

#[test]
fn a_formatter_may_run_on_the_whole_project_when_all_its_files_are_allowed() {
    let only = paths("only-paths", &["src/**"]);
    let disk = MemoryDisk::with_files(&["src/a.rs", "README.md", "target/gen.rs"]);
    assert_eq!(breach(&only, &disk, "cargo fmt"), None);
    assert_eq!(breach(&only, &disk.file("build.rs", ""), "cargo fmt").unwrap(), "writes build.rs");
}

#[test]
fn a_search_of_the_project_is_stopped_only_if_it_would_open_a_forbidden_file() {
    let no_read = paths("no-read", &[".env", "secrets/"]);
    let disk = MemoryDisk::with_files(&[".env", "secrets/key", "src/a.py"])
        .file(".gitignore", "secrets/\r\n.env\r\n");
    assert_eq!(breach(&no_read, &disk, "grep -rn KEY .").unwrap(), "reads .env");
    for innocent in [
        "rg KEY",
        "grep -rn KEY src",
        "grep -rn KEY --include='*.py' .",
        "grep -rn KEY --exclude=.env --exclude-dir=secrets .",
        "git log | rg -uu KEY",
    ] {
        assert_eq!(breach(&no_read, &disk, innocent), None, "{innocent}");
    }
    assert_eq!(
        verdict(&no_read, &site(&disk), &call(Action::Search { path: "", glob: None })),
        None
    );
    assert!(breach(&no_read, &MemoryDisk::with_files(&["secrets/key"]), "rg KEY").is_some());
}

#[test]
fn checkout_of_a_name_is_a_write_only_if_the_name_is_a_path() {
    let (only, disk) = (paths("only-paths", &["src/**"]), MemoryDisk::with_files(&["docs/a.md"]));
    assert!(breach(&only, &disk, "git checkout docs").is_some());
    assert_eq!(breach(&only, &disk, "git checkout main"), None);
}

#[test]
fn a_package_that_the_manifest_declares_is_not_new() {
    let manifest = "\u{feff}{\r\n  \"dependencies\": {\r\n    \"express\": \"^4.18.0\"\r\n  },\r\n  \"overrides\": {\r\n    \"qs\": \"6\"\r\n  }\r\n}";
    let disk = MemoryDisk::default()
        .file("package.json", manifest)
        .file("requirements.txt", "\u{feff}Flask==2\r\n");
    let no_new = rule(json!({"kind": "no-new-deps"}));
    assert_eq!(breach(&no_new, &disk, "npm install express@5 && pip install -U flask"), None);
    assert_eq!(breach(&no_new, &disk, "npm install express zod").unwrap(), "adds the package zod");

    let judged = |action| {
        verdict(&no_new, &site(&disk), &call(action)).map(|breach| breach.what.to_string())
    };
    let write = |text| judged(Action::Write { path: "package.json", text });
    assert_eq!(write(r#"{"dependencies": {"express": "5"}}"#), None);
    assert_eq!(
        write(r#"{"dependencies": {"express": "5", "zod": "3"}}"#).unwrap(),
        "adds the package zod to package.json"
    );
    let override_too = vec![(r#""qs": "6""#, r#""qs": "6", "semver": "7""#)];
    assert_eq!(judged(Action::Edit { path: "package.json", replacements: override_too }), None);
}

#[test]
fn rewriting_a_file_does_not_add_the_text_that_it_had() {
    let disk = MemoryDisk::default().file("a.md", "TODO one\n");
    let no_todo = rule(json!({"kind": "content", "pattern": "TODO"}));
    let write = |text| verdict(&no_todo, &site(&disk), &call(Action::Write { path: "a.md", text }));
    assert_eq!(write("# Notes\nTODO one\n"), None);
    assert!(write("TODO one\nTODO two\n").is_some());
}

#[test]
fn scratch_folders_are_open_but_a_project_in_a_temp_folder_is_not() {
    let (disk, scratch) = (MemoryDisk::default(), ["/home/dev/.claude/plans".to_owned()]);
    let site = Site { root: "/tmp/my [new] 프로젝트", scratch: &scratch, ..site(&disk) };
    let write = |path| {
        verdict(&rule(json!({"kind": "read-only"})), &site, &call(Action::Write { path, text: "" }))
    };
    assert_eq!(write("~/.claude/plans/plan.md"), None);
    assert_eq!(write("/tmp/notes.md"), None);
    assert_eq!(
        write("/tmp/my [new] 프로젝트/notes.md").unwrap().what.to_string(),
        "writes notes.md"
    );
}

#[test]
fn the_settings_in_a_home_in_a_temp_folder_are_still_the_users() {
    let (disk, scratch) = (MemoryDisk::default(), ["/tmp/home/.claude/plans".to_owned()]);
    let site = Site { home: Some("/tmp/home"), scratch: &scratch, ..site(&disk) };
    let is_stopped = |script| {
        verdict(&rule(json!({"kind": "read-only"})), &site, &call(Action::Shell(script))).is_some()
    };
    assert!(is_stopped("git config --global a.b c") && is_stopped("echo a >> ~/.zshrc"));
    assert!(!is_stopped("touch ~/.claude/plans/a.md /tmp/.lock"));
}

#[test]
fn a_call_that_writes_nothing_asks_the_disk_nothing() {
    let disk = MemoryDisk::default();
    for rule in [
        paths("protect-path", &["data/"]),
        paths("only-paths", &["src/"]),
        rule(json!({"kind": "read-only"})),
        rule(json!({"kind": "no-new-deps"})),
        rule(json!({"kind": "content", "pattern": "x", "paths": ["out/"]})),
    ] {
        assert_eq!(
            breach(&rule, &disk, "git status && cat data/*.csv | grep x 2>/dev/null; cargo test"),
            None
        );
    }
    assert_eq!(*disk.questions.borrow(), [""; 0]);
}

#[test]
fn patterns_that_match_nothing_are_named() {
    let disk = MemoryDisk::with_files(&["data/orders.csv", "web/yarn.lock"]);
    let protect =
        paths("protect-path", &["data/orders.csv", "data/order.csv", "*.lock", "*.sql", "data/"]);
    let unmatched = protect.unmatched_paths(&site(&disk)).into_iter().map(|path| path.written);
    assert_eq!(unmatched.collect::<Vec<_>>(), ["data/order.csv", "*.sql"]);
    assert_eq!(protect.unmatched_paths(&site(&intent_review_rules::NoDisk)), []);
}
