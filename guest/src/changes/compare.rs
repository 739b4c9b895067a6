//! Compares the protected files with how they were last seen, and reports the agent's changes.

use super::copies::{self, NoCopy, fingerprints};
use super::survey::{MAX_FILES, Survey};
use super::{Blame, Watcher};
use crate::context::Context;
use crate::facts::{Facts, MAX_ENTRIES};
use crate::messages::{Alert, FileChange, FileReport, Note, Notice, Outbox};
use crate::state::{DAY, WatchedFile};

/// A report names this many files, and counts the rest.
const SHOWN: usize = 10;

/// How much of what is known about the files is out of date.
#[derive(Clone, Copy)]
struct Staleness {
    /// The copies are due to be kept anew. That is done once a day, so that the host does not let
    /// them expire.
    renew: bool,
    /// The files were found under the rules that are in force now.
    same_rules: bool,
    same_folders: bool,
}

impl Watcher<'_> {
    /// Takes in the changes to the protected files. Returns whether it reported one.
    pub fn compare(&mut self, blame: Blame, cx: Context, out: &mut Outbox) -> bool {
        let Some(stale) = self.staleness(cx) else { return false };
        let found = if stale.same_rules && stale.same_folders {
            Survey::as_known(self.watch)
        } else {
            Survey::new(&self.rules, self.watch, cx.facts)
        };
        if !cx.facts.complete() {
            return false;
        }
        let Some(prints) = fingerprints(cx.facts, found.files.iter().chain(&found.folders)) else {
            return false;
        };
        let (of_files, of_folders) = prints.split_at(found.files.len());
        let changes = self.take_in_files(&found.files, of_files, stale, blame, cx, out);
        if found.incomplete && !stale.same_rules {
            out.tell(Notice::TooManyToWatch { files: MAX_FILES, entries: MAX_ENTRIES });
        }
        self.watch.folders = found.folders.into_iter().zip(of_folders.iter().copied()).collect();
        self.watch.revision = self.revision;
        if stale.renew {
            self.watch.surveyed = cx.now();
        }
        report(changes, blame, out)
    }

    /// Returns `None` if nothing has changed, or if the host cannot tell.
    fn staleness(&self, cx: Context) -> Option<Staleness> {
        let known = &*self.watch;
        let is_idle = known.files.iter().all(|file| file.changed) && known.folders.is_empty();
        if is_idle && !self.rules.iter().any(|rule| rule.protected().is_some()) {
            return None;
        }
        let files = known.files.iter().map(|file| &file.path);
        let prints =
            fingerprints(cx.facts, files.chain(known.folders.iter().map(|(path, _)| path)))?;
        let (of_files, of_folders) = prints.split_at(known.files.len());
        let renew = cx.now().abs_diff(known.surveyed) > DAY;
        let same_rules = known.revision == self.revision && !renew;
        let same_folders = known.folders.iter().map(|(_, print)| print).eq(of_folders);
        let same_files = known.files.iter().map(|file| &file.fingerprint).eq(of_files);
        let is_current = same_rules && same_folders && same_files;
        (!is_current).then_some(Staleness { renew, same_rules, same_folders })
    }

    /// Makes `paths` the watched files. Returns the agent's changes to them.
    fn take_in_files(
        &mut self,
        paths: &[String],
        prints: &[u64],
        stale: Staleness,
        blame: Blame,
        cx: Context,
        out: &mut Outbox,
    ) -> Vec<(String, FileChange)> {
        let mut before = std::mem::take(&mut self.watch.files);
        let mut changes = Vec::new();
        for (path, &fingerprint) in paths.iter().zip(prints) {
            let known =
                before.iter().position(|file| file.path == *path).map(|at| before.remove(at));
            // A file that turns up under a new rule, or outside the watched folders, was there before.
            let appeared = stale.same_rules
                && self.watch.folders.iter().any(|(folder, _)| is_within(path, folder));
            let author = match blame {
                _ if (known.is_some() || appeared) && self.is_suspect(blame, path, cx.facts) => {
                    Author::Agent
                }
                Blame::After { allowed: Some(_), .. } => Author::ApprovedCall,
                Blame::After { .. } | Blame::Running | Blame::Nobody => Author::User,
            };
            let new = || WatchedFile { path: path.clone(), ..WatchedFile::default() };
            let mut file = known.unwrap_or_else(new);
            if file.fingerprint != fingerprint || stale.renew && !file.changed {
                let change = update(&mut file, fingerprint, author, cx.facts, out);
                changes.extend(change.map(|change| (path.clone(), change)));
            }
            if file.fingerprint != 0 || file.changed || file.earlier.is_some() {
                self.watch.files.push(file);
            }
        }
        // A changed file can be restored even after its rule has gone.
        self.watch.files.extend(before.into_iter().filter(|file| file.changed));
        changes
    }

    fn is_suspect(&self, blame: Blame, path: &str, facts: &Facts) -> bool {
        let running = !self.running.is_empty();
        match blame {
            Blame::Nobody => false,
            Blame::Running => running,
            Blame::After { unseen_effects, allowed, .. } => {
                let is_allowed = allowed.is_some_and(|files| files.contains(&facts.absolute(path)));
                (unseen_effects || running) && !is_allowed
            }
        }
    }
}

/// Who a change to one file is put down to.
#[derive(Clone, Copy, PartialEq)]
enum Author {
    User,
    ApprovedCall,
    Agent,
}

/// Takes in a file's new fingerprint. Returns the change, if it is one to report.
fn update(
    file: &mut WatchedFile,
    fingerprint: u64,
    author: Author,
    facts: &Facts,
    out: &mut Outbox,
) -> Option<FileChange> {
    let previous = std::mem::replace(&mut file.fingerprint, fingerprint);
    let copy = match (fingerprint != 0).then(|| copies::keep(facts, &file.path, fingerprint)) {
        Some(Ok(copy)) => Some(copy),
        Some(Err(NoCopy::Failed(cause))) => {
            out.tell(Notice::NoCopy { path: file.path.clone(), cause });
            None
        }
        Some(Err(NoCopy::HostKeepsNone)) | None => None,
    };
    let is_as_kept = copy == file.kept
        && (copy.is_some() || fingerprint == 0 && file.changed || fingerprint == previous);
    if is_as_kept {
        file.changed = false;
        return None;
    }
    if author != Author::Agent || fingerprint == previous {
        let superseded = std::mem::replace(&mut file.kept, copy);
        file.earlier = superseded.filter(|_| file.changed || author == Author::ApprovedCall);
        file.changed = false;
        return None;
    }
    file.changed = true;
    Some(match (&file.kept, previous, fingerprint) {
        (Some(_), _, 0) => FileChange::Deleted,
        (Some(_), ..) => FileChange::Changed,
        (None, 0, _) => FileChange::Created,
        (None, ..) => FileChange::ChangedWithoutCopy,
    })
}

/// Tells the model and the user of the changes. Returns whether there were any.
fn report(changes: Vec<(String, FileChange)>, blame: Blame, out: &mut Outbox) -> bool {
    let call = match blame {
        Blame::After { call, unseen_effects: true, .. } => Some(call.summary()),
        _ => None,
    };
    let more = changes.len().saturating_sub(SHOWN);
    let reports = changes.into_iter().take(SHOWN);
    let shown: Vec<_> =
        reports.map(|(path, change)| FileReport { path, change, call: call.clone() }).collect();
    let Some(first) = shown.first() else { return false };
    out.alert = Some(Alert::File(first.clone()));
    shown.iter().for_each(|report| out.tell(Notice::FileChanged(report.clone())));
    if more > 0 {
        out.tell(Notice::MoreFilesChanged(more));
    }
    out.note(Note::FilesChanged { shown, more });
    true
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
