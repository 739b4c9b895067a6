//! A rule's `paths`: patterns in the style of gitignore.

use crate::path::glob::{self, MAX_SEGMENTS};
use crate::path::{composed, segments};
use crate::refusal::Flaw;

/// Patterns relative to the project's root. A later pattern overrides an earlier one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PathSet {
    pub(crate) patterns: Vec<Pattern>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    /// Anchored at the root, so a bare name starts with `**/`.
    pub glob: String,
    pub negated: bool,
    pub folders_only: bool,
}

impl Pattern {
    pub fn new(written: &str) -> Self {
        let written = composed(written.trim());
        let body = written.strip_prefix('!').unwrap_or(&written);
        let anchored =
            body.trim_end_matches('/').contains('/') || body.starts_with("./") || body == ".";
        let path = segments(body).collect::<Vec<_>>().join("/");
        Self {
            glob: if anchored { path } else { format!("**/{path}") },
            negated: written.starts_with('!'),
            folders_only: body.ends_with('/'),
        }
    }

    /// Why `written` cannot be a pattern, and what to write instead.
    pub fn check(written: &str) -> Result<(), Flaw> {
        let body = written.trim().trim_start_matches('!');
        if body.is_empty()
            || body.starts_with("~/")
            || segments(body).any(|segment| segment == "..")
        {
            return Err(Flaw::OutsideProject);
        }
        if segments(body).count() >= MAX_SEGMENTS {
            return Err(Flaw::TooManySegments);
        }
        segments(body)
            .try_for_each(fast_glob::validate)
            .map_err(|error| Flaw::BadPathGlob(error.to_string()))
    }

    /// `folder` says that `path` may be a folder. A name at the root is taken to be the folder that the user meant.
    pub fn matches(&self, path: &str, folder: bool) -> bool {
        let fit = glob::fit(&self.glob, path);
        let floats = self.glob.starts_with("**/") && path.contains('/');
        fit.parent || (fit.itself && (folder || !self.folders_only || !floats))
    }

    pub fn base(&self) -> &str {
        glob::split(&self.glob).0
    }
}

impl PathSet {
    pub(crate) fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            patterns: patterns.into_iter().map(|written| Pattern::new(written.as_ref())).collect(),
        }
    }

    /// Whether the path, or a folder above it, matches. A folder may be given with a trailing slash.
    pub fn matches(&self, relative_path: &str) -> bool {
        self.holds(&composed(relative_path), relative_path.ends_with('/'))
    }

    /// The literal file or folder under which each pattern's matches lie; `""` is the whole project.
    pub fn bases(&self) -> Vec<String> {
        let mut bases: Vec<String> = Vec::new();
        for base in self.included().map(Pattern::base) {
            if !bases.iter().any(|known| known == base) {
                bases.push(base.to_owned());
            }
        }
        bases
    }

    pub(crate) fn holds(&self, path: &str, folder: bool) -> bool {
        self.patterns
            .iter()
            .rfind(|pattern| pattern.matches(path, folder))
            .is_some_and(|pattern| !pattern.negated)
    }

    pub(crate) fn included(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter().filter(|pattern| !pattern.negated)
    }
}
