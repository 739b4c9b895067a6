//! What the watched files were like at one moment, and where that is stored.
//!
//! Each session has a folder of snapshots. The component remembers the name of the latest, so a
//! snapshot counts only once the component has saved that name.

use super::git::Marks;
use super::store::{Id, hex};
use super::walk::{Link, Reach};
use super::{Tree, to_text};
use crate::sys::fs::Stat;
use crate::{DataDir, private};
use anyhow::{Context, Result};
use intent_review_tree::{Kind, Owner, Scope, Version};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// A snapshot is a cache. One with another layout has another ending, and counts as lost.
const ENDING: &str = "snap2";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub root: String,
    /// The epoch milliseconds at which the look began.
    pub taken: u64,
    pub scope: Scope,
    pub reach: Reach,
    /// Sorted by path. Every folder that was searched is here, so that a new file is noticed.
    pub entries: Vec<Entry>,
    /// The folders with a name such as `build` in which git tracks files.
    pub own_outputs: BTreeSet<String>,
    pub links: Vec<Link>,
    /// Those of the links that stand for a rule's paths outside the project.
    pub outside: Vec<Link>,
    /// The answer to [`Scope::listed`].
    pub listed: Vec<String>,
    pub signals: Vec<Signal>,
    /// One for each git repository that holds watched files.
    pub repositories: Vec<Marks>,
    /// Entries were put in or taken out without a walk, so the next scan must walk everything.
    #[serde(skip)]
    pub is_amended: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub path: String,
    /// [`Stat::stamp`], or 0 if the entry must be read again at the next look.
    pub stamp: u64,
    pub mode: u32,
    pub size: u64,
    pub what: What,
    /// It is watched only because a rule names it.
    pub ignored: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum What {
    File(Id, Source),
    Link(String),
    Folder,
}

/// Where a file's contents can be found again.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Source {
    Store,
    Git,
    Nowhere,
}

/// A file that is not watched itself, but whose change affects which files are.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Signal {
    pub path: String,
    pub role: Role,
    /// This is 0 if nothing is there.
    pub stamp: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Role {
    IgnoreFile,
    Index,
    LinkTarget,
}

impl Signal {
    pub fn read(tree: Tree, path: String, role: Role) -> Self {
        let stamp = Stat::of(&tree.locate(&path)).map_or(0, |stat| stat.stamp);
        Self { path, role, stamp }
    }
}

impl Entry {
    pub fn is_folder(&self) -> bool {
        self.what == What::Folder
    }

    pub fn version(&self) -> Version {
        let (kind, id, uncopied) = match &self.what {
            What::File(id, source) => (Kind::File, hex(id), *source == Source::Nowhere),
            What::Link(target) => (Kind::Link, target.clone(), false),
            What::Folder => (Kind::Folder, String::new(), false),
        };
        Version { kind, id, mode: (kind != Kind::Link).then_some(self.mode), uncopied }
    }

    /// Whether a user would call the two the same.
    pub fn is_like(&self, other: &Self) -> bool {
        match (&self.what, &other.what) {
            (What::File(one, _), What::File(two, _)) => one == two && self.mode == other.mode,
            (What::Link(one), What::Link(two)) => one == two,
            (What::Folder, What::Folder) => self.mode == other.mode,
            _ => false,
        }
    }
}

impl Snapshot {
    pub fn entry(&self, path: &str) -> Option<&Entry> {
        self.entries.get(self.position(path)?)
    }

    pub fn position(&self, path: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()
    }

    pub fn read(file: &Path) -> Option<Self> {
        file.extension().filter(|ending| *ending == ENDING)?;
        postcard::from_bytes(&fs::read(file).ok()?).ok()
    }
}

/// The name by which the component knows a snapshot: `<session's folder>/<number>-<random>`.
pub(super) struct Name {
    session: String,
    file: String,
}

impl Name {
    /// The text comes from the project's state, which anyone may have written.
    pub fn parse(text: &str) -> Option<Self> {
        let (session, file) = text.split_once('/')?;
        let is_plain = |part: &str| {
            !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        };
        (is_plain(session) && is_plain(file))
            .then(|| Self { session: session.to_owned(), file: file.to_owned() })
    }

    /// A name in a session's folder under which there is no snapshot.
    pub fn first(tree: Tree, session: &str) -> Self {
        let mut session = private::digest(format!("{}\0{session}", to_text(tree.root)));
        session.truncate(32);
        Self { session, file: "0".into() }
    }

    pub fn of(tree: Tree, owner: &Owner) -> Self {
        Self::parse(&owner.snapshot).unwrap_or_else(|| Self::first(tree, &owner.session))
    }

    pub fn text(&self) -> String {
        format!("{}/{}", self.session, self.file)
    }

    pub fn folder(&self, data: &DataDir) -> PathBuf {
        super::folder(data, "sessions").join(&self.session)
    }

    pub fn path(&self, data: &DataDir) -> PathBuf {
        self.folder(data).join(&self.file).with_extension(ENDING)
    }

    /// Stores a snapshot under this name, in one step.
    pub fn write(&self, data: &DataDir, snapshot: &Snapshot) -> Result<()> {
        let path = self.path(data);
        let written = private::draft(&path, &postcard::to_stdvec(snapshot)?)
            .and_then(|draft| Ok(draft.persist(&path)?))
            // The error would name the draft, which means nothing to the user.
            .map_err(|error| std::io::Error::from(error.kind()));
        written.map(drop).with_context(|| format!("cannot write to {}", data.path().display()))
    }

    /// Stores the snapshot that follows this one, and returns its name.
    pub fn write_next(&self, data: &DataDir, snapshot: &Snapshot) -> Result<Self> {
        let number = |name: &str| name.split_once('-')?.0.parse::<u64>().ok();
        let (own, mut highest) = (number(&self.file).unwrap_or(0), 0);
        for (path, _) in private::newest_first(&self.folder(data)) {
            let Some(other) = path.file_name().and_then(|name| number(name.to_str()?)) else {
                continue;
            };
            highest = highest.max(other);
            // The one before is kept, because a damaged session falls back on its previous state.
            if other.saturating_add(1) < own {
                let _ = fs::remove_file(path);
            }
        }
        let file = format!("{}-{:x}", highest.saturating_add(1), getrandom::u64().unwrap_or(0));
        let next = Self { session: self.session.clone(), file };
        next.write(data, snapshot)?;
        Ok(next)
    }
}
