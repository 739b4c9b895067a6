//! Sorts the rulings of one look into reports, one for each constraint and author.

use super::Blame;
use super::judge::Ruling;
use crate::state::{Author, ChangedFile, Changes, Constraint, Report};
use crate::text::excerpt;
use crate::wit::types::Call;
use intent_review_rules::{Harm, Recorded};
use intent_review_tree::Change;
use intent_review_words::Language;
use std::collections::{BTreeMap, BTreeSet};

/// Past this many files in one session, the user is told how many more there were.
pub const MOST_FILES: usize = 25_000;

/// The reports of one look, while they are being put together.
pub struct Drafts<'a> {
    pub blame: Blame<'a>,
    pub now: u64,
    pub reports: Vec<Report>,
    /// The positions of the reports whose rule only warns.
    pub warnings: Vec<usize>,
}

impl Drafts<'_> {
    pub fn report(&mut self, author: Author, constraint: &Constraint, warns: bool) -> &mut Report {
        let is_it = |report: &Report| report.author == author && report.constraint == constraint.id;
        let at = self.reports.iter().position(is_it).unwrap_or_else(|| {
            let call = match self.blame {
                Blame::Call(call, _) if author != Author::OtherSession => call.map(Call::summary),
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

    pub fn add_move(&mut self, constraint: &Constraint, recorded: Recorded, warns: bool) {
        let author = if warns { Author::Allowed } else { Author::Agent };
        let (report, Recorded { command, deed }) =
            (self.report(author, constraint, warns), recorded);
        if let Some(deed) = deed {
            let fault =
                report.translations.keep(Language::all(), || excerpt(&deed.to_string(), 300));
            report.git_faults.insert(command.clone(), fault);
        }
        if !report.git.contains(&command) {
            report.git.push(command);
        }
    }

    pub fn add_files(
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
                    author != Author::Agent || ruling.harm == file.harm && file.harm.is_about_text()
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
                let mut file = stored(change, ruling.harm.clone(), false);
                if let Some(known) = open.get(&change.path) {
                    (file.superseded, file.users) = (known.superseded, known.users.clone());
                }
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

pub fn stored(change: &Change, harm: Harm, quiet: bool) -> ChangedFile {
    let Change { path, aliases, before, was_committed, .. } = change.clone();
    ChangedFile {
        path,
        aliases,
        before,
        harm,
        quiet,
        was_committed,
        superseded: false,
        users: None,
    }
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// Cuts the new reports down to the session's limit. Returns how many files that leaves out.
pub fn limit(reports: &mut [Report], state: &Changes) -> usize {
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
