//! The model's review of the user's messages. It applies whole or not at all.

use super::watch::Blame;
use super::{Step, approvals, echo, enforce};
use crate::fields::{Fields, items};
use crate::state::{Approval, Constraint, Session, Sources, Undo, tag};
use crate::text::{count, excerpt};
use crate::wit::hooks::Decision;
use crate::wit::types::{Action, Call, ShellCommand};
use intent_review_rules::Site;
use serde_json::Value;

const MAX_BYTES: usize = 1 << 20;
const MAX_ERRORS: usize = 20;
const CONSTRAINT_KEYS: [&str; 8] =
    ["op", "id", "text", "source_quote", "category", "strength", "until", "rules"];

impl Step<'_> {
    pub(super) fn submit(
        &mut self,
        call: &Call,
        arguments: &[String],
        stdin: Option<&str>,
    ) -> Result<Decision, String> {
        self.world.session.reviews.denials = 0;
        let session = &*self.world.session;
        let pending = session.pending_review();
        let next = pending.as_ref().map_or("No review is open, so carry on.".to_owned(), |id| {
            format!("Send: intent-review submit {id}")
        });
        let reject =
            |cause: String| format!("Review rejected, and nothing was recorded: {cause}\n{next}");

        let (id, json) = match (arguments, stdin.filter(|text| !text.trim().is_empty())) {
            ([id], json) => (id, json.unwrap_or_default()),
            ([id, dash], Some(json)) if dash == "-" => (id, json),
            ([id, json], None) => (id, json.as_str()),
            _ => return Err(reject("give the review id, then at most one JSON list, as one quoted argument or a heredoc.".into())),
        };
        let number = review_number(session, id).map_err(reject)?;
        let entries = parse(json).map_err(reject)?;
        let entries = items(&entries);
        let is_open = session.reviews.covered(number).next().is_some();
        if !is_open && pending.is_some() {
            return Err(reject(format!(
                "{id} was already submitted, and the user has written since."
            )));
        }
        if !is_open && entries.is_empty() {
            return Ok(echo("that review was already recorded, carry on"));
        }

        let replies = self.apply(entries, number, call).map_err(reject)?;
        self.world.session.reviews.close(number);
        self.record("review", format!("{id} submitted with {}", count(entries.len(), "change")));
        if !replies.is_empty() {
            self.note(&format!("Recorded.\n{}", replies.join("\n")));
        }
        if !entries.is_empty() {
            self.watch(Blame::Running);
        }
        let Some(later) = self.world.session.pending_review() else {
            return Ok(echo("review recorded"));
        };
        let unreviewed = super::brief::unreviewed(&self.world.session, &later);
        self.note(&format!("{id} is recorded, but {unreviewed}"));
        Ok(echo("review recorded, but a later one is still open"))
    }

    /// Applies all the entries of the review `number`, or none. Returns what to tell the model.
    fn apply(
        &mut self,
        entries: &[Value],
        number: u32,
        call: &Call,
    ) -> Result<Vec<String>, String> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let session = &*self.world.session;
        let mut draft = Draft {
            session: session.clone(),
            unreviewed: Sources::new(session.reviews.covered(number)),
            recent: Sources::new(session.reviews.recent.iter()),
            call,
            site: self.site(),
            now: self.now,
            undo: Undo::default(),
            replies: Vec::new(),
        };
        let failures = entries
            .iter()
            .zip(1..)
            .filter_map(|(entry, n)| Some(format!("\n- entry {n}: {}", draft.apply(entry).err()?)));
        let errors: String = failures.take(MAX_ERRORS).collect();
        if !errors.is_empty() {
            return Err(format!("mend these, and send the whole list again.{errors}"));
        }

        let Draft { session: mut changed, undo, replies, .. } = draft;
        if changed.main.revision == session.revision {
            changed.main.revision = changed.revision;
        }
        changed.remember(undo);
        *self.world.session = changed;
        Ok(replies)
    }
}

fn review_number(session: &Session, id: &str) -> Result<u32, String> {
    let parts = id.strip_prefix('r').and_then(|rest| rest.split_once('-'));
    match parts.and_then(|(number, tag)| Some((number.parse().ok()?, tag))) {
        Some((_, other)) if other != tag(&session.id) => {
            Err(format!("{} is another session's review.", excerpt(id, 40)))
        }
        Some((number, _)) if (1..=session.reviews.opened).contains(&number) => Ok(number),
        _ => Err(format!("there is no review `{}`.", excerpt(id, 40))),
    }
}

fn parse(json: &str) -> Result<Value, String> {
    match json.trim() {
        "" => Ok(Value::Array(Vec::new())),
        json if json.len() > MAX_BYTES => Err("the list is larger than 1 MiB.".into()),
        json => serde_json::from_str(json)
            .map_err(|error| format!("the list is not valid JSON: {error}.")),
    }
}

/// A copy of the session, to which entries are applied until one fails.
struct Draft<'a> {
    session: Session,
    unreviewed: Sources<'a>,
    recent: Sources<'a>,
    call: &'a Call,
    site: Site<'a>,
    now: u64,
    undo: Undo,
    /// For the model: what each rule covers.
    replies: Vec<String>,
}

impl Draft<'_> {
    fn apply(&mut self, entry: &Value) -> Result<(), String> {
        match entry.get("op").and_then(Value::as_str) {
            Some("add") => self.add(&Fields::of(entry, &CONSTRAINT_KEYS)?),
            Some("replace") => self.replace(&Fields::of(entry, &CONSTRAINT_KEYS)?),
            Some("remove") => self.remove(&Fields::of(entry, &CONSTRAINT_KEYS)?),
            Some("approve") => {
                self.approve(&Fields::of(entry, &["op", "id", "command", "source_quote"])?)
            }
            _ => Err("it must be an object whose `op` is add, replace, remove or approve".into()),
        }
    }

    /// The quote, and the review of the message that it comes from.
    fn quote<'f>(
        &self,
        fields: &Fields<'f>,
        may_be_reviewed: bool,
    ) -> Result<(&'f str, u32), String> {
        let quote = fields.required("source_quote", Constraint::MAX_CHARS)?;
        let reviewed = || self.recent.find(quote).filter(|_| may_be_reviewed);
        let review = self.unreviewed.find(quote).or_else(reviewed).ok_or_else(|| {
            let place = if may_be_reviewed {
                "a recent message"
            } else {
                "a message that this review covers"
            };
            format!(
                "`source_quote` \"{}\" is not in {place}; copy the user's own words exactly",
                excerpt(quote, 80)
            )
        })?;
        Ok((quote, review))
    }

    fn changeable(&self, fields: &Fields) -> Result<Constraint, String> {
        // An imported id may be any text.
        let id = fields.required("id", Constraint::MAX_CHARS)?;
        match self.session.constraint(id) {
            Some(locked) if locked.is_locked() => Err(format!(
                "{id} is locked; leave it out, and tell the user that `intent-review constraint remove {id}` removes it"
            )),
            Some(constraint) => Ok(constraint.clone()),
            None => {
                let ids: Vec<&str> = self
                    .session
                    .constraints
                    .iter()
                    .map(|constraint| constraint.id.as_str())
                    .collect();
                Err(format!(
                    "there is no constraint {id}; the ids in use are: {}",
                    excerpt(&ids.join(", "), 200)
                ))
            }
        }
    }

    fn add(&mut self, fields: &Fields) -> Result<(), String> {
        let constraint = Constraint::parse(fields)?;
        self.quote(fields, true)?;
        if self.session.constraint(&constraint.id).is_some() {
            let free = self.session.free_id("c");
            return Err(format!(
                "the id {} is taken; use a new one such as {free}, or `replace` to change it",
                constraint.id
            ));
        }
        if self.session.constraints.len() >= Session::MAX_CONSTRAINTS {
            return Err(format!(
                "a session holds at most {} constraints",
                Session::MAX_CONSTRAINTS
            ));
        }
        self.undo.remove.push(constraint.id.clone());
        self.store(constraint, "added");
        Ok(())
    }

    fn replace(&mut self, fields: &Fields) -> Result<(), String> {
        let old = self.changeable(fields)?;
        let new = old.clone().amended(fields)?;
        self.quote(fields, false)?;
        self.keep_for_undo(old);
        self.store(new, "changed");
        Ok(())
    }

    fn remove(&mut self, fields: &Fields) -> Result<(), String> {
        let old = self.changeable(fields)?;
        let (quote, _) = self.quote(fields, false)?;
        self.session.take(&old.id);
        let line = format!(
            "removed {}: {} (you said \"{}\")",
            old.id,
            excerpt(&old.text, 200),
            excerpt(quote, 200)
        );
        self.session.tell(self.now, "constraint", line);
        self.keep_for_undo(old);
        Ok(())
    }

    /// Only what was there before this submission comes back.
    fn keep_for_undo(&mut self, old: Constraint) {
        if !self.undo.remove.contains(&old.id)
            && !self.undo.restore.iter().any(|kept| kept.id == old.id)
        {
            self.undo.restore.push(old);
        }
    }

    fn store(&mut self, mut constraint: Constraint, change: &str) {
        let warnings = constraint.settle_rules(&self.site);
        if !constraint.rules.is_empty() {
            self.replies.push(format!(
                "- {} is enforced ({}){warnings}",
                constraint.id,
                excerpt(&constraint.coverage(), 2000)
            ));
        }
        self.session.tell(self.now, "constraint", constraint.for_user(change));
        self.session.put(constraint);
    }

    /// By `id`, a call that was denied. By `command`, one that the user allowed before it was tried.
    fn approve(&mut self, fields: &Fields) -> Result<(), String> {
        let (quote, review) = self.quote(fields, false)?;
        let summary = if let Some(command) = fields.optional("command", 20_000)? {
            let action =
                Action::Shell(ShellCommand { command: command.to_owned(), background: false });
            let call =
                Call { action, id: None, tool: self.call.tool.clone(), cwd: self.call.cwd.clone() };
            let (call, summary) = (enforce::call_digest(&call), enforce::summary(&call));
            self.session.approvals.retain(|approval| approval.call != call);
            let approval = Approval {
                call,
                summary: summary.clone(),
                at: self.now,
                granted: true,
                ..Approval::default()
            };
            approvals::issue(&mut self.session, approval);
            summary
        } else {
            let id = fields.name("id")?;
            let approval = self.session.approvals.iter_mut().find(|approval| approval.id == id);
            let approval = approval.ok_or_else(|| format!("no denied call {id} is waiting; for a call not yet tried, give its exact `command` instead"))?;
            if review <= approval.after_review {
                return Err(format!("that message came before {id} was denied; ask the user"));
            }
            (approval.granted, approval.at) = (true, self.now);
            approval.summary.clone()
        };
        self.session.tell(
            self.now,
            "approval",
            format!("`{summary}` may run once (you said \"{}\")", excerpt(quote, 200)),
        );
        Ok(())
    }
}
