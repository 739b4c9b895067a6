//! What the user is told in the harness.

use super::{
    Change, Fault, Finding, Leak, Lifted, MissingPolicy, Shortfall, Summary, adoption, changes,
    constraint, dud, mending, permission, secret_advice, with_next_step,
};
use crate::changes::undo::Undone;
use crate::state::{Adopted, Constraint, Report, Task};
use crate::text::{excerpt, short_digest};
use intent_review_rules::Unmatched;
use intent_review_tree::{Gap, LeftOut};
use intent_review_words::{count, say};
use std::fmt;

pub enum Notice {
    Constraint(Change),
    /// These paths in the rules of the constraint with this id match no file.
    Unmatched(String, Vec<Unmatched>),
    /// A stored rule of this constraint has an entry that can never match.
    Dud(Box<Constraint>),
    PolicyIsMissing(MissingPolicy),
    /// A call was denied. No approval can let it through if the constraint is locked.
    Stopped {
        call: String,
        finding: Box<Finding>,
        approval: Option<String>,
    },
    /// These instruction files could be adopted.
    Offer(Vec<String>),
    NothingToAdopt(Vec<LeftOut>),
    Adopted(Box<Summary>),
    /// An adopted sentence has left its file, or has come back.
    Footing(Box<Adopted>),
    /// An adopted file can no longer be read.
    CannotFollow(LeftOut),
    /// The chat has changed the adopted constraint with this id.
    OnlyThisSession(String),
    InForce(Vec<Constraint>),
    ResumedWithoutState,
    Lifted(Box<Lifted>),
    MendWaits {
        /// The constraint as it is, and as it would be.
        change: Box<(Constraint, Constraint)>,
        approval: String,
    },
    SentBack(Box<Shortfall>),
    LeftUnmet(Box<Shortfall>),
    /// This command has run, but the harness does not say whether it passed.
    ExitCodeHidden(String),
    ReplyHidden,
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
    Changed(Report),
    StillOpen(Vec<Report>),
    AgentRestored(Undone),
    Leaked(Leak),
    Gap(Gap),
    /// The host could not look at the project, for this cause.
    CannotWatch(String),
    SnapshotLost,
    /// Too much of this file changed to search all of it.
    TextUnread(String),
    TooManyChanged {
        left_out: usize,
        limit: usize,
    },
    TaskAssigned(Task),
    /// The text is the command that shows the tasks, here and in `OpenTasks`.
    HowToRespond(u32, String),
    ResponseDelivered(u32, String),
    TaskWithdrawn(Task),
    TaskOfAnotherSession(u32),
    /// A message that does not call itself an answer has closed this task.
    TakenAsAnswer(u32),
    OpenTasks(Vec<Task>, String),
    SecretWithheld,
    DutyDue(String),
    DutyDone(String),
    /// This many more lines were left out.
    More(usize),
}

/// One line that deserves the user's attention even when they are looking elsewhere.
pub enum Alert {
    Task(Task),
    Changed(Report),
}

impl Notice {
    /// A problem that lasts is told only once in a session. This is the key that it is remembered
    /// by, which is made from the facts and not from the words.
    pub fn lasting(&self) -> Option<String> {
        match self {
            Self::Fault(fault) => Some(short_digest(&["fault", &format!("{fault:?}")])),
            Self::Gap(gap) => Some(short_digest(&["gap", &format!("{:?}", gap.cause)])),
            Self::TextUnread(_) => Some(short_digest(&["text unread"])),
            Self::Dud(one) => Some(short_digest(&["dud", &one.id, &format!("{:?}", one.dud())])),
            Self::PolicyIsMissing(it) => {
                Some(short_digest(&["policy", &it.constraint, &it.policy]))
            }
            Self::ExitCodeHidden(_) => Some(short_digest(&["exit code hidden"])),
            Self::CannotFollow(file) => Some(short_digest(&["unread", &format!("{file:?}")])),
            Self::ReplyHidden => Some(short_digest(&["reply hidden"])),
            Self::ScheduledPrompt => Some(short_digest(&["scheduled prompt"])),
            _ => None,
        }
    }

    /// The kind of log entry that the notice makes, if it makes one.
    pub(super) fn log_kind(&self) -> Option<&'static str> {
        Some(match self {
            Self::Constraint(_) | Self::Unmatched(..) | Self::Adopted(_) | Self::Footing(_) => {
                "constraint"
            }
            Self::ScheduledPrompt => "message",
            Self::MayRunOnce { .. } | Self::Lifted(_) | Self::MendWaits { .. } => "approval",
            Self::AgentIsStuck
            | Self::OldestMessageDropped
            | Self::Dud(_)
            | Self::PolicyIsMissing(_)
            | Self::ExitCodeHidden(_)
            | Self::ReplyHidden
            | Self::Fault(_)
            | Self::CannotFollow(_)
            | Self::Gap(_)
            | Self::CannotWatch(_)
            | Self::SnapshotLost
            | Self::TextUnread(_)
            | Self::TooManyChanged { .. } => "problem",
            Self::StateIsGone | Self::FellBack(_) | Self::StateWasEdited => "damage",
            Self::LeftBehind(_)
            | Self::CameAlong(_)
            | Self::ParentUnknown
            | Self::ResumedWithoutState => "start",
            Self::Changed(_) => "changed",
            Self::StillOpen(_) | Self::SentBack(_) | Self::LeftUnmet(_) => "stop",
            Self::AgentRestored(_) => "restore",
            Self::Leaked(_) => "leaked",
            Self::TaskAssigned(_)
            | Self::TaskWithdrawn(_)
            | Self::TaskOfAnotherSession(_)
            | Self::TakenAsAnswer(_)
            | Self::OpenTasks(..) => "task",
            Self::DutyDue(_) | Self::DutyDone(_) => "duty",
            Self::Stopped { .. }
            | Self::Offer(_)
            | Self::NothingToAdopt(_)
            | Self::OnlyThisSession(_)
            | Self::InForce(_)
            | Self::Paused
            | Self::HowToRespond(..)
            | Self::ResponseDelivered(..)
            | Self::SecretWithheld
            | Self::More(_) => return None,
        })
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constraint(change) => change.fmt(f),
            Self::Unmatched(id, paths) => say!(f, "in {id}, {}", constraint::unmatched(paths)),
            Self::Dud(constraint) => {
                f.write_str(&dud(constraint).map(with_next_step).unwrap_or_default())
            }
            Self::PolicyIsMissing(missing) => f.write_str(&with_next_step(missing.problem())),
            Self::Stopped { call, finding, approval } => {
                f.write_str(&permission::stopped(call, finding, approval.as_deref()))
            }
            Self::Offer(files) => f.write_str(&adoption::offer(files)),
            Self::NothingToAdopt(left_out) => f.write_str(&adoption::nothing_to_adopt(left_out)),
            Self::Adopted(summary) => f.write_str(&summary.words()),
            Self::Footing(adopted) => f.write_str(&adoption::footing(adopted)),
            Self::CannotFollow(file) => {
                say!(
                    f,
                    "{}. The rules that you adopted from it still apply.",
                    adoption::unread(file)
                )
            }
            Self::OnlyThisSession(id) => say!(
                f,
                "that is for this session only. To change {id} for good, edit its file, or use \
                 `intent-review constraint edit` or `remove`."
            ),
            Self::InForce(constraints) => f.write_str(&adoption::in_force(constraints)),
            Self::ResumedWithoutState => say!(
                f,
                "nothing is stored for this session, which has been cleaned up or is older than \
                 the install. If you set constraints in its chat, please state them again.",
            ),
            Self::Lifted(lifted) => f.write_str(&lifted.for_user()),
            Self::MendWaits { change, approval } => say!(
                f,
                "the agent wants to {}. To agree, say so, or run `intent-review approve {approval}`.",
                mending(&change.0, &change.1)
            ),
            Self::SentBack(shortfall) => {
                say!(f, "sent the agent back for {}", shortfall.for_user())
            }
            Self::LeftUnmet(shortfall) => {
                say!(f, "the turn ended with this unmet: {}", shortfall.for_user())
            }
            Self::ExitCodeHidden(command) => say!(
                f,
                "this harness hides exit codes, so `{}` counts once it has run, even if it fails",
                excerpt(command, 200)
            ),
            Self::ReplyHidden => say!(
                f,
                "the harness did not pass on this reply, so it was not checked. Whenever that happens, a rule on replies is only a reminder",
            ),
            Self::MayRunOnce { call, quote } => {
                say!(f, "`{call}` may run once (you said \"{}\")", excerpt(quote, 200))
            }
            Self::AgentIsStuck => say!(
                f,
                "the agent keeps being denied, and has not tried to submit its review. Most \
                 likely its shell tool is turned off, so turn that on. To work without it, put \
                 gate = \"off\" in .intent-review/config.toml and run `intent-review trust`, \
                 which keeps your rules in force. Or send `intent-review pause`.",
            ),
            Self::OldestMessageDropped => say!(
                f,
                "the agent has left too many of your messages unreviewed, so the \
                 oldest was dropped. If it held a constraint, please repeat it.",
            ),
            Self::ScheduledPrompt => say!(
                f,
                "the agent scheduled this prompt, so it cannot change your constraints. If you \
                 typed it yourself, say it again in other words.",
            ),
            Self::Fault(fault) => f.write_str(&with_next_step(fault.problem())),
            Self::StateIsGone => say!(
                f,
                "this session's saved state is gone from .intent-review/ (deleted by `git \
                 clean`?), so the constraints from its chat are no longer enforced. Please state them \
                 again, and check your pins with `intent-review status`.",
            ),
            Self::FellBack(kept) => say!(
                f,
                "this session's saved state was damaged, so the last good state is in use. Check \
                 `intent-review status`, and repeat your latest constraint if it is missing. The \
                 damaged file is kept as .intent-review/{kept}."
            ),
            Self::StateWasEdited => say!(
                f,
                "another program changed this session's files in .intent-review/, as a search and \
                 replace over the whole project does, so the stored constraints may no longer be \
                 your words. Check `intent-review status`, and restate any that are wrong.",
            ),
            Self::LeftBehind(number) => say!(
                f,
                "this session starts without the {} that you set before clearing. To keep what \
                 you set, run `intent-review constraint keep`.",
                count!(*number, "constraint")
            ),
            Self::CameAlong(number) => say!(
                f,
                "the agent is continuing the work from before the clear, so it is still held to {}",
                count!(*number, "constraint")
            ),
            Self::ParentUnknown => say!(
                f,
                "the harness did not say which session this one was forked from, so it has none \
                 of that session's constraints. `intent-review constraint keep --help` says how \
                 to copy them.",
            ),
            Self::Paused => {
                say!(f, "this session is paused. Send `intent-review resume` to end the pause.")
            }
            Self::Changed(report) => f.write_str(&changes::for_user(report)),
            Self::StillOpen(reports) => f.write_str(&changes::still_open(reports)),
            Self::AgentRestored(undone) => {
                say!(f, "at the agent's request, {undone}")?;
                undone.trouble().map_or(Ok(()), |trouble| write!(f, "; {trouble}"))
            }
            Self::Leaked(leak) => f.write_str(&leak.for_user()),
            Self::Gap(gap) => f.write_str(&changes::gap(gap)),
            Self::CannotWatch(cause) => say!(
                f,
                "changes to files cannot be checked after a call just now: {cause}. Calls are still \
                 judged before they run."
            ),
            Self::SnapshotLost => say!(
                f,
                "this session's snapshot is gone from the data directory, so what the latest call \
                 changed is not known. A new one has been taken.",
            ),
            Self::TextUnread(path) => say!(
                f,
                "too much of {} has changed to search all of it, so a rule on its contents may have \
                 been broken unnoticed",
                changes::shown(path)
            ),
            Self::TooManyChanged { left_out, limit } => say!(
                f,
                "{} changed too, and cannot be restored, because a session keeps track of at most {limit}",
                count!(*left_out, "more file")
            ),
            Self::TaskAssigned(Task { number, title, why, options, .. }) => {
                say!(f, "task #{number} for you: {title} ({why})")?;
                options.iter().zip(1..).try_for_each(|(option, n)| write!(f, " [{n}] {option}"))
            }
            Self::HowToRespond(number, view) => {
                say!(f, "respond in `{view}`, or start a message with `#{number}:`")
            }
            Self::ResponseDelivered(number, text) => {
                say!(f, "the agent has your response to task #{number}: {}", excerpt(text, 300))
            }
            Self::TaskWithdrawn(Task { number, title, .. }) => {
                say!(f, "task #{number} is no longer needed: {title}")
            }
            Self::TakenAsAnswer(number) => say!(f, "your message has closed task #{number}"),
            Self::TaskOfAnotherSession(number) => {
                say!(
                    f,
                    "task #{number} belongs to another session, which will get your answer \
                 too"
                )
            }
            Self::OpenTasks(tasks, view) => {
                let titles = tasks.iter().map(|task| format!("#{} {}", task.number, task.title));
                let titles = titles.collect::<Vec<_>>().join("; ");
                let open = count!(tasks.len(), "open task");
                say!(f, "{open} for you (see `{view}`): {titles}")
            }
            Self::SecretWithheld => say!(
                f,
                "that answer looks like a secret, so it was neither stored nor sent. Next: \
                 {}.",
                secret_advice()
            ),
            Self::DutyDue(name) => {
                say!(f, "the duty {name} is due, so the agent was asked to do it")
            }
            Self::DutyDone(name) => say!(f, "the duty {name} is done"),
            Self::More(number) => say!(f, "and {number} more; see `intent-review status`"),
        }
    }
}

impl fmt::Display for Alert {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Task(Task { number, title, .. }) => say!(f, "Task #{number}: {title}"),
            Self::Changed(report) => f.write_str(&changes::alert(report)),
        }
    }
}
