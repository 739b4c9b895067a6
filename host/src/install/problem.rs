//! The installer's one error: what failed, why, and what to do next.

use crate::terminal::line;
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

    /// For `map_err`, on a failure to `verb` the file at `path`.
    pub fn file<E: Display>(verb: &str, path: &Path) -> impl Fn(E) -> Self + use<E> {
        let what = format!("cannot {verb} {}", path.display());
        move |cause| Self::new(&what, cause, "fix that, then run the same command again")
    }
}

impl Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [what, cause, hint] = [&self.what, &self.cause, &self.hint].map(|text| line(text));
        write!(out, "error: {what}\ncause: {cause}\nhint: {hint}")
    }
}
