use super::*;
use crate::cli::install::doctor::{Duty, State, StateProblem, examine, render};
use std::time::{Duration, SystemTime};

const INIT: &str = "init --scope project --host claude";
const HOUR: Duration = Duration::from_secs(3600);

fn report(world: &World, state: Option<&State>) -> String {
    let _alone = alone();
    let findings = examine(&world.machine, state, SystemTime::now());
    assert!(
        findings
            .iter()
            .all(|it| it.fix.is_some() != (it.level == crate::install::finding::Level::Ok))
    );
    render(&findings)
}

fn installed() -> World {
    let world = World::new();
    world.harness("claude", "echo '[]'");
    world.run(INIT);
    assert!(!report(&world, None).contains("PROBLEM"));
    world
}

#[test]
fn having_no_hooks_anywhere_is_a_problem() {
    assert_has(&report(&World::new(), None), "PROBLEM  installed: no harness has our hooks");
}

#[test]
fn each_event_shows_when_it_last_fired() {
    let world = installed();
    assert_has(&report(&world, None), "warning  claude firing: no hook has fired yet");
    let seen = |event: &str, time| {
        let file = world.machine.data.join(format!("seen/claude.{event}"));
        put(&file, "");
        fs::File::open(file).unwrap().set_modified(time).unwrap();
    };
    seen("Stop", SystemTime::now() - 3 * HOUR);
    assert_has(&report(&world, None), "warning  claude firing: no hook has fired since");
    seen("PreToolUse", SystemTime::now() + HOUR);
    for line in
        ["ok       claude firing", "PreToolUse: 0 s ago", "Stop: 3 h ago", "SessionEnd: never"]
    {
        assert_has(&report(&world, None), line);
    }
}

#[test]
fn a_project_is_found_from_a_folder_inside_it() {
    let mut world = installed();
    world.machine.cwd.push("src");
    fs::create_dir(&world.machine.cwd).unwrap();
    assert_has(&report(&world, None), "ok       claude project");
}

#[test]
fn settings_that_keep_the_hooks_from_running_are_problems() {
    for (from, to, finding) in [
        ("PreToolUse", "Notification", "incomplete or out of date"),
        ("{", "{ // mine", "claude cannot read"),
        ("{", "{ oops", "line 1"),
        ("{", r#"{ "disableAllHooks": true,"#, "all hooks are switched off"),
        (
            r#""Stop": ["#,
            r#""Stop": [{"hooks": [{"command": "python3 review_gate.py"}]},"#,
            "Intent Loop",
        ),
    ] {
        let world = installed();
        let file = world.in_project(".claude/settings.json");
        put(&file, text(&file).replacen(from, to, 1));
        let report = report(&world, None);
        assert!(
            report.lines().any(|line| line.starts_with("PROBLEM") && line.contains(finding)),
            "{report}"
        );
    }
}

#[test]
fn a_missing_copy_is_a_problem_and_its_fix_works() {
    let world = installed();
    fs::remove_dir_all(world.machine.data.join("versions")).unwrap();
    assert_has(
        &report(&world, None),
        "so the hooks do nothing\n           fix: run `intent-review update`",
    );
    world.run("update");
    assert_has(&report(&world, None), "ok       program");
    world.build("echo two");
    assert_has(&report(&world, None), "warning  program: hooks run another build");
}

#[test]
fn our_status_line_hiding_a_later_one_of_the_users_is_noticed() {
    let world = installed();
    put(
        &world.in_home(".claude/settings.json"),
        r#"{"statusLine": {"type": "command", "command": "date"}}"#,
    );
    assert_has(&report(&world, None), "our status line hides yours");
}

#[test]
fn state_problems_and_duties_are_reported_with_their_history() {
    let duty = |name: &str, overdue, unfinished| Duty {
        name: name.into(),
        last_fired: (unfinished > 0).then(|| SystemTime::now() - 5 * HOUR),
        last_completed: Some(SystemTime::now() - 240 * HOUR),
        overdue,
        unfinished,
    };
    let state = State {
        problems: vec![StateProblem {
            cause: "config.toml is not trusted".into(),
            hint: "trust it".into(),
        }],
        duties: vec![duty("tidy", false, 0), duty("audit", true, 1), duty("notes", true, 3)],
    };
    let report = report(&installed(), Some(&state));
    assert_has(&report, "PROBLEM  state: config.toml is not trusted\n           fix: trust it");
    assert_has(
        &report,
        "ok       duty: tidy is not due (last fired: never, last completed: 10 days ago)",
    );
    assert_has(&report, "warning  duty: audit is overdue (last fired: 5 h ago");
    assert_has(&report, "PROBLEM  duty: notes has fired 3 times without being completed");
}

/// A home in which `init` has run, with a Claude Code that lists our plugin.
fn with_plugin() -> World {
    let world = World::new();
    let plugin = r#"{"id": "intent-review@intent-review", "scope": "user", "enabled": true}"#;
    world.harness("claude", &format!("echo '[{plugin}]'"));
    world.run("init");
    world
}

#[test]
fn our_status_line_in_the_home_folder_is_not_taken_for_a_projects_hooks() {
    let mut world = with_plugin();
    let report = report(&world, None);
    assert!(!report.contains("PROBLEM") && !report.contains("claude project"), "{report}");

    // In the home folder, both scopes edit one file, and each takes out only its own part.
    world.machine.cwd = world.machine.home.clone();
    let has = |key| values(&world.in_home(".claude/settings.json")).get(key).is_some();
    assert_has(&world.run("remove --scope project"), "Nothing is installed");
    world.run(INIT);
    world.run("remove");
    assert_eq!((has("hooks"), has("statusLine")), (true, false));
    world.run("init");
    world.run("remove --scope project");
    assert_eq!((has("hooks"), has("statusLine")), (false, true));
}

#[test]
fn managed_settings_are_a_problem_where_they_stop_our_hooks() {
    const ONLY: &str = r#""allowManagedHooksOnly": true"#;
    const ENABLED: &str = r#""enabledPlugins": {"intent-review@intent-review": true}"#;
    let folder = match crate::sys::IS_MAC {
        true => "/Library/Application Support/ClaudeCode",
        false => "/etc/claude-code",
    };
    // The main file, a file that is merged over it, and whether a plugin and a project are stopped.
    for (main, over, stopped) in [
        (ONLY, "", [true, true]),
        ("", ONLY, [true, true]),
        (ONLY, r#""allowManagedHooksOnly": false"#, [false, false]),
        (ONLY, ENABLED, [false, true]),
        (r#""disableAllHooks": true"#, ENABLED, [true, true]),
        (r#""strictPluginOnlyCustomization": ["hooks"]"#, "", [false, true]),
        (r#""strictPluginOnlyCustomization": ["mcp"]"#, "", [false, false]),
    ] {
        let found = [with_plugin(), installed()].map(|world| {
            let folder = world.machine.system_file(folder);
            put(&folder.join("managed-settings.json"), format!("{{{main}}}"));
            put(&folder.join("managed-settings.d/10-team.json"), format!("{{{over}}}"));
            report(&world, None).contains("PROBLEM  claude trust")
        });
        assert_eq!(found, stopped, "{main} {over}");
    }
    let world = with_plugin();
    put(&world.in_home(".claude/remote-settings.json"), format!("{{{ONLY}}}"));
    assert_has(&report(&world, None), "\"allowManagedHooksOnly\" is set in");
    put(&world.in_home(".claude/remote-settings.json"), "{}");
    put(&world.in_project(".claude/settings.json"), format!("{{{ONLY}}}"));
    assert!(!report(&world, None).contains("PROBLEM"), "only managed settings can set it");
}

#[test]
fn a_variable_that_switches_the_hooks_off_is_named() {
    for variable in ["INTENT_REVIEW_OFF", "CLAUDE_CODE_SAFE_MODE"] {
        let mut world = installed();
        world.machine.vars.insert(variable.into(), "1".into());
        assert_has(&report(&world, None), &format!("fix: unset {variable}"));
    }
}

#[test]
fn a_plugin_that_an_administrator_has_enabled_is_still_ours() {
    let world = with_plugin();
    let plugin = r#"{"id": "intent-review@intent-review", "scope": "managed", "enabled": true}"#;
    world.harness("claude", &format!("echo '[{plugin}]'"));
    assert_has(&report(&world, None), "ok       claude plugin");
    assert_has(&world.run("update"), "--scope managed");
}
