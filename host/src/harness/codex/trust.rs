//! Asks Codex which of our hooks it will run. Trust is only ever read here; granting it is for the user.

use crate::install::finding::{Check, Finding, Level};
use crate::install::machine::{Machine, wait};
use crate::install::plugin::entries;
use crate::install::problem::{Problem, Result};
use crate::{NAME, VERSION};
use intent_review_words::{phrase, tr};
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

pub(crate) fn examine(machine: &Machine, events: &[&str]) -> Finding {
    match list_hooks(machine) {
        Ok(hooks) => match judge(&hooks, events) {
            trusted if trusted.level == Level::Ok => trusted,
            skipped => managed_only(machine).unwrap_or(skipped),
        },
        Err(problem) => Finding::warning(
            Check::Trust,
            format!("{}: {}", problem.what, problem.cause),
            problem.hint,
        ),
    }
}

/// The administrator's requirement, if it is what keeps our hooks from running.
fn managed_only(machine: &Machine) -> Option<Finding> {
    const KEY: &str = "allow_managed_hooks_only";
    let file = machine.system_file("/etc/codex/requirements.toml");
    let values: toml::Table = std::fs::read_to_string(&file).ok()?.parse().ok()?;
    values.get(KEY)?.as_bool()?.then(|| {
        let detail = tr!("{KEY} is set in {}, so our hooks do not run", file.display());
        Finding::problem(
            Check::Trust,
            detail,
            phrase!("ask your administrator to allow other hooks"),
        )
    })
}

pub(super) fn is_our_command(command: &str) -> bool {
    command.contains(NAME) && command.contains(" hook --host codex")
}

/// One running hook for each event is enough, from whichever scope.
fn judge(hooks: &Value, events: &[&str]) -> Finding {
    let ours: Vec<_> = entries(hooks)
        .filter(|hook| hook["command"].as_str().is_some_and(is_our_command))
        .collect();
    if ours.is_empty() {
        let fix = phrase!("start `codex` here, trust the folder, then review the hooks in /hooks");
        return Finding::problem(
            Check::Trust,
            phrase!("Codex loads none of our hooks in this folder"),
            fix,
        );
    }
    let runs = |event: &str| {
        let mut hooks = ours.iter().filter(|hook| {
            hook["eventName"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(event))
        });
        hooks.any(|hook| {
            hook["enabled"] == true
                && matches!(hook["trustStatus"].as_str(), Some("trusted" | "managed"))
        })
    };
    let skipped: Vec<_> = events.iter().copied().filter(|event| !runs(event)).collect();
    if skipped.is_empty() {
        return Finding::ok(Check::Trust, phrase!("the hooks are trusted"));
    }
    let detail = tr!(
        "Codex skips our hooks, as untrusted, changed or switched off, on {}",
        skipped.join(", ")
    );
    Finding::problem(
        Check::Trust,
        detail,
        phrase!("start `codex`, open /hooks, then review and trust them"),
    )
}

fn list_hooks(machine: &Machine) -> Result<Value> {
    let failed = |cause: io::Error| {
        Problem::new(
            phrase!("cannot ask Codex about its hooks"),
            cause,
            phrase!("look in /hooks in `codex`"),
        )
    };
    let mut command = machine.command("codex", &["app-server"])?;
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(failed)?;
    let reply = exchange(&mut server, machine);
    // Its input is closed by now, which tells it to quit.
    wait(&mut server, Duration::from_secs(5)).ok();
    let reply = reply.map_err(failed)?;
    reply
        .pointer("/result/data/0/hooks")
        .cloned()
        .ok_or_else(|| failed(io::Error::other(tr!("it said {reply}"))))
}

fn exchange(server: &mut Child, machine: &Machine) -> io::Result<Value> {
    let (mut input, output) =
        server.stdin.take().zip(server.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    for message in [
        json!({ "id": 1, "method": "initialize", "params": { "clientInfo": { "name": NAME, "version": VERSION } } }),
        json!({ "method": "initialized" }),
        json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [machine.cwd.to_string_lossy()] } }),
    ] {
        writeln!(input, "{message}")?;
    }
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let lines = BufReader::new(output).lines().map_while(io::Result::ok);
        let mut messages = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        messages.find(|message| message["id"] == 2).map(|reply| sender.send(reply))
    });
    receiver
        .recv_timeout(Duration::from_secs(60))
        .map_err(|_| io::Error::other(phrase!("`codex app-server` gave no answer")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hook(event: &str, status: &str, enabled: bool) -> Value {
        let command = "/data/bin/intent-review hook --host codex";
        json!({ "eventName": event, "trustStatus": status, "enabled": enabled, "command": command })
    }

    #[test]
    fn one_trusted_hook_for_each_event_is_enough() {
        let hooks = json!([hook("stop", "modified", true), hook("stop", "trusted", true)]);
        assert_eq!(judge(&hooks, &["Stop"]).level, Level::Ok);
    }

    #[test]
    fn events_whose_hooks_are_changed_or_switched_off_are_named() {
        let hooks = json!([
            hook("stop", "modified", true),
            hook("preToolUse", "trusted", false),
            hook("sessionEnd", "trusted", true)
        ]);
        let finding = judge(&hooks, &["PreToolUse", "Stop", "SessionEnd"]);
        assert_eq!(finding.level, Level::Problem);
        assert!(finding.detail.ends_with("on PreToolUse, Stop"), "{finding:?}");
    }
}
