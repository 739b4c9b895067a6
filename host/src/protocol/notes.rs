//! What an adapter must remember from one event to the next, because its harness says it only once.

use crate::{DataDir, private};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

/// A note is of use only while its session runs.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Short texts in the data directory. A note that cannot be written is lost without an error.
pub(crate) struct Notes(PathBuf);

/// A note that is not written yet.
pub(crate) struct Note {
    file: PathBuf,
    text: String,
}

impl Note {
    fn write(&self) {
        if let Ok(draft) = private::draft(&self.file, self.text.as_bytes()) {
            let _ = draft.persist(&self.file);
        }
    }
}

/// What the user has told the model without any hook being called.
#[derive(Default)]
pub(crate) struct Missed {
    /// The oldest comes first.
    pub said: Vec<String>,
    /// Until this is written, each later hook finds the same words again.
    pub when_handled: Option<Note>,
}

impl Missed {
    pub fn mark_handled(&self) {
        self.when_handled.iter().for_each(Note::write);
    }
}

impl Notes {
    pub fn of(data: &DataDir) -> Self {
        Self(data.folder("notes"))
    }

    pub fn get(&self, topic: &str, id: &str) -> Option<String> {
        fs::read_to_string(self.file(topic, id)).ok()
    }

    pub fn set(&self, topic: &str, id: &str, text: &str) {
        self.prepare(topic, id, text).write();
    }

    pub fn prepare(&self, topic: &str, id: &str, text: &str) -> Note {
        Note { file: self.file(topic, id), text: text.into() }
    }

    pub fn drop_old(&self) {
        for (file, about) in private::newest_first(&self.0) {
            if private::is_older(&about, LIFETIME) {
                let _ = fs::remove_file(file);
            }
        }
    }

    fn file(&self, topic: &str, id: &str) -> PathBuf {
        self.0.join(private::digest(format!("{topic} {id}")))
    }
}
