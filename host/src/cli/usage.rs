//! Reads the command line, and keeps the arguments in a usage error from controlling the terminal.

use super::args::Cli;
use super::output::{Failure, print_error};
use super::{definition, help, help_words};
use crate::terminal::line;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Error, FromArgMatches};
use intent_review_words::{Language, phrase, tr};
use std::{env, process};

/// Ends the process after a usage error, or after printing the help or the version.
pub(super) fn parse() -> Cli {
    let parsed = Cli::command().try_get_matches().and_then(|found| Cli::from_arg_matches(&found));
    parsed.unwrap_or_else(|error| {
        let is_english = Language::current() == Language::ENGLISH;
        let mut program = match is_english {
            true => definition(),
            false => help::grouped(help_words::translated(Cli::command())),
        };
        // Clap quotes arguments in several parts of a message. So the message is made again, from
        // arguments in which each control character is spelt out.
        let spelt = env::args_os().map(|word| line(&word.to_string_lossy()));
        let error = match program.clone().try_get_matches_from(spelt) {
            Err(harmless) if harmless.kind() == error.kind() => harmless,
            _ => program.error(error.kind(), error.kind()),
        };
        let is_help = error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
        if is_english || is_help || !error.use_stderr() {
            error.exit()
        }
        print_error(&translated(&error));
        process::exit(error.exit_code())
    })
}

/// Clap words its errors in English only, so another language gets one of ours with the same facts.
fn translated(error: &Error) -> anyhow::Error {
    let values = match error.get(ContextKind::ValidValue) {
        Some(ContextValue::Strings(values)) => values.as_slice(),
        _ => &[],
    };
    let mut rows = vec![help_words::possible_values(values.iter().map(String::as_str))];
    if let Some((_, usage)) = fact(error, ContextKind::Usage).split_once(": ") {
        rows.push(format!("{}: {usage}", phrase!("heading" => "Usage")));
    }
    rows.retain(|row| !row.is_empty());
    let failure = Failure::new(mistake(error), hint(error)).listing(&rows);
    match std::error::Error::source(error) {
        Some(cause) => anyhow::Error::msg(cause.to_string()).context(failure),
        None => failure.into(),
    }
}

fn mistake(error: &Error) -> String {
    let argument = fact(error, ContextKind::InvalidArg);
    let value = fact(error, ContextKind::InvalidValue);
    let command = fact(error, ContextKind::InvalidSubcommand);
    let other = fact(error, ContextKind::PriorArg);
    match error.kind() {
        ErrorKind::InvalidUtf8 => tr!("usage" => "an argument is not UTF-8"),
        ErrorKind::InvalidSubcommand => tr!("usage" => "there is no command '{command}'"),
        ErrorKind::MissingSubcommand => tr!("usage" => "'{command}' needs one of its commands"),
        ErrorKind::UnknownArgument => tr!("usage" => "'{argument}' is not expected here"),
        ErrorKind::InvalidValue if value.is_empty() => tr!("usage" => "'{argument}' needs a value"),
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => {
            tr!("usage" => "'{value}' is not a valid value for '{argument}'")
        }
        ErrorKind::TooManyValues => {
            tr!("usage" => "'{value}' is one value too many for '{argument}'")
        }
        ErrorKind::MissingRequiredArgument => {
            tr!("usage" => "these arguments are missing: {argument}")
        }
        ErrorKind::ArgumentConflict if argument == other => {
            tr!("usage" => "'{argument}' can be given only once")
        }
        ErrorKind::ArgumentConflict if !other.is_empty() => {
            tr!("usage" => "'{argument}' cannot be used with '{other}'")
        }
        _ => tr!("usage" => "the arguments cannot be understood"),
    }
}

fn hint(error: &Error) -> String {
    use ContextKind::{SuggestedArg, SuggestedSubcommand, SuggestedValue};
    let similar = [SuggestedSubcommand, SuggestedArg, SuggestedValue].map(|kind| fact(error, kind));
    let argument = fact(error, ContextKind::InvalidArg);
    let may_be_value = fact(error, ContextKind::Suggested).contains(&format!("-- {argument}"));
    match similar.concat() {
        similar if !similar.is_empty() => tr!("usage" => "did you mean {}?", similar),
        _ if may_be_value => {
            tr!("usage" => "if '{argument}' is meant as a value, write '-- {argument}'")
        }
        _ => tr!("usage" => "`--help` describes the command"),
    }
}

fn fact(error: &Error, kind: ContextKind) -> String {
    error.get(kind).map(ToString::to_string).unwrap_or_default()
}
