//! Follows the files that have been reported through their further changes.

use super::judge::Ruling;
use crate::state::{Author, ChangedFile, Changes, Constraint, Report, keep_last};
use intent_review_tree::{Change, Version, Wanted};
use std::collections::{BTreeMap, BTreeSet};

const REMEMBERED: usize = 500;

/// Closes what the changes have put back as it was, and leaves those changes out.
pub fn drop_those_put_back(state: &mut Changes, changes: &mut Vec<Change>) {
    let now: BTreeMap<&str, Option<&Version>> =
        changes.iter().map(|change| (change.path.as_str(), change.after.as_ref())).collect();
    let is_back = |path: &str, version: &Option<Version>| {
        now.get(path).is_some_and(|after| Version::same(*after, version.as_ref()))
    };
    let told = state.told().flat_map(|report| &report.files);
    let back = told.filter(|file| is_back(&file.path, &file.before));
    let back: BTreeSet<String> = back.map(|file| file.path.clone()).collect();
    let open: BTreeSet<&str> =
        state.open().flat_map(Report::shown).map(|file| &*file.path).collect();
    let gone =
        changes.iter().filter(|change| back.contains(&change.path) && open.contains(&*change.path));
    let gone: Vec<_> = gone.map(|change| (change.path.clone(), contents(&change.before))).collect();
    state.retain(|author, file| {
        !(is_back(&file.path, &file.before) || author == Author::Agent && back.contains(&file.path))
    });
    changes.retain(|change| !back.contains(&change.path));
    state.vanished.extend(gone);
    keep_last(&mut state.vanished, REMEMBERED);
    for change in changes.iter_mut().filter(|change| change.brought_in) {
        let after = contents(&change.after);
        change.brought_in =
            !state.vanished.iter().any(|(path, id)| *path == change.path && *id == after);
    }
}

fn contents(version: &Option<Version>) -> String {
    version.as_ref().map(|version| version.id.clone()).unwrap_or_default()
}

/// Brings the stored files up to date with further changes to them. Returns the versions that the
/// user has made of files with an open breach.
pub fn update_known(
    state: &mut Changes,
    ruled: &[(&Change, Option<Ruling>)],
    constraints: &[Constraint],
) -> Vec<Wanted> {
    let ruled: BTreeMap<&str, _> =
        ruled.iter().map(|(change, ruling)| (&*change.path, (change, ruling))).collect();
    let (mut overtaken, mut edits) = (Vec::new(), Vec::new());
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
                    let is_about_text = file.harm.is_about_text();
                    if is_the_users {
                        (file.superseded, file.users) = (true, change.after.clone());
                        let version = change.after.clone();
                        edits.extend(
                            version.is_some().then(|| Wanted { path: file.path.clone(), version }),
                        );
                    }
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
    edits
}
