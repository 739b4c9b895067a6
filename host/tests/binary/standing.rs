//! Adopted, local and global rules, and trust, with real files and real worktrees.

use crate::rig::{BREAKS, Rig, no_push, stdout};
use serde_json::json;
use std::fs;
use std::path::PathBuf;

fn repository() -> Rig {
    Rig::repository("echo An example. > README.md")
}

fn worktree(rig: &Rig, name: &str) -> PathBuf {
    let path = rig.project.with_file_name(name);
    rig.git(&["worktree", "add", "-b", name, path.to_str().unwrap()]);
    path
}

fn forbid(rig: &Rig, layer: &str, command: &str) -> String {
    let rule = json!({"kind": "command", "commands": [command]}).to_string();
    rig.ok(&["constraint", "add", &format!("Never {command}"), layer, "--rule", &rule])
}

fn adopt(rig: &Rig, file: &str) {
    let entry = json!({"op": "add", "id": "no-push", "text": "Never push", "source_file": file,
        "source_quote": "Never push", "rules": [no_push()]});
    rig.session("adopter").reviews("intent-review adopt", &json!([entry])).tells_user("adopted 1");
}

#[test]
fn a_new_worktree_is_held_to_every_layer_without_a_word() {
    let rig = repository();
    forbid(&rig, "--pin", "rm");
    rig.commit();
    rig.write("CLAUDE.local.md", "Never push\n");
    adopt(&rig, "CLAUDE.local.md");
    for (layer, command) in [("--pin", "curl"), ("--local", "wget"), ("--global", "ssh")] {
        forbid(&rig, layer, command);
    }
    let agent = rig.agent("s").at(&worktree(&rig, "side"));
    assert_eq!(agent.start("startup").notice(), "");
    for command in ["rm a", "git push", "curl x", "wget x", "ssh x"] {
        agent.shell(command).denies(BREAKS);
    }
    agent.shell("ls").passes();
    forbid(&rig, "--pin", "ls");
    agent.shell("ls").denies(BREAKS);
}

#[test]
fn what_is_adopted_in_a_worktree_outlasts_it_once_its_file_is_merged() {
    let rig = repository();
    let side = worktree(&rig, "side");
    fs::write(side.join("AGENTS.md"), "Never push\n").unwrap();
    let entry = json!({"op": "add", "id": "no-push", "text": "Never push", "source_file": "AGENTS.md",
        "source_quote": "Never push", "rules": [no_push()]});
    let agent = rig.agent("s").at(&side);
    agent.start("startup");
    agent.reviews("intent-review adopt", &json!([entry]));
    rig.session("before").shell("git push").denies(BREAKS);

    rig.write("AGENTS.md", "Never push\n");
    rig.git(&["worktree", "remove", "--force", side.to_str().unwrap()]);
    rig.session("after").shell("git push").denies(BREAKS);
    rig.write("AGENTS.md", "# Rules\n");
    rig.agent("last").start("startup").tells_user("no-push no longer applies");
}

#[test]
fn adopted_and_local_rules_outlast_the_whole_state_folder() {
    let rig = repository();
    rig.write("CLAUDE.md", "Never push\n");
    rig.commit();
    adopt(&rig, "CLAUDE.md");
    forbid(&rig, "--local", "rm");
    rig.git(&["clean", "-ffdx"]);
    assert!(!rig.state().exists());
    let agent = rig.session("s");
    agent.shell("git push").denies(BREAKS);
    agent.shell("rm a").denies(BREAKS);
}

#[test]
fn the_lists_show_each_layer_and_its_source() {
    let rig = repository();
    rig.write("CLAUDE.md", "Never push\n");
    adopt(&rig, "CLAUDE.md");
    for layer in ["--pin", "--local", "--global"] {
        forbid(&rig, layer, "rm");
    }
    rig.ok(&["constraint", "add", "Be brief"]);
    let listed = rig.json(&["constraint", "list"]);
    let all = listed["constraints"].as_array().unwrap().iter();
    let origins: Vec<_> = all.map(|one| json!([one["id"], one["layer"], one["source"]])).collect();
    let expected = [
        json!(["p1", "project", ".intent-review/config.toml"]),
        json!(["l1", "local", null]),
        json!(["no-push", "adopted", "CLAUDE.md"]),
        json!(["g1", "global", "~/.config/intent-review/config.toml"]),
        json!(["u1", "session", null]),
    ];
    assert_eq!(origins, expected);
    for text in [rig.ok(&["status"]), rig.ok(&["constraint", "list"])] {
        assert!(
            text.contains("(adopted, from CLAUDE.md)\n  no-push  Never push  [checked as below]"),
            "{text}"
        );
        assert!(text.contains("(local)\n  l1  "), "{text}");
    }
    let both = rig.command(&["constraint", "add", "x", "--pin", "--global"]).output().unwrap();
    assert_eq!(both.status.code(), Some(2));
}

#[test]
fn commands_that_run_at_once_in_two_worktrees_lose_nothing() {
    let rig = repository();
    let side = worktree(&rig, "side");
    rig.agent("s").at(&side).start("startup");
    let spawn = |number: usize| {
        let layer = ["--local", "--global"][number % 2];
        let mut command = rig.command(&["constraint", "add", &format!("Rule {number}"), layer]);
        command.current_dir(if number % 4 < 2 { &side } else { &rig.project });
        command.stdout(std::process::Stdio::null()).spawn().unwrap()
    };
    for mut child in (0..32).map(spawn).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(rig.json(&["status"])["pinned"].as_array().unwrap().len(), 32);
}

#[test]
fn a_pin_in_the_home_folder_is_refused_and_a_global_rule_leaves_nothing_there() {
    let rig = Rig::new();
    let add = |layer| {
        rig.command(&["constraint", "add", "x", layer]).current_dir(&rig.home).output().unwrap()
    };
    let refused = add("--pin");
    assert!(!refused.status.success());
    assert!(String::from_utf8_lossy(&refused.stderr).contains("--global"));
    assert!(add("--global").status.success());
    assert!(!rig.home.join(".intent-review").exists());
}

#[test]
fn a_rule_holds_in_a_worktree_that_has_its_sentence_while_the_main_one_is_on_an_old_branch() {
    let rig = repository();
    rig.git(&["branch", "old"]);
    rig.write("CLAUDE.md", "Never push\n");
    rig.commit();
    adopt(&rig, "CLAUDE.md");
    let side = worktree(&rig, "side");
    let agent = rig.agent("s").at(&side);
    agent.start("startup");
    rig.git(&["checkout", "old"]);
    rig.agent("main").start("startup").tells_user("no longer applies");
    agent.shell("git push").denies(BREAKS);

    fs::write(side.join("CLAUDE.md"), "# Rules\n").unwrap();
    agent.reviews("Go on.", &json!([]));
    agent.shell("git push").passes();
}

#[test]
fn commands_in_a_worktree_with_no_session_say_which_config_they_mean() {
    let rig = repository();
    forbid(&rig, "--pin", "rm");
    rig.commit();
    let side = worktree(&rig, "side");
    let run = |arguments: &[&str]| stdout(rig.command(arguments).current_dir(&side));
    assert!(run(&["constraint", "add", "x", "--pin"]).contains("of the main worktree"));
    fs::write(side.join(".intent-review/config.toml"), "gate = 'writes'\n").unwrap();
    assert!(run(&["trust"]).contains("gate = \"writes\""));
}

#[test]
fn a_config_that_git_clean_has_taken_can_be_put_back() {
    let rig = repository();
    forbid(&rig, "--pin", "rm");
    let config = rig.read(".intent-review/config.toml");
    rig.git(&["clean", "-fdx"]);
    rig.agent("s").start("startup").tells_user("restore .intent-review/config.toml");
    rig.ok(&["restore", ".intent-review/config.toml"]);
    assert_eq!(rig.read(".intent-review/config.toml"), config);
}

#[test]
fn adopting_again_in_a_worktree_takes_nothing_from_the_main_one() {
    let rig = repository();
    rig.write("CLAUDE.md", "Never push\n");
    rig.commit();
    adopt(&rig, "CLAUDE.md");
    let side = worktree(&rig, "side");
    fs::write(side.join("CLAUDE.md"), "Never rm\n").unwrap();
    let entry = json!({"op": "add", "id": "rm", "text": "Never rm", "source_file": "CLAUDE.md",
        "source_quote": "Never rm", "rules": [{"kind": "command", "commands": ["rm"]}]});
    let agent = rig.agent("s").at(&side);
    agent.start("startup");
    agent.reviews("intent-review adopt", &json!([entry])).tells_user("adopted 2");
    assert_eq!(agent.stop().notice(), "");
    agent.shell("rm a").denies(BREAKS);

    let main = rig.agent("main");
    assert_eq!(main.start("startup").notice(), "");
    main.shell("git push").denies(BREAKS);
    main.shell("rm a").passes();
    rig.write("CLAUDE.md", "Never push\n\nNever rm\n");
    rig.session("merged").shell("rm a").denies(BREAKS);
}

#[test]
fn the_global_file_takes_constraints_and_duties_beside_its_language() {
    let rig = repository();
    let file = rig.write("../.config/intent-review/config.toml", "language = \"en\"\n");
    forbid(&rig, "--global", "ssh");
    rig.ok(&["constraint", "edit", "g1", "--text", "No remote shells"]);
    rig.ok(&["duty", "add", "audit", "--every", "7d", "--prompt", "Audit", "--global"]);
    rig.session("s").shell("ssh x").denies("No remote shells");
    rig.ok(&["constraint", "remove", "g1"]);
    rig.ok(&["duty", "remove", "audit"]);
    assert_eq!(rig.read(file).trim(), "language = \"en\"");
}
