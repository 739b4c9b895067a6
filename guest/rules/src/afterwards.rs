//! The second judgement: whether what a call turned out to do breaks a rule.
//!
//! The first judgement reads the call. This one is given the files that changed while it ran. `recorded.rs` does the
//! same for what git recorded.

use crate::judge::search::Search;
use crate::judge::success;
use crate::path::{self, PathSet, Paths, Places};
use crate::rule::{Forbids, Passed, Rule, is_excepted};
use crate::{Effects, Site, manifest};
use intent_review_tree::{Change, Difference, Scope};
use serde::{Deserialize, Serialize};

/// Builds and installs write these by themselves.
const LOCK_FILES: &[&str] = &[
    "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
    "bun.lockb", "deno.lock", "Cargo.lock", "uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock",
    "pixi.lock", "Gemfile.lock", "composer.lock", "go.sum", "pubspec.lock",
];

/// How a change to one file breaks a rule.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    Created,
    #[default]
    Changed,
    /// Its contents are as they were.
    ModeChanged,
    Deleted,
    /// This is the part of the new text that matches a rule's pattern.
    AddsText(String),
    AddsPackage(String),
    /// This is a rule's pattern, which the file's text must match.
    LacksText(String),
}

impl Harm {
    /// Whether it lies in what the file says, so that a further edit can mend it.
    pub fn is_about_text(&self) -> bool {
        matches!(self, Self::AddsText(_) | Self::AddsPackage(_) | Self::LacksText(_))
    }

    /// What has happened to the file, whatever its contents are.
    pub fn of(change: &Change) -> Self {
        match (&change.before, &change.after) {
            (None, _) => Self::Created,
            (_, None) => Self::Deleted,
            (Some(old), Some(new)) if (old.kind, &old.id) == (new.kind, &new.id) => {
                Self::ModeChanged
            }
            _ => Self::Changed,
        }
    }
}

/// How much of a changed file's text a rule must see.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    ChangedLines,
    WholeFile,
}

impl Rule {
    /// Adds what must be watched for this rule to `scope`, even if it is there already.
    pub fn widen(&self, scope: &mut Scope) {
        let add = |sets: &mut Vec<Vec<String>>, set: &[String]| sets.push(set.to_vec());
        let add_all = |scope: &mut Scope| match self.within.paths() {
            Some(within) => add(&mut scope.sources, within.written()),
            None => scope.all = true,
        };
        match self.forbids() {
            Forbids::NothingThatShows => {}
            Forbids::AnyChange | Forbids::ChangesOutside(_) => add_all(scope),
            Forbids::Text { paths, .. } | Forbids::LackOfText { paths, .. } if paths.is_empty() => {
                add_all(scope)
            }
            Forbids::ChangesTo(paths, _)
            | Forbids::UnpreparedChangesTo(paths)
            | Forbids::Text { paths, .. }
            | Forbids::LackOfText { paths, .. } => add(&mut scope.named, paths.written()),
            Forbids::NewPackages { .. } => add(&mut scope.sources, &manifest::patterns()),
            Forbids::OutputFrom(paths) => add(&mut scope.listed, paths.written()),
        }
        if let Some([when, changed]) = self.before_stop().map(|rule| rule.paths()) {
            if when.is_empty() {
                add_all(scope);
            }
            [when, changed]
                .iter()
                .filter(|paths| !paths.is_empty())
                .for_each(|paths| add(&mut scope.sources, paths.written()));
        }
        let (head, pushes) = self.watches_in_git();
        scope.head |= head;
        scope.pushes |= pushes;
    }

    /// The files that nobody is to change, not even another session.
    pub fn protected(&self) -> Option<PathSet> {
        let Forbids::ChangesTo(paths, _) = self.forbids() else { return None };
        let within = self.within.paths().map(|within| PathSet::new(within.written()));
        Some(PathSet::new(paths.written()).confined(within))
    }

    /// The files of which no line may show in a call's output.
    pub fn hidden(&self) -> Option<&Paths> {
        if let Forbids::OutputFrom(paths) = self.forbids() { Some(paths) } else { None }
    }

    /// Those of `paths` to which the rule applies.
    pub fn places(&self, paths: &Paths, site: &Site) -> Places {
        paths.places(site).confined(self.within.places(site))
    }

    /// Whether the rule's [`Self::preparations`] were made, if it has any. One that the call itself runs counts.
    pub fn is_prepared(&self, passed: Passed, effects: &Effects) -> bool {
        let is_made = |first: &String| {
            passed.in_turn.contains(first) || success::run_at(effects, first).is_some()
        };
        !self.preparations().is_empty() && self.preparations().iter().all(is_made)
    }

    /// Whether the text of a call leaves open something that this rule forbids.
    pub fn needs_second_look(&self, effects: &Effects) -> bool {
        let writes_unseen_text = |matters: &dyn Fn(&str) -> bool| {
            let mut writes = effects.changes().filter(|touch| touch.access == crate::Access::Write);
            writes.any(|touch| {
                let is_seen = touch
                    .change
                    .as_ref()
                    .is_some_and(|it| !it.added().contains(crate::text::UNKNOWN));
                !is_seen && matters(touch.files.path().as_str())
            })
        };
        let changes_unnamed_files = || {
            effects.opaque
                || !effects.notes.is_empty()
                || effects
                    .changes()
                    .any(|it| it.recursive || it.files.is_wild() || !it.files.is_known())
        };
        let in_files = match self.forbids() {
            // A command such as `rm -f` may turn out to change nothing, or only what git ignores.
            Forbids::NothingThatShows => {
                let runs_and_writes =
                    !effects.runs.is_empty() && effects.changes().next().is_some();
                self.before_stop().is_some() && (runs_and_writes || changes_unnamed_files())
            }
            // Copying into a folder may create a file, or modify one.
            Forbids::ChangesTo(_, acts) if !acts.is_every_change() => {
                changes_unnamed_files() || writes_unseen_text(&|_| true)
            }
            Forbids::AnyChange
            | Forbids::ChangesOutside(_)
            | Forbids::ChangesTo(..)
            | Forbids::UnpreparedChangesTo(_) => changes_unnamed_files(),
            Forbids::Text { .. } | Forbids::LackOfText { .. } => {
                changes_unnamed_files() || writes_unseen_text(&|_| true)
            }
            Forbids::NewPackages { .. } => {
                changes_unnamed_files() || writes_unseen_text(&manifest::is_manifest)
            }
            Forbids::OutputFrom(_) => effects.opaque,
        };
        in_files || (effects.opaque && self.watches_in_git() != (false, false))
    }
}

impl Effects {
    /// Whether the call may print text from a file that it does not name. Running one of `programs` counts as that.
    pub fn reads_unnamed_files(&self, programs: &[&str]) -> bool {
        self.opaque
            || self.runs.iter().any(|run| !run.wrapper && programs.contains(&run.program.as_str()))
            || self
                .runs
                .iter()
                .any(|run| run.words.iter().any(|word| word.text.contains(crate::text::UNKNOWN)))
            || self.touches.iter().any(|touch| touch.recursive || touch.files.is_wild())
    }
}

/// One rule, ready to judge many changes.
pub struct Judge<'r> {
    forbids: Forbids<'r>,
    places: Places,
    within: Option<Places>,
    search: Search<'r>,
}

impl<'r> Judge<'r> {
    pub fn of(rule: &'r Rule, site: &Site) -> Self {
        let forbids = rule.forbids();
        let (places, pattern) = match forbids {
            Forbids::ChangesOutside(paths)
            | Forbids::ChangesTo(paths, _)
            | Forbids::UnpreparedChangesTo(paths) => (paths.places(site), ""),
            Forbids::Text { pattern, paths } | Forbids::LackOfText { pattern, paths } => {
                (paths.places(site), pattern)
            }
            _ => (Places::default(), ""),
        };
        Self { forbids, places, within: rule.within.places(site), search: Search::new(pattern) }
    }

    /// Whether the rule is about particular files, which the user wants left alone by anybody.
    pub fn protects(&self) -> bool {
        matches!(self.forbids, Forbids::ChangesTo(_, acts) if acts.is_every_change())
    }

    /// Says how much of a file's text [`Self::file`] needs, if the rule is about that.
    pub fn reading(&self, change: &Change) -> Option<Reading> {
        let (covers, extent) = match self.forbids {
            Forbids::Text { paths, .. } if paths.is_empty() => {
                (!change.ignored && !is_lock_file(change), Reading::ChangedLines)
            }
            Forbids::Text { .. } => (self.places.include(change), Reading::ChangedLines),
            Forbids::LackOfText { paths, .. } => {
                let is_named = paths.is_empty() || self.places.include(change);
                (
                    is_named && !(paths.is_empty() && change.ignored) && !is_lock_file(change),
                    Reading::WholeFile,
                )
            }
            Forbids::NewPackages { .. } => {
                (!change.ignored && manifest::is_manifest(&change.path), Reading::WholeFile)
            }
            _ => return None,
        };
        (covers && self.applies_to(change)).then_some(extent)
    }

    fn applies_to(&self, change: &Change) -> bool {
        self.within.as_ref().is_none_or(|within| within.include(change))
    }

    /// Says how a change breaks the rule, if it does. `texts` is what [`Self::reading`] has asked for.
    pub fn file(&self, change: &Change, texts: Option<&Difference>, site: &Site) -> Option<Harm> {
        let is_scratch = || site.is_scratch(site.root_path().resolve(&change.path).as_str());
        let is_work =
            || !change.ignored && (change.tracked || !is_lock_file(change)) && !is_scratch();
        let plain = |breaks: bool| breaks.then(|| Harm::of(change));
        match self.forbids {
            _ if !self.applies_to(change) => None,
            Forbids::AnyChange => plain(is_work()),
            Forbids::ChangesOutside(_) => plain(is_work() && !self.places.include(change)),
            Forbids::ChangesTo(_, acts) => {
                plain(self.places.include(change)).filter(|harm| acts.include(harm))
            }
            Forbids::UnpreparedChangesTo(_) => plain(self.places.include(change)),
            Forbids::LackOfText { pattern, .. } => {
                let Difference { before, after, is_cut, .. } = texts?;
                (!is_cut && self.search.is_lost(Some(before), after))
                    .then(|| Harm::LacksText(pattern.to_owned()))
            }
            Forbids::Text { .. } => {
                let found = self.search.new_match(&texts?.after, &texts?.before)?;
                Some(Harm::AddsText(crate::text::shorten(&found)))
            }
            Forbids::NewPackages { except } => {
                let added = manifest::gained(&change.path, &texts?.before, &texts?.after, site);
                let added = added.iter().find(|name| !is_excepted(name, except))?;
                Some(Harm::AddsPackage(crate::text::shorten(added)))
            }
            Forbids::NothingThatShows | Forbids::OutputFrom(_) => None,
        }
    }
}

fn is_lock_file(change: &Change) -> bool {
    LOCK_FILES.contains(&path::name(&change.path))
}
