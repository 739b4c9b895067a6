//! Reads all the layers of the configuration.

use super::record::Slot;
use super::standing::{self, Kept};
use super::{shelves, trust};
use crate::facts::{Answer, Facts};
use crate::folder::Folder;
use crate::messages::Fault;
use crate::state::Settings;
use crate::text::short_digest;
use intent_review_tree::{Held, Shelved, Stamp};
use xxhash_rust::xxh64::Xxh64;

/// The layers as they were read.
pub struct Layers {
    pub settings: Settings,
    pub kept: Kept,
    /// What the user should put right.
    pub faults: Vec<Fault>,
}

/// Two rounds of a decision read the same layers if this is equal.
#[derive(PartialEq)]
pub struct Version {
    pub stamp: String,
    /// The host's part of the stamp is the same in every round, so this counts its new readings.
    attempt: usize,
}

impl Version {
    /// Asks the host what [`Self::take`] and [`read`] will need to know.
    pub fn ask(facts: &Facts) {
        facts.query(&Stamp::default());
        shelves::ask(facts);
    }

    pub fn take(folder: &dyn Folder, facts: &Facts) -> Self {
        Self { stamp: stamp(folder, facts), attempt: shelves::attempt(facts) }
    }
}

pub fn read(folder: &dyn Folder, facts: &Facts) -> Layers {
    let mut faults = Vec::new();
    let shelved = match shelves::read(facts) {
        Answer::Given(shelved) => shelved,
        Answer::Failed(cause) => Shelved { user: Held::Unreadable(cause), ..Shelved::default() },
        Answer::Awaited | Answer::Unavailable => Shelved::default(),
    };
    let worktree = shelved.main.as_ref().map(|_| short_digest(&[&facts.situation.project_root]));
    let mut kept = Kept::read(folder, &facts.situation.user_key, shelved, &mut faults);
    kept.standings.worktree = worktree;
    let mut settings = trust::Trust::new(folder, facts.situation, &kept).in_force(&mut faults);
    settings.set_standing(&kept.standings);
    settings.is_partial = kept.is_partial;
    // Each round works on a copy of the settings, which then has the digest already.
    settings.pins_digest();
    Layers { settings, kept, faults }
}

/// A short text that changes whenever the result of [`read`] may have. It parses nothing, so that a
/// call which passes costs the same however many rules stand. Take it before reading.
pub fn stamp(folder: &dyn Folder, facts: &Facts) -> String {
    let key = &facts.situation.user_key;
    let mut hash = Xxh64::default();
    let mut add = |bytes: &[u8]| {
        hash.update(&bytes.len().to_le_bytes());
        hash.update(bytes);
    };
    add(key.as_bytes());
    add(facts.query(&Stamp::default()).given().unwrap_or_default().as_bytes());
    match folder.read(trust::FILE) {
        Ok(bytes) => add(&bytes),
        Err(error) => add(format!("{error:?}").as_bytes()),
    }
    let latest = |path| Slot::open(folder, path).ok().filter(|slot| slot.latest() > 0);
    let trusted =
        latest(trust::folder_of(key)).and_then(|slot| folder.read(&slot.latest_file()).ok());
    add(&trusted.unwrap_or_default());
    add(&latest(standing::folder_of(key)).map_or(0, |slot| slot.latest()).to_le_bytes());
    format!("{:x}", hash.digest())
}
