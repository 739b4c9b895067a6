//! Letting a denied call through, and undoing one that got through unseen.

use super::{Outcome, Run};
use crate::machine::watch::keep_copy;
use crate::state::{Approval, WatchedFile, World};
use crate::store::problem;
use crate::text::excerpt;
use crate::wit::types::{Fact, KeptCopy, Need};
use intent_review_rules::Disk;

/// An older session may hold the copy, if a newer one began after the change.
const SESSIONS_SEARCHED: usize = 20;

impl Run<'_> {
    pub(super) fn approve(&self, id: Option<&str>) -> Outcome {
        let is_meant = |approval: &Approval| {
            approval.is_current(self.now) && id.map_or(!approval.granted, |id| id == approval.id)
        };
        let session = self.session_where(&|world| world.session.approvals.iter().any(is_meant))?;
        self.update(Some(&session), &|world| {
            let session = &mut *world.session;
            let mut meant: Vec<&mut Approval> =
                session.approvals.iter_mut().filter(|approval| is_meant(approval)).collect();
            let [approval] = &mut meant[..] else {
                let list: String = meant
                    .iter()
                    .map(|approval| format!("\n  {}  {}", approval.id, approval.summary))
                    .collect();
                return Err(if list.is_empty() {
                    problem(
                        "no such call is waiting for approval",
                        "`intent-review status` lists those that are",
                    )
                } else {
                    problem(
                        format!("several calls are waiting:{list}"),
                        "name one: intent-review approve ID",
                    )
                });
            };
            (approval.granted, approval.at) = (true, self.now);
            let line = format!("approved {}: `{}` may run once", approval.id, approval.summary);
            session.main.note(&format!("The user {line}. Repeat that call exactly."));
            session.record(self.now, "approval", line.clone());
            Ok(line + ". Tell the agent to try again.")
        })
    }

    pub(super) fn restore(&self, path: &str) -> Outcome {
        let real = self.facts.locate(path).map(|place| place.real);
        let names: Vec<&str> = [Some(path), real.as_deref()]
            .into_iter()
            .flatten()
            .filter_map(|path| self.facts.relative(path))
            .collect();
        let shown = excerpt(names.first().unwrap_or(&path), 300);
        let Some((session, file)) = self.holder(&names)? else {
            return Err(problem(
                format!("no copy of {shown} is kept"),
                "copies are kept of files under a protect-path rule; `intent-review status` lists the changed ones",
            ));
        };
        self.settled()?;
        let current = keep_copy(self.facts, &file.path, 0).ok();
        self.settled()?;
        let Some(digest) = [file.kept, file.earlier]
            .into_iter()
            .flatten()
            .find(|digest| Some(digest) != current.as_ref())
        else {
            return Ok(format!("{shown} is as it was kept; nothing to restore"));
        };
        let copy = KeptCopy { path: self.facts.absolute(&file.path), digest: digest.clone() };
        // The key leaves out the digest: once the file is back, this must not happen a second time.
        let saved = match self.facts.ask(format!("put-back {}", file.path), || Need::PutBack(copy))
        {
            Some(Fact::Text(saved)) => saved,
            Some(Fact::Failed(cause)) => {
                return Err(problem(
                    format!("cannot restore {shown}: {cause}"),
                    "put that right and try again",
                ));
            }
            _ => return Err(problem("this host keeps no copies", "use the intent-review command")),
        };
        self.update(Some(&session), &|world| {
            for watched in
                world.session.watch.files.iter_mut().filter(|watched| watched.path == file.path)
            {
                (watched.kept, watched.earlier, watched.changed) =
                    (Some(digest.clone()), None, false);
            }
            world.session.main.note(&format!("The user restored {shown}."));
            world.session.record(self.now, "restore", format!("the user restored {shown}"));
            let aside = self.facts.relative(saved).unwrap_or(saved);
            Ok(format!(
                "restored {shown}{}",
                if saved.is_empty() {
                    String::new()
                } else {
                    format!("; the changed version is now {aside}")
                }
            ))
        })
    }

    /// The session that saw the file change, else the latest that has a copy.
    fn holder(&self, names: &[&str]) -> Outcome<Option<(String, WatchedFile)>> {
        let project = self.view(None)?;
        let latest = project
            .roster
            .sessions
            .iter()
            .rev()
            .take(SESSIONS_SEARCHED)
            .map(|entry| entry.id.clone());
        let ids = if self.named.is_some() { self.candidates(&project)? } else { latest.collect() };
        let copy_in = |world: World| {
            let is_it = |file: &&WatchedFile| {
                names.contains(&file.path.as_str())
                    && file.kept.as_ref().or(file.earlier.as_ref()).is_some()
            };
            world.session.watch.files.iter().find(is_it).cloned()
        };
        let holders = ids
            .into_iter()
            .filter_map(|id| copy_in(self.view(Some(&id)).ok()?).map(|file| (id, file)));
        Ok(holders.min_by_key(|(_, file)| !file.changed))
    }
}
