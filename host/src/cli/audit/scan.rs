//! Reads each transcript of the project, and has its calls judged.

use super::files::{self, Transcript};
use super::heads::Heads;
use super::judge::Judge;
use super::lines::{Line, Lines};
use super::places::Places;
use super::progress::Progress;
use super::tally::{Source, Tally, locked};
use crate::Project;
use crate::harness::transcripts::{Log, Outcome, Recorded};
use crate::path::RealPath;
use crate::wit::audit::{CheckedOut, PastCall};
use crate::wit::hooks::CallResult;
use crate::wit::types::Timestamp;
use anyhow::Result;
use intent_review_words::phrase;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::panic::resume_unwind;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, thread};

/// A copy of a call is recognised if fewer calls than this have been read since the first.
const REMEMBERED_CALLS: usize = 900_000;

/// Each reader may hold several copies of a long line, so more of them would take too much memory.
const MOST_READERS: usize = 2;
/// The component runs on the stack of the thread that calls it.
const STACK_BYTES: usize = 8 << 20;

/// What the readers share.
struct Work<'a> {
    project: &'a Project<'a>,
    since: Timestamp,
    places: Places<'a>,
    files: Mutex<std::vec::IntoIter<Transcript>>,
    tally: Mutex<Tally>,
    seen: Mutex<Seen>,
    progress: Mutex<Progress>,
}

/// One reader, which takes a transcript at a time.
struct Scan<'a> {
    work: &'a Work<'a>,
    judge: Judge<'a>,
    places: Places<'a>,
    heads: Heads,
}

/// The transcript that is being read.
struct Current<'a> {
    file: &'a Transcript,
    /// The folder whose branch is followed.
    folder: String,
    branch_recorded: Option<Timestamp>,
}

pub(super) fn run(project: &Project, root: &RealPath, mut tally: Tally) -> Result<Tally> {
    let files = files::find(&mut tally);
    let work = Work {
        project,
        since: tally.since,
        places: Places::of(root),
        progress: Progress::new(files.iter().map(|file| file.bytes).sum()).into(),
        files: files.into_iter().into(),
        tally: tally.into(),
        seen: Mutex::default(),
    };
    let readers = thread::available_parallelism().map_or(1, usize::from).min(MOST_READERS);
    thread::scope(|scope| {
        let start = |_| {
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, || Scan::run(&work)).ok()
        };
        let others: Vec<_> = (1..readers).filter_map(start).collect();
        Scan::run(&work)?;
        others.into_iter().try_for_each(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })?;
    Ok(work.tally.into_inner().unwrap_or_else(PoisonError::into_inner))
}

impl<'a> Scan<'a> {
    fn run(work: &'a Work<'a>) -> Result<()> {
        let judge = Judge::new(work.project, &work.tally);
        let mut scan = Self { work, judge, places: work.places.clone(), heads: Heads::default() };
        let next = || locked(&work.files).next();
        while let Some(file) = next() {
            // What one transcript says of worktrees must not depend on which reader took another.
            scan.places.clone_from(&work.places);
            let mut done = 0;
            let mut reach = |position: u64| {
                locked(&work.progress).advance(position.saturating_sub(done));
                done = done.max(position);
            };
            scan.read(&file, &mut reach)?;
            reach(file.bytes);
        }
        Ok(())
    }

    fn tally(&self) -> MutexGuard<'a, Tally> {
        locked(&self.work.tally)
    }

    /// Another project's transcript is read only as far as the row that shows that.
    fn read(&mut self, file: &Transcript, progress: &mut dyn FnMut(u64)) -> Result<()> {
        let reader = file.host.harness().transcripts().and_then(|all| all.reader(&file.path));
        let Some(mut reader) = reader else { return Ok(()) };
        let Ok(mut lines) = Lines::open(&file.path)
            .inspect_err(|error| self.tally().cannot_read(&file.path, error))
        else {
            return Ok(());
        };
        let mut log = Log::default();
        log.now = file.modified;
        let (mut current, mut damaged, mut too_long) = (None, 0, 0);
        loop {
            let line =
                lines.read().inspect_err(|error| self.tally().cannot_read(&file.path, error));
            let skipped = damaged + too_long;
            match line.ok().flatten() {
                None => break,
                Some(Line::Text(text))
                    if text.is_empty() || reader.read(text, &mut log).is_ok() => {}
                Some(Line::TooLong) => too_long += 1,
                Some(_) => damaged += 1,
            }
            log.interval.has_gap |= damaged + too_long > skipped;
            progress(lines.position);
            if let (None, Some(start)) = (&current, &log.start) {
                if !self.places.admit(start) {
                    return Ok(());
                }
                current =
                    Some(Current { file, folder: start.folder.clone(), branch_recorded: None });
            }
            match &mut current {
                Some(current) => self.drain(&mut log, current, false)?,
                None => while log.take(true).is_some() {},
            }
        }
        let Some(current) = &mut current else {
            if damaged + too_long > 0 {
                self.tally().cannot_read(
                    &file.path,
                    phrase!("it does not say which project it belongs to"),
                );
            }
            return Ok(());
        };
        self.drain(&mut log, current, true)?;
        self.tally().count_transcript(file, damaged, too_long);
        self.judge.end_transcript(&self.places)
    }

    fn drain(&mut self, log: &mut Log, current: &mut Current, has_ended: bool) -> Result<()> {
        log.worktrees.drain(..).for_each(|top| self.places.add_worktree(&top));
        let since = self.work.since;
        self.tally().unrecorded += log.unrecorded.drain(..).filter(|at| *at >= since).count();
        while let Some(recorded) = log.take(has_ended) {
            let bytes = recorded.bytes;
            let (past, source) = self.prepare(recorded, current);
            self.judge.add(past, source, bytes, &self.places)?;
        }
        Ok(())
    }

    fn prepare(&mut self, recorded: Recorded, current: &mut Current) -> (PastCall, Source) {
        let Recorded { id, session, at, call, outcome, existed, before, .. } = recorded;
        let checked_out = match before.branch {
            Some((known, at)) => {
                (current.folder, current.branch_recorded) = (known.folder.clone(), Some(at));
                Some(known)
            }
            None => None,
        };
        let folder = &current.folder;
        let logged =
            before.turn.and_then(|turn| self.heads.at(folder, turn, current.branch_recorded));
        let logged = logged.map(|branch| CheckedOut { folder: folder.clone(), branch });
        let succeeded = (outcome != Outcome::Unknown).then_some(outcome == Outcome::Succeeded);
        let past = PastCall {
            made: CallResult { call, succeeded },
            ran: outcome.may_have_run(),
            existed,
            checked_out: logged.or(checked_out),
            begins_turn: before.turn.is_some(),
            follows_gap: before.has_gap,
            is_context: at < self.work.since || !locked(&self.work.seen).is_new(&id),
        };
        (past, Source { host: current.file.host, session, at, outcome })
    }
}

/// Hashes of the ids of the latest calls.
#[derive(Default)]
struct Seen {
    hasher: RandomState,
    recent: HashSet<u64>,
    older: HashSet<u64>,
}

impl Seen {
    fn is_new(&mut self, id: &str) -> bool {
        if self.recent.len() == REMEMBERED_CALLS {
            self.older = mem::take(&mut self.recent);
        }
        let hash = self.hasher.hash_one(id);
        !self.older.contains(&hash) && self.recent.insert(hash)
    }
}
