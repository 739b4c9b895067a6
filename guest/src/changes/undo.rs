//! Restores the files of a breach, or accepts them as they are.

use super::by_path::Place;
use super::versions::{amend, hold, owner, standings};
use super::{basic, take_over};
use crate::facts::{Answer, Facts};
use crate::state::{Author, ChangedFile, Changes, Counted, Report, Session};
use crate::wit::types::Call;
use intent_review_rules::{Leave, Site, WayBack, analyse, composed};
use intent_review_tree::{Restore, Restored, Standing, Wanted};
use std::collections::{BTreeMap, BTreeSet};

/// What a restore has done.
#[derive(Clone, Default)]
pub struct Undone {
    /// The names of the files that are back as they were.
    pub files: Vec<String>,
    /// Those of them that had been created, and are now gone.
    pub removed: BTreeSet<String>,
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
    UserHasEdited,
    Cause(String),
}

/// Closes what is as it was, and notes the copies that are gone. No snapshot is needed for that.
pub fn settle(session: &mut Session, facts: &Facts) {
    let inherited = take_over(session);
    hold(&session.id, &session.changes.view, &[], [].iter(), inherited, facts);
    let earlier = session.changes.reports.clone();
    bring_up_to_date(session, facts);
    let Changes { view, reports, .. } = &session.changes;
    hold(&session.id, view, &earlier, reports.iter(), Vec::new(), facts);
}

/// Like [`settle`], for a session that will not be saved. The host changes nothing.
pub fn bring_up_to_date(session: &mut Session, facts: &Facts) {
    take_over(session);
    let files = session.changes.told().flat_map(|report| &report.files).map(ChangedFile::wanted);
    let mut standings = standings(session, files.collect(), facts).into_iter();
    let mut back = Vec::new();
    session.changes.retain(|author, file| {
        match (author != Author::Allowed).then(|| standings.next()).flatten() {
            Some(Standing::AsWanted) => {
                back.push(file.wanted());
                return false;
            }
            Some(Standing::Unrestorable) => file.lose_copy(),
            Some(Standing::Restorable) => file.before.iter_mut().for_each(|it| it.uncopied = false),
            None => {}
        }
        true
    });
    session.changes.view.restored.extend(back);
}

/// Who asks for a restore.
#[derive(Clone, Copy, PartialEq)]
pub enum Asker {
    User,
    Agent,
}

/// Puts back the files of every open breach. The agent may not undo what the user has edited since.
pub fn restore_all(session: &mut Session, asker: Asker, facts: &Facts) -> Undone {
    // The host's answers last through the rounds of one decision. So this sees the files as they were
    // before the restore, in the last round too.
    settle(session, facts);
    let files = session.changes.open().flat_map(|report| report.files.clone());
    let (spared, files): (Vec<_>, Vec<_>) =
        files.partition(|it| asker == Asker::Agent && it.superseded && !it.quiet);
    let git = session.changes.open().flat_map(|report| report.git.clone()).collect();
    let mut undone = Undone { git, ..restore(session, files, Vec::new(), false, facts) };
    undone
        .failures
        .extend(spared.iter().map(|file| (file.name().to_owned(), Failure::UserHasEdited)));
    undone
}

pub(super) fn restore(
    session: &mut Session,
    files: Vec<ChangedFile>,
    mut also_displaced: Vec<Wanted>,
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
    let edited = files.iter().filter(|file| file.users.is_some());
    also_displaced
        .extend(edited.map(|file| Wanted { path: file.path.clone(), version: file.users.clone() }));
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
            undone.removed.extend(file.before.is_none().then(|| file.name().to_owned()));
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
        changes.view.restored.retain(|wanted| !back.contains(&*wanted.path));
        changes
            .view
            .restored
            .extend(request.files.into_iter().filter(|it| back.contains(&*it.path)));
        changes.view.restored.extend(restored.beside);
    });
    undone
}

/// Takes the changes at these places, or all of them, as they are. Returns their names.
pub fn accept(session: &mut Session, places: &[Place], facts: &Facts) -> Vec<String> {
    settle(session, facts);
    let is_meant = |file: &ChangedFile| {
        places.is_empty() || places.iter().any(|it| it.holds(&file.path, &file.aliases))
    };
    for report in session.changes.open().filter(|it| places.is_empty() || it.shown().any(is_meant))
    {
        session.tallies.count(&report.constraint, &report.text, Counted::Accepted);
    }
    let mut accepted = Vec::new();
    amend(session, facts, |changes| {
        changes.vanished.clear();
        if places.is_empty() {
            accepted.extend(
                changes.reports.iter_mut().flat_map(|report| std::mem::take(&mut report.git)),
            );
        }
        changes.retain(|author, file| {
            let is_accepted = is_meant(file) && author != Author::Allowed;
            accepted.extend((is_accepted && !file.quiet).then(|| file.name().to_owned()));
            !is_accepted
        });
    });
    accepted
}

/// Closes the open breaches of a constraint that `leave` covers, and returns the names of their
/// files and git commands. The earlier versions can still be restored by their paths.
pub fn allow(
    session: &mut Session,
    constraint: &str,
    leave: &Leave,
    site: &Site,
    facts: &Facts,
) -> Vec<String> {
    let is_its =
        |report: &Report| report.author == Author::Agent && report.constraint == constraint;
    if !facts.complete() || !session.changes.reports.iter().any(is_its) {
        return Vec::new();
    }
    let (places, mut names, mut allowed) = (leave.paths.places(site), Vec::new(), Vec::new());
    amend(session, facts, |changes| {
        for report in changes.reports.iter_mut().filter(|report| is_its(report)) {
            let call =
                Call::imagined("Bash", site.root, report.call.as_deref().unwrap_or_default());
            let covers_call =
                leave.covers_work_of(&analyse(&call.for_rules(), site).unwrap_or_default());
            names.extend(report.git.extract_if(.., |line| covers_call || leave.covers_line(line)));
            let is_covered = |file: &mut ChangedFile| covers_call || places.matches(file.name());
            let files: Vec<_> = report.files.extract_if(.., is_covered).collect();
            names.extend(files.iter().filter(|it| !it.quiet).map(|it| it.name().to_owned()));
            allowed.push(Report {
                author: Author::Allowed,
                files,
                git: Vec::new(),
                ..report.clone()
            });
        }
        changes.reports.append(&mut allowed);
        changes.retain(|_, _| true);
    });
    names
}

/// How a call could undo the open breach on a file without losing anything else.
pub fn way_back(changes: &Changes, path: &str) -> Option<WayBack> {
    let file = changes.open().flat_map(Report::shown).find(|file| composed(&file.path) == path)?;
    match file.before {
        _ if file.superseded => None,
        None => Some(WayBack::Remove),
        Some(_) => file.was_committed.then_some(WayBack::CheckOut),
    }
}
