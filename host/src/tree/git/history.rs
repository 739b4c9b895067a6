//! What happened in git between two snapshots, and which changes to files that explains.

use super::commit::Commits;
use super::log::{HEAD_LOG, Marks, REMOTE_LOGS, Step, source_of, steps};
use super::{Repositories, Repository};
use crate::roots::Checkout;
use crate::sys::fs::Stat;
use crate::tree::activity::Activity;
use crate::tree::snapshot::Snapshot;
use crate::tree::store::{hex, id_of};
use crate::tree::{Tree, from_text};
use gix_hash::ObjectId;
use intent_review_tree::{Change, Kind, Move, MoveKind, Scope, Version, name};
use std::path::Path;

pub(in crate::tree) struct History<'a> {
    since: u64,
    repositories: Vec<Period<'a>>,
    old: &'a [Marks],
    new: &'a [Marks],
}

/// One repository between the two snapshots.
struct Period<'a> {
    checkout: Checkout,
    old: &'a Marks,
    new: &'a Marks,
    steps: Vec<Step>,
}

impl<'a> History<'a> {
    pub fn between(tree: Tree, old: &'a Snapshot, new: &'a Snapshot) -> Self {
        let since = old.taken;
        let period = |new: &'a Marks| {
            let old = old.repositories.iter().find(|old| old.top == new.top && *old != new)?;
            let checkout = Checkout::at(&tree.locate(&new.top))?;
            let steps = steps(&checkout.own.join(HEAD_LOG), old.head, new.head, since);
            Some(Period { checkout, old, new, steps })
        };
        Self {
            since,
            repositories: new.repositories.iter().filter_map(period).collect(),
            old: &old.repositories,
            new: &new.repositories,
        }
    }

    /// The commits, changes of branch and pushes that the scope asks for.
    pub fn moves(
        &self,
        tree: Tree,
        scope: &Scope,
        activity: &Activity,
        repositories: &mut Repositories,
    ) -> Vec<Move> {
        let elsewhere =
            |log: &Path| activity.at(Stat::of(log).map_or(0, |it| it.changed), None, true);
        let (mut moves, mut commits) = (Vec::new(), Commits::new());
        for period in &self.repositories {
            let Period { checkout, old, new, steps: of_head } = period;
            let Some(repository) = repositories.at(tree, &new.top) else { continue };
            // The branch at each step is found by going back from the present one.
            let (mut branch, first) = (repository.branch(), moves.len());
            for step in of_head.iter().rev().filter(|_| scope.head) {
                let stays = step.branches().is_some_and(|(from, to)| from == to);
                if let Some(kind) = step.kind().filter(|_| !stays) {
                    let branch = step.branches().map_or(&*branch, |(_, to)| to).to_owned();
                    let other = step.merged().unwrap_or_default().to_owned();
                    let elsewhere = elsewhere(&checkout.own.join(HEAD_LOG));
                    let is_new_branch =
                        kind == MoveKind::Checkout && period.has_made(&repository, &branch);
                    let commit = matches!(kind, MoveKind::Commit | MoveKind::Amend)
                        .then(|| commits.made_by(tree, &repository, step))
                        .flatten();
                    let moved = Move { kind, branch, other, elsewhere, is_new_branch, commit };
                    moves.insert(first, moved);
                }
                if let Some((from, _)) = step.branches() {
                    from.clone_into(&mut branch);
                }
            }
            for (name, end) in &new.remotes {
                let log = checkout.repository.join(REMOTE_LOGS).join(from_text(name));
                let before = old.remotes.get(name).copied().unwrap_or_default();
                // `origin/HEAD` only repeats the log of the branch that it stands for.
                let Some((remote, branch)) = name.split_once('/').filter(|(_, it)| *it != "HEAD")
                else {
                    continue;
                };
                for step in steps(&log, before, *end, self.since).into_iter().filter(Step::is_push)
                {
                    let is_forced = repository.lacks(step.to, step.from);
                    moves.push(Move {
                        kind: if is_forced { MoveKind::ForcePush } else { MoveKind::Push },
                        branch: branch.to_owned(),
                        other: remote.to_owned(),
                        elsewhere: elsewhere(&log),
                        is_new_branch: false,
                        commit: None,
                    });
                }
            }
        }
        moves
    }

    /// Fills in what git knows about a changed file.
    pub fn explain(&self, tree: Tree, change: &mut Change, repositories: &mut Repositories) {
        let Some(repository) = repositories.holding(tree, &change.path) else { return };
        let place = tree.locate(&change.path);
        let indexed = repository.indexed(&place, Stat::of(&place).ok().as_ref());
        let staged = indexed.as_ref().map(|indexed| ObjectId::from(indexed.id));
        let at_head = repository.head().and_then(|head| repository.committed(head, &place));
        change.tracked = staged.is_some() || at_head.is_some();

        let own = |all: &'a [Marks]| {
            all.iter().find(|it| tree.locate(&it.top) == repository.checkout.top)
        };
        change.brought_in = match (own(self.old), own(self.new)) {
            (Some(old), Some(new)) => is_stash(&repository, &place, change, old, new, at_head),
            // A submodule has been checked out for the first time.
            _ => {
                repository.checkout.top.join(".git").is_file()
                    && change.before.is_none()
                    && change.tracked
            }
        };
        let period = self.repositories.iter().find(|it| it.checkout.top == repository.checkout.top);
        if let Some(period) = period.filter(|_| !change.brought_in) {
            let before = contents(change.before.as_ref());
            let mut brought = period.brought(&repository, &place, before);
            if period.old.operation != period.new.operation && brought != Brought::Overruled {
                if indexed.as_ref().is_some_and(|indexed| indexed.is_in_conflict) {
                    brought = Brought::Mixed;
                } else if period.new.operation != 0 && staged != at_head {
                    brought = Brought::Version(staged);
                } else if period.new.operation == 0 && contents(change.after.as_ref()) == at_head {
                    // The operation was given up.
                    brought = Brought::Version(at_head);
                }
            }
            match brought {
                Brought::Nothing | Brought::Overruled => {}
                Brought::Mixed => change.brought_in = true,
                Brought::Version(id) => {
                    // The index vouches for a file that git converts, as it does for CRLF or LFS.
                    let is_converted = staged == id && indexed.is_some_and(|it| it.is_clean);
                    change.brought_in = contents(change.after.as_ref()) == id || is_converted;
                    if !change.brought_in {
                        let mode = change.before.iter().chain(&change.after).find_map(|it| it.mode);
                        let version = |id: ObjectId| Version {
                            id: id.to_string(),
                            mode,
                            ..Version::default()
                        };
                        change.before = id.map(version);
                    }
                }
            }
        }
        let before = contents(change.before.as_ref());
        change.was_committed = before.is_some() && before == staged && before == at_head;
    }
}

/// Whether the change only put uncommitted work into a stash, or took it out of one.
fn is_stash(
    repository: &Repository,
    place: &Path,
    change: &Change,
    old: &Marks,
    new: &Marks,
    at_head: Option<ObjectId>,
) -> bool {
    let (before, after) = (contents(change.before.as_ref()), contents(change.after.as_ref()));
    let stashed =
        |marks: &Marks| repository.stashed(marks.stash?, place).filter(|(own, base)| own != base);
    let has_moved = old.stash != new.stash;
    let went_in =
        has_moved && after == at_head && stashed(new).is_some_and(|(own, _)| own == before);
    // If the file has new commits, git merges the stash into it, and the result is not known.
    let came_out =
        |(own, base)| before == at_head && (own == after || has_moved && base != at_head);
    went_in || stashed(old).is_some_and(came_out)
}

/// What a merge or the like has done to one file.
#[derive(PartialEq)]
enum Brought {
    Nothing,
    /// It put these contents there, or removed the file.
    Version(Option<ObjectId>),
    /// It mixed commits with uncommitted work or conflict markers, so its result is not known.
    Mixed,
    /// A new commit or a reset has changed the file, so whatever came after cannot excuse that.
    Overruled,
}

impl Period<'_> {
    /// Whether the branch was made in this period, and not from a remote one of its name.
    fn has_made(&self, repository: &Repository, branch: &str) -> bool {
        self.new.branches.contains(branch)
            && !self.old.branches.contains(branch)
            && source_of(&self.checkout, branch)
                .is_some_and(|source| !repository.is_remote_of(&source, branch))
    }

    fn brought(&self, repository: &Repository, place: &Path, before: Option<ObjectId>) -> Brought {
        let (mut expected, mut brought) = (before, Brought::Nothing);
        for run in self.steps.chunk_by(|one, other| one.brings_in() == other.brings_in()) {
            let (Some(first), Some(last)) = (run.first(), run.last()) else { continue };
            let from = repository.committed(first.from, place);
            let to = repository.committed(last.to, place);
            if from == to || to == expected {
                continue;
            }
            if !first.brings_in() {
                return Brought::Overruled;
            }
            let was_clean = from == expected && brought != Brought::Mixed;
            brought = if was_clean { Brought::Version(to) } else { Brought::Mixed };
            expected = to;
        }
        brought
    }
}

/// The name that git has for a version.
fn contents(version: Option<&Version>) -> Option<ObjectId> {
    let Version { kind, id, .. } = version?;
    let name = match kind {
        Kind::File => id.clone(),
        Kind::Link => hex(&id_of(&name::to_bytes(id))),
        Kind::Folder => return None,
    };
    ObjectId::from_hex(name.as_bytes()).ok()
}
