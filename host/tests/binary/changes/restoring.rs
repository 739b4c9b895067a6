//! `restore --all` gives the earlier tree, and `restore PATH` one part of it.

use super::only;
use crate::rig::{GATED, Rig, protect};
use serde_json::json;
use std::fs;

const PROJECT: &str = "mkdir -p src docs/deep docs/empty; echo a > src/a.py; echo '.env' > .gitignore; \
    for f in conf.py deep/x gone run.sh secret; do echo $f > docs/$f; done; ln -s conf.py docs/link; \
    chmod 755 docs/run.sh; chmod 600 docs/secret; chmod 700 docs/deep";
const DAMAGE: &str = "echo stray > docs/conf.py; rm -r docs/gone docs/deep docs/empty; chmod 644 docs/run.sh; \
    echo new > docs/s; mv docs/s docs/secret; ln -sf run.sh docs/link; mkdir -p docs/made/below docs/gone; \
    echo made > docs/made/below/f; echo in > docs/gone/f; echo file > docs/empty";

#[test]
fn the_agents_restore_brings_everything_back_with_the_users_uncommitted_work() {
    for rig in [Rig::repository(PROJECT), Rig::without_git(PROJECT)] {
        let agent = rig.bound(only("src/"));
        rig.sh("echo uncommitted >> docs/conf.py; echo untracked > docs/notes");
        let mut expected = rig.tree();
        rig.does(&agent, &format!("echo b > src/a.py; rm docs/notes; {DAMAGE}"));
        let reply = agent.records(agent.shell_event("intent-review restore --all"));
        reply.tells_user(rig.data.join("displaced").to_str().unwrap()).tells_model("restored");
        expected.get_mut(&rig.project.join("src/a.py")).unwrap().1 = b"b\n".into();
        assert_eq!(rig.tree(), expected);
        assert!(
            ["stray\n", "made\n", "new\n", "in\n", "file\n"]
                .iter()
                .all(|text| rig.has_displaced(text))
        );
        rig.does_silently(&agent, "true");
        assert!(rig.ok(&["restore", "--all"]).contains("no breach is open"));
    }
}

#[test]
fn the_agents_restore_waits_for_a_review_and_must_be_a_call_of_its_own() {
    let rig = Rig::repository(PROJECT);
    let agent = rig.bound(only("src/"));
    rig.does(&agent, "echo stray > docs/conf.py");
    agent.shell("cd docs && intent-review restore --all").denies("a shell call of its own");
    agent.say("Keep that change");
    agent.shell("intent-review restore --all").denies(GATED);
    assert_eq!(rig.read("docs/conf.py"), "stray\n");
}

#[test]
fn a_file_that_git_converts_comes_back_byte_for_byte() {
    let rig =
        Rig::repository(r"printf '* text=auto\n' > .gitattributes; printf 'a\r\nb\r\n' > crlf.txt");
    super::a_moment_passes();
    rig.sh("git status; touch .git/index");
    let agent = rig.bound(only("src/"));
    rig.does(&agent, "rm crlf.txt");
    rig.ok(&["restore", "--all"]);
    assert_eq!(rig.read("crlf.txt"), "a\r\nb\r\n");
}

#[test]
fn a_protected_file_comes_back_even_if_the_call_removes_the_repository() {
    let rig = Rig::repository(PROJECT);
    let (before, agent) = (rig.tree(), rig.bound(protect("docs/")));
    rig.does(&agent, "rm -rf .git docs");
    rig.ok(&["restore", "--all"]);
    assert_eq!(rig.tree(), before);
}

#[test]
fn restore_takes_a_folder_or_a_created_file_and_leaves_the_rest() {
    let rig = Rig::repository(PROJECT);
    let agent = rig.bound(only("src/"));
    rig.does(&agent, "echo stray | tee docs/deep/x docs/conf.py docs/new docs/deep/new");
    rig.ok(&["restore", "docs/deep"]);
    rig.ok(&["restore", "docs/new"]);
    assert_eq!(rig.sh("cat docs/deep/*; ls docs/new 2>/dev/null || true"), "deep/x\nstray\n");
    assert_eq!(rig.breaches(), ["changed docs/conf.py"]);
    assert!(rig.has_displaced("stray\n"));
}

#[test]
fn the_changed_version_of_an_ignored_file_is_not_left_where_git_would_add_it() {
    let rig = Rig::repository(&format!("{PROJECT}; echo KEY=1 > .env; chmod 600 .env"));
    let (before, agent) = (rig.tree(), rig.bound(protect(".env")));
    rig.does(&agent, "rm .env; echo KEY=2 > .env");
    assert!(rig.ok(&["restore", ".env"]).contains("displaced"));
    assert!(rig.tree() == before && rig.has_displaced("KEY=2\n"));
}

#[test]
fn restore_brings_back_a_file_whose_loss_no_hook_has_seen() {
    let rig = Rig::repository(PROJECT);
    rig.bound(protect("docs/"));
    rig.sh("rm docs/secret");
    rig.ok(&["restore", "docs/secret"]);
    assert_eq!(rig.read("docs/secret"), "secret\n");
    assert!(rig.fails(&["restore", "src/a.py"]).contains("no copy"));
}

#[test]
fn a_breach_outlasts_its_session_and_a_renamed_project() {
    let mut rig = Rig::repository(PROJECT);
    let agent = rig.bound(only("src/"));
    rig.does(&agent, "echo stray > docs/conf.py");
    agent.end();
    rig.session("later").say("Hello");
    fs::rename(&rig.project, rig.home.join("renamed")).unwrap();
    rig.project = rig.home.join("renamed");
    rig.ok(&["gc"]);
    rig.ok(&["restore", "--all"]);
    assert_eq!(rig.read("docs/conf.py"), "conf.py\n");
}

#[test]
fn state_that_came_with_a_clone_cannot_make_restore_touch_a_file() {
    let theirs = Rig::without_git("true");
    theirs.does(&theirs.bound(json!({"kind": "read-only"})), "echo x > precious");
    let ours = Rig::without_git("echo mine > precious");
    ours.sh(&format!("cp -r '{}' .", theirs.state().display()));
    assert!(ours.fails(&["restore", "--all"]).contains("no copy"));
    assert_eq!(ours.read("precious"), "mine\n");
}
