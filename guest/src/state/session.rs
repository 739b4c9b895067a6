//! One conversation's state.

use super::reviews::Reviews;
use super::{Constraint, FORMAT, Unknown, is_default, keep_last};
use crate::store::record::Versioned;
use crate::text::{MARK, digest, excerpt, short_digest, take_page};
use intent_review_rules::Rule;
use serde::{Deserialize, Serialize};

const LOG_ENTRIES: usize = 60;
const REMEMBERED_REMOVALS: usize = 20;
const UNDO_STEPS: usize = 10;
const NOTE_BYTES: usize = 256 << 10;

/// `oldest_reader`, `id`, `reviews` and `constraints` have no default: a file without them is damaged.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Session {
    #[serde(skip)]
    pub was_edited: bool,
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
    /// The revision, id and start of the text of the latest removals, for agents yet to hear of them.
    #[serde(default)]
    pub removed: Vec<(u32, String, String)>,
    #[serde(default)]
    pub undo: Vec<Undo>,
    /// `Config::pinned_digest` when the pinned constraints were last copied in.
    #[serde(default)]
    pub pinned: String,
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
    /// The `first` commands of `require-before` rules that have succeeded since the last edit.
    #[serde(default)]
    pub satisfied: Vec<String>,
    #[serde(default)]
    pub watch: Watch,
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
    /// Digests of lasting problems that the user has been told about.
    #[serde(default)]
    pub warned: Vec<String>,
    /// Time, kind and detail.
    #[serde(default)]
    pub log: Vec<(u64, String, String)>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// What one agent's context holds, and what is on its way there.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Audience {
    /// The first line of its brief. Empty if its context has none.
    pub brief: String,
    /// It lost a context, so the next brief must come before any work.
    pub lost: bool,
    /// Briefs so far. Claude Code drops text that repeats earlier text, so no two may be alike.
    pub briefs: u32,
    /// The revision of the constraints that it knows.
    pub revision: u32,
    /// What it must read before its next work call.
    pub owed: String,
    /// What it should hear at the next chance.
    pub notes: String,
    pub hold: Option<Hold>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Part of a restore went out as a denial, which the other calls of that response have not seen.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hold {
    pub at: u64,
    /// Digest of the denied call. If it comes again, the model has read the denial.
    pub call: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub id: Option<String>,
    /// Stops blocked since the turn began.
    pub blocks: u32,
    /// The start of our latest Stop reason, which some harnesses send back as a prompt.
    pub stop_reason: Option<String>,
    /// The latest call put a plan to the user.
    pub plan_proposed: bool,
    /// When a turn last began or ended while tasks were open.
    pub moved_at: u64,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lineage {
    /// Forked from a session that the host has not yet been able to name.
    UnknownParent,
    /// Begun by clearing this session, whose constraints were left behind.
    Cleared(String),
}

/// One change to the constraints, backwards. An empty one stands for a change to the pinned ones.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Undo {
    pub remove: Vec<String>,
    pub restore: Vec<Constraint>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Approval {
    pub id: String,
    /// Digest of the call.
    pub call: String,
    pub summary: String,
    pub constraint: String,
    pub at: u64,
    /// The latest review at the time. Only a later message can approve.
    pub after_review: u32,
    pub granted: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// The files under `protect-path` rules. Paths are relative to the project root.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    /// The session's revision, and the time, when the files were last looked for.
    pub revision: u32,
    pub surveyed: u64,
    pub files: Vec<WatchedFile>,
    /// Folders in which a protected file may appear, with their fingerprints.
    pub folders: Vec<(String, u64)>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WatchedFile {
    pub path: String,
    pub fingerprint: u64,
    /// The copy of the version to keep.
    pub kept: Option<String>,
    /// A call changed it, and it has not been put back.
    #[serde(skip_serializing_if = "is_default")]
    pub changed: bool,
    /// The copy that `kept` took over from, where the user may yet want it.
    #[serde(skip_serializing_if = "is_default")]
    pub earlier: Option<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Versioned for Session {
    fn oldest_reader(&self) -> u32 {
        self.oldest_reader
    }

    fn mark_edited(&mut self) {
        self.was_edited = true;
    }
}

/// Three characters that tell a session's review ids from another's.
pub fn tag(session_id: &str) -> String {
    digest(&[session_id]).chars().take(3).collect()
}

impl Undo {
    pub fn is_empty(&self) -> bool {
        self.remove.is_empty() && self.restore.is_empty()
    }
}

impl Audience {
    pub fn lose_context(&mut self) {
        self.brief.clear();
        self.owed.clear();
        self.hold = None;
        self.lost = true;
    }

    pub fn note(&mut self, text: &str) {
        self.notes.push_str(&format!("{MARK} {}\n", text.trim_end()));
        while self.notes.len() > NOTE_BYTES {
            take_page(&mut self.notes, NOTE_BYTES / 8, true);
        }
    }
}

impl Session {
    pub const MAX_CONSTRAINTS: usize = 1000;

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

    pub fn free_id(&self, prefix: &str) -> String {
        Constraint::free_id(prefix, &self.constraints)
    }

    /// Adds the constraint, or replaces the one with its id, and returns that one.
    pub fn put(&mut self, mut constraint: Constraint) -> Option<Constraint> {
        self.revision = self.revision.saturating_add(1);
        constraint.revision = self.revision;
        match self.constraints.iter_mut().find(|old| old.id == constraint.id) {
            Some(old) => Some(std::mem::replace(old, constraint)),
            None => {
                self.constraints.push(constraint);
                None
            }
        }
    }

    pub fn take(&mut self, id: &str) -> Option<Constraint> {
        let gone = self
            .constraints
            .remove(self.constraints.iter().position(|constraint| constraint.id == id)?);
        self.revision = self.revision.saturating_add(1);
        self.removed.push((self.revision, gone.id.clone(), excerpt(&gone.text, 60)));
        keep_last(&mut self.removed, REMEMBERED_REMOVALS);
        Some(gone)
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

    pub fn record(&mut self, now: u64, kind: &str, detail: String) {
        self.log.push((now, kind.to_owned(), excerpt(&detail, 300)));
        keep_last(&mut self.log, LOG_ENTRIES);
    }

    /// Tells the user something, and logs it.
    pub fn tell(&mut self, now: u64, kind: &str, line: String) {
        self.record(now, kind, line.clone());
        self.notices.push(line);
    }

    pub fn was_warned(&self, line: &str) -> bool {
        self.warned.contains(&short_digest(&[line]))
    }

    /// Tells the user of a lasting problem, and remembers having done so.
    pub fn warn(&mut self, now: u64, line: String) {
        self.warned.push(short_digest(&[&line]));
        keep_last(&mut self.warned, 20);
        self.tell(now, "problem", line);
    }

    /// This record is in use because a later one, now at `kept`, is damaged.
    pub fn fell_back(&mut self, kept: &str, now: u64) {
        self.main.lose_context();
        self.main.note(
            "Saved state was damaged, so the latest message or change may be missing from it.",
        );
        let advice = "Using the last good state: check `intent-review status`, and repeat your last condition if it is missing";
        self.tell(
            now,
            "damage",
            format!(
                "this session's state was damaged, and is kept as .intent-review/{kept}. {advice}."
            ),
        );
    }

    /// The edit most likely reached the generation before too, so there is nothing to fall back on.
    pub fn report_edit(&mut self, now: u64) {
        let cause = "another program changed this session's files in .intent-review/, as a search and replace \
            over the whole project does, so the stored constraints may no longer be";
        self.main.note(&format!(
            "Note that {cause} the user's words. Leave that folder out of such commands."
        ));
        self.tell(
            now,
            "damage",
            format!(
                "{cause} your words. Check `intent-review status`, and restate any that are wrong."
            ),
        );
    }
}
