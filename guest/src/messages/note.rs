//! What the model is told, other than briefs and denials.

use super::{
    Finding, Leak, Lifted, PLACEHOLDER, Shortfall, brief, changes, constraint, coverage, explain,
    unmet,
};
use crate::changes::undo::Undone;
use crate::state::{Constraint, Duty, Message, Report, Session, Task, World};
use crate::text::{excerpt, quoted};
use intent_review_rules::{Unmatched, manual};

/// Text that reaches an agent with the next reply that has room for it.
pub enum Note {
    StateIsGone,
    FellBack,
    StateWasEdited,
    /// The call went ahead, although it breaks rules that only warn.
    Warning(Vec<Finding>),
    /// Constraints that a review gave rules, each with those of its paths that match no file.
    Checked(Vec<(Constraint, Vec<Unmatched>)>),
    Lifted(Box<Lifted>),
    /// The allowances for these constraints have ended.
    AppliesAgain(Vec<String>),
    MendWaits {
        constraint: String,
        approval: String,
    },
    /// The manual on this kind of rule, or on all of them.
    Manual(Option<String>),
    /// This review is recorded, but a later one is open.
    LaterReviewIsOpen(String),
    Approved {
        id: String,
        call: String,
    },
    Changed(Report),
    Leaked(Leak),
    /// The result of the agent's own `restore --all`.
    Restored(Undone),
    UserRestored(Vec<String>),
    Accepted(Vec<String>),
    TaskAssigned(u32),
    TaskExists(u32),
    OpenTasks,
    Response(Message),
    AnsweredInChat(Task),
}

impl Note {
    pub(super) fn words(self, world: &World) -> String {
        match self {
            Self::StateIsGone => "Note that this session's saved state is gone from \
             .intent-review/ (deleted by `git clean`?). Keep to the constraints that you \
             remember, and ask the user to state them again."
                .into(),
            Self::FellBack => {
                "Saved state was damaged, so the latest message or change may be missing from it."
                    .into()
            }
            Self::StateWasEdited => "Note that another program changed this session's files in \
             .intent-review/, as a search and replace over the whole project does, so the stored \
             constraints may no longer be the user's words. Leave that folder out of such commands."
                .into(),
            Self::Warning(findings) => explain(&findings),
            Self::Checked(constraints) => {
                let line = |(one, unmatched): &(Constraint, Vec<Unmatched>)| {
                    let (covers, warning) =
                        (excerpt(&coverage(one), 2000), constraint::warning(unmatched));
                    format!("\n- {} ({covers}){warning}", one.id)
                };
                let lines: String = constraints.iter().map(line).collect();
                format!("Recorded. Only this is checked, so keep to the rest yourself:{lines}")
            }
            Self::Lifted(lifted) => lifted.for_model(),
            Self::AppliesAgain(ids) => format!("{} binds again.", ids.join(", ")),
            Self::MendWaits { constraint, approval } => format!(
                "{constraint} keeps its old rules until the user agrees to the new ones. If their \
                 latest message changes the constraint, use `replace`. If not, ask them, and if they agree, put this in your review of that message: \
                 {{\"op\":\"approve\",\"id\":\"{approval}\",\"source_quote\":\"{PLACEHOLDER}\"}}"
            ),
            Self::Manual(kind) => {
                manual(kind.as_deref()).or_else(|| manual(None)).unwrap_or_default()
            }
            Self::LaterReviewIsOpen(review) => {
                format!("{review} is recorded, but {}", brief::unreviewed(&world.session))
            }
            Self::Approved { id, call } => {
                format!("The user approved {id}: `{call}` may run once. Repeat that call exactly.")
            }
            Self::Changed(report) => changes::for_model(&report),
            Self::Leaked(leak) => leak.for_model(),
            Self::Restored(undone) => {
                let trouble =
                    undone.trouble().map(|trouble| format!("\n{trouble}\nTell the user."));
                format!("Result: {undone}.{}", trouble.unwrap_or_default())
            }
            Self::UserRestored(paths) => format!("The user restored {}.", changes::names(&paths)),
            Self::Accepted(paths) => {
                format!(
                    "The user accepted these changes, so leave them: {}.",
                    changes::names(&paths)
                )
            }
            Self::TaskAssigned(number) => format!(
                "Task #{number} is with the user. Carry on with other work; their response will \
                 reach you."
            ),
            Self::TaskExists(number) => format!("That is task #{number} already."),
            Self::OpenTasks => brief::open_tasks(world.project.open_tasks_of(&world.session.id)),
            Self::Response(message) => brief::message(&message, usize::MAX),
            Self::AnsweredInChat(Task { number, title, .. }) => {
                format!("That answers task #{number} ({title}), which is now closed.")
            }
        }
    }
}

/// Why the agent may not end its turn yet.
pub enum StopReason {
    Breaches(Vec<Report>),
    /// A change with no known author has just been found.
    FilesChanged,
    Response,
    Review,
    Unmet(Vec<Shortfall>),
    Duty(Duty),
}

impl StopReason {
    pub fn words(&self, session: &Session) -> String {
        match self {
            Self::Breaches(reports) => changes::before_stop(reports),
            Self::FilesChanged => "Take note of that change before you stop.".into(),
            Self::Response => "Act on the user's response before you stop.".into(),
            Self::Review => format!("Before you stop: {}", brief::unreviewed(session)),
            Self::Unmet(shortfalls) => unmet::before_stop(shortfalls),
            Self::Duty(Duty { name, every, prompt, .. }) => format!(
                "A recurring duty that the user set (every {every}) is due. Do it now, within \
                 their constraints:\n{}\nOnly once it is finished, run as a shell call of its \
                 own: intent-review duty done {name}",
                quoted(prompt)
            ),
        }
    }
}

/// The hook has carried out one of the agent's `intent-review` commands.
#[derive(Clone, Copy)]
pub enum Done {
    ReviewRecorded,
    LaterReviewIsOpen,
    RecordedAlready,
    TaskAssigned,
    AssignedAlready,
    TasksListed,
    TaskWithdrawn,
    HelpFollows,
    DutyRecorded,
    Restored,
    PartlyRestored,
    NothingToRestore,
    Paused,
}

impl Done {
    /// The shell command that runs in place of the agent's. It holds none of anyone's text, and its
    /// words must have no apostrophe.
    pub fn command(self) -> String {
        let words = match self {
            Self::ReviewRecorded => "review recorded",
            Self::LaterReviewIsOpen => "review recorded, but a later one is still open",
            Self::RecordedAlready => "that review was already recorded, carry on",
            Self::TaskAssigned => "task assigned",
            Self::AssignedAlready => "that task was already assigned",
            Self::TasksListed => "the list of tasks follows",
            Self::TaskWithdrawn => "task withdrawn",
            Self::HelpFollows => "the help follows",
            Self::DutyRecorded => "duty recorded as done",
            Self::Restored => "the files are restored",
            Self::PartlyRestored => "some files could not be restored",
            Self::NothingToRestore => "no file needs restoring",
            Self::Paused => "paused by the user, nothing recorded, carry on",
        };
        format!("echo 'intent-review: {words}'")
    }
}
