//! What the user is told in the harness.

use super::{Change, Fault, SECRET_ADVICE, count};
use crate::state::Task;
use crate::text::{excerpt, short_digest};
use std::fmt;

pub enum Notice {
    Constraint(Change),
    NeedsApproval {
        call: String,
        id: String,
    },
    MayRunOnce {
        call: String,
        quote: String,
    },
    /// The agent is denied again and again, and has not tried to submit its review.
    AgentIsStuck,
    OldestMessageDropped,
    /// A message was a prompt that the model had scheduled.
    ScheduledPrompt,
    Fault(Fault),
    StateIsGone,
    /// The latest state was damaged. This is where it is kept.
    FellBack(String),
    StateWasEdited,
    LeftBehind(usize),
    CameAlong(usize),
    ParentUnknown,
    Paused,
    FileChanged(FileReport),
    MoreFilesChanged(usize),
    NoCopy {
        path: String,
        cause: String,
    },
    TooManyToWatch {
        files: usize,
        entries: u32,
    },
    TaskAssigned(Task),
    HowToRespond(u32),
    TaskWithdrawn(Task),
    TaskOfAnotherSession(u32),
    OpenTasks(Vec<Task>),
    SecretWithheld,
    DutyDue(String),
    DutyDone(String),
    /// This many more lines were left out.
    More(usize),
}

/// A change to a protected file that the agent's call made.
#[derive(Clone)]
pub struct FileReport {
    pub path: String,
    pub change: FileChange,
    /// The call that made it, where that is known.
    pub call: Option<String>,
}

#[derive(Clone, Copy)]
pub enum FileChange {
    Deleted,
    Changed,
    Created,
    ChangedWithoutCopy,
}

/// One line that deserves the user's attention even when they are looking elsewhere.
pub enum Alert {
    Task(Task),
    File(FileReport),
}

impl Notice {
    /// A problem that lasts is told only once in a session. This is the key that it is remembered
    /// by, which is made from the facts and not from the words.
    pub fn lasting(&self) -> Option<String> {
        match self {
            Self::Fault(fault) => Some(short_digest(&["fault", &format!("{fault:?}")])),
            Self::NoCopy { path, .. } => Some(short_digest(&["no copy", path])),
            Self::TooManyToWatch { .. } => Some(short_digest(&["too many to watch"])),
            Self::ScheduledPrompt => Some(short_digest(&["scheduled prompt"])),
            _ => None,
        }
    }

    /// The kind of log entry that the notice makes, if it makes one.
    pub(super) fn log_kind(&self) -> Option<&'static str> {
        Some(match self {
            Self::Constraint(_) => "constraint",
            Self::ScheduledPrompt => "message",
            Self::MayRunOnce { .. } => "approval",
            Self::AgentIsStuck
            | Self::OldestMessageDropped
            | Self::Fault(_)
            | Self::NoCopy { .. }
            | Self::TooManyToWatch { .. } => "problem",
            Self::StateIsGone | Self::FellBack(_) | Self::StateWasEdited => "damage",
            Self::LeftBehind(_) | Self::CameAlong(_) | Self::ParentUnknown => "start",
            Self::FileChanged(_) | Self::MoreFilesChanged(_) => "changed",
            Self::TaskAssigned(_)
            | Self::TaskWithdrawn(_)
            | Self::TaskOfAnotherSession(_)
            | Self::OpenTasks(_) => "task",
            Self::DutyDue(_) | Self::DutyDone(_) => "duty",
            Self::NeedsApproval { .. }
            | Self::Paused
            | Self::HowToRespond(_)
            | Self::SecretWithheld
            | Self::More(_) => return None,
        })
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constraint(change) => change.fmt(f),
            Self::NeedsApproval { call, id } => write!(
                f,
                "`{call}` needs your approval. Say so in chat, or run `intent-review approve {id}`."
            ),
            Self::MayRunOnce { call, quote } => {
                write!(f, "`{call}` may run once (you said \"{}\")", excerpt(quote, 200))
            }
            Self::AgentIsStuck => f.write_str(
                "the agent keeps being denied, and has not tried to submit its review. Most \
                 likely its shell tool is turned off, so turn that on. To work without it, put \
                 gate = \"off\" in .intent-review/config.toml and run `intent-review trust`, \
                 which keeps your rules in force. Or send `intent-review pause`.",
            ),
            Self::OldestMessageDropped => f.write_str(
                "the agent has left too many of your messages unreviewed, so the \
                 oldest was dropped. If it held a constraint, please repeat it.",
            ),
            Self::ScheduledPrompt => f.write_str(
                "the agent scheduled this prompt, so it cannot change your constraints. If you \
                 typed it yourself, say it again in other words.",
            ),
            Self::Fault(fault) => {
                let problem = fault.problem();
                write!(f, "{}. Next: {}.", problem.cause, problem.hint)
            }
            Self::StateIsGone => f.write_str(
                "this session's saved state is gone from .intent-review/ (deleted by `git \
                 clean`?), so its constraints are no longer enforced. Please state them again.",
            ),
            Self::FellBack(kept) => write!(
                f,
                "this session's saved state was damaged, so the last good state is in use. Check \
                 `intent-review status`, and repeat your latest constraint if it is missing. The \
                 damaged file is kept as .intent-review/{kept}."
            ),
            Self::StateWasEdited => f.write_str(
                "another program changed this session's files in .intent-review/, as a search and \
                 replace over the whole project does, so the stored constraints may no longer be \
                 your words. Check `intent-review status`, and restate any that are wrong.",
            ),
            Self::LeftBehind(number) => write!(
                f,
                "this session starts without the {} that you set before clearing. To keep what \
                 you set, run `intent-review constraint keep`.",
                count(*number, "constraint")
            ),
            Self::CameAlong(number) => write!(
                f,
                "the agent is continuing the work from before the clear, so it is still held to {}",
                count(*number, "constraint")
            ),
            Self::ParentUnknown => f.write_str(
                "the harness did not say which session this one was forked from, so it has none \
                 of that session's constraints. `intent-review constraint keep --help` says how \
                 to copy them.",
            ),
            Self::Paused => {
                f.write_str("this session is paused. Send `intent-review resume` to end the pause.")
            }
            Self::FileChanged(report) => match &report.call {
                Some(call) => write!(f, "during `{call}`, protected file {report}"),
                None => {
                    write!(f, "while one of the agent's calls was running, protected file {report}")
                }
            },
            Self::MoreFilesChanged(number) => {
                write!(f, "{number} more protected files were changed; see `intent-review status`")
            }
            Self::NoCopy { path, cause } => write!(
                f,
                "no copy of {} is kept, so `intent-review restore` cannot bring it back: {cause}",
                excerpt(path, 300)
            ),
            Self::TooManyToWatch { files, entries } => write!(
                f,
                "copies are kept of at most {files} protected files, among the first {entries} \
                 entries of a folder. The rules still apply to the other files, but if a script \
                 changes one of those, you are not told."
            ),
            Self::TaskAssigned(Task { number, title, why, options, .. }) => {
                write!(f, "task #{number} for you: {title} ({why})")?;
                options.iter().zip(1..).try_for_each(|(option, n)| write!(f, " [{n}] {option}"))
            }
            Self::HowToRespond(number) => write!(
                f,
                "respond in `intent-review tasks`, or start a message with `Answer to #{number}:`"
            ),
            Self::TaskWithdrawn(Task { number, title, .. }) => {
                write!(f, "task #{number} is no longer needed: {title}")
            }
            Self::TaskOfAnotherSession(number) => {
                write!(
                    f,
                    "task #{number} belongs to another session, which will get your answer \
                 too"
                )
            }
            Self::OpenTasks(tasks) => {
                let titles = tasks.iter().map(|task| format!("#{} {}", task.number, task.title));
                let titles = titles.collect::<Vec<_>>().join("; ");
                let open = count(tasks.len(), "open task");
                write!(f, "{open} for you (see `intent-review tasks`): {titles}")
            }
            Self::SecretWithheld => write!(
                f,
                "that answer looks like a secret, so it was neither stored nor sent. Next: \
                 {SECRET_ADVICE}."
            ),
            Self::DutyDue(name) => {
                write!(f, "the duty {name} is due, so the agent was asked to do it")
            }
            Self::DutyDone(name) => write!(f, "the duty {name} is done"),
            Self::More(number) => write!(f, "and {number} more; see `intent-review status`"),
        }
    }
}

impl fmt::Display for FileReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = excerpt(&self.path, 300);
        let restore = format!("`intent-review restore {}`", shell_word(&path));
        match self.change {
            FileChange::Deleted => write!(f, "{path} was deleted; {restore} brings it back"),
            FileChange::Changed => {
                write!(f, "{path} was changed; {restore} brings the original back")
            }
            FileChange::Created => write!(f, "{path} was created"),
            FileChange::ChangedWithoutCopy => {
                write!(f, "{path} was changed, and there is no copy of it")
            }
        }
    }
}

impl fmt::Display for Alert {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Task(Task { number, title, .. }) => write!(f, "Task #{number}: {title}"),
            Self::File(report) => write!(f, "Protected file {report}"),
        }
    }
}

/// The text as one word of a command that the user may paste.
fn shell_word(text: &str) -> String {
    let plain = text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
