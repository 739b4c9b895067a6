//! The project and the session that a command is about.

use super::output::{Failure, print};
use crate::index::Index;
use crate::path::RealPath;
use crate::project::{Checked, wrong_report};
use crate::tree::Tree;
use crate::wit::changes::{Breach, Request};
use crate::wit::commands::{Command, Problem, ProjectStatus, Report, Trial};
use crate::wit::{constraints, ledger};
use crate::{DataDir, Project, Runtime, harness, roots, shelves};
use anyhow::{Context as _, Result, bail};
use intent_review_words::{phrase, tr};
use std::env;
use std::path::PathBuf;

pub(super) struct Context {
    runtime: Runtime,
    pub root: RealPath,
    /// If this is `None`, the component chooses the session.
    pub session: Option<String>,
}

impl Context {
    /// The project around the current folder, with no session named.
    pub fn project() -> Result<Self> {
        Self::at(roots::for_command(&current_folder()?))
    }

    pub fn at(root: RealPath) -> Result<Self> {
        Ok(Self {
            runtime: Runtime::load(DataDir::from_env()?.for_project(&root))?,
            root,
            session: None,
        })
    }

    /// The project around the current folder, with the named session. Without a name, it uses the
    /// session whose agent runs this command, if that session belongs to the project.
    pub fn session(name: Option<String>) -> Result<Self> {
        let context = Self::project()?;
        let session = name.or_else(|| surrounding_session(&context.index(), &context.root));
        let stale = |id: &String| roots::stale_home(&current_folder().ok()?, &context.root, id);
        let root = session.as_ref().and_then(stale).unwrap_or(context.root);
        Ok(Self { session, root, ..context })
    }

    pub fn about(self, session: &str) -> Self {
        Self { session: Some(session.to_owned()), ..self }
    }

    /// The project as a harness's session sees it. One that has stored nothing yet is not named.
    pub fn within(root: RealPath, session: &str) -> Result<Self> {
        let context = Self::at(root)?.about(session);
        let is_known = context.ledger(&ledger::Request::ShowAttention).is_ok();
        Ok(Self { session: context.session.filter(|_| is_known && !session.is_empty()), ..context })
    }

    pub fn index(&self) -> Index {
        Index::of(&self.runtime.data)
    }

    pub fn run(&self, command: &Command) -> Result<Report> {
        explained(self.open().run(self.session.as_deref(), command))
    }

    pub fn check(&self, trial: Trial) -> Result<Checked> {
        explained(self.open().check(self.session.as_deref(), trial))
    }

    pub fn open(&self) -> Project<'_> {
        Project::new(&self.runtime, self.root.clone())
    }

    /// Runs a command that reports in words, and prints them.
    pub fn tell(&self, command: &Command) -> Result<()> {
        let _turn = shelves::lock_for_command(&self.runtime.data);
        match self.run(command)? {
            Report::Text(text) => print(&text),
            _ => bail!(wrong_report()),
        }
    }

    pub fn breaches(&self) -> Result<Vec<Breach>> {
        explained(self.open().breaches(self.session.as_deref()))
    }

    /// Restores or accepts changes, and prints what was done.
    pub fn settle(&self, request: &Request) -> Result<()> {
        print(&explained(self.open().settle(self.session.as_deref(), request))?)
    }

    /// Changes a constraint, and prints what was done.
    pub fn amend(&self, request: &constraints::Request) -> Result<()> {
        let _turn = shelves::lock_for_command(&self.runtime.data);
        print(&explained(self.open().amend(self.session.as_deref(), request))?)
    }

    /// The report that a request about constraints makes.
    pub fn ask(&self, request: &constraints::Request) -> Result<constraints::Progress> {
        let outcome = self.open().on_constraints(self.session.as_deref(), request);
        explained(outcome.map(|progress| match progress {
            constraints::Progress::Refused(problem) => Err(problem),
            report => Ok(report),
        }))
    }

    /// The outcome of a request about logs and approvals.
    pub fn ledger(&self, request: &ledger::Request) -> Result<ledger::Progress> {
        let outcome = self.open().on_ledger(self.session.as_deref(), request);
        explained(outcome.map(|progress| match progress {
            ledger::Progress::Refused(problem) => Err(problem),
            report => Ok(report),
        }))
    }

    /// Drops the denied call with this id, or all of them, and says what was done.
    pub fn dismiss(&self, id: Option<String>) -> Result<String> {
        match self.ledger(&ledger::Request::Dismiss(id))? {
            ledger::Progress::Done(text) => Ok(text),
            _ => bail!(wrong_report()),
        }
    }

    /// The status, with only the named session's tasks if one is named.
    pub fn tasks(&self) -> Result<ProjectStatus> {
        let mut status = self.status()?;
        if self.session.is_some() {
            status.tasks.retain(|task| status.sessions.iter().any(|own| own.id == task.session));
        }
        Ok(status)
    }

    /// Says so, if a change to `config.toml` was made in another worktree than the one the user is in.
    pub fn name_config(&self) -> Result<()> {
        if roots::around(&current_folder()?) == self.root {
            return Ok(());
        }
        let root = crate::terminal::path(&self.root);
        print(&tr!(
            "That is in the config.toml of the main worktree, {root}, and applies here too."
        ))
    }

    pub fn tree(&self) -> Tree<'_> {
        Tree { root: &self.root, data: &self.runtime.data }
    }

    pub fn status(&self) -> Result<ProjectStatus> {
        let Report::Status(mut status) = self.run(&Command::Status)? else { bail!(wrong_report()) };
        let index = self.index();
        for session in &mut status.sessions {
            session.paused |= index.pause_marker(&session.id, &self.root).is_set();
        }
        Ok(status)
    }
}

/// Gives both kinds of failure, the host's and the component's refusal, a next step.
pub(super) fn explained<T>(outcome: Result<Result<T, Problem>>) -> Result<T> {
    let failure = || {
        Failure::new(
            phrase!("cannot use this project's state"),
            phrase!("`intent-review doctor` looks for the cause"),
        )
    };
    Ok(outcome.with_context(failure)?.map_err(Failure::from)?)
}

/// The data directory, for a command that is typed in the current folder's project.
pub(super) fn data_dir() -> Result<DataDir> {
    let data = DataDir::from_env()?;
    Ok(match env::current_dir() {
        Ok(folder) => data.for_project(&roots::around(&folder)),
        Err(_) => data,
    })
}

pub(super) fn current_folder() -> Result<PathBuf> {
    env::current_dir().context(Failure::new(
        phrase!("cannot find the current folder"),
        phrase!("change to the project's folder"),
    ))
}

pub(super) fn surrounding_session(index: &Index, root: &RealPath) -> Option<String> {
    let mut named = harness::all().filter_map(|harness| env::var(harness.session_variable()?).ok());
    named.find(|session| index.stay(session, root).is_some())
}
