//! `content` on a file that must have some text, and on the agent's reply.

use crate::support::{MemoryDisk, assert_verdicts, call, rule, site, verdict};
use intent_review_rules::Action;
use serde_json::json;

#[test]
fn a_new_file_must_have_the_text_and_an_old_one_must_keep_it() {
    let licensed =
        rule(json!({"kind": "content", "pattern": "SPDX", "paths": ["src/"], "require": true}));
    let disk = MemoryDisk::default()
        .file("src/a.rs", "// SPDX\nfn a() {}\n")
        .file("src/old.rs", "fn a() {}\n");
    assert_verdicts(
        &licensed,
        &disk,
        &["echo x > src/new.rs", "echo x > src/a.rs", "sed -i s/SPDX/x/ src/a.rs"],
        &[
            "echo x >> src/a.rs", "echo x > src/old.rs", "sed -i s/fn/x/ src/a.rs",
            "./generate > src/new.rs", "rm src/a.rs",
        ],
    );
    let edit = call(Action::Edit { path: "src/a.rs", replacements: vec![("// SPDX\n", "")] });
    assert!(verdict(&licensed, &site(&disk), &edit).is_some());
}

#[test]
fn a_reply_is_judged_for_what_it_has_or_lacks() {
    let on_reply = |require| {
        rule(json!({"kind": "content", "pattern": "[가-힣]+", "in": ["reply"], "require": require}))
    };
    let broken = |require, reply| on_reply(require).on_reply().unwrap().broken_by_reply(reply);
    assert_eq!(broken(true, "Done."), Some(String::new()));
    assert_eq!(broken(false, "Done. 완료"), Some("완료".to_owned()));
    assert_eq!(
        [broken(true, "완료"), broken(true, " "), broken(false, "Done.")],
        [None, None, None]
    );
    assert!(on_reply(true).is_judged_at_stop());
    assert!(!rule(json!({"kind": "content", "pattern": "a"})).is_judged_at_stop());
}
