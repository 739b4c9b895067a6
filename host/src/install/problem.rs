//! The installer's one error: what failed, why, and what to do next.

use crate::terminal::line;
use crate::terms::system_words;
use intent_review_words::{phrase, say, tr};
use std::fmt::{self, Display};
use std::path::Path;

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) struct Problem {
    pub what: String,
    pub cause: String,
    pub hint: String,
}

impl Problem {
    pub fn new(what: impl Display, cause: impl Display, hint: impl Display) -> Self {
        Self { what: what.to_string(), cause: cause.to_string(), hint: hint.to_string() }
    }

    /// A failure that the user can mend once they know its cause.
    pub fn to_fix(what: impl Display, cause: impl Display) -> Self {
        Self::new(what, cause, phrase!("fix that, then run the same command again"))
    }

    /// For `map_err`, on a failure to `verb` the file at `path`.
    pub fn file<E: Display>(verb: Verb, path: &Path) -> impl Fn(E) -> Self + use<E> {
        let path = path.display();
        let what = match verb {
            Verb::Change => tr!("cannot change {path}"),
            Verb::Create => tr!("cannot create {path}"),
            Verb::Delete => tr!("cannot delete {path}"),
            Verb::List => tr!("cannot list {path}"),
            Verb::Read => tr!("cannot read {path}"),
            Verb::Use => tr!("cannot use {path}"),
            Verb::Write => tr!("cannot write {path}"),
        };
        move |cause| Self::to_fix(&what, system_words(&cause.to_string()))
    }
}

/// What could not be done to a file.
#[derive(Clone, Copy)]
pub(crate) enum Verb {
    Change,
    Create,
    Delete,
    List,
    Read,
    Use,
    Write,
}

impl Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [what, cause, hint] = [&self.what, &self.cause, &self.hint].map(|text| line(text));
        say!(out, "error: {what}\ncause: {cause}\nhint: {hint}")
    }
}
