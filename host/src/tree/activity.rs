//! When each session's calls were running, so that one session is not blamed for another's change.
//!
//! Once any session watches a project, the hooks of all its sessions append to one file. A line has
//! a time, and the path that a file tool names. It never has a command or any contents.

use super::{Tree, folder, to_text};
use crate::private;
use crate::sys::fs::{file_time_now, private_files};
use crate::wit::hooks::{CallResult, Event, EventKind};
use crate::wit::types::{Action, Call};
use intent_review_tree::Elsewhere;
use serde::{Deserialize, Serialize};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Past this size, the older half of the file is dropped.
const LARGEST_LOG: usize = 512 << 10;
/// A call that never reported back counts as running for this many milliseconds.
const LONGEST_CALL: u64 = 30 * 60_000;
const LONGEST_JOB: u64 = 24 * 60 * 60_000;
/// A file's time may be ahead of [`file_time_now`] by one tick of the system's clock.
const TICK: u64 = 10;

/// What a session has just done. The OpenCode plugin sends this as JSON.
#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    session: String,
    #[serde(default)]
    agent: Option<String>,
    #[serde(flatten)]
    step: Step,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "lowercase")]
enum Step {
    Start {
        call: String,
        /// The one file that the call changes, if it names one.
        #[serde(default)]
        file: Option<PathBuf>,
    },
    End {
        call: String,
        #[serde(default)]
        runs_on: bool,
    },
    /// None of the agent's calls is running.
    Idle,
}

impl Report {
    /// `None` for an event that says nothing about who may be changing files.
    fn of(event: &Event) -> Option<Self> {
        let name = |call: &Call| call.id.clone().unwrap_or_else(|| call.tool.clone());
        let step = match &event.kind {
            EventKind::BeforeCall(call) => {
                Step::Start { call: name(call), file: changed_by(call)? }
            }
            EventKind::AfterCall(CallResult { call, .. }) => {
                changed_by(call)?;
                Step::End { call: name(call), runs_on: runs_on(call) }
            }
            EventKind::CallsDone(_) | EventKind::Stop(_) | EventKind::End => Step::Idle,
            _ => return None,
        };
        Some(Self { session: event.session.clone(), agent: event.agent.clone(), step })
    }

    /// A failure costs only the precision of a later report, so it is ignored.
    pub fn append(&self, tree: Tree) {
        let Ok(mut file) = private_files().append(true).open(log(tree)) else { return };
        if let Ok(line) = serde_json::to_string(&(file_time_now(), self)) {
            let _ = file.write_all(format!("{line}\n").as_bytes());
        }
    }
}

/// Notes an event that was allowed to happen.
pub(crate) fn report(tree: Tree, event: &Event) {
    if let Some(report) = Report::of(event) {
        report.append(tree);
    }
}

/// `None` if the call changes nothing, and `Some(None)` if it may change any file.
fn changed_by(call: &Call) -> Option<Option<PathBuf>> {
    let named = |path: &str| Some(Some(Path::new(&call.cwd).join(path)));
    match &call.action {
        Action::Write(write) => named(&write.path),
        Action::Edit(edit) => named(&edit.path),
        Action::Shell(_) | Action::Patch(_) | Action::Other(_) => Some(None),
        _ => None,
    }
}

fn runs_on(call: &Call) -> bool {
    let Action::Shell(shell) = &call.action else { return false };
    let detaches = |word: &str| word.ends_with('&') && !word.ends_with("&&");
    shell.background || shell.command.split_whitespace().any(detaches)
}

fn log(tree: Tree) -> PathBuf {
    folder(tree.data, "activity").join(private::digest(to_text(tree.root)))
}

/// Makes the hooks of this project report from now on.
pub(super) fn begin(tree: Tree) {
    let _ = private::open(&log(tree));
}

/// Keeps one project's file within its limit.
pub(super) fn trim(log: &Path) {
    if let Some(bytes) = fs::read(log).ok().filter(|bytes| bytes.len() > LARGEST_LOG) {
        let _ = private::write(log, &bytes[bytes.len() - LARGEST_LOG / 2..]);
    }
}

struct Span {
    report: Report,
    start: u64,
    end: Option<u64>,
}

/// The calls of other sessions that were running at some time since a snapshot.
pub(super) struct Activity {
    calls: Vec<(u64, u64, Option<PathBuf>)>,
    /// When each background job began.
    jobs: Vec<u64>,
}

impl Activity {
    pub fn of_others(tree: Tree, session: &str, since: u64) -> Self {
        trim(&log(tree));
        let text = fs::read(log(tree)).unwrap_or_default();
        let lines = text.split(|byte| *byte == b'\n');
        let reports = lines.filter_map(|line| serde_json::from_slice::<(u64, Report)>(line).ok());
        let (mut open, mut spans, mut jobs) = (Vec::<Span>::new(), Vec::new(), Vec::new());
        for (at, report) in reports.filter(|(_, report)| report.session != session) {
            let is_own = |span: &Span| {
                span.report.session == report.session && span.report.agent == report.agent
            };
            let ended: Vec<Span> = match &report.step {
                Step::Start { .. } => {
                    open.push(Span { report, start: at, end: None });
                    continue;
                }
                Step::End { call, runs_on } => {
                    jobs.extend(runs_on.then_some(at));
                    let is_it = |span: &mut Span| {
                        is_own(span)
                            && matches!(&span.report.step, Step::Start { call: own, .. } if own == call)
                    };
                    open.extract_if(.., is_it).take(1).collect()
                }
                Step::Idle => open.extract_if(.., |span| is_own(span)).collect(),
            };
            spans.extend(ended.into_iter().map(|span| Span { end: Some(at + TICK), ..span }));
        }
        let call = |Span { report, start, end }| {
            let end = end.unwrap_or(u64::MAX).min(start + LONGEST_CALL);
            let Step::Start { file, .. } = report.step else { return None };
            (end >= since)
                .then(|| (start, end, file.map(|file| tree.root.resolve(&file).to_path_buf())))
        };
        Self { calls: spans.into_iter().chain(open).filter_map(call).collect(), jobs }
    }

    /// Whether another session could have made a change at this time. If the time is not exact,
    /// the change may have been earlier.
    pub fn at(&self, time: u64, place: Option<&Path>, is_exact: bool) -> Elsewhere {
        let calls = self.calls.iter().filter(|(start, ..)| *start <= time);
        let by_call = calls.map(|(_, end, file)| match file {
            Some(file) if Some(file.as_path()) == place && time <= *end => Elsewhere::Wrote,
            None if time <= *end => Elsewhere::During,
            None if !is_exact => Elsewhere::Possibly,
            _ => Elsewhere::No,
        });
        let has_job = self.jobs.iter().any(|start| (*start..start + LONGEST_JOB).contains(&time));
        by_call.chain(has_job.then_some(Elsewhere::Possibly)).max().unwrap_or_default()
    }
}
