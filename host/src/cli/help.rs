//! The first page of the help, which groups the commands by what a user wants to do.

use clap::Command;
use intent_review_words::phrase;
use std::fmt::Write;

fn groups() -> [(&'static str, &'static [&'static str]); 7] {
    [
        (
            phrase!("heading" => "Set up"),
            &["demo", "init", "doctor", "update", "remove", "completions"],
        ),
        (
            phrase!("heading" => "Set rules and duties"),
            &["constraint", "adopt", "duty", "policy", "trust"],
        ),
        (phrase!("heading" => "See what is happening"), &["status", "log", "statusline"]),
        (
            phrase!("heading" => "Respond to the agent"),
            &["tasks", "task", "approve", "dismiss", "pause", "resume"],
        ),
        (
            phrase!("heading" => "Deal with changes that broke a rule"),
            &["changes", "restore", "accept"],
        ),
        (phrase!("heading" => "Try rules out"), &["check", "audit", "replay"]),
        (phrase!("heading" => "Rarely run by hand"), &["gc", "component", "hook", "submit"]),
    ]
}

/// The start of a command's help, as a template: what it does, and its usage.
pub(super) fn opening(command: &Command) -> String {
    let (style, title) = (command.get_styles().get_usage(), phrase!("heading" => "Usage"));
    format!("{{about-with-newline}}\n{style}{title}:{style:#} {{usage}}")
}

/// Replaces clap's single list of commands with the groups.
pub(super) fn grouped(program: Command) -> Command {
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let width = program.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or_default();
    let mut page = opening(&program) + "\n";
    for (title, names) in groups() {
        let _ = writeln!(page, "\n{header}{title}:{header:#}");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(page, "  {literal}{:width$}{literal:#}  {about}", command.get_name());
        }
    }
    let options = phrase!("heading" => "Options");
    let _ = write!(page, "\n{header}{options}:{header:#}\n{{options}}{{after-help}}");
    program.help_template(page)
}

#[test]
fn every_command_is_in_exactly_one_group() {
    let program = super::definition();
    let shown = program.get_subcommands().filter(|command| !command.is_hide_set());
    let mut commands: Vec<_> = shown.map(Command::get_name).collect();
    let mut grouped = groups().map(|(_, names)| names).concat();
    commands.sort_unstable();
    grouped.sort_unstable();
    assert_eq!(grouped, commands, "put each command into one of the groups");
}
