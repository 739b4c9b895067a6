//! Paths that are spelled in another case, or through a symlink such as a Mac's `/tmp`.
//!
//! The tests of case expect what the disk under `TMPDIR` calls for, so they check one half on Linux and the other on a Mac.

use super::only;
use crate::rig::{BREAKS, Rig, protect};
use serde_json::json;
use std::os::unix::fs::symlink;

const PROJECT: &str = "mkdir data; echo original > data/orders.csv; echo a > data/other";

fn ignores_case(rig: &Rig) -> bool {
    rig.project.join("DATA").exists()
}

#[test]
fn another_case_is_stopped_exactly_where_it_reaches_the_file() {
    let rig = Rig::repository(PROJECT);
    let agent = rig.bound(protect("data/orders.csv"));
    for command in ["rm Data/Orders.CSV", "rm -r DATA", "rm ../'내 PROJECT'/data/orders.csv"] {
        let reply = agent.shell(command);
        if ignores_case(&rig) {
            reply.denies(BREAKS)
        } else {
            reply.passes()
        };
    }
    assert_eq!(agent.shell("rm -r .Intent-Review").decision() == "deny", ignores_case(&rig));
}

#[test]
fn two_names_that_differ_only_in_case_do_not_make_a_disk_ignore_it() {
    let rig = Rig::repository(PROJECT);
    let agent = rig.bound(protect("data/orders.csv"));
    rig.sh("mkdir -p .INTENT-REVIEW .GIT");
    assert_eq!(agent.shell("rm data/ORDERS.csv").decision() == "deny", ignores_case(&rig));
}

#[test]
fn a_rule_in_another_case_watches_the_file_that_it_reaches() {
    let rig = Rig::repository(PROJECT);
    let agent = rig.bound(protect("Data/*.CSV"));
    assert_eq!(agent.shell("rm -r data").decision() == "deny", ignores_case(&rig));
    rig.does(&agent, "echo changed > data/orders.csv");
    if ignores_case(&rig) {
        assert_eq!(rig.breaches(), ["changed data/orders.csv"]);
        rig.ok(&["restore", "DATA/Orders.csv"]);
        assert_eq!(rig.read("data/orders.csv"), "original\n");
    }
    assert_eq!(rig.breaches(), [""; 0]);
}

#[test]
fn a_rename_that_changes_only_the_spelling_is_found_and_undone() {
    let renames = [
        "mv data/orders.csv data/Orders.CSV",
        "mv data/orders.csv data/Orders.CSV; echo changed > data/Orders.CSV",
        "mv data Data",
        "mv data/주문 data/\u{110c}\u{116e}\u{1106}\u{116e}\u{11ab}",
    ];
    let listing =
        "find . -name .git -prune -o -name .intent-review -prune -o -type f -print | sort";
    for rename in renames {
        let rig = Rig::repository(&format!("{PROJECT}; echo b > data/주문"));
        let (agent, before) = (rig.bound(only("docs/")), rig.sh(listing));
        // Some versions of `mv` refuse to move a file onto itself.
        rig.does(
            &agent,
            &format!("mv() {{ command mv \"$1\" t; command mv t \"$2\"; }}; {rename}"),
        );
        let breaches = rig.breaches();
        assert!(
            breaches.iter().any(|it| it.starts_with("deleted data/")),
            "{rename}: {breaches:?}"
        );
        rig.ok(&["restore", "--all"]);
        assert_eq!(rig.sh(listing), before, "{rename}");
        assert_eq!(rig.read("data/orders.csv"), "original\n");
        rig.does(&agent, ":");
        assert_eq!(rig.breaches(), [""; 0], "{rename}");
    }
}

#[test]
fn a_file_that_git_has_in_another_case_is_one_file() {
    let rig = Rig::repository(PROJECT);
    rig.sh("mv data/other t; mv t data/Other");
    rig.does(&rig.bound(only("docs/")), "echo changed > data/Other");
    assert_eq!(rig.breaches(), ["changed data/Other"]);
}

#[test]
fn a_project_that_is_entered_in_another_case_is_the_same_project() {
    let rig = Rig::repository(PROJECT);
    let other = rig.home.join("내 PROJECT");
    if !ignores_case(&rig) {
        symlink(&rig.project, &other).unwrap();
    }
    let agent = rig.bound(protect("data/"));
    let moved = rig.agent("s").at(&other).with("CLAUDE_PROJECT_DIR", &other);
    moved.shell("rm data/orders.csv").denies(BREAKS);
    rig.does_silently(&agent, ":");
    rig.does(&moved, "echo changed > data/orders.csv");
    assert_eq!(rig.breaches(), ["changed data/orders.csv"]);
}

/// The home, the project and the data directory are all reached through a link, as they are under a Mac's `$TMPDIR`.
#[test]
fn everything_works_through_a_symlink_above_it() {
    let rig = Rig::repository(&format!("{PROJECT}; mkdir ~/store; echo kept > ~/store/a"));
    let above = tempfile::tempdir().unwrap();
    let home = above.path().join("link");
    symlink(&rig.home, &home).unwrap();
    let project = home.join("내 project");
    let agent = rig.agent("s").at(&project).with("CLAUDE_PROJECT_DIR", &project);
    let agent = agent.with("HOME", &home).with("INTENT_REVIEW_HOME", home.join("data"));
    agent.start("startup");
    let paths = [project.join("data"), home.join("store")];
    agent.is_told("c1", "Keep these", json!({"kind": "protect-path", "paths": paths}));

    for folder in [&home, &rig.home].map(|home| home.display()) {
        agent.shell(&format!("rm '{folder}/내 project/data/other'")).denies(BREAKS);
        agent.shell(&format!("rm {folder}/store/a")).denies(BREAKS);
        agent
            .shell(&format!("rm -r '{folder}/내 project/.intent-review'"))
            .denies(".intent-review");
    }
    rig.does(&agent, "rm data/orders.csv ~/store/a");
    assert_eq!(rig.breaches().len(), 2, "{:?}", rig.breaches());
    rig.ok(&["restore", "--all"]);
    assert_eq!(rig.sh("cat data/orders.csv ~/store/a"), "original\nkept\n");
}

#[test]
fn a_temp_folder_that_is_named_through_a_symlink_is_scratch() {
    let rig = Rig::within(env!("CARGO_TARGET_TMPDIR").as_ref(), "project");
    let link = rig.home.join("tmp");
    symlink(rig.folder("private"), &link).unwrap();
    let agent = rig.bound(json!({"kind": "read-only"})).with("TMPDIR", &link);
    agent.shell(&format!("touch '{}/notes'", link.display())).passes();
    agent.shell("touch notes").denies(BREAKS);
}
