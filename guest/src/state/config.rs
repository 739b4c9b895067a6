//! What `config.toml` says: settings, pinned constraints and duties.

use super::{Constraint, Source};
use serde::{Deserialize, Serialize};

/// What one version of `config.toml` says.
///
/// The trust record holds this as JSON. Every field has a default, so that a record written before
/// a field was added still opens.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    pub gate: Gate,
    pub max_open_tasks: usize,
    pub pinned: Vec<Constraint>,
    pub duties: Vec<Duty>,
}

impl Default for Config {
    fn default() -> Self {
        Self { gate: Gate::All, max_open_tasks: 5, pinned: Vec::new(), duties: Vec::new() }
    }
}

/// Which calls wait for a review.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    All,
    Writes,
    Off,
}

impl Gate {
    /// The word for it in `config.toml` and in JSON output.
    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Writes => "writes",
            Self::Off => "off",
        }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Duty {
    pub name: String,
    pub prompt: String,
    pub every: String,
    pub every_ms: u64,
    pub retry: String,
    pub retry_ms: u64,
    pub headless: bool,
    #[serde(skip)]
    pub source: Source,
}
