//! A word after expansion: an argument, or the files that it stands for.

use crate::path::{self, glob};
use crate::text::UNKNOWN;

const MAX_FIELDS: usize = 10_000;
const MAX_EXCEPTIONS: usize = 16;
const MAX_EXCEPTION_BYTES: usize = 128;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    pub text: String,
    /// `text` is a glob. What `find` or a formatter would visit is one too, such as `src/**/*.py`.
    pub wild: bool,
    /// Wildcards and recursion pass over names that start with a dot.
    pub skips_hidden: bool,
    /// Wildcards and recursion pass over what git ignores.
    pub skips_ignored: bool,
    /// Globs that are left out.
    pub except: Vec<String>,
}

impl Word {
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

    pub fn with_text(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), except: self.except.clone(), ..*self }
    }

    /// The files named `names` at any depth in this folder.
    pub fn below(&self, names: &str) -> Self {
        Self { wild: true, ..self.with_text(path::join(&self.text, &format!("**/{names}"))) }
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(UNKNOWN)
    }

    /// Whether nothing at all is known of the text.
    pub fn is_blank(&self) -> bool {
        self.text.chars().all(|c| c == UNKNOWN)
    }

    /// Roughly the memory that a copy takes.
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + self.text.len()
            + self.except.iter().map(|glob| glob.len() + size_of::<String>()).sum::<usize>()
    }

    /// A list of names that cannot be seen is taken to name something in the current folder.
    pub fn or_some_file(&self) -> Self {
        if self.is_blank() { Self::new(format!("./{UNKNOWN}")) } else { self.clone() }
    }

    /// The fields that the shell makes of this text when it is not quoted.
    pub fn split(&self) -> Vec<Self> {
        let field = |text: &str| Self { wild: text.contains(['*', '?']), ..self.with_text(text) };
        self.text.split_ascii_whitespace().take(MAX_FIELDS).map(field).collect()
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

    /// Names, as a program would print them.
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
        self.text.push_str(&other.text);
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

pub fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}
