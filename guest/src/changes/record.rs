//! Takes in the result of a look: closes the breaches that are mended, and stores and reports the
//! new ones.

use super::judge::{Court, Ruling};
use super::undo::{hold, settle};
use super::{Blame, Sight, marks, take_over};
use crate::context::Context;
use crate::messages::{Alert, Finding, Note, Notice, Outbox, StopReason};
use crate::state::{
    Author, ChangedFile, Changes, Constraint, DAY, Excuse, Report, Session, View, Watch,
};
use crate::text::excerpt;
use crate::wit::types::Call;
use intent_review_rules::{Effects, Harm};
use intent_review_tree::{Change, Seen, Version};
use std::collections::{BTreeMap, BTreeSet};

/// The host keeps a version that no open breach needs for a day longer than this.
const KEPT_FOR: u64 = 29 * DAY;
/// Past this many files in one session, the user is told how many more there were.
const MOST_FILES: usize = 25_000;

/// Notes that a call is about to run although it breaks these rules.
pub fn excuse(
    session: &mut Session,
    findings: &[Finding],
    call: &Call,
    effects: &Effects,
    cx: Context,
) {
    let files = (!findings.is_empty()).then(|| effects.changed_files(&cx.site()));
    let files = files.filter(|files| !files.is_empty() && !effects.changes_unnamed_files());
    session.changes.excuses.extend(findings.iter().map(|finding| Excuse {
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
        None => {}
        Some(Sight { seen: Err(cause), .. }) => out.tell(Notice::CannotWatch(cause)),
        Some(Sight { seen: Ok(seen), blame, job }) => {
            has_told = take_in_seen(session, seen, blame, job, cx, out);
        }
    }
    session.changes.excuses.retain(|excuse| running.contains(&excuse.call));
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
    let Seen { snapshot, was_lost, mut changes, moves, listed, gaps } = seen;
    gaps.into_iter().for_each(|gap| out.tell(Notice::Gap(gap)));
    if was_lost && !matches!(blame, Blame::Nobody) {
        out.tell(Notice::SnapshotLost);
    }
    let inherited = take_over(session);
    if !snapshot.is_empty() {
        session.watch = Watch::default();
    }
    let Session { changes: state, constraints, id, .. } = session;
    let earlier = state.reports.clone();
    state.view = View { snapshot, hidden: listed };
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
    let court = Court::new(constraints, &excuses, blame, job);
    let rulings = court.files(&changes, &|path| open.contains_key(path), cx);
    if let Some(path) = rulings.unread.first() {
        out.tell(Notice::TextUnread(path.clone()));
    }
    let ruled: Vec<(&Change, Option<Ruling>)> = changes.iter().zip(rulings.each).collect();
    update_known(state, &ruled, constraints);

    let mut drafts = Drafts { blame, now: cx.now(), reports: Vec::new(), warnings: Vec::new() };
    drafts.add_files(&ruled, state, &open);
    for (constraint, command, warns) in moves.iter().filter_map(|moved| court.moved(moved)) {
        let git = &mut drafts
            .report(if warns { Author::Allowed } else { Author::Agent }, constraint, warns)
            .git;
        if !git.contains(&command) {
            git.push(command);
        }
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
    let stored = state.reports.iter().chain(&reports);
    let lost = hold(id, &state.view, &earlier, stored, added, cx.facts);

    // A file that the agent has changed again moves to the new report, with its first version.
    let moved = reports.iter().filter(|it| it.author == Author::Agent).flat_map(|it| &it.files);
    let moved: BTreeSet<String> = moved.map(|file| file.path.clone()).collect();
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
    if left_out > 0 {
        out.tell(Notice::TooManyChanged { left_out, limit: MOST_FILES });
    }
    has_told
}

/// Closes what the changes have put back as it was, and leaves those changes out.
fn drop_those_put_back(state: &mut Changes, changes: &mut Vec<Change>) {
    let now: BTreeMap<&str, Option<&Version>> =
        changes.iter().map(|change| (change.path.as_str(), change.after.as_ref())).collect();
    let is_back = |path: &str, version: &Option<Version>| {
        now.get(path).is_some_and(|after| Version::same(*after, version.as_ref()))
    };
    let restored = std::mem::take(&mut state.restored).into_iter();
    let mut back: BTreeSet<String> =
        restored.filter(|it| is_back(&it.path, &it.version)).map(|it| it.path).collect();
    let told = state.told().flat_map(|report| &report.files);
    back.extend(
        told.filter(|file| is_back(&file.path, &file.before)).map(|file| file.path.clone()),
    );
    state.retain(|author, file| {
        !(is_back(&file.path, &file.before) || author == Author::Agent && back.contains(&file.path))
    });
    changes.retain(|change| !back.contains(&change.path));
}

/// Brings the stored files up to date with further changes to them.
fn update_known(
    state: &mut Changes,
    ruled: &[(&Change, Option<Ruling>)],
    constraints: &[Constraint],
) {
    let ruled: BTreeMap<&str, _> =
        ruled.iter().map(|(change, ruling)| (&*change.path, (change, ruling))).collect();
    let mut overtaken = Vec::new();
    for report in &mut state.reports {
        let is_in_force = constraints.iter().any(|constraint| constraint.id == report.constraint);
        let mut merged = Vec::new();
        report.files.retain_mut(|file| {
            let Some((change, ruling)) = ruled.get(&*file.path) else { return true };
            let is_the_users = ruling.as_ref().is_none_or(|ruling| ruling.author.is_none());
            match report.author {
                // `restore --all` must not undo the merge, but the earlier version stays within reach.
                Author::Agent if change.brought_in => {
                    merged.push(ChangedFile { superseded: true, ..file.clone() })
                }
                Author::Agent => {
                    let is_about_text =
                        matches!(file.harm, Harm::AddsText(_) | Harm::AddsPackage(_));
                    if let Some(ruling) = ruling {
                        file.harm = ruling.harm.clone();
                    }
                    return ruling.is_some()
                        || !is_in_force
                        || !is_about_text
                        || change.after.is_none() && file.before.is_some();
                }
                Author::Unknown | Author::OtherSession => {
                    file.superseded |= is_the_users;
                    return true;
                }
                Author::Allowed => {}
            }
            false
        });
        if !merged.is_empty() {
            overtaken.push(Report {
                author: Author::Unknown,
                files: merged,
                git: Vec::new(),
                ..report.clone()
            });
        }
    }
    state.reports.extend(overtaken);
    state.retain(|_, _| true);
}

/// The reports of one look, while they are being put together.
struct Drafts<'a> {
    blame: Blame<'a>,
    now: u64,
    reports: Vec<Report>,
    /// The positions of the reports whose rule only warns.
    warnings: Vec<usize>,
}

impl Drafts<'_> {
    fn report(&mut self, author: Author, constraint: &Constraint, warns: bool) -> &mut Report {
        let is_it = |report: &Report| report.author == author && report.constraint == constraint.id;
        let at = self.reports.iter().position(is_it).unwrap_or_else(|| {
            let call = match self.blame {
                Blame::Call(call, _) if author != Author::OtherSession => Some(call.summary()),
                _ => None,
            };
            let (constraint, text) = (constraint.id.clone(), excerpt(&constraint.text, 200));
            self.reports.push(Report {
                author,
                constraint,
                text,
                call,
                at: self.now,
                ..Report::default()
            });
            self.reports.len() - 1
        });
        self.warnings.extend(warns.then_some(at));
        &mut self.reports[at]
    }

    fn add_files(
        &mut self,
        ruled: &[(&Change, Option<Ruling>)],
        state: &Changes,
        open: &BTreeMap<String, ChangedFile>,
    ) {
        let unowned = state.told().filter(|report| report.author != Author::Agent);
        let told: BTreeSet<&str> = unowned
            .flat_map(|it| &it.files)
            .filter(|file| !file.superseded)
            .map(|file| &*file.path)
            .collect();
        let above_changes: BTreeSet<&str> =
            ruled.iter().flat_map(|(change, _)| folders_above(&change.path)).collect();
        let mut folders = Vec::new();
        for (change, ruling) in ruled {
            let Some((ruling, author)) = ruling.as_ref().and_then(|it| Some((it, it.author?)))
            else {
                continue;
            };
            let is_known = match open.get(&change.path) {
                Some(file) => {
                    author != Author::Agent
                        || ruling.harm == file.harm
                            && matches!(file.harm, Harm::AddsText(_) | Harm::AddsPackage(_))
                }
                None => author != Author::Agent && told.contains(&*change.path),
            };
            // Tests and builds make folders, so a folder counts by itself only if it was protected and is gone.
            let counts = !change.is_folder()
                || ruling.protects
                    && change.before.is_some()
                    && !above_changes.contains(&*change.path);
            if !counts {
                folders.push((*change, author));
            } else if !is_known {
                let file = stored(change, ruling.harm.clone(), false);
                self.report(author, ruling.constraint, ruling.warns).files.push(file);
            }
        }
        // A file cannot be put back as it was without the folders that hold it.
        let by_path: BTreeMap<&str, &Change> =
            ruled.iter().map(|(change, _)| (&*change.path, *change)).collect();
        for report in &mut self.reports {
            let own: BTreeSet<&str> = report.files.iter().map(|file| &*file.path).collect();
            let above = own
                .iter()
                .flat_map(|path| folders_above(path))
                .filter_map(|path| by_path.get(path).copied());
            let others = folders
                .extract_if(.., |(_, author)| *author == report.author)
                .map(|(change, _)| change);
            let quiet: BTreeMap<&str, &Change> = above
                .chain(others)
                .filter(|it| !own.contains(&*it.path))
                .map(|it| (&*it.path, it))
                .collect();
            let quiet: Vec<_> =
                quiet.into_values().map(|change| stored(change, Harm::of(change), true)).collect();
            report.files.extend(quiet);
        }
    }
}

pub(super) fn stored(change: &Change, harm: Harm, quiet: bool) -> ChangedFile {
    let Change { path, aliases, before, was_committed, .. } = change.clone();
    ChangedFile { path, aliases, before, harm, quiet, was_committed, superseded: false }
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// Cuts the new reports down to the session's limit. Returns how many files that leaves out.
fn limit(reports: &mut [Report], state: &Changes) -> usize {
    let known: usize = state.reports.iter().map(|report| report.files.len()).sum();
    let (mut room, mut left_out) = (MOST_FILES.saturating_sub(known).max(1), 0);
    for report in reports {
        // A file that was there before is worth more than one that is new.
        report.files.sort_by_key(|file| (file.quiet, file.before.is_none()));
        left_out += report.files.len().saturating_sub(room.max(1));
        report.files.truncate(room.max(1));
        room = room.saturating_sub(report.files.len());
    }
    left_out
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
