//! The questions about what a call has printed, and what the agent has said.
//!
//! `Output` and `Mask` are asked only with an `after-call` event.

use crate::Question;
use serde::{Deserialize, Serialize};

/// What the model is about to be shown as the call's result.
#[derive(Serialize, Deserialize)]
pub struct Output {}

impl Question for Output {
    const NAME: &'static str = "output";
    type Answer = String;
}

/// The agent's last message of the turn. It is asked only with a `stop` event.
#[derive(Serialize, Deserialize)]
pub struct Reply {}

impl Question for Reply {
    const NAME: &'static str = "reply";
    type Answer = String;
}

/// Finds the lines of some files in a text, and the secrets that those lines assign.
#[derive(Serialize, Deserialize)]
pub struct Quotes {
    pub files: Vec<String>,
    pub text: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Quote {
    pub file: String,
    pub text: String,
}

impl Question for Quotes {
    const NAME: &'static str = "quotes";
    type Answer = Vec<Quote>;
}

/// Replaces some text wherever it occurs in the call's result.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mask {
    /// Each has the text to hide, and the text to show in its place. They apply in this order.
    pub replacements: Vec<(String, String)>,
}

impl Question for Mask {
    const NAME: &'static str = "mask";
    type Answer = Masking;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Masking {
    Done,
    /// This result is changed, but the harness may have shown earlier output of the call unchecked.
    LatestOnly,
    /// The harness does not let the host change this result.
    #[default]
    Impossible,
}
