//! Writes the first release's plain records again with escapes, so that a search of the project no
//! longer matches them. What they say does not change.

use super::record::{Slot, Versioned};
use super::trust::RECORDS;
use super::{PROJECT, SESSION_LIST, encode};
use crate::folder::{Folder, IoError, names};
use crate::state::Unknown;
use serde::{Deserialize, Serialize};

/// Any record, with all of its fields.
#[derive(Serialize, Deserialize)]
struct AnyRecord {
    oldest_reader: u32,
    #[serde(flatten)]
    fields: Unknown,
}

impl Versioned for AnyRecord {
    fn oldest_reader(&self) -> u32 {
        self.oldest_reader
    }
}

/// Upgrades the records of the whole project. What fails is left for the next time.
pub fn shared_records(folder: &dyn Folder, now: u64) {
    let trust = names(folder, RECORDS).unwrap_or_default();
    let trust = trust.iter().map(|name| format!("{RECORDS}/{name}"));
    for path in trust.chain([PROJECT, SESSION_LIST].map(String::from)) {
        record::<AnyRecord>(folder, path, encode, now);
    }
}

/// Upgrades one record, unless it is damaged or was edited.
pub fn record<T: Versioned>(
    folder: &dyn Folder,
    path: String,
    encode: fn(&T) -> Result<Vec<u8>, IoError>,
    now: u64,
) {
    // A record keeps two generations.
    for _ in 0..2 {
        let Ok(mut slot) = Slot::open(folder, path.clone()) else { return };
        if slot.has_plain_generation(folder)
            && let Ok(Some(value)) = slot.read::<T>(folder)
            && slot.is_sound()
            && let Ok(bytes) = encode(&value)
            && slot.write(folder, &bytes, now).is_ok()
        {
            continue;
        }
        return;
    }
}
