//! Makes do with the questions of the first release, for a host that takes no snapshots.
//!
//! Such a host can fingerprint, copy and put back one file at a time. That is enough to watch the
//! files that rules name, and to answer as a snapshot would. The session's `watch` then takes the
//! snapshot's place. It is also where the first release noted its copies.

mod copies;
mod survey;

use crate::context::Context;
use crate::facts::Facts;
use crate::state::{Author, ChangedFile, DAY, Report, Session, Watch, WatchedFile};
use crate::wit::types::{Fact, KeptCopy, Need};
use copies::{NoCopy, fingerprints};
use intent_review_rules::{Harm, PathSet, Rule};
use intent_review_tree::{
    Change, Check, Gap, GapCause, Look, Restore, Restored, Seen, Standing, Version, Wanted,
};
use survey::{MAX_FILES, Survey};

/// Returns `None` if the host cannot even do this.
pub(super) fn look(look: &Look, revision: u32, watch: &mut Watch, cx: Context) -> Option<Seen> {
    let facts = cx.facts;
    let sets: Vec<PathSet> =
        look.scope.named.iter().map(|set| PathSet::new(set).cased(facts.casing())).collect();
    let known = fingerprints(facts, watch.folders.iter().map(|(path, _)| path))
        .filter(|_| !sets.is_empty())?;
    // The copies are kept anew once a day, so that the host does not let them expire.
    let renews = cx.now().abs_diff(watch.surveyed) > DAY;
    let same_rules = watch.revision == revision && !renews;
    let found = match same_rules && watch.folders.iter().map(|(_, print)| print).eq(known) {
        true => Survey::as_known(watch),
        false => Survey::new(&sets, watch, facts),
    };
    let prints = facts
        .complete()
        .then(|| fingerprints(facts, found.files.iter().chain(&found.folders)))??;
    let (of_files, of_folders) = prints.split_at(found.files.len());

    let mut seen = Seen { snapshot: look.since.clone(), ..Seen::default() };
    if found.incomplete && !same_rules {
        let cause = GapCause::TooMany { files: MAX_FILES };
        seen.gaps.push(Gap { cause, example: String::new(), count: 0 });
    }
    let mut files = Vec::new();
    for (path, &fingerprint) in found.files.iter().zip(of_files) {
        let known = watch.files.iter().find(|file| file.path == *path);
        let mut file = known
            .cloned()
            .unwrap_or_else(|| WatchedFile { path: path.clone(), ..WatchedFile::default() });
        if file.fingerprint != fingerprint || renews && !file.changed {
            let before = as_restored(&file, &look.restored);
            let copy = (fingerprint != 0).then(|| copies::keep(facts, path, fingerprint));
            if let Some(Err(NoCopy::Failed(cause))) = &copy {
                let cause = GapCause::CopyFailed(cause.clone());
                seen.gaps.push(Gap { cause, example: path.clone(), count: 1 });
            }
            let kept = copy.and_then(Result::ok);
            // A breach that the first release found keeps its copy until it is taken over.
            (file.fingerprint, file.kept) =
                (fingerprint, if file.changed { file.kept } else { kept });
            let after = version(&file);
            // A file that turns up under a new rule was there before.
            if (known.is_some() || same_rules) && !Version::same(before.as_ref(), after.as_ref()) {
                let (path, at) = (path.clone(), cx.now());
                seen.changes.push(Change {
                    path,
                    before,
                    after,
                    at,
                    ignored: true,
                    ..Change::default()
                });
            }
        }
        files.push(file);
    }
    files.extend(
        watch
            .files
            .iter()
            .filter(|file| file.changed && !found.files.contains(&file.path))
            .cloned(),
    );
    watch.folders = found.folders.into_iter().zip(of_folders.iter().copied()).collect();
    (watch.files, watch.revision) = (files, revision);
    if renews {
        watch.surveyed = cx.now();
    }
    facts.complete().then_some(seen)
}

fn version(file: &WatchedFile) -> Option<Version> {
    let uncopied =
        || Version { id: file.fingerprint.to_string(), uncopied: true, ..Version::default() };
    (file.fingerprint != 0).then(|| file.kept.as_deref().map_or_else(uncopied, copy))
}

fn copy(digest: &str) -> Version {
    Version { id: digest.to_owned(), ..Version::default() }
}

fn with_copy(path: &str, digest: &str) -> ChangedFile {
    ChangedFile {
        path: path.to_owned(),
        before: Some(copy(digest)),
        harm: Harm::Changed,
        ..ChangedFile::default()
    }
}

/// The files of which there is a copy, whether or not they have changed since.
pub(super) fn kept(watch: &Watch, restored: &[Wanted]) -> Vec<ChangedFile> {
    let copy_of =
        |file: &WatchedFile| Some(with_copy(&file.path, &as_restored(file, restored)?.id));
    watch.files.iter().filter(|file| file.kept.is_some()).filter_map(copy_of).collect()
}

/// The version of a file that was last seen, or restored.
fn as_restored(file: &WatchedFile, restored: &[Wanted]) -> Option<Version> {
    let own = restored.iter().find(|wanted| wanted.path == file.path && wanted.version.is_some());
    own.map_or_else(|| version(file), |wanted| wanted.version.clone())
}

/// Turns the changes that the first release has noted into reports. Returns the versions to hold.
pub fn take_over(session: &mut Session) -> Vec<(Author, Wanted)> {
    let (mut breached, mut superseded) = (Vec::new(), Vec::new());
    for file in &mut session.watch.files {
        superseded.extend(file.earlier.take().map(|digest| with_copy(&file.path, &digest)));
        if std::mem::take(&mut file.changed) {
            breached.extend(file.kept.take().map(|digest| with_copy(&file.path, &digest)));
        }
    }
    let mut held = Vec::new();
    for (author, files) in [(Author::Allowed, superseded), (Author::Agent, breached)] {
        let Some(first) = files.first() else { continue };
        let names_it = |rule: &Rule| rule.protected().is_some_and(|set| set.matches(&first.path));
        let constraint = session.constraints.iter().find(|one| one.rules.iter().any(names_it));
        let (constraint, text) =
            constraint.map(|one| (one.id.clone(), one.text.clone())).unwrap_or_default();
        let wanted = files.iter().map(ChangedFile::wanted).filter(Wanted::is_from_first_release);
        held.extend(wanted.map(|wanted| (author, wanted)));
        let report =
            Report { author, constraint, text, at: session.active, files, ..Report::default() };
        session.changes.reports.push(report);
    }
    held
}

pub(super) fn check(check: &Check, facts: &Facts) -> Vec<Standing> {
    let prints = fingerprints(facts, check.files.iter().map(|file| &file.path)).unwrap_or_default();
    let standing = |(wanted, &print): (&Wanted, &u64)| match &wanted.version {
        None if print == 0 => Standing::AsWanted,
        None => Standing::Restorable,
        Some(version) if version.uncopied => Standing::Unrestorable,
        Some(version)
            if print != 0
                && copies::keep(facts, &wanted.path, print).is_ok_and(|id| id == version.id) =>
        {
            Standing::AsWanted
        }
        Some(_) => Standing::Restorable,
    };
    check.files.iter().zip(prints).map(standing).collect()
}

pub(super) fn restore(request: &Restore, facts: &Facts) -> Restored {
    let mut restored = Restored::default();
    for Wanted { path, version } in &request.files {
        let put_back = |version: &Version| {
            let copy = KeptCopy { path: facts.absolute(path), digest: version.id.clone() };
            // The key leaves out the digest: once the file is back, this must not happen a second time.
            facts.ask(format!("put-back {path}"), || Need::PutBack(copy))
        };
        match version.as_ref().and_then(put_back) {
            Some(Fact::Text(aside)) if aside.is_empty() => {}
            Some(Fact::Text(aside)) => {
                let path = facts.relative(aside).unwrap_or(aside).to_owned();
                restored.beside.push(Wanted { path, version: None });
            }
            Some(Fact::Failed(cause)) => restored.failures.push((path.clone(), cause.clone())),
            _ => restored.failures.push((path.clone(), crate::messages::HOST_CANNOT.to_owned())),
        }
    }
    restored
}
