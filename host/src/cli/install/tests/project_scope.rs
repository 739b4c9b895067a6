use super::*;

const FILES: [(&str, &str); 3] = [
    ("claude", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
];
const INIT: &str = "init --scope project --host claude";
const REMOVE: &str = "remove --scope project --host claude";
const SETTINGS: &str = ".claude/settings.json";
const SKILL: &str = ".claude/skills/intent-review/SKILL.md";
const THEIRS: &str = r#"{
  // ours, do not touch
  "model": "큰 모델", // for now
  "hooks": {
    "SessionStart": [
      {
        "hooks": [{ "type": "command", "command": "./greet.sh" }]
      }
    ] /* more later */
  }
}
"#;

/// One file in the ways that people save it.
fn layouts() -> Vec<String> {
    let tabs = THEIRS.replace("  ", "\t");
    [THEIRS, &format!("\u{feff}{THEIRS}"), &THEIRS.replace('\n', "\r\n"), &tabs, THEIRS.trim_end()]
        .map(Into::into)
        .into()
}

#[test]
fn init_then_remove_gives_back_the_same_bytes() {
    let odd = [
        "",
        "\n",
        "{}",
        "{ }\n",
        "{\n}",
        "// nothing\n",
        r#"{"a":1}"#,
        r#"{"hooks":{"SessionStart":[]}}"#,
    ];
    for (host, file) in FILES {
        for original in layouts().into_iter().chain(odd.map(Into::into)) {
            let world = World::new();
            put(&world.in_project(file), &original);
            let before = tree(&world.machine.cwd);
            world.run(&format!("init --scope project --host {host}"));
            assert_has(
                &values(&world.in_project(file))["hooks"]["SessionEnd"].to_string(),
                "--scope project",
            );
            world.run(&format!("remove --scope project --host {host}"));
            assert_eq!(tree(&world.machine.cwd), before);
        }
    }
}

#[test]
fn remove_deletes_the_files_and_folders_that_init_made_and_no_others() {
    let world = World::new();
    fs::create_dir(world.in_project(".codex")).unwrap();
    put(&world.in_project(".intent-review/config.toml"), "gate = \"all\"\n");
    let before = tree(&world.machine.cwd);
    world.run("init --scope project --host claude --host codex --host gemini");
    assert_eq!(text(&world.in_project(SKILL)), crate::install::plugin::SKILL);
    world.run("remove --scope project");
    assert_eq!(tree(&world.machine.cwd), before);
}

#[test]
fn init_follows_the_line_endings_and_indentation_of_the_file() {
    let world = World::new();
    put(
        &world.in_project(SETTINGS),
        format!("\u{feff}{}", THEIRS.replace("  ", "\t").replace('\n', "\r\n")),
    );
    world.run(INIT);
    let edited = text(&world.in_project(SETTINGS));
    assert!(
        edited.starts_with('\u{feff}')
            && !edited.replace("\r\n", "").contains('\n')
            && !edited.contains("\n ")
    );
}

#[test]
fn a_second_init_changes_nothing_even_on_a_teammates_machine() {
    let world = World::new();
    world.run(INIT);
    let compact = values(&world.in_project(SETTINGS)).to_string();
    put(&world.in_project(SETTINGS), &compact);
    fs::remove_dir_all(&world.machine.data).unwrap();
    world.run(INIT);
    assert_eq!(text(&world.in_project(SETTINGS)), compact);
}

#[test]
fn remove_without_a_receipt_still_keeps_layout_and_comments() {
    for original in layouts() {
        let world = World::new();
        put(&world.in_project(SETTINGS), &original);
        world.run(INIT);
        fs::remove_dir_all(&world.machine.data).unwrap();
        world.run(REMOVE);
        assert_eq!(text(&world.in_project(SETTINGS)), original);
    }
}

#[test]
fn remove_keeps_hooks_the_user_added_later() {
    let world = World::new();
    world.run(INIT);
    let mut settings = values(&world.in_project(SETTINGS));
    let theirs = serde_json::json!({ "type": "command", "command": "intent-review status >> log" });
    let group = serde_json::json!({ "matcher": "Bash", "hooks": [theirs] });
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    settings["hooks"]["PreToolUse"].as_array_mut().unwrap().push(group.clone());
    put(&world.in_project(SETTINGS), format!("{settings:#}"));
    world.run(REMOVE);
    let left =
        serde_json::json!({ "hooks": { "PreToolUse": [group], "Stop": [{ "hooks": [theirs] }] } });
    assert_eq!(values(&world.in_project(SETTINGS)), left);
}

#[test]
fn init_repairs_entries_that_are_out_of_date_without_doubling_them() {
    let world = World::new();
    world.run(INIT);
    let current = text(&world.in_project(SETTINGS));
    put(&world.in_project(SETTINGS), current.replace("PostToolBatch", "Notification"));
    world.run(INIT);
    assert_eq!(text(&world.in_project(SETTINGS)), current);
    world.run(REMOVE);
    assert_eq!(tree(&world.machine.cwd).len(), 0);
}

#[test]
fn a_symlinked_file_stays_a_symlink_and_keeps_its_permissions() {
    let world = World::new();
    let real = world.in_home("dotfiles/claude.json");
    put(&real, THEIRS);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(world.in_project(".claude")).unwrap();
    symlink(&real, world.in_project(SETTINGS)).unwrap();
    world.run(INIT);
    assert_has(&text(&real), "hook --host claude");
    world.run(REMOVE);
    assert!(world.in_project(SETTINGS).is_symlink());
    assert_eq!(
        (text(&real).as_str(), real.metadata().unwrap().permissions().mode() & 0o777),
        (THEIRS, 0o640)
    );
}

#[test]
fn a_file_that_cannot_be_used_is_left_alone_and_the_cause_is_named() {
    let cases: [(&[u8], &str); 7] = [
        (b"{\n  \"a\": 1\n  \"b\": 2\n}", "line 2, column 9"),
        (b"{\"hooks\": {", "line 1, column 11"),
        (b"[]", "does not hold a JSON object"),
        (br#"{"hooks": []}"#, "\"hooks\" is not an object"),
        (br#"{"hooks": {"Stop": {}}}"#, "\"hooks.Stop\" is not an array"),
        (br#"{"hooks": {}, "hooks": {}}"#, "appears 2 times"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
    ];
    for (bytes, cause) in cases {
        let world = World::new();
        put(&world.in_project(SETTINGS), bytes);
        let before = tree(&world.machine.home);
        let error = world.refuses(INIT);
        assert_has(&error, cause);
        assert_has(&error, SETTINGS);
        assert_eq!(tree(&world.machine.home), before);
    }
}

#[test]
fn a_read_only_file_or_a_dangling_symlink_is_refused() {
    let world = World::new();
    put(&world.in_project(SETTINGS), "{}");
    fs::set_permissions(world.in_project(SETTINGS), fs::Permissions::from_mode(0o444)).unwrap();
    assert_has(&world.refuses(INIT), "read-only");
    fs::remove_file(world.in_project(SETTINGS)).unwrap();
    symlink("gone", world.in_project(SETTINGS)).unwrap();
    assert_has(&world.refuses(INIT), "leads nowhere");
}

#[test]
fn init_says_when_the_harness_itself_cannot_read_the_file() {
    for (host, file, original, objection) in [
        ("claude", SETTINGS, THEIRS, true),
        ("claude", SETTINGS, "\u{feff}{}", false),
        ("codex", ".codex/hooks.json", "\u{feff}{}", true),
        ("gemini", ".gemini/settings.json", THEIRS, false),
    ] {
        let world = World::new();
        put(&world.in_project(file), original);
        let said = world.run(&format!("init --scope project --host {host}"));
        assert_eq!(said.contains("No hook will run"), objection, "{said}");
        assert_eq!(said.contains("Installed."), !objection, "{said}");
    }
}

#[test]
fn a_skill_that_the_user_changed_is_neither_replaced_nor_removed() {
    let world = World::new();
    world.run(INIT);
    put(&world.in_project(SKILL), "mine");
    assert_has(&world.run(INIT), "differs from ours");
    world.run(REMOVE);
    assert_eq!(text(&world.in_project(SKILL)), "mine");
}

#[test]
fn a_whole_file_that_an_earlier_version_wrote_is_replaced() {
    use crate::install::edit::{Edit, WholeFile};
    let world = World::new();
    let setup = crate::install::setup::Setup::new(&world.machine, &world, false, None);
    Edit::plan(&world.machine, world.in_project(SKILL), &WholeFile { text: "old", released: &[] })
        .unwrap()
        .add(&setup, "it")
        .unwrap();
    world.run(INIT);
    assert_eq!(text(&world.in_project(SKILL)), crate::install::plugin::SKILL);
}

#[test]
fn a_dry_run_shows_the_steps_and_changes_nothing() {
    let world = World::new();
    let before = tree(&world.machine.home);
    assert_has(
        &world.run(&format!("{INIT} --host gemini --gemini-policy yes --dry-run")),
        "would add the hooks",
    );
    assert_eq!(tree(&world.machine.home), before);
    world.run(INIT);
    let before = tree(&world.machine.home);
    assert_has(&world.run(&format!("{REMOVE} --dry-run")), "would take out the hooks");
    assert_eq!(tree(&world.machine.home), before);
}

#[test]
fn no_hook_is_registered_until_the_component_has_compiled() {
    let world = World::new();
    world.build("echo \"$*: disk full\" >&2; exit 1");
    assert_has(&world.refuses(INIT), "component compile: disk full");
    assert_eq!(tree(&world.machine.cwd).len(), 0);
    assert!(!crate::install::program::current(&world.machine).exists());
}

#[test]
fn the_gemini_policy_is_added_only_with_consent() {
    for (flag, answer, added) in [
        ("", None, false),
        ("", Some(false), false),
        ("", Some(true), true),
        (" --gemini-policy no", Some(true), false),
        (" --gemini-policy yes", None, true),
    ] {
        let world = World { answer, ..World::new() };
        let said = world.run(&format!("init --scope project --host gemini{flag}"));
        assert_eq!(world.in_home(".gemini/policies/intent-review.toml").exists(), added);
        assert_eq!(said.contains("policy was not added"), !added, "{said}");
        assert_eq!(said.contains("Add it?"), flag.is_empty() && answer.is_some(), "{said}");
    }
}

#[test]
fn the_gemini_policy_goes_with_the_last_project_that_needs_it() {
    let mut world = World::new();
    let projects = [world.in_home("a"), world.in_home("b")];
    for project in &projects {
        fs::create_dir(project).unwrap();
        world.machine.cwd = project.clone();
        world.run("init --scope project --host gemini --gemini-policy yes");
    }
    for (project, stays) in projects.into_iter().zip([true, false]) {
        world.machine.cwd = project;
        world.run("remove --scope project");
        assert_eq!(world.in_home(".gemini").exists(), stays);
    }
}

#[test]
fn a_trailing_comma_which_no_harness_accepts_is_refused_with_its_place() {
    let world = World::new();
    put(&world.in_project(SETTINGS), r#"{"a":1,}"#);
    assert_has(&world.refuses(INIT), "line 1");
    assert_eq!(text(&world.in_project(SETTINGS)), r#"{"a":1,}"#);
}

#[test]
fn no_status_line_is_added_to_a_file_that_no_harness_can_read() {
    let world = World::new();
    let personal = world.in_project(".claude/settings.local.json");
    put(&personal, r#"{"a":1,}"#);
    assert_has(&world.run(INIT), "no status line was added");
    assert_eq!(text(&personal), r#"{"a":1,}"#);
}
