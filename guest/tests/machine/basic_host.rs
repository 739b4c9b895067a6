//! Changes to protected files, with a host that answers only the questions of the first release.
//! The tests of the whole program cover a host that takes snapshots.

use crate::support::*;

const FILE: &str = "data/orders.csv";

fn protecting<'a>(host: &'a Host, pattern: &str) -> Agent<'a> {
    host.write(FILE, "original");
    let agent = host.started("s");
    agent.bind("keep the original", json!({"kind": "protect-path", "paths": [pattern]}));
    agent
}

fn script_writes(agent: &Agent, path: &str, text: &str) -> Reply {
    assert!(agent.tries("python clean.py").passed());
    agent.host.write(path, text);
    agent.ended("python clean.py", false)
}

fn restore(host: &Host) -> Option<String> {
    host.run(Command::Restore(format!("{ROOT}/{FILE}"))).unwrap();
    host.file(FILE)
}

#[test]
fn a_scripts_change_is_reported_once_and_can_be_undone() {
    for pattern in [FILE, "data/", "*.csv"] {
        let host = Host::new();
        let agent = protecting(&host, pattern);
        let report = script_writes(&agent, FILE, "ruined");
        assert_has(report.shown(), "intent-review restore --all");
        assert_has(report.heard(), "data/orders.csv was changed");
        assert!(agent.stop(false).blocked() && agent.stop(true).passed());
        script_writes(&agent, FILE, "ruined again");
        assert_eq!(restore(&host).unwrap(), "original");
        assert_eq!(host.file("data/orders.csv.changed").unwrap(), "ruined again");
        assert_eq!(script_writes(&agent, "out.txt", "x").shown(), "");
    }
}

#[test]
fn the_users_edit_between_calls_becomes_the_version_to_keep() {
    let host = Host::new();
    let agent = protecting(&host, FILE);
    host.write(FILE, "the user's");
    assert_eq!(script_writes(&agent, "out.txt", "x").shown(), "");
    host.write(FILE, "the user's second");
    assert!(agent.stop(false).passed());
    script_writes(&agent, FILE, "ruined");
    assert_eq!(restore(&host).unwrap(), "the user's second");
}

#[test]
fn a_change_seen_by_a_parallel_call_is_not_taken_for_the_users() {
    let host = Host::new();
    let agent = protecting(&host, FILE);
    agent.tries("python clean.py");
    host.files.borrow_mut().remove(FILE);
    assert_has(agent.tries("make").shown(), "was deleted");
    assert_eq!(restore(&host).unwrap(), "original");
}

#[test]
fn a_background_job_is_caught_at_stop() {
    let host = Host::new();
    let agent = protecting(&host, FILE);
    agent.tries("python clean.py &");
    agent.ended("python clean.py &", true);
    agent.send(EventKind::CallsDone(Vec::new()));
    host.write(FILE, "ruined");
    let stop = agent.stop(false);
    assert!(stop.blocked() && agent.stop(true).passed());
    assert_has(stop.heard(), "was changed");
    host.write(FILE, "ruined further");
    agent.tries("make");
    assert_eq!(restore(&host).unwrap(), "original", "a later write must not cost the original");
}

#[test]
fn a_command_that_is_moved_to_the_background_is_caught_at_stop() {
    let host = Host::new();
    let agent = protecting(&host, FILE);
    let cleaning = |background| {
        let action = Action::Shell(ShellCommand { command: "python clean.py".into(), background });
        Call { id: Some("call-1".into()), ..call("Bash", action) }
    };
    agent.send(EventKind::BeforeCall(cleaning(false)));
    agent.send(EventKind::AfterCall(CallResult { call: cleaning(true), succeeded: Some(true) }));
    agent.send(EventKind::CallsDone(Vec::new()));
    host.write(FILE, "ruined");
    assert_has(agent.stop(false).heard(), "was changed");
    assert_eq!(restore(&host).unwrap(), "original");
}

#[test]
fn a_new_file_in_a_protected_folder_is_reported() {
    let host = Host::new();
    assert_has(
        script_writes(&protecting(&host, "data/"), "data/new.csv", "x").shown(),
        "data/new.csv was created",
    );
}

#[test]
fn an_approved_write_is_not_reported() {
    let host = Host::new();
    let agent = protecting(&host, FILE);
    let command = "echo x >> data/orders.csv";
    agent.tries(command);
    host.run(Command::Approve(None)).unwrap();
    assert!(agent.tries(command).passed());
    host.write(FILE, "original x");
    assert_eq!(agent.ended(command, true).shown(), "");
}

#[test]
fn an_approved_write_excuses_only_that_file_even_if_its_name_looks_like_a_pattern() {
    for approved in ["app/[id]/page.tsx", "app/what?.md", "app/*.md"] {
        let host = Host::new();
        for path in [approved, "app/i/page.tsx", "app/whats.md"] {
            host.write(path, "original");
        }
        let agent = protecting(&host, "app/");
        let command = format!("python fix.py > '{approved}'");
        assert!(agent.tries(&command).stopped_by("c1"));
        host.run(Command::Approve(None)).unwrap();
        assert!(agent.tries(&command).passed());
        for path in [approved, "app/i/page.tsx", "app/whats.md"] {
            host.write(path, "changed");
        }
        agent.ended(&command, true);
        let mut reported = agent.status().changed_files;
        reported.sort();
        assert_eq!(reported, ["app/i/page.tsx", "app/whats.md"], "{approved}");
    }
}

#[test]
fn the_user_is_told_when_no_copy_can_be_kept() {
    let host = Host::new();
    host.write(FILE, "huge");
    host.answer("KeepCopy", Fact::Failed("it is larger than 64 MiB".into()));
    let agent = host.started("s");
    assert_has(
        agent.bind("keep it", json!({"kind": "protect-path", "paths": [FILE]})).shown(),
        "larger than 64 MiB",
    );
    assert_has(script_writes(&agent, FILE, "ruined").shown(), "there is no copy");
}

#[test]
fn a_name_near_the_root_is_found_in_a_project_too_large_to_search() {
    let host = Host::new();
    (0..20_000).for_each(|n| host.write(&format!("assets/images/{n}.png"), ""));
    let agent = protecting(&host, "orders.csv");
    assert_has(script_writes(&agent, FILE, "ruined").shown(), "was changed");
}
