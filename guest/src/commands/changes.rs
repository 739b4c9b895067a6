//! Showing, restoring and accepting what was found changed after a call.

use super::{Outcome, Run};
use crate::changes::by_path::{Place, Plan};
use crate::changes::undo::{self, Undone};
use crate::messages::{Completed, Logged, Note, Outbox, Refusal};
use crate::state::{Author, ChangedFile, Report, Session};
use crate::wit::changes::{self as wit, Request};
use intent_review_rules::Harm;
use intent_review_tree::Kind;
use std::cell::RefCell;

/// An older session may have the breach, if a newer one began after it.
const SESSIONS_SEARCHED: usize = 20;

pub(super) enum Reply {
    Breaches(Vec<wit::Breach>),
    Done(Completed),
}

impl Run<'_> {
    pub(super) fn on_changes(&self, request: &Request) -> Outcome<Reply> {
        Ok(match request {
            Request::Show => Reply::Breaches(self.breaches()?),
            Request::RestoreAll => Reply::Done(self.restore_all()?),
            Request::Accept(paths) => Reply::Done(self.accept(paths)?),
            Request::Other((name, _)) => return Err(Refusal::UnknownRequest(name.clone())),
        })
    }

    /// The named session, or else the live ones and then the others, the latest first. The flag is
    /// set for those that a command is usually about.
    fn searched(&self) -> Outcome<Vec<(String, bool)>> {
        let project = self.view(None)?;
        let usual = self.candidates(&project)?;
        let latest = project.list.sessions.iter().rev().take(SESSIONS_SEARCHED);
        let others = latest.filter(|entry| self.named.is_none() && !usual.contains(&entry.id));
        let others: Vec<_> = others.map(|entry| (entry.id.clone(), false)).collect();
        Ok(usual.into_iter().map(|id| (id, true)).chain(others).collect())
    }

    /// The usual sessions that pass the test, or else the latest other one that does.
    fn sessions_with(&self, test: &dyn Fn(&Session) -> bool) -> Outcome<Vec<Session>> {
        let mut found = Vec::new();
        for (id, is_usual) in self.searched()? {
            if !is_usual && !found.is_empty() {
                break;
            }
            let Ok(mut session) = self.view(Some(&id)).map(|world| world.session) else { continue };
            undo::bring_up_to_date(&mut session, self.facts);
            found.extend(test(&session).then_some(session));
        }
        self.settled()?;
        Ok(found)
    }

    fn breaches(&self) -> Outcome<Vec<wit::Breach>> {
        let mut sessions =
            self.sessions_with(&|session| session.changes.open().next().is_some())?;
        let others = self.sessions_with(&|session| session.changes.told().next().is_some())?;
        for session in others {
            if !sessions.iter().any(|known| known.id == session.id) {
                sessions.push(session);
            }
        }
        let of_session = |session: &Session| -> Vec<_> {
            session.changes.told().map(|report| breach(&session.id, report)).collect()
        };
        let mut breaches: Vec<_> = sessions.iter().flat_map(of_session).collect();
        breaches.sort_by_key(|breach| breach.at);
        Ok(breaches)
    }

    fn restore_all(&self) -> Outcome {
        let sessions = self.sessions_with(&|session| session.changes.open().next().is_some())?;
        let mut all = Undone::default();
        for one in self.in_each(&sessions, &|session, out| {
            let undone = undo::restore_all(session, undo::Asker::User, self.facts);
            announce(&undone, out);
            undone
        })? {
            all.files.extend(one.files);
            all.removed.extend(one.removed);
            all.failures.extend(one.failures);
            all.beside.extend(one.beside);
            all.git.extend(one.git);
            all.folder = [all.folder, one.folder]
                .into_iter()
                .flatten()
                .reduce(|one, two| one + " and " + &two);
        }
        if sessions.is_empty() { Ok(Completed::NoBreach) } else { completed(all) }
    }

    pub(super) fn restore(&self, path: &str) -> Outcome {
        let place = Place::at(path, self.facts);
        self.settled()?;
        let sessions = self.searched()?;
        // What was reported goes before a mere difference from a snapshot.
        for may_look in [false, true] {
            for (id, is_usual) in &sessions {
                let Ok(mut world) = self.view(Some(id)) else { continue };
                let has_told = world.session.changes.told().next().is_some()
                    || !world.session.watch.files.is_empty();
                // An ended session's snapshot is out of date, unless it ended in the middle of a call.
                let is_current =
                    *is_usual || !world.running.is_empty() || !world.session.watch.files.is_empty();
                if if may_look { !is_current } else { !has_told } {
                    continue;
                }
                let plan = Plan::of(&mut world.session, &place, is_current, self.facts);
                self.settled()?;
                if plan.is_empty() || !may_look && !plan.was_reported() {
                    continue;
                }
                let undone = self.in_each(&[world.session], &|session, out| {
                    let undone = Plan::of(session, &place, is_current, self.facts)
                        .carry_out(session, self.facts);
                    announce(&undone, out);
                    undone
                })?;
                return completed(undone.into_iter().next().unwrap_or_default());
            }
        }
        let is_watched = |(id, _): &(String, bool)| {
            self.view(Some(id)).is_ok_and(|world| place.is_watched_by(&world.session))
        };
        let name = place.name().to_owned();
        if sessions.iter().any(is_watched) {
            Ok(Completed::AsItWasKept(name))
        } else {
            Err(Refusal::NoCopy(name))
        }
    }

    fn accept(&self, paths: &[String]) -> Outcome {
        let places: Vec<Place> = paths.iter().map(|path| Place::at(path, self.facts)).collect();
        let has = |session: &Session, place: &Place| {
            session
                .changes
                .told()
                .flat_map(Report::shown)
                .any(|file| place.holds(&file.path, &file.aliases))
        };
        let sessions = self.sessions_with(&|session| match &places[..] {
            [] => session.changes.told().next().is_some(),
            places => places.iter().any(|place| has(session, place)),
        })?;
        if let Some(place) = places.iter().find(|place| !sessions.iter().any(|it| has(it, place))) {
            return Err(Refusal::NothingToAccept(place.name().to_owned()));
        }
        let accepted = self.in_each(&sessions, &|session, out| {
            let accepted = undo::accept(session, &places, self.facts);
            out.note_main(Note::Accepted(accepted.clone()));
            out.log(Logged::Accepted(accepted.clone()));
            accepted
        })?;
        Ok(if accepted.is_empty() {
            Completed::NoBreach
        } else {
            Completed::Accepted(accepted.concat())
        })
    }

    /// Changes and saves each session. Nothing is saved until the host has done its part for all of
    /// them, because a session that was saved would be passed over in the next round.
    fn in_each<T>(
        &self,
        sessions: &[Session],
        change: &dyn Fn(&mut Session, &mut Outbox) -> T,
    ) -> Outcome<Vec<T>> {
        for session in sessions {
            change(&mut self.view(Some(&session.id))?.session, &mut Outbox::default());
            self.settled()?;
        }
        let mut results = Vec::new();
        for session in sessions {
            let result = RefCell::new(None);
            self.update(Some(&session.id), &|world, out| {
                result.replace(Some(change(&mut world.session, out)));
                Ok(Completed::NoBreach)
            })?;
            results.extend(result.into_inner());
        }
        Ok(results)
    }
}

fn announce(undone: &Undone, out: &mut Outbox) {
    if !undone.files.is_empty() {
        out.note_main(Note::UserRestored(undone.files.clone()));
        out.log(Logged::Restored(undone.files.clone()));
    }
}

fn completed(undone: Undone) -> Outcome {
    if undone.failures.is_empty() {
        Ok(Completed::Restored(undone))
    } else {
        Err(Refusal::CannotRestore(Box::new(undone)))
    }
}

fn breach(session: &str, report: &Report) -> wit::Breach {
    let author = match report.author {
        Author::Agent => "agent",
        Author::OtherSession => "other-session",
        Author::Unknown | Author::Allowed => "unknown",
    };
    wit::Breach {
        session: session.to_owned(),
        constraint: report.constraint.clone(),
        text: report.text.clone(),
        author: author.to_owned(),
        call: report.call.clone(),
        at: report.at,
        files: report.shown().map(changed_file).collect(),
        git: report.git.clone(),
    }
}

fn changed_file(file: &ChangedFile) -> wit::ChangedFile {
    let (change, detail) = match &file.harm {
        Harm::Created => ("created", None),
        Harm::Changed | Harm::ModeChanged => ("changed", None),
        Harm::Deleted => ("deleted", None),
        Harm::AddsText(text) => ("adds-text", Some(text.clone())),
        Harm::LacksText(pattern) => ("lacks-text", Some(pattern.clone())),
        Harm::AddsPackage(name) => ("adds-package", Some(name.clone())),
    };
    let earlier = file.before.as_ref().filter(|version| version.kind == Kind::File);
    wit::ChangedFile {
        path: file.path.clone(),
        change: change.to_owned(),
        detail,
        restorable: file.has_copy(),
        earlier: earlier.map(|version| version.id.clone()),
    }
}
