//! Reads and writes the texts that the host keeps for us outside the project's folder.

use crate::facts::{Answer, Facts};
use crate::folder::IoError;
use crate::messages::Fault;
use crate::store::record::CONTENDED;
use intent_review_tree::{Held, Shelf, Shelve, Shelved, Shelves};
use intent_review_words::mark;

/// Why a shelf was not written.
pub enum Unshelved {
    /// The host has a question to answer first, after which everything is decided again.
    Awaited,
    Failed(Fault),
}

/// The number of the latest reading that the host has given.
pub fn attempt(facts: &Facts) -> usize {
    (1..).take_while(|&attempt| facts.knows(&Shelves { attempt })).count()
}

/// Asks for the shelves, without parsing an answer that is there already.
pub fn ask(facts: &Facts) {
    if !facts.knows(&Shelves { attempt: 0 }) {
        read(facts);
    }
}

pub fn read(facts: &Facts) -> Answer<Shelved> {
    facts.query(&Shelves { attempt: attempt(facts) })
}

/// Replaces what the shelf `held` when it was read. If someone else wrote first, this asks for a
/// new reading. `text` must be the same in every round, so it cannot hold the exact time.
pub fn write(facts: &Facts, shelf: Shelf, held: &Held, text: String) -> Result<(), Unshelved> {
    let failed = |cause: String| Unshelved::Failed(Fault::CannotShelve { shelf, cause });
    let expected = expected(held).map_err(failed)?;
    if !facts.complete() {
        return Err(Unshelved::Awaited);
    }
    match facts.query(&Shelve { shelf, expected, text }) {
        Answer::Given(true) => Ok(()),
        Answer::Awaited => Err(Unshelved::Awaited),
        Answer::Failed(cause) => Err(failed(cause)),
        Answer::Given(false) => match facts.query(&Shelves { attempt: attempt(facts) + 1 }) {
            Answer::Awaited => Err(Unshelved::Awaited),
            _ => Err(failed(CONTENDED.to_string())),
        },
        Answer::Unavailable => Err(failed(CONTENDED.to_string())),
    }
}

/// Like [`write`], for a copy that the next session would make anyway. It is tried only once.
pub fn offer(facts: &Facts, shelf: Shelf, held: &Held, text: String) {
    if let Ok(expected) = expected(held) {
        facts.query(&Shelve { shelf, expected, text });
    }
}

/// The error is the cause for which the shelf cannot be written.
fn expected(held: &Held) -> Result<Option<String>, String> {
    match held {
        Held::Text(text) => Ok(Some(text.clone())),
        Held::Nothing => Ok(None),
        Held::Unreadable(cause) => Err(cause.clone()),
        Held::NoShelf => Err(NO_SHELF.to_string()),
    }
}

const NO_SHELF: IoError =
    IoError::Other(mark!("io" => "this host keeps nothing outside the project"));
