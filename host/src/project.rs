//! Calls the component on one project, answering its questions until it has decided.

use crate::needs::{Needs, OtherProjects, Witness};
use crate::path::RealPath;
use crate::tree::{Tree, activity};
use crate::wit::audit;
use crate::wit::changes::{self, Breach, Request};
use crate::wit::commands::{self, Command, Judgement, Problem, Report, Trial};
use crate::wit::constraints;
use crate::wit::hooks::{self, Decision, Event, EventKind, IdleState, Verdict};
use crate::wit::ledger;
use crate::wit::types::{Action, Answer, Need, Question, Situation, Timestamp};
use crate::wit::waivers::Waiver;
use crate::{Runtime, keep_safe};
use anyhow::{Context, Result, bail};
use intent_review_words::{phrase, tr};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const MOST_ROUNDS: usize = 64;

pub(crate) fn wrong_report() -> &'static str {
    phrase!("the component sent the wrong kind of report")
}

/// The outcome of [`Project::check`].
pub(crate) struct Checked {
    pub judgement: Judgement,
    /// A policy crashed or could not be loaded. The component turns that into a denial.
    pub policy_failed: bool,
}

/// The outcome of [`Project::decide_for`].
pub(crate) struct Decided {
    pub verdict: Verdict,
    pub waiver: Option<Waiver>,
    /// The component saved something.
    pub has_saved: bool,
}

/// One project, as [`Runtime::open`] gives it.
///
/// Each call runs in a new instance of the component, so an error leaves the project usable.
/// Any number of threads and processes may work on a project at once.
pub struct Project<'a> {
    runtime: &'a Runtime,
    root: RealPath,
    /// The folder that contains `.intent-review/`. It differs from `root` only in a replay.
    store: PathBuf,
}

impl Runtime {
    /// The project in the folder `root`. Its `.intent-review/` is created when there is something to save.
    pub fn open(&self, root: impl AsRef<Path>) -> Result<Project<'_>> {
        let root = root.as_ref();
        let real = root
            .canonicalize()
            .with_context(|| tr!("cannot open the project {}", root.display()))?;
        Ok(Project::new(self, RealPath::new(real)))
    }
}

impl<'a> Project<'a> {
    /// The folder `root` need not exist any more.
    pub(crate) fn new(runtime: &'a Runtime, root: RealPath) -> Self {
        Self { runtime, store: root.to_path_buf(), root }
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
        Ok(self.decide_for(event, &InProcess)?.verdict)
    }

    pub(crate) fn decide_for(&self, event: &Event, witness: &dyn Witness) -> Result<Decided> {
        let mut instance = self.runtime.instantiate(&self.store, true)?;
        let (verdict, waiver) =
            self.converse(&mut self.needs(Some((event, witness))), |situation| {
                Ok(match instance.decide(situation, event)? {
                    (hooks::Progress::Questions(questions), _) => ControlFlow::Continue(questions),
                    (hooks::Progress::Decided(verdict), waiver) => {
                        ControlFlow::Break((verdict, waiver))
                    }
                })
            })?;
        if instance.has_saved() || may_leave_a_mark(event) {
            self.keep_safe();
        }
        if !matches!(verdict.decision, Decision::Deny(_) | Decision::Substitute(_)) {
            activity::report(Tree { root: &self.root, data: &self.runtime.data }, event);
        }
        Ok(Decided { verdict, waiver, has_saved: instance.has_saved() })
    }

    /// Carries out one of the user's commands. Never offer these to the model.
    ///
    /// `session` is a session's id, the start of one, or its tag. The inner error is
    /// the component's refusal, after which nothing has changed.
    pub fn run(&self, session: Option<&str>, command: &Command) -> Result<Result<Report, Problem>> {
        self.run_with(&mut self.needs(None), session, command)
    }

    /// Judges a call that is not going to run.
    pub(crate) fn check(
        &self,
        session: Option<&str>,
        trial: Trial,
    ) -> Result<Result<Checked, Problem>> {
        let mut needs = self.needs(None);
        match self.run_with(&mut needs, session, &Command::Check(trial))? {
            Ok(Report::Judgement(judgement)) => {
                Ok(Ok(Checked { judgement, policy_failed: needs.policy_failed }))
            }
            Ok(_) => bail!(wrong_report()),
            Err(problem) => Ok(Err(problem)),
        }
    }

    fn run_with(
        &self,
        needs: &mut Needs,
        session: Option<&str>,
        command: &Command,
    ) -> Result<Result<Report, Problem>> {
        let only_looks = matches!(
            command,
            Command::Status | Command::Log | Command::Check(_) | Command::ExportState | Command::Gc
        );
        let mut instance = self.runtime.instantiate(&self.store, !only_looks)?;
        let outcome = self.converse(needs, |situation| {
            Ok(match instance.run(situation, session, command)? {
                commands::Progress::Questions(questions) => ControlFlow::Continue(questions),
                commands::Progress::Reported(report) => ControlFlow::Break(Ok(report)),
                commands::Progress::Refused(problem) => ControlFlow::Break(Err(problem)),
            })
        });
        if !matches!(command, Command::Check(_) | Command::ExportState) {
            self.keep_safe();
        }
        outcome
    }

    /// Lists what was found changed against a rule, the oldest first. `session` is as in [`Self::run`].
    pub fn breaches(&self, session: Option<&str>) -> Result<Result<Vec<Breach>, Problem>> {
        match self.on_changes(session, &Request::Show)? {
            changes::Progress::Breaches(breaches) => Ok(Ok(breaches)),
            changes::Progress::Refused(problem) => Ok(Err(problem)),
            _ => bail!(wrong_report()),
        }
    }

    /// Restores or accepts changes, and says in words what was done. Never offer this to the model.
    pub fn settle(
        &self,
        session: Option<&str>,
        request: &Request,
    ) -> Result<Result<String, Problem>> {
        match self.on_changes(session, request)? {
            changes::Progress::Done(text) => Ok(Ok(text)),
            changes::Progress::Refused(problem) => Ok(Err(problem)),
            _ => bail!(wrong_report()),
        }
    }

    fn on_changes(&self, session: Option<&str>, request: &Request) -> Result<changes::Progress> {
        let mut instance = self.runtime.instantiate(&self.store, false)?;
        self.converse(&mut self.needs(None), |situation| {
            Ok(match instance.run_on_changes(situation, session, request)? {
                changes::Progress::Questions(questions) => ControlFlow::Continue(questions),
                outcome => ControlFlow::Break(outcome),
            })
        })
        .inspect(|_| self.keep_safe())
    }

    /// Changes a constraint, and says in words what was done. Never offer this to the model.
    pub fn amend(
        &self,
        session: Option<&str>,
        request: &constraints::Request,
    ) -> Result<Result<String, Problem>> {
        match self.on_constraints(session, request)? {
            constraints::Progress::Done(text) => Ok(Ok(text)),
            constraints::Progress::Refused(problem) => Ok(Err(problem)),
            _ => bail!(wrong_report()),
        }
    }

    /// Carries out any request about constraints. The outcome is never a list of questions.
    pub fn on_constraints(
        &self,
        session: Option<&str>,
        request: &constraints::Request,
    ) -> Result<constraints::Progress> {
        use constraints::Request::{ProposeTrust, ShowOrigins};
        let only_looks = matches!(request, ShowOrigins | ProposeTrust);
        let mut instance = self.runtime.instantiate(&self.store, !only_looks)?;
        self.converse(&mut self.needs(None), |situation| {
            Ok(match instance.run_on_constraints(situation, session, request)? {
                constraints::Progress::Questions(questions) => ControlFlow::Continue(questions),
                outcome => ControlFlow::Break(outcome),
            })
        })
        .inspect(|_| self.keep_safe())
    }

    /// Reports on logs and approvals, or dismisses some. Never offer that to the model. The outcome is
    /// never a list of questions.
    pub fn on_ledger(
        &self,
        session: Option<&str>,
        request: &ledger::Request,
    ) -> Result<ledger::Progress> {
        let mut instance = self.runtime.instantiate(&self.store, false)?;
        self.converse(&mut self.needs(None), |situation| {
            Ok(match instance.run_on_ledger(situation, session, request)? {
                ledger::Progress::Questions(questions) => ControlFlow::Continue(questions),
                outcome => ControlFlow::Break(outcome),
            })
        })
    }

    /// Lists the rules that past calls can be held against.
    pub(crate) fn plan_audit(
        &self,
        session: Option<&str>,
    ) -> Result<Result<audit::Checklist, Problem>> {
        let (mut instance, mut needs) =
            (self.runtime.instantiate(&self.store, false)?, self.needs(None));
        self.converse(&mut needs, |situation| {
            Ok(match instance.plan_audit(situation, session)? {
                audit::Planning::Questions(questions) => ControlFlow::Continue(questions),
                audit::Planning::Planned(checklist) => ControlFlow::Break(Ok(checklist)),
                audit::Planning::Refused(problem) => ControlFlow::Break(Err(problem)),
            })
        })
    }

    /// Judges past calls. `known` has the answers of earlier batches, and gains those of this one.
    /// Each question goes through `redirect` before it is answered.
    pub(crate) fn judge_past(
        &self,
        batch: &audit::Batch,
        known: &mut Vec<Answer>,
        redirect: &dyn Fn(Need) -> Need,
    ) -> Result<audit::Judgement> {
        let (mut instance, mut taken) = (self.runtime.instantiate(&self.store, false)?, 0);
        let mut notes = String::new();
        self.converse(&mut self.needs(None), |situation| {
            known.extend(situation.answers.iter().skip(taken).cloned());
            taken = situation.answers.len();
            let informed = Situation { answers: std::mem::take(known), ..situation.clone() };
            let judging = instance.judge_past(&informed, batch, &notes);
            *known = informed.answers;
            let redirected = |Question { key, need }| Question { key, need: redirect(need) };
            Ok(match judging? {
                audit::Judging::Questions((questions, new)) => {
                    notes = new;
                    ControlFlow::Continue(questions.into_iter().map(redirected).collect())
                }
                audit::Judging::Judged(judgement) => ControlFlow::Break(judgement),
            })
        })
    }

    /// Says whether the session, whose turn ended at `since`, should be woken.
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

    /// Call this after anything that may have made a folder in `.intent-review/`.
    fn keep_safe(&self) {
        if self.store == *self.root {
            keep_safe::guard(&self.root);
        }
    }

    fn needs<'b>(&'b self, event: Option<(&'b Event, &'b dyn Witness)>) -> Needs<'b> {
        let mut needs = Needs::new(&self.runtime.data, &self.root, self.runtime, event);
        needs.is_replay = self.store != *self.root;
        needs
    }

    /// Repeats `call`, with the answers to its questions added, until it has an outcome.
    fn converse<T>(
        &self,
        needs: &mut Needs,
        mut call: impl FnMut(&Situation) -> Result<ControlFlow<T, Vec<Question>>>,
    ) -> Result<T> {
        let root = self
            .root
            .to_str()
            .with_context(|| tr!("the project's path {:?} is not UTF-8", self.root()))?;
        let user_key = self.runtime.data.user_key();
        let mut situation = Situation {
            now: 0,
            project_root: root.to_owned(),
            answers: needs.foreseen(&user_key)?,
            user_key,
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
        bail!(tr!("the component still had questions after {MOST_ROUNDS} rounds"))
    }
}

/// A pause and a scheduled prompt are stored as marks, which do not count as a save. A start is also
/// the time to guard what an earlier release stored.
fn may_leave_a_mark(event: &Event) -> bool {
    match &event.kind {
        EventKind::Start(_) | EventKind::Message(_) => true,
        EventKind::BeforeCall(call) => matches!(call.action, Action::Other(_)),
        _ => false,
    }
}

impl OtherProjects for Runtime {
    fn export(&self, root: RealPath, session: &str) -> Option<String> {
        Project::new(self, root).export(session)
    }
}

/// The witness for a harness that embeds this library, and so is this very process.
struct InProcess;

impl Witness for InProcess {
    fn harness_pid(&self) -> Option<u32> {
        Some(std::process::id())
    }
}

pub(crate) fn now() -> Timestamp {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
