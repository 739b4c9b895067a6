//! Keeps a session's copies of the project's pinned constraints up to date.

use crate::state::{Constraint, Owner, World};
use crate::text::excerpt;

pub fn copy_pinned(world: &mut World, now: u64) {
    let World { session, config, .. } = world;
    if session.pinned == config.pinned_digest {
        return;
    }
    // What a session starts with is no news to the user.
    let announce = !session.main.brief.is_empty();
    let mut lines = Vec::new();
    let unpinned = |own: &&Constraint| {
        own.owner == Owner::Project && !config.pinned.iter().any(|pin| pin.id == own.id)
    };
    for id in
        session.constraints.iter().filter(unpinned).map(|own| own.id.clone()).collect::<Vec<_>>()
    {
        lines.extend(
            session.take(&id).map(|gone| format!("unpinned {id}: {}", excerpt(&gone.text, 200))),
        );
    }
    for pin in &config.pinned {
        if session
            .constraint(&pin.id)
            .is_some_and(|own| Constraint { revision: 0, ..own.clone() } == *pin)
        {
            continue;
        }
        lines.push(pin.for_user("pinned"));
        if let Some(own) = session.put(pin.clone()).filter(|old| old.owner != Owner::Project) {
            let id = Constraint::free_id("c", &[&session.constraints[..], &config.pinned].concat());
            session.put(Constraint { id, ..own });
        }
    }
    session.pinned.clone_from(&config.pinned_digest);
    if !lines.is_empty() {
        session.remember_pinning();
    }
    for line in lines.into_iter().filter(|_| announce) {
        session.tell(now, "constraint", line);
    }
}
