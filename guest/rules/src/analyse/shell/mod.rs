//! Follows a shell script without running it.
//!
//! Every branch is taken, and a loop is walked once for each word that is known. What a command prints is a
//! [`Word`] too, so that text and file names flow through pipes and substitutions. An opened script is walked
//! by the same code, but `certain.rs` then decides which branches count.

mod calls;
mod certain;
mod decide;
mod expand;
mod flow;
mod limits;
mod lone;
mod parse;
mod quotes;
mod scope;
mod simple;
mod zsh;

pub use limits::{MAX_BYTES, MAX_DEPTH, MAX_LINKS};
pub use lone::{Lone, lone_command};
pub use scope::{Scope, Variables};

use crate::analyse::Analysis;
use crate::effects::{Proof, Word};
use rable::Node;
use std::rc::Rc;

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
    /// The lines of the file that the nodes come from. `None` if they are not a file's own.
    lines: Option<Rc<Lines>>,
    /// The outer values of the variables that an opened script's function has made local.
    locals: Vec<(String, Vec<Word>)>,
}

struct Lines {
    first: usize,
    /// The position of each line break, counted in characters as the parser counts.
    breaks: Vec<usize>,
}

impl Lines {
    fn of(&self, node: &Node) -> usize {
        self.first + self.breaks.partition_point(|at| *at < node.span.start)
    }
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
            lines: None,
            locals: Vec::new(),
        }
    }
}

impl Analysis<'_> {
    /// Follows a script in the current shell, and returns what it prints.
    pub fn script(&mut self, text: &str, stdin: &Word) -> Word {
        self.numbered_script(text, None, stdin)
    }

    /// Follows the text of an opened file in the current shell. It starts on line `first` of that file.
    pub fn script_file(&mut self, text: &str, first: usize) {
        let breaks = text.chars().enumerate().filter(|(_, c)| *c == '\n').map(|(at, _)| at);
        let lines = Lines { first, breaks: breaks.collect() };
        self.numbered_script(text, Some(Rc::new(lines)), &Word::unknown());
    }

    fn numbered_script(&mut self, text: &str, lines: Option<Rc<Lines>>, stdin: &Word) -> Word {
        let nodes = parse::recovering(self, text);
        let mut shell = Shell { lines, ..Shell::new(self) };
        let outcome = shell.sequence(&nodes, stdin);
        self.given = shell.early_success.unwrap_or(outcome.ok);
        outcome.output
    }

    /// Follows a script in a new shell.
    pub fn child_script(&mut self, text: &str) -> Word {
        self.child(None, |child| {
            child.scope.start_process();
            child.script(text, &Word::unknown())
        })
    }
}
