//! The `paths` of a rule as they were written, and what they mean in one project.
//!
//! `/data` counts from the project's root, as in gitignore, but `/etc/hosts` plainly does not. So a pattern that starts
//! with a slash always applies in the project, and it also applies to the whole disk unless the project has that path.

use super::{PathSet, Pattern, TEMP_FOLDERS, glob, join};
use crate::{PlaceKind, Site};
use intent_review_tree::Change;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Paths(Vec<String>);

/// Tells which of the files that have changed are among some [`Paths`].
#[derive(Default)]
pub struct Places {
    inside: PathSet,
    absolute: PathSet,
}

impl From<Vec<String>> for Paths {
    fn from(written: Vec<String>) -> Self {
        Self(written)
    }
}

impl Paths {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn written(&self) -> &[String] {
        &self.0
    }

    /// The patterns, ready to match paths in this project.
    pub(crate) fn at(&self, site: &Site) -> PathSet {
        let own = self.0.iter().map(|written| project_relative(written, site));
        PathSet::new(own.filter(|written| !is_in_home(signed(written).1))).cased(site.casing())
    }

    pub(crate) fn names_home(&self) -> bool {
        self.0.iter().any(|written| is_in_home(signed(written).1))
    }

    /// The patterns for what lies outside the project, from the root of the disk. `None` if there are none.
    pub(crate) fn outside(&self, site: &Site) -> Option<PathSet> {
        let is_outside = |written: &&String| {
            let body = signed(written).1;
            !body.starts_with('/') || !is_the_projects(body, site)
        };
        let mut patterns: Vec<String> = self
            .0
            .iter()
            .filter(is_outside)
            .filter_map(|written| absolute(written, site.home))
            .collect();
        // The project may lie in the home folder, but "leave my home folder alone" does not mean the project.
        patterns.push(format!("!{}", glob::escape(site.root)));
        let set = Some(PathSet::new(patterns)).filter(|set| set.included().next().is_some())?;
        Some(set.cased_by(&|start| site.casing_at(start)))
    }

    pub fn places(&self, site: &Site) -> Places {
        if self.is_empty() {
            return Places::default();
        }
        let absolute = self.0.iter().filter_map(|written| absolute(written, site.home));
        Places { inside: self.at(site), absolute: PathSet::new(absolute).cased(site.casing()) }
    }

    /// The patterns as a host needs them for a walk, with `~` spelt out.
    pub fn expanded(written: &[String], home: Option<&str>) -> Vec<String> {
        written.iter().map(|one| absolute(one, home).unwrap_or_else(|| one.clone())).collect()
    }
}

impl Places {
    /// The files that are among both.
    pub(crate) fn confined(self, within: Option<Self>) -> Self {
        let (inside, absolute) = within.map(|it| (it.inside, it.absolute)).unzip();
        Self { inside: self.inside.confined(inside), absolute: self.absolute.confined(absolute) }
    }

    /// `path` is absolute, or relative to the project. A folder's ends with a slash.
    pub fn matches(&self, path: &str) -> bool {
        if path.starts_with('/') { &self.absolute } else { &self.inside }.matches(path)
    }

    /// Whether one of the names of a changed file or folder is among them.
    pub fn include(&self, change: &Change) -> bool {
        let slash = if change.is_folder() { "/" } else { "" };
        let mut names = std::iter::once(&change.path).chain(&change.aliases);
        names.any(|name| self.matches(&format!("{name}{slash}")))
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.join(", "))
    }
}

/// A pattern's leading `!`, if it has one, and the rest of it.
pub(crate) fn signed(written: &str) -> (&str, &str) {
    let written = written.trim();
    written.strip_prefix('!').map_or(("", written), |body| ("!", body))
}

fn below_home(body: &str) -> Option<&str> {
    ["~/", "$HOME/", "${HOME}/"]
        .iter()
        .find_map(|home| body.strip_prefix(home))
        .or((body == "~").then_some(""))
}

pub(crate) fn is_in_home(body: &str) -> bool {
    below_home(body).is_some()
}

/// The pattern from the root of the disk, if it can be read that way.
pub(super) fn absolute(written: &str, home: Option<&str>) -> Option<String> {
    let (sign, body) = signed(written);
    match below_home(body) {
        Some(rest) => Some(format!("{sign}{}", join(&glob::escape(home?), rest))),
        None => {
            let is_path = body.starts_with('/') && !Pattern::new(body).glob.base().is_root();
            (is_path && !TEMP_FOLDERS.contains(&body.trim_end_matches('/')))
                .then(|| format!("{sign}{body}"))
        }
    }
}

fn is_the_projects(body: &str, site: &Site) -> bool {
    let in_project = site.root_path().join(&Pattern::new(body).glob.base());
    site.disk.locate(in_project.as_str()).is_some_and(|place| place.kind != PlaceKind::Missing)
}

/// Turns `/home/dev/project/data` into `/data`. Models often write the whole path.
pub(crate) fn project_relative(written: &str, site: &Site) -> String {
    let (sign, body) = signed(written);
    let whole = below_home(body).zip(site.home).map(|(rest, home)| join(home, rest));
    let relative = site.relative(whole.as_deref().unwrap_or(body));
    relative.map_or_else(|| written.to_owned(), |relative| format!("{sign}/{relative}"))
}
