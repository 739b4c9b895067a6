//! The second judgement: finds out what the agent's calls have changed, and holds that against the
//! same rules as the calls themselves.
//!
//! This file decides when to look, and whose the changes are. The host takes a snapshot before a
//! call whose text leaves its effects open, and compares after it. What has changed while no call
//! was running is the user's.
//!
//! | File | What it does |
//! |---|---|
//! | `marks.rs` | Keeps track of the calls that are running |
//! | `record.rs` | Takes in a look, with the help of `judge.rs`, `known.rs` and `drafts.rs` |
//! | `undo.rs`, `by_path.rs` | Restore and accept changes |
//! | `versions.rs` | Has the host keep the earlier versions |
//! | `leaks.rs` | Looks at a call's output |
//! | `basic/` | Makes do with a host that takes no snapshots |

mod basic;
pub mod by_path;
mod drafts;
mod judge;
mod known;
pub mod leaks;
mod marks;
mod record;
pub mod undo;
mod versions;

pub use basic::take_over;
pub use record::{blocks_stop, excuse, take_in};

use crate::context::Context;
use crate::facts::Answer;
use crate::state::{View, Watch};
use crate::wit::types::Call;
use intent_review_rules::{Effects, Rule};
use intent_review_tree::{Change, Elsewhere, Look, Scope, Seen};
use marks::Marks;

/// The parts of a session that looking at the project takes.
pub struct Watcher<'a> {
    pub rules: Vec<&'a Rule>,
    pub revision: u32,
    pub view: &'a View,
    pub watch: &'a mut Watch,
    /// The names of the calls that have started and not ended.
    pub running: &'a mut Vec<String>,
}

/// The result of one look.
pub struct Sight<'a> {
    /// The error is the cause for which the host could not look.
    pub seen: Result<Seen, String>,
    pub blame: Blame<'a>,
    /// When the latest background job began.
    pub job: Option<u64>,
    /// The look before this one failed.
    pub had_lapsed: bool,
}

/// Who may have been changing files since the last look.
#[derive(Clone, Copy)]
pub enum Blame<'a> {
    /// None of the session's calls was running.
    Nobody,
    /// A call with these effects has just ended. It is given unless others are running too.
    Call(Option<&'a Call>, &'a Effects),
    /// One of its calls is running.
    Running,
    /// A call never reported back, or an earlier look failed.
    Unknown,
}

impl<'a> Blame<'a> {
    fn effects(self) -> Option<&'a Effects> {
        if let Self::Call(_, effects) = self { Some(effects) } else { None }
    }
}

impl Sight<'_> {
    /// Whether a call has just ended, and has changed no files but [`Self::agents_files`].
    pub fn shows_all_of_a_call(&self) -> bool {
        matches!(self.blame, Blame::Call(Some(_), _))
            && self.seen.as_ref().is_ok_and(|it| it.is_complete)
    }

    /// The files that the session's own calls have changed, other than those that git ignores.
    pub fn agents_files(&self) -> Vec<&str> {
        let (Blame::Call(..) | Blame::Running, Ok(seen)) = (self.blame, &self.seen) else {
            return Vec::new();
        };
        let is_work = |change: &&Change| {
            !(change.ignored || change.brought_in || change.is_folder())
                && change.elsewhere != Elsewhere::Wrote
        };
        seen.changes.iter().filter(is_work).map(|change| change.path.as_str()).collect()
    }

    /// Whether the look has found everything as `view` has it.
    pub fn is_nothing_new(&self, view: &View) -> bool {
        self.seen.as_ref().is_ok_and(|seen| {
            seen.snapshot == view.snapshot
                && seen.listed == view.hidden
                && seen.changes.is_empty()
                && seen.gaps.is_empty()
                && view.restored.is_empty()
        })
    }
}

pub fn scope<'r>(rules: impl IntoIterator<Item = &'r Rule>) -> Scope {
    let mut scope = Scope::default();
    rules.into_iter().for_each(|rule| rule.widen(&mut scope));
    scope.without_repeats()
}

impl Watcher<'_> {
    /// Takes the project as it is now, when a session starts or is resumed.
    pub fn session_starts(&mut self, cx: Context) -> Option<Sight<'static>> {
        self.watch.surveyed = 0;
        let blame = self.idle_or(Blame::Unknown);
        let sight = self.look(blame, cx);
        Marks(self.running).clear(sight.as_ref());
        sight
    }

    /// A turn that was interrupted ends without a Stop, and leaves its calls marked as running.
    pub fn turn_starts(&mut self, cx: Context) -> Option<Sight<'static>> {
        let sight = self.look_if_marked(Blame::Unknown, cx);
        Marks(self.running).end_where(|_| true);
        sight
    }

    /// The user has written while the turn goes on. The message may bring new rules, by which the
    /// changes so far must not be judged.
    pub fn turn_goes_on(&mut self, cx: Context) -> Option<Sight<'static>> {
        self.look_if_marked(Blame::Running, cx)
    }

    /// Takes in what has changed so far, after the rules have changed or before a restore.
    pub fn catch_up(&mut self, cx: Context) -> Option<Sight<'static>> {
        let blame = self.idle_or(Blame::Running);
        self.look(blame, cx)
    }

    /// `is_excused` says that the call breaks a rule with the user's leave.
    pub fn call_starts(
        &mut self,
        call: &Call,
        effects: &Effects,
        is_excused: bool,
        cx: Context,
    ) -> Option<Sight<'static>> {
        if !is_excused && !self.is_open_ended(effects) {
            return None;
        }
        let blame = self.idle_or(Blame::Running);
        let sight = self.look(blame, cx);
        if sight.is_some() {
            Marks(self.running).start(call, cx);
        }
        sight
    }

    pub fn call_ended<'c>(
        &mut self,
        call: &'c Call,
        effects: &'c Effects,
        cx: Context,
    ) -> Option<Sight<'c>> {
        let was_marked = Marks(self.running).has(call, cx);
        if !was_marked && !self.is_open_ended(effects) {
            return None;
        }
        // Without a mark, there was no look when the call began.
        let alone = (Marks(self.running).calls() == 1).then_some(call);
        let sight =
            self.look(if was_marked { Blame::Call(alone, effects) } else { Blame::Unknown }, cx);
        let mut marks = Marks(self.running);
        marks.end(call, cx);
        if sight.is_some() && call.runs_on(effects) {
            marks.start_job(cx.now());
        }
        sight
    }

    /// Ends this agent's calls that never reported back, as when the user has refused one.
    pub fn batch_ended(&mut self, cx: Context) -> Option<Sight<'static>> {
        if !Marks(self.running).has_calls_of(cx) {
            return None;
        }
        let sight = self.look(Blame::Unknown, cx);
        Marks(self.running).end_calls_of(cx);
        sight
    }

    /// `has_breach` says that a breach is open, which the agent may have mended by hand.
    pub fn turn_ends(&mut self, has_breach: bool, cx: Context) -> Option<Sight<'static>> {
        // Another session may have changed a protected file.
        let protects = self.rules.iter().any(|rule| rule.protected().is_some());
        if self.running.is_empty() && !has_breach && !protects {
            return None;
        }
        let has_own_calls = Marks(self.running).has_calls_of(cx);
        let blame = self.idle_or(if has_own_calls { Blame::Unknown } else { Blame::Running });
        let sight = self.look(blame, cx);
        let mut marks = Marks(self.running);
        marks.end_calls_of(cx);
        // Codex goes on while a command is still running, and never says so.
        if has_own_calls && !cx.event.harness.reports_batches {
            marks.start_job(cx.now());
        }
        sight
    }

    fn is_open_ended(&self, effects: &Effects) -> bool {
        self.rules.iter().any(|rule| rule.needs_second_look(effects))
    }

    fn idle_or(&mut self, busy: Blame<'static>) -> Blame<'static> {
        if Marks(self.running).calls() > 0 { busy } else { Blame::Nobody }
    }

    fn look_if_marked(&mut self, busy: Blame<'static>, cx: Context) -> Option<Sight<'static>> {
        let blame = self.idle_or(busy);
        (!self.running.is_empty()).then(|| self.look(blame, cx)).flatten()
    }

    /// Returns `None` if there is nothing to watch, or if the host has yet to answer.
    fn look<'c>(&mut self, blame: Blame<'c>, cx: Context) -> Option<Sight<'c>> {
        let scope = scope(self.rules.iter().copied());
        // An open question may yet lead to a denial, and then no look is needed.
        if scope.is_empty() || !cx.facts.complete() {
            return None;
        }
        let (session, since) = (cx.session_id().to_owned(), self.view.snapshot.clone());
        let look = Look { session, since, scope, restored: self.view.restored.clone() };
        let seen = match cx.facts.query(&look) {
            Answer::Given(seen) => Ok(seen),
            Answer::Failed(cause) => Err(cause),
            Answer::Unavailable => Ok(basic::look(&look, self.revision, self.watch, cx)?),
            Answer::Awaited => return None,
        };
        let mut marks = Marks(self.running);
        let had_lapsed = marks.note_look(seen.is_ok(), cx.now());
        let blame = if had_lapsed { Blame::Unknown } else { blame };
        Some(Sight { seen, blame, job: marks.job(), had_lapsed })
    }
}
