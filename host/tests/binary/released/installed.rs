//! Each harness's settings as the first release installed them, at both scopes.

use super::{Files, Fixture, Release, fixtures, sha256, unpack};
use crate::rig::{Reply, Rig, feed, files};
use regex_lite::Regex;
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::symlink;

const HOSTS: [&str; 4] = ["claude", "codex", "gemini", "opencode"];
const GEMINI_POLICY: &str = ".gemini/policies/intent-review.toml";

/// The installation, with a script in place of the harness.
fn installed(host: &str, scope: &str) -> (Rig, Fixture) {
    let (rig, fixture) = unpack(Release::First, &format!("{host}-{scope}"));
    symlink(fixtures().join("harness.sh"), rig.folder("bin").join(host)).unwrap();
    // A receipt is named by the hash of a path and has the hash of a text. Both may contain the home.
    for file in files(&rig.data.join("receipts")) {
        let mut receipt: Value = serde_json::from_str(&rig.read(&file)).unwrap();
        let path = receipt["path"].as_str().unwrap().to_owned();
        if rig.read(&path).contains(rig.home.to_str().unwrap()) {
            receipt["after_sha256"] = sha256(rig.read(&path)).into();
        }
        fs::remove_file(&file).unwrap();
        rig.write(file.with_file_name(sha256(path) + ".json"), receipt.to_string());
    }
    (rig, fixture)
}

/// The level of `doctor`'s first finding on the installation, if it sees one.
fn doctor(rig: &Rig, host: &str, scope: &str) -> Option<String> {
    let output = rig.command(&["doctor", "--json"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let check = if scope == "user" { "plugin" } else { "project" };
    let mut findings = report["findings"].as_array().unwrap().iter();
    let finding = findings.find(|finding| finding["host"] == host && finding["check"] == check)?;
    finding["level"].as_str().map(str::to_owned)
}

fn project_files(rig: &Rig) -> Files {
    let name = |file: &std::path::Path| file.strip_prefix(&rig.home).unwrap().display().to_string();
    files(&rig.project).iter().map(|file| (name(file), rig.read(file))).collect()
}

#[test]
fn doctor_recognises_each_installation() {
    for host in HOSTS {
        for scope in ["project", "user"] {
            // OpenCode's plugin contains the component, so another version's plugin is out of date.
            let level = if host == "opencode" { "warning" } else { "ok" };
            let (rig, _) = installed(host, scope);
            assert_eq!(doctor(&rig, host, scope).as_deref(), Some(level), "{host} {scope}");
        }
    }
}

#[test]
fn update_moves_each_user_installation_to_this_program() {
    for (host, naming_the_program) in [
        ("claude", Some("data/plugins/claude/hooks/hooks.json")),
        ("gemini", Some("data/plugins/gemini/hooks/hooks.json")),
        ("codex", None),
        ("opencode", None),
    ] {
        let (rig, _) = installed(host, "user");
        rig.ok(&["update", "--host", host]);
        let program = fs::read_link(rig.data.join("bin/intent-review")).unwrap();
        if let Some(hooks) = naming_the_program {
            assert!(rig.read(rig.home.join(hooks)).contains(program.to_str().unwrap()), "{host}");
        }
        assert_eq!(doctor(&rig, host, "user").as_deref(), Some("ok"), "{host}");
    }
}

#[test]
fn update_leaves_in_opencode_only_what_a_new_installation_has() {
    let (rig, _) = installed("opencode", "user");
    let plugin = || files(&rig.home.join(".config/opencode"));
    rig.ok(&["update", "--host", "opencode"]);
    let updated = plugin();
    rig.ok(&["remove", "--host", "opencode"]);
    assert!(plugin().is_empty());
    rig.ok(&["init", "--host", "opencode"]);
    assert_eq!(updated, plugin());
}

#[test]
fn update_leaves_the_codex_plugin_alone_because_a_change_would_untrust_its_hooks() {
    let (rig, _) = installed("codex", "user");
    let plugin = || -> Vec<_> {
        files(&rig.data.join("plugins")).iter().map(|file| rig.read(file)).collect()
    };
    let before = plugin();
    rig.ok(&["update"]);
    assert_eq!(plugin(), before);
    assert_eq!(rig.read(rig.home.join("calls")), "plugin list --json\n");
}

#[test]
fn the_hook_commands_in_a_project_run_this_program() {
    for (host, file, event) in [
        ("claude", ".claude/settings.json", "UserPromptSubmit"),
        ("codex", ".codex/hooks.json", "UserPromptSubmit"),
        ("gemini", ".gemini/settings.json", "BeforeAgent"),
    ] {
        let (rig, _) = installed(host, "project");
        symlink("/bin/sh", rig.home.join("bin/sh")).unwrap();
        rig.ok(&["update"]);
        let settings: Value = serde_json::from_str(&rig.read(file)).unwrap();
        let command = settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        let message = rig.agent("s").event(event, json!({"prompt": "Hello"}));
        let reply = Reply::of(feed(rig.spawnable("/bin/sh").args(["-c", command]), message));
        assert!(reply.review().starts_with("r1-"), "{host}: {reply:?}");
    }
}

#[test]
fn the_installed_gemini_policy_allows_what_replaces_the_agents_commands() {
    let (rig, fixture) = installed("gemini", "user");
    let mut lines = fixture.files[GEMINI_POLICY].lines();
    let pattern = lines.find_map(|line| line.strip_prefix("commandRegex = ")).unwrap();
    let pattern: String = serde_json::from_str(pattern).unwrap();
    let agent = rig.session("s");
    for command in [
        format!("intent-review submit {}", agent.say("Hello").review()),
        "intent-review task assign --kind do --title \"Say 'hi'\" --why Needed".into(),
    ] {
        let reply = agent.records(agent.shell_event(&command));
        // Gemini CLI matches the pattern against the command as JSON.
        let replacement = reply.0["hookSpecificOutput"]["updatedInput"]["command"].to_string();
        assert!(
            Regex::new(&format!("^\"{pattern}$")).unwrap().is_match(&replacement),
            "{replacement}"
        );
    }
}

#[test]
fn remove_gives_a_project_back_as_it_was_even_in_a_clone_without_receipts() {
    for host in HOSTS {
        for has_receipts in [true, false] {
            let (rig, fixture) = installed(host, "project");
            if !has_receipts {
                files(&rig.data.join("receipts"))
                    .iter()
                    .for_each(|file| fs::remove_file(file).unwrap());
            }
            rig.ok(&["remove", "--host", host, "--scope", "project"]);
            // Without a receipt, the layout of the user's JSON is not known.
            let values = |files: &Files| -> Vec<(String, Option<Value>)> {
                files.iter().map(|(path, text)| (path.clone(), text.parse().ok())).collect()
            };
            assert_eq!(values(&project_files(&rig)), values(&fixture.before), "{host}");
            assert!(!has_receipts || project_files(&rig) == fixture.before, "{host}");
            assert!(!rig.home.join(GEMINI_POLICY).exists());
            assert_eq!(doctor(&rig, host, "project"), None, "{host}");
        }
    }
}

#[test]
fn remove_takes_each_user_installation_out() {
    for (host, uninstall) in [
        ("claude", Some("plugin uninstall intent-review@intent-review")),
        ("codex", Some("plugin remove intent-review@intent-review")),
        ("gemini", Some("extensions uninstall intent-review")),
        ("opencode", None),
    ] {
        let (rig, _) = installed(host, "user");
        rig.ok(&["remove"]);
        if let Some(command) = uninstall {
            assert!(rig.read(rig.home.join("calls")).contains(command), "{host}");
        }
        for ours in ["data/plugins", "data/receipts", ".config", GEMINI_POLICY] {
            assert!(files(&rig.home.join(ours)).is_empty(), "{host}: {ours}");
        }
        if host == "claude" {
            let settings: Value = rig.read(rig.home.join(".claude/settings.json")).parse().unwrap();
            assert_eq!(settings.get("statusLine"), None);
        }
    }
}
