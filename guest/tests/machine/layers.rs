//! The local and global layers, and what a user is shown of all the layers.

use crate::adopting::adopted;
use crate::support::*;
use intent_review_guest::wit::constraints::{Layer, Progress, Request};
use intent_review_tree::Held;

pub fn forbid(layer: Layer, command: &str) -> Request {
    let text = format!("Never {command}");
    let Command::AddConstraint(new) = by_user(&text, &[command_rule(command, "deny")], false)
    else {
        unreachable!()
    };
    Request::Add((layer, new))
}

pub fn weekly(layer: Layer, name: &str) -> Request {
    let (name, prompt, every) = (name.into(), format!("Do {name}"), "7d".into());
    Request::AddDuty((
        layer,
        NewDuty { name, prompt, every, retry: None, last_run: None, headless: false },
    ))
}

fn origins(host: &Host) -> Vec<String> {
    let Progress::Origins(origins) = host.ask(&Request::ShowOrigins) else { panic!("no origins") };
    let all = origins.constraints.into_iter().chain(origins.duties);
    all.map(|it| format!("{} {} {}", it.name, it.layer, it.source.unwrap_or_default())).collect()
}

fn set_global(host: &Host, text: &str) {
    host.outside.shelved.borrow_mut().global = Held::Text(text.into());
}

#[test]
fn each_layer_binds_a_running_session_at_its_next_call_until_it_is_removed() {
    for (layer, id) in [(Layer::Local, "l1"), (Layer::Project, "p1"), (Layer::Global, "g1")] {
        let host = Host::in_repository();
        let worktree = host.worktree();
        let agents = [host.started("s"), worktree.started("t")];
        agents.iter().for_each(|agent| _ = agent.does("git push"));
        host.amend(&forbid(layer, "git push")).unwrap();
        for agent in &agents {
            assert!(agent.tries("git push").stopped_by(id));
            assert!(
                agent
                    .review("ok push", entry("allow", id, "ok push", json!({})))
                    .denied_for("locked")
            );
            agent.review("never mind", json!([]));
        }
        host.edit(id, None, Some(&[command_rule("git commit", "deny")])).unwrap();
        assert!(agents[0].tries("git commit").stopped_by(id));
        host.run(Command::RemoveConstraint(id.into())).unwrap();
        agents[0].does("git commit");
        assert_eq!(host.folder.read("config.toml").is_ok(), id == "p1");
    }
}

#[test]
fn every_rule_and_duty_names_its_layer_and_source() {
    let host = adopted();
    for (layer, name) in [(Layer::Global, "a"), (Layer::Local, "b"), (Layer::Project, "c")] {
        host.amend(&forbid(layer, "rm")).unwrap();
        host.amend(&weekly(layer, name)).unwrap();
    }
    let global = "global ~/.config/intent-review/config.toml";
    let project = "project .intent-review/config.toml";
    let expected = format!(
        "p1 {project}|l1 local |no-push adopted CLAUDE.md|g1 {global}|c {project}|b local |a {global}"
    );
    assert_eq!(origins(&host).join("|"), expected);
    assert_has(host.amend(&weekly(Layer::Local, "a")).unwrap_err(), "already a duty");
    for name in ["a", "b", "c"] {
        host.run(Command::RemoveDuty(name.into())).unwrap();
    }
    assert!(host.status(None).duties.is_empty());
}

#[test]
fn a_session_constraint_is_moved_into_a_layer() {
    for (layer, id) in [(Layer::Local, "l1"), (Layer::Global, "g1")] {
        let host = Host::in_repository();
        let agent = host.started("s");
        agent.bind("Don't push", command_rule("git push", "deny"));
        assert_has(
            host.amend(&Request::Pin((layer, "c1".into()))).unwrap(),
            &format!("added {id}"),
        );
        assert_eq!(agent.constraints(), ["Don't push"]);
        assert!(host.started("later").tries("git push").stopped_by(id));
    }
}

#[test]
fn local_rules_need_no_shelf_but_global_ones_do() {
    let host = Host::new();
    host.amend(&forbid(Layer::Local, "git push")).unwrap();
    assert!(host.started("s").tries("git push").stopped_by("l1"));
    assert_has(host.amend(&forbid(Layer::Global, "rm")).unwrap_err(), "keeps nothing outside");
}

#[test]
fn a_global_rule_leaves_nothing_in_the_project_and_keeps_its_paths() {
    let host = Host::in_repository();
    let rule = json!({"kind": "no-read", "paths": ["/project/secrets"]});
    let Command::AddConstraint(new) = by_user("No secrets", &[rule], false) else { unreachable!() };
    assert_lacks(host.amend(&Request::Add((Layer::Global, new))).unwrap(), "Warning");
    host.amend(&weekly(Layer::Global, "audit")).unwrap();
    assert!(host.folder.contents() == Host::new().folder.contents());
    assert_has(format!("{:?}", host.outside.shelved.borrow().global), "/project/secrets");
}

#[test]
fn an_error_in_the_global_file_leaves_its_last_version_in_force() {
    let host = Host::in_repository();
    host.amend(&forbid(Layer::Global, "git push")).unwrap();
    for (text, cause) in [("[[constraint]\n", "line 1"), ("gate = \"off\"", "only in a project")] {
        set_global(&host, text);
        let agent = host.agent(cause);
        assert_has(agent.start(StartKind::Fresh).shown(), cause);
        assert!(agent.tries("git push").stopped_by("g1"));
        assert_has(host.amend(&forbid(Layer::Global, "rm")).unwrap_err(), cause);
        assert_eq!(host.outside.shelved.borrow().global, Held::Text(text.into()));
    }
}

#[test]
fn two_layers_may_use_the_same_id() {
    let host = Host::in_repository();
    host.amend(&forbid(Layer::Project, "rm")).unwrap();
    set_global(
        &host,
        "[[constraint]]\nid = 'p1'\ntext = 'x'\nrules = [{kind = 'command', commands = ['git push']}]",
    );
    let agent = host.started("s");
    assert!(agent.tries("rm a").stopped_by("p1"));
    assert!(agent.tries("git push").stopped_by("p1.2"));
    host.run(Command::RemoveConstraint("p1.2".into())).unwrap();
    agent.does("git push");
    assert!(agent.tries("rm a").stopped_by("p1"));
}

#[test]
fn a_session_keeps_its_rules_while_the_shelves_cannot_be_read() {
    let host = Host::in_repository();
    host.amend(&forbid(Layer::Global, "git push")).unwrap();
    let agent = host.started("s");
    host.answer(r#"Other(("shelves""#, Fact::Failed("the program is missing".into()));
    let told = agent.say("hello");
    assert_has(told.shown(), "the program is missing");
    agent.submit(&told.review(), json!([]));
    assert!(agent.tries("git push").stopped_by("g1"));
}

#[test]
fn a_write_that_comes_too_late_is_made_again_and_only_once() {
    for (layer, ids) in [(Layer::Local, "l1 l2"), (Layer::Global, "g1 g2")] {
        let host = Host::in_repository();
        let other = host.worktree();
        host.outside
            .rival
            .replace(Some(Box::new(move || _ = other.amend(&forbid(layer, "rm")).unwrap())));
        host.amend(&forbid(layer, "git push")).unwrap();
        let pinned = host.status(None).pinned;
        assert_eq!(pinned.iter().map(|it| it.id.as_str()).collect::<Vec<_>>().join(" "), ids);
        assert_eq!(pinned[1].text, "Never git push");
    }
}

#[test]
fn either_copy_of_the_projects_record_stands_in_for_the_other() {
    let host = Host::in_repository();
    host.amend(&forbid(Layer::Local, "git push")).unwrap();
    for (lost, is_told) in [(Held::Nothing, false), (Held::Text("{".into()), true)] {
        host.outside.shelved.borrow_mut().repository = lost;
        let agent = host.agent(&format!("s{is_told}"));
        assert_eq!(agent.start(StartKind::Fresh).shown().contains("damaged"), is_told);
        assert!(agent.tries("git push").stopped_by("l1"));
        assert!(host.worktree().started("t").tries("git push").stopped_by("l1"));
    }
}

#[test]
fn a_record_of_a_later_format_is_not_written_over() {
    let host = Host::in_repository();
    let newer = Held::Text(r#"{"oldest_reader": 99}"#.into());
    host.outside.shelved.borrow_mut().user = newer.clone();
    host.amend(&forbid(Layer::Global, "git push")).unwrap();
    assert_has(host.agent("s").start(StartKind::Fresh).shown(), "newer version");
    assert_eq!(host.outside.shelved.borrow().user, newer);
}

#[test]
fn a_pin_in_the_home_folder_points_to_global() {
    let host = Host::in_repository();
    host.answer(r#"Other(("home""#, Fact::Text(json!(ROOT).to_string()));
    assert_has(host.amend(&forbid(Layer::Project, "rm")).unwrap_err(), "--global");
    assert!(host.folder.contents() == Host::new().folder.contents());
    assert_lacks(host.amend(&forbid(Layer::Global, "rm")).unwrap(), "home folder");
    assert_has(host.amend(&forbid(Layer::Local, "rm")).unwrap(), "--global");
    assert_has(host.amend(&weekly(Layer::Project, "a")).unwrap(), "--global");
}

#[test]
fn a_resumed_session_shows_what_is_in_force_or_that_nothing_is_stored() {
    let host = adopted();
    let agent = host.started("s");
    agent.review("Be brief", json!([add("c1", "Be brief")]));
    assert_eq!(
        agent.start(StartKind::Resumed).shown(),
        "intent-review: 2 constraints in force:\n  c1: Be brief (this session, reminder only)\n  no-push: Never push (adopted)"
    );
    assert_has(
        host.agent("old").start(StartKind::Resumed).shown(),
        "nothing is stored for this session",
    );
    assert_eq!(Host::new().started("s").start(StartKind::Resumed).shown(), "");
}

#[test]
fn trust_shows_what_would_change_and_holds_to_that_version() {
    let host = Host::in_repository();
    host.amend(&forbid(Layer::Project, "rm")).unwrap();
    host.amend(&weekly(Layer::Project, "audit")).unwrap();
    let text = "gate = 'off'\n[[constraint]]\nid = 'p2'\ntext = 'Be brief'\n";
    host.folder.put("config.toml", text);
    let before = host.folder.contents();
    let Progress::Proposal(proposal) = host.ask(&Request::ProposeTrust) else {
        panic!("no proposal")
    };
    let losses = "unpinned p1: Never rm\nremoved duty audit, every 7d: Do audit";
    let expected = format!(
        "pinned p2: Be brief (reminder only)\n{losses}\nchanged gate from \"all\" to \"off\""
    );
    assert_eq!(proposal.changes.join("\n"), expected);
    assert!(before == host.folder.contents());

    host.folder.put("config.toml", "gate = 'off'");
    assert_has(
        host.amend(&Request::Trust(proposal.version)).unwrap_err(),
        "changed in the meantime",
    );
    host.folder.put("config.toml", text);
    assert_has(host.run(Command::Trust).unwrap(), losses);
}
