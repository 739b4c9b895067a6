//! The user's own changes to constraints.

use super::layered::{Amendment, warned_if};
use super::{Outcome, Run};
use crate::constraints::{self, policies, vet};
use crate::input::config_text::{Section, without_entry};
use crate::input::{WrittenConstraint, items, parse_rules, read};
use crate::messages::{Change, Completed, Logged, Mistake, Note, Outbox, Refusal};
use crate::state::{Constraint, Lineage, Owner, Session, Source, Standing, Undo, World};
use crate::wit::commands::NewConstraint;
use intent_review_rules::{Rule, Unmatched};
use intent_review_tree::Home;
use serde_json::json;

/// The rules in texts that each hold one rule, or a list of them.
pub(super) fn given_rules(texts: &[String]) -> Outcome<Vec<Rule>> {
    let mut rules = Vec::new();
    for text in texts {
        let not_json = |error: serde_json::Error| Mistake::RuleIsNotJson(error.to_string());
        let parsed = serde_json::from_str(text).map_err(not_json).map_err(Refusal::BadRule)?;
        rules.extend_from_slice(items(&parsed));
    }
    parse_rules(&rules).map_err(Refusal::BadRule)
}

impl Run<'_> {
    /// Checks the constraint's new rules, as [`vet::settle`] describes.
    pub(super) fn vet(
        &self,
        new: &mut Constraint,
        known: &[Rule],
    ) -> Result<Vec<Unmatched>, Mistake> {
        // The paths of a rule for all projects stay as they are written, and need not be in this one.
        if new.source.is_everywhere() {
            let mut here = Constraint { source: Source::Project, ..new.clone() };
            return self.vet(&mut here, known).map(|_| Vec::new());
        }
        let home = self.home_for(std::slice::from_ref(new));
        let site = &self.facts.site(home.as_deref(), &[]);
        vet::settle(new, &vet::relative_to(known, site), site, self.facts)
    }

    /// Adds a warning if the stored constraint names a policy that is not installed. The question
    /// behind that must have been asked before anything was saved.
    pub(super) fn stored(
        &self,
        change: Change,
        new: &Constraint,
        unmatched: Vec<Unmatched>,
    ) -> Completed {
        let completed = Completed::Stored(Box::new(change), unmatched);
        match policies::missing(new, self.facts) {
            Some(missing) => Completed::LacksPolicy(Box::new(completed), missing),
            None => completed,
        }
    }

    /// The user's own layers take no rule whose policy is missing. A session or a `config.toml` may be
    /// set up before its policy is installed.
    pub(super) fn require_policies(&self, new: &Constraint) -> Outcome<()> {
        let missing = policies::missing(new, self.facts);
        missing
            .filter(|_| !new.source.is_config())
            .map(Refusal::PolicyIsMissing)
            .map_or(Ok(()), Err)
    }

    /// What `~` means. The host is asked only if one of these constraints has a rule.
    pub(super) fn home_for(&self, constraints: &[Constraint]) -> Option<String> {
        let has_rules = constraints.iter().any(|constraint| !constraint.rules.is_empty());
        has_rules.then(|| self.facts.query(&Home {}).given()?).flatten()
    }

    /// With no `layer`, the constraint is the session's.
    pub(super) fn add_constraint(&self, new: &NewConstraint, layer: Option<Source>) -> Outcome {
        let rules = given_rules(&new.rules)?;
        let id = new.id.as_deref().unwrap_or("new");
        let entry =
            json!({"id": id, "text": new.text, "category": new.category, "strength": new.strength});
        let written: WrittenConstraint = read(&entry)?;
        let mut constraint = Constraint {
            rules,
            source: layer.unwrap_or_default(),
            owner: Owner::User,
            ..written.to_new()?
        };
        let unmatched = self.vet(&mut constraint, &[]).map_err(Refusal::BadRule)?;
        self.require_policies(&constraint)?;
        let chosen_id = new.id.as_ref().map(|_| constraint.id.clone());
        if let Some(source) = layer {
            let is_in_home = self.is_in_home(source);
            let pin = self.pin(&constraint, chosen_id, source)?;
            let stored = self.stored(Change::Pinned(pin.clone()), &pin, unmatched);
            return Ok(warned_if(is_in_home, stored));
        }
        self.update(Some(&self.session()?), &|World { session, .. }, out| {
            let id = chosen_id.clone().unwrap_or_else(|| session.free_id("u"));
            if session.constraint(&id).is_some() {
                return Err(Refusal::IdTaken(id));
            }
            if session.constraints.len() >= Session::MAX_CONSTRAINTS {
                return Err(Refusal::TooManyConstraints);
            }
            let set_by = Some(session.reviews.opened);
            let constraint = Constraint { id: id.clone(), set_by, ..constraint.clone() };
            session.put(constraint.clone());
            session.remember(Undo { remove: vec![id], ..Undo::default() });
            let change = Change::Added(constraint.clone());
            out.log(Logged::ByCommand(change.clone()));
            Ok(self.stored(change, &constraint, unmatched.clone()))
        })
    }

    /// The session that has a constraint with this id.
    pub(super) fn session_with(&self, id: &str) -> Outcome<String> {
        self.session_where(&|world| world.session.constraint(id).is_some())
    }

    pub(super) fn remove_constraint(&self, id: &str) -> Outcome {
        let settings = self.view(None)?.settings;
        if let Some(pin) = settings.pin(id) {
            let name = settings.stored_name(id);
            let in_file = &|text: &str| without_entry(text, Section::Constraint, name);
            let in_record = &|record: &mut Standing| {
                match pin.is_adopted() {
                    true => record.adopted.retain(|one| one.constraint.id != name),
                    false => record.constraints.retain(|one| one.id != name),
                }
                Ok(())
            };
            self.amend(pin.source, &Amendment { name, in_file, in_record })?;
            return Ok(Completed::Changes(vec![Change::Unpinned(pin.clone())]));
        }
        self.update(Some(&self.session_with(id)?), &|World { session, .. }, out| {
            let gone = session.take(id).ok_or_else(|| Refusal::NoSuchConstraint(id.to_owned()))?;
            session.remember(Undo { restore: vec![gone.clone()], ..Undo::default() });
            Ok(logged(vec![Change::Removed(gone)], out))
        })
    }

    pub(super) fn keep_constraints(&self, from: Option<&str>) -> Outcome {
        let left_behind = |world: &World| match &world.session.lineage {
            Some(Lineage::Cleared(before)) => Some(before.clone()),
            Some(Lineage::UnknownParent) | None => None,
        };
        let session =
            self.session_where(&|world| from.is_none() && left_behind(world).is_some())?;
        self.update(Some(&session), &|world, out| {
            let source = match from {
                Some(name) => self.find(world, name)?,
                None => left_behind(world).ok_or(Refusal::NothingWasLeftBehind)?,
            };
            let copies = constraints::copy(&self.view(Some(&source))?.session, &mut world.session);
            if copies.is_empty() {
                return Ok(Completed::HasThemAll);
            }
            let remove = copies.iter().map(|copy| copy.id.clone()).collect();
            world.session.remember(Undo { remove, ..Undo::default() });
            Ok(logged(copies.into_iter().map(Change::Kept).collect(), out))
        })
    }

    pub(super) fn undo(&self) -> Outcome {
        self.update(Some(&self.session()?), &|World { session, .. }, out| {
            let undo = session.undo.pop().ok_or(Refusal::NothingToUndo)?;
            if undo.is_empty() {
                return Ok(Completed::NothingUndone);
            }
            let is_pinned = |session: &Session, id: &str| {
                session.constraint(id).is_some_and(Constraint::is_pinned)
            };
            let mut changes = Vec::new();
            session.allowances.retain(|allowance| !undo.allowed.contains(&allowance.constraint));
            changes.extend(undo.allowed.iter().cloned().map(Change::BindsAgain));
            if !undo.allowed.is_empty() {
                // The words that the user has taken back must not be quoted again.
                session.reviews.is_outdated = true;
                out.note_main(Note::AppliesAgain(undo.allowed));
            }
            for id in undo.remove {
                changes.push(match is_pinned(session, &id) {
                    true => Change::StaysPinned(id),
                    false => session.take(&id).map_or(Change::GoneAlready(id), Change::Removed),
                });
            }
            for mut constraint in undo.restore {
                if constraint.is_adopted() {
                    // Its layer may have changed since, so the copy is compared with it again.
                    session.following.lifted.retain(|lifted| *lifted != constraint.identity());
                    session.following.stamps.layers.clear();
                } else if is_pinned(session, &constraint.id) {
                    constraint.id = session.free_id("c");
                }
                session.put(constraint.clone());
                changes.push(Change::Restored(constraint));
            }
            Ok(logged(changes, out))
        })
    }
}

pub(super) fn logged(changes: Vec<Change>, out: &mut Outbox) -> Completed {
    changes.iter().for_each(|change| out.log(Logged::ByCommand(change.clone())));
    Completed::Changes(changes)
}
