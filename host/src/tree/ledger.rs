//! The versions that a session's breaches need, which the clean-up must leave alone.
//!
//! A restore is carried out only for what is listed here. The list is in the data directory, so a
//! cloned repository cannot make `restore` write anywhere by bringing a `.intent-review/` with it.

use super::snapshot::Name;
use super::store::{Contents, Store};
use super::{Tree, to_text};
use crate::private;
use crate::sys::fs::{file_time_now, sync};
use anyhow::{Context, Result};
use intent_review_tree::{Hold, Kind, Version, Wanted};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

pub(super) const MONTH: u64 = 30 * 24 * 60 * 60_000;
pub(super) const FILE: &str = "held.json";
/// Handing each copy to the disk is slow, so beyond this many that is left to the system.
const MOST_SYNCED: usize = 200;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Ledger {
    pub root: String,
    /// By path.
    held: BTreeMap<String, Vec<Held>>,
}

#[derive(Serialize, Deserialize)]
struct Held {
    version: Option<Version>,
    /// In epoch milliseconds. It is `None` while a breach is open.
    until: Option<u64>,
}

impl Held {
    fn is(&self, wanted: &Wanted) -> bool {
        Version::same(self.version.as_ref(), wanted.version.as_ref())
    }
}

impl Ledger {
    /// What is still held in a session's folder. A file that cannot be understood is an error.
    pub fn read(folder: &Path) -> Result<Self> {
        let file = folder.join(FILE);
        let mut ledger: Self = match file.try_exists()? {
            true => serde_json::from_slice(&fs::read(&file)?)
                .with_context(|| format!("{} is damaged", file.display()))?,
            false => Self::default(),
        };
        let now = file_time_now();
        ledger.held.retain(|_, versions| {
            versions.retain(|held| held.until.is_none_or(|until| until > now));
            !versions.is_empty()
        });
        Ok(ledger)
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub fn holds(&self, wanted: &Wanted) -> bool {
        let mut versions = self.held.get(&wanted.path).into_iter().flatten();
        versions.any(|held| held.is(wanted)) || wanted.is_from_first_release()
    }

    /// The names of the contents that are held.
    pub fn contents(&self) -> impl Iterator<Item = String> {
        self.files().map(|(_, name)| name.to_owned())
    }

    /// The path of each held version of a file, with the name of its contents.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.held.iter().flat_map(|(path, versions)| {
            let versions = versions.iter().filter_map(|held| held.version.as_ref());
            versions.filter(|it| it.kind == Kind::File).map(|it| (path.as_str(), it.id.as_str()))
        })
    }
}

pub(super) fn hold(tree: Tree, hold: Hold) -> Result<Vec<Wanted>> {
    let folder = Name::of(tree, &hold.owner).folder(tree.data);
    let cannot_write = || format!("cannot write to {}", tree.data.path().display());
    let lock = private::open(&folder.join("lock")).with_context(cannot_write)?;
    lock.lock()?;
    let mut ledger = Ledger::read(&folder).unwrap_or_default();
    let (store, mut contents) = (Store::of(tree.data), Contents::of(tree));
    let in_a_month = Some(file_time_now() + MONTH);
    for wanted in &hold.released {
        let versions = ledger.held.get_mut(&wanted.path).into_iter().flatten();
        versions.filter(|held| held.is(wanted)).for_each(|held| held.until = in_a_month);
    }
    let month = hold.for_a_month.into_iter().map(|file| (file, in_a_month));
    let files = month.chain(hold.until_released.into_iter().map(|file| (file, None)));
    let mut lost = Vec::new();
    for (number, (wanted, until)) in files.enumerate() {
        let mut keep = |version: &Version| {
            let bytes = contents.get(&wanted.path, &version.id).ok()?;
            // If the disk is full, git or the first release's copy still has the contents.
            if store.put(&version.id, &bytes).is_ok() && number < MOST_SYNCED {
                let _ = File::open(store.0.join(&version.id)).and_then(sync);
            }
            Some(())
        };
        let file = wanted.version.as_ref().filter(|version| version.kind == Kind::File);
        if file.is_some_and(|file| keep(file).is_none()) {
            lost.push(wanted);
            continue;
        }
        let versions = ledger.held.entry(wanted.path.clone()).or_default();
        let is_open =
            versions.extract_if(.., |held| held.is(&wanted)).any(|held| held.until.is_none());
        versions.push(Held { version: wanted.version, until: until.filter(|_| !is_open) });
    }
    ledger.root = to_text(tree.root);
    private::write(&folder.join(FILE), &serde_json::to_vec(&ledger)?).with_context(cannot_write)?;
    Ok(lost)
}
