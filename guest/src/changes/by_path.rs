//! Works out which version `restore PATH` means, since several of one file may be stored.

use super::drafts::stored;
use super::undo::{Undone, restore};
use super::versions::{hold, standings};
use super::{basic, scope, take_over};
use crate::facts::Facts;
use crate::state::{Author, ChangedFile, Session, View};
use intent_review_rules::{Casing, Harm, PathSet, composed};
use intent_review_tree::{Look, Standing, Wanted};
use std::collections::BTreeSet;

/// The file or folder that the user has named, by its paths from the project's root.
pub struct Place {
    names: Vec<String>,
    casing: Casing,
}

impl Place {
    /// `path` is absolute. The place has both that spelling and the one with symlinks resolved.
    pub fn at(path: &str, facts: &Facts) -> Self {
        let real = intent_review_rules::Disk::locate(facts, path).map(|place| place.real);
        let (root, casing) = (&facts.situation.project_root, facts.casing());
        let name = |path: &str| {
            let inside = casing.within(root, path);
            composed(inside.unwrap_or(path).trim_end_matches('/')).into_owned()
        };
        Self {
            names: [Some(path), real.as_deref()].into_iter().flatten().map(name).collect(),
            casing,
        }
    }

    pub fn name(&self) -> &str {
        self.names.first().map_or("", |name| if name.is_empty() { "." } else { name })
    }

    pub fn holds(&self, path: &str, aliases: &[String]) -> bool {
        let mut names = aliases.iter().map(String::as_str).chain([path]);
        names.any(|name| self.names.iter().any(|place| self.casing.within(place, name).is_some()))
    }

    /// Whether a rule of the session has copies kept of this place.
    pub fn is_watched_by(&self, session: &Session) -> bool {
        let scope = scope(session.rules());
        let names = |set: &Vec<String>| {
            let set = PathSet::new(set).cased(self.casing);
            self.names.iter().any(|place| set.matches(&format!("{place}/")) || set.spells(place))
        };
        scope.all && self.names.iter().any(|place| !place.starts_with('/'))
            || scope.named.iter().any(names)
    }

    fn lies_below(&self, folder: &str) -> bool {
        self.names.iter().any(|place| self.casing.within(folder, place).is_some())
    }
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
    let View { snapshot, restored, .. } = session.changes.view.clone();
    if snapshot.is_empty() {
        return basic::kept(&session.watch, &restored);
    }
    let look = Look {
        session: session.id.clone(),
        since: snapshot,
        scope: scope(session.rules()),
        restored,
    };
    let changes = facts.query(&look).given().unwrap_or_default().changes;
    let own = changes.iter().filter(|change| !change.brought_in);
    own.map(|change| stored(change, Harm::of(change), change.is_folder())).collect()
}
