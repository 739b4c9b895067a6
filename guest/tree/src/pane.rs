//! The question about where the user can respond to tasks.

use crate::Question;
use serde::{Deserialize, Serialize};

/// The chat command that opens the user's tasks inside the harness, such as `/my-tasks`. Without an
/// answer, the user is sent to `intent-review tasks`.
#[derive(Serialize, Deserialize)]
pub struct TaskPane {}

impl Question for TaskPane {
    const NAME: &'static str = "task-pane";
    type Answer = String;
}
