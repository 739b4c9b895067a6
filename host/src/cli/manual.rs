//! `intent-review help rules [KIND]`, which prints the manual's page on rules or a section of it.

use super::output::{Failure, print, print_error};
use anyhow::Context as _;
use intent_review_rules::{kinds, manual};
use intent_review_words::{Language, phrase, tr};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

/// Returns `None` if the program was started with other arguments.
pub(super) fn print_if_asked() -> Option<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    if words.next()? != "help" || words.next()? != "rules" {
        return None;
    }
    let kind = words.next().map(|kind| kind.to_string_lossy().into_owned());
    let unknown = || {
        let names: Vec<_> = kinds().map(|kind| kind.name).collect();
        Failure::new(
            tr!("{:?} is not a kind of rule", kind.as_deref().unwrap_or_default()),
            tr!("use one of {}", names.join(", ")),
        )
    };
    let printed = manual(kind.as_deref()).with_context(unknown).and_then(|text| print(&text));
    if printed.is_ok() && Language::current() != Language::ENGLISH && io::stderr().is_terminal() {
        let note = phrase!("This page is in English only, because the model reads it too.");
        let _ = writeln!(io::stderr(), "{note}");
    }
    Some(printed.inspect_err(print_error).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}
