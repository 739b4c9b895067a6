//! The entries of a submission. Each one must quote the user.

use crate::context::Context;
use crate::enforce::approvals;
use crate::input::{WrittenConstraint, name, read, sized};
use crate::messages::{Change, Mistake, Note, Notice, Outbox};
use crate::state::{Approval, Constraint, Session, Sources, Undo};
use crate::wit::types::{Action, Call, ShellCommand};
use serde::Deserialize;
use serde_json::Value;

const MAX_COMMAND_CHARS: usize = 20_000;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Op {
    Add,
    Replace,
    Remove,
    Approve,
}

/// Models often repeat the rest of the constraint here, so other fields are ignored.
#[derive(Deserialize)]
struct Removal {
    id: String,
    source_quote: Option<String>,
}

/// With `id`, it approves a call that was denied. With `command`, it approves one that the user
/// allowed before it was tried.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Approving {
    id: Option<String>,
    command: Option<String>,
    source_quote: Option<String>,
}

/// Which messages an entry may quote.
#[derive(Clone, Copy, PartialEq)]
enum Quotable {
    /// An entry that lifts something must quote a message that this review covers.
    Unreviewed,
    /// An entry that only restricts may also quote a message in which the model overlooked it.
    Recent,
}

/// A copy of the session, to which the entries are applied one by one.
pub struct Draft<'a> {
    session: Session,
    unreviewed: Sources<'a>,
    recent: Sources<'a>,
    /// The call that makes the submission.
    call: &'a Call,
    cx: Context<'a>,
    undo: Undo,
    enforced: Vec<(Constraint, Vec<String>)>,
    out: Outbox,
}

impl<'a> Draft<'a> {
    pub fn new(session: &'a Session, review: u32, call: &'a Call, cx: Context<'a>) -> Self {
        Self {
            session: session.clone(),
            unreviewed: Sources::new(session.reviews.covered(review)),
            recent: Sources::new(session.reviews.recent.iter()),
            call,
            cx,
            undo: Undo::default(),
            enforced: Vec::new(),
            out: Outbox::default(),
        }
    }

    pub fn apply(&mut self, entry: &Value) -> Result<(), Mistake> {
        let mut fields = entry.as_object().cloned().unwrap_or_default();
        let op = fields.remove("op").and_then(|op| read(&op).ok()).ok_or(Mistake::UnknownOp)?;
        let fields = Value::Object(fields);
        match op {
            Op::Add => self.add(&read(&fields)?),
            Op::Replace => self.replace(&read(&fields)?),
            Op::Remove => self.remove(&read(&fields)?),
            Op::Approve => self.approve(&read(&fields)?),
        }
    }

    /// The changed session. What there is to say about the changes goes to `out`.
    pub fn finish(mut self, out: &mut Outbox) -> Session {
        out.append(self.out);
        if !self.enforced.is_empty() {
            out.note(Note::Enforced(self.enforced));
        }
        self.session.remember(self.undo);
        self.session
    }

    fn add(&mut self, written: &WrittenConstraint) -> Result<(), Mistake> {
        let constraint = written.to_new()?;
        self.quote(written.source_quote.as_deref(), Quotable::Recent)?;
        if self.session.constraint(&constraint.id).is_some() {
            return Err(Mistake::IdTaken { id: constraint.id, free: self.session.free_id("c") });
        }
        if self.session.constraints.len() >= Session::MAX_CONSTRAINTS {
            return Err(Mistake::TooManyConstraints { limit: Session::MAX_CONSTRAINTS });
        }
        self.undo.remove.push(constraint.id.clone());
        self.store(constraint, Change::Added);
        Ok(())
    }

    fn replace(&mut self, written: &WrittenConstraint) -> Result<(), Mistake> {
        let old = self.changeable(&written.id)?;
        let new = written.applied_to(old.clone())?;
        self.quote(written.source_quote.as_deref(), Quotable::Unreviewed)?;
        self.keep_for_undo(old);
        self.store(new, Change::Replaced);
        Ok(())
    }

    fn remove(&mut self, removal: &Removal) -> Result<(), Mistake> {
        let old = self.changeable(&removal.id)?;
        let (quote, _) = self.quote(removal.source_quote.as_deref(), Quotable::Unreviewed)?;
        self.session.take(&old.id);
        self.out.tell(Notice::Constraint(Change::Withdrawn(old.clone(), quote)));
        self.keep_for_undo(old);
        Ok(())
    }

    fn approve(&mut self, approving: &Approving) -> Result<(), Mistake> {
        let (quote, review) =
            self.quote(approving.source_quote.as_deref(), Quotable::Unreviewed)?;
        let call = match (&approving.command, &approving.id) {
            (Some(command), _) => {
                self.approve_command(sized("command", command, MAX_COMMAND_CHARS)?)
            }
            (None, Some(id)) => self.approve_denied(name("id", id)?, review)?,
            (None, None) => return Err(Mistake::Missing("id")),
        };
        self.out.tell(Notice::MayRunOnce { call, quote });
        Ok(())
    }

    /// Returns the summary of the call.
    fn approve_command(&mut self, command: &str) -> String {
        let action = Action::Shell(ShellCommand { command: command.to_owned(), background: false });
        let call =
            Call { action, id: None, tool: self.call.tool.clone(), cwd: self.call.cwd.clone() };
        let approval = Approval { granted: true, ..approvals::of(&call, self.cx.now()) };
        self.session.approvals.retain(|other| other.call != approval.call);
        approvals::issue(&mut self.session, approval);
        call.summary()
    }

    /// `review` is that of the quoted message. Returns the summary of the call.
    fn approve_denied(&mut self, id: &str, review: u32) -> Result<String, Mistake> {
        let approval = self.session.approvals.iter_mut().find(|approval| approval.id == id);
        let approval = approval.ok_or_else(|| Mistake::NoSuchApproval(id.to_owned()))?;
        if review <= approval.after_review {
            return Err(Mistake::ApprovedTooEarly(id.to_owned()));
        }
        (approval.granted, approval.at) = (true, self.cx.now());
        Ok(approval.summary.clone())
    }

    /// The quote, and the review of the message that it comes from.
    fn quote(&self, quote: Option<&str>, quotable: Quotable) -> Result<(String, u32), Mistake> {
        let quote = quote.ok_or(Mistake::Missing("source_quote"))?;
        let quote = sized("source_quote", quote, Constraint::MAX_CHARS)?.to_owned();
        let recent = quotable == Quotable::Recent;
        let reviewed = || self.recent.find(&quote).filter(|_| recent);
        match self.unreviewed.find(&quote).or_else(reviewed) {
            Some(review) => Ok((quote, review)),
            None => Err(Mistake::QuoteNotFound { quote, recent }),
        }
    }

    fn changeable(&self, id: &str) -> Result<Constraint, Mistake> {
        // The id of an imported constraint may be any text.
        let id = sized("id", id, Constraint::MAX_CHARS)?.to_owned();
        match self.session.constraint(&id) {
            Some(locked) if locked.is_locked() => Err(Mistake::Locked(id)),
            Some(constraint) => Ok(constraint.clone()),
            None => {
                let ids = self.session.constraints.iter().map(|one| one.id.clone()).collect();
                Err(Mistake::NoSuchConstraint { id, ids })
            }
        }
    }

    /// An undo brings back only what was there before this submission.
    fn keep_for_undo(&mut self, old: Constraint) {
        if !self.undo.remove.contains(&old.id)
            && !self.undo.restore.iter().any(|kept| kept.id == old.id)
        {
            self.undo.restore.push(old);
        }
    }

    fn store(&mut self, mut constraint: Constraint, change: fn(Constraint) -> Change) {
        let unmatched = constraint.settle_rules(&self.cx.site());
        if !constraint.rules.is_empty() {
            self.enforced.push((constraint.clone(), unmatched));
        }
        self.out.tell(Notice::Constraint(change(constraint.clone())));
        self.session.put(constraint);
    }
}
