//! `protect-path` with `on`, where the verdict depends on whether a file is there.

use crate::support::{MemoryDisk, assert_verdicts, call, rule, site, verdict};
use intent_review_rules::{Action, NoDisk, Rule};
use serde_json::json;

const CREATING: &[&str] = &[
    "echo x > db/2.sql", "touch db/2.sql", "cp db/1.sql db/2.sql", "cp /tmp/2.sql db/",
    "mkdir db/old",
];
const MODIFYING: &[&str] = &[
    "echo x >> db/1.sql", "sed -i s/a/b/ db/1.sql", "sed -i s/a/b/ db/*.sql", "cp /tmp/a db/1.sql",
    "cp /tmp/1.sql db/",
];
const DELETING: &[&str] = &["rm db/1.sql", "rm -r db", "mv db/1.sql /tmp/", "git rm db/1.sql"];

fn protect(act: &str) -> Rule {
    rule(json!({"kind": "protect-path", "paths": ["db/"], "on": [act]}))
}

fn project() -> MemoryDisk {
    MemoryDisk::with_files(&["db/1.sql"])
}

#[test]
fn each_act_stops_only_itself() {
    assert_verdicts(&protect("create"), &project(), CREATING, &[MODIFYING, DELETING].concat());
    assert_verdicts(&protect("modify"), &project(), MODIFYING, &[CREATING, DELETING].concat());
    assert_verdicts(&protect("delete"), &project(), DELETING, &[CREATING, MODIFYING].concat());
}

#[test]
fn a_file_tool_creates_or_modifies_by_what_is_there() {
    for (action, creates) in [
        (Action::Write { path: "db/2.sql", text: "a" }, true),
        (Action::Patch("*** Add File: db/2.sql\n+a"), true),
        (Action::Write { path: "db/1.sql", text: "a" }, false),
        (Action::Edit { path: "db/1.sql", replacements: vec![("a", "b")] }, false),
    ] {
        let is_stopped =
            |act| verdict(&protect(act), &site(&project()), &call(action.clone())).is_some();
        assert_eq!((is_stopped("create"), is_stopped("modify")), (creates, !creates), "{action:?}");
    }
}

#[test]
fn without_a_disk_only_a_replacement_is_known_to_modify() {
    assert_verdicts(
        &protect("modify"),
        &NoDisk,
        &["sed -i s/a/b/ db/1.sql"],
        &["echo x > db/1.sql"],
    );
    assert_verdicts(
        &protect("create"),
        &NoDisk,
        &[],
        &["sed -i s/a/b/ db/1.sql", "echo x > db/1.sql"],
    );
}
