//! Why one of the user's commands was not carried out.

use super::{Fault, MissingPolicy, Mistake, adoption, changes, secret_advice};
use crate::changes::undo::Undone;
use crate::state::{Approval, DAY, HOUR, MINUTE, Session, tag};
use crate::store::shelves::Unshelved;
use crate::text::excerpt;
use crate::wit::commands::Problem;
use intent_review_tree::LeftOut;
use intent_review_words::{phrase, tr};

pub enum Refusal {
    /// The host has yet to answer a question, and the command runs again once it has. The user
    /// never sees this.
    QuestionIsOpen,
    Fault(Fault),
    Mistake(Mistake),
    BadRule(Mistake),
    NoSessionYet,
    NoSuchSession {
        name: String,
        latest: Vec<SessionLine>,
    },
    SeveralAreLive(Vec<SessionLine>),
    SeveralFit(Vec<SessionLine>),
    SeveralHaveThatName(Vec<SessionLine>),
    NoSuchConstraint(String),
    IdTaken(String),
    TooManyConstraints,
    NothingToAdopt(Vec<LeftOut>),
    PinInHome,
    /// The constraint with this id applies to all projects, and would be taken from the others.
    WouldNarrow(String),
    PolicyIsMissing(MissingPolicy),
    /// What has this id or name is in the `config.toml` of the main worktree, which has this root.
    InMainWorktree {
        name: String,
        root: String,
    },
    NothingWasLeftBehind,
    NothingToUndo,
    NoCallIsWaiting,
    NothingToDismiss(String),
    SeveralCallsAreWaiting(Vec<Approval>),
    NoCopy(String),
    /// Some of the files could not be restored.
    CannotRestore(Box<Undone>),
    NothingToAccept(String),
    UnknownRequest(String),
    TaskIsNotOpen(u32),
    BadAnswer {
        task: u32,
        mistake: Mistake,
    },
    Secret,
    NoSuchOption {
        task: u32,
        choice: u32,
        options: usize,
    },
    TaskHasNoOptions(u32),
    TaskNeedsAChoice(u32),
    NoSuchDuty(String),
    LastRunIsInTheFuture,
}

/// One session in a list to choose from.
pub struct SessionLine {
    pub id: String,
    /// The session and the milliseconds since it was last active, if it can be read.
    pub state: Option<(Box<Session>, u64)>,
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Unshelved> for Refusal {
    fn from(unshelved: Unshelved) -> Self {
        match unshelved {
            Unshelved::Awaited => Self::QuestionIsOpen,
            Unshelved::Failed(fault) => Self::Fault(fault),
        }
    }
}

impl From<Mistake> for Refusal {
    fn from(mistake: Mistake) -> Self {
        Self::Mistake(mistake)
    }
}

impl Refusal {
    pub fn problem(&self) -> Problem {
        let name_one = phrase!("name one with --session ID");
        let problem = |cause: &str, hint: &str| Problem { cause: cause.into(), hint: hint.into() };
        match self {
            Self::QuestionIsOpen => problem("a question is open", "answer it"),
            Self::Fault(fault) => fault.problem(),
            Self::Mistake(mistake) => {
                problem(&mistake.to_string(), phrase!("correct it and try again"))
            }
            Self::BadRule(mistake @ Mistake::Rule { .. }) => problem(
                &mistake.to_string(),
                phrase!("correct it and try again; `intent-review help rules` describes the rules"),
            ),
            Self::BadRule(mistake) => problem(
                &mistake.to_string(),
                phrase!(
                    r#"a rule looks like {"kind": "protect-path", "paths": ["data/orders.csv"]}"#
                ),
            ),
            Self::NoSessionYet => problem(
                phrase!("no session has run in this project"),
                phrase!("start your agent here first; if you have, run `intent-review doctor`"),
            ),
            Self::NoSuchSession { name, latest } => problem(
                &tr!("this project has no session `{}`", excerpt(name, 80)),
                &tr!("choose one of its latest:{}", listing(latest)),
            ),
            Self::SeveralAreLive(lines) => {
                problem(&tr!("several sessions are live:{}", listing(lines)), name_one)
            }
            Self::SeveralFit(lines) => problem(
                &tr!("the command could apply to several live sessions:{}", listing(lines)),
                name_one,
            ),
            Self::SeveralHaveThatName(lines) => {
                problem(&tr!("several sessions have that name:{}", listing(lines)), name_one)
            }
            Self::NoSuchConstraint(id) => problem(
                &tr!("there is no constraint `{}`", excerpt(id, 64)),
                phrase!("`intent-review status` lists the ids"),
            ),
            Self::IdTaken(id) => {
                problem(&tr!("the id `{id}` is taken"), phrase!("choose another, or leave it out"))
            }
            Self::TooManyConstraints => problem(
                &Mistake::TooManyConstraints { limit: Session::MAX_CONSTRAINTS }.to_string(),
                phrase!("remove one first"),
            ),
            Self::NothingToAdopt(left_out) => {
                let cause = adoption::nothing_to_adopt(left_out);
                let hint = match left_out.is_empty() {
                    true => phrase!("run this in a project that has one"),
                    false => phrase!("remove the cause, and run this again"),
                };
                problem(cause.trim_end_matches('.'), hint)
            }
            Self::PinInHome => problem(
                phrase!(
                    "this is your home folder, so a pin here would apply to none of your projects"
                ),
                phrase!("use --global for all your projects, or run this inside the project"),
            ),
            Self::WouldNarrow(id) => problem(
                &tr!("{id} applies to all your projects already, and so to this one"),
                &tr!(
                    "to keep it for this project only, run `intent-review constraint remove {}`, \
                     and add it again with --pin or --local",
                    changes::shell_word(id)
                ),
            ),
            Self::PolicyIsMissing(missing) => missing.refusal(),
            Self::InMainWorktree { name, root } => problem(
                &tr!("{name} is in the config.toml of the repository's main worktree"),
                &tr!("run this command in {}", excerpt(root, 500)),
            ),
            Self::NothingWasLeftBehind => problem(
                phrase!("this session did not begin with a clear that dropped constraints"),
                phrase!("name the session to copy them from"),
            ),
            Self::NothingToUndo => problem(
                phrase!("there is nothing to undo in this session"),
                phrase!("to take back a pin, use `intent-review constraint remove ID`"),
            ),
            Self::NoCallIsWaiting => problem(
                phrase!("no such call is waiting for approval"),
                phrase!("`intent-review status` lists those that are"),
            ),
            Self::NothingToDismiss(id) => problem(
                &tr!("there is no denied call `{}`", excerpt(id, 64)),
                phrase!("`intent-review status` lists the ids"),
            ),
            Self::SeveralCallsAreWaiting(approvals) => {
                let line = |one: &Approval| format!("\n  {}  {}", one.id, one.summary);
                let list: String = approvals.iter().map(line).collect();
                problem(
                    &tr!("several calls are waiting:{list}"),
                    phrase!("name one: intent-review approve ID"),
                )
            }
            Self::NoCopy(path) => problem(
                &tr!("no copy of {} is kept", changes::shown(path)),
                phrase!(
                    "copies are kept of the files that a rule covers; `intent-review changes` lists \
                 the changed ones"
                ),
            ),
            Self::CannotRestore(undone) => {
                let rest =
                    if undone.files.is_empty() { String::new() } else { format!("\n{undone}") };
                problem(
                    &(undone.trouble().unwrap_or_default() + &rest),
                    phrase!(
                        "remove the cause and run this again, or keep the change with `intent-review accept`"
                    ),
                )
            }
            Self::NothingToAccept(path) => problem(
                &tr!("no change to {} is waiting", changes::shown(path)),
                phrase!("`intent-review changes` lists those that are"),
            ),
            Self::UnknownRequest(name) => problem(
                &tr!("this version does not know the request `{}`", excerpt(name, 64)),
                phrase!("update intent-review"),
            ),
            Self::TaskIsNotOpen(task) => problem(
                &tr!("task #{task} is not open"),
                phrase!("`intent-review task list` shows those that are"),
            ),
            Self::BadAnswer { task, mistake } => problem(
                &mistake.to_string(),
                &tr!("a long answer can be typed in chat, starting `Answer to #{task}:`"),
            ),
            Self::Secret => problem(
                phrase!("that looks like a secret, so it was neither stored nor sent"),
                secret_advice(),
            ),
            Self::NoSuchOption { task, choice, options } => problem(
                &tr!("task #{task} has no option {choice}"),
                &tr!("choose from 1 to {options}"),
            ),
            Self::TaskHasNoOptions(task) => problem(
                &tr!("task #{task} has no options"),
                phrase!("mark it done, answer it or decline it"),
            ),
            Self::TaskNeedsAChoice(task) => problem(
                &tr!("task #{task} asks for a choice"),
                phrase!("choose an option, answer it or decline it"),
            ),
            Self::NoSuchDuty(name) => problem(
                &tr!("there is no duty `{}`", excerpt(name, 64)),
                phrase!("`intent-review duty list` shows the duties"),
            ),
            Self::LastRunIsInTheFuture => problem(
                phrase!("the last run is in the future"),
                phrase!("give a time that has passed"),
            ),
        }
    }
}

impl SessionLine {
    /// The line that tells the user which session their command has changed.
    pub fn as_changed(&self) -> String {
        let about = self.state.as_ref().map(|(session, _)| match session.last_message.as_str() {
            "" => tr!(" ({}, no message yet)", session.harness),
            message => tr!(" ({}, last message: \"{message}\")", session.harness),
        });
        tr!("That was in session {}{}.", tag(&self.id), about.unwrap_or_default())
    }
}

fn listing(lines: &[SessionLine]) -> String {
    let line = |SessionLine { id, state }: &SessionLine| match state {
        Some((session, idle)) => {
            let (harness, message) = (&session.harness, &session.last_message);
            tr!("\n  {}  {}  {harness}  {} ago  {message}", tag(id), excerpt(id, 80), age(*idle))
        }
        None => format!("\n  {}", excerpt(id, 80)),
    };
    lines.iter().map(line).collect()
}

fn age(ms: u64) -> String {
    match ms {
        DAY.. => tr!("age" => "{}d", ms / DAY),
        HOUR.. => tr!("age" => "{}h", ms / HOUR),
        MINUTE.. => tr!("age" => "{}m", ms / MINUTE),
        _ => tr!("age" => "{}s", ms / 1000),
    }
}
