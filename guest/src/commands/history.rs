//! The logs of some sessions, and what each constraint has done in them.

use super::{Outcome, Run};
use crate::state::{Session, Tally, tag};
use crate::store::stored_ids;
use crate::wit::commands::LogEntry;
use crate::wit::ledger::{self as wit, History, HistoryList};
use std::cmp::Reverse;

impl Run<'_> {
    pub(super) fn log(&self) -> Outcome<Vec<LogEntry>> {
        Ok(entries(&self.view(Some(&self.session()?))?.session))
    }

    pub(super) fn histories(&self) -> Outcome<HistoryList> {
        self.histories_of(self.some_candidates()?)
    }

    /// The list of sessions keeps only the latest, so the folder is read too. The list still names
    /// those that cannot be read.
    pub(super) fn all_histories(&self) -> Outcome<HistoryList> {
        let listed = self.view(None)?.list.sessions.into_iter().map(|entry| entry.id);
        let mut ids: Vec<String> = listed.chain(stored_ids(self.folder)).collect();
        ids.sort();
        ids.dedup();
        self.histories_of(ids)
    }

    fn histories_of(&self, ids: Vec<String>) -> Outcome<HistoryList> {
        let mut list = HistoryList { sessions: Vec::new(), problems: Vec::new() };
        for id in ids {
            match self.view(Some(&id)) {
                Ok(world) if world.is_new && !world.session.imported => {}
                Ok(world) => {
                    list.sessions.push(history(&world.session, world.list.is_live(&id, self.facts)))
                }
                Err(unreadable) => list.problems.push(unreadable.problem()),
            }
        }
        list.sessions.sort_by_key(|history| Reverse(history.started));
        Ok(list)
    }
}

fn entries(session: &Session) -> Vec<LogEntry> {
    let entry = |(at, kind, detail): (u64, String, String)| LogEntry {
        at,
        kind,
        detail: session.translations.of(&detail).to_owned(),
    };
    session.log.iter().cloned().map(entry).collect()
}

fn history(session: &Session, live: bool) -> History {
    let mut tallies: Vec<Tally> = session.tallies.iter().cloned().collect();
    for constraint in session.constraints.iter().filter(|one| !one.rules.is_empty()) {
        let blank = Tally::new(&constraint.id, &constraint.text);
        match tallies.iter_mut().find(|tally| tally.text == blank.text) {
            Some(tally) => tally.id = blank.id,
            None => tallies.push(blank),
        }
    }
    History {
        id: session.id.clone(),
        tag: tag(&session.id),
        harness: session.harness.clone(),
        live,
        last_message: session.last_message.clone(),
        started: session.started,
        log: entries(session),
        log_is_full: session.log.len() >= Session::LOG_ENTRIES,
        tallies: tallies.into_iter().map(tally).collect(),
    }
}

fn tally(tally: Tally) -> wit::Tally {
    wit::Tally {
        id: tally.id,
        text: tally.text,
        denied: tally.denied,
        asked: tally.asked,
        warned: tally.warned,
        breaches: tally.breaches,
        sent_back: tally.sent_back,
        approved: tally.approved,
        allowed: tally.allowed,
        accepted: tally.accepted,
        calls: tally.calls,
    }
}
