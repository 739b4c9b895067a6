//! Keeps the snapshots, the copies and the displaced files within their limits.

use super::ledger::{self, Ledger, MONTH};
use super::restore::DISPLACED;
use super::snapshot::{Snapshot, Source, What};
use super::store::{Store, hex};
use super::{activity, folder, from_text};
use crate::DataDir;
use crate::private::{self, is_older};
use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

const HOUR: Duration = Duration::from_secs(60 * 60);
const KEPT_FOR: Duration = Duration::from_millis(MONTH);
/// Beyond either of these, the snapshots of the sessions that have been idle longest are dropped.
const MOST_SESSIONS: usize = 50;
const MOST_BYTES: u64 = 2 << 30;
/// A copy this young may belong to a snapshot that is still being taken.
const GRACE: Duration = Duration::from_secs(10 * 60);
/// The clean-up runs once a day, and whenever the copies have grown by this many MiB.
const GROWTH: u64 = 256;

/// Counts bytes that were added to the store, and cleans up if that is due.
pub(super) fn after_growth(data: &DataDir, bytes: u64) {
    // The file gains one byte for each MiB.
    let counted = private::open(&folder(data, "grown")).and_then(|mut file| {
        file.write_all(&vec![b'.'; (bytes >> 20) as usize])?;
        file.metadata()
    });
    let cleaned = folder(data, "cleaned").metadata();
    if counted.is_ok_and(|grown| grown.len() >= GROWTH)
        || cleaned.map_or(true, |cleaned| is_older(&cleaned, 24 * HOUR))
    {
        clean_up(data);
    }
}

pub(crate) fn clean_up(data: &DataDir) {
    if !data.folder("snapshots").exists() {
        return;
    }
    let _ = private::touch(&folder(data, "cleaned"));
    let _ = fs::remove_file(folder(data, "grown"));
    if let Some(needed) = prune_sessions(data) {
        for (path, about) in private::newest_first(&Store::of(data).0) {
            let is_needed =
                path.file_name().is_some_and(|name| needed.contains(&*name.to_string_lossy()));
            if !is_needed && is_older(&about, GRACE) {
                let _ = fs::remove_file(path);
            }
        }
    }
    for (path, about) in private::newest_first(&folder(data, "activity")) {
        if is_older(&about, KEPT_FOR) { drop(fs::remove_file(path)) } else { activity::trim(&path) }
    }
    for (path, about) in private::newest_first(&data.folder(DISPLACED)) {
        if is_older(&about, KEPT_FOR) {
            let _ = fs::remove_dir_all(path);
        }
    }
}

/// Drops old snapshots. Returns the names of the copies that are still needed, unless a ledger
/// cannot be read.
fn prune_sessions(data: &DataDir) -> Option<HashSet<String>> {
    let sessions = private::newest_first(&folder(data, "sessions")).into_iter();
    let mut sessions: Vec<_> =
        sessions.map(|(path, _)| (private::newest_first(&path), path)).collect();
    sessions.sort_by_key(|(files, _)| {
        std::cmp::Reverse(files.first().and_then(|(_, about)| about.modified().ok()))
    });
    let (mut needed, mut bytes, mut is_complete) = (HashSet::new(), 0, true);
    for (rank, (files, session)) in sessions.into_iter().enumerate() {
        let is_idle = |age| files.first().is_some_and(|(_, about)| is_older(about, age));
        let is_spent =
            is_idle(KEPT_FOR) || is_idle(HOUR) && (rank >= MOST_SESSIONS || bytes > MOST_BYTES);
        let is_snapshot = |path: &Path| !path.ends_with(ledger::FILE) && !path.ends_with("lock");
        for (path, about) in files.iter().filter(|(path, _)| is_snapshot(path)) {
            if is_spent {
                let _ = fs::remove_file(path);
                continue;
            }
            bytes += about.len();
            for entry in Snapshot::read(path).unwrap_or_default().entries {
                if let What::File(id, Source::Store) = entry.what
                    && needed.insert(hex(&id))
                {
                    bytes += entry.size;
                }
            }
        }
        match Ledger::read(&session) {
            Ok(ledger) if is_spent && ledger.is_empty() => drop(fs::remove_dir_all(session)),
            // A project that has been gone for three months is not on a disk that is merely unplugged.
            Ok(ledger) if is_idle(3 * KEPT_FOR) && !from_text(&ledger.root).exists() => {
                drop(fs::remove_dir_all(session))
            }
            Ok(ledger) => needed.extend(ledger.contents()),
            Err(_) => is_complete &= is_idle(KEPT_FOR),
        }
    }
    is_complete.then_some(needed)
}
