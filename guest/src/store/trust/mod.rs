//! Which version of `config.toml` is in force.
//!
//! The file's text reaches the model as the user's, and anyone who can commit can change it. So what
//! applies is the version that this user last trusted, or wrote with a command. That version is kept
//! in a record with the user's signature.

mod doubt;

use super::encode;
use super::record::{CONTENDED, MAX_TRIES, ReadError, Slot, Versioned, WriteError};
use crate::folder::{Folder, IoError, replace, unless};
use crate::input::parse_config;
use crate::messages::{Doubt, Fault};
use crate::state::{Config, FORMAT, Layer, Settings, Source, Unknown};
use crate::text::{short_digest, signature};
use crate::wit::types::Situation;
use serde::{Deserialize, Serialize};

const FILE: &str = "config.toml";
pub(super) const RECORDS: &str = "trust";
const MAX_BYTES: usize = 1 << 20;
/// A command may still be replacing the file this long after it has saved its version.
const REPLACING_MS: u64 = 5_000;

#[derive(Serialize, Deserialize)]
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
struct Trusted {
    record: Record,
    config: Config,
}

impl Trusted {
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

fn read_trusted(folder: &dyn Folder, key: &str) -> Result<(Slot, Option<Trusted>), Fault> {
    let read = || {
        let mut slot = Slot::open(folder, format!("{RECORDS}/{}", short_digest(&[key])))?;
        Ok::<_, ReadError>((slot.read::<Record>(folder)?, slot))
    };
    let (record, slot) = read().map_err(|error| error.at(RECORDS))?;
    let is_signed =
        |record: &Record| !key.is_empty() && record.signature == signature(key, &record.config);
    let Some(record) = record.filter(is_signed) else { return Ok((slot, None)) };
    // We signed this, so only a later version can have written something that we cannot read.
    let config = serde_json::from_str(&record.config).map_err(|_| ReadError::Newer.at(RECORDS))?;
    Ok((slot, Some(Trusted { record, config })))
}

fn parse(text: &str) -> Result<Config, Fault> {
    parse_config(text).map_err(Fault::ConfigIsWrong)
}

/// Checks that the file says what was trusted. Comments and line endings may differ.
fn check(text: &str, trusted: Option<&Trusted>) -> Result<(), Fault> {
    let is_same = match trusted {
        Some(trusted) => trusted.record.text == text || parse(text)? == trusted.config,
        None => parse(text)? == Config::default(),
    };
    is_same.then_some(()).ok_or(Fault::ConfigUntrusted { has_earlier: trusted.is_some() })
}

/// The settings that apply now. What the user should put right is added to `faults`.
pub fn in_force(folder: &dyn Folder, situation: &Situation, faults: &mut Vec<Fault>) -> Settings {
    let file = read_file(folder);
    let (trusted, doubt, fault) = match read_trusted(folder, &situation.user_key) {
        Ok((slot, trusted)) => {
            let is_damaged = !slot.damaged.is_empty() || trusted.is_none() && slot.latest() > 0;
            let fault = disagreement(&file, trusted.as_ref());
            (trusted, if is_damaged { Doubt::Damaged } else { Doubt::AnotherKey }, fault)
        }
        Err(fault @ Fault::NewerFormat { .. }) => (None, Doubt::Newer, Some(fault)),
        Err(fault) => (None, Doubt::Damaged, Some(fault)),
    };
    let since = trusted.as_ref().map(|trusted| trusted.record.at);
    let mut settings = trusted
        .map_or_else(Settings::default, |one| Settings::new(one.config, one.record.signature));
    if since.is_some() && fault.is_none() {
        return settings;
    }
    let mut constraints = doubt::unconfirmed_pins(folder, since, file.ok().flatten().as_deref());
    constraints.retain(|pin| !settings.pins().any(|trusted| trusted.id == pin.id));
    if constraints.is_empty() {
        faults.extend(fault);
        return settings;
    }
    faults.push(Fault::TrustInDoubt { doubt, pins: constraints.len() });
    let digest = short_digest(&[&serde_json::json!(constraints).to_string()]);
    settings.layers.push(Layer { source: Source::Unconfirmed, digest, constraints });
    settings
}

/// How the file differs from what was trusted, if it does.
fn disagreement(file: &Result<Option<String>, Fault>, trusted: Option<&Trusted>) -> Option<Fault> {
    match file {
        Err(fault) => Some(fault.clone()),
        Ok(Some(text)) => check(text, trusted).err(),
        // The agent's `git stash -u` or `git clean` may have taken it, and must not lift a pin.
        Ok(None) => {
            trusted.filter(|one| one.config != Config::default()).map(|_| Fault::ConfigIsGone)
        }
    }
}

/// The fault to report, if pins are in force that this user's record does not confirm.
fn doubt_in_force(folder: &dyn Folder, situation: &Situation) -> Option<Fault> {
    let mut faults = Vec::new();
    in_force(folder, situation, &mut faults);
    faults.into_iter().find(|fault| matches!(fault, Fault::TrustInDoubt { .. }))
}

/// Trusts the file as it is, or its absence, if `vet` finds nothing wrong with what it says.
pub fn accept<T: Default, E: From<Fault>>(
    folder: &dyn Folder,
    situation: &Situation,
    vet: impl Fn(&Config) -> Result<T, E>,
) -> Result<(Config, T), E> {
    let mut found = T::default();
    let config = commit(folder, situation, |file, trusted| {
        let text = match file {
            Some(text) => text,
            None if trusted.is_some() || doubt_in_force(folder, situation).is_some() => "",
            None => return Err(Fault::NothingToTrust.into()),
        };
        found = vet(&parse(text)?)?;
        Ok::<_, E>(text.to_owned())
    })?;
    Ok((config, found))
}

/// Changes the file, which must be trusted already, and trusts the result.
pub fn edit<E: From<Fault>>(
    folder: &dyn Folder,
    situation: &Situation,
    change: impl Fn(&str, &Config) -> Result<String, E>,
) -> Result<Config, E> {
    // A new record would end the doubt, and drop the unconfirmed pins without a word.
    if let Some(fault) = doubt_in_force(folder, situation) {
        return Err(fault.into());
    }
    commit(folder, situation, |file, trusted| {
        let text = match (file, trusted) {
            (None, None) => "",
            (None, Some(trusted)) => &trusted.record.text,
            (Some(text), Some(trusted)) if trusted.is_replacing(text, situation.now) => {
                &trusted.record.text
            }
            (Some(text), _) => check(text, trusted).map(|()| text)?,
        };
        change(text, &parse(text)?)
    })
}

/// Saves the text that `rewrite` gives as the trusted version, and then writes it to the file. The
/// record decides the order of commands that run at once.
fn commit<E: From<Fault>>(
    folder: &dyn Folder,
    situation: &Situation,
    mut rewrite: impl FnMut(Option<&str>, Option<&Trusted>) -> Result<String, E>,
) -> Result<Config, E> {
    let (key, now) = (&situation.user_key, situation.now);
    if key.is_empty() {
        return Err(Fault::NoUserKey.into());
    }
    for _ in 0..MAX_TRIES {
        let file = read_file(folder)?;
        let (slot, before) = read_trusted(folder, key)?;
        let text = rewrite(file.as_deref(), before.as_ref())?;
        let config = parse(&text)?;
        let (before, json) = (before.map(|before| before.record), stored_form(&config));
        let next = Record {
            oldest_reader: FORMAT,
            signature: signature(key, &json),
            config: json,
            replaced: replaced_by(&text, file.as_deref().unwrap_or_default(), before.as_ref(), now),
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
        match read_trusted(folder, key)?.1 {
            Some(latest) if latest.record.text != text => text = latest.record.text,
            _ => return Ok(()),
        }
    }
}
