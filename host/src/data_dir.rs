//! The user's data directory, which has everything that must be kept outside the projects.

use crate::{NAME, private, sys};
use anyhow::{Context, Result, ensure};
use intent_review_words::{phrase, tr};
use std::path::{Path, PathBuf};
use std::{env, fs};

const GLOBAL: &str = "config.toml";
const KEY: &str = "user-key";

/// The folder for compiled code, the user's key, the session index and kept copies of files.
///
/// It is created when first needed. If other users or a sandboxed agent could write to it, no native
/// code is loaded from it, and compiled code is kept in the user's cache folder instead.
#[derive(Clone, Debug)]
pub struct DataDir {
    path: PathBuf,
    global_config: Option<PathBuf>,
    /// The folder with the policies and the compiled code. It differs from `path` only in a replay.
    installed: PathBuf,
    project: Option<PathBuf>,
}

impl DataDir {
    /// Uses `$INTENT_REVIEW_HOME` if it is set, then `$XDG_DATA_HOME/intent-review`, and otherwise
    /// `~/.local/share/intent-review`. The user's global rules are read from
    /// `intent-review/config.toml` in `$XDG_CONFIG_HOME`, or otherwise in `~/.config`.
    pub fn from_env() -> Result<Self> {
        let var = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let base = |name, usual| {
            let named = var(name).filter(|folder| folder.is_absolute());
            Some(named.or_else(|| Some(home()?.join(usual)))?.join(NAME))
        };
        let global_config = base("XDG_CONFIG_HOME", ".config").map(|folder| folder.join(GLOBAL));
        // A relative path would point into the project, and native code is loaded from this folder.
        if let Some(folder) = var("INTENT_REVIEW_HOME") {
            ensure!(
                folder.is_absolute(),
                tr!("INTENT_REVIEW_HOME must be an absolute path, and is {folder:?}")
            );
            return Ok(Self { global_config, ..Self::at(folder) });
        }
        let path = base("XDG_DATA_HOME", ".local/share");
        let path = path.context(phrase!("neither HOME nor INTENT_REVIEW_HOME is set"))?;
        Ok(Self { global_config, ..Self::at(path) })
    }

    /// The data directory at `path`. The global rules are read from `config.toml` in it, and not
    /// from the user's own file.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self {
            global_config: Some(path.join(GLOBAL)),
            installed: path.clone(),
            project: None,
            path,
        }
    }

    /// Names the project that is being worked on, so that no native code is loaded from inside it.
    pub(crate) fn for_project(self, root: &Path) -> Self {
        Self { project: Some(root.to_owned()), ..self }
    }

    pub(crate) fn project(&self) -> Option<&Path> {
        self.project.as_deref()
    }

    /// A data directory at `path` that borrows this one's policies and compiled code.
    pub(crate) fn scratch(self, path: &Path) -> Self {
        Self { installed: self.installed, project: self.project, ..Self::at(path) }
    }

    /// The folder that holds `policies/` and `compiled/`.
    pub(crate) fn installed(&self) -> &Path {
        &self.installed
    }

    /// The folder's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file with the user's global constraints and duties. There is none without a home folder.
    pub(crate) fn global_config(&self) -> Option<&Path> {
        self.global_config.as_deref()
    }

    pub(crate) fn folder(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// The secret that signs what the user has trusted. It is empty if it cannot be stored, and the
    /// component then trusts nothing.
    pub(crate) fn user_key(&self) -> String {
        let create = || create_key(&self.path.join(KEY)).and_then(|()| self.existing_key());
        self.existing_key().or_else(create).unwrap_or_default()
    }

    pub(crate) fn existing_key(&self) -> Option<String> {
        fs::read_to_string(self.path.join(KEY)).ok().map(|key| key.trim().to_owned())
    }
}

fn create_key(path: &Path) -> Option<()> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).ok()?;
    let draft = private::draft(path, private::digest(secret).as_bytes()).ok()?;
    sys::fs::flush(draft.as_file()).ok()?;
    // If several hooks get here at once, the first one's key stays and all of them read that.
    let _ = draft.persist_noclobber(path);
    Some(())
}

/// The user's home folder.
pub(crate) fn home() -> Option<PathBuf> {
    // `env::home_dir` would fall back on the user database, which a static program cannot load.
    env::var_os("HOME").map(PathBuf::from).filter(|path| path.is_absolute())
}
