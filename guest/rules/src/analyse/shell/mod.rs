//! Follows a shell script without running it.
//!
//! Every branch is taken, and a loop is walked once for each word that is known. What a command prints is a
//! [`Word`] too, so that text and file names flow through pipes and substitutions.

mod expand;
mod flow;
mod limits;
mod lone;
mod parse;
mod quotes;
mod scope;
mod simple;

pub use limits::{MAX_BYTES, MAX_DEPTH, MAX_LINKS};
pub use lone::{Lone, lone_command};
pub use scope::{Scope, Variables};

use crate::analyse::Analysis;
use crate::effects::{Proof, Word};
use rable::Node;

/// A walk over one parsed script.
struct Shell<'s, 'a, 'n> {
    analysis: &'s mut Analysis<'a>,
    functions: Vec<(&'n str, &'n Node)>,
    /// The functions that are being walked. A recursive call to one of them is not followed.
    calls: Vec<&'n str>,
    /// The runs that have certainly succeeded if `$?` is zero.
    status: Proof,
    /// The runs that had succeeded at the first `exit 0`. The script may end there, so its success proves nothing
    /// later.
    early_success: Option<Proof>,
    /// The latest exit was a `return`, which ends a function but not the shell.
    returned: bool,
}

impl<'s, 'a> Shell<'s, 'a, '_> {
    fn new(analysis: &'s mut Analysis<'a>) -> Self {
        Self {
            analysis,
            functions: Vec::new(),
            calls: Vec::new(),
            status: None,
            early_success: None,
            returned: false,
        }
    }
}

impl Analysis<'_> {
    /// Follows a script in the current shell, and returns what it prints.
    pub fn script(&mut self, text: &str, stdin: &Word) -> Word {
        let nodes = parse::recovering(self, text);
        let mut shell = Shell::new(self);
        let outcome = shell.sequence(&nodes, stdin);
        self.given = shell.early_success.unwrap_or(outcome.ok);
        outcome.output
    }

    /// Follows a script in a new shell.
    pub fn child_script(&mut self, text: &str) -> Word {
        self.child(None, |child| {
            (child.scope.exits_on_error, child.scope.pipefail) = (false, false);
            child.script(text, &Word::unknown())
        })
    }
}
