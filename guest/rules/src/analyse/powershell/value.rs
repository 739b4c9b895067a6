//! What an expression gives, and what flows through a pipeline.

use super::syntax::Block;
use crate::analyse::programs::some_of;
use crate::effects::{Proof, Word};
use std::rc::Rc;

const TRUE: &str = "True";
const FALSE: &str = "False";

#[derive(Clone)]
pub enum Value {
    /// Text, which may be partly or wholly unknown. Numbers and booleans are text too.
    Text(Word),
    /// Files or folders, as `Get-ChildItem` gives them. The path may be a glob.
    Item {
        path: Word,
        only_files: bool,
    },
    /// A list never holds another list. The empty list is `$null`.
    List(Rc<[Value]>),
    /// A hash table, which can be splatted. Its keys are in lower case.
    Table(Rc<[(String, Vec<Word>)]>),
    Block(Rc<Block>),
    /// A .NET type, such as `io.file`.
    Type(Rc<str>),
    /// A condition that shows a run's success: `$?` when it is true, and `$LASTEXITCODE` when it is false.
    Status {
        proof: Proof,
        when: bool,
    },
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(Word::new(text))
    }

    pub fn unknown() -> Self {
        Self::Text(Word::unknown())
    }

    pub fn null() -> Self {
        Self::List(Rc::new([]))
    }

    pub fn boolean(value: bool) -> Self {
        Self::text(if value { TRUE } else { FALSE })
    }

    pub fn item(path: Word) -> Self {
        Self::Item { path, only_files: false }
    }

    pub fn list(values: impl IntoIterator<Item = Self>) -> Self {
        Self::List(values.into_iter().flat_map(|value| value.items().to_vec()).collect())
    }

    /// What a command's output becomes: one value stays itself, and any other number make a list.
    pub fn of(values: impl IntoIterator<Item = Self>) -> Self {
        let list = Self::list(values);
        if let [only] = list.items() { only.clone() } else { list }
    }

    /// What a program printed, line by line.
    pub fn lines(output: &Word) -> Self {
        Self::of(output.lines().into_iter().map(Self::Text))
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// The text of each item.
    pub fn words(&self) -> Vec<Word> {
        let word = |item: &Self| match item {
            Self::Text(word) | Self::Item { path: word, .. } => word.clone(),
            _ => Word::unknown(),
        };
        self.items().iter().map(word).collect()
    }

    /// The value as it appears inside double quotes.
    pub fn word(&self) -> Word {
        self.joined(" ")
    }

    pub fn joined(&self, separator: &str) -> Word {
        let mut all = Word::default();
        for (at, word) in self.words().iter().enumerate() {
            all.text.push_str(if at == 0 { "" } else { separator });
            all.append(word);
        }
        all
    }

    /// The value as a file or a program receives it, with a line for each item.
    pub fn printed(&self) -> Word {
        let words = self.words();
        let is_blank = |word: &Word| word.is_blank() && !word.is_known();
        if !words.is_empty() && words.iter().all(is_blank) {
            return Word::unknown();
        }
        Word::listing(&words)
    }

    pub fn as_boolean(&self) -> Option<bool> {
        match self.word().text.as_str() {
            TRUE | "1" => Some(true),
            FALSE | "0" => Some(false),
            _ => None,
        }
    }

    /// What is left after a filter. Where the files lie is still known, but not which they are.
    pub fn filtered(&self) -> Self {
        Self::of(self.items().iter().map(|item| match item {
            Self::Item { path, .. } if !path.wild && !path.is_known() => item.clone(),
            Self::Item { path, only_files } => {
                Self::Item { path: some_of(path).first_line(), only_files: *only_files }
            }
            _ => Self::Text(some_of(&item.word()).first_line()),
        }))
    }

    /// Roughly the memory that a copy of its text takes.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(word) | Self::Item { path: word, .. } => word.size(),
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Table(entries) => {
                let size = |(key, words): &(String, Vec<Word>)| {
                    size_of::<Self>() + key.len() + words.iter().map(Word::size).sum::<usize>()
                };
                entries.iter().map(size).sum()
            }
            Self::Block(_) | Self::Type(_) | Self::Status { .. } => size_of::<Self>(),
        }
    }
}
