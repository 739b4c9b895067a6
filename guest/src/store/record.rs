//! A record that many processes update without locks, and without losing an update.
//!
//! A record is a folder of whole, numbered generations: `7.json`, `8.json`. A writer that read
//! generation N writes a draft, checks that N is still the latest, and hard-links the draft to N+1,
//! which only one writer can do. The loser reads again and decides again.
//!
//! Old generations are deleted, so their numbers become free again, and a slow writer must not take
//! one. So the winner deletes the drafts for a number before it deletes that generation. A slow
//! writer that passed its check had its draft in place by then, and so it finds either that the name
//! is taken or that its draft is gone.

use super::{checksum, json};
use crate::folder::{Folder, IoError, create_with_parents, draft, names, unless};
use crate::messages::Fault;
use crate::state::{FORMAT, Project, Session, SessionList};
use intent_review_words::mark;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::hash::{DefaultHasher, Hash, Hasher};

/// How often to read or decide again. Each time, another writer has got through.
pub const MAX_TRIES: usize = 1000;
pub const CONTENDED: IoError =
    IoError::Other(mark!("io" => "too many processes are writing at once"));

pub trait Versioned: DeserializeOwned {
    /// The oldest format version whose programs can read this record.
    fn oldest_reader(&self) -> u32;
}

impl Versioned for Session {
    fn oldest_reader(&self) -> u32 {
        self.oldest_reader
    }
}

impl Versioned for Project {
    fn oldest_reader(&self) -> u32 {
        self.oldest_reader
    }
}

impl Versioned for SessionList {
    fn oldest_reader(&self) -> u32 {
        self.oldest_reader
    }
}

#[derive(Debug)]
pub enum ReadError {
    Io(IoError),
    Newer,
}

impl ReadError {
    /// The fault that this is in the record at `path`.
    pub fn at(self, path: &str) -> Fault {
        match self {
            Self::Io(error) => Fault::CannotRead { path: path.to_owned(), error },
            Self::Newer => Fault::NewerFormat { path: path.to_owned() },
        }
    }
}

impl From<IoError> for ReadError {
    fn from(error: IoError) -> Self {
        Self::Io(error)
    }
}

#[derive(Debug, PartialEq)]
pub enum WriteError {
    /// Someone else wrote first. Nothing was changed.
    Conflict,
    Io(IoError),
}

impl From<IoError> for WriteError {
    fn from(error: IoError) -> Self {
        Self::Io(error)
    }
}

/// A record's folder as it was when read.
#[derive(Default)]
pub struct Slot {
    pub path: String,
    /// Everything in the folder.
    pub names: Vec<String>,
    /// Generations that could not be read, newer than the one that could.
    pub damaged: Vec<u64>,
    /// The generation that was read has a checksum, and it does not match.
    pub was_edited: bool,
}

impl Slot {
    pub fn open(folder: &dyn Folder, path: String) -> Result<Self, IoError> {
        Ok(Self { names: names(folder, &path)?, path, ..Self::default() })
    }

    /// The latest generation that can be read.
    pub fn read<T: Versioned>(&mut self, folder: &dyn Folder) -> Result<Option<T>, ReadError> {
        'listing: for _ in 0..MAX_TRIES {
            self.damaged.clear();
            for generation in generations(&self.names).into_iter().rev() {
                let read = unless(IoError::Missing, folder.read(&self.file(generation)))?;
                let Some(bytes) = read else {
                    self.names = names(folder, &self.path)?;
                    continue 'listing;
                };
                match decode(&bytes)? {
                    Some(value) => {
                        self.was_edited = checksum::is_broken(&bytes);
                        return Ok(Some(value));
                    }
                    None => self.damaged.push(generation),
                }
            }
            return Ok(None);
        }
        Err(ReadError::Io(IoError::Missing))
    }

    /// The number of the latest generation, or 0 if there is none.
    pub fn latest(&self) -> u64 {
        latest(&self.names)
    }

    pub fn latest_file(&self) -> String {
        self.file(self.latest())
    }

    /// The files of all its generations, the oldest first.
    pub fn files(&self) -> Vec<String> {
        generations(&self.names).into_iter().map(|generation| self.file(generation)).collect()
    }

    /// Whether what was read is the latest generation, as we wrote it.
    pub fn is_sound(&self) -> bool {
        self.damaged.is_empty() && !self.was_edited
    }

    pub fn has_plain_generation(&self, folder: &dyn Folder) -> bool {
        let is_plain =
            |file: &String| folder.read(file).is_ok_and(|bytes| !json::is_escaped(&bytes));
        self.files().iter().any(is_plain)
    }

    /// Makes `bytes` the next generation, if the record is still as it was read.
    pub fn write(&self, folder: &dyn Folder, bytes: &[u8], now: u64) -> Result<(), WriteError> {
        let base = self.latest();
        let next = base
            .checked_add(1)
            .ok_or(IoError::Other(mark!("io" => "a file's number is too large")))?;
        for &generation in &self.damaged {
            // Someone else may have put it aside already, and even have deleted the original.
            let _ = folder.link(&self.file(generation), &self.kept_file(generation));
        }
        let mut unique = DefaultHasher::new();
        (now, bytes).hash(&mut unique);
        let stem = format!("{}/{next}.{:x}", self.path, unique.finish());
        let draft = draft(&stem, folder, |name| create_with_parents(folder, name, bytes))?;
        if let Err(error) = self.publish(folder, &draft, base) {
            let _ = folder.remove(&draft);
            return Err(error);
        }
        // Not every host can sync a folder, and what is left untidy the next writer clears away.
        let _ = folder.sync_folder(&self.path);
        let _ = self.tidy(folder, next);
        Ok(())
    }

    pub fn kept_file(&self, generation: u64) -> String {
        format!("{}/damaged-{generation}.json", self.path)
    }

    fn file(&self, generation: u64) -> String {
        format!("{}/{generation}.json", self.path)
    }

    fn publish(&self, folder: &dyn Folder, draft: &str, base: u64) -> Result<(), WriteError> {
        if latest(&names(folder, &self.path)?) != base {
            return Err(WriteError::Conflict);
        }
        folder.link(draft, &self.file(base + 1)).map_err(|error| match error {
            IoError::Exists | IoError::Missing => WriteError::Conflict,
            other => other.into(),
        })
    }

    /// Keeps the generation before `written`, to fall back on.
    fn tidy(&self, folder: &dyn Folder, written: u64) -> Result<(), IoError> {
        let names = names(folder, &self.path)?;
        for name in names.iter().filter(|name| name.ends_with(".tmp")) {
            if name
                .split('.')
                .next()
                .and_then(|number| number.parse().ok())
                .is_some_and(|n: u64| n <= written)
            {
                unless(IoError::Missing, folder.remove(&format!("{}/{name}", self.path)))?;
            }
        }
        for generation in
            generations(&names).into_iter().filter(|&generation| generation < written - 1)
        {
            unless(IoError::Missing, folder.remove(&self.file(generation)))?;
        }
        Ok(())
    }
}

/// `None` if the bytes are damaged.
pub fn decode<T: Versioned>(bytes: &[u8]) -> Result<Option<T>, ReadError> {
    #[derive(Deserialize)]
    struct Header {
        oldest_reader: u32,
    }
    let Ok(text) = str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}')) else {
        return Ok(None);
    };
    let value = serde_json::from_str::<T>(text).ok();
    let header = || serde_json::from_str::<Header>(text).ok().map(|header| header.oldest_reader);
    if value.as_ref().map(T::oldest_reader).or_else(header) > Some(FORMAT) {
        Err(ReadError::Newer)
    } else {
        Ok(value)
    }
}

fn number(name: impl AsRef<str>) -> Option<u64> {
    name.as_ref()
        .strip_suffix(".json")
        .filter(|digits| !digits.starts_with(['0', '+']))?
        .parse()
        .ok()
}

fn latest(names: &[String]) -> u64 {
    names.iter().filter_map(number).max().unwrap_or(0)
}

fn generations(names: &[String]) -> Vec<u64> {
    let mut numbers: Vec<u64> = names.iter().filter_map(number).collect();
    numbers.sort_unstable();
    numbers
}
