//! Refuses a script before the parser sees it, if parsing it could exhaust the stack or take more than linear time.
//!
//! The parser recurses once for each level of nesting and each link of a chain. This scan follows just enough
//! syntax to count those, and to leave out quoted text and heredocs, where anything goes.

use crate::TooLarge;

pub const MAX_BYTES: usize = 4 << 20;
pub const MAX_DEPTH: usize = 32;
pub const MAX_LINKS: usize = 1000;
/// The parser compares each brace in a word with each of the word's quotes and expansions.
const MAX_WORD_WORK: usize = 20_000_000;

/// How [`Scan::open`] records a construct that a word closes. These bytes never occur in UTF-8.
const FI: u8 = 0xf8;
const DONE: u8 = 0xf9;
const ESAC: u8 = 0xfa;
const GROUP: u8 = 0xfb;

/// Returns the text that would close whatever the script leaves open.
pub fn check(script: &str) -> Result<String, TooLarge> {
    if script.len() > MAX_BYTES {
        return Err(TooLarge::Script);
    }
    let mut scan = Scan { rest: script.as_bytes(), command_start: true, ..Scan::default() };
    while let Some((&byte, rest)) = scan.rest.split_first() {
        let word = scan.rest;
        scan.rest = rest;
        scan.step(byte, word);
        if scan.open.len() > MAX_DEPTH {
            return Err(TooLarge::Nesting);
        }
        if scan.links > MAX_LINKS {
            return Err(TooLarge::Chain);
        }
        if scan.work > MAX_WORD_WORK {
            return Err(TooLarge::Braces);
        }
    }
    let closers = scan.open.iter().rev().map(|closer| match *closer {
        FI => "\nfi",
        DONE => "\ndone",
        ESAC => "\nesac",
        GROUP => "\n}",
        b')' => "\n)",
        b'}' => "}",
        b'`' => "`",
        b'"' => "\"",
        _ => "'",
    });
    Ok(closers.collect())
}

#[derive(Default)]
struct Scan<'a> {
    rest: &'a [u8],
    /// The byte that closes each open construct.
    open: Vec<u8>,
    heredocs: Vec<Vec<u8>>,
    command_start: bool,
    in_word: bool,
    /// The last thing seen was an operator such as `&&`, so a new line does not end the chain.
    chained: bool,
    links: usize,
    /// These three count, in the current word, the quotes and expansions, all the braces, and the braces outside
    /// quotes.
    spans: usize,
    braces: usize,
    bare_braces: usize,
    work: usize,
}

impl<'a> Scan<'a> {
    fn step(&mut self, byte: u8, from_here: &[u8]) {
        let top = self.open.last().copied();
        let (quoted, parameter) = (top == Some(b'"'), top == Some(b'}'));
        let starts_word = !std::mem::replace(&mut self.in_word, true);
        if matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`')
            && !(quoted && matches!(byte, b'\\' | b'\'' | b'"'))
        {
            self.spans += 1;
            self.work += self.braces;
        }
        self.chained &= byte.is_ascii_whitespace();
        if !quoted {
            self.work += self.bare_braces.saturating_mul(self.spans + 1).min(MAX_WORD_WORK);
        }
        match byte {
            b'\\' => self.skip(1),
            b'$' if self.eat(b'{') => self.open.push(b'}'),
            b'$' if self.eat(b'(') => self.open_command(b')'),
            b'$' if !quoted && self.eat(b'\'') => self.skip_ansi_quote(),
            _ if top == Some(byte) => {
                self.open.pop();
                self.command_start = byte == b')';
            }
            b'`' => self.open_command(b'`'),
            b'{' if quoted => self.brace(1),
            _ if quoted => {}
            b'"' => self.open.push(b'"'),
            b'\'' => {
                let text = self.take_until(b'\'');
                self.brace(text.iter().filter(|byte| **byte == b'{').count());
                if !self.eat(b'\'') {
                    self.open.push(b'\'');
                }
            }
            _ if parameter => {}
            b'(' if self.eat(b')') => {
                self.prefix();
                (self.command_start, self.in_word) = (true, false);
            }
            b'(' => self.open_command(b')'),
            b'#' if starts_word => drop(self.take_until(b'\n')),
            b'<' if self.eat(b'<') => self.heredoc(),
            b'<' | b'>' => {
                self.links += usize::from(self.open.ends_with(b"))"));
                self.end_word();
            }
            b' ' | b'\t' => self.end_word(),
            b';' | b'&' | b'|' | b'\n' | b')' => self.separator(byte),
            _ if starts_word && self.keyword(from_here) => {}
            b'{' => self.bare_braces += 1,
            b'}' => self.bare_braces = self.bare_braces.saturating_sub(1),
            // Each operator of `$((1 + 2))` or `[[ a ]]` deepens its tree as a link of a chain does.
            b'+' | b'*' | b'-' | b',' | b'!' | b'~' | b'=' | b'?' | b'/' | b'%' | b'^'
                if self.open.ends_with(b"))") =>
            {
                self.links += 1;
            }
            _ => {}
        }
    }

    /// Follows a reserved word at the start of a command, and says whether there was one.
    fn keyword(&mut self, from_here: &[u8]) -> bool {
        let word = from_here.get(..10).unwrap_or(from_here);
        let word = word.split(|byte| b" \t\n;&|()<>".contains(byte)).next().unwrap_or_default();
        let at_start = std::mem::replace(&mut self.command_start, true);
        match word {
            b"{" => self.open.push(GROUP),
            b"!" | b"elif" | b"coproc" | b"time" | b"function" => self.prefix(),
            b"if" if at_start => self.open.push(FI),
            b"case" if at_start => self.open.push(ESAC),
            b"while" | b"until" | b"for" | b"select" if at_start => self.open.push(DONE),
            b"fi" | b"done" | b"esac" | b"}" if at_start => {
                self.open.pop_if(|top| *top >= FI);
            }
            b"then" | b"else" | b"do" if at_start => {}
            _ => {
                self.command_start = false;
                return false;
            }
        }
        true
    }

    /// Counts a word such as `!` or `f()`, which holds the next command inside it and takes more stack than a link.
    fn prefix(&mut self) {
        self.links += 10;
        self.chained = true;
    }

    fn separator(&mut self, byte: u8) {
        self.end_word();
        let chains = matches!(byte, b'&' | b'|');
        if chains {
            self.eat(byte);
        }
        self.links += 1;
        if byte == b'\n' {
            for delimiter in std::mem::take(&mut self.heredocs) {
                self.skip_heredoc(&delimiter);
            }
            if self.open.is_empty() && !self.chained {
                self.links = 0;
            }
        } else {
            self.chained = chains;
        }
        self.command_start = true;
    }

    fn heredoc(&mut self) {
        if self.eat(b'<') {
            return;
        }
        self.eat(b'-');
        let line = self.rest.trim_ascii_start();
        let word = line.split(|byte| b" \t\n;&|()<>".contains(byte)).next().unwrap_or_default();
        self.rest = line.get(word.len()..).unwrap_or_default();
        // In `$((1 << 2))`, `<<` is a shift and starts no heredoc.
        if !self.open.ends_with(b"))") || word.first().is_some_and(|byte| b"'\"".contains(byte)) {
            self.heredocs
                .push(word.iter().copied().filter(|byte| !b"'\"\\".contains(byte)).collect());
            self.links += 1;
        }
    }

    fn skip_heredoc(&mut self, delimiter: &[u8]) {
        while !self.rest.is_empty() {
            let before = self.rest;
            let line = self.take_until(b'\n');
            let after = line.trim_ascii_start().strip_prefix(delimiter).map(<[u8]>::trim_ascii);
            if after.is_some_and(|after| after.starts_with(b")")) {
                self.rest = before;
                return;
            }
            self.skip(1);
            if after.is_some_and(<[u8]>::is_empty) && !line.starts_with(b" ") {
                return;
            }
        }
    }

    fn skip_ansi_quote(&mut self) {
        while !self.rest.is_empty() && !self.eat(b'\'') {
            self.eat(b'\\');
            self.skip(1);
        }
    }

    fn open_command(&mut self, closer: u8) {
        self.open.push(closer);
        (self.command_start, self.in_word) = (true, false);
    }

    fn brace(&mut self, count: usize) {
        self.braces += count;
        self.work += count.saturating_mul(self.spans).min(MAX_WORD_WORK + 1);
    }

    fn end_word(&mut self) {
        (self.in_word, self.spans, self.braces, self.bare_braces) = (false, 0, 0, 0);
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.rest.first() == Some(&byte);
        self.skip(usize::from(found));
        found
    }

    fn skip(&mut self, count: usize) {
        self.rest = self.rest.get(count..).unwrap_or_default();
    }

    fn take_until(&mut self, end: u8) -> &'a [u8] {
        let (taken, rest) = self
            .rest
            .split_at(self.rest.iter().position(|byte| *byte == end).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }
}
