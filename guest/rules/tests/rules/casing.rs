//! Verdicts that depend on whether the disk ignores case.

use crate::support::{MemoryDisk, ROOT, assert_verdicts, breach, call, paths, rule, site, verdict};
use intent_review_rules::{Action, Call, Casing, Judge, Leave, Passed, Rule, analyse};
use intent_review_tree::{Change, Version};
use serde_json::json;

fn linux() -> MemoryDisk {
    let files = [
        "data/orders.csv",
        "src/a.py",
        ".env",
        "keys/ID.PEM",
        "자료/Été.csv",
        "/home/dev/.zshrc",
        "/home/dev/.config/intent-review/config.toml",
    ];
    MemoryDisk::with_files(&files).file("Cargo.toml", "[dependencies]\n")
}

fn mac() -> MemoryDisk {
    linux().caseless("/")
}

/// Each script breaks the rule on a disk that ignores case, and only there.
#[track_caller]
fn stops_only_on_a_mac(rule: &Rule, scripts: &[&str]) {
    assert_verdicts(rule, &mac(), scripts, &[]);
    assert_verdicts(rule, &linux(), &[], scripts);
}

#[test]
fn a_protected_file_is_protected_in_any_case() {
    let protect = paths("protect-path", &["data/orders.csv"]);
    stops_only_on_a_mac(
        &protect,
        &[
            "rm Data/Orders.CSV",
            "rm -r DATA",
            "rm Data/*.csv",
            "cd Data && echo x > orders.csv",
            "mv DATA old",
            "find Data -name '*.csv' -delete",
            "rm /home/dev/PROJECT/data/orders.csv",
            "rm -r /home/DEV",
            "cd ../Project && rm data/orders.csv",
            r#"python3 -c "open('DATA/orders.csv', 'w')""#,
        ],
    );
    assert_verdicts(&protect, &mac(), &[], &["rm Data/Other.CSV", "cat DATA/ORDERS.CSV"]);
}

#[test]
fn a_rule_may_be_the_one_with_the_other_case() {
    stops_only_on_a_mac(
        &paths("protect-path", &["Data/Orders.CSV"]),
        &["rm -r data", "rm data/*.csv"],
    );
    stops_only_on_a_mac(
        &paths("protect-path", &["/HOME/dev/project/data"]),
        &["rm data/orders.csv"],
    );
    stops_only_on_a_mac(&paths("no-read", &["*.pem"]), &["cat keys/ID.PEM", "grep -r x keys"]);
    let unmatched = |disk| paths("no-read", &["*.pem", ".ENV"]).unmatched_paths(&site(disk)).len();
    let (mac, linux) = (mac(), linux());
    assert_eq!([unmatched(&mac), unmatched(&linux)], [0, 2]);
}

#[test]
fn case_and_composition_may_differ_at_once() {
    let decomposed = "rm \u{110c}\u{1161}\u{1105}\u{116d}/e\u{301}TE\u{301}.csv";
    stops_only_on_a_mac(&paths("protect-path", &["자료/Été.csv"]), &[decomposed]);
    assert!(Casing::Ignored.same("ΟΔΟΣ", "οδος") && Casing::Ignored.same("\u{212a}ey", "key"));
}

#[test]
fn a_file_that_does_not_exist_yet_counts_too() {
    let create =
        rule(json!({"kind": "protect-path", "paths": ["*.md", "docs/"], "on": ["create"]}));
    stops_only_on_a_mac(&create, &["touch NOTES.MD", "echo x > Docs/new/a.txt"]);
}

#[test]
fn every_kind_of_rule_with_paths_ignores_case() {
    stops_only_on_a_mac(&paths("no-read", &[".env"]), &["cat .ENV", "cp .Env /tmp/x"]);
    stops_only_on_a_mac(&paths("protect-path", &["~/.zshrc"]), &["echo x >> ~/.ZSHRC"]);
    let content = rule(json!({"kind": "content", "pattern": "TODO", "paths": ["src/"]}));
    stops_only_on_a_mac(&content, &["echo TODO >> SRC/a.py"]);
    let prepared =
        rule(json!({"kind": "require-before", "paths": ["data/"], "first": ["make backup"]}));
    stops_only_on_a_mac(&prepared, &["rm DATA/orders.csv"]);
    let confined = rule(json!({"kind": "command", "commands": ["black"], "within": ["src/"]}));
    stops_only_on_a_mac(&confined, &["black SRC/a.py"]);
    let commit = rule(json!({"kind": "protect-path", "paths": [".env"], "on": ["commit"]}));
    stops_only_on_a_mac(&commit, &["git add .ENV"]);
    let gains = r#"echo 'rand = "1"' >> cargo.toml"#;
    stops_only_on_a_mac(&rule(json!({"kind": "no-new-deps"})), &[gains]);
}

#[test]
fn what_is_open_is_open_in_any_case() {
    let open = [
        (paths("only-paths", &["src/"]), "touch SRC/b.py"),
        (paths("only-paths", &["src/*.py"]), "mkdir -p Src && touch Src/B.PY"),
        (paths("protect-path", &["data/", "!data/new.csv"]), "touch data/NEW.csv"),
        (rule(json!({"kind": "read-only"})), "touch /TMP/x"),
    ];
    for (rule, script) in open {
        assert_verdicts(&rule, &mac(), &["touch data/x"], &[script]);
        assert_verdicts(&rule, &linux(), &[script], &[]);
    }
}

#[test]
fn a_negated_class_still_matches_small_letters() {
    assert_verdicts(
        &paths("protect-path", &["/[!A-Z]*.txt"]),
        &mac(),
        &["rm a.txt"],
        &["rm A.txt"],
    );
}

#[test]
fn an_allowance_and_an_approval_cover_any_case() {
    let leave = Leave { paths: vec!["Data/Orders.csv".to_owned()].into(), ..Leave::default() };
    let (protect, call) =
        (paths("protect-path", &["data/"]), call(Action::Shell("rm data/orders.csv")));
    for (disk, is_covered) in [(mac(), true), (linux(), false)] {
        let site = site(&disk);
        let effects = analyse(&call, &site).unwrap();
        let rest = effects.without(&leave, &site);
        assert_eq!(protect.judge(&call, &rest, &site, Passed::default()).is_none(), is_covered);
        assert_eq!(effects.changed_files(&site).contains("Data/ORDERS.csv"), is_covered);
    }
}

#[test]
fn a_change_that_is_found_afterwards_counts_in_any_case() {
    let protect = paths("protect-path", &["data/orders.csv"]);
    let change = Change {
        path: "Data/Orders.CSV".into(),
        after: Some(Version::default()),
        ..Change::default()
    };
    for (disk, breaks) in [(mac(), true), (linux(), false)] {
        let site = site(&disk);
        assert_eq!(Judge::of(&protect, &site).file(&change, None, &site).is_some(), breaks);
    }
}

#[test]
fn our_own_files_and_commands_are_guarded_in_any_case() {
    for script in [
        "rm -r .Intent-Review",
        "rm -r .INTENT*",
        "echo > .INTENT-REVIEW/config.toml",
        "rm ~/.Config/Intent-Review/Config.toml",
        "Intent-Review pause",
        "git -C ../PROJECT clean -ffdx",
    ] {
        for (disk, is_guarded) in [(mac(), true), (linux(), false)] {
            let effects = analyse(&call(Action::Shell(script)), &site(&disk)).unwrap();
            assert_eq!(effects.tampering(&site(&disk)).is_some(), is_guarded, "{script}");
        }
    }
}

#[test]
fn the_current_folder_may_be_spelled_in_another_case() {
    let protect = paths("protect-path", &["data/orders.csv"]);
    let call = Call { cwd: "/Home/Dev/Project", ..call(Action::Shell("sh clean.sh")) };
    let disk = mac().file("clean.sh", "rm data/orders.csv");
    assert!(verdict(&protect, &site(&disk), &call).is_some());
}

#[test]
fn a_program_is_found_in_any_case() {
    let protect = paths("protect-path", &["data/"]);
    stops_only_on_a_mac(
        &protect,
        &["RM data/orders.csv", "/bin/Rm -r data", "echo data | Xargs RM -r"],
    );
    let commands = ["git push", "deployer up", "MSBuild", "./Ship.sh"];
    let command = rule(json!({"kind": "command", "commands": commands}));
    stops_only_on_a_mac(
        &command,
        &["Git push", "sudo GIT push", "Deployer up", "msbuild", "./ship.sh"],
    );
    stops_only_on_a_mac(&rule(json!({"kind": "read-only"})), &["Terraform taint a.b"]);
    assert_verdicts(&command, &mac(), &["MSBuild"], &["Git status", "ssh server Git push"]);
}

#[test]
fn each_disk_answers_for_itself() {
    // In WSL, a project on a Windows drive ignores case, but the programs and the home folder do not.
    let protect = paths("protect-path", &["data/", "~/.zshrc"]);
    let (inside, outside) = (["rm -r DATA"], ["RM -r data", "rm ~/.ZSHRC"]);
    assert_verdicts(&protect, &linux().caseless(ROOT), &inside, &outside);
    let disk = linux().caseless("/usr").caseless("/home/dev/.zshrc");
    assert_verdicts(&protect, &disk, &outside, &inside);
}

#[test]
fn capitals_that_could_change_no_verdict_ask_the_disk_nothing() {
    let (disk, push) = (mac(), rule(json!({"kind": "command", "commands": ["git push"]})));
    let script = "cat README.md /etc/Hosts > /tmp/Out && Rscript -e 1 && MSBuild && git status";
    assert_eq!(breach(&push, &disk, script), None);
    let effects = analyse(&call(Action::Shell(script)), &site(&disk)).unwrap();
    assert!(effects.tampering(&site(&disk)).is_none());
    assert_eq!(*disk.questions.borrow(), [""; 0]);
}
