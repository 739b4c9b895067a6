//! Trust follows the repository and the content of `config.toml`.

use crate::layers::{forbid, weekly};
use crate::support::*;
use intent_review_guest::wit::constraints::Layer;
use intent_review_tree::Held;
use std::rc::Rc;

fn config(host: &Host) -> String {
    String::from_utf8(host.folder.read("config.toml").unwrap()).unwrap()
}

/// The main worktree pins p1 and then p2. This returns it, and the file as it was with p1 alone.
fn pinned_twice() -> (Rc<Host>, String) {
    let main = Host::in_repository();
    main.amend(&forbid(Layer::Project, "git push")).unwrap();
    let committed = config(&main);
    main.amend(&forbid(Layer::Project, "rm")).unwrap();
    (main, committed)
}

#[track_caller]
fn assert_held_to_both(host: &Host, session: &str) -> String {
    let agent = host.agent(session);
    let shown = agent.start(StartKind::Fresh).shown();
    assert!(agent.tries("git push").stopped_by("p1"));
    assert!(agent.tries("rm a").stopped_by("p2"));
    shown
}

#[test]
fn a_new_worktree_is_held_to_the_pins_whatever_was_committed() {
    for was_trusted_by_the_first_release in [false, true] {
        let (main, committed) = pinned_twice();
        if was_trusted_by_the_first_release {
            main.outside.shelved.borrow_mut().repository = Held::Nothing;
        }
        let latest = config(&main);
        for file in [Some(latest.replace('\n', "\r\n")), Some(latest), Some(committed), None] {
            let worktree = main.worktree();
            file.iter().for_each(|text| worktree.folder.put("config.toml", text.as_str()));
            assert_eq!(assert_held_to_both(&worktree, "s"), "");
            assert_eq!(worktree.status(None).pinned.len(), 2);
            assert_eq!(worktree.folder.read("config.toml").ok(), file.map(String::into_bytes));
        }
    }
}

#[test]
fn a_branchs_own_file_needs_trust_and_lifts_nothing_of_the_main_worktrees() {
    let (main, _) = pinned_twice();
    let worktree = main.worktree();
    worktree.folder.put("config.toml", "gate = 'off'");
    assert_has(assert_held_to_both(&worktree, "s"), "changes that you have not trusted");
    assert_eq!(worktree.status(None).gate, "all");

    assert_lacks(worktree.run(Command::Trust).unwrap(), "unpinned");
    assert_eq!(assert_held_to_both(&worktree, "t"), "");
    assert_eq!((worktree.status(None).gate, main.status(None).gate), ("off".into(), "all".into()));
    assert_has(
        worktree.run(Command::RemoveConstraint("p1".into())).unwrap_err(),
        "run this command in /main",
    );
}

#[test]
fn a_version_trusted_in_a_worktree_is_trusted_once_it_is_merged_and_cannot_be_reverted() {
    let main = Host::in_repository();
    main.amend(&forbid(Layer::Project, "git push")).unwrap();
    let (committed, worktree) = (config(&main), main.worktree());
    worktree.folder.put("config.toml", committed.as_str());
    worktree.amend(&forbid(Layer::Project, "rm")).unwrap();
    main.started("before").does("rm a");

    main.folder.put("config.toml", config(&worktree).as_str());
    assert_eq!(assert_held_to_both(&main, "merged"), "");
    for host in [&main, &worktree] {
        host.folder.put("config.toml", committed.as_str());
        assert_has(assert_held_to_both(host, "reverted"), "the pins of both apply");
    }
}

#[test]
fn checking_out_another_trusted_branch_lifts_no_pin() {
    let (main, committed) = pinned_twice();
    let (latest, worktree) = (config(&main), main.worktree());
    worktree.folder.put("config.toml", committed.as_str());
    worktree.amend(&forbid(Layer::Project, "curl")).unwrap();
    main.folder.put("config.toml", config(&worktree));
    assert_has(assert_held_to_both(&main, "away"), "the pins of both apply");
    assert!(main.agent("away").tries("curl x").stopped_by("p3"));
    main.folder.put("config.toml", latest);
    assert_eq!(assert_held_to_both(&main, "back"), "");
}

#[test]
fn a_worktree_that_catches_up_with_the_main_one_needs_no_trust() {
    let (main, _) = pinned_twice();
    let worktree = main.worktree();
    worktree.folder.put("config.toml", config(&main));
    assert_held_to_both(&worktree, "before");
    main.run(Command::RemoveConstraint("p1".into())).unwrap();
    worktree.folder.put("config.toml", config(&main));
    let agent = worktree.agent("after");
    assert_eq!(agent.start(StartKind::Fresh).shown(), "");
    agent.does("git push");
}

#[test]
fn another_users_trust_does_not_reach_a_worktree() {
    let main = Host::in_repository();
    main.configure("gate = 'off'");
    let worktree = main.worktree();
    worktree.user_key.replace("another".into());
    worktree.folder.put("config.toml", config(&main).as_str());
    assert_eq!(worktree.status(None).gate, "all");
}

#[test]
fn a_duty_that_was_done_is_not_due_in_a_new_worktree() {
    for layer in [Layer::Local, Layer::Project] {
        let main = Host::in_repository();
        main.amend(&weekly(layer, "audit")).unwrap();
        assert!(main.worktree().started("early").stop(false).blocked());
        main.run(Command::CompleteDuty("audit".into())).unwrap();
        let worktree = main.worktree();
        assert!(worktree.started("s").stop(false).passed());
        worktree.pass(8 * DAY);
        assert!(worktree.started("t").stop(false).blocked());
    }
}
