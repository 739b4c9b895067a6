//! The question that tells one response of the model from the next.

use crate::Question;
use serde::{Deserialize, Serialize};

/// Which response of the model made the call that is about to run? The answer is any text that the
/// calls of one response share. It is for a harness that sends no `calls-done`.
#[derive(Serialize, Deserialize)]
pub struct Response {}

impl Question for Response {
    const NAME: &'static str = "response";
    type Answer = String;
}
