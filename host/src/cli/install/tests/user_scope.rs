//! Failures and refusals, with scripts in place of the harnesses' plugin commands.

use super::*;

const LOGS: &str = r#"echo "$*" >> "$HOME/log""#;

fn hook_program(world: &World) -> PathBuf {
    let hooks = values(&world.machine.data.join("plugins/claude/hooks/hooks.json"));
    hooks["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap().into()
}

#[test]
fn a_missing_harness_is_named_and_nothing_is_written() {
    let world = World::new();
    assert_has(&world.refuses("init"), "no harness was found");
    for host in ["claude", "codex", "gemini"] {
        assert_has(
            &world.refuses(&format!("init --host {host}")),
            &format!("cannot run {host}\ncause: it is not on PATH"),
        );
    }
    assert!(!world.machine.data.exists());
}

#[test]
fn a_failed_step_gives_its_cause_spares_the_other_harnesses_and_can_be_run_again() {
    let world = World::new();
    world.harness("claude", "echo 'settings are locked' >&2; exit 3");
    world.harness("gemini", LOGS);
    let error = world.refuses("init");
    assert_has(&error, "`claude plugin marketplace add");
    assert_has(&error, "settings are locked");
    assert_has(&text(&world.in_home("log")), "extensions link");
    world.harness("claude", LOGS);
    world.run("init");
    assert_has(&text(&world.in_home("log")), "plugin install intent-review@intent-review");
}

#[test]
fn a_dry_run_runs_no_plugin_command() {
    let world = World::new();
    world.harness("claude", LOGS);
    world.harness("gemini", LOGS);
    let before = tree(&world.machine.home);
    assert_has(&world.run("init --dry-run"), "would run claude plugin install");
    assert_eq!(tree(&world.machine.home), before);
}

#[test]
fn an_update_keeps_the_version_that_live_sessions_run() {
    let world = World::new();
    world.harness("claude", LOGS);
    world.run("init");
    let old = hook_program(&world);
    world.harness("claude", r#"echo '[{"id": "intent-review@intent-review", "scope": "user"}]'"#);
    world.build("echo two");
    world.run("update");
    assert_has(&text(&old), "echo one");
    assert_has(&text(&hook_program(&world)), "echo two");
    assert_eq!(
        fs::read_link(crate::install::program::current(&world.machine)).unwrap(),
        hook_program(&world)
    );
}

#[test]
fn init_repairs_a_damaged_copy() {
    let world = World::new();
    world.harness("claude", LOGS);
    world.run("init");
    put(&hook_program(&world), "#!/bi");
    world.run("init");
    assert_has(&text(&hook_program(&world)), "echo one");
}

#[test]
fn update_refuses_an_agents_shell_a_project_and_a_harness_that_was_never_set_up() {
    for variable in ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_CLI"] {
        let mut world = World::new();
        world.machine.vars.insert(variable.into(), "1".into());
        assert_has(&world.refuses("update"), &format!("{variable} is set"));
        assert!(!world.machine.data.exists());
    }
    assert_has(&World::new().refuses("update --scope project"), "is for user scope");
    assert_has(&World::new().refuses("update --host codex"), "init --host codex");
}

#[test]
fn the_user_is_told_how_to_type_the_command_unless_they_can() {
    let world = World::new();
    let said = world.run("init --scope project --host claude");
    let export = &said[said.find("export PATH=").unwrap()..];
    assert_eq!(world.shell(&format!("{export}intent-review status")), "one status\n");
    world.harness("intent-review", "");
    assert!(!world.run("init --scope project --host claude").contains("PATH"));
}
