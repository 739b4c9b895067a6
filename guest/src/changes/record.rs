//! Takes in the result of a look: closes the breaches that are mended, and stores and reports the
//! new ones.

use super::drafts::{Drafts, MOST_FILES, limit};
use super::judge::{Court, Exceptions, Ruling};
use super::known::{drop_those_put_back, update_known};
use super::undo::settle;
use super::versions::hold;
use super::{Blame, Sight, marks, take_over};
use crate::context::Context;
use crate::enforce::allowances::{Allowed, Sifted};
use crate::messages::{Alert, Note, Notice, Outbox, StopReason};
use crate::state::{
    Author, ChangedFile, Changes, Counted, DAY, Excuse, Report, Session, View, Watch,
};
use crate::wit::types::Call;
use intent_review_rules::Effects;
use intent_review_tree::{Change, Seen};
use std::collections::{BTreeMap, BTreeSet};

/// The host keeps a version that no open breach needs for a day longer than this.
const KEPT_FOR: u64 = 29 * DAY;

/// Notes that a call is about to run although it breaks these rules, or with the user's leave.
pub fn excuse(session: &mut Session, broken: &Sifted, call: &Call, effects: &Effects, cx: Context) {
    let files = (!broken.is_empty()).then(|| effects.changed_files(&cx.site()));
    let files = files.filter(|files| !files.is_empty() && !effects.changes_unnamed_files());
    for allowance in session.allowances.iter_mut().filter(|it| it.leave.covers_work_of(effects)) {
        allowance.calls.push(marks::name(call, cx));
        allowance.has_job |= call.runs_on(effects);
    }
    // An excuse covers all that the call does, which is more than a narrowed allowance does.
    let findings = broken.standing.iter().chain(&broken.lifted);
    session.changes.excuses.extend(findings.map(|finding| Excuse {
        call: marks::name(call, cx),
        rule: finding.rule.clone(),
        files: files.clone(),
    }));
}

/// `running` holds the marks as they are after the look. Returns whether the user was told of a change.
pub fn take_in(
    session: &mut Session,
    running: &[String],
    sight: Option<Sight>,
    cx: Context,
    out: &mut Outbox,
) -> bool {
    let mut has_told = false;
    match sight {
        None | Some(Sight { seen: Err(_), had_lapsed: true, .. }) => {}
        Some(Sight { seen: Err(cause), .. }) => out.tell(Notice::CannotWatch(cause)),
        Some(Sight { seen: Ok(seen), blame, job, .. }) => {
            has_told = take_in_seen(session, seen, blame, job, cx, out);
        }
    }
    session.changes.excuses.retain(|excuse| running.contains(&excuse.call));
    for allowance in &mut session.allowances {
        allowance.calls.retain(|call| running.contains(call));
    }
    has_told
}

fn take_in_seen(
    session: &mut Session,
    seen: Seen,
    blame: Blame,
    job: Option<u64>,
    cx: Context,
    out: &mut Outbox,
) -> bool {
    let Seen { snapshot, was_lost, mut changes, moves, listed, gaps, .. } = seen;
    gaps.into_iter().for_each(|gap| out.tell(Notice::Gap(gap)));
    if was_lost && !matches!(blame, Blame::Nobody) {
        out.tell(Notice::SnapshotLost);
    }
    let inherited = take_over(session);
    if !snapshot.is_empty() {
        session.watch = Watch::default();
    }
    let (allowed, site) = (Allowed::of(session, cx.now()), cx.site());
    let Session { changes: state, constraints, id, progress, satisfied, tallies, .. } = session;
    let earlier = state.reports.clone();
    state.view = View { snapshot, hidden: listed, restored: Vec::new() };
    state
        .reports
        .retain(|it| it.author == Author::Agent || cx.now().saturating_sub(it.at) < KEPT_FOR);
    drop_those_put_back(state, &mut changes);

    // A file with an open breach is compared with the version before that breach.
    let open: BTreeMap<String, ChangedFile> = state
        .open()
        .flat_map(|it| &it.files)
        .map(|file| (file.path.clone(), file.clone()))
        .collect();
    for change in changes.iter_mut().filter(|change| !change.brought_in) {
        if let Some(file) = open.get(&change.path) {
            (change.before, change.was_committed) = (file.before.clone(), file.was_committed);
        }
    }
    let excuses = state.excuses.clone();
    let exceptions =
        Exceptions { excuses: &excuses, allowed: &allowed, passed: progress.passed(satisfied) };
    let court = Court::new(constraints, exceptions, blame, job, &site);
    let rulings = court.files(&changes, &|path| open.contains_key(path), cx);
    if let Some(path) = rulings.unread.first() {
        out.tell(Notice::TextUnread(path.clone()));
    }
    let ruled: Vec<(&Change, Option<Ruling>)> = changes.iter().zip(rulings.each).collect();
    let edits = update_known(state, &ruled, constraints);

    let mut drafts = Drafts { blame, now: cx.now(), reports: Vec::new(), warnings: Vec::new() };
    drafts.add_files(&ruled, state, &open);
    for (constraint, recorded, warns) in moves.iter().filter_map(|moved| court.moved(moved, &site))
    {
        drafts.add_move(constraint, recorded, warns);
    }
    let Drafts { mut reports, warnings, .. } = drafts;
    let left_out = limit(&mut reports, state);
    let is_new = |report: &Report, file: &ChangedFile| {
        report.author != Author::Agent || !open.contains_key(&file.path)
    };
    let mut added: Vec<_> = reports
        .iter()
        .flat_map(|it| {
            it.files
                .iter()
                .filter(move |file| is_new(it, file))
                .map(move |file| (it.author, file.wanted()))
        })
        .collect();
    added.extend(inherited);
    added.extend(edits.into_iter().map(|edit| (Author::Allowed, edit)));
    let stored = state.reports.iter().chain(&reports);
    let lost = hold(id, &state.view, &earlier, stored, added, cx.facts);

    for (at, report) in reports.iter().enumerate() {
        if warnings.contains(&at) {
            tallies.count(&report.constraint, &report.text, Counted::Warned);
        } else if report.author == Author::Agent {
            tallies.count(&report.constraint, &report.text, Counted::Breach);
        }
    }
    let has_told = store_and_tell(state, reports, &warnings, &lost, out);
    let broken: Vec<String> = state.open().map(|report| report.constraint.clone()).collect();
    broken.iter().for_each(|id| session.guard(id));
    if left_out > 0 {
        out.tell(Notice::TooManyChanged { left_out, limit: MOST_FILES });
    }
    has_told
}

/// `warnings` are the positions of the reports whose rule only warns, and `lost` the paths of which
/// the host has no copy after all. Returns whether the user was told of a report.
fn store_and_tell(
    state: &mut Changes,
    mut reports: Vec<Report>,
    warnings: &[usize],
    lost: &BTreeSet<String>,
    out: &mut Outbox,
) -> bool {
    // A file that the agent has changed again moves to the new report, with its first version.
    let moved = reports.iter().filter(|it| it.author == Author::Agent).flat_map(|it| &it.files);
    let moved: BTreeSet<String> = moved.map(|file| file.path.clone()).collect();
    // Its folders go along, because the report that it leaves may have nothing else to say.
    let left = state.open().filter(|report| report.shown().all(|file| moved.contains(&file.path)));
    let folders =
        left.flat_map(|report| &report.files).filter(|it| it.quiet && !moved.contains(&it.path));
    let folders: Vec<ChangedFile> = folders.cloned().collect();
    if let Some(report) = reports.iter_mut().find(|report| report.author == Author::Agent) {
        report.files.extend(folders);
    }
    state.retain(|author, file| {
        !(matches!(author, Author::Agent | Author::Allowed) && moved.contains(&file.path))
    });
    let mut has_told = false;
    for (at, mut report) in reports.into_iter().enumerate() {
        report
            .files
            .iter_mut()
            .filter(|file| lost.contains(&file.path))
            .for_each(ChangedFile::lose_copy);
        if warnings.contains(&at) {
            out.note(Note::Changed(report.clone()));
        } else if report.author != Author::Allowed {
            has_told = true;
            out.alert.get_or_insert_with(|| Alert::Changed(report.clone()));
            out.tell(Notice::Changed(report.clone()));
            out.note(Note::Changed(report.clone()));
        }
        if report.author != Author::Allowed || report.is_restorable() {
            state.reports.push(report);
        }
    }
    has_told
}

/// Whether an open breach keeps the agent from stopping. Each does so once in a turn, and only while
/// its constraint is in force.
pub fn blocks_stop(session: &mut Session, cx: Context, out: &mut Outbox) -> Option<StopReason> {
    settle(session, cx.facts);
    let Session { changes, constraints, .. } = session;
    let is_due = |report: &&mut Report| {
        report.author == Author::Agent
            && !report.has_blocked
            && constraints.iter().any(|constraint| constraint.id == report.constraint)
    };
    let mut due = Vec::new();
    for report in changes.reports.iter_mut().filter(is_due) {
        report.has_blocked = true;
        due.push(report.clone());
    }
    if due.is_empty() {
        return None;
    }
    out.tell(Notice::StillOpen(due.clone()));
    Some(StopReason::Breaches(due))
}
