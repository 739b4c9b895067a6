//! Calls that run a script on disk. All cases are model-labelled.

mod code;
mod innocent;
mod limits;
mod package;
mod recipes;
mod shell;

use crate::support::{MemoryDisk, call, rule, site, verdict};
use intent_review_rules::{Action, Rule};
use serde_json::json;

fn disk(files: &[(&str, &str)]) -> MemoryDisk {
    files.iter().fold(MemoryDisk::default(), |disk, (path, text)| disk.file(path, text))
}

fn forbidding(command: &str) -> Rule {
    rule(json!({"kind": "command", "commands": [command]}))
}

/// The sentence that says how `command` breaks the rule.
fn denial(rule: &Rule, files: &[(&str, &str)], command: &str) -> Option<String> {
    let breach = verdict(rule, &site(&disk(files)), &call(Action::Shell(command)))?;
    Some(format!("`{}` {}{}", breach.part, breach.via, breach.what))
}

fn push(files: &[(&str, &str)], command: &str) -> Option<String> {
    denial(&forbidding("git push"), files, command)
}

/// Checks for each text of `file`, and the command that runs it, whether it is stopped for a push.
#[track_caller]
fn check(file: &str, is_stopped: bool, cases: &[(&str, &str)]) {
    let is_wrong = |(command, text): &&(&str, &str)| {
        let denial = push(&[(file, text)], command);
        denial.is_some_and(|denial| denial.ends_with("runs `git push`")) != is_stopped
    };
    let wrong: Vec<_> = cases.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Like [`check`], for many texts and one command.
#[track_caller]
fn check_texts(file: &str, command: &str, is_stopped: bool, texts: &[&str]) {
    check(file, is_stopped, &texts.iter().map(|text| (command, *text)).collect::<Vec<_>>());
}

/// Like [`check`], for one text and many commands.
#[track_caller]
fn check_commands(file: &str, text: &str, is_stopped: bool, commands: &[&str]) {
    check(file, is_stopped, &commands.iter().map(|command| (*command, text)).collect::<Vec<_>>());
}
