//! Settings, pinned constraints and duties.

use super::{Constraint, is_default};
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
}

/// The constraints that one source gives to every session.
pub struct Layer {
    pub source: Source,
    /// This changes whenever `constraints` does.
    pub digest: String,
    pub constraints: Vec<Constraint>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The version of `config.toml` that this user trusted.
    Project,
    /// Pins that someone trusted in this project, where it cannot be confirmed that this user did.
    Unconfirmed,
}

/// The configuration that is in force.
pub struct Settings {
    pub gate: Gate,
    pub max_open_tasks: usize,
    pub duties: Vec<Duty>,
    /// No two layers have a constraint with the same id.
    pub layers: Vec<Layer>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Config::default(), String::new())
    }
}

impl Settings {
    /// The settings of a trusted `config`, which has this digest.
    pub fn new(config: Config, digest: String) -> Self {
        let Config { gate, max_open_tasks, pinned, duties } = config;
        let layer = Layer { source: Source::Project, digest, constraints: pinned };
        let layers = Vec::from_iter((!is_default(&layer.constraints)).then_some(layer));
        Self { gate, max_open_tasks, duties, layers }
    }

    pub fn pins(&self) -> impl Iterator<Item = &Constraint> {
        self.layers.iter().flat_map(|layer| &layer.constraints)
    }

    /// This changes whenever a pin does, and is empty when there are none.
    pub fn pins_digest(&self) -> String {
        self.layers.iter().map(|layer| format!("{}{}", layer.source as u8, layer.digest)).collect()
    }

    pub fn duty(&self, name: &str) -> Option<&Duty> {
        self.duties.iter().find(|duty| duty.name == name)
    }
}
