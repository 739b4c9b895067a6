//! Restores the files of a breach, or accepts them as they are.

use super::record::stored;
use super::{basic, scope, take_over};
use crate::facts::{Answer, Facts};
use crate::state::{Author, ChangedFile, Changes, Report, Session, View};
use intent_review_rules::{Harm, PathSet, WayBack, composed};
use intent_review_tree::{Check, Hold, Look, Owner, Restore, Restored, Standing, Wanted};
use std::collections::{BTreeMap, BTreeSet};

/// What a restore has done.
#[derive(Clone, Default)]
pub struct Undone {
    /// The names of the files that are back as they were.
    pub files: Vec<String>,
    /// The folder that holds what was displaced.
    pub folder: Option<String>,
    pub beside: Vec<String>,
    /// Each has a path and the cause.
    pub failures: Vec<(String, Failure)>,
    /// Git commands, which cannot be taken back.
    pub git: Vec<String>,
}

#[derive(Clone)]
pub enum Failure {
    NoCopy,
    Cause(String),
}

fn owner(session: &str, view: &View) -> Owner {
    Owner { session: session.to_owned(), snapshot: view.snapshot.clone() }
}

/// Has the host keep the versions that were `added`, and release those of `earlier` reports that are
/// no longer open. Returns the paths whose version it could not keep.
pub(super) fn hold<'a>(
    session: &str,
    view: &View,
    earlier: &[Report],
    now: impl Iterator<Item = &'a Report>,
    added: Vec<(Author, Wanted)>,
    facts: &Facts,
) -> BTreeSet<String> {
    let is_open = |report: &&Report| report.author == Author::Agent;
    let open: BTreeSet<&str> =
        now.filter(is_open).flat_map(|it| &it.files).map(|it| &*it.path).collect();
    let closed = earlier.iter().filter(is_open).flat_map(|report| &report.files);
    let released =
        closed.filter(|file| !open.contains(&*file.path)).map(ChangedFile::wanted).collect();
    let mut hold = Hold {
        owner: owner(session, view),
        until_released: Vec::new(),
        for_a_month: Vec::new(),
        released,
    };
    for (author, wanted) in
        added.into_iter().filter(|(_, it)| it.version.as_ref().is_none_or(|it| !it.uncopied))
    {
        (if author == Author::Agent { &mut hold.until_released } else { &mut hold.for_a_month })
            .push(wanted);
    }
    let is_empty =
        [&hold.until_released, &hold.for_a_month, &hold.released].iter().all(|it| it.is_empty());
    if is_empty || !facts.complete() {
        return BTreeSet::new();
    }
    let lost = match facts.query(&hold) {
        Answer::Given(lost) => lost,
        Answer::Failed(_) => [hold.until_released, hold.for_a_month].concat(),
        Answer::Unavailable | Answer::Awaited => Vec::new(),
    };
    lost.into_iter().filter(|it| !it.is_from_first_release()).map(|wanted| wanted.path).collect()
}

/// Changes the session's reports, and releases the versions that they no longer need.
fn amend(session: &mut Session, facts: &Facts, change: impl FnOnce(&mut Changes)) {
    let earlier = session.changes.reports.clone();
    change(&mut session.changes);
    let Changes { view, reports, .. } = &session.changes;
    hold(&session.id, view, &earlier, reports.iter(), Vec::new(), facts);
}

fn standings(session: &Session, files: Vec<Wanted>, facts: &Facts) -> Vec<Standing> {
    if files.is_empty() {
        return Vec::new();
    }
    let check = Check { owner: owner(&session.id, &session.changes.view), files };
    match facts.query(&check) {
        Answer::Given(standings) => standings,
        Answer::Unavailable => basic::check(&check, facts),
        Answer::Failed(_) | Answer::Awaited => Vec::new(),
    }
}

/// Closes what is as it was, and notes the copies that are gone. No snapshot is needed for that.
pub fn settle(session: &mut Session, facts: &Facts) {
    take_over(session);
    let files = session.changes.told().flat_map(|report| &report.files).map(ChangedFile::wanted);
    let mut standings = standings(session, files.collect(), facts).into_iter();
    amend(session, facts, |changes| {
        let mut back = Vec::new();
        changes.retain(|author, file| {
            match (author != Author::Allowed).then(|| standings.next()).flatten() {
                Some(Standing::AsWanted) => {
                    back.push(file.wanted());
                    return false;
                }
                Some(Standing::Unrestorable) => file.lose_copy(),
                Some(Standing::Restorable) => {
                    file.before.iter_mut().for_each(|it| it.uncopied = false)
                }
                None => {}
            }
            true
        });
        changes.restored.extend(back);
    });
}

/// Puts back the files of every open breach.
pub fn restore_all(session: &mut Session, facts: &Facts) -> Undone {
    // The host's answers last through the rounds of one decision. So this sees the files as they were
    // before the restore, in the last round too.
    settle(session, facts);
    let files = session.changes.open().flat_map(|report| report.files.clone()).collect();
    let git = session.changes.open().flat_map(|report| report.git.clone()).collect();
    Undone { git, ..restore(session, files, Vec::new(), false, facts) }
}

/// The file or folder that the user has named, by its paths from the project's root.
pub struct Place(Vec<String>);

impl Place {
    /// `path` is absolute. The place has both that spelling and the one with symlinks resolved.
    pub fn at(path: &str, facts: &Facts) -> Self {
        let real = intent_review_rules::Disk::locate(facts, path).map(|place| place.real);
        let root = facts.situation.project_root.trim_end_matches('/');
        let name = |path: &str| {
            let inside =
                if path.trim_end_matches('/') == root { Some("") } else { facts.relative(path) };
            composed(inside.unwrap_or(path).trim_end_matches('/')).into_owned()
        };
        Self([Some(path), real.as_deref()].into_iter().flatten().map(name).collect())
    }

    pub fn name(&self) -> &str {
        self.0.first().map_or("", |name| if name.is_empty() { "." } else { name })
    }

    pub fn holds(&self, path: &str, aliases: &[String]) -> bool {
        let mut names = aliases.iter().map(String::as_str).chain([path]).map(composed);
        names.any(|name| self.0.iter().any(|place| is_within(&name, place)))
    }

    /// Whether a rule of the session has copies kept of this place.
    pub fn is_watched_by(&self, session: &Session) -> bool {
        let scope = scope(session.rules());
        let names = |set: &Vec<String>| {
            let set = PathSet::new(set);
            self.0.iter().any(|place| set.matches(&format!("{place}/")) || set.spells(place))
        };
        scope.all && self.0.iter().any(|place| !place.starts_with('/'))
            || scope.named.iter().any(names)
    }

    fn lies_below(&self, folder: &str) -> bool {
        self.0.iter().any(|place| is_within(place, &composed(folder)))
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Which of a file's stored versions `restore PATH` brings back. The lowest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// The user was told that this very command brings it back.
    Promised,
    Breach,
    Superseded,
    /// It is in the latest snapshot, and the file has changed since.
    Unnoticed,
    Allowed,
}

/// What `restore PATH` would bring back.
pub struct Plan {
    files: Vec<ChangedFile>,
    /// The versions before an open breach, where an even earlier one is to be restored.
    passed_over: Vec<Wanted>,
    unnoticed: Vec<Wanted>,
    was_reported: bool,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Whether the user was told of the change to one of its files.
    pub fn was_reported(&self) -> bool {
        self.was_reported
    }

    /// `may_look` says whether to compare with the session's latest snapshot too.
    pub fn of(session: &mut Session, place: &Place, may_look: bool, facts: &Facts) -> Self {
        take_over(session);
        let mut claims = Vec::new();
        for report in session.changes.reports.iter().rev() {
            let is_meant = report.files.iter().any(|file| place.holds(&file.path, &file.aliases));
            let files = report.files.iter().filter(|file| {
                place.holds(&file.path, &file.aliases) || is_meant && place.lies_below(&file.path)
            });
            claims.extend(files.map(|file| {
                let claim = match report.author {
                    Author::Agent => Claim::Breach,
                    Author::Allowed => Claim::Allowed,
                    Author::Unknown | Author::OtherSession if file.superseded => Claim::Superseded,
                    Author::Unknown | Author::OtherSession => Claim::Promised,
                };
                (claim, file.clone())
            }));
        }
        if may_look {
            let unnoticed = unnoticed(session, facts).into_iter();
            let unnoticed = unnoticed.filter(|file| place.holds(&file.path, &file.aliases));
            claims.extend(unnoticed.map(|file| (Claim::Unnoticed, file)));
        }
        claims.sort_by_key(|(claim, _)| *claim);
        let wanted = claims.iter().map(|(_, file)| file.wanted()).collect();
        let standings = standings(session, wanted, facts);
        let mut plan = Self {
            files: Vec::new(),
            passed_over: Vec::new(),
            unnoticed: Vec::new(),
            was_reported: false,
        };
        let mut chosen = BTreeSet::new();
        for ((claim, file), standing) in claims.into_iter().zip(standings) {
            if claim == Claim::Unnoticed && standing == Standing::AsWanted {
                continue;
            }
            if !chosen.insert(file.path.clone()) {
                plan.passed_over.extend(
                    (claim == Claim::Breach && file.has_copy() && file.before.is_some())
                        .then(|| file.wanted()),
                );
            } else if standing != Standing::AsWanted {
                plan.unnoticed.extend((claim == Claim::Unnoticed).then(|| file.wanted()));
                plan.was_reported |= claim < Claim::Unnoticed;
                plan.files.push(file);
            }
        }
        if plan.files.iter().all(|file| file.quiet) {
            plan.files.clear();
        }
        plan
    }

    pub fn carry_out(self, session: &mut Session, facts: &Facts) -> Undone {
        let added = self.unnoticed.into_iter().map(|wanted| (Author::Allowed, wanted)).collect();
        hold(&session.id, &session.changes.view, &[], [].iter(), added, facts);
        restore(session, self.files, self.passed_over, true, facts)
    }
}

/// The files that differ from the session's latest snapshot. The look is not saved.
fn unnoticed(session: &Session, facts: &Facts) -> Vec<ChangedFile> {
    let since = session.changes.view.snapshot.clone();
    if since.is_empty() {
        return basic::kept(&session.watch);
    }
    let look = Look { session: session.id.clone(), since, scope: scope(session.rules()) };
    let Answer::Given(seen) = facts.query(&look) else { return Vec::new() };
    // The difference from a version that `restore` has just replaced is no reason to go back to that.
    let restored: BTreeSet<&str> = session.changes.restored.iter().map(|it| &*it.path).collect();
    let changes = seen.changes.iter().filter(|it| !it.brought_in && !restored.contains(&*it.path));
    changes.map(|change| stored(change, Harm::of(change), change.is_folder())).collect()
}

fn restore(
    session: &mut Session,
    files: Vec<ChangedFile>,
    also_displaced: Vec<Wanted>,
    beside: bool,
    facts: &Facts,
) -> Undone {
    let (files, uncopied): (Vec<_>, Vec<_>) = files.into_iter().partition(ChangedFile::has_copy);
    let failures = uncopied
        .iter()
        .filter(|it| !it.quiet)
        .map(|file| (file.name().to_owned(), Failure::NoCopy));
    let mut undone = Undone { failures: failures.collect(), ..Undone::default() };
    if files.is_empty() || !facts.complete() {
        return undone;
    }
    let (owner, wanted) =
        (owner(&session.id, &session.changes.view), files.iter().map(ChangedFile::wanted));
    let request = Restore { owner, files: wanted.collect(), beside, also_displaced };
    let restored = match facts.query(&request) {
        Answer::Given(restored) => restored,
        Answer::Failed(cause) => {
            let failures = files.iter().map(|file| (file.path.clone(), cause.clone())).collect();
            Restored { failures, ..Restored::default() }
        }
        Answer::Unavailable => basic::restore(&request, facts),
        Answer::Awaited => return undone,
    };
    let failed: BTreeMap<String, String> = restored.failures.into_iter().collect();
    let mut back = BTreeSet::new();
    for file in &files {
        if let Some(cause) = failed.get(&file.path) {
            undone.failures.push((file.name().to_owned(), Failure::Cause(cause.clone())));
        } else {
            back.insert(&*file.path);
            undone.files.extend((!file.quiet).then(|| file.name().to_owned()));
        }
    }
    undone.beside = restored.beside.iter().map(|aside| aside.path.clone()).collect();
    undone.folder = restored.folder;
    amend(session, facts, |changes| {
        // After `restore --all`, an earlier change of unknown origin can still be restored by its path.
        changes.retain(|author, file| {
            !back.contains(&*file.path) || !beside && author != Author::Agent
        });
        changes.restored.retain(|wanted| !back.contains(&*wanted.path));
        changes.restored.extend(request.files.into_iter().filter(|it| back.contains(&*it.path)));
        changes.restored.extend(restored.beside);
    });
    undone
}

/// Takes the changes at these places, or all of them, as they are. Returns their names.
pub fn accept(session: &mut Session, places: &[Place], facts: &Facts) -> Vec<String> {
    settle(session, facts);
    let mut accepted = Vec::new();
    amend(session, facts, |changes| {
        if places.is_empty() {
            accepted.extend(
                changes.reports.iter_mut().flat_map(|report| std::mem::take(&mut report.git)),
            );
        }
        changes.retain(|author, file| {
            let is_meant =
                places.is_empty() || places.iter().any(|it| it.holds(&file.path, &file.aliases));
            let is_accepted = is_meant && author != Author::Allowed;
            accepted.extend((is_accepted && !file.quiet).then(|| file.name().to_owned()));
            !is_accepted
        });
    });
    accepted
}

/// How a call could undo the open breach on a file without losing anything else.
pub fn way_back(changes: &Changes, path: &str) -> Option<WayBack> {
    let file = changes.open().flat_map(Report::shown).find(|file| composed(&file.path) == path)?;
    match file.before {
        None => Some(WayBack::Remove),
        Some(_) => file.was_committed.then_some(WayBack::CheckOut),
    }
}
