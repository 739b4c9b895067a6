//! The part of the project that an instruction file is about.

use intent_review_rules::PathSet;
use std::path::Path;

/// The fields are those of `InstructionFile`. The default is the whole project.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    pub folder: String,
    pub paths: Vec<String>,
}

impl Scope {
    /// The scope of globs that count from a folder above the project. `down` leads from there to the
    /// project. The result is `None` if they match nothing in it.
    pub fn from_above(down: &Path, globs: &[String]) -> Option<Self> {
        let lowered = |glob: &str| {
            if !is_anchored(glob) {
                return Some(glob.to_owned());
            }
            let mut parts = glob.split('/').filter(|part| !part.is_empty()).peekable();
            for name in down {
                let Some(part) = parts.next_if(|part| *part != "**") else { break };
                PathSet::new([part]).matches(&name.to_string_lossy()).then_some(())?;
            }
            let rest = parts.collect::<Vec<_>>().join("/");
            Some(if rest.is_empty() { "**".into() } else { format!("/{rest}") })
        };
        let paths: Vec<_> = globs.iter().filter_map(|glob| rewritten(glob, lowered)).collect();
        (!paths.is_empty()).then_some(Self { folder: String::new(), paths })
    }

    /// The scope that takes in both, and nothing else.
    pub fn with(self, other: &Self) -> Self {
        if self.covers(other) {
            self
        } else if other.covers(&self) {
            other.clone()
        } else if self.folder == other.folder {
            Self { paths: [self.paths, other.paths.clone()].concat(), folder: self.folder }
        } else {
            Self {
                folder: String::new(),
                paths: [self.globs_at_root(), other.globs_at_root()].concat(),
            }
        }
    }

    fn covers(&self, other: &Self) -> bool {
        self == other || self.paths.is_empty() && Path::new(&other.folder).starts_with(&self.folder)
    }

    fn globs_at_root(&self) -> Vec<String> {
        if self.folder.is_empty() {
            return self.paths.clone();
        }
        let escaped = self
            .folder
            .chars()
            .flat_map(|c| "\\*?[{".contains(c).then_some('\\').into_iter().chain([c]));
        let folder: String = escaped.collect();
        if self.paths.is_empty() {
            return vec![format!("/{folder}/**")];
        }
        let raised = |glob: &str| {
            let depth = if is_anchored(glob) { "" } else { "**/" };
            Some(format!("/{folder}/{depth}{}", glob.trim_start_matches('/')))
        };
        self.paths.iter().filter_map(|glob| rewritten(glob, raised)).collect()
    }
}

/// As in `.gitignore`, a glob that is only a name matches at any depth.
fn is_anchored(glob: &str) -> bool {
    glob.trim_end_matches('/').contains('/')
}

/// Changes a glob, and keeps the `!` that negates it.
fn rewritten(glob: &str, change: impl Fn(&str) -> Option<String>) -> Option<String> {
    match glob.strip_prefix('!') {
        Some(rest) => Some(format!("!{}", change(rest)?)),
        None => change(glob),
    }
}
