//! What an adapter must remember from one event to the next, because its harness says it only once.

use crate::{DataDir, private};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

/// A note is of use only while its session runs.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Short texts in the data directory. A note that cannot be written is lost without an error.
pub(crate) struct Notes(PathBuf);

impl Notes {
    pub fn of(data: &DataDir) -> Self {
        Self(data.folder("notes"))
    }

    pub fn get(&self, topic: &str, id: &str) -> Option<String> {
        fs::read_to_string(self.file(topic, id)).ok()
    }

    pub fn set(&self, topic: &str, id: &str, text: &str) {
        let file = self.file(topic, id);
        if let Ok(draft) = private::draft(&file, text.as_bytes()) {
            let _ = draft.persist(file);
        }
    }

    pub fn drop_old(&self) {
        for (file, about) in private::newest_first(&self.0) {
            if about.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME)) {
                let _ = fs::remove_file(file);
            }
        }
    }

    fn file(&self, topic: &str, id: &str) -> PathBuf {
        self.0.join(private::digest(format!("{topic} {id}")))
    }
}
