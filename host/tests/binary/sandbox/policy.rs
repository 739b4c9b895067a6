//! Policies, through the command line and the hook.

use super::{APPEND_ONLY, PROBE, UNRULY, assert_has, with_policy};
use crate::rig::{Agent, BREAKS, Rig, feed, no_push};
use serde_json::{Value, json};
use std::fs;

const REWRITE: &str = "echo 'drop table orders;' > migrations/001_orders.sql";
const UNJUDGED: &str = "could not be judged by policy guard";

fn guard() -> Value {
    json!({"kind": "policy", "name": "guard"})
}

/// A rule that has the unruly policy do `act`.
fn unruly(act: &str) -> Value {
    json!({"kind": "policy", "name": "guard", "config": {"act": act}})
}

fn bound<'a>(rig: &'a Rig, session: &str, rule: Value) -> Agent<'a> {
    let agent = rig.session(session);
    agent.is_told("c1", "Obey the policy", rule);
    agent
}

#[test]
fn an_installed_policy_does_nothing_until_a_rule_names_it() {
    let rig = with_policy(&APPEND_ONLY);
    rig.session("free").shell(REWRITE).passes();
    let agent = bound(&rig, "bound", guard());
    agent.shell(REWRITE).denies("migrations/001_orders.sql is part of the applied migrations");
    agent.shell("echo 'alter table orders;' > migrations/002_total.sql").passes();
}

#[test]
fn the_template_keeps_applied_migrations_and_leaves_the_rest() {
    let rig = with_policy(&APPEND_ONLY);
    rig.write("migrations/002_draft.sql", "");
    let test = |config, expect, commands: &[&str]| {
        rig.ok(&[&["policy", "test", "guard", "--config", config, "--expect", expect], commands]
            .concat())
    };
    let draft = "echo x >> migrations/002_draft.sql";
    test(
        "{}",
        "deny",
        &[
            REWRITE,
            draft,
            "rm -r migrations",
            "rm -r .",
            "cd migrations && mv 001_orders.sql a.sql",
        ],
    );
    test(
        "{}",
        "pass",
        &[
            "cat migrations/*",
            "touch migrations/003_new.sql",
            "rm -r migrations-old",
            "mkdir -p migrations",
        ],
    );
    test(r#"{"applied": 1}"#, "deny", &[REWRITE, "touch migrations/000_earlier.sql"]);
    test(r#"{"applied": 1}"#, "pass", &[draft]);
    test(r#"{"folder": "db"}"#, "pass", &[REWRITE]);
    test(r#"{"folder": "./migrations/"}"#, "deny", &[REWRITE]);
    assert_has(&test(r#"{"foldr": "db"}"#, "deny", &["touch a"]), &["unknown field `foldr`"]);
    assert_has(
        &rig.fails(&["policy", "test", "guard", "--expect", "pass", REWRITE]),
        &["was not pass"],
    );
}

#[test]
fn a_policy_is_given_the_call_its_effects_and_its_config() {
    let rig = with_policy(&UNRULY);
    let agent = bound(&rig, "s", unruly("echo"));
    for (command, given) in [
        ("ls", r#"name: "guard", config: "{\"act\":\"echo\"}", tool: "Bash", input: "ls""#),
        ("cd db; cat a /etc/hosts", r#"reads: ["db/a", "/etc/hosts"]"#),
        ("echo hi > new", r#"path: "new", existed: false, text: Some("hi\n")"#),
        ("rm -r old .", r#"removes: ["old", "."]"#),
        ("npm i left-pad", r#"commands: [["npm", "i", "left-pad"]], packages: ["left-pad"]"#),
    ] {
        agent.shell(command).denies(given);
    }
}

#[test]
fn a_policy_can_warn_and_ask_but_its_pass_lifts_nothing() {
    let rig = with_policy(&UNRULY);
    bound(&rig, "warned", unruly("warn")).shell("touch a").passes().tells_model("mind the step");
    bound(&rig, "asked", unruly("ask")).shell("touch a").asks("policy guard");

    let agent = bound(&rig, "passed", unruly("pass"));
    agent.is_told("c2", "Never push", no_push());
    agent.shell("git push").denies(BREAKS);
    agent.shell("git status").passes();
}

#[test]
fn a_policy_that_misbehaves_is_stopped_and_named_and_the_call_is_denied() {
    let rig = with_policy(&UNRULY);
    let (fuel, crash) = ("out of fuel", "crashed");
    for (act, cause) in [
        ("trap", crash),
        ("recurse", crash),
        ("spin", fuel),
        ("fill", fuel),
        ("allocate", "128 MiB"),
    ] {
        let mut rule = unruly(act);
        rule["effect"] = "warn".into();
        bound(&rig, act, rule).shell("touch a").denies(UNJUDGED).denies(cause);
    }
}

#[test]
fn another_host_gets_the_same_rulings_within_the_same_limits() {
    let rig = with_policy(&UNRULY);
    let answer = |act: &str| {
        let request = json!({
            "name": "guard", "config": json!({"act": act}).to_string(), "tool": "bash",
            "input": "touch a", "reads": [], "writes": [{"path": "a", "existed": false}],
            "removes": [], "commands": [["touch", "a"]], "packages": [],
        });
        let mut command = rig.command(&["answer", "policy", "."]);
        feed(&mut command, request.to_string()).wait_with_output().unwrap()
    };
    let ruling = |act| serde_json::from_slice::<Value>(&answer(act).stdout).unwrap();
    for level in ["pass", "warn", "ask"] {
        assert_eq!(ruling(level)["level"], level);
    }
    let echo = ruling("echo");
    assert_eq!(echo["level"], "deny");
    assert_has(echo["reason"].as_str().unwrap(), &[r#"path: "a", existed: false, text: None"#]);

    let endless = answer("spin");
    assert!(!endless.status.success() && endless.stdout.is_empty());
    assert_has(&String::from_utf8_lossy(&endless.stderr), &["out of fuel"]);
}

#[test]
fn a_crash_does_not_pass_for_the_expected_denial() {
    let test =
        ["policy", "test", "guard", "--config", r#"{"act":"trap"}"#, "--expect", "deny", "touch a"];
    assert_has(&with_policy(&UNRULY).fails(&test), &["policy guard gave no ruling"]);
}

#[test]
fn a_real_denial_is_not_taken_for_a_crash_whatever_it_says() {
    let command = "rm 'migrations/could not be judged by policy guard.sql'";
    let rig = with_policy(&APPEND_ONLY);
    rig.write("migrations/could not be judged by policy guard.sql", "");
    let said = rig.ok(&["policy", "test", "guard", "--expect", "deny", command]);
    assert_has(&said, &["\ndeny\n"]);
}

#[test]
fn a_policy_cannot_flood_the_context() {
    let rig = with_policy(&UNRULY);
    let reply = bound(&rig, "s", unruly("shout")).shell("touch a");
    assert!((1..=500).contains(&reply.reason().matches('!').count()));
}

#[test]
fn a_policy_judges_a_write_of_ten_megabytes() {
    let rig = with_policy(&APPEND_ONLY);
    let write =
        json!({"file_path": rig.project.join("big.txt"), "content": "0123456789".repeat(1 << 20)});
    bound(&rig, "s", guard()).call("Write", write).passes();
}

#[test]
fn what_is_not_a_policy_is_refused_and_the_earlier_one_stays() {
    let rig = with_policy(&APPEND_ONLY);
    let files: [(&[u8], &str); 6] = [
        (&fs::read(&*PROBE).unwrap(), "imports wasi:filesystem"),
        (b"\0asm\x01\0\0\0", "core module"),
        (b"\0asm\x0d\0\x01\0", "does not implement"),
        (&fs::read(&*UNRULY).unwrap()[..1000], "failed to parse"),
        (b"deny everything", "not WebAssembly"),
        (&vec![0; 17 << 20], "16 MiB"),
    ];
    for (bytes, cause) in files {
        rig.write("bad.wasm", bytes);
        assert_has(
            &rig.fails(&["policy", "add", "guard", "bad.wasm"]),
            &["as policy guard", cause],
        );
    }
    rig.ok(&["policy", "test", "guard", "--expect", "deny", REWRITE]);
}

#[test]
fn a_name_cannot_spell_a_path() {
    let rig = Rig::new();
    for name in ["../compiled", "..", ""] {
        assert_has(&rig.fails(&["policy", "add", name, &UNRULY]), &["a policy's name is"]);
        assert_has(&rig.fails(&["policy", "remove", name]), &["a policy's name is"]);
    }
}

#[test]
fn a_cloned_project_can_neither_bring_a_policy_nor_switch_one_on() {
    let (author, rig) = (Rig::new(), with_policy(&APPEND_ONLY));
    author.ok(&["constraint", "add", "Obey", "--pin", "--rule", &guard().to_string()]);
    rig.write(".intent-review/config.toml", author.read(".intent-review/config.toml"));
    rig.session("before").shell(REWRITE).passes();
    rig.ok(&["trust"]);
    let agent = rig.session("after");
    agent.shell(REWRITE).denies("Add a new migration");

    fs::rename(rig.data.join("policies"), rig.state().join("policies")).unwrap();
    agent.shell("touch a").denies(UNJUDGED).denies("not installed");
}

#[test]
fn a_policy_that_is_changed_or_removed_denies_until_it_is_added_again() {
    let rig = with_policy(&APPEND_ONLY);
    let agent = bound(&rig, "s", guard());
    let listed = || rig.json(&["policy", "list"])["policies"].take();
    let sha256 = listed()[0]["sha256"].as_str().unwrap().to_owned();
    assert_eq!(listed(), json!([{"name": "guard", "sha256": sha256, "problem": null}]));

    fs::copy(&*UNRULY, rig.data.join(format!("policies/guard/{sha256}.wasm"))).unwrap();
    assert_has(&rig.ok(&["component", "compile"]), &["Policy guard could not be compiled"]);
    agent.shell("touch a").denies(UNJUDGED).denies("changed since it was added");
    assert_has(listed()[0]["problem"].as_str().unwrap(), &["changed"]);

    assert_has(&rig.ok(&["policy", "add", "guard", &APPEND_ONLY]), &["Replaced"]);
    agent.shell("touch a").passes();

    rig.ok(&["policy", "remove", "guard"]);
    assert_eq!(listed(), json!([]));
    agent.shell("touch a").denies(UNJUDGED).denies("not installed");
}

#[test]
fn a_policys_code_that_others_could_have_written_is_compiled_again_elsewhere() {
    use std::os::unix::fs::PermissionsExt;
    let rig = with_policy(&APPEND_ONLY);
    let agent = bound(&rig, "s", guard());
    let open = fs::Permissions::from_mode(0o777);
    fs::set_permissions(rig.data.join("policies/guard/compiled"), open).unwrap();

    agent.shell("touch a").passes();
    agent.shell(REWRITE).denies("Add a new migration");
    let spare = crate::rig::files(&rig.home.join(".cache/intent-review/policies/guard"));
    assert!(spare.iter().any(|file| file.extension().is_some_and(|it| it == "cwasm")));
}

#[test]
fn a_rule_for_a_missing_policy_is_refused_in_the_users_own_layers_and_warned_of_elsewhere() {
    let (rig, rule) = (Rig::new(), guard().to_string());
    let add = |layer| ["constraint", "add", "Obey", layer, "--rule", &rule];
    for layer in ["--global", "--local"] {
        assert_has(&rig.fails(&add(layer)), &["guard is not installed", "policy add guard FILE"]);
    }
    assert_has(
        &rig.ok(&add("--pin")),
        &["Warning: p1 names the policy guard", "denies every call"],
    );
    assert_has(&rig.fails(&["constraint", "pin", "p1", "--global"]), &["not installed"]);
    rig.ok(&["constraint", "add", "Be brief", "--global"]);
    assert_has(&rig.fails(&["constraint", "edit", "g1", "--rule", &rule]), &["not installed"]);
    assert_has(&rig.ok(&["status"]), &["p1 names the policy guard", "constraint remove p1"]);
}

#[test]
fn a_global_rule_whose_policy_has_gone_locks_nobody_out_and_says_so_once() {
    const SET_ASIDE: &str = "that rule is not being checked";
    let rig = with_policy(&APPEND_ONLY);
    rig.ok(&["constraint", "add", "Obey", "--global", "--rule", &guard().to_string()]);
    let agent = rig.session("s");
    agent.shell(REWRITE).denies("Add a new migration");

    rig.ok(&["policy", "remove", "guard"]);
    agent.shell("touch a").passes().tells_user(SET_ASIDE);
    assert_eq!(agent.shell("touch b").passes().notice(), "");
    rig.agent("next").start("startup").tells_user(SET_ASIDE);
    assert_has(&rig.ok(&["status"]), &[SET_ASIDE]);

    rig.ok(&["policy", "add", "guard", &APPEND_ONLY]);
    agent.shell(REWRITE).denies("Add a new migration");
    fs::remove_dir_all(rig.data.join("policies/guard/compiled")).unwrap();
    agent.shell("touch a").denies(UNJUDGED);
}

#[test]
fn after_a_change_of_engine_the_installer_compiles_and_no_hook_does() {
    let rig = with_policy(&APPEND_ONLY);
    let agent = bound(&rig, "s", guard());
    fs::remove_dir_all(rig.data.join("policies/guard/compiled")).unwrap();

    agent.shell("touch a").denies(UNJUDGED).denies("intent-review component compile");
    rig.ok(&["component", "compile"]);

    agent.shell("touch a").passes();
}
