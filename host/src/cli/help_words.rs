//! Puts the help into the current language. Each line of a doc comment is one message of the
//! catalogue, with the context "help".

use clap::builder::{PossibleValue, StyledStr};
use clap::{Arg, Command};
use intent_review_words::{look_up, phrase, table, tr};

/// Clap has no setting for its own words, so they are left out and written again.
pub(super) fn translated(mut program: Command) -> Command {
    // This adds `--help`, `--version` and the `help` command.
    program.build();
    command(program)
}

fn command(mut it: Command) -> Command {
    if let Some(about) = it.get_about().map(text) {
        it = it.about(about);
    }
    if let Some(about) = it.get_long_about().map(text) {
        it = it.long_about(about);
    }
    if let Some(after) = it.get_after_help().map(text) {
        it = it.after_help(after);
    }
    let template = template(&it);
    it.help_template(template).mut_args(argument).mut_subcommands(command)
}

fn template(it: &Command) -> String {
    let header = it.get_styles().get_header();
    let has_shown = |is_positional| {
        it.get_arguments().any(|each| each.is_positional() == is_positional && !each.is_hide_set())
    };
    let sections = [
        (it.has_subcommands(), phrase!("heading" => "Commands"), "{subcommands}"),
        (has_shown(true), phrase!("heading" => "Arguments"), "{positionals}"),
        (has_shown(false), phrase!("heading" => "Options"), "{options}"),
    ];
    let mut page = super::help::opening(it);
    for (_, title, list) in sections.into_iter().filter(|(is_there, ..)| *is_there) {
        page += &format!("\n\n{header}{title}:{header:#}\n{list}");
    }
    page + "{after-help}"
}

fn argument(it: Arg) -> Arg {
    let short = it.get_help().map(text).unwrap_or_default();
    let long = it.get_long_help().map_or_else(|| short.clone(), text);
    if !it.get_action().takes_values() {
        return it.help(short).long_help(long);
    }
    let mut values = it.get_possible_values();
    values.retain(|value| !value.is_hide_set());
    let defaults: Vec<_> = it.get_default_values().iter().map(|it| it.to_string_lossy()).collect();
    let default = match defaults.is_empty() {
        true => String::new(),
        false => tr!("[default: {}]", defaults.join(" ")),
    };
    let names = possible_values(values.iter().map(PossibleValue::get_name));
    let described = described(&values).unwrap_or_else(|| names.clone());
    it.help(joined([&short, &default, &names], " "))
        .long_help(joined([&long, &described, &default], "\n\n"))
        .hide_default_value(true)
        .hide_possible_values(true)
}

/// This is empty if there are none.
pub(super) fn possible_values<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.collect();
    if names.is_empty() { String::new() } else { tr!("[possible values: {}]", names.join(", ")) }
}

/// A list of the values, if each has a description.
fn described(values: &[PossibleValue]) -> Option<String> {
    let width = values.iter().map(|value| value.get_name().len() + 1).max()?;
    let row = |value: &PossibleValue| {
        Some(format!("\n- {:width$} {}", format!("{}:", value.get_name()), text(value.get_help()?)))
    };
    let rows: String = values.iter().map(row).collect::<Option<_>>()?;
    Some(format!("{}:{rows}", phrase!("heading" => "Possible values")))
}

fn joined(parts: [&str; 3], gap: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(gap)
}

fn text(english: &StyledStr) -> String {
    let english = english.to_string();
    english.lines().map(|line| look_up(table!("help"), line)).collect::<Vec<_>>().join("\n")
}
