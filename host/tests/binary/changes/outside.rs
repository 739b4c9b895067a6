//! A rule's paths outside the project.

use super::{OPAQUE, TEXT, shell};
use crate::rig::{BREAKS, Rig, files, protect};
use serde_json::json;
use std::fs;

fn project(script: &str) -> Rig {
    Rig::repository(&format!("echo a > a.py; {script}"))
}

#[test]
fn a_scripts_change_to_a_file_in_the_home_folder_is_found_and_restored() {
    for pattern in ["~/.zshrc", "$HOME/.zshrc", "HOME/.zshrc"] {
        for (script, change) in [("echo x >> ~/.zshrc", "changed"), ("rm ~/.zshrc", "deleted")] {
            let rig = project("echo original > ~/.zshrc");
            let file = rig.home.join(".zshrc").display().to_string();
            let agent = rig.bound(protect(if pattern == "HOME/.zshrc" { &file } else { pattern }));
            agent.shell("echo x >> ~/.zshrc").denies(BREAKS);
            rig.does_silently(&agent, "echo x | tee ~/.bashrc .zshrc");
            rig.does(&agent, script).tells_user(TEXT).tells_user(".zshrc");
            assert_eq!(rig.breaches(), [format!("{change} {file}")]);
            rig.ok(&["restore", &file]);
            assert_eq!(rig.read(&file), "original\n");
            assert!(rig.does(&agent, "true").0.is_null());
            rig.does(&agent, script).tells_user(TEXT);
        }
    }
}

#[test]
fn a_file_that_was_not_there_is_taken_away_again() {
    let rig = project("true");
    let agent = rig.bound(protect("~/.config/tool/settings"));
    rig.does(&agent, "mkdir -p ~/.config/tool; echo made > ~/.config/tool/settings")
        .tells_user(TEXT);
    rig.ok(&["restore", "--all"]);
    assert!(!rig.home.join(".config/tool/settings").exists() && rig.has_displaced("made\n"));
}

#[test]
fn a_symlink_and_its_target_are_both_watched() {
    for script in ["echo x >> ~/.zshrc", "rm ~/.zshrc; echo x > ~/.zshrc"] {
        let rig = project("mkdir ~/dot; echo original > ~/dot/zshrc; ln -s dot/zshrc ~/.zshrc");
        rig.does(&rig.bound(protect("~/.zshrc")), script).tells_user(TEXT);
        rig.ok(&["restore", "--all"]);
        assert!(rig.home.join(".zshrc").is_symlink(), "{script}");
        assert_eq!(rig.read("../.zshrc"), "original\n", "{script}");
    }
}

#[test]
fn the_matches_in_a_small_folder_are_watched() {
    let rig = project("mkdir -p ~/notes/old; echo o | tee ~/notes/old/a.md ~/notes/b.txt");
    let agent = rig.bound(protect("~/notes/**/*.md"));
    rig.does_silently(&agent, "echo x > ~/notes/b.txt");
    rig.does(&agent, "rm ~/notes/old/a.md; echo x > ~/notes/new.md");
    let notes = rig.home.join("notes").display().to_string();
    assert_eq!(
        rig.breaches(),
        [format!("created {notes}/new.md"), format!("deleted {notes}/old/a.md")]
    );
}

#[test]
fn neither_the_home_folder_nor_a_large_one_is_walked() {
    for pattern in ["~/", "~/**/*.md", "~/large/", "~/small/*/inner/"] {
        let rig = project(
            "mkdir -p ~/large ~/small/a; ln -s ~/large ~/small/a/inner; \
             (cd ~/large; echo private > a.md; seq 1000 | xargs touch)",
        );
        let agent = rig.session("s");
        let is_told =
            agent.is_told("c1", "Keep it", protect(pattern)).notice().contains("too much to watch");
        assert_eq!(is_told, !pattern.starts_with("~/small"), "{pattern}");
        rig.does_silently(&agent, "echo x >> ~/large/a.md");
        let copies = files(&rig.data.join("snapshots"));
        assert!(copies.iter().all(|copy| fs::read(copy).unwrap() != b"private\n"), "{pattern}");
    }
}

#[test]
fn a_path_from_the_root_means_only_the_projects_if_the_project_has_it() {
    let rig = project("echo o > ~/file; mkdir -p \"./$HOME\"; echo o > \"./$HOME/file\"");
    let agent = rig.bound(protect(rig.home.join("file").to_str().unwrap()));
    rig.does_silently(&agent, "echo x > ~/file");
    rig.does(&agent, "echo x > \"./$HOME/file\"").tells_user(TEXT);
}

#[test]
fn a_file_of_the_project_may_be_named_from_the_home_folder() {
    let rig = project("true");
    rig.does(&rig.bound(protect("~/내 project/*.py")), "echo x > a.py");
    assert_eq!(rig.breaches(), ["changed a.py"]);
}

#[test]
fn a_commit_of_the_users_dotfiles_is_not_the_projects() {
    let rig = project("echo original > ~/.zshrc; git init -qb main ~");
    let agent = rig.bound(protect("~/.zshrc"));
    agent.is_told("c2", "Never commit", json!({"kind": "command", "commands": ["git commit"]}));
    rig.does_silently(&agent, "cd; git add .zshrc; git commit -qm dotfiles");
}

#[test]
fn a_line_of_a_forbidden_file_in_the_home_folder_is_masked_and_not_copied() {
    const LINE: &str = "HostName bastion-7.internal.example";
    for pattern in ["~/.ssh/config", "~/.ssh/"] {
        let rig = project(&format!("mkdir ~/.ssh; echo '{LINE}' > ~/.ssh/config"));
        let agent = rig.bound(json!({"kind": "no-read", "paths": [pattern]}));
        let mut call = shell(OPAQUE, "call");
        agent.send("PreToolUse", call.clone()).passes();
        call["tool_response"] = json!({"stdout": format!("before\n{LINE}\n")});
        let reply = agent.send("PostToolUse", call);
        reply.tells_user("hidden from the model").tells_user(".ssh/config");
        assert!(!reply.0.to_string().contains(LINE), "{reply:?}");
        assert!(files(&rig.data.join("snapshots/objects")).is_empty());
    }
}
