//! One conversation's state.

use super::{
    Allowance, Approval, Audience, Changes, Constraint, Counted, FORMAT, Following, Owner,
    Progress, Reviews, Source, Tallies, Translations, Unknown, Watch, is_default, keep_last,
};
use crate::text::{digest, excerpt};
use intent_review_rules::{Passed, Rule};
use intent_review_words::Language;
use serde::{Deserialize, Serialize};
use std::fmt::Display;

const REMEMBERED_REMOVALS: usize = 20;
const UNDO_STEPS: usize = 10;
const MAX_SUBAGENTS: usize = 32;

/// `oldest_reader`, `id`, `reviews` and `constraints` have no default: a file without them is damaged.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// These two are made afresh with each save, so they must not be kept among the unknown fields.
    #[serde(default, rename = "sum", skip_serializing)]
    pub _sum: serde::de::IgnoredAny,
    #[serde(default, rename = "outline", skip_serializing)]
    pub _outline: serde::de::IgnoredAny,
    pub oldest_reader: u32,
    pub id: String,
    #[serde(default)]
    pub harness: String,
    #[serde(default)]
    pub started: u64,
    /// When an event last changed this record.
    #[serde(default)]
    pub active: u64,
    #[serde(default)]
    pub last_message: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub imported: bool,
    pub reviews: Reviews,
    pub constraints: Vec<Constraint>,
    #[serde(default)]
    pub revision: u32,
    /// The latest removals, for agents that have not heard of them yet. Each has the revision, the
    /// id and the start of the text.
    #[serde(default)]
    pub removed: Vec<(u32, String, String)>,
    #[serde(default)]
    pub undo: Vec<Undo>,
    /// `Settings::pins_digest` when the pins were last copied in.
    #[serde(default, rename = "pinned")]
    pub pins_digest: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub following: Following,
    #[serde(default)]
    pub main: Audience,
    #[serde(default)]
    pub subagents: Vec<(String, Audience)>,
    #[serde(default)]
    pub turn: Turn,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lineage: Option<Lineage>,
    #[serde(default)]
    pub approvals: Vec<Approval>,
    #[serde(default)]
    pub approvals_issued: u32,
    /// The approvals of the calls that are running, each with its call's digest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_use: Vec<(String, Approval)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub allowances: Vec<Allowance>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: Progress,
    /// The `first` commands of `require-before` rules that have succeeded since the last edit.
    #[serde(default)]
    pub satisfied: Vec<String>,
    #[serde(default)]
    pub watch: Watch,
    #[serde(default, skip_serializing_if = "is_default")]
    pub changes: Changes,
    /// Tasks that the user was told of, each as `Task::key`.
    #[serde(default)]
    pub announced_tasks: Vec<u64>,
    /// Tasks that were withdrawn, or whose response the agent was given.
    #[serde(default)]
    pub closed_tasks: Vec<u64>,
    /// Duties that fired here, each with its time of completion as it stood then.
    #[serde(default)]
    pub fired_duties: Vec<(String, Option<u64>)>,
    /// Lines for the user, waiting for a reply that can carry them.
    #[serde(default)]
    pub notices: Vec<String>,
    /// The lasting problems that the user has been told about, each as `Notice::lasting`.
    #[serde(default)]
    pub warned: Vec<String>,
    /// Each entry has a time, a kind and a detail.
    #[serde(default)]
    pub log: Vec<(u64, String, String)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tallies: Tallies,
    /// Of the details in the log, and of the changes of rules that wait for approval.
    #[serde(default, skip_serializing_if = "is_default")]
    pub translations: Translations,
    /// The tag of the language that the user writes in, unless that is English.
    #[serde(default, skip_serializing_if = "is_default")]
    pub writes_in: Option<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    /// Stops blocked since the turn began.
    pub blocks: u32,
    /// The start of our latest Stop reason, which some harnesses send back as a prompt.
    #[serde(skip_serializing_if = "is_default")]
    pub stop_reason: Option<String>,
    /// The latest call put a plan to the user.
    #[serde(skip_serializing_if = "is_default")]
    pub plan_proposed: bool,
    /// When a turn last began or ended while tasks were open.
    pub moved_at: u64,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lineage {
    /// Forked from a session that the host has not yet been able to name.
    UnknownParent,
    /// Begun by clearing this session, whose constraints were left behind.
    Cleared(String),
}

/// What it takes to undo one change to the constraints. An empty one stands for a change to the pins.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Undo {
    pub remove: Vec<String>,
    pub restore: Vec<Constraint>,
    /// The ids of the constraints that were lifted for a while.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allowed: Vec<String>,
}

/// The short name of a session, which ends its review ids: `r1-043` is a review of session `043`.
pub fn tag(session_id: &str) -> String {
    digest(&[session_id]).chars().take(3).collect()
}

impl Undo {
    pub fn is_empty(&self) -> bool {
        self.remove.is_empty() && self.restore.is_empty() && self.allowed.is_empty()
    }
}

impl Session {
    pub const MAX_CONSTRAINTS: usize = 1000;
    pub const LOG_ENTRIES: usize = 60;

    pub fn new(id: &str, now: u64) -> Self {
        Self {
            oldest_reader: FORMAT,
            id: id.to_owned(),
            started: now,
            active: now,
            ..Self::default()
        }
    }

    pub fn review_id(&self, number: u32) -> String {
        format!("r{number}-{}", tag(&self.id))
    }

    pub fn pending_review(&self) -> Option<String> {
        self.reviews.pending.last().map(|message| self.review_id(message.review))
    }

    pub fn constraint(&self, id: &str) -> Option<&Constraint> {
        self.constraints.iter().find(|constraint| constraint.id == id)
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.constraints.iter().flat_map(|constraint| &constraint.rules)
    }

    pub fn passed(&self) -> Passed<'_> {
        self.progress.passed(&self.satisfied)
    }

    /// Notes that the constraint has got in the agent's way.
    pub fn guard(&mut self, id: &str) {
        let own = self.constraints.iter_mut().filter(|one| one.id == id && !one.is_locked());
        own.for_each(|constraint| constraint.guarded = true);
    }

    /// Counts something for each of the constraints that have these ids.
    pub fn count(&mut self, ids: &[String], counted: Counted) {
        for constraint in self.constraints.iter().filter(|one| ids.contains(&one.id)) {
            self.tallies.count(&constraint.id, &constraint.text, counted);
        }
    }

    pub fn free_id(&self, prefix: &str) -> String {
        Constraint::free_id(prefix, &self.constraints)
    }

    /// Adds the constraint, or replaces the one with its id, and returns that one.
    pub fn put(&mut self, mut constraint: Constraint) -> Option<Constraint> {
        self.revision = self.revision.saturating_add(1);
        constraint.revision = self.revision;
        self.drop_mends(&constraint.id);
        let loses_a_rule =
            |old: &&Constraint| old.rules.iter().any(|it| !constraint.rules.contains(it));
        if let Some(old) = self.constraint(&constraint.id).filter(loses_a_rule).cloned() {
            self.drop_denials(&old);
        }
        match self.constraints.iter_mut().find(|old| old.id == constraint.id) {
            Some(old) => {
                self.progress.hand_over(&old.rules, &constraint.rules);
                Some(std::mem::replace(old, constraint))
            }
            None => {
                self.constraints.push(constraint);
                None
            }
        }
    }

    /// Cuts an adopted constraint loose from its layer, so that a change to it stays in this session.
    /// It must still be among the constraints, as it was before the change.
    pub fn make_own(&mut self, constraint: Constraint) -> Constraint {
        if !constraint.is_adopted() {
            return constraint;
        }
        self.following.lifted.extend(self.constraint(&constraint.id).map(Constraint::identity));
        Constraint { owner: Owner::Model, source: Source::default(), ..constraint }
    }

    pub fn take(&mut self, id: &str) -> Option<Constraint> {
        let gone = self
            .constraints
            .remove(self.constraints.iter().position(|constraint| constraint.id == id)?);
        self.revision = self.revision.saturating_add(1);
        self.drop_mends(id);
        self.drop_denials(&gone);
        self.approvals.retain(|one| one.breaks != [id]);
        self.allowances.retain(|allowance| allowance.constraint != id);
        self.removed.push((self.revision, gone.id.clone(), excerpt(&gone.text, 60)));
        keep_last(&mut self.removed, REMEMBERED_REMOVALS);
        Some(gone)
    }

    /// What the user was asked to agree to was a change from the constraint as it was then.
    fn drop_mends(&mut self, id: &str) {
        self.approvals.retain(|one| one.mend.as_ref().is_none_or(|mend| mend.constraint != id));
    }

    /// Forgets the denied calls that only this constraint stopped.
    fn drop_denials(&mut self, gone: &Constraint) {
        let Self { approvals, constraints, .. } = self;
        approvals.retain_mut(|approval| {
            if approval.granted || approval.mend.is_some() {
                return true;
            }
            if approval.breaks.is_empty() {
                // The first release stored only the text.
                return approval.constraint != excerpt(&gone.text, 200);
            }
            approval.breaks.retain(|id| *id != gone.id);
            let first = approval.breaks.first();
            if let Some(first) = constraints.iter().find(|one| Some(&one.id) == first) {
                approval.constraint = excerpt(&first.text, 200);
            }
            first.is_some()
        });
    }

    /// Removes the constraints that pass the test, and returns them.
    pub fn take_where(&mut self, test: impl Fn(&Constraint) -> bool) -> Vec<Constraint> {
        let ids: Vec<_> =
            self.constraints.iter().filter(|one| test(one)).map(|one| one.id.clone()).collect();
        ids.iter().filter_map(|id| self.take(id)).collect()
    }

    /// Whether every removal after `revision` is still in `removed`.
    pub fn remembers_since(&self, revision: u32) -> bool {
        self.removed.len() < REMEMBERED_REMOVALS
            || self.removed.first().is_some_and(|first| first.0 <= revision)
    }

    pub fn remember(&mut self, undo: Undo) {
        if !undo.is_empty() {
            self.undo.push(undo);
            keep_last(&mut self.undo, UNDO_STEPS);
        }
    }

    /// Keeps an undo that is meant for a pin from taking back the change before it.
    pub fn remember_pinning(&mut self) {
        if self.undo.last().is_some_and(|undo| !undo.is_empty()) {
            self.undo.push(Undo::default());
        }
    }

    pub fn record(&mut self, now: u64, kind: &str, detail: &dyn Display, language: Language) {
        let detail = self.translations.keep([language], || excerpt(&detail.to_string(), 300));
        self.log.push((now, kind.to_owned(), detail));
        keep_last(&mut self.log, Self::LOG_ENTRIES);
    }

    /// What this subagent, or the main agent for `None`, has been told.
    pub fn audience(&self, agent: Option<&str>) -> Option<&Audience> {
        let Some(agent) = agent else { return Some(&self.main) };
        self.subagents.iter().find(|(id, _)| id == agent).map(|(_, audience)| audience)
    }

    /// Like `audience`, but adds a subagent that has not been seen before.
    pub fn audience_mut(&mut self, agent: Option<&str>) -> &mut Audience {
        let Some(agent) = agent else { return &mut self.main };
        let index = self.subagents.iter().position(|(id, _)| id == agent).unwrap_or_else(|| {
            keep_last(&mut self.subagents, MAX_SUBAGENTS - 1);
            self.subagents.push((agent.to_owned(), Audience::default()));
            self.subagents.len() - 1
        });
        &mut self.subagents[index].1
    }
}
