//! Why a new rule is refused. `wording.rs` turns these into sentences.

use crate::rule::Field;
use serde_json::Value;

/// The most entries in one field of a rule, and the longest that each may be.
pub const MAX_ENTRIES: usize = 200;
pub const MAX_ENTRY_BYTES: usize = 1024;

/// Why a new rule is refused. Its text tells the author what to change.
#[derive(Clone, Debug)]
pub enum Refusal {
    NotAnObject,
    NoKind,
    UnknownKind(Value),
    UnknownField {
        kind: &'static str,
        field: String,
        known: Vec<&'static str>,
    },
    MissingField {
        kind: &'static str,
        field: &'static Field,
    },
    /// The rule has none of these fields, of which it needs at least one.
    NeedsOneOf {
        kind: &'static str,
        fields: &'static [&'static str],
    },
    /// `other` is worded to follow "without".
    OnlyWith {
        field: &'static str,
        other: &'static str,
    },
    /// `unless` exempts every use of this entry of `commands`.
    Exempted(String),
    /// The rule gets one of its own examples wrong. `breach` says why it stops one that should pass.
    FailsExample {
        command: String,
        breach: Option<String>,
    },
    /// The value has the wrong type, or is empty.
    WrongShape(&'static Field),
    TooLong(&'static Field),
    /// Every path pattern starts with `!`, so together they match nothing.
    OnlyExceptions(&'static Field),
    BadEntry {
        field: &'static Field,
        entry: String,
        flaw: Flaw,
    },
}

/// What is wrong with one entry of a field. The text in a case is the error from the library that parsed the entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    OutsideProject,
    TooManySegments,
    BadPathGlob(String),
    BadGlob(String),
    BadRegex(String),
    MatchesEmptyText,
    NotOneCommand,
    NeverMatches(Dud),
}

/// Why an entry that is well formed can never match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dud {
    /// Editors and chat programs put in a no-break space, a long dash or a curly quote.
    OddCharacter(char),
    /// `$ git push`
    Prompt,
    /// `git push, git commit`
    List,
    /// `git push.`
    Punctuation,
    /// `DROP TABLE`
    Sql,
    /// `--no-verify`
    Option,
    /// `Edit`, as a command.
    Tool,
    /// `Git push`
    Capitals,
    NoProgram,
    /// `git push`, as a tool.
    NoTool,
    /// `refs/heads/main`
    NoBranch,
}

impl std::error::Error for Refusal {}
