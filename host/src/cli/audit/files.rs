//! Finds the transcripts that were written to lately, of every project.

use super::tally::Tally;
use crate::harness::Host;
use crate::wit::types::Timestamp;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;
use walkdir::WalkDir;

/// No harness keeps a transcript deeper below its folder.
const DEEPEST: usize = 6;

pub(super) struct Transcript {
    pub host: Host,
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: Timestamp,
}

/// The oldest comes first. Where it looked, and what it could not open, goes to `tally`.
pub(super) fn find(tally: &mut Tally) -> Vec<Transcript> {
    let mut found = Vec::new();
    for &host in Host::ALL {
        let Some(transcripts) = host.harness().transcripts() else { continue };
        for folder in transcripts.folders() {
            for entry in WalkDir::new(&folder).follow_links(true).max_depth(DEEPEST) {
                match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
                    Ok((about, path)) => {
                        let age =
                            about.modified().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
                        let modified = age.map_or(Timestamp::MAX, |age| age.as_millis() as u64);
                        if about.is_file()
                            && modified >= tally.since
                            && transcripts.reader(&path).is_some()
                        {
                            found.push(Transcript { host, path, bytes: about.len(), modified });
                        }
                    }
                    Err(error) => {
                        // A loop of links has no such error, and hides nothing.
                        let (Some(path), Some(cause)) = (error.path(), error.io_error()) else {
                            continue;
                        };
                        if cause.kind() != ErrorKind::NotFound || transcripts.reader(path).is_some()
                        {
                            tally.cannot_read(path, cause);
                        }
                    }
                }
            }
            tally.searched.push(folder);
        }
    }
    found.sort_by(|one, other| (one.modified, &one.path).cmp(&(other.modified, &other.path)));
    found
}
