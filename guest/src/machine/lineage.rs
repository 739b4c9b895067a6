//! Sessions starting and ending, and where a new one's constraints come from.

use super::Step;
use super::watch::Blame;
use crate::state::{Constraint, Lineage, Message, Owner, RosterEntry, Session, Undo};
use crate::store::record::decode;
use crate::text::count;
use crate::wit::hooks::{Decision, EventKind, Origin, StartKind};
use crate::wit::types::{Fact, Need};

const ROSTER_ENTRIES: usize = 100;
/// A session that ended this recently is the one that a clear or a branch came from.
const HANDOVER_MS: u64 = 10_000;

impl Step<'_> {
    pub(super) fn start(&mut self, kind: StartKind) -> Decision {
        if !self.is_main() {
            if self.world.session.revision > 0 {
                self.audience_mut().lose_context();
            }
            return Decision::Pass;
        }
        let begins = self.world.is_new && !self.world.session.imported;
        match kind {
            StartKind::Cleared if begins => self.follow_clear(),
            StartKind::Forked if begins => {
                self.world.session.lineage = Some(Lineage::UnknownParent)
            }
            _ => {}
        }
        self.find_parent();
        self.world.session.main.lose_context();
        let (name, constraints) =
            (start_name(kind), count(self.world.session.constraints.len(), "constraint"));
        self.record("start", format!("{name}, with {constraints}"));
        if kind != StartKind::Compacted {
            self.enrol();
            self.take_over_tasks();
            self.world.running.clear();
            self.world.session.watch.surveyed = 0;
            self.watch(Blame::Nobody);
        }
        Decision::Pass
    }

    pub(super) fn end(&mut self) -> Decision {
        if let Some(index) =
            self.world.roster.sessions.iter().position(|entry| entry.id == self.event.session)
        {
            self.world.roster.sessions[index].ended = Some(self.now);
        }
        self.world.running.clear();
        Decision::Pass
    }

    /// Puts this session last in the project's list, as live.
    pub(super) fn enrol(&mut self) {
        let process = self.own_process();
        let (id, project) = (&self.event.session, &self.world.project);
        let entries = &mut self.world.roster.sessions;
        let known = entries.extract_if(.., |entry| entry.id == *id).last().unwrap_or_default();
        let harness = self.event.harness.name.clone();
        entries.push(RosterEntry { id: id.clone(), harness, process, ended: None, ..known });
        if entries.len() > ROSTER_ENTRIES {
            // A session missing from the list counts as ended, and would lose its tasks.
            let spare = |entry: &RosterEntry| project.tasks_of(&entry.id).next().is_none();
            let ended = entries.iter().position(|entry| entry.ended.is_some());
            entries.remove(ended.or_else(|| entries.iter().position(spare)).unwrap_or(0));
        }
    }

    /// The list may have been damaged or deleted since the session began.
    pub(super) fn enrol_if_lost(&mut self) {
        let listed = self.world.roster.sessions.iter().any(|entry| entry.id == self.event.session);
        if !listed && !self.world.is_new {
            self.enrol();
        }
    }

    fn own_process(&self) -> Option<String> {
        self.facts.text("process".into(), || Need::OwnProcess).map(String::from)
    }

    /// Finds state that this session should have and does not.
    pub(super) fn trace_lineage(&mut self) {
        use StartKind::{Compacted, Resumed};
        match &self.event.kind {
            EventKind::Start(Resumed | Compacted) => self.look_elsewhere(true),
            EventKind::Start(_) | EventKind::End | EventKind::Other(_) => return,
            _ if self.world.is_new => self.look_elsewhere(false),
            _ => {}
        }
        self.find_parent();
        let Some(Lineage::Cleared(before)) = self.world.session.lineage.clone() else { return };
        // Work that goes on after a clear, with no word from the user, carries out an accepted plan.
        let works_on = match &self.event.kind {
            EventKind::Message(message) => message.origin == Origin::Generated,
            kind => matches!(kind, EventKind::BeforeCall(_)),
        };
        if works_on && self.world.session.reviews.opened == 0 {
            self.inherit(&before);
            let kept = count(self.world.session.constraints.len(), "constraint");
            self.tell("start", format!("the work goes on, so {kept} came along after all"));
        }
    }

    fn look_elsewhere(&mut self, may_move: bool) {
        let id = &self.event.session;
        let unknown_here = self.world.is_new && !self.world.session.imported;
        match self.facts.ask("elsewhere".into(), || Need::StateElsewhere(id.clone())) {
            Some(Fact::Text(state)) if may_move => {
                let Ok(Some(other)) = decode::<Session>(state.as_bytes()) else { return };
                let here = &self.world.session;
                if unknown_here || other.started == here.started && other.active > here.active {
                    *self.world.session =
                        Session { id: id.clone(), watch: Default::default(), ..other };
                    self.record("start", "brought the state from another project".into());
                }
            }
            Some(Fact::Flag(true)) if unknown_here => {
                let lost = "this session's saved state is gone from .intent-review/ (deleted by `git clean`?)";
                self.tell("damage", format!("{lost}, so its constraints are no longer enforced. Please state them again."));
                self.world.session.main.note(&format!(
                    "Note that {lost}. Keep to the constraints that you remember, and ask the user to state them again."
                ));
            }
            _ => {}
        }
    }

    /// The session that this harness process had just before.
    fn predecessor(&self) -> Option<String> {
        let process = self.own_process();
        let just_ended = |entry: &&RosterEntry| {
            entry.ended.is_some_and(|at| self.now.abs_diff(at) < HANDOVER_MS)
        };
        let candidates = self.world.roster.sessions.iter().rev().filter(|entry| {
            entry.id != self.event.session
                && entry.harness == self.event.harness.name
                && entry.process == process
        });
        let still_open =
            || candidates.clone().find(|entry| entry.ended.is_none() && process.is_some());
        candidates
            .clone()
            .filter(just_ended)
            .max_by_key(|entry| entry.ended)
            .or_else(still_open)
            .map(|entry| entry.id.clone())
    }

    fn follow_clear(&mut self) {
        let Some(mut before) = self.predecessor().and_then(|id| (self.archive)(&id)) else {
            return;
        };
        // Clearing twice in a row is clearing once.
        if let Some(Lineage::Cleared(first)) = &before.lineage
            && before.reviews.opened == 0
            && before.undo.is_empty()
        {
            before = (self.archive)(first).unwrap_or(before);
        }
        let own = before
            .constraints
            .iter()
            .filter(|constraint| constraint.owner != Owner::Project)
            .count();
        if before.turn.plan_proposed {
            self.inherit(&before.id);
        } else if own > 0 {
            self.world.session.lineage = Some(Lineage::Cleared(before.id));
            let left = count(own, "constraint");
            self.tell("start", format!("clearing left {left} behind. To bring them along, run `intent-review constraint keep`."));
        }
    }

    fn find_parent(&mut self) {
        if !matches!(self.world.session.lineage, Some(Lineage::UnknownParent)) {
            return;
        }
        if let Some(parent) = self.facts.text("parent".into(), || Need::ParentSession) {
            self.inherit(parent);
        } else if matches!(self.event.kind, EventKind::Stop(_)) {
            self.world.session.lineage = None;
            let advice = "`intent-review constraint keep --help` says how to bring them along";
            self.tell("start", format!("the harness did not say which session this one was forked from, so it has none of its constraints; {advice}."));
        }
    }

    fn inherit(&mut self, parent_id: &str) {
        let elsewhere = || {
            let state = self.facts.text(format!("elsewhere {parent_id}"), || {
                Need::StateElsewhere(parent_id.into())
            })?;
            decode::<Session>(state.as_bytes()).ok()?
        };
        let parent = (self.archive)(parent_id).or_else(elsewhere);
        let session = &mut *self.world.session;
        session.lineage = None;
        let Some(parent) = parent.filter(|parent| parent.id != session.id) else { return };
        copy_constraints(&parent, session);
        session.reviews.recent.splice(
            ..0,
            parent.reviews.recent.into_iter().map(|message| Message { review: 0, ..message }),
        );
        match session.reviews.pending.first().map(|first| first.review) {
            Some(review) => drop(session.reviews.pending.splice(
                ..0,
                parent.reviews.pending.into_iter().map(|message| Message { review, ..message }),
            )),
            None => parent
                .reviews
                .pending
                .into_iter()
                .for_each(|message| _ = session.reviews.open(message)),
        }
        session.main.lose_context();
        self.record("start", format!("continues session {parent_id}"));
    }
}

/// Copies the constraints that `to` lacks, other than pinned ones, which come from the project.
pub fn copy_constraints(from: &Session, to: &mut Session) -> Undo {
    let mut undo = Undo::default();
    for constraint in
        from.constraints.iter().filter(|constraint| constraint.owner != Owner::Project)
    {
        if !to
            .constraints
            .iter()
            .any(|own| own.text == constraint.text && own.rules == constraint.rules)
        {
            let id = if to.constraint(&constraint.id).is_some() {
                to.free_id("c")
            } else {
                constraint.id.clone()
            };
            to.put(Constraint { id: id.clone(), ..constraint.clone() });
            undo.remove.push(id);
        }
    }
    undo
}

fn start_name(kind: StartKind) -> &'static str {
    match kind {
        StartKind::Fresh => "started",
        StartKind::Resumed => "resumed",
        StartKind::Compacted => "compacted",
        StartKind::Cleared => "cleared",
        StartKind::Forked => "forked",
    }
}
