//! Finds the project that an event belongs to.

use super::moved;
use crate::index::{Index, Stay};
use crate::language::for_user;
use crate::path::{AbsolutePath, RealPath, to_text};
use crate::protocol::Incoming;
use crate::roots;
use crate::terminal::line;
use crate::wit::hooks::{EventKind, StartKind};
use intent_review_words::tr;
use std::cmp::Reverse;

pub(super) struct Found {
    pub stay: Stay,
    /// The index needs updating.
    pub is_news: bool,
    /// What the user should know about where the session is.
    pub remark: Option<String>,
}

/// `can_leave` says whether the session would lose nothing by leaving the project with that root.
pub(super) fn find(
    index: &Index,
    incoming: &Incoming,
    can_leave: impl Fn(&RealPath) -> bool,
) -> Found {
    let (event, session) = (&incoming.event, &incoming.event.session);
    let is_main = event.agent.is_none();
    let begins =
        is_main && matches!(event.kind, EventKind::Start(kind) if kind != StartKind::Compacted);
    let resumes = begins && matches!(event.kind, EventKind::Start(StartKind::Resumed));
    let project_dir = incoming.project_dir.as_ref();
    let choose = |known: &[Stay]| match begins {
        true => begin(known, project_dir.unwrap_or(&incoming.cwd)),
        false => follow(known, project_dir, &incoming.cwd),
    };
    let mut known = index.stays(session);
    let mut stay = choose(&known);
    let mut remark = None;
    if resumes {
        // The component asks for the session's state wherever it has been.
        for earlier in known.clone() {
            if let Some(root) = moved::new_root(&earlier, &known, incoming) {
                index.relocate(session, &earlier, root);
                known = index.stays(session);
            }
        }
        stay = choose(&known);
    } else if !begins && let Some(root) = moved::new_root(&stay, &known, incoming) {
        remark = Some(for_user(|| {
            tr!(
                "the project has moved to {}, and this session's constraints came along.",
                shown(&root)
            )
        }));
        stay = index.relocate(session, &stay, root);
    }
    if !stay.has_state && !stay.root.exists() {
        // After a rename, a session that follows a clear is still given the old name.
        stay.root = index.root_for(&stay.start).unwrap_or(stay.root);
    }
    if !stay.has_state
        && (resumes || !begins)
        && let Some(stale) = roots::stale_home(&stay.start, &stay.root, session)
    {
        // The component finds the state to bring along through the index.
        let is_indexed = known.iter().any(|each| each.root == stale && each.has_state);
        if !(resumes && is_indexed && can_leave(&stale)) {
            remark = Some(for_user(|| {
                tr!(
                    "this session's state is in {}, so the standing rules of {} do not apply to it. \
                 They apply to a new session.",
                    shown(&stale),
                    shown(&stay.root)
                )
            }));
            stay = Stay { root: stale, has_state: true, inode: None, ..stay };
        }
    }
    if is_main && incoming.transcript.is_some() {
        stay.transcript.clone_from(&incoming.transcript);
    }
    if begins || stay.inode.is_none() {
        stay.inode = roots::inode(&stay.root);
    }
    Found { is_news: begins || !known.contains(&stay), stay, remark }
}

/// What to tell the user, if the session's project is gone.
pub(super) fn loss(stay: &Stay) -> Option<String> {
    (stay.has_state && !stay.root.exists()).then(|| {
        for_user(|| {
            tr!(
                "this session's project, {}, does not exist any more, so its constraints are not \
             enforced. If you moved it, resume the session in its new folder.",
                shown(&stay.root)
            )
        })
    })
}

fn shown(root: &RealPath) -> String {
    line(&to_text(root))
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
        None => Stay { root, start, transcript: None, has_state: false, inode: None },
    }
}
