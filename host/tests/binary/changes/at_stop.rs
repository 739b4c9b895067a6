//! `before-stop` goes by what has really changed.

use crate::rig::Rig;
use serde_json::json;

#[test]
fn only_a_file_that_has_really_changed_calls_for_the_tests() {
    for (call, is_an_edit) in [
        ("rm -f absent.txt", false),
        ("mkdir -p build && echo a > build/out.txt", false),
        ("echo a > out.txt; rm out.txt", false),
        ("echo b > src/a.py", true),
        ("rm -r src", true),
        ("touch 주문.py", true),
        ("f=$(echo src/a.py); echo b > $f", true),
    ] {
        let rig = Rig::repository("mkdir src; echo a > src/a.py; echo build/ > .gitignore");
        let agent = rig.bound(json!({"kind": "before-stop", "run": ["make test"]}));
        agent.runs(call, "PostToolUse", || drop(rig.sh(call)));
        assert_eq!(agent.stop().decision() == "block", is_an_edit, "{call}");
    }
}

#[test]
fn a_scripts_edit_counts_and_the_users_own_does_not() {
    let rig = Rig::repository("mkdir src; echo a > src/a.py; echo a > CHANGELOG.md");
    let agent =
        rig.bound(json!({"kind": "before-stop", "changed": ["CHANGELOG.md"], "when": ["src/"]}));
    rig.sh("echo b > src/a.py");
    rig.does_silently(&agent, "true");
    rig.does_silently(&agent, "echo c > src/a.py; echo c > CHANGELOG.md");
    rig.does(&agent, "echo d > src/a.py");
    agent.stop().blocks("src/a.py was changed, but CHANGELOG.md was not");
}
