//! The first page of the help, which groups the commands by what a user wants to do.

use clap::Command;
use std::fmt::Write;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Set up", &["demo", "init", "doctor", "update", "remove", "completions"]),
    ("Set rules and duties", &["constraint", "adopt", "duty", "policy", "trust"]),
    ("See what is happening", &["status", "log", "statusline"]),
    ("Respond to the agent", &["tasks", "task", "approve", "dismiss", "pause", "resume"]),
    ("Deal with changes that broke a rule", &["changes", "restore", "accept"]),
    ("Try rules out", &["check", "audit", "replay"]),
    ("Rarely run by hand", &["gc", "component", "hook", "submit"]),
];

/// Replaces clap's single list of commands with the groups.
pub(super) fn grouped(program: Command) -> Command {
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let width = program.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or_default();
    let mut page = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in GROUPS {
        let _ = writeln!(page, "\n{header}{title}:{header:#}");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(page, "  {literal}{:width$}{literal:#}  {about}", command.get_name());
        }
    }
    let _ = write!(page, "\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    program.help_template(page)
}

#[test]
fn every_command_is_in_exactly_one_group() {
    let program = super::definition();
    let shown = program.get_subcommands().filter(|command| !command.is_hide_set());
    let mut commands: Vec<_> = shown.map(Command::get_name).collect();
    let mut grouped = GROUPS.map(|(_, names)| names).concat();
    commands.sort_unstable();
    grouped.sort_unstable();
    assert_eq!(grouped, commands, "put each command into one of GROUPS");
}
