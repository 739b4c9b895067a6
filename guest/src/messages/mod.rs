//! Everything that people and models read.
//!
//! The rest of the crate says what happened with the enums here, and never looks at the words. So a
//! message can be reworded without changing what the program does. What the user reads is written with
//! the macros of `intent-review-words`, which translate it. What only the model reads is not.
//!
//! | Type | Who reads it |
//! |---|---|
//! | [`Notice`] | The user, in the harness |
//! | [`Note`], [`Denial`], [`StopReason`], [`Done`], [`brief`] | The model |
//! | [`Completed`], [`Refusal`] | The user, after a command |
//! | [`Logged`] | The user, in `intent-review log` |
//! | [`Fault`], [`Mistake`], [`Change`] | Either, as part of one of the above |

pub mod adoption;
pub mod audit;
pub mod brief;
mod changes;
mod completed;
mod constraint;
mod denial;
mod fault;
mod json;
mod log;
mod mistake;
mod note;
mod notice;
mod outbox;
mod permission;
mod policy;
mod refusal;
mod trusting;
mod unmet;

pub use adoption::Summary;
pub use changes::{HOST_CANNOT, Leak, masked};
pub use completed::{Completed, Delivery, PauseChange, Responded};
pub use constraint::{Change, coverage, dud, mending};
pub use denial::{Denial, Finding, Objection, Rejection, explain, no_breach, question};
pub use fault::{Doubt, Fault};
pub use log::{Logged, Ruled};
pub use mistake::{Mistake, WrongEntry};
pub use note::{Done, Note, StopReason};
pub use notice::{Alert, Notice};
pub use outbox::Outbox;
pub use permission::{Lifted, Remedy, Way};
pub use policy::MissingPolicy;
pub use refusal::{Refusal, SessionLine};
pub use trusting::Difference;
pub use unmet::{Lack, Shortfall};

use crate::text::visible;
use crate::wit::commands::Problem;
use intent_review_words::{phrase, tr};

/// Begins everything that the model is told.
pub const MARK: &str = "[intent-review]";

/// Stands for what the model must fill in, in an example of a submission.
pub const PLACEHOLDER: &str = "...";

fn secret_advice() -> &'static str {
    phrase!(
        "put it where the project reads it, such as .env or your secret store, \
    then mark the task done or answer with where it is"
    )
}

/// A problem as it is told in a notice.
fn with_next_step(Problem { cause, hint }: Problem) -> String {
    tr!("{cause}. Next: {hint}.")
}

/// A line as the user sees it in the harness.
pub fn for_user(line: &str) -> String {
    format!("intent-review: {}", visible(line).replace('\t', " "))
}
