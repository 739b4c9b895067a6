//! The second judgement: whether what a call turned out to do breaks a rule.
//!
//! The first judgement reads the call. This one is given the files that changed while it ran, and what git recorded.

use crate::effects::{Origin, Run, Word};
use crate::judge::command;
use crate::judge::search::Search;
use crate::path::{self, PathSet};
use crate::rule::{Forbids, Rule};
use crate::{Effects, Site, manifest};
use intent_review_tree::{Change, Difference, Move, MoveKind, Scope};
use serde::{Deserialize, Serialize};

/// Builds and installs write these by themselves.
const LOCK_FILES: &[&str] = &[
    "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
    "bun.lockb", "deno.lock", "Cargo.lock", "uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock",
    "pixi.lock", "Gemfile.lock", "composer.lock", "go.sum", "pubspec.lock",
];

/// Git's subcommands that leave a trace in the log of HEAD.
const MOVING_HEAD: &[&str] =
    &["commit", "revert", "reset", "checkout", "switch", "merge", "pull", "rebase", "cherry-pick"];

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
}

impl Harm {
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
    /// Adds what must be watched for this rule to `scope`.
    pub fn widen(&self, scope: &mut Scope) {
        let add = |sets: &mut Vec<Vec<String>>, set: &[String]| {
            if !sets.iter().any(|known| known == set) {
                sets.push(set.to_vec());
            }
        };
        match self.forbids() {
            Forbids::NothingThatShows => {}
            Forbids::AnyChange => (scope.all, scope.head, scope.pushes) = (true, true, true),
            Forbids::ChangesOutside(_) => scope.all = true,
            Forbids::Text { paths, .. } if paths.is_empty() => scope.all = true,
            Forbids::ChangesTo(paths) | Forbids::Text { paths, .. } => {
                add(&mut scope.named, paths.written())
            }
            Forbids::NewPackages => add(&mut scope.sources, &manifest::patterns()),
            Forbids::OutputFrom(paths) => add(&mut scope.listed, paths.written()),
            Forbids::Commands(commands) => {
                for words in
                    commands.iter().filter_map(|command| command.trim().strip_prefix("git"))
                {
                    let names = |name: &&str| {
                        words.is_empty() || words.split(' ').any(|word| word == *name)
                    };
                    scope.head |= MOVING_HEAD.iter().any(names);
                    scope.pushes |= names(&"push");
                }
            }
        }
    }

    /// The files that nobody is to change, not even another session.
    pub fn protected(&self) -> Option<PathSet> {
        if let Forbids::ChangesTo(paths) = self.forbids() { Some(paths.as_stored()) } else { None }
    }

    /// The files of which no line may show in a call's output.
    pub fn hidden(&self) -> Option<PathSet> {
        if let Forbids::OutputFrom(paths) = self.forbids() { Some(paths.as_stored()) } else { None }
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
        match self.forbids() {
            Forbids::NothingThatShows => false,
            Forbids::AnyChange | Forbids::ChangesOutside(_) | Forbids::ChangesTo(_) => {
                changes_unnamed_files()
            }
            Forbids::Text { .. } => changes_unnamed_files() || writes_unseen_text(&|_| true),
            Forbids::NewPackages => {
                changes_unnamed_files() || writes_unseen_text(&manifest::is_manifest)
            }
            Forbids::Commands(_) => {
                let mut scope = Scope::default();
                self.widen(&mut scope);
                effects.opaque && !scope.is_empty()
            }
            Forbids::OutputFrom(_) => effects.opaque,
        }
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
    paths: PathSet,
    search: Search<'r>,
}

impl<'r> Judge<'r> {
    pub fn of(rule: &'r Rule) -> Self {
        let forbids = rule.forbids();
        let (paths, pattern) = match forbids {
            Forbids::ChangesOutside(paths) | Forbids::ChangesTo(paths) => (paths.as_stored(), ""),
            Forbids::Text { pattern, paths } => (paths.as_stored(), pattern),
            _ => (PathSet::default(), ""),
        };
        Self { forbids, paths, search: Search::new(pattern) }
    }

    /// Whether the rule is about particular files, which the user wants left alone by anybody.
    pub fn protects(&self) -> bool {
        matches!(self.forbids, Forbids::ChangesTo(_))
    }

    fn names(&self, change: &Change) -> bool {
        let slash = if change.is_folder() { "/" } else { "" };
        let mut names = std::iter::once(&change.path).chain(&change.aliases);
        names.any(|name| !name.starts_with('/') && self.paths.matches(&format!("{name}{slash}")))
    }

    /// Says how much of a file's text [`Self::file`] needs, if the rule is about that.
    pub fn reading(&self, change: &Change) -> Option<Reading> {
        let (covers, extent) = match self.forbids {
            Forbids::Text { paths, .. } if paths.is_empty() => {
                (!change.ignored && !is_lock_file(change), Reading::ChangedLines)
            }
            Forbids::Text { .. } => (self.names(change), Reading::ChangedLines),
            Forbids::NewPackages => {
                (!change.ignored && manifest::is_manifest(&change.path), Reading::WholeFile)
            }
            _ => return None,
        };
        covers.then_some(extent)
    }

    /// Says how a change breaks the rule, if it does. `texts` is what [`Self::reading`] has asked for.
    pub fn file(&self, change: &Change, texts: Option<&Difference>, site: &Site) -> Option<Harm> {
        let is_work = || !change.ignored && (change.tracked || !is_lock_file(change));
        let plain = |breaks: bool| breaks.then(|| Harm::of(change));
        match self.forbids {
            Forbids::AnyChange => plain(is_work()),
            Forbids::ChangesOutside(_) => plain(is_work() && !self.names(change)),
            Forbids::ChangesTo(_) => plain(self.names(change)),
            Forbids::Text { .. } => {
                let found = self.search.new_match(&texts?.after, &texts?.before)?;
                Some(Harm::AddsText(crate::text::shorten(&found)))
            }
            Forbids::NewPackages => {
                let added = manifest::gained(&change.path, &texts?.before, &texts?.after, site);
                Some(Harm::AddsPackage(crate::text::shorten(added.first()?)))
            }
            Forbids::NothingThatShows | Forbids::Commands(_) | Forbids::OutputFrom(_) => None,
        }
    }

    /// The git command that a move stands for, if the rule forbids it. `seen` is what the call's text shows.
    pub fn moved(&self, moved: &Move, seen: &Effects) -> Option<String> {
        let Move { branch, other, .. } = moved;
        let spellings: Vec<Vec<&str>> = match moved.kind {
            MoveKind::Commit => vec![vec!["commit"]],
            MoveKind::Amend => vec![vec!["commit", "--amend"]],
            MoveKind::Revert => vec![vec!["revert"]],
            MoveKind::Reset => vec![vec!["reset"]],
            MoveKind::Checkout => vec![vec!["checkout", branch], vec!["switch", branch]],
            MoveKind::Merge => vec![vec!["merge", other]],
            MoveKind::Pull => vec![vec!["pull"]],
            MoveKind::Rebase => vec![vec!["rebase"]],
            MoveKind::CherryPick => vec![vec!["cherry-pick"]],
            MoveKind::Push => vec![vec!["push", other, branch]],
            MoveKind::ForcePush => vec![vec!["push", "--force", other, branch]],
        };
        let shown = |words: &Vec<&str>| format!("git {}", words.join(" "));
        let Forbids::Commands(commands) = self.forbids else {
            return spellings
                .first()
                .filter(|_| matches!(self.forbids, Forbids::AnyChange))
                .map(shown);
        };
        // The log cannot tell `switch` from `checkout`, or `--force-with-lease` from `--force`. So a subcommand that
        // the call shows has been judged better already.
        let subcommands: Vec<String> =
            spellings.iter().filter_map(|words| Some(format!("git {}", words.first()?))).collect();
        if !command::matching(&subcommands, seen).is_empty() {
            return None;
        }
        let is_forbidden = |words: &&Vec<&str>| {
            let words = ["git"].iter().chain(words.iter()).map(|word| Word::new(*word)).collect();
            let run = Run {
                program: "git".into(),
                words,
                wrapper: false,
                after: None,
                origin: Origin::default(),
            };
            !command::matching(commands, &Effects { runs: vec![run], ..Effects::default() })
                .is_empty()
        };
        spellings.iter().find(is_forbidden).map(shown)
    }
}

fn is_lock_file(change: &Change) -> bool {
    LOCK_FILES.contains(&path::name(&change.path))
}
