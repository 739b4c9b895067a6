//! Compiled components, kept in the data directory and mapped from there.
//!
//! They are native code, so a folder that someone else could write to is neither read nor written.
//! The user's cache folder then takes the data directory's place.
//!
//! Each file is wasmtime's output followed by its SHA-256. Checking the hash would take longer than
//! the rest of a hook. So once a file has been checked, it is given a modification time that is
//! computed from its length. Any later write changes that time, and the file is then checked again.

use super::engine;
use super::exposure::Surroundings;
use crate::data_dir::home;
use crate::{DataDir, NAME, private, sys};
use anyhow::{Context, Result, ensure};
use intent_review_words::{phrase, tr};
use sha2::{Digest, Sha256};
use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use wasmtime::Engine;
use wasmtime::component::Component;

/// The cache keeps this many files and deletes the oldest. A version that is still in use compiles
/// its file again.
const MOST_FILES: usize = 12;

/// Names a folder to keep compiled code in, in place of the data directory.
pub(crate) const VARIABLE: &str = "INTENT_REVIEW_CACHE";

/// The folders that may hold one kind of compiled code.
pub(crate) struct Cache {
    /// The best comes first.
    folders: Vec<PathBuf>,
    around: Surroundings,
}

impl Cache {
    /// The cache of the main component.
    pub fn of(data: &DataDir) -> Self {
        Self::below(data, Path::new(""))
    }

    /// The cache in this subfolder of the data directory, and of each folder that can stand in for it.
    pub fn below(data: &DataDir, inside: &Path) -> Self {
        let tops = named(VARIABLE).into_iter().chain([data.installed().to_owned()]);
        let folders = tops.chain(usual_spares()).map(|top| top.join(inside).join("compiled"));
        Self { folders: folders.collect(), around: Surroundings::of(data.project()) }
    }

    pub fn first_safe_folder(&self) -> Option<&Path> {
        self.folders.iter().map(PathBuf::as_path).find(|it| self.around.inspect(it).is_ok())
    }

    /// Whether the folder that would normally be used is safe.
    pub fn is_as_usual(&self) -> bool {
        self.first_safe_folder() == self.folders.first().map(PathBuf::as_path)
    }

    /// Loads `wasm`, whose SHA-256 is `sha256`, compiling it if no good copy is kept. The result also
    /// says whether a copy is kept now.
    pub fn load(&self, engine: &Engine, sha256: &str, wasm: &[u8]) -> Result<(Component, bool)> {
        let mut code = Code { wasm, compiled: None };
        match self.keep(engine, sha256, &mut code) {
            Ok((component, _)) => Ok((component, true)),
            Err(_) => Ok((from_memory(engine, code.compiled(engine)?)?, false)),
        }
    }

    /// Makes sure that a good compiled copy is kept, and says where.
    pub fn fill(&self, engine: &Engine, sha256: &str, wasm: &[u8]) -> Result<PathBuf> {
        Ok(self.keep(engine, sha256, &mut Code { wasm, compiled: None })?.1)
    }

    /// Loads the kept copy, and never compiles.
    pub fn find(&self, engine: &Engine, sha256: &str) -> Option<Component> {
        let name = file_name(engine, sha256);
        self.folders.iter().find_map(|folder| self.map(engine, &folder.join(&name)).ok())
    }

    /// Uses the first folder that will do. If none will, the error is that of the best.
    fn keep(&self, engine: &Engine, sha256: &str, code: &mut Code) -> Result<(Component, PathBuf)> {
        let mut first_error = None;
        for folder in &self.folders {
            let path = folder.join(file_name(engine, sha256));
            match self.map(engine, &path).or_else(|_| self.rebuild(engine, folder, &path, code)) {
                Ok(component) => return Ok((component, path)),
                Err(error) => {
                    first_error
                        .get_or_insert(error.context(tr!("cannot write {}", path.display())));
                }
            }
        }
        Err(first_error.context(phrase!("there is no folder for compiled code"))?)
    }

    fn rebuild(
        &self,
        engine: &Engine,
        folder: &Path,
        path: &Path,
        code: &mut Code,
    ) -> Result<Component> {
        self.around.inspect(folder)?;
        let lock = private::open(&folder.join("lock"))?;
        // The lock only avoids compiling twice, so it does not matter if the file system has no locks.
        let _ = lock.lock();
        if let Ok(component) = self.map(engine, path) {
            return Ok(component);
        }
        prune(path);
        let compiled = code.compiled(engine)?;
        private::write(path, &[compiled, &Sha256::digest(compiled)].concat())?;
        self.map(engine, path)
    }

    #[allow(unsafe_code)]
    fn map(&self, engine: &Engine, path: &Path) -> Result<Component> {
        let about = self.around.inspect(path)?.context("there is no compiled file")?;
        // The number of seconds is even, because some file systems store times in steps of two seconds.
        let checked = SystemTime::UNIX_EPOCH
            + Duration::from_secs(1_000_000_000 + 2 * (about.len() % (1 << 27)));
        if about.modified()? != checked {
            ensure!(about.is_file(), "the compiled component is not a regular file");
            let bytes = fs::read(path)?;
            let (code, sum) =
                bytes.split_last_chunk::<32>().context("the compiled file is cut short")?;
            ensure!(Sha256::digest(code)[..] == sum[..], "the compiled file is damaged");
            let _ = File::open(path)?.set_modified(checked);
        }
        // SAFETY: the file is wasmtime's own output, as checked above, in a folder that only this
        // user can write to. It is replaced by renaming, never changed in place.
        if let Ok(component) = unsafe { Component::deserialize_file(engine, path) } {
            return Ok(component);
        }
        // A system may refuse to run code from a mapped file, as on a `noexec` mount, and still run a copy.
        // SAFETY: as above.
        Ok(unsafe { Component::deserialize(engine, fs::read(path)?) }?)
    }
}

/// Every folder other than the data directory in which compiled code may have been kept.
pub(crate) fn spare_folders() -> Vec<PathBuf> {
    named(VARIABLE).into_iter().chain(usual_spares()).collect()
}

/// The second one is for a home folder that cannot be written to.
fn usual_spares() -> impl Iterator<Item = PathBuf> {
    let cache = named("XDG_CACHE_HOME").or_else(|| Some(home()?.join(".cache")));
    cache.into_iter().chain(named("XDG_RUNTIME_DIR")).map(|folder| folder.join(NAME))
}

fn named(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
}

/// Compiles `wasm` and keeps nothing.
pub(crate) fn compile(engine: &Engine, wasm: &[u8]) -> Result<Component> {
    from_memory(engine, Code { wasm, compiled: None }.compiled(engine)?)
}

/// A component that is compiled at most once, however many places are tried for it.
struct Code<'a> {
    wasm: &'a [u8],
    compiled: Option<Vec<u8>>,
}

impl Code<'_> {
    fn compiled(&mut self, runner: &Engine) -> Result<&[u8]> {
        let compiled = match self.compiled.take() {
            Some(compiled) => compiled,
            None => engine::compiler(runner)?.precompile_component(self.wasm)?,
        };
        Ok(self.compiled.insert(compiled))
    }
}

fn file_name(engine: &Engine, sha256: &str) -> String {
    format!("{sha256:.32}-{}.cwasm", engine::name(engine))
}

#[allow(unsafe_code)]
fn from_memory(engine: &Engine, compiled: &[u8]) -> Result<Component> {
    // SAFETY: this process has just compiled these bytes.
    Ok(unsafe { Component::deserialize(engine, compiled) }?)
}

fn prune(beside: &Path) {
    let mut files = beside.parent().map(private::newest_first).unwrap_or_default();
    files.retain(|(path, _)| !path.ends_with("lock"));
    files.sort_by_key(|(_, about)| std::cmp::Reverse(sys::fs::change_time(about)));
    for (path, _) in files.iter().skip(MOST_FILES - 1) {
        let _ = fs::remove_file(path);
    }
}
