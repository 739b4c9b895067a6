//! Copilot CLI, which has a file of hooks at both scopes and denies every call when a hook fails.

use super::{World, assert_has, put, text, tree, values};
use std::fs;

const USER: &str = ".copilot/hooks/intent-review.json";
const PROJECT: &str = ".github/hooks/intent-review.json";

fn command(world: &World, event: &str) -> String {
    values(&world.in_home(USER))["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap().into()
}

#[test]
fn remove_gives_back_both_folders_as_they_were() {
    let world = World::new();
    put(&world.in_home(".copilot/settings.json"), "{}");
    put(&world.in_project(".github/workflows/ci.yml"), "");
    let folders = || (tree(&world.in_home(".copilot")), tree(&world.machine.cwd));
    let before = folders();
    for scope in ["user", "project"] {
        world.run(&format!("init --host copilot --scope {scope}"));
    }
    assert_eq!(values(&world.in_home(USER))["version"], 1);
    assert!(world.in_project(".github/skills/intent-review/SKILL.md").exists());
    assert!(!text(&world.in_project(PROJECT)).contains("내 집"), "the file can be committed");
    for scope in ["user", "project"] {
        world.run(&format!("remove --host copilot --scope {scope}"));
    }
    assert_eq!(folders(), before);
}

#[test]
fn a_projects_hooks_go_to_the_top_of_its_repository_and_a_teammate_can_remove_them() {
    let mut world = World::new();
    let top = world.machine.cwd.clone();
    put(&top.join(".git/HEAD"), "");
    put(&top.join("sub/a.txt"), "");
    world.machine.cwd = top.join("sub");
    world.run("init --host copilot --scope project");
    assert!(top.join(PROJECT).exists());

    fs::remove_dir_all(world.machine.data.join("receipts")).unwrap();
    world.run("remove --host copilot --scope project");
    assert!(!top.join(PROJECT).exists());
}

#[test]
fn a_hook_succeeds_whether_the_program_answers_fails_or_is_gone() {
    let world = World::new();
    world.run("init --host copilot");
    let (start, call) = (command(&world, "SessionStart"), command(&world, "PreToolUse"));
    assert_eq!(world.shell(&call), "one hook --host copilot\n");

    world.build("[ \"$1\" != hook ]");
    world.run("update");
    assert_eq!(command(&world, "PreToolUse"), call, "a running session gets the new build");
    let progress = |line: String| serde_json::from_str::<serde_json::Value>(&line).unwrap();
    assert_has(progress(world.shell(&call))["message"].as_str().unwrap(), "was not checked");

    fs::remove_dir_all(&world.machine.data).unwrap();
    assert_eq!(world.shell(&call), "");
    assert_has(progress(world.shell(&start))["message"].as_str().unwrap(), "init --host copilot");
}

#[test]
fn copilot_home_moves_the_users_folder() {
    let mut world = World::new();
    let moved = world.in_home("elsewhere");
    world.machine.vars.insert("COPILOT_HOME".into(), moved.clone().into());
    world.run("init --host copilot");
    assert!(moved.join("hooks/intent-review.json").exists());
    assert!(!world.in_home(".copilot").exists());
}
