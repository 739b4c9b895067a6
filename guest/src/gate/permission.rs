//! The entries that make an exception to a constraint: `allow` and `approve`.
//!
//! What the user is told may run must then really run. So an exception that could not work is
//! refused here, and one that another constraint overrides says so.

use super::entry::Draft;
use super::quote::Quote;
use crate::changes::undo;
use crate::constraints;
use crate::enforce::allowances::can_be_lifted;
use crate::enforce::{Trial, approvals};
use crate::input::{items, name, read, sized};
use crate::messages::{Change, Finding, Lifted, Mistake, Note, Notice};
use crate::state::{Allowance, Approval, Constraint, Counted, keep_last};
use crate::wit::types::{Action, Call, FileWrite};
use intent_review_rules::{Leave, Severity, analyse};
use serde::Deserialize;
use serde_json::Value;

const MAX_COMMAND_CHARS: usize = 20_000;
const MAX_ALLOWANCES: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Allowing {
    id: String,
    source_quote: Option<String>,
    commands: Option<Value>,
    paths: Option<Value>,
}

/// With `id`, it approves a call that was denied, or a `mend` that waits. With `command`, it
/// approves one that the user allowed before it was tried.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approving {
    id: Option<String>,
    command: Option<String>,
    source_quote: Option<String>,
}

/// An `allow` that has passed its checks.
pub struct Granted {
    constraint: Constraint,
    leave: Leave,
    quote: String,
}

impl Allowing {
    fn leave(&self) -> Result<Leave, Mistake> {
        let list = |value: &Option<Value>| value.as_ref().map(items).unwrap_or_default().to_vec();
        let leave: Leave = read(
            &serde_json::json!({"commands": list(&self.commands), "paths": list(&self.paths)}),
        )?;
        leave.check().map_err(Mistake::BadLeave)?;
        Ok(leave)
    }
}

impl Draft<'_> {
    pub(super) fn allow(&mut self, allowing: &Allowing) -> Result<(), Mistake> {
        let (constraint, leave) = (self.existing(&allowing.id)?, allowing.leave()?);
        let quote = self.quotable.lifting(allowing.source_quote.as_deref())?;
        self.quotable.require_later(&quote, &constraint)?;
        if let Some(later) =
            self.session.reviews.pending.last().filter(|it| it.review > self.review)
        {
            return Err(Mistake::UserHasWrittenSince(self.session.review_id(later.review)));
        }
        let mut liftable = constraint
            .rules
            .iter()
            .filter(|rule| can_be_lifted(&constraint, rule.severity()))
            .peekable();
        if liftable.peek().is_none() && constraint.is_locked() {
            return Err(Mistake::Locked(constraint.id));
        }
        if !constraint.rules.is_empty() && !liftable.any(|rule| leave.bears_on(rule)) {
            return Err(Mistake::CannotNarrow(constraint.id));
        }
        self.granted.push(Granted { constraint, leave, quote: quote.text });
        Ok(())
    }

    /// This comes after every entry has been applied, because it closes breaches at the host, and
    /// because what still stands in the way depends on the other entries.
    pub(super) fn put_grants_in_force(&mut self) {
        let (review, at) = (self.session.reviews.opened, self.cx.now());
        let mut granted = std::mem::take(&mut self.granted);
        granted.retain(|one| self.session.constraint(&one.constraint.id).is_some());
        for Granted { constraint, leave, .. } in &granted {
            let (constraint, leave) = (constraint.id.clone(), leave.clone());
            self.undo.allowed.push(constraint.clone());
            self.session.allowances.push(Allowance {
                constraint,
                leave,
                review,
                at,
                ..Allowance::default()
            });
        }
        keep_last(&mut self.session.allowances, MAX_ALLOWANCES);
        self.session.count(&self.undo.allowed, Counted::Allowed);
        for Granted { constraint, leave, quote } in granted {
            let calls = self.samples(&constraint, &leave);
            let findings = calls.iter().flat_map(|call| self.standing(call));
            let mut others: Vec<String> = findings.map(|one| one.constraint.id).collect();
            others.sort();
            others.dedup();
            let (site, facts) = (self.cx.site(), self.cx.facts);
            let accepted = undo::allow(&mut self.session, &constraint.id, &leave, &site, facts);
            let misspelt = leave.misspelt_paths(&site);
            let lifted =
                Lifted { constraint, leave, quote, accepted, misspelt, still_stopped_by: others };
            self.out.note(Note::Lifted(Box::new(lifted.clone())));
            self.out.tell(Notice::Lifted(Box::new(lifted)));
        }
    }

    /// A call for each command and file that `leave` names.
    fn samples(&self, constraint: &Constraint, leave: &Leave) -> Vec<Call> {
        let is_on_reading = constraint.rules.iter().any(|rule| rule.hidden().is_some());
        let on_file = |file: String| {
            let path = self.cx.facts.absolute(&file);
            let action = match is_on_reading {
                true => Action::Read(path),
                false => Action::Write(FileWrite { path, text: String::new() }),
            };
            Call { action, ..self.imagined("") }
        };
        let commands = leave.commands.iter().map(|command| self.imagined(command));
        commands.chain(leave.sample_files(&self.cx.site()).into_iter().map(on_file)).collect()
    }

    fn imagined(&self, command: &str) -> Call {
        Call::imagined(&self.call.tool, &self.call.cwd, command)
    }

    /// The rules that would stop the call now.
    fn standing(&self, call: &Call) -> Vec<Finding> {
        let (site, session) = (&self.cx.site(), &self.session);
        let effects = &analyse(&call.for_rules(), site).unwrap_or_default();
        let trial = Trial { call, effects, passed: session.passed(), site, facts: self.cx.facts };
        let mut standing = trial.sift(session).standing;
        standing.retain(|finding| finding.severity != Severity::Warn);
        standing
    }

    pub(super) fn approve(&mut self, approving: &Approving) -> Result<(), Mistake> {
        let quote = self.quotable.lifting(approving.source_quote.as_deref())?;
        match (&approving.command, &approving.id) {
            (Some(command), _) => {
                self.approve_command(sized("command", command, MAX_COMMAND_CHARS)?, quote)
            }
            (None, Some(id)) => self.approve_waiting(name("id", id)?, quote),
            (None, None) => Err(Mistake::Missing("id")),
        }
    }

    fn approve_command(&mut self, command: &str, quote: Quote) -> Result<(), Mistake> {
        let call = self.imagined(command);
        let findings = self.standing(&call);
        for Finding { constraint, severity, .. } in &findings {
            if !can_be_lifted(constraint, *severity) {
                return Err(Mistake::Locked(constraint.id.clone()));
            }
            self.quotable.require_later_if_late(&quote, constraint)?;
        }
        let is_one_command =
            Leave { commands: vec![command.to_owned()], ..Leave::default() }.check().is_ok();
        let command = is_one_command.then(|| command.to_owned());
        let approval =
            Approval { granted: true, command, ..approvals::of(&call, &findings, self.cx.now()) };
        self.session.count(&approval.breaks, Counted::Approved);
        approvals::issue(&mut self.session, approval);
        self.out.tell(Notice::MayRunOnce { call: call.summary(), quote: quote.text });
        Ok(())
    }

    fn approve_waiting(&mut self, id: &str, quote: Quote) -> Result<(), Mistake> {
        let (now, latest) = (self.cx.now(), self.session.reviews.opened);
        let at = self.session.approvals.iter().position(|approval| approval.id == id);
        let at = at.ok_or_else(|| Mistake::NoSuchApproval(id.to_owned()))?;
        let approval = self.session.approvals[at].clone();
        // The user may have allowed a call before it was denied, but has yet to see a `mend`.
        if quote.review <= approval.after_review
            && (quote.review < latest || approval.mend.is_some())
        {
            return Err(Mistake::ApprovedTooEarly(id.to_owned()));
        }
        for constraint in approval.breaks.iter().filter_map(|id| self.session.constraint(id)) {
            self.quotable.require_later_if_late(&quote, constraint)?;
        }
        let Some(mend) = &approval.mend else {
            self.out.tell(Notice::MayRunOnce { call: approval.summary.clone(), quote: quote.text });
            approvals::grant(&mut self.session, at, now);
            return Ok(());
        };
        let mended = constraints::mend(&mut self.session, mend);
        let (old, new) = mended.ok_or_else(|| Mistake::NoSuchApproval(id.to_owned()))?;
        self.keep_for_undo(old.clone());
        self.out.tell(Notice::Constraint(Change::Mended(Box::new(old), new)));
        Ok(())
    }
}
