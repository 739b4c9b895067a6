//! Finds the project that an event belongs to.

use crate::index::{Index, Stay};
use crate::path::{AbsolutePath, RealPath};
use crate::protocol::Incoming;
use crate::roots;
use crate::wit::hooks::{EventKind, StartKind};
use std::cmp::Reverse;

/// Returns the event's project, and whether the index needs updating.
pub(super) fn find(index: &Index, incoming: &Incoming) -> (Stay, bool) {
    let event = &incoming.event;
    let is_main = event.agent.is_none();
    let begins =
        is_main && matches!(event.kind, EventKind::Start(kind) if kind != StartKind::Compacted);
    let known = index.stays(&event.session);
    let project_dir = incoming.project_dir.as_ref();
    let mut stay = if begins {
        begin(&known, project_dir.unwrap_or(&incoming.cwd))
    } else {
        follow(&known, project_dir, &incoming.cwd)
    };
    if is_main && incoming.transcript.is_some() {
        stay.transcript.clone_from(&incoming.transcript);
    }
    let is_news = begins || !known.contains(&stay);
    (stay, is_news)
}

/// Finds the project of a running session, whichever folder the agent has moved to.
pub(crate) fn follow(
    known: &[Stay],
    project_dir: Option<&AbsolutePath>,
    cwd: &AbsolutePath,
) -> Stay {
    let found = match (project_dir, known) {
        (Some(start), _) => {
            known.iter().find(|stay| stay.start == *start).or_else(|| innermost(known, start))
        }
        (None, [only]) => Some(only),
        (None, _) => innermost(known, cwd).or(known.first()),
    };
    found.cloned().unwrap_or_else(|| begin(known, project_dir.unwrap_or(cwd)))
}

fn innermost<'a>(known: &'a [Stay], folder: &AbsolutePath) -> Option<&'a Stay> {
    let folder = RealPath::new(folder);
    let around = known.iter().filter_map(|stay| Some((roots::holding(&stay.root, &folder)?, stay)));
    around.min_by_key(|(root, _)| Reverse(root.components().count())).map(|(_, stay)| stay)
}

fn begin(known: &[Stay], start: &AbsolutePath) -> Stay {
    let (root, start) = (roots::for_start(start), start.to_owned());
    match known.iter().find(|stay| stay.root == root) {
        Some(earlier) => Stay { start, ..earlier.clone() },
        None => Stay { root, start, transcript: None, has_state: false },
    }
}
