//! The configuration that is in force, put together from all the layers.

use super::{Config, Constraint, Duty, Gate, Owner, Standings};
use crate::text::short_digest;
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;

/// Where a standing constraint or a duty comes from.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// The trusted `config.toml` of the repository's main worktree, seen from a linked one.
    MainWorktree,
    Local,
    /// One of the project's instruction files.
    Adopted,
    /// An instruction file that applies to all of the user's projects.
    UserWide,
    Global,
    /// This worktree's `config.toml`.
    #[default]
    #[serde(other)]
    Project,
}

impl Source {
    /// The word for its layer on the command line and in JSON output.
    pub fn layer(self) -> &'static str {
        match self {
            Self::Project | Self::MainWorktree => "project",
            Self::Local => "local",
            Self::Adopted | Self::UserWide => "adopted",
            Self::Global => "global",
        }
    }

    pub fn is_everywhere(self) -> bool {
        matches!(self, Self::UserWide | Self::Global)
    }

    pub fn is_adopted(self) -> bool {
        matches!(self, Self::Adopted | Self::UserWide)
    }

    pub fn is_config(self) -> bool {
        matches!(self, Self::Project | Self::MainWorktree)
    }
}

#[derive(Clone)]
pub struct Settings {
    pub gate: Gate,
    pub max_open_tasks: usize,
    pub duties: Vec<Duty>,
    /// No two have the same id.
    pins: Vec<Constraint>,
    pins_digest: OnceCell<String>,
    /// The ids and names that were changed because another layer has them, each with the stored one.
    renamed: Vec<(String, String)>,
    /// Some layer could not be read, so a constraint that is missing here may still stand.
    pub is_partial: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Config::default(), Source::Project)
    }
}

impl Settings {
    pub fn new(config: Config, source: Source) -> Self {
        let Config { gate, max_open_tasks, pinned, duties: own } = config;
        let (duties, pins, pins_digest, renamed, is_partial) = Default::default();
        let mut settings =
            Self { gate, max_open_tasks, duties, pins, pins_digest, renamed, is_partial };
        settings.add(source, pinned, own);
        settings
    }

    /// Adds a layer. An id or a name that is taken gets a number after it, as in `p1.2`.
    pub fn add(&mut self, source: Source, constraints: Vec<Constraint>, duties: Vec<Duty>) {
        let mut free = |stored: String, is_taken: &dyn Fn(&str) -> bool| {
            if !is_taken(&stored) {
                return stored;
            }
            let mut names = (2_u32..).map(|number| format!("{stored}.{number}"));
            let name = names.find(|name| !is_taken(name)).unwrap_or_default();
            self.renamed.push((name.clone(), stored));
            name
        };
        self.pins_digest.take();
        for pin in constraints {
            let id = free(pin.id, &|id| self.pins.iter().any(|other| other.id == id));
            // No message of this session has set it, and the model may not weaken it unasked.
            let (set_by, guarded) = (source.is_adopted().then_some(0), source.is_adopted());
            self.pins.push(Constraint {
                id,
                source,
                owner: Owner::Project,
                set_by,
                guarded,
                ..pin
            });
        }
        for duty in duties {
            let name = free(duty.name, &|name| self.duties.iter().any(|other| other.name == name));
            self.duties.push(Duty { name, source, ..duty });
        }
    }

    /// Replaces all the layers but those from `config.toml`.
    pub fn set_standing(&mut self, Standings { project, user, worktree, .. }: &Standings) {
        let (before, digest) =
            (std::mem::take(&mut self.pins), std::mem::take(&mut self.pins_digest));
        self.pins.extend(before.iter().filter(|pin| pin.source.is_config()).cloned());
        self.duties.retain(|duty| duty.source.is_config());
        self.add(Source::Local, project.constraints.clone(), project.duties.clone());
        self.add(Source::Adopted, project.adopted_in_force(worktree.as_ref()), Vec::new());
        self.add(Source::UserWide, user.adopted_in_force(None), Vec::new());
        self.add(Source::Global, user.constraints.clone(), user.duties.clone());
        if self.pins == before {
            self.pins_digest = digest;
        }
    }

    /// The constraints that every session gets.
    pub fn pins(&self) -> impl Iterator<Item = &Constraint> {
        self.pins.iter()
    }

    pub fn pin(&self, id: &str) -> Option<&Constraint> {
        self.pins().find(|pin| pin.id == id)
    }

    /// This changes whenever a pin does, and is empty when there are none.
    pub fn pins_digest(&self) -> &str {
        self.pins_digest.get_or_init(|| match self.pins.is_empty() {
            true => String::new(),
            false => short_digest(&[&serde_json::to_string(&self.pins).unwrap_or_default()]),
        })
    }

    pub fn duty(&self, name: &str) -> Option<&Duty> {
        self.duties.iter().find(|duty| duty.name == name)
    }

    /// The id or name under which its own layer keeps a constraint or a duty.
    pub fn stored_name<'a>(&'a self, shown: &'a str) -> &'a str {
        self.renamed.iter().find(|(name, _)| name == shown).map_or(shown, |(_, stored)| stored)
    }
}
