//! The `paths` of a rule: patterns in the style of gitignore.

use super::glob::{Fit, MAX_SEGMENTS};
use super::{Casing, Entry, Glob, RelPath, segments};
use crate::refusal::Flaw;

/// Patterns relative to the project's root. A later pattern overrides an earlier one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PathSet {
    patterns: Vec<Pattern>,
    /// A path must be in this set too.
    within: Option<Box<PathSet>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    /// It starts at the root. A pattern that is only a name, such as `.env`, becomes `**/.env`.
    pub glob: Glob,
    pub negated: bool,
    pub folders_only: bool,
    pub casing: Casing,
}

impl Pattern {
    pub fn new(written: &str) -> Self {
        let written = written.trim();
        let body = written.strip_prefix('!').unwrap_or(written);
        let anchored =
            body.trim_end_matches('/').contains('/') || body.starts_with("./") || body == ".";
        Self {
            glob: if anchored { Glob::new(body) } else { Glob::new(&format!("**/{body}")) },
            negated: written.starts_with('!'),
            folders_only: body.ends_with('/'),
            casing: Casing::Matters,
        }
    }

    /// Checks a pattern in a new rule.
    pub fn check(written: &str) -> Result<(), Flaw> {
        let body = written.trim().trim_start_matches('!');
        if body.is_empty() || segments(body).any(|segment| segment == "..") {
            return Err(Flaw::OutsideProject);
        }
        if segments(body).count() >= MAX_SEGMENTS {
            return Err(Flaw::TooManySegments);
        }
        segments(body)
            .try_for_each(fast_glob::validate)
            .map_err(|error| Flaw::BadPathGlob(error.to_string()))
    }

    /// `folder` says that `path` may be a folder. Under the pattern `data/`, a path `data` at the root matches either
    /// way, because it is surely what the user meant.
    pub fn matches(&self, path: &RelPath, folder: bool) -> bool {
        let fit = self.fit(path);
        let floats = || path.is_nested() && self.glob.at_any_depth().is_some();
        fit.parent || (fit.itself && (folder || !self.folders_only || !floats()))
    }

    /// A walk asks about every file of the project, so a pattern that is only a name takes a shorter way.
    fn fit(&self, path: &RelPath) -> Fit {
        let name = self
            .glob
            .as_str()
            .strip_prefix("**/")
            .filter(|name| !name.contains('/') && *name != "**");
        let Some(name) = name else { return self.glob.fit_as(path, self.casing) };
        let mut fit = Fit { below: true, ..Fit::default() };
        for own in path.names() {
            (fit.parent, fit.itself) = (fit.parent || fit.itself, self.casing.matches(name, own));
        }
        fit
    }

    /// The one path that the pattern may be meant to name, counted from the root: `app/[id]/page.tsx` or `.env`.
    pub fn as_path(&self) -> Option<RelPath> {
        let glob = self.glob.at_any_depth().unwrap_or_else(|| self.glob.clone());
        glob.may_be_a_path().then(|| glob.spelled())
    }
}

impl PathSet {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            patterns: patterns.into_iter().map(|written| Pattern::new(written.as_ref())).collect(),
            within: None,
        }
    }

    /// The same patterns, for a disk that compares names in this way. In a new set, case matters.
    pub fn cased(mut self, casing: Casing) -> Self {
        self.patterns.iter_mut().for_each(|pattern| pattern.casing = casing);
        self
    }

    /// Like [`Self::cased`], for patterns from the root of the disk. `casing_at` is given where each one starts.
    pub fn cased_by(mut self, casing_at: &dyn Fn(&str) -> Casing) -> Self {
        for pattern in &mut self.patterns {
            pattern.casing = casing_at(&format!("/{}", pattern.glob.base().as_str()));
        }
        self
    }

    /// The paths that are in both sets.
    pub(crate) fn confined(self, within: Option<Self>) -> Self {
        Self { within: within.map(Box::new), ..self }
    }

    /// Whether the path, or a folder above it, matches. A folder may be given with a trailing slash.
    pub fn matches(&self, relative_path: &str) -> bool {
        self.holds_entry(&Entry::listed(&RelPath::default(), relative_path))
    }

    /// Whether something inside this folder could match.
    pub fn may_match_below(&self, folder: &str) -> bool {
        let folder = RelPath::new(folder);
        self.included().any(|pattern| pattern.fit(&folder).below)
    }

    /// Whether a pattern leads to or through this path, and spells out its last name. `dist/*.js` spells `dist`, but
    /// `*.js` does not.
    pub fn spells(&self, path: &str) -> bool {
        let path = RelPath::new(path);
        self.included().any(|pattern| {
            let is_spelled = |segment: &str| {
                !segment.contains(['*', '?']) && pattern.casing.matches(segment, path.name())
            };
            pattern.glob.segments().any(is_spelled) && {
                let fit = pattern.fit(&path);
                fit.itself || fit.below
            }
        })
    }

    /// The real files and folders in which the matches lie. `""` is the whole project.
    pub fn bases(&self) -> Vec<String> {
        let mut bases: Vec<String> = Vec::new();
        for Pattern { glob, .. } in self.included() {
            let named = glob.may_be_a_path().then(|| glob.spelled());
            for base in named.into_iter().chain([glob.base()]) {
                if !bases.iter().any(|known| known == base.as_str()) {
                    bases.push(base.as_str().to_owned());
                }
            }
        }
        bases
    }

    pub(crate) fn holds_entry(&self, entry: &Entry) -> bool {
        self.holds(&entry.path, entry.is_folder)
    }

    pub(crate) fn holds(&self, path: &RelPath, folder: bool) -> bool {
        self.patterns
            .iter()
            .rfind(|pattern| pattern.matches(path, folder))
            .is_some_and(|pattern| !pattern.negated)
            && self.within.as_ref().is_none_or(|within| within.holds(path, folder))
    }

    pub(crate) fn included(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter().filter(|pattern| !pattern.negated)
    }
}
