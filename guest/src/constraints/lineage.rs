//! Finds the constraints of a session that continues another: after a fork, after a clear, or
//! when it is resumed in another project.

use crate::context::Context;
use crate::messages::{Logged, Note, Notice, Outbox};
use crate::sessions;
use crate::state::{Changes, Lineage, Message, Session, SessionList, Watch};
use crate::store::record::decode;
use crate::wit::hooks::{EventKind, Origin, StartKind};
use crate::wit::types::{Fact, Need};

/// Looks up another session of this project by its id.
pub type Archive<'a> = &'a dyn Fn(&str) -> Option<Session>;

/// Links a session that is starting to the one that it comes from.
pub fn begin(
    session: &mut Session,
    is_new: bool,
    kind: StartKind,
    list: &SessionList,
    archive: Archive,
    cx: Context,
    out: &mut Outbox,
) {
    if is_new && !session.imported {
        match kind {
            StartKind::Cleared => follow_clear(session, list, archive, cx, out),
            StartKind::Forked => session.lineage = Some(Lineage::UnknownParent),
            StartKind::Fresh | StartKind::Resumed | StartKind::Compacted => {}
        }
    }
    find_parent(session, archive, cx, out);
}

/// Finds state that this session should have and does not.
pub fn trace(session: &mut Session, is_new: bool, archive: Archive, cx: Context, out: &mut Outbox) {
    let is_unknown = is_new && !session.imported;
    match &cx.event.kind {
        EventKind::Start(StartKind::Resumed | StartKind::Compacted) => {
            look_elsewhere(session, is_unknown, cx, out);
        }
        EventKind::Start(_) | EventKind::End | EventKind::Other(_) => return,
        _ if is_new => look_elsewhere(session, is_unknown, cx, out),
        _ => {}
    }
    find_parent(session, archive, cx, out);
    let Some(Lineage::Cleared(before)) = session.lineage.clone() else { return };
    // Work that goes on after a clear, with no word from the user, carries out an accepted plan.
    let works_on = match &cx.event.kind {
        EventKind::Message(message) => message.origin == Origin::Generated,
        kind => matches!(kind, EventKind::BeforeCall(_)),
    };
    if works_on && session.reviews.opened == 0 {
        inherit(session, &before, archive, cx, out);
        out.tell(Notice::CameAlong(session.constraints.len()));
    }
}

/// Asks the host where this session last ran. `is_unknown` says that it has no state here.
fn look_elsewhere(session: &mut Session, is_unknown: bool, cx: Context, out: &mut Outbox) {
    let id = cx.session_id().to_owned();
    match cx.facts.ask("elsewhere".into(), || Need::StateElsewhere(id.clone())) {
        Some(Fact::Text(state)) if matches!(cx.event.kind, EventKind::Start(_)) => {
            let Ok(Some(other)) = decode::<Session>(state.as_bytes()) else { return };
            if is_unknown || other.started == session.started && other.active > session.active {
                *session =
                    Session { id, watch: Watch::default(), changes: Changes::default(), ..other };
                out.log(Logged::CameFromAnotherProject);
            }
        }
        Some(Fact::Flag(true)) if is_unknown => {
            out.tell(Notice::StateIsGone);
            out.note_main(Note::StateIsGone);
        }
        _ if is_unknown && matches!(cx.event.kind, EventKind::Start(StartKind::Resumed)) => {
            out.tell(Notice::ResumedWithoutState);
        }
        _ => {}
    }
}

fn follow_clear(
    session: &mut Session,
    list: &SessionList,
    archive: Archive,
    cx: Context,
    out: &mut Outbox,
) {
    let Some(mut before) = sessions::predecessor(list, cx).and_then(archive) else { return };
    // Clearing twice in a row counts as clearing once.
    if let Some(Lineage::Cleared(first)) = &before.lineage
        && before.reviews.opened == 0
        && before.undo.is_empty()
    {
        before = archive(first).unwrap_or(before);
    }
    let own = before.constraints.iter().filter(|constraint| !constraint.is_pinned()).count();
    if before.turn.plan_proposed {
        inherit(session, &before.id, archive, cx, out);
    } else if own > 0 {
        session.lineage = Some(Lineage::Cleared(before.id));
        out.tell(Notice::LeftBehind(own));
    }
}

fn find_parent(session: &mut Session, archive: Archive, cx: Context, out: &mut Outbox) {
    if session.lineage != Some(Lineage::UnknownParent) {
        return;
    }
    if let Some(parent) = cx.facts.text("parent".into(), || Need::ParentSession) {
        inherit(session, parent, archive, cx, out);
    } else if matches!(cx.event.kind, EventKind::Stop(_)) {
        session.lineage = None;
        out.tell(Notice::ParentUnknown);
    }
}

/// Gives the session its parent's constraints and messages.
fn inherit(session: &mut Session, id: &str, archive: Archive, cx: Context, out: &mut Outbox) {
    let elsewhere = || {
        let state = cx.facts.text(format!("elsewhere {id}"), || Need::StateElsewhere(id.into()))?;
        decode::<Session>(state.as_bytes()).ok()?
    };
    session.lineage = None;
    let Some(parent) = archive(id).or_else(elsewhere).filter(|parent| parent.id != session.id)
    else {
        return;
    };
    super::copy(&parent, session);
    let (own, theirs) = (&mut session.reviews, parent.reviews);
    let numbered = |review| move |message| Message { review, ..message };
    own.recent.splice(..0, theirs.recent.into_iter().map(numbered(0)));
    if let Some(first) = own.pending.first().map(|first| first.review) {
        own.pending.splice(..0, theirs.pending.into_iter().map(numbered(first)));
    } else {
        for message in theirs.pending {
            own.open(message);
        }
    }
    session.main.lose_context();
    out.log(Logged::Continues(id.to_owned()));
}
