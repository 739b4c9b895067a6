//! Which files are watched, whatever they are called and wherever they are.

use super::{OPAQUE, only};
use crate::rig::{BREAKS, Rig, protect, stdout};
use serde_json::json;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

#[test]
fn a_file_is_still_watched_after_it_was_moved_away_and_back() {
    for pattern in ["data/orders.csv", "orders.csv", "data/", "*.csv"] {
        let rig = Rig::without_git("mkdir data; echo original > data/orders.csv");
        let agent = rig.bound(protect(pattern));
        rig.sh("mv data ../away");
        rig.does_silently(&agent, "true");
        rig.sh("mv ../away data");
        rig.does(&agent, "echo ruined > data/orders.csv").tells_user("data/orders.csv was changed");
        rig.ok(&["restore", "--all"]);
        assert_eq!(rig.read("data/orders.csv"), "original\n", "{pattern}");
    }
}

#[test]
fn a_protected_path_is_watched_wherever_it_lies_and_whether_or_not_git_ignores_it() {
    for (pattern, script, expected) in [
        ("*.sql", "mkdir -p db/new; echo x > db/new/1.sql", "created db/new/1.sql"),
        ("*.sql", "echo x > 1.sql", "created 1.sql"),
        ("data/", "echo x > data/target/t", "changed data/target/t"),
        ("data/", "rmdir data/empty", "deleted data/empty"),
        (".env", "echo x > ignored/.env", "changed ignored/.env"),
        ("node_modules/a/", "rm node_modules/a/i.js", "deleted node_modules/a/i.js"),
    ] {
        let rig = Rig::repository(
            "mkdir -p data/target data/empty ignored node_modules/a; echo 'ignored\ntarget\nnode_modules' > .gitignore; \
             echo o | tee data/target/t ignored/.env node_modules/a/i.js",
        );
        let (before, agent) = (rig.tree(), rig.bound(protect(pattern)));
        rig.does(&agent, script);
        assert_eq!(rig.breaches(), [expected]);
        rig.ok(&["restore", "--all"]);
        assert_eq!(rig.tree(), before, "{script}");
    }
}

#[test]
fn the_command_that_is_suggested_works_for_any_name() {
    let decomposed = "\u{110c}\u{116e}\u{1106}\u{116e}\u{11ab}.csv";
    let names =
        ["-old.csv", "a  b.csv", "9.41\u{202f}AM.csv", "it's $HOME.csv", "a\tb\n.csv", decomposed];
    let mut names = names.map(str::as_bytes).to_vec();
    // A Mac's disk refuses a name that is not UTF-8.
    names.extend(cfg!(target_os = "linux").then_some(&b"\xc1\xd6\xb9\xae.csv"[..]));
    for name in names.into_iter().map(OsStr::from_bytes) {
        let rig = Rig::without_git("true");
        rig.write(name, "original");
        let agent = rig.bound(protect(if name == decomposed { "주문.csv" } else { "*.csv" }));
        agent.shell(OPAQUE).passes();
        rig.write(name, "ruined");
        let reply = agent.say("Stop");
        let (_, rest) = reply
            .notice()
            .split_once("`intent-review restore ")
            .unwrap_or_else(|| panic!("{}", reply.notice()));
        let command = format!("\"$0\" restore {}", rest.split_once('`').unwrap().0);
        stdout(rig.spawnable("/bin/bash").args(["-c", &command]).arg(crate::rig::program()));
        assert_eq!(rig.read(name), "original", "{command}");
    }
}

#[test]
fn a_protected_file_is_watched_and_restored_through_a_symlink() {
    for (links, target) in [
        ("mkdir ../disk; ln -s ../disk data", "../disk/orders.csv"),
        ("mkdir store; ln -s store data", "store/orders.csv"),
        ("mkdir data; ln -s ../../real.csv data/orders.csv", "../real.csv"),
    ] {
        for restore in ["--all", "data/orders.csv"] {
            let rig = Rig::without_git(&format!("{links}; echo original > data/orders.csv"));
            let agent = rig.bound(protect("data/orders.csv"));
            rig.does(&agent, "echo ruined > data/orders.csv")
                .tells_user("data/orders.csv was changed");
            rig.ok(&["restore", restore]);
            assert_eq!(
                [rig.read(target), rig.read("data/orders.csv")],
                ["original\n"; 2],
                "{links}"
            );
            rig.does(&agent, &format!("rm {target}")).tells_user("deleted");
        }
    }
}

#[test]
fn a_folder_that_becomes_a_symlink_is_put_back_without_touching_the_target() {
    let rig = Rig::repository("mkdir docs ../other; echo mine > docs/a; echo theirs > ../other/a");
    let (before, agent) = (rig.tree(), rig.bound(only("src/")));
    rig.does(&agent, "rm -r docs; ln -s ../other docs");
    rig.ok(&["restore", "--all"]);
    assert_eq!((rig.tree(), rig.read("../other/a")), (before, "theirs\n".into()));
}

#[test]
fn a_rule_finds_its_files_among_more_than_twenty_thousand_others() {
    let rig = Rig::new();
    (0..20_100).for_each(|n| drop(rig.write(format!("packages/a{}/{n}", n % 50), "")));
    rig.write("packages/z/b/c/d/e/schema.sql", "");
    rig.write("packages/z/b/c/d/e/.env", "");
    let no_read = json!({"kind": "no-read", "paths": [".env"]});
    for (rule, command, innocent) in [
        (protect("*.sql"), "rm -rf packages", "rm -rf packages/a1"),
        (no_read, "grep -r KEY .", "grep -r KEY packages/a1"),
    ] {
        let check = |command| {
            rig.command(&["check", "--rule", &rule.to_string(), command]).output().unwrap()
        };
        assert!(String::from_utf8_lossy(&check(command).stdout).contains(BREAKS), "{command}");
        assert!(check(innocent).status.success(), "{innocent}");
    }
}
