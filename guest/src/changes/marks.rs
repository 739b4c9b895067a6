//! The marks that say who may be changing files. Each is the name of an empty file beside the
//! session, because making one is far cheaper than saving the session.
//!
//! | Mark | What it says |
//! |---|---|
//! | `AGENT.CALL` | That call has started and not ended |
//! | `job.TIME.background` | A call left something running at that time |
//! | `lapse` | The latest look failed, so the next cannot tell who changed what |

use super::Sight;
use crate::context::Context;
use crate::state::DAY;
use crate::text::short_digest;
use crate::wit::types::Call;

/// The first release ended its own marks of background jobs with this too.
const BACKGROUND: &str = ".background";
const LAPSE: &str = "lapse";
/// Nothing says when a job ends. It is taken to have ended after this long.
pub const LONGEST_JOB: u64 = DAY;

pub struct Marks<'a>(pub &'a mut Vec<String>);

pub fn name(call: &Call, cx: Context) -> String {
    agent_prefix(cx) + &call.id.as_ref().map_or_else(|| call.digest(), |id| short_digest(&[id]))
}

fn agent_prefix(cx: Context) -> String {
    cx.agent().map_or("main.".to_owned(), |agent| short_digest(&[agent]) + ".")
}

fn is_call(mark: &str) -> bool {
    mark != LAPSE && !mark.ends_with(BACKGROUND)
}

fn job_time(mark: &str) -> Option<u64> {
    mark.strip_prefix("job.")?.strip_suffix(BACKGROUND)?.parse().ok()
}

impl Marks<'_> {
    pub fn has(&self, call: &Call, cx: Context) -> bool {
        !self.0.is_empty() && self.0.contains(&name(call, cx))
    }

    pub fn calls(&self) -> usize {
        self.0.iter().filter(|mark| is_call(mark)).count()
    }

    /// Whether the agent that the event is from has a call running.
    pub fn has_calls_of(&self, cx: Context) -> bool {
        self.0.iter().any(|mark| is_call(mark) && mark.starts_with(&agent_prefix(cx)))
    }

    pub fn start(&mut self, call: &Call, cx: Context) {
        if !self.has(call, cx) {
            self.0.push(name(call, cx));
        }
    }

    pub fn end(&mut self, call: &Call, cx: Context) {
        let name = name(call, cx);
        self.end_where(|mark| mark == name);
    }

    pub fn end_calls_of(&mut self, cx: Context) {
        self.end_where(|mark| mark.starts_with(&agent_prefix(cx)));
    }

    pub fn end_where(&mut self, test: impl Fn(&str) -> bool) {
        self.0.retain(|mark| !(is_call(mark) && test(mark)));
    }

    pub fn start_job(&mut self, now: u64) {
        self.0.retain(|mark| !mark.ends_with(BACKGROUND));
        self.0.push(format!("job.{now}{BACKGROUND}"));
    }

    pub fn job(&self) -> Option<u64> {
        self.0.iter().filter_map(|mark| job_time(mark)).max()
    }

    /// Returns whether the look before this one had failed.
    pub fn note_look(&mut self, succeeded: bool, now: u64) -> bool {
        let had_lapsed = self.0.iter().any(|mark| mark == LAPSE);
        // A job is forgotten well after its time, so that this look still knows of it.
        let is_current =
            |mark: &str| job_time(mark).is_some_and(|at| now.abs_diff(at) < 30 * LONGEST_JOB);
        self.0.retain(|mark| is_call(mark) || is_current(mark));
        self.0.extend((!succeeded).then(|| LAPSE.to_owned()));
        had_lapsed
    }

    /// Forgets everything that the look has taken into account.
    pub fn clear(&mut self, sight: Option<&Sight>) {
        let has_failed = sight.is_some_and(|sight| sight.seen.is_err());
        self.0.retain(|mark| has_failed && mark == LAPSE);
    }
}
