//! Calls the component on one project, answering its questions until it has decided.

use crate::Runtime;
use crate::needs::{Needs, Witness};
use crate::wit::commands::{self, Command, Problem, Report};
use crate::wit::hooks::{self, Event, IdleState, Verdict};
use crate::wit::types::{Answer, Question, Situation, Timestamp};
use anyhow::{Context, Result, bail};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const MOST_ROUNDS: usize = 64;

/// One project, as [`Runtime::open`] gives it.
///
/// Each call runs in a new instance of the component, so an error leaves the project usable.
/// Any number of threads and processes may work on a project at once.
pub struct Project<'a> {
    pub(crate) runtime: &'a Runtime,
    root: PathBuf,
    /// The folder that holds `.intent-review/`: `root`, except in a replay.
    store: PathBuf,
}

impl<'a> Project<'a> {
    /// `root` has its symlinks resolved. It may have been deleted since.
    pub(crate) fn new(runtime: &'a Runtime, root: PathBuf) -> Self {
        Self { runtime, store: root.clone(), root }
    }

    pub(crate) fn with_state_in(self, folder: &Path) -> Self {
        Self { store: folder.to_owned(), ..self }
    }

    /// The folder that holds `.intent-review/`.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Decides one event of a harness that runs in this process.
    ///
    /// An error means that no verdict was reached. Deny a `before-call` that is not
    /// `converse`, pass any other event, and tell the user why.
    pub fn decide(&self, event: &Event) -> Result<Verdict> {
        Ok(self.decide_for(event, &InProcess)?.0)
    }

    /// Also says whether the component saved anything.
    pub(crate) fn decide_for(
        &self,
        event: &Event,
        witness: &dyn Witness,
    ) -> Result<(Verdict, bool)> {
        let mut instance = self.runtime.instantiate(&self.store, true)?;
        let verdict = self.converse(Needs::new(self, Some((event, witness))), |situation| {
            Ok(match instance.decide(situation, event)? {
                hooks::Progress::Questions(questions) => ControlFlow::Continue(questions),
                hooks::Progress::Decided(verdict) => ControlFlow::Break(verdict),
            })
        })?;
        Ok((verdict, instance.has_saved()))
    }

    /// Carries out one of the user's commands. Never offer these to the model.
    ///
    /// `session` is a session's id, the start of one, or its tag. The inner error is
    /// the component's refusal, after which nothing has changed.
    pub fn run(&self, session: Option<&str>, command: &Command) -> Result<Result<Report, Problem>> {
        let only_looks = matches!(
            command,
            Command::Status | Command::Log | Command::Check(_) | Command::ExportState | Command::Gc
        );
        let mut instance = self.runtime.instantiate(&self.store, !only_looks)?;
        self.converse(Needs::new(self, None), |situation| {
            Ok(match instance.run(situation, session, command)? {
                commands::Progress::Questions(questions) => ControlFlow::Continue(questions),
                commands::Progress::Reported(report) => ControlFlow::Break(Ok(report)),
                commands::Progress::Refused(problem) => ControlFlow::Break(Err(problem)),
            })
        })
    }

    /// Should this session, whose turn ended at `since`, be woken?
    pub fn idle(&self, session: &str, since: Timestamp) -> Result<IdleState> {
        self.runtime.instantiate(&self.store, false)?.idle(session, since)
    }

    /// The session's state as opaque text, if it has any here.
    pub(crate) fn export(&self, session: &str) -> Option<String> {
        match self.run(Some(session), &Command::ExportState) {
            Ok(Ok(Report::Text(state))) => Some(state),
            _ => None,
        }
    }

    fn converse<T>(
        &self,
        mut needs: Needs,
        mut call: impl FnMut(&Situation) -> Result<ControlFlow<T, Vec<Question>>>,
    ) -> Result<T> {
        let root = self
            .root
            .to_str()
            .with_context(|| format!("the project's path {:?} is not UTF-8", self.root))?;
        let mut situation = Situation {
            now: 0,
            project_root: root.to_owned(),
            user_key: self.runtime.data.user_key(),
            answers: Vec::new(),
            last_round: false,
        };
        for round in 1..=MOST_ROUNDS {
            situation.now = now();
            situation.last_round = round == MOST_ROUNDS;
            match call(&situation)? {
                ControlFlow::Break(outcome) => return Ok(outcome),
                ControlFlow::Continue(questions) => {
                    let answers = questions
                        .into_iter()
                        .map(|Question { key, need }| Answer { key, fact: needs.meet(need) });
                    situation.answers.extend(answers);
                }
            }
        }
        bail!("the component still had questions after {MOST_ROUNDS} rounds")
    }
}

/// A harness that has the library built in.
struct InProcess;

impl Witness for InProcess {
    fn harness_pid(&self) -> Option<u32> {
        Some(std::process::id())
    }
}

pub(crate) fn now() -> Timestamp {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
