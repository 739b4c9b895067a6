//! Keeps the component's texts that hold for all of a repository's worktrees, or for all of the
//! user's projects. `intent-review-tree` defines the questions.

mod file;
mod main_checkout;

use crate::data_dir::home;
use crate::path::{RealPath, to_text};
use crate::roots::{Checkout, STATE};
use crate::sys::fs::{bytes_of_path, version_numbers};
use crate::{DataDir, lock, private};
use anyhow::{Context, Result};
use file::ShelfFile;
use intent_review_tree::{Held, Shelf, Shelve, Shelved};
use intent_review_words::{phrase, tr};
use main_checkout::Main;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A hook may be the one that waits, and harnesses give a hook 30 seconds or more.
const WAIT_TO_SHELVE: Duration = Duration::from_secs(10);
const WAIT_FOR_COMMANDS: Duration = Duration::from_secs(20);

/// Makes the user's commands that write take turns, for as long as the result is kept.
///
/// Every write is safe without it, so a command that cannot have the lock goes ahead. No hook takes it.
#[must_use = "the lock is given up when this is dropped"]
pub(crate) fn lock_for_command(data: &DataDir) -> Option<File> {
    lock::acquire(private::open(&data.path().join("commands.lock")).ok()?, WAIT_FOR_COMMANDS).ok()
}

/// One user's shelves, as one project sees them.
pub(crate) struct Cupboard<'a> {
    data: &'a DataDir,
    repository: Option<PathBuf>,
    main: Option<Main>,
}

impl<'a> Cupboard<'a> {
    pub fn of(root: &RealPath, data: &'a DataDir) -> Self {
        Self::with_key(root, data, &data.user_key())
    }

    /// For a caller that has read the user's key already.
    pub fn with_key(root: &RealPath, data: &'a DataDir, key: &str) -> Self {
        let Some((checkout, inside)) = Checkout::of_project(root).filter(|_| !key.is_empty())
        else {
            return Self { data, repository: None, main: None };
        };
        let name = private::digest([key.as_bytes(), bytes_of_path(inside)].join(&0)) + ".json";
        let repository = Some(checkout.repository.join(STATE).join(name));
        Self { data, repository, main: Main::of(&checkout, inside, key) }
    }

    /// The file of this user's shelf for the project, without making a key for a user who has none.
    pub fn existing_repository_shelf(root: &RealPath, data: &'a DataDir) -> Option<PathBuf> {
        Self::with_key(root, data, &data.existing_key()?).repository
    }

    fn file(&self, shelf: Shelf) -> Option<ShelfFile> {
        match shelf {
            Shelf::Repository => self.repository.clone().map(ShelfFile::Private),
            Shelf::User => Some(ShelfFile::Private(self.data.path().join("standing.json"))),
            Shelf::Global => self.data.global_config().map(|path| ShelfFile::Edited(path.into())),
        }
    }

    pub fn read(&self) -> Shelved {
        let held = |shelf| self.file(shelf).map_or(Held::NoShelf, |file| file.held());
        Shelved {
            repository: held(Shelf::Repository),
            user: held(Shelf::User),
            global: held(Shelf::Global),
            global_path: self.data.global_config().map(shown).unwrap_or_default(),
            main: self.main.as_ref().map(Main::read),
        }
    }

    /// Returns whether the shelf now holds the text.
    pub fn shelve(&self, Shelve { shelf, expected, text }: Shelve) -> Result<bool> {
        let file = self.file(shelf).context(match shelf {
            Shelf::Global => phrase!("neither HOME nor XDG_CONFIG_HOME is set"),
            Shelf::Repository | Shelf::User => phrase!("the project is not in a git repository"),
        })?;
        let lock = self.data.path().join("shelves.lock");
        let _turn = private::open(&lock)
            .and_then(|file| lock::acquire(file, WAIT_TO_SHELVE))
            .with_context(|| tr!("cannot lock {}", shown(&lock)))?;
        let swap = || match file.read()? {
            Some(now) if now == text => Ok(true),
            now if now == expected => file.write(&text).map(|()| true),
            _ => std::io::Result::Ok(false),
        };
        swap().with_context(|| tr!("cannot write {}", shown(file.path())))
    }

    /// The files and folders that [`Self::stamp`] depends on. A host for which asking is slow can
    /// look at these itself, and ask only when one has changed.
    pub fn stamped_paths(&self) -> Vec<PathBuf> {
        self.paths().chain(self.main.as_ref().and_then(Main::trust_folder)).collect()
    }

    fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let shelves = [Shelf::Repository, Shelf::User, Shelf::Global].into_iter();
        shelves.filter_map(|shelf| Some(self.file(shelf)?.path().to_owned()))
    }

    /// Changes whenever the result of [`Self::read`] may have. It opens none of the files.
    pub fn stamp(&self) -> String {
        let trust = self.main.as_ref().and_then(Main::latest_trust);
        let mut seen = Vec::new();
        for path in self.paths().chain(trust) {
            seen.extend(bytes_of_path(&path));
            match path.metadata() {
                Ok(about) => seen.extend(version_numbers(&about).flat_map(u64::to_le_bytes)),
                Err(error) => seen.extend(error.kind().to_string().bytes()),
            }
        }
        let mut stamp = private::digest(seen);
        stamp.truncate(16);
        stamp
    }
}

/// A path as the user is shown it, with `~` for their home folder.
fn shown(path: &Path) -> String {
    match home().and_then(|home| path.strip_prefix(home).ok()) {
        Some(inside) => format!("~/{}", to_text(inside)),
        None => to_text(path),
    }
}
