//! Applies the entries of a submission to a copy of the session. `permission.rs` has the two that
//! make exceptions, and `from_file.rs` the one that adopts a rule.

use super::permission::Granted;
use super::quote::Quotable;
use crate::constraints::vet;
use crate::context::Context;
use crate::enforce::approvals;
use crate::input::{WrittenConstraint, items, parse_rules, read, sized};
use crate::messages::{Change, Mistake, Note, Notice, Outbox, mending};
use crate::state::{Approval, Constraint, Mend, Session, Undo};
use crate::text::{excerpt, short_digest};
use crate::wit::types::Call;
use intent_review_rules::{Rule, Unmatched};
use intent_review_words::Language;
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Add,
    Replace,
    Remove,
    Mend,
    Allow,
    Approve,
}

/// Models often repeat the rest of the constraint here, so other fields are ignored.
#[derive(Deserialize)]
struct Removal {
    id: String,
    source_quote: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mending {
    id: String,
    rules: Value,
    /// It needs none, but models give one out of habit.
    #[serde(rename = "source_quote")]
    _source_quote: Option<String>,
}

/// A copy of the session, to which the entries are applied one by one.
pub struct Draft<'a> {
    pub(super) session: Session,
    pub(super) quotable: Quotable<'a>,
    /// The review that is being submitted, and the call that does so.
    pub(super) review: u32,
    pub(super) call: &'a Call,
    pub(super) cx: Context<'a>,
    pub(super) granted: Vec<Granted>,
    pub(super) out: Outbox,
    pub(super) undo: Undo,
    /// The constraints from instruction files, which are stored outside the session.
    pub(super) adopted: Vec<Constraint>,
    with_rules: Vec<(Constraint, Vec<Unmatched>)>,
}

impl<'a> Draft<'a> {
    pub fn new(session: &'a Session, review: u32, call: &'a Call, cx: Context<'a>) -> Self {
        Self {
            session: session.clone(),
            quotable: Quotable::new(&session.reviews, review),
            review,
            call,
            cx,
            granted: Vec::new(),
            out: Outbox::default(),
            undo: Undo::default(),
            adopted: Vec::new(),
            with_rules: Vec::new(),
        }
    }

    pub fn apply(&mut self, entry: &Value) -> Result<(), Mistake> {
        let mut fields = entry.as_object().cloned().unwrap_or_default();
        let op = fields.remove("op").and_then(|op| read(&op).ok()).ok_or(Mistake::UnknownOp)?;
        let file: Option<String> = read(&fields.remove("source_file").unwrap_or_default())?;
        let fields = Value::Object(fields);
        match op {
            Op::Add => self.add(&read(&fields)?, file),
            _ if file.is_some() => Err(Mistake::FileCannotLift),
            Op::Replace => self.replace(&read(&fields)?),
            Op::Remove => self.remove(&read(&fields)?),
            Op::Mend => self.mend(&read(&fields)?),
            Op::Allow => self.allow(&read(&fields)?),
            Op::Approve => self.approve(&read(&fields)?),
        }
    }

    /// The changed session, and the adopted constraints. What there is to say goes to `out`.
    pub fn finish(mut self, out: &mut Outbox) -> (Session, Vec<Constraint>) {
        self.put_grants_in_force();
        out.append(self.out);
        if !self.with_rules.is_empty() {
            out.note(Note::Checked(self.with_rules));
        }
        self.session.remember(self.undo);
        (self.session, self.adopted)
    }

    fn add(&mut self, written: &WrittenConstraint, file: Option<String>) -> Result<(), Mistake> {
        let constraint = written.to_new()?;
        let quote = self.quotable.restricting(written.source_quote.as_deref());
        let unnamed = || self.file_quoted(&constraint.source_quote).filter(|_| quote.is_err());
        if let Some(file) = file.or_else(unnamed) {
            return self.adopt(written, &file);
        }
        let quote = quote?;
        if self.session.constraints.iter().chain(&self.adopted).any(|it| it.id == constraint.id) {
            return Err(Mistake::IdTaken { id: constraint.id, free: self.session.free_id("c") });
        }
        if self.session.constraints.len() >= Session::MAX_CONSTRAINTS {
            return Err(Mistake::TooManyConstraints { limit: Session::MAX_CONSTRAINTS });
        }
        let (new, unmatched) =
            self.vetted(Constraint { set_by: Some(quote.review), ..constraint }, &[])?;
        self.undo.remove.push(new.id.clone());
        self.store(Change::Added(new.clone()), new, unmatched);
        Ok(())
    }

    fn replace(&mut self, written: &WrittenConstraint) -> Result<(), Mistake> {
        let old = self.changeable(&written.id)?;
        let new = written.applied_to(old.clone())?;
        let quote = self.quotable.lifting(written.source_quote.as_deref())?;
        self.quotable.require_later_if_late(&quote, &old)?;
        let (new, unmatched) = self.vetted(
            Constraint { set_by: Some(quote.review), source_file: None, ..new },
            &old.rules,
        )?;
        self.keep_for_undo(old);
        self.store(Change::Replaced(new.clone()), new, unmatched);
        Ok(())
    }

    fn remove(&mut self, removal: &Removal) -> Result<(), Mistake> {
        let old = self.changeable(&removal.id)?;
        let quote = self.quotable.lifting(removal.source_quote.as_deref())?;
        self.quotable.require_later_if_late(&quote, &old)?;
        self.out.tell(Notice::Constraint(Change::Withdrawn(old.clone(), quote.text)));
        self.make_own(old.clone());
        self.session.take(&old.id);
        self.keep_for_undo(old);
        Ok(())
    }

    fn mend(&mut self, mending: &Mending) -> Result<(), Mistake> {
        let old = self.changeable(&mending.id)?;
        let rules = parse_rules(items(&mending.rules))?;
        let (new, unmatched) = self.vetted(Constraint { rules, ..old.clone() }, &old.rules)?;
        let weakens = old.rules.iter().any(|rule| !new.rules.contains(rule));
        if old.guarded && weakens {
            self.ask_to_mend(old, new);
        } else {
            self.keep_for_undo(old.clone());
            self.store(Change::Mended(Box::new(old), new.clone()), new, unmatched);
        }
        Ok(())
    }

    fn ask_to_mend(&mut self, old: Constraint, new: Constraint) {
        let mend = Mend { constraint: old.id.clone(), rules: new.rules.clone() };
        let approval = Approval {
            call: short_digest(&["mend", &old.id]),
            summary: self.session.translations.keep(Language::all(), || mending(&old, &new)),
            constraint: excerpt(&old.text, 200),
            mend: Some(mend),
            waits: true,
            at: self.cx.now(),
            ..Approval::default()
        };

        let approval = approvals::issue(&mut self.session, approval);
        self.out.tell(Notice::MendWaits {
            change: Box::new((old.clone(), new)),
            approval: approval.clone(),
        });
        self.out.note(Note::MendWaits { constraint: old.id, approval });
    }

    pub(super) fn existing(&self, id: &str) -> Result<Constraint, Mistake> {
        // The id of an imported constraint may be any text.
        let id = sized("id", id, Constraint::MAX_CHARS)?.to_owned();
        self.session.constraint(&id).cloned().ok_or_else(|| {
            let ids = self.session.constraints.iter().map(|one| one.id.clone()).collect();
            Mistake::NoSuchConstraint { id, ids }
        })
    }

    fn changeable(&self, id: &str) -> Result<Constraint, Mistake> {
        let constraint = self.existing(id)?;
        if constraint.is_locked() { Err(Mistake::Locked(constraint.id)) } else { Ok(constraint) }
    }

    /// An undo brings back only what was there before this submission.
    pub(super) fn keep_for_undo(&mut self, old: Constraint) {
        if !self.undo.remove.contains(&old.id)
            && !self.undo.restore.iter().any(|kept| kept.id == old.id)
        {
            self.undo.restore.push(old);
        }
    }

    pub(super) fn vetted(
        &self,
        mut new: Constraint,
        known: &[Rule],
    ) -> Result<(Constraint, Vec<Unmatched>), Mistake> {
        let site = &self.cx.site();
        let unmatched = vet::settle(&mut new, &vet::relative_to(known, site), site, self.cx.facts)?;
        Ok((new, unmatched))
    }

    fn store(&mut self, change: Change, constraint: Constraint, unmatched: Vec<Unmatched>) {
        self.out.tell(Notice::Constraint(change));
        self.report(&constraint, unmatched);
        let constraint = self.make_own(constraint);
        self.session.put(constraint);
    }

    fn make_own(&mut self, constraint: Constraint) -> Constraint {
        if constraint.is_adopted() {
            self.out.tell(Notice::OnlyThisSession(constraint.id.clone()));
        }
        self.session.make_own(constraint)
    }

    pub(super) fn report(&mut self, constraint: &Constraint, unmatched: Vec<Unmatched>) {
        if !unmatched.is_empty() {
            self.out.tell(Notice::Unmatched(constraint.id.clone(), unmatched.clone()));
        }
        if !constraint.rules.is_empty() {
            self.with_rules.push((constraint.clone(), unmatched));
        }
    }
}
