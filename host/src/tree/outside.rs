//! Finds the places outside the project that a rule's patterns name, such as `~/.zshrc`.
//!
//! Each place becomes a [`Link`] from its absolute path, so the walk treats it like the target of
//! a symlink.

use super::walk::Link;
use super::{Tree, from_text, to_text};
use crate::data_dir::home;
use crate::path::RealPath;
use crate::spelling;
use crate::sys::TEMPORARY_FOLDERS;
use intent_review_rules::{Casing, PathSet, Paths};
use intent_review_tree::{Gap, GapCause, Scope};
use std::path::Path;
use walkdir::WalkDir;

/// A folder outside the project is watched only if it has at most this many entries, at any depth.
const MOST_ENTRIES: usize = 1000;

/// The patterns of one rule, ready to match paths in the project and outside it.
pub(super) struct Patterns {
    inside: PathSet,
    absolute: PathSet,
}

impl Patterns {
    pub fn new(tree: Tree, written: &[String], casing: Casing) -> Self {
        let (root, all) = (to_text(tree.root), expanded(written));
        let inside =
            all.iter().map(|one| in_project(one, &root, casing).unwrap_or_else(|| one.clone()));
        let absolute = all.iter().filter(|one| signed(one).1.starts_with('/'));
        Self {
            inside: PathSet::new(inside).cased(casing),
            absolute: PathSet::new(absolute).cased(casing),
        }
    }

    /// The patterns that apply to a path, which is absolute or relative to the project.
    pub fn for_path(&self, path: &str) -> &PathSet {
        if path.starts_with('/') { &self.absolute } else { &self.inside }
    }
}

/// The places to watch, and the first pattern that cannot be watched. A place that does not exist is
/// among them, so that its creation is noticed.
pub(super) fn links(tree: Tree, scope: &Scope) -> (Vec<Link>, Option<Gap>) {
    let (root, mut links, mut gap) = (to_text(tree.root), Vec::new(), None);
    for set in scope.named.iter().chain(&scope.listed) {
        for (written, pattern) in set.iter().zip(expanded(set)) {
            if !pattern.starts_with('/') || in_project(&pattern, &root, tree.casing()).is_some() {
                continue;
            }
            let bases = PathSet::new([pattern]).bases();
            let is_the_projects = |base: &String| tree.locate(base).symlink_metadata().is_ok();
            if written.trim().starts_with('/') && bases.iter().any(is_the_projects) {
                continue;
            }
            let own: Vec<_> =
                bases.iter().map(|base| links_from(tree, format!("/{base}"))).collect();
            // `/*.lock` is far more likely to mean the project's root than that of the disk.
            if own.iter().zip(&bases).any(|(links, base)| links.is_empty() && !base.is_empty()) {
                let cause = GapCause::Outside { entries: MOST_ENTRIES };
                gap.get_or_insert(Gap { cause, example: written.clone(), count: 0 });
            }
            for link in own.into_iter().flatten() {
                if !links.contains(&link) {
                    links.push(link);
                }
            }
        }
    }
    (links, gap)
}

/// The links to what is at a path and, if that is a symlink, to its target.
fn links_from(tree: Tree, alias: String) -> Vec<Link> {
    let path = from_text(&alias);
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Vec::new() };
    if TEMPORARY_FOLDERS.contains(&alias.as_str()) {
        return Vec::new();
    }
    let places = [RealPath::new(folder).join(name), RealPath::new(&path).to_path_buf()];
    let mut places = places.map(|place| spelling::as_stored(&place)).to_vec();
    places.dedup();
    places.retain(|place| may_watch(tree, place));
    places.iter().map(|place| Link { alias: alias.clone(), target: tree.name_of(place) }).collect()
}

/// Whether a place is a file or a small folder, and holds neither the project nor the home folder.
pub(super) fn may_watch(tree: Tree, place: &Path) -> bool {
    let entries = WalkDir::new(place).follow_root_links(false).min_depth(1);
    !tree.root.starts_with(place)
        && !home().is_some_and(|home| RealPath::new(home).starts_with(place))
        && !place.starts_with(RealPath::new(tree.data.path()))
        && entries.into_iter().nth(MOST_ENTRIES).is_none()
}

fn expanded(written: &[String]) -> Vec<String> {
    Paths::expanded(written, home().as_deref().map(to_text).as_deref())
}

/// A pattern's leading `!`, if it has one, and the rest of it.
fn signed(pattern: &str) -> (&str, &str) {
    pattern.split_at(usize::from(pattern.starts_with('!')))
}

/// Turns `/home/dev/project/data` into `/data`, if the pattern starts with the project's root.
fn in_project(pattern: &str, root: &str, casing: Casing) -> Option<String> {
    let (sign, body) = signed(pattern);
    let end = body.match_indices('/').nth(root.matches('/').count());
    let (start, rest) = body.split_at(end.map_or(body.len(), |(at, _)| at));
    let is_root = start.starts_with('/')
        && !start.contains('*')
        && PathSet::new([start]).cased(casing).spells(root);
    is_root.then(|| format!("{sign}/{}", rest.trim_start_matches('/')))
}
