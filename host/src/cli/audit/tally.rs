//! What an audit has found. It counts everything, and keeps only the latest findings of each rule.

use super::files::Transcript;
use crate::harness::Host;
use crate::harness::transcripts::Outcome;
use crate::wit::audit::{AuditedRule, Checklist, Entry, Judgement, PastCall};
use crate::wit::commands::Problem;
use crate::wit::types::{Action, Call, Timestamp};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) const KEPT_FINDINGS: usize = 100;
pub(super) const KEPT_CHARACTERS: usize = 1000;
pub(super) const KEPT_FILES: usize = 100;

pub(super) struct Tally {
    pub since: Timestamp,
    pub groups: Vec<Group>,
    pub problems: Vec<Problem>,
    pub searched: Vec<PathBuf>,
    /// How many of the project's transcripts were read, by the title of their harness.
    pub transcripts: BTreeMap<&'static str, usize>,
    pub calls: usize,
    /// The calls that break at least one rule.
    pub flagged: usize,
    pub unjudged: usize,
    pub unrecorded: usize,
    pub damaged_lines: usize,
    pub long_lines: usize,
    pub unreadable_count: usize,
    /// The first files that could not be read, each with the cause.
    pub unreadable: Vec<(PathBuf, String)>,
}

/// One rule, and the calls that break it.
pub(super) struct Group {
    pub entry: Entry,
    pub ran: usize,
    pub did_not_run: usize,
    pub unknown: usize,
    /// The latest comes first.
    pub latest: Vec<Finding>,
}

/// Where a call was found, and what became of it.
#[derive(Clone)]
pub(super) struct Source {
    pub host: Host,
    pub session: String,
    pub at: Timestamp,
    pub outcome: Outcome,
}

pub(super) struct Finding {
    pub source: Source,
    pub tool: String,
    pub cwd: String,
    /// The command, path, patch or arguments.
    pub input: String,
    pub deed: String,
}

impl Tally {
    pub fn new(Checklist { entries, problems }: Checklist, since: Timestamp) -> Self {
        let group = |entry| Group { entry, ran: 0, did_not_run: 0, unknown: 0, latest: Vec::new() };
        Self {
            since,
            groups: entries.into_iter().map(group).collect(),
            problems,
            searched: Vec::new(),
            transcripts: BTreeMap::new(),
            calls: 0,
            flagged: 0,
            unjudged: 0,
            unrecorded: 0,
            damaged_lines: 0,
            long_lines: 0,
            unreadable_count: 0,
            unreadable: Vec::new(),
        }
    }

    pub fn checked(&self) -> impl Iterator<Item = &AuditedRule> {
        let entries = self.groups.iter().map(|group| &group.entry);
        entries.filter(|entry| entry.checked).flat_map(|entry| &entry.rule)
    }

    pub fn cannot_read(&mut self, path: &Path, cause: impl Display) {
        self.unreadable_count += 1;
        if self.unreadable.len() < KEPT_FILES {
            self.unreadable.push((path.to_owned(), cause.to_string()));
        }
    }

    pub fn count_transcript(&mut self, file: &Transcript, damaged: usize, too_long: usize) {
        *self.transcripts.entry(file.host.harness().title()).or_default() += 1;
        self.damaged_lines += damaged;
        self.long_lines += too_long;
    }

    /// Adds the judgement of a batch whose rules are [`Self::checked`].
    pub fn take_in(&mut self, calls: &[PastCall], sources: &[Source], judgement: &Judgement) {
        let Judgement { findings, too_large, .. } = judgement;
        self.calls += calls.iter().filter(|call| !call.is_context).count() - too_large.len();
        self.unjudged += too_large.len();
        self.flagged += findings.chunk_by(|one, other| one.call == other.call).count();
        let mut groups: Vec<_> = self.groups.iter_mut().filter(|it| it.entry.checked).collect();
        for finding in findings {
            let (call, rule) = (finding.call as usize, finding.rule as usize);
            if let (Some(past), Some(source), Some(group)) =
                (calls.get(call), sources.get(call), groups.get_mut(rule))
            {
                group.add(&past.made.call, source, &finding.deed);
            }
        }
    }
}

impl Group {
    pub fn count(&self) -> usize {
        self.ran + self.did_not_run + self.unknown
    }

    fn add(&mut self, call: &Call, source: &Source, deed: &str) {
        match source.outcome {
            Outcome::Succeeded | Outcome::Failed => self.ran += 1,
            Outcome::StoppedByUs | Outcome::Refused => self.did_not_run += 1,
            Outcome::Unknown => self.unknown += 1,
        }
        let position = self.latest.partition_point(|kept| kept.source.at > source.at);
        if position < KEPT_FINDINGS {
            let cut = |text: &str| shortened(text, KEPT_CHARACTERS);
            let source = Source { session: cut(&source.session), ..*source };
            let (tool, cwd, input) = (cut(&call.tool), cut(&call.cwd), cut(input_of(call)));
            self.latest.insert(position, Finding { source, tool, cwd, input, deed: deed.into() });
            self.latest.truncate(KEPT_FINDINGS);
        }
    }
}

pub(super) fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn input_of(call: &Call) -> &str {
    match &call.action {
        Action::Shell(shell) => &shell.command,
        Action::Read(text) | Action::Patch(text) | Action::Other(text) => text,
        Action::Search(search) => &search.path,
        Action::Write(write) => &write.path,
        Action::Edit(edit) => &edit.path,
        Action::Converse | Action::ProposePlan | Action::Inspect | Action::Delegate => "",
    }
}
