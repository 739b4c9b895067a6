//! One run of `init`, `update` or `remove`. Every change goes through here, so `--dry-run` misses none.

use crate::install::machine::{Machine, finish, spelled};
use crate::install::problem::{Problem, Result, Verb};
use crate::install::program;
use crate::sys::fs::Mode;
use intent_review_words::{phrase, tr};
use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The terminal of the person who runs the installer.
pub(crate) trait Console {
    fn say(&self, line: &str);
    /// Asks a yes-or-no question. Returns `None` if there is nobody to ask.
    fn ask(&self, question: &str) -> Option<bool>;
}

pub(crate) struct Setup<'a> {
    pub machine: &'a Machine,
    pub console: &'a dyn Console,
    pub dry_run: bool,
    /// The answer given in advance to the question about Gemini CLI's policy.
    pub gemini_policy: Option<bool>,
    /// Whether hooks were put in a file that their harness cannot read.
    pub is_unreadable: Cell<bool>,
    /// Whether a step was taken, or would have been in a dry run.
    pub has_changed: Cell<bool>,
    /// The files that must stay as they are, because git tracks them.
    pub spared: BTreeSet<PathBuf>,
    program: OnceCell<PathBuf>,
}

impl<'a> Setup<'a> {
    pub fn new(
        machine: &'a Machine,
        console: &'a dyn Console,
        dry_run: bool,
        gemini_policy: Option<bool>,
    ) -> Self {
        Self {
            machine,
            console,
            dry_run,
            gemini_policy,
            is_unreadable: Cell::new(false),
            has_changed: Cell::new(false),
            spared: BTreeSet::new(),
            program: OnceCell::new(),
        }
    }

    /// Puts this build in the data directory, the first time it is called. Returns its versioned path.
    pub fn program(&self) -> Result<&Path> {
        if let Some(known) = self.program.get() {
            return Ok(known);
        }
        let installed = program::install(self)?;
        Ok(self.program.get_or_init(|| installed))
    }

    /// Announces a change, such as "write FILE", and makes it unless this is a dry run.
    pub fn step(&self, what: &str, change: impl FnOnce() -> Result<()>) -> Result<()> {
        let line = if self.dry_run { tr!("would {what}") } else { what.to_owned() };
        self.console.say(&format!("  {line}"));
        self.has_changed.set(true);
        if self.dry_run { Ok(()) } else { change() }
    }

    /// Deletes a file or a whole folder, if it is there.
    pub fn delete(&self, path: &Path) -> Result<()> {
        if path.symlink_metadata().is_err() {
            return Ok(());
        }
        self.step(&tr!("delete {}", path.display()), || erase(path))
    }

    /// Removes a folder of ours if it is empty, which is not worth a line.
    pub fn tidy(&self, folder: &Path) {
        if !self.dry_run {
            let _ = fs::remove_dir(folder);
        }
    }

    /// Whether `path` is one of the spared files, or a folder that holds one.
    pub fn is_spared(&self, path: &Path) -> bool {
        self.spared.iter().any(|file| file.starts_with(path))
    }

    /// Works like [`Self::is_spared`], and tells the user if it is.
    pub fn spares(&self, path: &Path) -> bool {
        let is_spared = self.is_spared(path);
        if is_spared {
            self.note(&tr!("kept {}, because git tracks it", path.display()));
        }
        is_spared
    }

    pub fn note(&self, text: &str) {
        self.console.say(&tr!("  note: {text}"));
    }

    /// Runs a harness's own command that changes something.
    pub fn run(&self, name: &str, args: &[&str]) -> Result<()> {
        self.run_command(&mut self.machine.command(name, args)?)
    }

    pub fn run_command(&self, command: &mut Command) -> Result<()> {
        self.step(&tr!("run {}", spelled(command)), || finish(command).map(drop))
    }
}

/// The text of a file, or `None` if there is none.
pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Problem::file(Verb::Read, path)(error)),
    }
}

/// Replaces a file in one step, so that a live session sees the old one or the new. A symlink is
/// written through. An existing file keeps its permissions; a new one gets `mode`, less the umask.
pub(crate) fn write(path: &Path, bytes: &[u8], mode: Mode) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let real = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        let folder = real.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().permissions(mode.permissions()).tempfile_in(folder)?;
        if let Ok(old) = real.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        crate::sys::fs::flush(file.as_file())?;
        Ok(file.persist(real).map(drop)?)
    };
    attempt().map_err(Problem::file(Verb::Write, path))
}

/// We write by renaming, which would ignore a read-only bit that someone set on purpose.
pub(crate) fn require_writable(path: &Path) -> Result<()> {
    match path.metadata() {
        Ok(found) if found.permissions().readonly() => {
            Err(Problem::file(Verb::Change, path)(phrase!("it is read-only")))
        }
        Err(_) if path.is_symlink() => {
            Err(Problem::file(Verb::Change, path)(phrase!("it is a symlink that leads nowhere")))
        }
        _ => Ok(()),
    }
}

/// Deletes a file, or a folder with all that is in it. A symlink is never followed.
pub(crate) fn erase(path: &Path) -> Result<()> {
    let is_folder = path.symlink_metadata().is_ok_and(|about| about.is_dir());
    let erased = if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    erased.map_err(Problem::file(Verb::Delete, path))
}
