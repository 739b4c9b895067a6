//! Which version of `config.toml` is in force.
//!
//! The file's text reaches the model as the user's, and anyone who can commit can change it. So what
//! applies is the version that this user last trusted, or wrote with a command. That version is kept
//! in a record with the user's signature.

mod doubt;
mod worktrees;

pub use worktrees::remember;

use super::encode;
use super::record::{CONTENDED, MAX_TRIES, ReadError, Slot, Versioned, WriteError};
use super::standing::Kept;
use crate::folder::{Folder, IoError, replace, unless};
use crate::input::parse_config;
use crate::messages::{Doubt, Fault};
use crate::state::{Config, FORMAT, Settings, Source, Unknown};
use crate::text::{short_digest, signature};
use crate::wit::types::Situation;
use serde::{Deserialize, Serialize};

pub(super) const FILE: &str = "config.toml";
pub(super) const RECORDS: &str = "trust";
const MAX_BYTES: usize = 1 << 20;
/// A command may still be replacing the file this long after it has saved its version.
const REPLACING_MS: u64 = 5_000;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Record {
    oldest_reader: u32,
    text: String,
    /// What `text` says, as JSON, so that hooks need not parse TOML.
    config: String,
    /// The user's signature on `config`.
    #[serde(rename = "seal")]
    signature: String,
    at: u64,
    /// The digests of the texts that commands have lately replaced.
    replaced: Vec<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

impl Versioned for Record {
    fn oldest_reader(&self) -> u32 {
        self.oldest_reader
    }
}

/// A record that this user signed, with what it says.
#[derive(Clone)]
struct Trusted {
    record: Record,
    config: Config,
    basis: Basis,
}

/// Why a version counts as trusted in this worktree.
#[derive(Clone, Copy, PartialEq)]
enum Basis {
    /// The record is this worktree's.
    Own,
    /// The file says the same as a version that was trusted in another worktree.
    Content,
    /// The record is the main worktree's, because this one has none.
    Main,
}

/// The trust of one user in one worktree.
pub struct Trust<'a> {
    folder: &'a dyn Folder,
    key: &'a str,
    now: u64,
    /// The versions that were trusted in any worktree, as [`remember`] lists them.
    versions: &'a [String],
    /// The main worktree's record, if this is a linked one.
    main: Option<Trusted>,
}

impl Trusted {
    /// Returns `None` if this user did not sign the record.
    fn of(record: Record, key: &str, basis: Basis) -> Result<Option<Self>, ReadError> {
        if key.is_empty() || record.signature != signature(key, &record.config) {
            return Ok(None);
        }
        // We signed this, so only a later version can have written something that we cannot read.
        let config = serde_json::from_str(&record.config).map_err(|_| ReadError::Newer)?;
        Ok(Some(Self { record, config, basis }))
    }

    fn is_replacing(&self, text: &str, now: u64) -> bool {
        let Record { at, replaced, .. } = &self.record;
        now.abs_diff(*at) < REPLACING_MS && replaced.contains(&short_digest(&[text]))
    }
}

fn read_file(folder: &dyn Folder) -> Result<Option<String>, Fault> {
    match unless(IoError::Missing, folder.read(FILE)).map_err(Fault::ConfigUnreadable)? {
        Some(bytes) if bytes.len() > MAX_BYTES => Err(Fault::ConfigTooLarge),
        bytes => bytes.map(String::from_utf8).transpose().map_err(|_| Fault::ConfigIsNotUtf8),
    }
}

pub(super) fn folder_of(key: &str) -> String {
    format!("{RECORDS}/{}", short_digest(&[key]))
}

fn read_own(folder: &dyn Folder, key: &str) -> Result<(Slot, Option<Trusted>), Fault> {
    let read = || {
        let mut slot = Slot::open(folder, folder_of(key))?;
        let trusted = slot.read(folder)?.map(|record| Trusted::of(record, key, Basis::Own));
        Ok::<_, ReadError>((slot, trusted.transpose()?.flatten()))
    };
    read().map_err(|error| error.at(RECORDS))
}

fn parse(text: &str) -> Result<Config, Fault> {
    parse_config(text).map_err(Fault::ConfigIsWrong)
}

/// Checks that the file says what was trusted. Comments and line endings may differ.
fn check(text: &str, trusted: Option<&Trusted>) -> Result<(), Fault> {
    let is_same = match trusted {
        Some(main) if main.basis == Basis::Main => worktrees::is_part(&parse(text)?, &main.config),
        Some(trusted) => trusted.record.text == text || parse(text)? == trusted.config,
        None => parse(text)? == Config::default(),
    };
    is_same.then_some(()).ok_or(Fault::ConfigUntrusted { has_earlier: trusted.is_some() })
}

/// How the file differs from what was trusted, if it does.
fn disagreement(file: &Result<Option<String>, Fault>, trusted: Option<&Trusted>) -> Option<Fault> {
    match file {
        Err(fault) => Some(fault.clone()),
        Ok(Some(text)) => check(text, trusted).err(),
        // The agent's `git stash -u` or `git clean` may have taken it, and must not lift a pin.
        Ok(None) => trusted
            .filter(|one| one.basis == Basis::Own && one.config != Config::default())
            .map(|_| Fault::ConfigIsGone),
    }
}

impl<'a> Trust<'a> {
    pub fn new(folder: &'a dyn Folder, situation: &'a Situation, kept: &'a Kept) -> Self {
        let (key, versions) = (&situation.user_key, &kept.standings.project.trusted);
        let main = kept.shelved.main.as_ref().and_then(|main| worktrees::record(main, key));
        Self { folder, key, now: situation.now, versions, main }
    }

    /// This worktree's record, and the version that is trusted while the file holds `text`.
    fn read(&self, text: Option<&str>) -> Result<(Slot, Option<Trusted>), Fault> {
        let (slot, own) = read_own(self.folder, self.key)?;
        Ok((slot, self.by_content(text, own.as_ref()).or(own).or_else(|| self.main.clone())))
    }

    /// The settings that `config.toml` gives now. What the user should put right is added to `faults`.
    pub fn in_force(&self, faults: &mut Vec<Fault>) -> Settings {
        let file = read_file(self.folder);
        let text = file.as_ref().ok().and_then(Option::as_deref);
        let (trusted, doubt, fault) = match self.read(text) {
            Ok((slot, trusted)) => {
                let is_damaged = !slot.damaged.is_empty() || trusted.is_none() && slot.latest() > 0;
                let fault = disagreement(&file, trusted.as_ref());
                (trusted, if is_damaged { Doubt::Damaged } else { Doubt::AnotherKey }, fault)
            }
            Err(fault @ Fault::NewerFormat { .. }) => (None, Doubt::Newer, Some(fault)),
            Err(fault) => (None, Doubt::Damaged, Some(fault)),
        };
        let since =
            trusted.as_ref().filter(|one| one.basis != Basis::Main).map(|one| one.record.at);
        let mut settings = match trusted {
            Some(Trusted { config, basis: Basis::Main, .. }) => {
                Settings::new(config, Source::MainWorktree)
            }
            other => self.settings(other.map(|one| one.config).unwrap_or_default()),
        };
        if let Some(Fault::ConfigUntrusted { .. }) = fault
            && let Some(Config { mut pinned, .. }) = text.and_then(|text| self.known(text))
        {
            pinned.retain(|pin| !settings.pins().any(|other| other.says_the_same(pin)));
            settings.add(Source::Project, pinned, Vec::new());
            faults.push(Fault::ConfigIsAnotherVersion);
            return settings;
        }
        if since.is_some() && fault.is_none() {
            return settings;
        }
        let mut constraints = doubt::unconfirmed_pins(self.folder, since, text);
        constraints.retain(|pin| settings.pin(&pin.id).is_none());
        if constraints.is_empty() {
            faults.extend(fault);
            return settings;
        }
        faults.push(Fault::TrustInDoubt { doubt, pins: constraints.len() });
        settings.add(Source::Project, constraints, Vec::new());
        settings
    }

    /// The fault to report, if pins are in force that this user's record does not confirm.
    fn doubt(&self) -> Option<Fault> {
        let mut faults = Vec::new();
        self.in_force(&mut faults);
        faults.into_iter().find(|fault| matches!(fault, Fault::TrustInDoubt { .. }))
    }

    /// The text that [`Self::accept`] would trust, and what it says.
    pub fn proposed(&self) -> Result<(String, Config), Fault> {
        let has_own = || read_own(self.folder, self.key).is_ok_and(|(_, own)| own.is_some());
        let text = match read_file(self.folder)? {
            Some(text) => text,
            None if has_own() || self.doubt().is_some() => String::new(),
            None => return Err(Fault::NothingToTrust),
        };
        let config = parse(&text)?;
        Ok((text, config))
    }

    /// Trusts the file, or its absence, if it is still as [`Self::proposed`] gave it.
    pub fn accept<E: From<Fault>>(&self, text: &str, announce: Announce<E>) -> Result<Config, E> {
        self.commit(announce, |file, _| match file.unwrap_or_default() == text {
            true => Ok(text.to_owned()),
            false => Err(Fault::ConfigChangedMeanwhile.into()),
        })
    }

    /// Changes the file, which must be trusted already, and trusts the result.
    pub fn edit<E: From<Fault>>(
        &self,
        announce: Announce<E>,
        change: impl Fn(&str) -> Result<String, E>,
    ) -> Result<Config, E> {
        // A new record would end the doubt, and drop the unconfirmed pins without a word.
        if let Some(fault) = self.doubt() {
            return Err(fault.into());
        }
        self.commit(announce, |file, trusted| {
            change(match (file, trusted) {
                (None, None) => "",
                (None, Some(trusted)) => &trusted.record.text,
                (Some(text), Some(trusted)) if trusted.is_replacing(text, self.now) => {
                    &trusted.record.text
                }
                (Some(text), _) => check(text, trusted).map(|()| text)?,
            })
        })
    }

    /// Saves the text that `rewrite` gives as the trusted version, and then writes it to the file.
    /// The record decides the order of commands that run at once.
    fn commit<E: From<Fault>>(
        &self,
        announce: Announce<E>,
        mut rewrite: impl FnMut(Option<&str>, Option<&Trusted>) -> Result<String, E>,
    ) -> Result<Config, E> {
        let Self { folder, key, now, .. } = *self;
        if key.is_empty() {
            return Err(Fault::NoUserKey.into());
        }
        for _ in 0..MAX_TRIES {
            let file = read_file(folder)?;
            let (slot, before) = self.read(file.as_deref())?;
            let text = rewrite(file.as_deref(), before.as_ref())?;
            let config = parse(&text)?;
            announce(before.as_ref().map(|before| &before.config), &config)?;
            let (before, json) = (before.map(|before| before.record), stored_form(&config));
            let old_text = file.as_deref().unwrap_or_default();
            let next = Record {
                oldest_reader: FORMAT,
                signature: signature(key, &json),
                config: json,
                replaced: replaced_by(&text, old_text, before.as_ref(), now),
                text,
                at: now,
                unknown: before.map(|before| before.unknown).unwrap_or_default(),
            };
            match slot.write(folder, &encode(&next).map_err(Fault::CannotSave)?, now) {
                Err(WriteError::Conflict) => continue,
                Err(WriteError::Io(error)) => return Err(Fault::CannotSave(error).into()),
                Ok(()) if next.replaced.is_empty() => {}
                Ok(()) => publish(folder, key, next.text)?,
            }
            return Ok(config);
        }
        Err(Fault::CannotSave(CONTENDED).into())
    }
}

/// Is given the trusted version and the one that is about to replace it, before anything is saved.
pub type Announce<'a, E> = &'a dyn Fn(Option<&Config>, &Config) -> Result<(), E>;

/// Programs of the first release need `pinned_digest`, by which they see that the pins have changed.
fn stored_form(config: &Config) -> String {
    let mut json = serde_json::json!(config);
    let digest = match config.pinned.is_empty() {
        true => String::new(),
        false => short_digest(&[&json["pinned"].to_string()]),
    };
    json["pinned_digest"] = digest.into();
    json.to_string()
}

/// The digests of the texts that the file may hold until `text` has been written over `file`.
fn replaced_by(text: &str, file: &str, before: Option<&Record>, now: u64) -> Vec<String> {
    if text == file {
        return Vec::new();
    }
    let mut replaced = vec![short_digest(&[file])];
    if let Some(before) = before.filter(|before| now.abs_diff(before.at) < REPLACING_MS) {
        replaced.push(short_digest(&[&before.text]));
        replaced.extend(before.replaced.iter().take(200).cloned());
    }
    replaced
}

/// Writes the file, and writes it again if that may have covered a later command's version.
fn publish(folder: &dyn Folder, key: &str, mut text: String) -> Result<(), Fault> {
    loop {
        replace(folder, FILE, text.as_bytes()).map_err(Fault::CannotSave)?;
        match read_own(folder, key)?.1 {
            Some(latest) if latest.record.text != text => text = latest.record.text,
            _ => return Ok(()),
        }
    }
}
