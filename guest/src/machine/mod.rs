//! The state machine. Equal state, event, time and facts give an equal verdict and state.

mod agent_command;
mod approvals;
mod brief;
mod call;
mod delivery;
mod duties;
pub mod enforce;
mod lineage;
pub mod message;
mod pinned;
mod stop;
mod submission;
mod survey;
mod tasks;
pub mod watch;

pub use agent_command::is_for_us;
pub use lineage::copy_constraints;
pub use pinned::copy_pinned;

use crate::facts::Facts;
use crate::state::{Session, World};
use crate::text::visible;
use crate::wit::hooks::{Decision, Event, EventKind, Verdict};
use intent_review_rules::Site;

/// More lines than this are of no use in a terminal.
const MAX_NOTICES: usize = 250;

/// Looks up another session of this project.
pub type Archive<'a> = &'a dyn Fn(&str) -> Option<Session>;

/// One event being decided.
struct Step<'a> {
    world: &'a mut World,
    event: &'a Event,
    facts: &'a Facts<'a>,
    archive: Archive<'a>,
    now: u64,
    /// Ends whatever the model is told: the review to submit, which must come last and must fit.
    last_word: String,
    alert: Option<String>,
}

pub fn step(world: &mut World, event: &Event, facts: &Facts, archive: Archive) -> Verdict {
    let now = facts.situation.now;
    let mut step =
        Step { world, event, facts, archive, now, last_word: String::new(), alert: None };
    step.trace_lineage();
    copy_pinned(step.world, now);
    let decision = match &event.kind {
        EventKind::Start(kind) => step.start(*kind),
        EventKind::Message(message) => step.message(message),
        EventKind::BeforeCall(call) => step.before_call(call),
        EventKind::AfterCall(result) => step.after_call(result),
        EventKind::CallsDone(refusals) => step.calls_done(refusals),
        EventKind::Stop(again) => step.stop(*again),
        EventKind::End => step.end(),
        EventKind::ModelRequest(_) | EventKind::Other(_) => Decision::Pass,
    };
    let (decision, context) = step.deliver(decision);
    let notice = step.notice();
    if step.world.session.is_changed() {
        step.world.session.active = now;
        step.world.session.harness.clone_from(&event.harness.name);
        if step.world.is_new {
            step.enrol();
        }
    }
    if matches!(event.kind, EventKind::Stop(_)) {
        step.enrol_if_lost();
    }
    Verdict { decision, context, notice, alert: step.alert }
}

impl<'a> Step<'a> {
    fn is_main(&self) -> bool {
        self.event.agent.is_none()
    }

    fn site(&self) -> Site<'a> {
        self.facts.site(self.event.harness.home.as_deref(), &self.event.harness.scratch_folders)
    }

    fn record(&mut self, kind: &str, detail: String) {
        self.world.session.record(self.now, kind, detail);
    }

    fn tell(&mut self, kind: &str, line: String) {
        self.world.session.tell(self.now, kind, line);
    }

    /// What the user has yet to be told, if this event's reply is shown to them.
    fn notice(&mut self) -> Option<String> {
        if matches!(
            self.event.kind,
            EventKind::End | EventKind::ModelRequest(_) | EventKind::Other(_)
        ) {
            return None;
        }
        let World { session, config_problem, problems, .. } = &mut *self.world;
        for problem in config_problem.iter().chain(&*problems) {
            let line = format!("{}. Next: {}.", problem.cause, problem.hint);
            if !session.was_warned(&line) {
                session.warn(self.now, line);
            }
        }
        if session.notices.is_empty() {
            return None;
        }
        let mut lines = std::mem::take(&mut session.notices);
        if lines.len() > MAX_NOTICES {
            let more = lines.split_off(MAX_NOTICES).len();
            lines.push(format!("and {more} more; see `intent-review status`"));
        }
        Some(lines.iter().map(|line| for_user(line)).collect::<Vec<_>>().join("\n"))
    }
}

pub fn for_user(line: &str) -> String {
    format!("intent-review: {}", visible(line).replace('\t', " "))
}

/// Runs in place of a call that the hook has dealt with. Only our own fixed words go in it.
pub fn echo(words: &'static str) -> Decision {
    Decision::Substitute(format!("echo 'intent-review: {words}'"))
}
