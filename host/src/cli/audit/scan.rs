//! Reads each transcript of the project, and has its calls judged.

use super::files::{self, Transcript};
use super::heads::Heads;
use super::judge::Judge;
use super::lines::{Line, Lines};
use super::places::Places;
use super::progress::Progress;
use super::tally::{Source, Tally};
use crate::Project;
use crate::harness::transcripts::{Log, Outcome, Recorded};
use crate::path::RealPath;
use crate::wit::audit::{CheckedOut, PastCall};
use crate::wit::hooks::CallResult;
use crate::wit::types::Timestamp;
use anyhow::Result;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::mem;

/// A copy of a call is recognised if fewer calls than this have been read since the first.
const REMEMBERED_CALLS: usize = 900_000;

pub(super) struct Scan<'a> {
    tally: &'a mut Tally,
    judge: Judge<'a>,
    places: Places<'a>,
    heads: Heads,
    seen: Seen,
}

/// The transcript that is being read.
struct Current<'a> {
    file: &'a Transcript,
    /// The folder whose branch is followed.
    folder: String,
    branch_recorded: Option<Timestamp>,
}

impl<'a> Scan<'a> {
    pub fn new(project: &'a Project<'a>, root: &'a RealPath, tally: &'a mut Tally) -> Self {
        let (judge, places) = (Judge::new(project, tally), Places::of(root));
        Self { tally, judge, places, heads: Heads::default(), seen: Seen::default() }
    }

    pub fn run(mut self) -> Result<()> {
        let files = files::find(self.tally);
        let mut progress = Progress::new(files.iter().map(|file| file.bytes).sum());
        let mut done = 0;
        for file in &files {
            self.read(file, &mut |position| progress.reach(done + position))?;
            done += file.bytes;
        }
        Ok(())
    }

    /// Another project's transcript is read only as far as the row that shows that.
    fn read(&mut self, file: &Transcript, progress: &mut dyn FnMut(u64)) -> Result<()> {
        let reader = file.host.harness().transcripts().and_then(|all| all.reader(&file.path));
        let Some(mut reader) = reader else { return Ok(()) };
        let Ok(mut lines) =
            Lines::open(&file.path).inspect_err(|error| self.tally.cannot_read(&file.path, error))
        else {
            return Ok(());
        };
        let mut log = Log::default();
        log.now = file.modified;
        let (mut current, mut damaged, mut too_long) = (None, 0, 0);
        loop {
            let line = lines.read().inspect_err(|error| self.tally.cannot_read(&file.path, error));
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
                self.tally.cannot_read(&file.path, "it does not say which project it belongs to");
            }
            return Ok(());
        };
        self.drain(&mut log, current, true)?;
        self.tally.count_transcript(file, damaged, too_long);
        self.judge.end_transcript(&self.places, self.tally)
    }

    fn drain(&mut self, log: &mut Log, current: &mut Current, has_ended: bool) -> Result<()> {
        log.worktrees.drain(..).for_each(|top| self.places.add_worktree(&top));
        let since = self.tally.since;
        self.tally.unrecorded += log.unrecorded.drain(..).filter(|at| *at >= since).count();
        while let Some(recorded) = log.take(has_ended) {
            let bytes = recorded.bytes;
            let (past, source) = self.prepare(recorded, current);
            self.judge.add(past, source, bytes, &self.places, self.tally)?;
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
            is_context: at < self.tally.since || !self.seen.is_new(&id),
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
