//! The report on a project, its sessions, tasks and duties.

use super::{Outcome, Run};
use crate::changes::undo;
use crate::constraints::policies;
use crate::messages::{Fault, Outbox, adoption, dud};
use crate::state::{ChangedFile, Constraint, Duty, Owner, Report, Task, World, tag};
use crate::store::{Loaded, SessionSlot};
use crate::wit::commands as report;
use crate::wit::ledger::SessionAttention;
use std::collections::BTreeSet;

impl Run<'_> {
    pub(super) fn status(&self) -> Outcome<report::ProjectStatus> {
        let Loaded { world, faults, .. } = self.load(None)?;
        let mut problems: Vec<_> = faults.iter().map(Fault::problem).collect();
        let flaws = |constraint: &Constraint| {
            let missing = policies::missing(constraint, self.facts);
            dud(constraint).into_iter().chain(missing.map(|it| it.problem()))
        };
        problems.extend(world.settings.pins().flat_map(flaws));
        problems.extend(world.standing.adopted().filter_map(adoption::held));
        let mut sessions = Vec::new();
        for id in self.candidates(&world)? {
            let mut slot = SessionSlot::open(self.folder, &id)?;
            let is_readable = slot.read(self.folder, self.now, &mut Outbox::default()).is_ok();
            if is_readable && !slot.slot.damaged.is_empty() {
                problems.push(Fault::SessionFellBack { path: slot.slot.path.clone() }.problem());
            }
            match self.view(Some(&id)) {
                Ok(own) if own.is_new && !own.session.imported => {}
                Ok(own) => {
                    let constraints = own.session.constraints.iter();
                    problems.extend(constraints.filter(|one| !one.is_pinned()).flat_map(flaws));
                    sessions.push(self.session_status(&own, slot.is_paused()));
                }
                Err(unreadable) => problems.push(unreadable.problem()),
            }
        }
        Ok(report::ProjectStatus {
            sessions,
            pinned: world.settings.pins().map(constraint).collect(),
            tasks: world.project.tasks.iter().map(task).collect(),
            duties: world.settings.duties.iter().map(|duty| self.duty(&world, duty)).collect(),
            gate: world.settings.gate.name().to_owned(),
            problems,
        })
    }

    pub(super) fn attention(&self) -> Outcome<Vec<SessionAttention>> {
        let world = self.view(None)?;
        let of_session = |id: String| {
            let live = world.list.is_live(&id, self.facts);
            let paused = SessionSlot::open(self.folder, &id)?.is_paused();
            let approvals =
                self.view(Some(&id)).map(|own| own.session.approvals).unwrap_or_default();
            let waiting =
                approvals.into_iter().filter(|it| live && !paused && it.is_waiting(self.now));
            Ok(SessionAttention { id, live, paused, waiting: waiting.map(|it| it.id).collect() })
        };
        self.candidates(&world)?.into_iter().map(of_session).collect()
    }

    fn session_status(&self, world: &World, paused: bool) -> report::SessionStatus {
        let session = &world.session;
        let approvals =
            session.approvals.iter().filter(|approval| approval.is_current(self.now)).map(
                |approval| report::Approval {
                    id: approval.id.clone(),
                    call: session.translations.of(&approval.summary).to_owned(),
                    constraint: approval.constraint.clone(),
                    at: approval.at,
                    granted: approval.granted,
                },
            );
        let mut settled = session.clone();
        undo::bring_up_to_date(&mut settled, self.facts);
        let changed = settled.changes.told().flat_map(Report::shown);
        let restorable: BTreeSet<&str> =
            changed.filter(|it| it.has_copy()).map(ChangedFile::name).collect();
        report::SessionStatus {
            id: session.id.clone(),
            tag: tag(&session.id),
            harness: session.harness.clone(),
            live: world.list.is_live(&session.id, self.facts),
            paused,
            started: session.started,
            active: session.active,
            last_message: session.last_message.clone(),
            pending_review: session.pending_review(),
            revision: session.revision,
            constraints: session.constraints.iter().map(constraint).collect(),
            approvals: approvals.collect(),
            changed_files: restorable.into_iter().map(str::to_owned).collect(),
        }
    }

    fn duty(&self, world: &World, duty: &Duty) -> report::Duty {
        let runs = world.project.runs(&duty.name);
        report::Duty {
            name: duty.name.clone(),
            prompt: duty.prompt.clone(),
            every: duty.every.clone(),
            retry: duty.retry.clone(),
            headless: duty.headless,
            last_fired: runs.fired,
            last_completed: runs.completed,
            snoozed_until: runs.snoozed_until.filter(|until| *until > self.now),
            overdue: runs.is_overdue(duty, self.now),
            unfinished: runs.unfinished,
        }
    }
}

fn constraint(constraint: &Constraint) -> report::Constraint {
    let rules = constraint.rules.iter().map(|rule| report::Rule {
        kind: rule.name().to_owned(),
        effect: rule.severity().as_str().to_owned(),
        covers: rule.covers(),
    });
    let owner = match constraint.owner {
        Owner::Model => "model",
        Owner::User => "user",
        Owner::Project => "project",
    };
    report::Constraint {
        id: constraint.id.clone(),
        text: constraint.text.clone(),
        source_quote: constraint.source_quote.clone(),
        category: constraint.category.clone(),
        strength: constraint.strength().to_owned(),
        until: (if constraint.this_turn { "turn" } else { "withdrawn" }).to_owned(),
        owner: owner.to_owned(),
        rules: rules.collect(),
    }
}

fn task(task: &Task) -> report::Task {
    let Task { number, session, kind, title, why, done_when, options, assigned, response, .. } =
        task.clone();
    report::Task {
        number,
        session,
        kind: kind.name().to_owned(),
        title,
        why,
        done_when,
        options,
        assigned,
        response: response.map(|response| response.text),
    }
}
