//! Reads PowerShell into a [`Block`].
//!
//! This reader is our own because no crate fits. The analysis needs each argument of a command exactly, and
//! `poshtree` 0.4 splits `../a/b.txt`, `$dir/a.csv` and `2024-01-01.txt` into several, and misses the redirection in
//! `'x' > a.txt`. `ps-parser` evaluates a script and does not show its tree, `oak-powershell` is at an early stage,
//! and `tree-sitter-powershell` is written in C.
//!
//! The reader steps over what it does not understand, and never goes back further than the blanks after a statement.

mod commands;
mod expressions;
mod statements;
mod strings;

use super::syntax::Block;
use crate::TooLarge;
use crate::analyse::shell::{MAX_BYTES, MAX_DEPTH};

/// Keeps the tree within the 64 MB that a script may expand to.
const MAX_PIECES: usize = 250_000;

type Read<T> = Result<T, TooLarge>;

pub struct Script {
    pub block: Block,
    /// Some of the text was not understood.
    pub flawed: bool,
}

pub fn script(text: &str) -> Read<Script> {
    if text.len() > MAX_BYTES {
        return Err(TooLarge::Script);
    }
    let rest = text.trim_start_matches('\u{feff}');
    let mut reader = Reader { rest, depth: 0, pieces: 0, flawed: false };
    let block = reader.block_until(None)?;
    Ok(Script { block, flawed: reader.flawed })
}

struct Reader<'t> {
    rest: &'t str,
    depth: usize,
    pieces: usize,
    flawed: bool,
}

impl<'t> Reader<'t> {
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(TooLarge::Nesting);
        }
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Counts one more piece of the tree.
    fn count(&mut self) -> Read<()> {
        self.pieces += 1;
        if self.pieces > MAX_PIECES {
            return Err(TooLarge::Expansion);
        }
        Ok(())
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn second(&self) -> Option<char> {
        self.rest.chars().nth(1)
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let first = characters.next();
        self.rest = characters.as_str();
        first
    }

    fn next_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        self.peek().filter(|c| wanted(*c)).and_then(|_| self.next())
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) {
        self.flawed |= !self.eat(text);
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The text that has been read since `start` was the rest.
    fn since(&self, start: &'t str) -> &'t str {
        start.get(..start.len() - self.rest.len()).unwrap_or_default()
    }

    /// Steps over one character that has no place here.
    fn stumble(&mut self) {
        self.flawed = true;
        self.next();
    }

    /// Skips spaces, comments and escaped line ends, up to the end of the line.
    fn skip_spaces(&mut self) {
        loop {
            self.take_while(|c| c.is_whitespace() && !is_line_end(c));
            if self.eat("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, rest)| rest);
            } else if self.eat("#") {
                self.take_while(|c| !is_line_end(c));
            } else if !(self.eat("`\r\n") || self.eat("`\n")) {
                return;
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_spaces();
        while self.next_if(is_line_end).is_some() {
            self.skip_spaces();
        }
    }

    /// Runs `read` on what comes next, on this line or a later one. If it finds nothing, the reader stays in place.
    fn ahead(&mut self, read: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.rest;
        self.skip_lines();
        let found = read(self);
        if !found {
            self.rest = start;
        }
        found
    }

    /// Whether the current stage of a pipeline ends here.
    fn at_stage_end(&self) -> bool {
        self.peek().is_none_or(|c| is_line_end(c) || ";|&)}".contains(c))
    }
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

// PowerShell treats typographic quotes and dashes as the plain ones.

fn is_single_quote(c: char) -> bool {
    matches!(c, '\'' | '‘' | '’' | '‚' | '‛')
}

fn is_double_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„')
}

fn is_quote(c: char) -> bool {
    is_single_quote(c) || is_double_quote(c)
}

fn is_dash(c: char) -> bool {
    matches!(c, '-' | '–' | '—' | '―')
}

/// Whether the character ends an argument that is not in quotes.
fn ends_word(c: char) -> bool {
    c.is_whitespace() || ";|&(){},".contains(c)
}
