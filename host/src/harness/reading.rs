//! The terms in which a harness says which instruction files it reads.

use crate::install::settings::Settings;
use crate::sys::fs::read_file;
use serde_json::Value;
use std::env;
use std::path::{Path, PathBuf};

const LARGEST_SETTINGS: u64 = 4 << 20;

/// Where a session starts.
pub(crate) struct Start<'a> {
    pub root: &'a Path,
    pub home: Option<&'a Path>,
    /// The top of the git worktree that holds `root`, or `root` if there is none.
    pub top: &'a Path,
    /// The same for the repository's main worktree.
    pub main_top: &'a Path,
}

impl Start<'_> {
    /// The folder that `variable` names, or else `usual` in the home folder.
    pub(super) fn folder(&self, variable: &str, usual: &str) -> Option<PathBuf> {
        let set = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
        set.or_else(|| Some(self.home?.join(usual)))
    }

    /// The root and the folders above it in its worktree, the innermost first.
    pub(super) fn up_to_top(&self) -> impl Iterator<Item = &Path> {
        self.root.ancestors().take_while(|folder| folder.starts_with(self.top))
    }

    /// A file in the root or in a folder above it.
    pub(super) fn file(&self, folder: &Path, name: &str) -> Source {
        let origin = if folder == self.root { Origin::Project } else { Origin::Above };
        Source::new(folder, name, origin)
    }
}

#[derive(Default)]
pub(crate) struct Reading {
    /// What it looks for when a session starts.
    pub at_start: Vec<Source>,
    /// What it looks for in each folder below the root. That folder replaces [`Source::folder`].
    pub nested: Vec<Source>,
    /// The globs of absolute paths that the user has told it not to load.
    pub excluded: Vec<String>,
}

/// A file that a harness looks for, or several. It need not exist.
#[derive(Clone)]
pub(crate) struct Source {
    /// The folder that it is about, and from which `name` counts.
    pub folder: PathBuf,
    pub name: String,
    pub shape: Shape,
    pub origin: Origin,
    pub imports: Option<Imports>,
    /// The harness is sure to load it at the start of a session here, and after a compaction.
    pub is_loaded: bool,
}

impl Source {
    pub(super) fn new(folder: &Path, name: &str, origin: Origin) -> Self {
        let (folder, name) = (folder.to_owned(), name.to_owned());
        Self { folder, name, shape: Shape::File, origin, imports: None, is_loaded: false }
    }

    pub(super) fn nested(name: &str) -> Self {
        Self::new(Path::new(""), name, Origin::Project)
    }

    pub(super) fn loaded_if(self, is_loaded: bool) -> Self {
        Self { is_loaded, ..self }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    File,
    /// A folder of Markdown files, each of which may name its `paths` in its front matter.
    Rules,
    Glob,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Project,
    /// It lies in a folder above the project's root.
    Above,
    /// It is meant for the user's private rules, but a repository could still ship one.
    Personal,
    UserWide,
    Memory,
}

/// How a harness follows `@path` from a file.
#[derive(Clone)]
pub(crate) struct Imports {
    pub hops: u8,
    /// Whether it takes the word after an `@` for a path.
    pub is_path: fn(&str) -> bool,
    /// It is sure to follow only the imports that lead into this folder.
    pub within: PathBuf,
}

/// The text of a settings file. A project may hold anything under that name, even a FIFO.
pub(super) fn text_of(path: &Path) -> Option<String> {
    String::from_utf8(read_file(path, LARGEST_SETTINGS).ok()?.0).ok()
}

/// The values in a JSON file, or null if it cannot be read.
pub(super) fn json_of(path: &Path) -> Value {
    let settings = text_of(path).and_then(|text| Settings::parse(path, Some(&text)).ok());
    settings.and_then(|settings| settings.object.to_serde_value()).unwrap_or_default()
}

/// A setting that is a string or a list of strings.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .flat_map(Value::as_str)
}

/// Whether a configured name is that of a file, with no folder in it.
pub(super) fn is_bare(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|last| last == name)
}

/// Whether an environment variable switches something on.
pub(super) fn is_on(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0" && value != "false")
}
