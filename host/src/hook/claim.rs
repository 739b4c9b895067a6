//! Lets exactly one hook handle an event when both scopes are installed.
//!
//! The settings cannot tell us whether the other scope's hooks will run. Codex skips a plugin that
//! the user has not approved, a harness can be started without the user's settings, and a session
//! keeps the hooks that it began with. However, both hooks are sent the same bytes for one event.
//! So the first hook records a claim on those bytes and does the work. A hook of the other scope
//! that finds the claim exits without a reply. A hook that runs alone never finds a claim.

use crate::install::Scope;
use crate::{DataDir, lock, private, sys};
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// How long a claim counts. It must be longer than the gap between the two hooks of one event, even
/// if they run one after the other.
const LIFETIME_SECONDS: u64 = 30;
/// The file has room for this many claims. A new claim overwrites the oldest.
const SLOTS: usize = 256;
/// The size of a claim: the event's digest, the scope and the time. A slot of zeros is free. Other
/// versions read this file too, so the layout must not change.
const CLAIM: usize = 15 + 1 + 8;

/// Whether the other scope's hook has taken this event, so that this one must exit silently.
///
/// Every hook calls this once, with the bytes that both are sent. On any failure the answer is no, since an event
/// handled twice does less harm than one that is dropped.
pub(super) fn taken_by_other_scope(host: &str, scope: Scope, wake: bool, input: &[u8]) -> bool {
    let Ok(data) = DataDir::from_env() else { return false };
    let event = Sha256::new()
        .chain_update(host)
        .chain_update([u8::from(wake)])
        .chain_update(input)
        .finalize();
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    settle(data.path(), scope, &event[..15], now).unwrap_or(false)
}

fn settle(data: &Path, scope: Scope, event: &[u8], now: u64) -> io::Result<bool> {
    let mut file = open_locked(data)?;
    let mut bytes = [0; CLAIM * SLOTS];
    let _may_be_short = file.read(&mut bytes)?;
    let claims = || bytes.as_chunks::<CLAIM>().0.iter().zip((0..).step_by(CLAIM));
    let time = |claim: &[u8; CLAIM]| claim.last_chunk().copied().map_or(0, u64::from_le_bytes);
    let age = |claim: &[u8; CLAIM]| now.abs_diff(time(claim));

    let (mine, theirs) = if scope == Scope::User { (b"u", b"p") } else { (b"p", b"u") };
    let wanted = [event, theirs].concat();
    if let Some((_, offset)) =
        claims().find(|(claim, _)| claim.starts_with(&wanted) && age(claim) < LIFETIME_SECONDS)
    {
        // The claim is erased, because a later event may have the same bytes.
        sys::fs::write_all_at(&file, &[0; CLAIM], offset)?;
        return Ok(true);
    }
    let oldest = claims().max_by_key(|(claim, _)| age(claim)).map_or(0, |(_, offset)| offset);
    sys::fs::write_all_at(&file, &[event, mine, &now.to_le_bytes()].concat(), oldest)?;
    Ok(false)
}

fn open_locked(data: &Path) -> io::Result<File> {
    let open = || {
        sys::fs::private_files()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(data.join("claims"))
    };
    let file = open().or_else(|_| private::create_folder(data).and_then(|()| open()))?;
    lock::acquire(file, Duration::from_secs(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use Scope::{Project, User};
    use std::thread;

    const NOW: u64 = 1_800_000_000;

    /// Runs one hook for each (scope, event, seconds from now), and returns which of them left the
    /// event to the other scope.
    fn play(hooks: &[(Scope, u8, u64)]) -> Vec<bool> {
        let data = tempfile::tempdir().unwrap();
        hooks
            .iter()
            .map(|&(scope, event, at)| settle(data.path(), scope, &[event; 15], NOW + at).unwrap())
            .collect()
    }

    #[test]
    fn the_second_scope_to_see_an_event_stands_down() {
        assert_eq!(
            play(&[(User, 1, 0), (Project, 2, 0), (Project, 1, 0), (User, 2, 1)]),
            [false, false, true, true]
        );
    }

    #[test]
    fn a_scope_that_runs_alone_handles_every_event_even_a_repeated_one() {
        assert_eq!(play(&[(Project, 1, 0), (Project, 1, 0), (Project, 2, 0)]), [false; 3]);
    }

    #[test]
    fn the_project_carries_on_the_moment_the_plugin_stops_firing() {
        assert_eq!(
            play(&[(User, 1, 0), (Project, 1, 0), (Project, 1, 0), (Project, 2, 0)]),
            [false, true, false, false]
        );
    }

    #[test]
    fn an_old_claim_does_not_count() {
        assert_eq!(play(&[(User, 1, 0), (Project, 1, LIFETIME_SECONDS)]), [false, false]);
    }

    #[test]
    fn each_of_many_parallel_events_is_handled_once_in_a_file_of_fixed_size() {
        let folder = tempfile::tempdir().unwrap();
        let data = &folder.path().join("new");
        for earlier in 0..1000_u32 {
            settle(data, User, &[&earlier.to_le_bytes()[..], &[0xff; 11]].concat(), NOW - 1)
                .unwrap();
        }
        thread::scope(|threads| {
            let hook = |scope, event| {
                threads.spawn(move || settle(data, scope, &[event; 15], NOW).unwrap())
            };
            let pairs: Vec<_> =
                (0..64).map(|event| (hook(User, event), hook(Project, event))).collect();
            for (user, project) in pairs {
                assert_ne!(user.join().unwrap(), project.join().unwrap());
            }
        });
        assert_eq!(std::fs::read(data.join("claims")).unwrap().len(), CLAIM * SLOTS);
    }
}
