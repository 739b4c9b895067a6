//! The commands in a project's settings, run by a real shell.

use super::*;

/// Each harness's commands for SessionStart and SessionEnd.
fn commands(world: &World) -> [(&'static str, String, String); 3] {
    [("claude", "settings.json"), ("codex", "hooks.json"), ("gemini", "settings.json")].map(
        |(host, file)| {
            world.run(&format!("init --scope project --host {host}"));
            let hooks = &values(&world.in_project(&format!(".{host}/{file}")))["hooks"];
            let command =
                |event: &str| hooks[event][0]["hooks"][0]["command"].as_str().unwrap().to_owned();
            (host, command("SessionStart"), command("SessionEnd"))
        },
    )
}

#[test]
fn hooks_run_the_copy_after_the_original_is_gone() {
    let world = World::new();
    let commands = commands(&world);
    fs::remove_file(&world.machine.program).unwrap();
    for (host, start, _) in commands {
        assert_eq!(world.shell(&start), format!("one hook --host {host} --scope project\n"));
    }
}

#[test]
fn a_teammate_without_the_program_is_told_once_and_never_blocked() {
    let teammate = World::new();
    for (host, start, end) in commands(&World::new()) {
        let reply: serde_json::Value = serde_json::from_str(&teammate.shell(&start)).unwrap();
        assert_has(
            reply["systemMessage"].as_str().unwrap(),
            &format!("intent-review init --host {host} --scope project"),
        );
        assert_eq!(teammate.shell(&end), "");
    }
}

#[test]
fn a_committed_hook_finds_each_teammates_own_data_directory() {
    let [(_, command, _), ..] = commands(&World::new());
    for (variable, below) in
        [("INTENT_REVIEW_HOME", "딴 곳"), ("XDG_DATA_HOME", "딴 곳/intent-review")]
    {
        let mut teammate = World::new();
        teammate.machine.vars.insert("INTENT_REVIEW_HOME".into(), "".into());
        teammate.machine.vars.insert(variable.into(), teammate.in_home("딴 곳").into());
        teammate.machine.data = teammate.in_home(below);
        teammate.build("echo theirs");
        teammate.run("update");
        assert_eq!(teammate.shell(&command), "theirs\n");
    }
}
