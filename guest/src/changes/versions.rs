//! Asks the host to keep the versions that reports need, and whether the files are back at them.

use super::basic;
use crate::facts::{Answer, Facts};
use crate::state::{Author, ChangedFile, Changes, Report, Session, View};
use intent_review_tree::{Check, Hold, Owner, Standing, Wanted};
use std::collections::BTreeSet;

pub fn owner(session: &str, view: &View) -> Owner {
    Owner { session: session.to_owned(), snapshot: view.snapshot.clone() }
}

/// Has the host keep the versions that were `added`, and release those of `earlier` reports that are
/// no longer open. Returns the paths whose version it could not keep.
pub fn hold<'a>(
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
pub fn amend(session: &mut Session, facts: &Facts, change: impl FnOnce(&mut Changes)) {
    let earlier = session.changes.reports.clone();
    change(&mut session.changes);
    let Changes { view, reports, .. } = &session.changes;
    hold(&session.id, view, &earlier, reports.iter(), Vec::new(), facts);
}

pub fn standings(session: &Session, files: Vec<Wanted>, facts: &Facts) -> Vec<Standing> {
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
