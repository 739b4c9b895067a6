//! What commands print: results on stdout, and errors with a cause and a next step on stderr.

use crate::terminal::{is_active, line, lines};
use crate::terms::system_words;
use crate::wit::commands::Problem;
use anyhow::{Context, Error, Result};
use intent_review_words::phrase;
use serde_json::Value;
use std::fmt;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

/// An error that says what to do next. When it is the `context` of another error, the other error
/// is shown as its cause.
#[derive(Debug)]
pub(crate) struct Failure {
    what: String,
    hint: String,
}

impl Failure {
    /// Each text is put on one line, so that an argument or a path in it cannot pose as another.
    pub fn new(what: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { what: line(&what.into()), hint: line(&hint.into()) }
    }

    /// Adds rows below the first line.
    pub fn listing(mut self, rows: &[String]) -> Self {
        rows.iter().for_each(|row| self.what += &format!("\n{}", line(row)));
        self
    }

    pub fn hint(&self) -> &str {
        &self.hint
    }
}

/// The component has escaped what it quotes, and its line breaks are its own.
impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self { what: problem.cause, hint: problem.hint }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.what)
    }
}

impl std::error::Error for Failure {}

pub(crate) fn print_error(error: &Error) {
    let shown = |error: &(dyn std::error::Error + 'static)| match error.is::<Failure>() {
        true => error.to_string(),
        false => line(&system_words(&error.to_string())),
    };
    let mut chain = error.chain().map(shown);
    let (what, causes) = (chain.next().unwrap_or_default(), chain.collect::<Vec<_>>().join(": "));
    let hint =
        error.downcast_ref::<Failure>().map(|failure| failure.hint.clone()).unwrap_or_default();
    for (label, text) in
        [(phrase!("error:"), what), (phrase!("cause:"), causes), (phrase!("hint:"), hint)]
    {
        if !text.is_empty() {
            let _ =
                writeln!(io::stderr(), "{label} {}", lines(&text, &" ".repeat(label.width() + 1)));
        }
    }
}

/// Prints `text` and a line break, with control characters spelt out.
pub(crate) fn print(text: &str) -> Result<()> {
    write(format!("{}\n", lines(text, "")).as_bytes())
}

pub(crate) fn print_json(value: &Value) -> Result<()> {
    let mut text = String::new();
    for character in format!("{value:#}\n").chars() {
        // JSON allows these characters unescaped, but a terminal acts on them. They occur only
        // inside strings, so an escape is valid here.
        match character {
            '\u{7f}'.. if is_active(character) => {
                text += &format!("\\u{:04x}", u32::from(character))
            }
            _ => text.push(character),
        }
    }
    write(text.as_bytes())
}

pub(crate) fn write(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes) {
        // A reader such as `head` has closed the pipe because it has read enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context(phrase!("cannot write the output")),
    }
}
