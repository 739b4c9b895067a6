//! Makes the next snapshot from the one before, doing as little as it can.
//!
//! It asks the disk about each known path. Only a folder whose list of names may have changed is
//! listed again, and only a file that may have changed is read.

use super::generated::is_empty_log;
use super::git::{Marks, Repositories};
use super::identify::{self, Candidate};
use super::signals::{all_signals, ignore_file};
use super::snapshot::{Entry, Role, Signal, Snapshot, Source, What};
use super::tracked::{own_outputs, repository_tops, tracked};
use super::walk::{Found, Link, MOST_NAMES, Plan, Reach, Sets, Walk};
use super::{Tree, file_name, from_text, outside, parallel, parent, to_text};
use crate::data_dir::home;
use crate::path::RealPath;
use crate::spelling::StoredNames;
use crate::sys::fs::{FileKind, Stat, file_time_now};
use anyhow::{Context, Result};
use intent_review_tree::{Gap, GapCause, Scope, name};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::ErrorKind;
use std::sync::Arc;

const MOST_LISTED: usize = 200;

pub(super) struct Scan {
    pub next: Snapshot,
    /// Each path that differs, as it was and as it is, sorted by path.
    pub differences: Vec<(Option<Entry>, Option<Entry>)>,
    pub gaps: Vec<Gap>,
    /// How many bytes were added to the store.
    pub stored: u64,
}

/// What has become of one entry of the old snapshot.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Same,
    Differs(Stat),
    Gone,
}

/// Returns `None` if the old snapshot is still exact. `scope` may differ from its own, but the
/// differences then mean nothing.
pub(super) fn scan(
    tree: Tree,
    old: &Snapshot,
    scope: &Scope,
    repositories: &mut Repositories,
) -> Result<Option<Scan>> {
    let taken = file_time_now();
    let mut fates = fates(tree, old)?;
    let mut signals: Vec<_> =
        old.signals.iter().map(|old| Signal::read(tree, old.path.clone(), old.role)).collect();
    let marks = |old: &Marks| Marks::read(tree, &old.top, scope);
    let is_exact = old.scope == *scope
        && !old.is_amended
        && fates.iter().all(|fate| *fate == Fate::Same)
        && signals == old.signals
        && old.repositories.iter().all(|old| marks(old).as_ref() == Some(old));
    if is_exact {
        return Ok(None);
    }

    let has_changed =
        |role| signals.iter().zip(&old.signals).any(|(now, old)| now.role == role && now != old);
    let index_changed = has_changed(Role::Index);
    let changed = || old.entries.iter().zip(&fates).filter(|(_, fate)| **fate != Fate::Same);
    let folders = changed().filter(|(entry, _)| entry.is_folder());
    let folders: BTreeSet<&str> = folders.map(|(entry, _)| entry.path.as_str()).collect();
    let gained_ignore_file = folders
        .iter()
        .filter_map(|folder| ignore_file(tree, folder))
        .any(|file| !old.signals.iter().any(|known| known.path == file.path));
    let rereads_index = scope.has_files() && (index_changed || old.scope != *scope);
    let own_outputs =
        if rereads_index { own_outputs(tree, repositories) } else { old.own_outputs.clone() };
    let view_changed = old.scope != *scope
        || has_changed(Role::IgnoreFile)
        || gained_ignore_file
        || own_outputs != old.own_outputs;
    let (outside, unwatched) = outside::links(tree, scope);
    let is_full = old.is_amended
        || outside != old.outside
        || view_changed
        || changed().any(|(entry, _)| matches!(entry.what, What::Link(_)));

    let mut next = Snapshot {
        root: to_text(tree.root),
        taken,
        scope: scope.clone(),
        reach: if old.scope == *scope { old.reach } else { Reach::Whole },
        own_outputs,
        outside: outside.clone(),
        ..Snapshot::default()
    };
    let plan = Arc::new(if is_full { Plan::everything() } else { Plan::only(&folders, old) });
    let known_links = if is_full { &outside } else { &old.links };
    let mut gaps = Vec::new();
    if scope.has_files()
        && next.reach == Reach::Whole
        && home().is_some_and(|home| RealPath::new(home) == *tree.root)
    {
        next.reach = Reach::NamedOnly;
        gaps.push(Gap { cause: GapCause::Home, example: String::new(), count: 0 });
    }
    let (sets, mut found) = search(tree, old, &mut next, plan, known_links, &mut gaps);
    let drops_unfound = is_full || !gaps.is_empty();
    gaps.extend(unwatched.filter(|_| old.scope != *scope || outside != old.outside));

    note_respelled(tree, old, &mut fates, |path| {
        folders.contains(parent(path)) && !found.contains_key(path)
    });

    if drops_unfound {
        signals.clear();
    }
    let tops = repository_tops(tree, old, &found, drops_unfound);
    next.repositories = tops.iter().filter_map(|top| Marks::read(tree, top, scope)).collect();
    let mut only_tracked = BTreeSet::new();
    if sets.has_sources() && (drops_unfound || index_changed) {
        let is_known = |path: &str| !drops_unfound && old.entry(path).is_some();
        only_tracked = tracked(tree, &tops, &sets, &found, is_known, repositories);
        let tracked = Found { ignored: false, through_new_link: false };
        found.extend(only_tracked.iter().map(|path| (path.clone(), tracked)));
    }

    let (mut candidates, mut differences) = (Vec::new(), Vec::new());
    for (entry, fate) in old.entries.iter().zip(&fates) {
        let seen = found.remove(&entry.path);
        let ignored = seen.filter(|_| drops_unfound).map_or(entry.ignored, |seen| seen.ignored);
        let stays = seen.is_some() || !drops_unfound;
        match *fate {
            // A new rule may want a copy of a file that was only listed.
            Fate::Same
                if stays
                    && old.scope != *scope
                    && matches!(entry.what, What::File(_, Source::Nowhere)) =>
            {
                let Ok(stat) = Stat::of(&tree.locate(&entry.path)) else { continue };
                let path = entry.path.clone();
                candidates.push(Candidate {
                    path,
                    stat,
                    old: None,
                    ignored,
                    stays,
                    is_news: false,
                });
            }
            Fate::Same if stays => next.entries.push(Entry { ignored, ..entry.clone() }),
            Fate::Same => {}
            Fate::Gone => differences.push((Some(entry.clone()), None)),
            Fate::Differs(stat) => {
                let (path, old) = (entry.path.clone(), Some(entry));
                candidates.push(Candidate { path, stat, old, ignored, stays, is_news: true });
            }
        }
    }
    let found: Vec<_> = found.into_iter().collect();
    let stats = parallel::map(&found, || (), |(), (path, _)| Stat::of(&tree.locate(path)).ok());
    for ((path, found), stat) in found.into_iter().zip(stats) {
        let counts = |stat: &Stat| stat.kind != FileKind::Other && !is_empty_log(&path, stat.size);
        let Some(stat) = stat.filter(counts) else { continue };
        // A file that has only now come into view was not created by this call.
        let may_be_old = view_changed || only_tracked.contains(&path);
        let was_there = found.through_new_link || may_be_old && stat.changed < old.taken;
        let (ignored, is_news) = (found.ignored, !was_there);
        candidates.push(Candidate { path, stat, old: None, ignored, stays: true, is_news });
    }

    let is_protected = |path: &str| names(&next.links, path).any(|name| sets.is_protected(&name));
    let read = identify::all(tree, candidates, &next.entries, &is_protected, taken, repositories);
    for (candidate, entry) in read.entries {
        if candidate.is_news && candidate.old.is_none_or(|old| !old.is_like(&entry)) {
            differences.push((candidate.old.cloned(), Some(entry.clone())));
        }
        next.entries.extend(candidate.stays.then_some(entry));
    }
    next.entries.sort_by(|one, other| one.path.cmp(&other.path));
    differences.sort_by_cached_key(|(old, new)| old.as_ref().or(new.as_ref()).map(path_of));
    if !scope.listed.is_empty() {
        let files = next.entries.iter().filter(|entry| matches!(entry.what, What::File(..)));
        let names = files.flat_map(|entry| names(&next.links, &entry.path));
        let mut seen = BTreeSet::new();
        let listed = names.filter(|name| sets.is_listed(name) && seen.insert(name.clone()));
        next.listed = listed.take(MOST_LISTED).collect();
    }
    next.signals = all_signals(tree, &next, old, signals, &folders, drops_unfound);
    gaps.extend(read.gaps);
    Ok(Some(Scan { next, differences, gaps, stored: read.stored }))
}

/// A path, and the names that it has through symlinks.
fn names<'a>(links: &'a [Link], path: &'a str) -> impl Iterator<Item = String> + 'a {
    let own = (!path.starts_with('/')).then(|| path.to_owned());
    own.into_iter().chain(links.iter().filter_map(move |link| link.alias_of(path)))
}

fn path_of(entry: &Entry) -> String {
    entry.path.clone()
}

fn fates(tree: Tree, old: &Snapshot) -> Result<Vec<Fate>> {
    let root = File::open(tree.root).context("cannot open the project's folder")?;
    let fate = |(): &mut (), entry: &Entry| match Stat::at(&root, &name::to_bytes(&entry.path)) {
        Ok(stat) if stat.stamp == entry.stamp => Fate::Same,
        Ok(stat) if stat.kind != FileKind::Other => Fate::Differs(stat),
        // A folder above it cannot be read just now, so nothing is known to have changed.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Fate::Same,
        _ => Fate::Gone,
    };
    let mut fates = parallel::map(&old.entries, || (), fate);
    // If a folder has become a symlink, its files seem to be there, but they are somebody else's.
    let mut replaced = BTreeSet::new();
    for (entry, fate) in old.entries.iter().zip(&mut fates) {
        if !replaced.is_empty() && replaced.contains(parent(&entry.path)) {
            *fate = Fate::Gone;
            replaced.insert(entry.path.as_str());
        } else if matches!(fate, Fate::Differs(stat) if stat.kind != FileKind::Folder)
            && entry.is_folder()
        {
            replaced.insert(entry.path.as_str());
        }
    }
    Ok(fates)
}

/// After `mv data Data`, a disk that ignores case still finds `data`, though the walk does not. Such an entry is gone,
/// and so is all below it. Only the paths that the walk has passed over need be checked.
fn note_respelled(
    tree: Tree,
    old: &Snapshot,
    fates: &mut [Fate],
    is_unfound: impl Fn(&str) -> bool,
) {
    let (names, mut gone) = (StoredNames::default(), BTreeSet::new());
    for (entry, fate) in old.entries.iter().zip(fates).filter(|(_, fate)| **fate != Fate::Gone) {
        let path = entry.path.as_str();
        let is_respelled = || {
            names
                .other(&tree.locate(parent(path)), from_text(file_name(path)).as_os_str())
                .is_some()
        };
        if gone.contains(parent(path)) || is_unfound(path) && is_respelled() {
            *fate = Fate::Gone;
            gone.insert(path);
        }
    }
}

/// Walks the project. If it is too large, this narrows the snapshot's reach and tries again.
fn search(
    tree: Tree,
    old: &Snapshot,
    next: &mut Snapshot,
    mut plan: Arc<Plan>,
    links: &[Link],
    gaps: &mut Vec<Gap>,
) -> (Sets, BTreeMap<String, Found>) {
    loop {
        let (sets, reach) = (Sets::new(tree, &next.scope, next.reach), next.reach);
        let mut walk = Walk {
            tree,
            sets: &sets,
            plan,
            reach,
            own_outputs: &next.own_outputs,
            old_links: &old.links,
            links: links.to_vec(),
            found: BTreeMap::new(),
            most_names: MOST_NAMES,
        };
        if walk.run().is_some() {
            let Walk { links, found, .. } = walk;
            next.links = links;
            return (sets, found);
        }
        next.reach = if reach == Reach::Whole { Reach::NamedOnly } else { Reach::Nothing };
        plan = Arc::new(Plan::everything());
        let cause = GapCause::TooMany { files: MOST_NAMES };
        *gaps = vec![Gap { cause, example: String::new(), count: 0 }];
    }
}
