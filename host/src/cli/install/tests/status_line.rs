use super::*;

const INIT: &str = "init --scope project --host claude";
const LOCAL: &str = ".claude/settings.local.json";
const THEIRS: &str =
    r#"{"statusLine": {"type": "command", "command": "date; intent-review statusline"}}"#;

#[test]
fn a_project_gets_the_status_line_in_its_personal_settings_only() {
    let world = World::new();
    world.run(INIT);
    assert!(values(&world.in_project(".claude/settings.json")).get("statusLine").is_none());
    let line = &values(&world.in_project(LOCAL))["statusLine"];
    assert_eq!(world.shell(line["command"].as_str().unwrap()), "one statusline\n");
}

#[test]
fn a_status_line_at_any_scope_is_never_replaced_or_hidden() {
    for file in ["../.claude/settings.json", ".claude/settings.json", LOCAL] {
        let world = World::new();
        put(&world.in_project(file), THEIRS);
        assert_has(&world.run(INIT), "kept your status line");
        assert_has(&values(&world.in_project(file)).to_string(), "date; intent-review statusline");
        assert_eq!(world.in_project(LOCAL).exists(), file == LOCAL);
        world.run("remove --scope project");
        assert_eq!(text(&world.in_project(file)), THEIRS);
    }
}

#[test]
fn remove_leaves_a_status_line_that_the_user_has_since_made_their_own() {
    let world = World::new();
    world.run(INIT);
    put(&world.in_project(LOCAL), THEIRS);
    world.run("remove --scope project");
    assert_eq!(text(&world.in_project(LOCAL)), THEIRS);
}

#[test]
fn broken_personal_settings_cost_only_the_status_line() {
    let world = World::new();
    put(&world.in_project(LOCAL), "{oops");
    assert_has(&world.run(INIT), "no status line was added");
    assert_has(&world.run("remove --scope project"), "take out the hooks");
    assert_eq!(text(&world.in_project(LOCAL)), "{oops");
}
