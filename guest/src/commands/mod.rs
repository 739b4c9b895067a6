//! The user's commands.

mod check;
mod constraints;
mod duties;
mod exceptions;
mod select;
mod status;
mod tasks;

use crate::engine::{CONTENDED, set_paused};
use crate::facts::Facts;
use crate::machine::copy_pinned;
use crate::state::World;
use crate::store::folder::Folder;
use crate::store::record::{MAX_TRIES, WriteError};
use crate::store::{Extent, Origin, SessionSlot, encode, problem, trust, write_problem};
use crate::sweep::Sweep;
use crate::text::count;
use crate::wit::commands::{Command, LogEntry, Problem, Progress, Report};
use crate::wit::types::Situation;

type Outcome<T = String> = Result<T, Problem>;

/// One command being carried out.
struct Run<'a> {
    folder: &'a dyn Folder,
    facts: &'a Facts<'a>,
    now: u64,
    /// The session that the user named.
    named: Option<&'a str>,
}

/// Carries out a command, as `commands.run` describes.
pub fn run(
    folder: &dyn Folder,
    situation: &Situation,
    session: Option<&str>,
    command: &Command,
) -> Progress {
    let facts = Facts::new(situation);
    let outcome =
        Run { folder, facts: &facts, now: situation.now, named: session }.dispatch(command);
    match outcome {
        _ if !facts.complete() => Progress::Questions(facts.questions()),
        Ok(report) => Progress::Reported(report),
        Err(problem) => Progress::Refused(problem),
    }
}

impl Run<'_> {
    fn dispatch(&self, command: &Command) -> Outcome<Report> {
        let text = match command {
            Command::Status => return self.status().map(Report::Status),
            Command::Log => return self.log().map(Report::Log),
            Command::Check(trial) => return self.check(trial).map(Report::Judgement),
            Command::AddConstraint(new) => self.add_constraint(new),
            Command::RemoveConstraint(id) => self.remove_constraint(id),
            Command::PinConstraint(id) => self.pin_constraint(id),
            Command::KeepConstraints(from) => self.keep_constraints(from.as_deref()),
            Command::Undo => self.undo(),
            Command::Trust => self.trust(),
            Command::Pause => self.pause(true),
            Command::Resume => self.pause(false),
            Command::Gc => self.gc(),
            Command::Approve(id) => self.approve(id.as_deref()),
            Command::Restore(path) => self.restore(path),
            Command::Respond(response) => self.respond(response),
            Command::AddDuty(duty) => self.add_duty(duty),
            Command::SnoozeDuty((name, span)) => self.snooze_duty(name, span.as_deref()),
            Command::RemoveDuty(name) => self.remove_duty(name),
            Command::CompleteDuty(name) => self.complete_duty(name),
            Command::ExportState => self.export_state(),
        };
        text.map(Report::Text)
    }

    /// The project's state and, if one is given, a session's with its pinned constraints up to date.
    fn load(&self, session: Option<&str>) -> Outcome<(Origin, World)> {
        let slot = session.map(|id| SessionSlot::open(self.folder, id)).transpose()?;
        let (origin, mut world) =
            Origin::load(self.folder, self.facts.situation, slot, Extent::WithRoster)?;
        if session.is_some() {
            copy_pinned(&mut world, self.now);
        }
        Ok((origin, world))
    }

    fn view(&self, session: Option<&str>) -> Outcome<World> {
        Ok(self.load(session)?.1)
    }

    /// Applies `change` and saves the result, again if another process saved first.
    fn update(&self, session: Option<&str>, change: &dyn Fn(&mut World) -> Outcome) -> Outcome {
        for _ in 0..MAX_TRIES {
            let (origin, mut world) = self.load(session)?;
            let done = change(&mut world)?;
            self.settled()?;
            match origin.save(self.folder, &world, self.now) {
                Ok(()) => return Ok(done),
                Err(WriteError::Conflict) => {}
                Err(WriteError::Io(error)) => return Err(write_problem(error)),
            }
        }
        Err(write_problem(CONTENDED))
    }

    /// Stops the command short of any change while a question is open. The user never sees this error.
    fn settled(&self) -> Outcome<()> {
        if self.facts.complete() { Ok(()) } else { Err(problem("a question is open", "answer it")) }
    }

    fn log(&self) -> Outcome<Vec<LogEntry>> {
        let session = self.view(Some(&self.session()?))?.session.into_inner();
        Ok(session
            .log
            .into_iter()
            .map(|(at, kind, detail)| LogEntry { at, kind, detail })
            .collect())
    }

    fn trust(&self) -> Outcome {
        let config = trust::accept(self.folder, self.facts.situation)?;
        let mut lines = vec![format!(
            "trusted .intent-review/config.toml, with gate = \"{}\"",
            config.gate.name()
        )];
        lines.extend(config.pinned.iter().map(|pin| pin.for_user("pinned")));
        lines.extend(config.duties.iter().map(duties::describe));
        Ok(lines.join("\n"))
    }

    fn pause(&self, pause: bool) -> Outcome {
        let session = self.session()?;
        self.settled()?;
        set_paused(self.folder, self.facts.situation, &session, pause).map(String::from)
    }

    fn gc(&self) -> Outcome {
        let sweep = Sweep::all(self.folder, &self.view(None)?, self.facts);
        self.settled()?;
        Ok(format!("removed {}", count(sweep.carry_out(self.folder, self.now), "session")))
    }

    fn export_state(&self) -> Outcome {
        let bytes = encode(&*self.view(Some(&self.session()?))?.session).map_err(write_problem)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
