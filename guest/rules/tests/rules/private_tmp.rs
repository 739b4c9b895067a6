//! On a Mac, `/tmp` and `/var` are symlinks into `/private`, so every path there has two spellings.

use crate::support::{MemoryDisk, call, paths, rule, site, verdict};
use intent_review_rules::{Action, Call, Leave, Passed, Rule, Site, analyse};
use serde_json::json;

const ROOT: &str = "/private/tmp/app";

fn disk() -> MemoryDisk {
    MemoryDisk::with_files(&["/private/tmp/app/data/orders.csv", "/private/var/db/a.db"])
        .file("/private/tmp/app/clean.sh", "rm -r data")
        .link("/tmp/shortcut", ROOT)
        .link("/home/dev/app", ROOT)
        .link("/tmp", "/private/tmp")
        .link("/var", "/private/var")
}

/// Checks the verdicts from both spellings of the project's folder.
#[track_caller]
fn assert_verdicts(rule: &Rule, stops: &[&str], passes: &[&str]) {
    let disk = disk();
    for cwd in [ROOT, "/tmp/app"] {
        for script in stops.iter().chain(passes) {
            let call = Call { cwd, ..call(Action::Shell(script)) };
            let breach = verdict(rule, &Site { root: ROOT, ..site(&disk) }, &call);
            assert_eq!(breach.is_some(), stops.contains(script), "{script} in {cwd}");
        }
    }
}

#[test]
fn the_project_is_no_scratch_folder_under_either_spelling() {
    let scratch =
        ["touch /tmp/x /tmp/copy/app/x /var/folders/k2/a1/T/x /private/var/folders/k2/T/x"];
    assert_verdicts(
        &rule(json!({"kind": "read-only"})),
        &["touch a", "touch /tmp/app/a"],
        &scratch,
    );
    let adds = r#"echo '{"dependencies": {"zod": "3"}}' > /tmp/app/package.json"#;
    assert_verdicts(&rule(json!({"kind": "no-new-deps"})), &[adds], &[]);
    let content = rule(json!({"kind": "content", "pattern": "TODO"}));
    assert_verdicts(&content, &["echo TODO > /tmp/app/a"], &[]);
}

#[test]
fn a_rule_may_name_the_project_under_either_spelling() {
    for root in [ROOT, "/tmp/app", "~/app"] {
        let data = format!("{root}/data");
        let changes = ["rm data/orders.csv", "rm /tmp/app/data/*", "sh clean.sh"];
        assert_verdicts(&paths("protect-path", &[&data]), &changes, &["touch a"]);
        assert_verdicts(&paths("only-paths", &[&data]), &["touch a"], &changes);
    }
    assert_verdicts(&paths("protect-path", &["data/"]), &["rm -r /tmp/app"], &["rm ~/app"]);
}

#[test]
fn a_path_outside_the_project_is_one_path_under_both_spellings() {
    let (disk, changes) = (disk(), ["rm /var/db/a.db", "rm /private/var/db/a.db"]);
    let site = Site { root: ROOT, ..site(&disk) };
    for folder in ["/var/db", "/private/var/db"] {
        assert_verdicts(&paths("protect-path", &[folder]), &changes, &["rm /var/other"]);
        assert_verdicts(&paths("only-paths", &[folder]), &["rm /var/other"], &changes);
        let leave = Leave { paths: vec![folder.to_owned()].into(), ..Leave::default() };
        for script in changes {
            let (call, protect) =
                (call(Action::Shell(script)), paths("protect-path", &["/var/db"]));
            let rest = analyse(&call, &site).unwrap().without(&leave, &site);
            assert!(protect.judge(&call, &rest, &site, Passed::default()).is_none(), "{script}");
        }
    }
}

#[test]
fn our_folder_is_guarded_by_every_way_to_it() {
    let disk = disk();
    let site = Site { root: ROOT, ..site(&disk) };
    let is_guarded = |folder: &str| {
        let script = format!("rm -r {folder}/.intent-review");
        analyse(&call(Action::Shell(&script)), &site).unwrap().tampering(&site).is_some()
    };
    assert!([ROOT, "/tmp/app", "/tmp/shortcut"].into_iter().all(is_guarded));
    assert!(!is_guarded("/tmp/copy/app"));
}
