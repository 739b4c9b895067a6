//! Trouble with what is stored in `.intent-review/`.

use super::Mistake;
use crate::folder::IoError;
use crate::text::excerpt;
use crate::wit::commands::Problem;
use intent_review_tree::Shelf;
use intent_review_words::{count, phrase, tr};

/// Paths are relative to `.intent-review/`.
#[derive(Clone, Debug)]
pub enum Fault {
    CannotSave(IoError),
    CannotRead {
        path: String,
        error: IoError,
    },
    NewerFormat {
        path: String,
    },
    /// Every generation of a session is damaged.
    SessionIsLost {
        path: String,
    },
    /// The latest generation of a session is damaged.
    SessionFellBack {
        path: String,
    },
    /// The latest generation of a record of the whole project is damaged.
    RecordFellBack {
        path: String,
        kept: String,
    },
    /// Intent Loop's file cannot be imported. With no cause, it is in another version's format.
    CannotImport {
        path: String,
        cause: Option<String>,
    },
    ConfigUnreadable(IoError),
    ConfigTooLarge,
    ConfigIsNotUtf8,
    ConfigIsWrong(Mistake),
    /// `config.toml` has changes that wait for trust. An earlier version may be in force.
    ConfigUntrusted {
        has_earlier: bool,
    },
    /// The user has trusted what `config.toml` says, but it lacks something that is in force here.
    ConfigIsAnotherVersion,
    ConfigIsGone,
    /// This many pins are in force although the user's trust in them cannot be confirmed.
    TrustInDoubt {
        doubt: Doubt,
        pins: usize,
    },
    ConfigChangedMeanwhile,
    NothingToTrust,
    GlobalIsWrong {
        path: String,
        mistake: Mistake,
    },
    GlobalUnreadable {
        path: String,
        cause: String,
    },
    StandingIsDamaged(Shelf),
    ShelfUnreadable {
        shelf: Shelf,
        cause: String,
    },
    CannotShelve {
        shelf: Shelf,
        cause: String,
    },
    NoUserKey,
}

/// Why a trust record cannot be confirmed.
#[derive(Clone, Copy, Debug)]
pub enum Doubt {
    AnotherKey,
    Damaged,
    Newer,
}

fn held_on(shelf: Shelf) -> &'static str {
    match shelf {
        Shelf::Repository => phrase!("your adopted and local rules for this project"),
        Shelf::User => phrase!("your rules for all projects"),
        Shelf::Global => phrase!("your global file"),
    }
}

impl Fault {
    pub fn problem(&self) -> Problem {
        const CONFIG: &str = ".intent-review/config.toml";
        let (cause, hint) = match self {
            Self::CannotSave(error) => (
                tr!("cannot save in .intent-review/: {error}"),
                phrase!("free some space or make the folder writable"),
            ),
            Self::CannotRead { path, error } => {
                (tr!("cannot read .intent-review/{path}: {error}"), phrase!("make it readable"))
            }
            Self::NewerFormat { path } => (
                tr!(".intent-review/{path} was saved by a newer version of intent-review"),
                phrase!("update intent-review and restart the agent"),
            ),
            Self::SessionIsLost { path } => (
                tr!("this session's state in .intent-review/{path} is damaged, and no good copy \
                     is left"),
                phrase!(
                    "repair the files, or move that folder away to start without its constraints"
                ),
            ),
            Self::SessionFellBack { path } => (
                tr!("the latest file in .intent-review/{path} is damaged, so the file before it \
                     is in use"),
                phrase!("check that the session's latest constraint is there"),
            ),
            Self::RecordFellBack { path, kept } => (
                tr!("a file in .intent-review/{path} was damaged, and is kept as {kept}"),
                phrase!(
                    "check `intent-review status`, as the latest change to tasks, duties or the list \
                 of sessions may be lost"
                ),
            ),
            Self::CannotImport { path, cause } => (
                tr!(
                    "cannot import Intent Loop's .intent-review/{path}: {}",
                    cause.as_deref().unwrap_or(phrase!("it is not in the format of version 0.3.1"))
                ),
                phrase!("repair that file, or move it away to start without its constraints"),
            ),
            Self::ConfigUnreadable(error) => {
                (tr!("cannot read {CONFIG}: {error}"), phrase!("make it a readable file"))
            }
            Self::ConfigTooLarge => {
                (tr!("cannot read {CONFIG}: it is larger than 1 MiB"), phrase!("shorten it"))
            }
            Self::ConfigIsNotUtf8 => {
                (tr!("cannot read {CONFIG}: it is not UTF-8"), phrase!("save it as UTF-8"))
            }
            Self::ConfigIsWrong(mistake) => (
                format!("{CONFIG}: {mistake}"),
                phrase!("correct it, then run `intent-review trust`"),
            ),
            Self::ConfigUntrusted { has_earlier } => {
                let meanwhile = match has_earlier {
                    true => phrase!("the last trusted version still applies"),
                    false => phrase!("it is not applied yet"),
                };
                (
                    tr!("{CONFIG} has changes that you have not trusted; {meanwhile}"),
                    phrase!("read it, then run `intent-review trust`"),
                )
            }
            Self::ConfigIsAnotherVersion => (
                tr!("{CONFIG} lacks something of the version that you last trusted in this \
                     worktree; the pins of both apply"),
                phrase!("to keep only what the file says, run `intent-review trust`"),
            ),
            Self::ConfigIsGone => (
                tr!("{CONFIG} is gone; the last trusted version still applies"),
                phrase!(
                    "put it back with `intent-review restore .intent-review/config.toml`, or run \
                 `intent-review trust` to drop what it held"
                ),
            ),
            Self::TrustInDoubt { doubt, pins } => {
                let trust = phrase!("read the file, then run `intent-review trust`");
                let (why, hint) = match doubt {
                    Doubt::AnotherKey => {
                        (phrase!("made by another user or with another HOME"), trust)
                    }
                    Doubt::Damaged => (phrase!("changed or damaged"), trust),
                    Doubt::Newer => (
                        phrase!("saved by a newer version of intent-review"),
                        phrase!("update intent-review and restart the agent"),
                    ),
                };
                let cause = tr!(
                    "cannot confirm that you trusted {CONFIG}, because the record of that was \
                     {why}. The agent is still held to {} from it, but unconfirmed policies, \
                     duties and settings are off",
                    count!(*pins, "pinned constraint")
                );
                (cause, hint)
            }
            Self::ConfigChangedMeanwhile => (
                tr!("{CONFIG} has changed in the meantime, so nothing was trusted"),
                phrase!("run `intent-review trust` again"),
            ),
            Self::GlobalIsWrong { path, mistake } => (
                tr!("{path}: {mistake}; what the file said before still applies"),
                phrase!("correct it"),
            ),
            Self::GlobalUnreadable { path, cause } => (
                tr!("cannot read {path}: {cause}; what the file said before still applies"),
                phrase!("make it a readable UTF-8 file of at most 1 MiB"),
            ),
            Self::StandingIsDamaged(shelf) => (
                tr!(
                    "the record of {} is damaged or was signed with another key, so some may be missing",
                    held_on(*shelf)
                ),
                phrase!(
                    "check `intent-review constraint list`, and adopt or add again what is missing"
                ),
            ),
            Self::ShelfUnreadable { shelf, cause } => (
                tr!("cannot read {}: {}", held_on(*shelf), excerpt(cause, 500)),
                phrase!("remove the cause; `intent-review doctor` may find it"),
            ),
            Self::CannotShelve { shelf, cause } => (
                tr!("cannot save {}: {}", held_on(*shelf), excerpt(cause, 500)),
                phrase!("remove the cause and try again"),
            ),
            Self::NothingToTrust => (
                tr!("there is no {CONFIG} to trust"),
                phrase!("run this inside the project that has one"),
            ),
            Self::NoUserKey => (
                phrase!("this host gave no user key, so nothing can be trusted").into(),
                phrase!("use the intent-review command"),
            ),
        };
        Problem { cause, hint: hint.into() }
    }

    /// The problem when it stands in the way of work, with how to go on regardless.
    pub fn with_way_out(&self) -> String {
        let Problem { cause, hint } = self.problem();
        tr!("{cause}. Next: {hint}, or send `intent-review pause` to go on without it.")
    }

    /// The problem when it kept the user's message from being stored.
    pub fn for_lost_message(&self) -> String {
        tr!("your message will not be reviewed: {}", self.with_way_out())
    }
}
