//! A word of a command after the shell has expanded it. A command's output is a word too.

use crate::path::{self, glob};
use crate::text::UNKNOWN;

const MAX_FIELDS: usize = 10_000;
const MAX_EXCEPTIONS: usize = 16;
const MAX_EXCEPTION_BYTES: usize = 128;
const MAX_LITERALS: usize = 16;
/// No common disk allows a longer file name.
const MAX_LITERAL_BYTES: usize = 255;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    pub text: String,
    /// Whether `text` is a glob. We also use a glob, such as `src/**/*.py`, for the files that `find` or a formatter
    /// would visit.
    pub wild: bool,
    /// The pieces of a wild word that are not patterns, though they look like one. In `"app/[id]/"*.tsx` this holds
    /// `[id]`. [`Self::append`] and [`Self::join`] fill it in.
    pub literals: Vec<String>,
    /// Wildcards and recursion pass over names that start with a dot.
    pub skips_hidden: bool,
    /// Wildcards and recursion pass over what git ignores.
    pub skips_ignored: bool,
    /// The globs that an option such as `--exclude` leaves out.
    pub except: Vec<String>,
}

impl Word {
    /// The bytes that a word counts for besides its text. It is fixed so that limits are the same on every platform.
    pub const OVERHEAD: usize = 32;

    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self::new(UNKNOWN)
    }

    /// A word that a program, not the shell, treats as a glob.
    pub fn pattern(text: &str) -> Self {
        Self { wild: glob::is_wild(text), ..Self::new(text) }
    }

    /// The word as a program sees it that expands `*` itself, even where the shell had it in quotes.
    pub fn with_stars_expanded(mut self) -> Self {
        self.wild |= self.text.contains('*');
        self.literals.retain(|literal| !literal.contains('*'));
        self
    }

    pub fn with_text(&self, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            literals: self.literals.clone(),
            except: self.except.clone(),
            ..*self
        }
    }

    /// The files named `names` at any depth in this folder.
    pub fn below(&self, names: &str) -> Self {
        self.join(&Self::pattern(&format!("**/{names}")))
    }

    /// The path `names` in this folder. Either may be a glob, and the other does not become one.
    pub fn join(&self, names: &Self) -> Self {
        self.mixed(names, path::join(&self.text, &names.text))
    }

    /// A word whose text is made from the texts of this word and `other`.
    pub fn mixed(&self, other: &Self, text: String) -> Self {
        let mut word = self.clone();
        word.absorb(other);
        Self { text, ..word }
    }

    /// The path `place`, with this word's exceptions and its handling of hidden and ignored files.
    pub fn moved_to(&self, place: &Self) -> Self {
        Self { wild: place.wild, literals: place.literals.clone(), ..self.with_text(&place.text) }
    }

    /// One name from this word's path as a glob. `None` if the name stands only for itself.
    pub fn glob_for(&self, name: &str) -> Option<String> {
        if !self.wild || !name.contains(glob::is_special) {
            return None;
        }
        let (mut pattern, mut rest) = (String::new(), name);
        while let Some(c) = rest.chars().next() {
            let found = self.literals.iter().filter(|literal| rest.starts_with(*literal));
            let literal = found.max_by_key(|literal| literal.len());
            match literal {
                Some(literal) => pattern.push_str(&glob::escape(literal)),
                None => pattern.push(c),
            }
            rest = rest.get(literal.map_or(c.len_utf8(), String::len)..)?;
        }
        (pattern != glob::escape(name)).then_some(pattern)
    }

    /// The start of its path, up to the first name with a wildcard.
    pub fn literal_folder(&self) -> String {
        let names = self.text.split_inclusive('/');
        names.take_while(|name| self.glob_for(name).is_none()).collect()
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(UNKNOWN)
    }

    /// Whether nothing at all is known of the text.
    pub fn is_blank(&self) -> bool {
        self.text.chars().all(|c| c == UNKNOWN)
    }

    /// Roughly how many bytes a copy of the word takes.
    pub fn size(&self) -> usize {
        Self::OVERHEAD
            + self.text.len()
            + self
                .except
                .iter()
                .chain(&self.literals)
                .map(|text| text.len() + size_of::<String>())
                .sum::<usize>()
    }

    /// If nothing is known about this file name, we assume that it is some file in the current folder.
    pub fn or_some_file(&self) -> Self {
        if self.is_blank() { Self::new(format!("./{UNKNOWN}")) } else { self.clone() }
    }

    /// The fields that the shell makes of this text when it is not quoted.
    pub fn split(&self) -> Vec<Self> {
        let field = |text: &str| Self {
            wild: text.contains(['*', '?']) || (self.wild && glob::is_wild(text)),
            literals: Vec::new(),
            ..self.with_text(text)
        };
        self.text.split_ascii_whitespace().take(MAX_FIELDS).map(field).collect()
    }

    /// The words that a program such as `xargs` makes of this text. Unlike the shell, it expands no globs.
    pub fn words(&self) -> Vec<Self> {
        self.text.split_ascii_whitespace().take(MAX_FIELDS).map(|word| self.line(word)).collect()
    }

    pub fn lines(&self) -> Vec<Self> {
        self.text
            .split(['\n', '\0'])
            .filter(|line| !line.is_empty())
            .take(MAX_FIELDS)
            .map(|line| self.line(line))
            .collect()
    }

    pub fn first_line(&self) -> Self {
        self.line(self.text.lines().next().unwrap_or_default())
    }

    /// The names, one on each line, as a program would print them.
    pub fn listing(names: &[Self]) -> Self {
        names.iter().fold(Self::default(), |mut all, name| {
            all.append(name);
            all.text.push('\n');
            all
        })
    }

    fn line(&self, text: &str) -> Self {
        Self { wild: self.wild && glob::is_wild(text), ..self.with_text(text) }
    }

    pub fn append(&mut self, other: &Self) {
        self.absorb(other);
        self.text.push_str(&other.text);
    }

    /// Takes over everything about `other` but its text.
    fn absorb(&mut self, other: &Self) {
        let plain = match (self.wild, other.wild) {
            (false, true) => self.text.as_str(),
            (true, false) => other.text.as_str(),
            _ => "",
        };
        // A lone `*` is not recorded, because it would also disarm the word's real wildcards.
        let pieces = plain.split(['/', '\n']).filter(|piece| {
            piece.len() <= MAX_LITERAL_BYTES
                && piece.contains(glob::is_special)
                && !piece.chars().all(glob::is_special)
        });
        for piece in pieces.chain(other.literals.iter().map(String::as_str)) {
            if self.literals.len() < MAX_LITERALS
                && !self.literals.iter().any(|known| known == piece)
            {
                self.literals.push(piece.to_owned());
            }
        }
        self.wild |= other.wild;
        self.skips_hidden |= other.skips_hidden;
        self.skips_ignored |= other.skips_ignored;
        for glob in &other.except {
            self.leave_out(glob);
        }
    }

    pub fn leave_out(&mut self, glob: &str) {
        let fits = self.except.len() < MAX_EXCEPTIONS && glob.len() <= MAX_EXCEPTION_BYTES;
        if fits && !self.except.iter().any(|known| known == glob) {
            self.except.push(glob.to_owned());
        }
    }
}

/// A word as a shell would need it written.
pub fn quoted(word: &Word) -> String {
    if word.wild { word.text.clone() } else { format!("'{}'", word.text.replace('\'', "'\\''")) }
}

pub fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}
