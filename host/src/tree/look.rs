//! Answers "what has changed?": compares the project with a snapshot, and stores the next one.

use super::activity::Activity;
use super::git::{History, Repositories};
use super::scan::{Scan, scan};
use super::snapshot::{Entry, Name, Snapshot, Source, What};
use super::store::{Contents, Store, hex, id_from_hex, id_of};
use super::walk::Reach;
use super::{Tree, activity, cleanup, from_text, to_text};
use crate::private;
use crate::sys::fs::Stat;
use anyhow::Result;
use intent_review_tree::{Change, Kind, Look, Seen, Wanted};
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn look(tree: Tree, look: Look) -> Result<Seen> {
    let (name, old) = previous(tree, &look);
    let was_lost = old.is_none() && !look.since.is_empty();
    let mut seen = Seen { was_lost, snapshot: look.since.clone(), ..Seen::default() };
    let mut is_new = old.as_ref().is_none_or(|old| old.scope != look.scope);
    let (mut latest, mut is_stored, mut stored) = (old.unwrap_or_default(), true, 0);
    let repositories = &mut Repositories::default();

    let scope = latest.scope.clone();
    if scope.has_files() && !look.restored.is_empty() {
        amend(tree, &mut latest, &look.restored);
        is_new = true;
    }
    if let Some(scan) = scan(tree, &latest, &scope, repositories)? {
        describe(tree, &look.session, &latest, &scan, repositories, &mut seen);
        is_new |= !seen.changes.is_empty() || latest.repositories != scan.next.repositories;
        seen.gaps.extend(scan.gaps);
        (latest, is_stored, stored) = (scan.next, false, scan.stored);
    }
    // What a new rule brings into view is no change, so it is taken in by a scan of its own.
    if scope != look.scope
        && let Some(scan) = scan(tree, &latest, &look.scope, repositories)?
    {
        activity::begin(tree);
        seen.gaps.extend(scan.gaps);
        (latest, stored) = (scan.next, stored + scan.stored);
    }

    seen.is_complete = scope == look.scope && latest.reach == Reach::Whole;
    seen.listed.clone_from(&latest.listed);
    if is_new {
        seen.snapshot = name.write_next(tree.data, &latest)?.text();
        cleanup::after_growth(tree.data, stored);
    } else if is_stored || name.write(tree.data, &latest).is_err() {
        // The time shows the clean-up that the session is in use.
        let _ = private::touch(&name.path(tree.data));
    }
    Ok(seen)
}

/// Puts the versions that `restore` has written into a snapshot.
fn amend(tree: Tree, snapshot: &mut Snapshot, restored: &[Wanted]) {
    let paths: BTreeSet<&str> = restored.iter().map(|wanted| wanted.path.as_str()).collect();
    let mut contents = Contents::of(tree);
    let mut entry = |Wanted { path, version }: &Wanted| {
        let (version, old) = (version.as_ref()?, snapshot.entry(path));
        let (what, size) = match version.kind {
            Kind::Folder => (What::Folder, 0),
            Kind::Link => (What::Link(version.id.clone()), 0),
            Kind::File => {
                // There is no copy of a `PATH.changed` yet, and none is needed to recognise it.
                let bytes = contents.get(path, &version.id).ok();
                let id = bytes.as_deref().map(id_of).or_else(|| id_from_hex(&version.id))?;
                let is_kept = bytes
                    .as_ref()
                    .is_some_and(|it| Store::of(tree.data).put(&hex(&id), it).is_ok());
                let source = if is_kept { Source::Store } else { Source::Nowhere };
                (What::File(id, source), bytes.map_or(0, |bytes| bytes.len() as u64))
            }
        };
        let mode =
            version.mode.or_else(|| Some(Stat::of(&tree.locate(path)).ok()?.mode)).unwrap_or(0o600);
        let ignored = old.is_none_or(|old| old.ignored);
        Some(Entry { path: path.clone(), stamp: 0, mode, size, what, ignored })
    };
    let amended: BTreeMap<String, Entry> =
        restored.iter().filter_map(&mut entry).map(|entry| (entry.path.clone(), entry)).collect();
    snapshot.entries.retain(|entry| !paths.contains(entry.path.as_str()));
    snapshot.entries.extend(amended.into_values());
    snapshot.entries.sort_by(|one, other| one.path.cmp(&other.path));
    snapshot.is_amended = true;
}

/// The snapshot to compare with, if it is still there.
fn previous(tree: Tree, look: &Look) -> (Name, Option<Snapshot>) {
    let first = || (Name::first(tree, &look.session), None);
    let Some(name) = Name::parse(&look.since) else { return first() };
    match Snapshot::read(&name.path(tree.data)) {
        // A project that was renamed keeps its snapshots, but a copy of it gets its own.
        Some(old) if old.root != to_text(tree.root) && from_text(&old.root).exists() => first(),
        old => (name, old),
    }
}

/// Adds the scan's differences to the answer, with what git and other sessions have to do with each.
fn describe(
    tree: Tree,
    session: &str,
    old: &Snapshot,
    scan: &Scan,
    repositories: &mut Repositories,
    seen: &mut Seen,
) {
    if scan.differences.is_empty() && old.repositories == scan.next.repositories {
        return;
    }
    let activity = Activity::of_others(tree, session, old.taken);
    let history = History::between(tree, old, &scan.next);
    seen.moves = history.moves(tree, &old.scope, &activity, repositories);
    for (before, after) in &scan.differences {
        let Some(Entry { path, ignored, .. }) = after.as_ref().or(before.as_ref()) else {
            continue;
        };
        let place = tree.locate(path);
        // The removal of a file shows in the time of the folder that held it.
        let at =
            place.ancestors().find_map(|place| Stat::of(place).ok()).map_or(0, |at| at.changed);
        let aliases = old.links.iter().filter_map(|link| link.alias_of(path));
        let mut change = Change {
            path: path.clone(),
            aliases: aliases.filter(|alias| alias != path).collect(),
            before: before.as_ref().map(Entry::version),
            after: after.as_ref().map(Entry::version),
            at,
            ignored: *ignored,
            elsewhere: activity.at(at, Some(&place), after.is_some()),
            ..Change::default()
        };
        if !change.is_folder() {
            history.explain(tree, &mut change, repositories);
        }
        seen.changes.push(change);
    }
}
