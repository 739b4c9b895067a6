//! Compiled components, kept in the data directory and mapped from there.
//!
//! Each file is wasmtime's output followed by its SHA-256. Checking the hash would take longer than
//! the rest of a hook. So once a file has been checked, it is given a modification time that is
//! computed from its length. Any later write changes that time, and the file is then checked again.

use super::engine;
use crate::{DataDir, NAME, private, sys};
use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use wasmtime::Engine;
use wasmtime::component::Component;

/// The cache keeps this many files and deletes the oldest. A version that is still in use compiles
/// its file again.
const MOST_FILES: usize = 12;

/// Loads `wasm`, whose SHA-256 is `sha256`, compiling it if no good copy is kept.
pub(super) fn load(
    engine: &Engine,
    data: &DataDir,
    sha256: &str,
    wasm: &[u8],
) -> Result<Component> {
    let path = data.folder("compiled").join(file_name(engine, sha256));
    if let Ok(component) = map(engine, &path) {
        return Ok(component);
    }
    let mut code = Code { wasm, compiled: None };
    // If the data directory is not writable, a temporary folder is used. Otherwise every hook would
    // spend seconds compiling.
    let kept = rebuild(engine, &path, &mut code).or_else(|_| {
        rebuild(
            engine,
            &sys::fs::private_temporary_folder(NAME)?.join(file_name(engine, sha256)),
            &mut code,
        )
    });
    kept.or_else(|_| from_memory(engine, code.compiled(engine)?))
}

/// Makes sure that the data directory holds a good compiled copy, and says where.
pub(crate) fn fill(engine: &Engine, data: &DataDir, sha256: &str, wasm: &[u8]) -> Result<PathBuf> {
    let path = data.folder("compiled").join(file_name(engine, sha256));
    map(engine, &path)
        .or_else(|_| rebuild(engine, &path, &mut Code { wasm, compiled: None }))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

/// Loads the kept copy, and never compiles.
pub(crate) fn find(engine: &Engine, data: &DataDir, sha256: &str) -> Result<Component> {
    map(engine, &data.folder("compiled").join(file_name(engine, sha256)))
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
    format!("{sha256:.32}-{}-{}.cwasm", engine::name(engine), std::env::consts::ARCH)
}

fn rebuild(engine: &Engine, path: &Path, code: &mut Code) -> Result<Component> {
    // Another process may have left a good copy in a folder that this one cannot write to.
    if let Ok(component) = map(engine, path) {
        return Ok(component);
    }
    let lock = private::open(&path.with_file_name("lock"))?;
    // The lock only avoids compiling twice, so it does not matter if the file system has no locks.
    let _ = lock.lock();
    if let Ok(component) = map(engine, path) {
        return Ok(component);
    }
    prune(path);
    let compiled = code.compiled(engine)?;
    private::write(path, &[compiled, &Sha256::digest(compiled)].concat())?;
    map(engine, path)
}

#[allow(unsafe_code)]
fn map(engine: &Engine, path: &Path) -> Result<Component> {
    let about = fs::metadata(path)?;
    // The number of seconds is even, because some file systems store times in steps of two seconds.
    let checked =
        SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000 + 2 * (about.len() % (1 << 27)));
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
    Ok(unsafe { Component::deserialize_file(engine, path) }?)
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
