//! The user's commands.

mod adopting;
mod audit;
mod changes;
mod check;
mod constraints;
mod duties;
mod edit;
mod exceptions;
mod history;
mod layered;
mod origins;
mod pinning;
mod select;
mod status;
mod tasks;
mod trusting;

pub use audit::{judge_past_calls, plan_audit};

use crate::constraints::layers;
use crate::facts::{Answer, Facts};
use crate::folder::Folder;
use crate::messages::{Completed, Fault, Outbox, Refusal};
use crate::state::{Source, World};
use crate::store::record::{CONTENDED, MAX_TRIES, WriteError};
use crate::store::standing::Writing;
use crate::store::{self, Extent, Loaded, SessionSlot, encode, shelves};
use crate::sweep::Sweep;
use crate::wit;
use crate::wit::commands::{Command, Progress, Report};
use crate::wit::types::Situation;
use crate::{pause, reader};
use std::cell::RefCell;

type Outcome<T = Completed> = Result<T, Refusal>;

/// One command being carried out.
struct Run<'a> {
    folder: &'a dyn Folder,
    facts: &'a Facts<'a>,
    now: u64,
    /// The session that the user named.
    named: Option<&'a str>,
    /// The sessions that it has changed, and that the user could take for another.
    to_name: RefCell<Vec<String>>,
}

/// Carries out a command, as `commands.run` describes.
pub fn run(
    folder: &dyn Folder,
    situation: &Situation,
    session: Option<&str>,
    command: &Command,
) -> Progress {
    let facts = Facts::new(situation);
    let run = Run::new(folder, &facts, session);
    reader::command(&facts, Progress::Questions, || match run.dispatch(command) {
        _ if !facts.complete() => Progress::Questions(facts.questions()),
        Ok(report) => Progress::Reported(report),
        Err(refusal) => Progress::Refused(refusal.problem()),
    })
}

/// Carries out a request, as `changes.run` describes.
pub fn run_on_changes(
    folder: &dyn Folder,
    situation: &Situation,
    session: Option<&str>,
    request: &wit::changes::Request,
) -> wit::changes::Progress {
    use wit::changes::Progress;
    let facts = Facts::new(situation);
    let run = Run::new(folder, &facts, session);
    reader::command(&facts, Progress::Questions, || match run.on_changes(request) {
        _ if !facts.complete() => Progress::Questions(facts.questions()),
        Ok(changes::Reply::Breaches(breaches)) => Progress::Breaches(breaches),
        Ok(changes::Reply::Done(completed)) => Progress::Done(run.words(&completed)),
        Err(refusal) => Progress::Refused(refusal.problem()),
    })
}

/// Carries out a request, as `constraints.run` describes.
pub fn run_on_constraints(
    folder: &dyn Folder,
    situation: &Situation,
    session: Option<&str>,
    request: &wit::constraints::Request,
) -> wit::constraints::Progress {
    use wit::constraints::{Layer, Progress, Request};
    let facts = Facts::new(situation);
    let run = Run::new(folder, &facts, session);
    let source = |layer: &Layer| match layer {
        Layer::Local => Source::Local,
        Layer::Project => Source::Project,
        Layer::Global => Source::Global,
    };
    let done = |completed: Completed| Progress::Done(run.words(&completed));
    let outcome = || match request {
        Request::Edit(edit) => run.edit_constraint(edit).map(done),
        Request::Add((layer, new)) => run.add_constraint(new, Some(source(layer))).map(done),
        Request::Pin((layer, id)) => run.pin_constraint(id, source(layer)).map(done),
        Request::AddDuty((layer, duty)) => run.add_duty(duty, source(layer)).map(done),
        Request::Adopt => run.adopt().map(done),
        Request::ShowOrigins => run.origins().map(Progress::Origins),
        Request::ProposeTrust => run.propose_trust().map(Progress::Proposal),
        Request::Trust(version) => run.trust(Some(version)).map(done),
        Request::Other((name, _)) => Err(Refusal::UnknownRequest(name.clone())),
    };
    reader::command(&facts, Progress::Questions, || match outcome() {
        _ if !facts.complete() => Progress::Questions(facts.questions()),
        Ok(progress) => progress,
        Err(refusal) => Progress::Refused(refusal.problem()),
    })
}

/// Carries out a request, as `ledger.run` describes.
pub fn run_on_ledger(
    folder: &dyn Folder,
    situation: &Situation,
    session: Option<&str>,
    request: &wit::ledger::Request,
) -> wit::ledger::Progress {
    use wit::ledger::{Progress, Request};
    let facts = Facts::new(situation);
    let run = Run::new(folder, &facts, session);
    let outcome = || match request {
        Request::ShowAttention => run.attention().map(Progress::Attention),
        Request::ShowHistories => run.histories().map(Progress::Histories),
        Request::ShowAllHistories => run.all_histories().map(Progress::Histories),
        Request::Dismiss(id) => run.dismiss(id.as_deref()).map(|it| Progress::Done(run.words(&it))),
        Request::Other((name, _)) => Err(Refusal::UnknownRequest(name.clone())),
    };
    reader::command(&facts, Progress::Questions, || match outcome() {
        _ if !facts.complete() => Progress::Questions(facts.questions()),
        Ok(progress) => progress,
        Err(refusal) => Progress::Refused(refusal.problem()),
    })
}

impl<'a> Run<'a> {
    fn new(folder: &'a dyn Folder, facts: &'a Facts<'a>, named: Option<&'a str>) -> Self {
        Self { folder, facts, now: facts.situation.now, named, to_name: RefCell::default() }
    }

    fn dispatch(&self, command: &Command) -> Outcome<Report> {
        let completed = match command {
            Command::Status => return self.status().map(Report::Status),
            Command::Log => return self.log().map(Report::Log),
            Command::Check(trial) => return self.check(trial).map(Report::Judgement),
            Command::ExportState => return self.export_state().map(Report::Text),
            Command::AddConstraint(new) => {
                self.add_constraint(new, new.pin.then_some(Source::Project))
            }
            Command::RemoveConstraint(id) => self.remove_constraint(id),
            Command::PinConstraint(id) => self.pin_constraint(id, Source::Project),
            Command::KeepConstraints(from) => self.keep_constraints(from.as_deref()),
            Command::Undo => self.undo(),
            Command::Trust => self.trust(None),
            Command::Pause => self.pause(true),
            Command::Resume => self.pause(false),
            Command::Gc => self.gc(),
            Command::Approve(id) => self.approve(id.as_deref()),
            Command::Restore(path) if *path == self.facts.absolute(origins::CONFIG) => {
                self.restore_config()
            }
            Command::Restore(path) => self.restore(path),
            Command::Respond(response) => self.respond(response),
            Command::AddDuty(duty) => self.add_duty(duty, Source::Project),
            Command::SnoozeDuty((name, span)) => self.snooze_duty(name, span.as_deref()),
            Command::RemoveDuty(name) => self.remove_duty(name),
            Command::CompleteDuty(name) => self.complete_duty(name),
        };
        Ok(Report::Text(self.words(&completed?)))
    }

    /// The project's state and, if one is given, that of a session, with its pins up to date.
    fn load(&self, session: Option<&str>) -> Outcome<Loaded> {
        if matches!(shelves::read(self.facts), Answer::Awaited) {
            return Err(Refusal::QuestionIsOpen);
        }
        let slot = session.map(|id| SessionSlot::open(self.folder, id)).transpose()?;
        let out = &mut Outbox::default();
        let mut loaded = store::load(self.folder, self.facts, slot, Extent::WithList, out)?;
        if session.is_some() {
            layers::copy_in(&mut loaded.world.session, &loaded.world.settings, out);
            out.post(&mut loaded.world, None, self.now);
        }
        Ok(loaded)
    }

    fn view(&self, session: Option<&str>) -> Outcome<World> {
        Ok(self.load(session)?.world)
    }

    /// Applies `change` and saves the result. If another process saved first, it starts again.
    ///
    /// A change to the standing records takes questions, after which the whole command runs again.
    /// So it must come before anything else that the command saves.
    fn update<T>(
        &self,
        session: Option<&str>,
        change: &dyn Fn(&mut World, &mut Outbox) -> Outcome<T>,
    ) -> Outcome<T> {
        for _ in 0..MAX_TRIES {
            let (Loaded { mut world, origin, .. }, out) =
                (self.load(session)?, &mut Outbox::default());
            session.iter().for_each(|id| self.name_if_in_doubt(&world, id));
            let completed = change(&mut world, out)?;
            self.settled()?;
            out.post(&mut world, None, self.now);
            let unsaved =
                origin.layers.kept.share(self.facts, &world.standing, Writing::Changes)?;
            let saved = origin.layers.kept.save(self.folder, self.facts, unsaved);
            match saved.and_then(|()| origin.save(self.folder, &world, self.now)) {
                Ok(()) => return Ok(completed),
                Err(WriteError::Conflict) => {}
                Err(WriteError::Io(error)) => return Err(Fault::CannotSave(error).into()),
            }
        }
        Err(Fault::CannotSave(CONTENDED).into())
    }

    /// Stops the command before it changes anything, if the host has a question to answer first.
    fn settled(&self) -> Outcome<()> {
        self.facts.complete().then_some(()).ok_or(Refusal::QuestionIsOpen)
    }

    fn pause(&self, pause: bool) -> Outcome {
        let is_paused =
            |id: &str| SessionSlot::open(self.folder, id).is_ok_and(|it| it.is_paused());
        let session = if pause { self.session()? } else { self.session_among(&is_paused)? };
        self.name_if_in_doubt(&self.view(None)?, &session);
        self.settled()?;
        Ok(Completed::Pause(pause::set(self.folder, self.facts.situation, &session, pause)?))
    }

    fn gc(&self) -> Outcome {
        let sweep = Sweep::all(self.folder, &self.view(None)?, self.facts);
        self.settled()?;
        Ok(Completed::Removed { sessions: sweep.carry_out(self.folder, self.now) })
    }

    fn export_state(&self) -> Outcome<String> {
        let session = self.view(Some(&self.session()?))?.session;
        let bytes = encode(&session).map_err(Fault::CannotSave)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
