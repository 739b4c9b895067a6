//! Sets Claude Code's status line, which a plugin cannot do. We add ours only if the user has none.

use super::settings::{local_settings, settings_files, user_settings};
use crate::NAME;
use crate::install::edit::{Edit, Part};
use crate::install::finding::{Check, Finding};
use crate::install::machine::{Machine, quoted};
use crate::install::problem::Result;
use crate::install::settings::Settings;
use crate::install::setup::Setup;
use crate::install::{Scope, program};
use intent_review_words::{phrase, tr};
use jsonc_parser::json;
use serde_json::Value;
use std::path::{Path, PathBuf};

const KEY: &str = "statusLine";

struct StatusLine {
    command: String,
}

impl StatusLine {
    fn of(machine: &Machine) -> Self {
        Self { command: format!("{} statusline", quoted(program::current(machine))) }
    }

    /// A command that merely calls ours is the user's.
    fn is(&self, line: &Value) -> bool {
        line["command"] == *self.command
    }
}

impl Part for StatusLine {
    fn add(&self, path: &Path, text: Option<&str>) -> Result<String> {
        let settings = Settings::parse(path, text)?;
        if settings.object.get(KEY).is_none() {
            settings
                .object
                .append(KEY, json!({ "type": "command", "command": (self.command.as_str()) }));
        }
        Ok(settings.text())
    }

    fn cut(&self, path: &Path, text: &str) -> Result<String> {
        let settings = Settings::parse(path, Some(text))?;
        let ours = settings
            .object
            .get(KEY)
            .filter(|key| key.to_serde_value().is_some_and(|line| self.is(&line)));
        Ok(ours.map_or_else(
            || text.to_owned(),
            |key| {
                key.remove();
                settings.text()
            },
        ))
    }
}

/// The file to edit. In a project that is the personal settings file, because the shared one would
/// override the status lines of teammates.
fn file(machine: &Machine, scope: Scope) -> PathBuf {
    match scope {
        Scope::User => user_settings(machine),
        Scope::Project => local_settings(&machine.cwd),
    }
}

/// Each file that sets a status line, and whether it is ours. The one that wins comes first.
fn existing(machine: &Machine) -> Result<Vec<(PathBuf, bool)>> {
    let mut found = Vec::new();
    for file in settings_files(machine) {
        if let Some(line) = Settings::values(&file)?.get(KEY) {
            found.push((file, StatusLine::of(machine).is(line)));
        }
    }
    Ok(found)
}

/// The hooks work without a status line, so a file that cannot take one is only noted.
pub(crate) fn add(setup: &Setup, scope: Scope) {
    let machine = setup.machine;
    let attempt = || {
        let found = existing(machine)?;
        if let Some((file, _)) = found.iter().find(|(_, ours)| !ours) {
            let advice = tr!("to see open tasks there, call `{NAME} statusline` from it");
            setup.note(&tr!("kept your status line in {}; {advice}", file.display()));
            return Ok(());
        }
        if found.iter().any(|(file, _)| *file == user_settings(machine)) {
            return Ok(());
        }
        let what = if scope == Scope::User {
            phrase!("the status line")
        } else {
            phrase!("the status line (personal; do not commit it)")
        };
        Settings::require_readable(&file(machine, scope))?;
        Edit::plan(machine, file(machine, scope), &StatusLine::of(machine))?.add(setup, what)
    };
    if let Err(problem) = attempt() {
        setup.note(&tr!("no status line was added: {}: {}", problem.what, problem.cause));
    }
}

/// Removes our status line, and returns whether it was there. A broken file is only noted, so that
/// the hooks can still be removed.
pub(crate) fn take_out(setup: &Setup, scope: Scope) -> bool {
    let edit =
        Edit::plan(setup.machine, file(setup.machine, scope), &StatusLine::of(setup.machine));
    edit.and_then(|edit| edit.take_out(setup, phrase!("the status line"))).unwrap_or_else(
        |problem| {
            setup.note(&tr!(
                "if our status line is there, take it out by hand: {}: {}",
                problem.what,
                problem.cause
            ));
            false
        },
    )
}

/// Notices when the user has since set a line of their own, which ours hides.
pub(crate) fn examine(machine: &Machine) -> Option<Finding> {
    let found = existing(machine).ok()?;
    let (ours, _) = found.first().filter(|(_, ours)| *ours)?;
    let (theirs, _) = found.iter().find(|(_, ours)| !ours)?;
    let detail = tr!("our status line hides yours in {}", theirs.display());
    Some(Finding::warning(
        Check::StatusLine,
        detail,
        tr!("delete \"{KEY}\" from {}", ours.display()),
    ))
}
