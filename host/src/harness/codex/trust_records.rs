//! Takes the user's approvals of our hooks out of Codex's `config.toml`, which Codex itself never does.
//!
//! Each is a table such as `[hooks.state."SOURCE:EVENT:GROUP:INDEX"]`. The source is a plugin's id
//! with a file in the plugin, or the path of a project's hook file.

use crate::NAME;
use crate::install::plugin::ID;
use crate::install::problem::{Problem, Result};
use crate::install::settings::Settings;
use crate::install::setup::{self, Setup};
use crate::sys::fs::Mode;
use intent_review_words::{phrase, tr};
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml::de::DeTable;

/// `project_files` are the hook files of the projects that we have run in.
pub(super) fn take_out(
    setup: &Setup,
    config: &Path,
    with_plugin: bool,
    project_files: &[PathBuf],
) -> Result<()> {
    let Some(text) = setup::read(config)? else { return Ok(()) };
    let is_ours = |key: &str| {
        with_plugin && key.starts_with(&format!("{ID}:"))
            || project_files.iter().any(|file| is_ours_or_gone(key, file))
    };
    match without(&text, is_ours) {
        Some(rest) if rest == text => Ok(()),
        Some(rest) => {
            setup.step(&tr!("take out your trust in our hooks: {}", config.display()), || {
                setup::require_writable(config)?;
                setup::write(config, rest.as_bytes(), Mode::PRIVATE)
            })
        }
        None if !text.contains(NAME) => Ok(()),
        None => Err(Problem::new(
            tr!("cannot take our entries out of {}", config.display()),
            phrase!("it is not valid TOML, or they are not tables of their own"),
            tr!("delete the entries under [hooks.state] that name {NAME}, then run this again"),
        )),
    }
}

/// Whether the key names a place in `file` that holds our hook, or that `remove` has left empty.
fn is_ours_or_gone(key: &str, file: &Path) -> bool {
    let Some(place) = key.strip_prefix(&format!("{}:", file.display())) else { return false };
    let [event, group, index] = place.split(':').collect::<Vec<_>>()[..] else { return false };
    let Ok(values) = Settings::values(file) else { return false };
    let mut events = values["hooks"].as_object().into_iter().flatten();
    let groups = events.find(|(name, _)| name.eq_ignore_ascii_case(&event.replace('_', "")));
    let hook = groups.and_then(|(_, groups)| groups.pointer(&format!("/{group}/hooks/{index}")));
    hook.is_none_or(|hook| hook["command"].as_str().is_some_and(super::trust::is_our_command))
}

/// The text less the lines of the chosen entries. Every other byte stays. The result is `None` if
/// cutting lines would change anything else.
fn without(text: &str, is_chosen: impl Fn(&str) -> bool) -> Option<String> {
    let document = DeTable::parse(text).ok()?;
    let hooks = document.get_ref().get("hooks");
    let state = hooks.and_then(|hooks| hooks.get_ref().get("state")?.get_ref().as_table());
    let mut cuts: Vec<Range<usize>> = Vec::new();
    for (key, entry) in state.into_iter().flatten().filter(|(key, _)| is_chosen(key.get_ref())) {
        let fields = entry.get_ref().as_table().into_iter().flatten();
        cuts.push(key.span());
        cuts.extend(fields.map(|(name, value)| name.span().start..value.span().end));
    }
    let (mut rest, mut start, mut follows_a_cut) = (String::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        let is_cut = cuts.iter().any(|cut| cut.start < end && start < cut.end);
        if !(is_cut || follows_a_cut && line.trim().is_empty()) {
            rest += line;
        }
        (start, follows_a_cut) = (end, is_cut);
    }
    (others(&rest, |_| false)? == others(text, &is_chosen)?).then_some(rest)
}

/// The file's values, less the chosen entries and the tables that this leaves empty.
fn others(text: &str, is_chosen: impl Fn(&str) -> bool) -> Option<toml::Table> {
    let mut all: toml::Table = text.parse().ok()?;
    let is_empty = |value: &toml::Value| value.as_table().is_some_and(toml::Table::is_empty);
    if let Some(toml::Value::Table(hooks)) = all.get_mut("hooks") {
        if let Some(toml::Value::Table(state)) = hooks.get_mut("state") {
            state.retain(|key, _| !is_chosen(key));
        }
        hooks.retain(|_, value| !is_empty(value));
    }
    all.retain(|key, value| key != "hooks" || !is_empty(value));
    Some(all)
}

#[cfg(test)]
mod tests {
    use super::without;

    #[test]
    fn only_the_lines_of_the_chosen_entries_go() {
        let (head, tail) =
            ("# mine\r\nmodel = 'x'\r\n\r\n", "# too\r\n[hooks.state.b]\r\nh = 2\r\n");
        let text = format!("{head}[hooks.state.\"a:1\"]\r\nh = 1\r\non = true\r\n\r\n{tail}");
        assert_eq!(without(&text, |key| key == "a:1").unwrap(), format!("{head}{tail}"));
    }

    #[test]
    fn an_entry_that_shares_its_line_is_refused() {
        assert_eq!(
            without("hooks.state = { a = { h = 1 }, b = { h = 2 } }", |key| key == "a"),
            None
        );
    }
}
