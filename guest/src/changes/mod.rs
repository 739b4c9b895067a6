//! Notices when a protected file changes in a way that reading the call could not foresee.
//!
//! The files' fingerprints are compared around calls. A change while a call with unseen effects is
//! running counts as the agent's, and is reported. Any other change counts as the user's, and
//! becomes the version to keep.

mod compare;
pub mod copies;
mod survey;

use crate::context::Context;
use crate::messages::Outbox;
use crate::state::Watch;
use crate::text::short_digest;
use crate::wit::types::Call;
use intent_review_rules::{ChangedFiles, Effects, Rule};

/// Ends the name of a running call that outlasts its return.
const BACKGROUND: &str = ".background";

/// The parts of a session that watching its files takes.
pub struct Watcher<'a> {
    pub rules: Vec<&'a Rule>,
    pub revision: u32,
    pub watch: &'a mut Watch,
    /// The names of the calls that have started and not ended.
    pub running: &'a mut Vec<String>,
}

/// Whose a change is.
#[derive(Clone, Copy)]
pub enum Blame<'a> {
    Nobody,
    /// It is the agent's if one of its calls is running.
    Running,
    /// This call has ended. `allowed` holds the files that it was seen, and allowed, to change.
    After {
        call: &'a Call,
        unseen_effects: bool,
        allowed: Option<&'a ChangedFiles>,
    },
}

impl Watcher<'_> {
    /// Takes the files as they are now, at the start of a session.
    pub fn start_afresh(&mut self, cx: Context, out: &mut Outbox) {
        self.running.clear();
        self.watch.surveyed = 0;
        self.compare(Blame::Nobody, cx, out);
    }

    pub fn call_starts(&mut self, call: &Call, effects: &Effects, cx: Context, out: &mut Outbox) {
        if !effects.only_reads() || !self.running.is_empty() {
            self.compare(Blame::Running, cx, out);
            self.mark_running(call, effects, cx);
        }
    }

    pub fn call_ended(&mut self, call: &Call, effects: &Effects, cx: Context, out: &mut Outbox) {
        if effects.only_reads() && self.running.is_empty() {
            return;
        }
        let (site, seen) = (cx.site(), call.for_rules());
        let is_broken = |rule: &&Rule| {
            rule.protected().is_some() && rule.judge(&seen, effects, &site, &[]).is_some()
        };
        // A call that visibly breaks the rule has run, so the user approved it or only wanted a warning.
        let allowed = self.rules.iter().any(is_broken).then(|| effects.changed_files(&site));
        let unseen_effects = call.has_unseen_effects(effects);
        self.compare(Blame::After { call, unseen_effects, allowed: allowed.as_ref() }, cx, out);

        let name = running_name(call, cx);
        let began_in_foreground = self.running.contains(&name);
        self.running.retain(|running| *running != name);
        if began_in_foreground && call.runs_on(effects) {
            self.mark_running(call, effects, cx);
        }
    }

    /// Ends this agent's calls that never reported back, other than those in the background.
    pub fn batch_ended(&mut self, cx: Context, out: &mut Outbox) {
        let prefix = agent_prefix(cx);
        let is_over = |name: &String| name.starts_with(&prefix) && !name.ends_with(BACKGROUND);
        if self.running.iter().any(is_over) {
            self.compare(Blame::Running, cx, out);
            self.running.retain(|name| !is_over(name));
        }
    }

    /// Ends all of this agent's calls. Returns whether a protected file was found changed.
    pub fn turn_ended(&mut self, cx: Context, out: &mut Outbox) -> bool {
        let (reported, prefix) = (self.compare(Blame::Running, cx, out), agent_prefix(cx));
        self.running.retain(|name| !name.starts_with(&prefix));
        reported
    }

    fn mark_running(&mut self, call: &Call, effects: &Effects, cx: Context) {
        let watches = !self.watch.files.is_empty() || !self.watch.folders.is_empty();
        if watches && call.has_unseen_effects(effects) {
            let suffix = if call.runs_on(effects) { BACKGROUND } else { "" };
            self.running.push(running_name(call, cx) + suffix);
        }
    }
}

fn agent_prefix(cx: Context) -> String {
    cx.agent().map_or("main.".to_owned(), |agent| short_digest(&[agent]) + ".")
}

fn running_name(call: &Call, cx: Context) -> String {
    agent_prefix(cx) + &call.id.as_ref().map_or_else(|| call.digest(), |id| short_digest(&[id]))
}
