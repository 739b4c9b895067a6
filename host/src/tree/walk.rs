//! Finds the files that a scope takes in.
//!
//! There are two walks. One follows git's ignore files. The other goes wherever the patterns of a
//! rule lead, through ignored folders and symlinks too.

use super::generated::{is_cache, is_leaving, is_litter, is_output};
use super::git;
use super::outside::{self, Patterns};
use super::snapshot::Snapshot;
use super::{Tree, file_name, parent, to_text};
use crate::data_dir::home;
use crate::path::RealPath;
use crate::roots::STATE;
use crate::spelling;
use ignore::WalkBuilder;
use intent_review_rules::PathSet;
use intent_review_tree::{Find, Scope};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use walkdir::WalkDir;

/// A walk gives up after this many names.
pub(super) const MOST_NAMES: usize = 500_000;
const MOST_LINKS: usize = 1000;
/// In a project that is too large to walk, a bare name such as `.env` is looked for this deep.
const SHALLOW_DEPTH: usize = 2;
const MOST_MATCHES: usize = 2000;

/// How much of its scope a snapshot covers. It shrinks when the project is too large.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Reach {
    #[default]
    Whole,
    NamedOnly,
    Nothing,
}

/// A symlink that a rule's paths lead through, or an absolute path of a rule and where that leads.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Link {
    pub alias: String,
    pub target: String,
}

impl Link {
    /// The name that `path` has through this link, if it lies at or below the target.
    pub fn alias_of(&self, path: &str) -> Option<String> {
        let rest = path.strip_prefix(&self.target)?;
        (rest.is_empty() || rest.starts_with('/')).then(|| format!("{}{rest}", self.alias))
    }
}

/// The patterns of a scope, ready to match.
pub(super) struct Sets {
    all: bool,
    sources: Vec<PathSet>,
    /// The sets of `named`, and then those of `listed`.
    named: Vec<Patterns>,
    /// How many of them are from `named`.
    copied: usize,
}

impl Sets {
    pub fn new(tree: Tree, scope: &Scope, reach: Reach) -> Self {
        let sources = scope.sources.iter().filter(|_| reach == Reach::Whole);
        let named = scope.named.iter().chain(&scope.listed).filter(|_| reach != Reach::Nothing);
        let casing = tree.casing();
        Self {
            all: scope.all && reach == Reach::Whole,
            sources: sources.map(|set| PathSet::new(set).cased(casing)).collect(),
            named: named.map(|set| Patterns::new(tree, set, casing)).collect(),
            copied: scope.named.len(),
        }
    }

    pub fn has_sources(&self) -> bool {
        self.all || !self.sources.is_empty()
    }

    pub fn is_source(&self, path: &str) -> bool {
        self.all || self.sources.iter().any(|set| set.matches(path))
    }

    fn named_for(&self, path: &str) -> impl Iterator<Item = &PathSet> {
        self.named.iter().map(move |patterns| patterns.for_path(path))
    }

    /// Whether a rule wants a copy of the file, even if git ignores it.
    pub fn is_protected(&self, path: &str) -> bool {
        self.named_for(path).take(self.copied).any(|set| set.matches(path))
    }

    pub fn is_listed(&self, path: &str) -> bool {
        self.named_for(path).skip(self.copied).any(|set| set.matches(path))
    }

    fn is_named(&self, path: &str) -> bool {
        self.named_for(path).any(|set| set.matches(path))
    }

    fn is_spelled(&self, path: &str) -> bool {
        self.named_for(path).any(|set| set.spells(path))
    }
}

/// The folders that need to be listed.
pub(super) struct Plan {
    /// Folders whose list of names is as it was.
    settled: BTreeSet<String>,
    /// Those of them that lie above a folder that needs listing.
    on_the_way: BTreeSet<String>,
}

impl Plan {
    pub fn everything() -> Self {
        Self { settled: BTreeSet::new(), on_the_way: BTreeSet::new() }
    }

    /// Lists the `changed` folders of the snapshot, and any folder that it does not have.
    pub fn only(changed: &BTreeSet<&str>, old: &Snapshot) -> Self {
        let folders = old.entries.iter().filter(|entry| entry.is_folder());
        let settled = folders.map(|entry| &entry.path).filter(|path| !changed.contains(&***path));
        let above = changed.iter().flat_map(|path| {
            path.match_indices('/').map(|(at, _)| path[..at].to_owned()).chain([String::new()])
        });
        Self { settled: settled.cloned().collect(), on_the_way: above.collect() }
    }

    fn enters(&self, folder: &str) -> bool {
        !self.settled.contains(folder) || self.on_the_way.contains(folder)
    }

    fn lists(&self, folder: &str) -> bool {
        !self.settled.contains(folder)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Found {
    pub ignored: bool,
    /// It was reached through a symlink that is new, so it may have been there all along.
    pub through_new_link: bool,
}

pub(super) struct Walk<'a> {
    pub tree: Tree<'a>,
    pub sets: &'a Sets,
    pub plan: Arc<Plan>,
    pub reach: Reach,
    /// As in [`Snapshot::own_outputs`].
    pub own_outputs: &'a BTreeSet<String>,
    /// The links of the previous snapshot.
    pub old_links: &'a [Link],
    /// The links that are known to be there. The walk adds those that it finds.
    pub links: Vec<Link>,
    pub found: BTreeMap<String, Found>,
    /// Each of the two walks gives up after this many names.
    pub most_names: usize,
}

impl Walk<'_> {
    /// Returns `None` if there are too many names.
    pub fn run(&mut self) -> Option<()> {
        if self.sets.has_sources() {
            self.sources()?;
        }
        if !self.sets.named.is_empty() {
            let mut left = self.most_names;
            self.named(&Link { alias: String::new(), target: String::new() }, false, &mut left)?;
            let mut done = 0;
            while let Some(link) = self.links.get(done).cloned() {
                self.named(&link, !self.old_links.contains(&link), &mut left)?;
                done += 1;
            }
        }
        Some(())
    }

    fn sources(&mut self) -> Option<()> {
        let has_git = git::checkout_of(self.tree).is_some();
        let (root, plan) = (self.tree.root.to_path_buf(), Arc::clone(&self.plan));
        let data = self.tree.data.path().to_owned();
        let own_outputs = self.own_outputs.clone();
        let mut walk = following_git(self.tree, has_git);
        walk.filter_entry(move |entry| {
            let path = to_text(entry.path().strip_prefix(&root).unwrap_or(entry.path()));
            let name = file_name(&path);
            if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
                return plan.lists(parent(&path)) && !is_leaving(&path);
            }
            plan.enters(&path)
                && !is_apart(name, entry.path(), &data)
                && (!is_output(name) || own_outputs.contains(&path))
                && !is_cache(name, entry.path())
        });
        let mut left = self.most_names;
        for entry in walk.build().flatten() {
            left = left.checked_sub(1)?;
            let path = self.tree.name_of(entry.path());
            if entry.file_type().is_some_and(|kind| kind.is_dir()) || self.sets.is_source(&path) {
                self.found.insert(path, Found { ignored: false, through_new_link: false });
            }
        }
        Some(())
    }

    fn named(&mut self, start: &Link, through_new_link: bool, left: &mut usize) -> Option<()> {
        let mut walk =
            WalkDir::new(self.tree.locate(&start.target)).follow_root_links(false).into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            *left = left.checked_sub(1)?;
            let (path, kind) = (self.tree.name_of(entry.path()), entry.file_type());
            let alias = start.alias_of(&path).filter(|_| !start.alias.is_empty());
            let alias = alias.as_deref().unwrap_or(&path);
            let is_start = entry.depth() == 0;
            let is_wanted = if kind.is_dir() {
                let enters = (through_new_link || self.plan.enters(&path))
                    && (is_start || self.enters_named(&path, alias, entry.path()));
                if !enters {
                    walk.skip_current_dir();
                }
                enters
            } else if is_start || through_new_link || self.plan.lists(parent(&path)) {
                let is_followed = kind.is_symlink() && self.follow(alias, entry.path());
                is_followed
                    || self.sets.is_named(alias)
                        && (!is_litter(alias) || self.sets.is_spelled(alias))
            } else {
                false
            };
            if is_wanted {
                self.found.entry(path).or_insert(Found { ignored: true, through_new_link });
            }
        }
        Some(())
    }

    fn enters_named(&self, path: &str, alias: &str, folder: &Path) -> bool {
        let name = file_name(alias);
        let is_inside = self.sets.is_named(&format!("{alias}/"));
        let is_spelled = self.sets.is_spelled(alias);
        let is_near = self.reach == Reach::Whole
            || alias.starts_with('/')
            || alias.matches('/').count() < SHALLOW_DEPTH;
        let may_hold = is_near && self.sets.named_for(alias).any(|set| set.may_match_below(alias));
        if !(is_inside || is_spelled || may_hold) || is_apart(name, folder, self.tree.data.path()) {
            return false;
        }
        // A rule on `*.sql` does not mean the copies that a build puts in `dist/`.
        let is_the_projects = !is_output(name) || self.own_outputs.contains(path);
        is_spelled || (is_inside || is_the_projects) && !is_cache(name, folder)
    }

    /// Notes a symlink whose target is to be watched too. Returns whether it is one.
    fn follow(&mut self, alias: &str, link: &Path) -> bool {
        let is_spelled = self.sets.is_spelled(alias);
        if !is_spelled && !self.sets.is_named(alias) {
            return false;
        }
        let real = RealPath::new(link).spelled_as_stored();
        let target = self.tree.name_of(&real);
        let is_known = |known: &Link| {
            known.alias == alias || known.target == target && alias.starts_with(&known.alias)
        };
        let leads_back = link.starts_with(&real);
        if (is_spelled || !real.is_dir())
            && !leads_back
            && self.links.len() < MOST_LINKS
            && !self.links.iter().any(is_known)
            && (!alias.starts_with('/') || outside::may_watch(self.tree, &real))
        {
            self.links.push(Link { alias: alias.to_owned(), target });
        }
        true
    }
}

/// Whether a folder inside the project is no part of it.
fn is_apart(name: &str, folder: &Path, data: &Path) -> bool {
    name == ".git" || name == STATE || folder == data || git::is_linked_worktree(folder)
}

pub(super) fn following_git(tree: Tree, has_git: bool) -> WalkBuilder {
    let mut walk = WalkBuilder::new(tree.root);
    walk.hidden(false).ignore(false).require_git(has_git).parents(has_git);
    // Without HOME, the crate would ask the user database, which a static program cannot load.
    walk.current_dir(tree.root.to_path_buf()).git_global(has_git && home().is_some());
    walk
}

/// Whether git would leave out the file at this path, which must exist.
pub(super) fn is_ignored(tree: Tree, path: &Path) -> bool {
    let wanted: PathBuf = path.to_owned();
    let mut walk = following_git(tree, git::checkout_of(tree).is_some());
    walk.filter_entry(move |entry| wanted.starts_with(entry.path()));
    !walk.build().flatten().any(|entry| entry.path() == path)
}

pub(super) fn find(find: &Find) -> Vec<String> {
    let root = Path::new(&find.root);
    let start = root.join(&find.folder);
    let set = PathSet::new([&find.pattern]).cased(spelling::casing(&start));
    let name = |path: &Path, from: &Path| to_text(path.strip_prefix(from).unwrap_or(path));
    let is_searched = |entry: &walkdir::DirEntry| {
        !entry.file_type().is_dir() || !find.skip.iter().any(|skip| entry.file_name() == &**skip)
    };
    let entries = WalkDir::new(&start).min_depth(1).into_iter().filter_entry(is_searched);
    let matches = entries.flatten().take(MOST_NAMES).filter_map(|entry| {
        let slash = if entry.file_type().is_dir() { "/" } else { "" };
        set.matches(&(name(entry.path(), root) + slash)).then(|| name(entry.path(), &start) + slash)
    });
    matches.take(MOST_MATCHES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::DataDir;

    #[test]
    fn a_file_that_both_walks_pass_counts_once_toward_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        (1..10).for_each(|name| std::fs::write(folder.path().join(name.to_string()), "").unwrap());
        let (root, data) = (RealPath::new(folder.path()), DataDir::at(folder.path().join("data")));
        let tree = Tree { root: &root, data: &data };
        let scope = Scope { all: true, named: vec![vec![".env".into()]], ..Scope::default() };
        let fits = |most_names| {
            let mut walk = Walk {
                tree,
                sets: &Sets::new(tree, &scope, Reach::Whole),
                plan: Arc::new(Plan::everything()),
                reach: Reach::Whole,
                own_outputs: &BTreeSet::new(),
                old_links: &[],
                links: Vec::new(),
                found: BTreeMap::new(),
                most_names,
            };
            walk.run().is_some()
        };
        assert_eq!([fits(9), fits(10)], [false, true]);
    }
}
