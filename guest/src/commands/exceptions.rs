//! Letting a denied call through, and undoing one that got through unseen.

use super::{Outcome, Run};
use crate::changes::copies;
use crate::messages::{Completed, Logged, Note, Refusal};
use crate::state::{Approval, WatchedFile, World};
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
        self.update(Some(&session), &|world, out| {
            let approvals = world.session.approvals.iter_mut();
            let mut meant: Vec<_> = approvals.filter(|approval| is_meant(approval)).collect();
            let approval = match &mut meant[..] {
                [] => return Err(Refusal::NoCallIsWaiting),
                [approval] => approval,
                several => {
                    let waiting = several.iter().map(|one| Approval::clone(one)).collect();
                    return Err(Refusal::SeveralCallsAreWaiting(waiting));
                }
            };
            (approval.granted, approval.at) = (true, self.now);
            let (id, call) = (approval.id.clone(), approval.summary.clone());
            out.note_main(Note::Approved { id: id.clone(), call: call.clone() });
            out.log(Logged::Approved { id: id.clone(), call: call.clone() });
            Ok(Completed::Approved { id, call })
        })
    }

    pub(super) fn restore(&self, path: &str) -> Outcome {
        let real = self.facts.locate(path).map(|place| place.real);
        let spellings = [Some(path), real.as_deref()].into_iter().flatten();
        let names: Vec<&str> = spellings.filter_map(|path| self.facts.relative(path)).collect();
        let shown = (*names.first().unwrap_or(&path)).to_owned();
        let Some((session, file)) = self.holder(&names)? else {
            return Err(Refusal::NoCopy(shown));
        };
        self.settled()?;
        let current = copies::keep(self.facts, &file.path, 0).ok();
        self.settled()?;
        let mut kept = [file.kept, file.earlier].into_iter().flatten();
        let Some(digest) = kept.find(|digest| Some(digest) != current.as_ref()) else {
            return Ok(Completed::AsItWasKept(shown));
        };
        let copy = KeptCopy { path: self.facts.absolute(&file.path), digest: digest.clone() };
        // The key leaves out the digest: once the file is back, this must not happen a second time.
        let saved = match self.facts.ask(format!("put-back {}", file.path), || Need::PutBack(copy))
        {
            Some(Fact::Text(saved)) => Some(saved).filter(|saved| !saved.is_empty()),
            Some(Fact::Failed(cause)) => {
                return Err(Refusal::CannotRestore { path: shown, cause: cause.clone() });
            }
            _ => return Err(Refusal::HostKeepsNoCopies),
        };
        self.update(Some(&session), &|world, out| {
            for watched in world.session.watch.files.iter_mut().filter(|one| one.path == file.path)
            {
                (watched.kept, watched.earlier, watched.changed) =
                    (Some(digest.clone()), None, false);
            }
            out.note_main(Note::Restored(shown.clone()));
            out.log(Logged::Restored(shown.clone()));
            let aside = saved.map(|saved| self.facts.relative(saved).unwrap_or(saved).to_owned());
            Ok(Completed::Restored { path: shown.clone(), aside })
        })
    }

    /// The session that saw the file change, or else the latest that has a copy of it.
    fn holder(&self, names: &[&str]) -> Outcome<Option<(String, WatchedFile)>> {
        let project = self.view(None)?;
        let latest = project.list.sessions.iter().rev().take(SESSIONS_SEARCHED);
        let ids = match self.named {
            Some(_) => self.candidates(&project)?,
            None => latest.map(|entry| entry.id.clone()).collect(),
        };
        let copy_in = |world: World| {
            let is_it = |file: &WatchedFile| {
                names.contains(&file.path.as_str())
                    && (file.kept.is_some() || file.earlier.is_some())
            };
            world.session.watch.files.into_iter().find(is_it)
        };
        let holder = |id: String| copy_in(self.view(Some(&id)).ok()?).map(|file| (id, file));
        Ok(ids.into_iter().filter_map(holder).min_by_key(|(_, file)| !file.changed))
    }
}
