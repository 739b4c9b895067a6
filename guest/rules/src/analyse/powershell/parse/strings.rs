//! Quoted text, here-strings and bare words, with their escapes and variables.

use super::{
    Read, Reader, ends_word, is_double_quote, is_line_end, is_name_character, is_quote,
    is_single_quote,
};
use crate::analyse::powershell::syntax::Expression;

/// Text that is being put together.
#[derive(Default)]
struct Pieces {
    done: Vec<Expression>,
    /// The literal text after the last variable.
    text: String,
}

impl Pieces {
    fn push(&mut self, piece: Expression) {
        self.done.extend([Expression::Text(std::mem::take(&mut self.text)), piece]);
    }

    fn finish(mut self, quoted: bool) -> Expression {
        match (self.done.is_empty(), quoted) {
            (true, true) => Expression::Text(self.text),
            (true, false) => Expression::Bare(self.text),
            (false, _) => {
                self.done.push(Expression::Text(self.text));
                Expression::Joined { pieces: self.done, quoted }
            }
        }
    }
}

impl Reader<'_> {
    /// Reads a string, after its opening quote.
    pub(super) fn quoted(&mut self, expands: bool) -> Read<Expression> {
        let mut pieces = Pieces::default();
        self.quoted_into(&mut pieces, expands)?;
        Ok(pieces.finish(true))
    }

    fn quoted_into(&mut self, pieces: &mut Pieces, expands: bool) -> Read<()> {
        let closes = if expands { is_double_quote } else { is_single_quote };
        while !self.rest.is_empty() {
            if self.peek().is_some_and(is_plain) {
                pieces.text.push_str(self.take_while(is_plain));
            } else if self.next_if(closes).is_none() {
                self.character(pieces, expands)?;
            } else if let Some(doubled) = self.next_if(closes) {
                pieces.text.push(doubled);
            } else {
                return Ok(());
            }
        }
        self.flawed = true;
        Ok(())
    }

    /// Reads from `@'` or `@"` to the line that starts with `'@` or `"@`.
    pub(super) fn here_string(&mut self) -> Read<Expression> {
        self.next();
        let expands = self.next().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        self.take_while(|c| c.is_whitespace() && !is_line_end(c));
        self.flawed |= !self.peek().is_some_and(is_line_end);
        let (mut pieces, opening) = (Pieces::default(), self.rest.len());
        while !self.rest.is_empty() {
            let start = self.rest;
            if self.peek().is_some_and(is_plain) {
                pieces.text.push_str(self.take_while(is_plain));
            } else if !self.eat("\r\n") && self.next_if(is_line_end).is_none() {
                self.character(&mut pieces, expands)?;
            } else if self.peek().is_some_and(closes) && self.second() == Some('@') {
                self.next();
                self.next();
                return Ok(pieces.finish(true));
            } else if start.len() != opening {
                pieces.text.push_str(self.since(start));
            }
        }
        self.flawed = true;
        Ok(pieces.finish(true))
    }

    /// Reads an argument that does not start with a quote. `done` is the part of it that has been read.
    pub(super) fn word(&mut self, done: Vec<Expression>) -> Read<Expression> {
        let (mut pieces, mut quoted) = (Pieces { done, text: String::new() }, false);
        let start = self.rest.len();
        while self.peek().is_some_and(|c| !ends_word(c)) {
            if let Some(quote) = self.next_if(is_quote) {
                quoted = true;
                self.quoted_into(&mut pieces, is_double_quote(quote))?;
            } else {
                self.character(&mut pieces, true)?;
            }
        }
        if self.rest.len() == start {
            self.flawed = true;
            self.eat(",");
        }
        Ok(pieces.finish(quoted))
    }

    /// Reads one character, or in text that `expands` an escape, a variable or a `$(...)`.
    fn character(&mut self, pieces: &mut Pieces, expands: bool) -> Read<()> {
        if expands && self.eat("$(") {
            self.count()?;
            pieces.push(Expression::Statements(self.statements_until(')')?));
        } else if expands && self.at_variable() {
            self.count()?;
            self.next();
            pieces.push(Expression::Variable(self.variable_name()));
        } else if expands && self.eat("`") {
            pieces.text.extend(self.escape());
        } else {
            pieces.text.extend(self.next());
        }
        Ok(())
    }

    /// The character that a backtick and what follows it stand for.
    fn escape(&mut self) -> Option<char> {
        Some(match self.next()? {
            '0' => '\0',
            'a' => '\u{7}',
            'b' => '\u{8}',
            'e' => '\u{1b}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\u{b}',
            'u' if self.eat("{") => {
                let digits = self.take_while(|c| c.is_ascii_hexdigit());
                self.expect("}");
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
            }
            other => other,
        })
    }

    pub(super) fn at_variable(&self) -> bool {
        self.peek() == Some('$')
            && self.second().is_some_and(|c| is_name_character(c) || "{?$^".contains(c))
    }

    /// Reads a name such as `file` or `env:home`, after its dollar sign.
    pub(super) fn variable_name(&mut self) -> String {
        let start = self.rest;
        if self.eat("{") {
            let name = self.take_while(|c| c != '}');
            self.expect("}");
            return name.to_lowercase();
        }
        if self.next_if(|c| "?$^".contains(c)).is_none() {
            self.take_while(|c| is_name_character(c) || c == '?');
            if self.peek() == Some(':') && self.second().is_some_and(is_name_character) {
                self.next();
                self.take_while(is_name_character);
            }
        }
        self.since(start).to_lowercase()
    }
}

/// Whether the character stands for itself in every kind of string.
fn is_plain(c: char) -> bool {
    !(is_quote(c) || is_line_end(c) || matches!(c, '$' | '`'))
}
