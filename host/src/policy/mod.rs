//! The policies that the user has installed, each in `policies/<name>/` in the data directory.
//!
//! The folder has a file named `pin` with the component's SHA-256. The component and its compiled
//! code are stored under that hash, so replacing `pin` switches to another component in one step.

mod sandbox;

use crate::runtime::cache::Cache;
use crate::runtime::engine::{self, Addresses};
use crate::sys::fs::read_file;
use crate::wit::types::{Fact, PolicyRequest};
use crate::{DataDir, private};
use anyhow::{Context, Result, bail, ensure};
use intent_review_words::{in_english, phrase, tr};
use std::fs;
use std::path::{Path, PathBuf};
use wasmtime::component::Component;

const LARGEST: u64 = 16 << 20;
const LONGEST_NAME: usize = 64;
const PIN: &str = "pin";

/// Answers `need.policy`. While the data directory is safe it never compiles, since that could
/// take longer than a hook may.
pub(crate) fn judge(data: &DataDir, request: PolicyRequest) -> Fact {
    // The model reads the cause of a failure.
    let ruling =
        in_english(|| sandbox::decide(&Policy::named(data, &request.name)?.load()?, request));
    match ruling {
        Ok(ruling) => Fact::Ruling(ruling),
        Err(error) => Fact::Failed(format!("{error:#}")),
    }
}

/// A policy with a valid name. It need not be installed.
pub(crate) struct Policy {
    pub name: String,
    folder: PathBuf,
    /// Each policy has its own cache, so that pruning the shared cache never deletes a policy's code.
    cache: Cache,
}

impl Policy {
    /// The name may come from a model or a cloned project, so it must not be able to spell a path.
    pub fn named(data: &DataDir, name: &str) -> Result<Self> {
        let plain =
            name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
        ensure!(
            plain && (1..=LONGEST_NAME).contains(&name.len()),
            tr!("a policy's name is 1 to {LONGEST_NAME} of a-z, 0-9, - and _")
        );
        let inside = Path::new("policies").join(name);
        let (folder, cache) = (data.installed().join(&inside), Cache::below(data, &inside));
        Ok(Self { name: name.into(), folder, cache })
    }

    /// The installed policies, sorted by name.
    pub fn all(data: &DataDir) -> Vec<Self> {
        let folders = private::newest_first(&data.installed().join("policies"));
        let named = folders
            .iter()
            .filter_map(|(path, _)| Self::named(data, path.file_name()?.to_str()?).ok());
        let mut all: Vec<_> = named.filter(Self::is_installed).collect();
        all.sort_by(|one, other| one.name.cmp(&other.name));
        all
    }

    pub fn is_installed(&self) -> bool {
        self.folder.join(PIN).exists()
    }

    /// Checks and compiles the component in `file`, and records its hash. If that fails, the
    /// earlier component stays in force.
    pub fn install(&self, file: &Path) -> Result<String> {
        let (wasm, _) = read_file(file, LARGEST)?;
        sandbox::admit(&wasm)?;
        let sha256 = private::digest(&wasm);
        private::write(&self.source(&sha256), &wasm)?;
        self.cache.fill(&engine::runner(Addresses::Few)?, &sha256, &wasm)?;
        let earlier = self.pin().ok().filter(|earlier| *earlier != sha256);
        private::write(&self.folder.join(PIN), sha256.as_bytes())?;
        if let Some(earlier) = earlier {
            let _ = fs::remove_file(self.source(&earlier));
        }
        Ok(sha256)
    }

    pub fn remove(&self) -> Result<()> {
        ensure!(self.folder.exists(), phrase!("it is not installed"));
        Ok(fs::remove_dir_all(&self.folder)?)
    }

    /// Compiles the policy for this version's engine, unless that is done. Code for earlier engines
    /// is kept, because running sessions may still use it.
    pub fn compile(&self) -> Result<()> {
        let (sha256, wasm) = self.pinned()?;
        self.cache.fill(&engine::runner(Addresses::Few)?, &sha256, &wasm).map(drop)
    }

    pub fn load(&self) -> Result<Component> {
        let ((sha256, wasm), engine) = (self.pinned()?, engine::runner(Addresses::Few)?);
        // Its usual code must not be run, and failing would deny every call that it checks.
        if !self.cache.is_as_usual() {
            return Ok(self.cache.load(&engine, &sha256, &wasm)?.0);
        }
        self.cache
            .find(&engine, &sha256)
            .context(phrase!("it is not compiled for this version. The user can run `intent-review component compile`"))
    }

    pub fn pin(&self) -> Result<String> {
        ensure!(
            self.is_installed(),
            tr!("it is not installed. The user can run {}", self.add_command())
        );
        let pin = fs::read_to_string(self.folder.join(PIN))?;
        ensure!(pin.bytes().all(|byte| byte.is_ascii_hexdigit()), self.changed());
        Ok(pin)
    }

    fn pinned(&self) -> Result<(String, Vec<u8>)> {
        let sha256 = self.pin()?;
        match read_file(&self.source(&sha256), LARGEST) {
            Ok((wasm, _)) if private::digest(&wasm) == sha256 => Ok((sha256, wasm)),
            _ => bail!(self.changed()),
        }
    }

    fn changed(&self) -> String {
        tr!(
            "its files have changed since it was added. The user can run {} again",
            self.add_command()
        )
    }

    fn add_command(&self) -> String {
        format!("`intent-review policy add {} FILE`", self.name)
    }

    fn source(&self, sha256: &str) -> PathBuf {
        self.folder.join(format!("{sha256}.wasm"))
    }
}
