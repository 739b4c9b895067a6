//! Lets trust follow the repository and the file's content from one worktree to another.
//!
//! A linked worktree is held to its own `config.toml` and to the main worktree's, so a pin that is
//! not committed yet holds there too.

use super::{Basis, Record, Trust, Trusted, check, parse, read_file};
use crate::messages::Fault;
use crate::state::{Config, Settings, Source, keep_last};
use crate::store::record::decode;
use crate::text::short_digest;
use intent_review_tree::MainCheckout;

const REMEMBERED_VERSIONS: usize = 100;

fn version(config: &Config) -> String {
    short_digest(&[&serde_json::json!(config).to_string()])
}

/// Adds these to the versions that were trusted. An earlier release may have trusted the `old` one.
pub fn remember(versions: &mut Vec<String>, old: Option<&Config>, new: &Config) {
    for version in old.into_iter().chain([new]).map(version) {
        versions.retain(|other| *other != version);
        versions.push(version);
    }
    keep_last(versions, REMEMBERED_VERSIONS);
}

pub(super) fn record(main: &MainCheckout, key: &str) -> Option<Trusted> {
    main.trust
        .iter()
        .find_map(|text| Trusted::of(decode(text.as_bytes()).ok()??, key, Basis::Main).ok()?)
}

/// Whether `part` says nothing that `whole` does not, as when the latest pin is not committed yet.
pub(super) fn is_part(part: &Config, whole: &Config) -> bool {
    (part.gate, part.max_open_tasks) == (whole.gate, whole.max_open_tasks)
        && part.pinned.iter().all(|pin| whole.pinned.contains(pin))
        && part.duties.iter().all(|duty| whole.duties.contains(duty))
}

impl Trust<'_> {
    /// What the text says, if the user has trusted that in any worktree.
    pub(super) fn known(&self, text: &str) -> Option<Config> {
        let is_mains = |config: &Config| self.main.as_ref().is_some_and(|it| it.config == *config);
        parse(text)
            .ok()
            .filter(|config| is_mains(config) || self.versions.contains(&version(config)))
    }

    /// The file as it is, if it is known and takes nothing away from `own`. Otherwise the agent could
    /// lift a pin by checking out another branch.
    pub(super) fn by_content(&self, text: Option<&str>, own: Option<&Trusted>) -> Option<Trusted> {
        let text = text.filter(|text| check(text, own).is_err())?;
        let config =
            self.known(text).filter(|it| own.is_none_or(|own| is_part(&own.config, it)))?;
        let record = Record { text: text.to_owned(), at: self.now, ..Record::default() };
        Some(Trusted { record, config, basis: Basis::Content })
    }

    /// Makes a version that is trusted by its content this worktree's own, so that it stays in force
    /// if the file is changed again. A linked worktree has the main one's pins to fall back on.
    pub fn catch_up(&self) -> Result<(), Fault> {
        if self.versions.is_empty() || self.main.is_some() {
            return Ok(());
        }
        match self.read(read_file(self.folder)?.as_deref())?.1 {
            Some(Trusted { record, basis: Basis::Content, .. }) => {
                self.accept(&record.text, &|_, _| Ok(())).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// What is in force if this worktree's trusted version says `config`.
    pub fn settings(&self, config: Config) -> Settings {
        let Config { mut pinned, mut duties, .. } =
            self.main.as_ref().map(|main| main.config.clone()).unwrap_or_default();
        pinned.retain(|pin| !config.pinned.contains(pin));
        duties.retain(|duty| !config.duties.iter().any(|own| own.name == duty.name));
        let mut settings = Settings::new(config, Source::Project);
        settings.add(Source::MainWorktree, pinned, duties);
        settings
    }
}
