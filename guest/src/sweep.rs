//! Cleans up old sessions. Each new session looks over a few old ones, so the folder stays small
//! without anyone attending to it.

use crate::facts::Facts;
use crate::folder::{Folder, names};
use crate::state::{DAY, Report, Session, World};
use crate::store::outline::encode_session;
use crate::store::record::Slot;
use crate::store::{PAUSED, SESSIONS, scheduled, upgrade};
use crate::text::digest;
use crate::wit::types::Need;

const PER_START: usize = 8;
const IDLE_MS: u64 = 7 * DAY;

/// Which sessions to remove and which to trim. This is planned first, because nothing may be saved while a
/// question is open.
#[derive(Default)]
pub struct Sweep {
    remove: Vec<Slot>,
    trim: Vec<(Slot, Session)>,
    /// The marks of scheduled prompts to look over.
    marks: Vec<String>,
    /// The paths of the sessions that were looked over.
    seen: Vec<String>,
}

impl Sweep {
    /// Looks over a few sessions and marks of scheduled prompts.
    pub fn some(folder: &dyn Folder, world: &World, facts: &Facts) -> Self {
        let own = digest(&[&world.session.id]);
        let keys = sample(names(folder, SESSIONS).unwrap_or_default(), &own);
        let marks = sample(scheduled::list(folder), &own);
        Self { marks, ..Self::plan(folder, &keys, world, facts, false) }
    }

    /// Looks over everything, and does not wait for sessions that have ended to age.
    pub fn all(folder: &dyn Folder, world: &World, facts: &Facts) -> Self {
        let keys = names(folder, SESSIONS).unwrap_or_default();
        Self { marks: scheduled::list(folder), ..Self::plan(folder, &keys, world, facts, true) }
    }

    fn plan(
        folder: &dyn Folder,
        keys: &[String],
        world: &World,
        facts: &Facts,
        eager: bool,
    ) -> Self {
        let mut sweep = Self::default();
        for key in keys {
            let Ok(mut slot) = Slot::open(folder, format!("{SESSIONS}/{key}")) else { continue };
            let Ok(Some(session)) = slot.read::<Session>(folder) else { continue };
            sweep.seen.push(slot.path.clone());
            let id = &session.id;
            let is_old = facts.situation.now.saturating_sub(session.active) > IDLE_MS;
            if !slot.damaged.is_empty() || !is_old && (!eager || world.list.is_live(id, facts)) {
                continue;
            }
            let matters = session.constraints.iter().any(|constraint| !constraint.is_pinned())
                || !session.reviews.pending.is_empty()
                || session.changes.told().next().is_some()
                || session.imported
                || slot.names.iter().any(|name| name == PAUSED)
                || world.project.tasks_of(id).next().is_some();
            let resumable = || {
                facts.flag(format!("resumable {id}"), || Need::Resumable(id.clone())) != Some(false)
            };
            let is_spent = || !matters || is_old && !resumable() && !world.list.is_live(id, facts);
            if !session.changes.open().any(Report::is_restorable) && is_spent() {
                facts.ask(format!("forget {id}"), || Need::Forget(id.clone()));
                sweep.remove.push(slot);
            } else if is_old && !session.log.is_empty() && slot.is_sound() {
                sweep.trim.push((slot, session));
            }
        }
        sweep
    }

    /// Returns how many sessions were removed. What fails is left for the next sweep.
    pub fn carry_out(self, folder: &dyn Folder, now: u64) -> usize {
        for (slot, mut session) in self.trim {
            (session.log, session.undo, session.reviews.recent) = Default::default();
            (session.subagents, session.approvals, session.last_message) = Default::default();
            session.translations = Default::default();
            session.tallies.forget_calls();
            let Ok(bytes) = encode_session(&session) else { continue };
            // Twice, so that the generation kept to fall back on is trimmed too.
            if slot.write(folder, &bytes, now).is_ok()
                && let Ok(mut slot) = Slot::open(folder, slot.path)
                && let Ok(Some(latest)) = slot.read::<Session>(folder)
                && let Ok(bytes) = encode_session(&latest)
            {
                let _ = slot.write(folder, &bytes, now);
            }
        }
        let removed = self.remove.iter().filter(|slot| remove(folder, slot)).count();
        self.marks.iter().for_each(|name| scheduled::remove_if_spent(folder, name, now));
        for path in self.seen {
            upgrade::record(folder, path, encode_session, now);
        }
        upgrade::shared_records(folder, now);
        removed
    }
}

/// The names are hashes, so the few that follow our own are a fair sample.
fn sample(mut names: Vec<String>, own: &str) -> Vec<String> {
    names.sort_unstable();
    names.retain(|name| name != own);
    let after = names.partition_point(|name| name.as_str() < own);
    names.rotate_left(after);
    names.truncate(PER_START);
    names
}

/// Leaves a session alone if it has moved since it was read.
fn remove(folder: &dyn Folder, slot: &Slot) -> bool {
    if names(folder, &slot.path).is_ok_and(|now| now == slot.names) {
        for name in &slot.names {
            let _ = folder.remove(&format!("{}/{name}", slot.path));
        }
    }
    folder.remove_folder(&slot.path).is_ok()
}
