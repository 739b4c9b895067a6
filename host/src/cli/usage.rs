//! Reads the command line, and keeps the arguments in a usage error from controlling the terminal.

use super::args::Cli;
use super::definition;
use crate::terminal::line;
use clap::FromArgMatches;
use std::env;

/// Ends the process after a usage error, or after printing the help or the version.
pub(super) fn parse() -> Cli {
    let parsed = definition().try_get_matches().and_then(|found| Cli::from_arg_matches(&found));
    parsed.unwrap_or_else(|error| {
        // Clap quotes arguments in several parts of a message. So the message is made again, from
        // arguments in which each control character is spelt out.
        let spelt = env::args_os().map(|word| line(&word.to_string_lossy()));
        match definition().try_get_matches_from(spelt) {
            Err(harmless) if harmless.kind() == error.kind() => harmless.exit(),
            _ => definition().error(error.kind(), error.kind()).exit(),
        }
    })
}
