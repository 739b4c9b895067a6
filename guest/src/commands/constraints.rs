//! The user's own changes to constraints.

use super::{Outcome, Run};
use crate::fields::{Fields, items};
use crate::machine::copy_constraints;
use crate::state::config::CONSTRAINT_KEYS;
use crate::state::config_text::{with_entry, without_entry};
use crate::state::{Constraint, Lineage, Owner, Session, Undo, World};
use crate::store::{problem, trust};
use crate::text::excerpt;
use crate::wit::commands::{NewConstraint, Problem};
use serde_json::{Value, json};

/// The rules in texts that each hold one, or a list.
pub(super) fn rule_values(texts: &[String]) -> Outcome<Vec<Value>> {
    let mut rules = Vec::new();
    for text in texts {
        let parsed = serde_json::from_str(text)
            .map_err(|error| bad_rule(format!("a rule is not valid JSON: {error}")))?;
        rules.extend_from_slice(items(&parsed));
    }
    Ok(rules)
}

pub(super) fn bad_rule(cause: String) -> Problem {
    problem(cause, r#"a rule looks like {"kind": "protect-path", "paths": ["data/orders.csv"]}"#)
}

pub(super) fn bad_config(cause: String) -> Problem {
    problem(
        format!(".intent-review/config.toml: {cause}"),
        "mend it, run `intent-review trust`, then try again",
    )
}

fn unknown(id: &str) -> Problem {
    problem(
        format!("there is no constraint `{}`", excerpt(id, 64)),
        "`intent-review status` lists the ids",
    )
}

fn taken(id: &str) -> Problem {
    problem(format!("the id `{id}` is taken"), "choose another, or leave it out")
}

impl Run<'_> {
    pub(super) fn add_constraint(&self, new: &NewConstraint) -> Outcome {
        let rules = Constraint::parse_rules(&rule_values(&new.rules)?).map_err(bad_rule)?;
        let id = new.id.as_deref().unwrap_or("new");
        let entry =
            json!({"id": id, "text": new.text, "category": new.category, "strength": new.strength});
        let parsed =
            Fields::of(&entry, &CONSTRAINT_KEYS).and_then(|fields| Constraint::parse(&fields));
        let mut constraint = Constraint {
            rules,
            owner: Owner::User,
            ..parsed.map_err(|cause| problem(cause, "correct it and try again"))?
        };
        let warning = constraint.settle_rules(&self.facts.site(None, &[]));
        if new.pin {
            return Ok(self.pin(&constraint, new.id.as_deref())? + &warning);
        }
        self.update(Some(&self.session()?), &|world| {
            let session = &mut *world.session;
            let id = new.id.clone().unwrap_or_else(|| session.free_id("u"));
            if session.constraint(&id).is_some() {
                return Err(taken(&id));
            }
            if session.constraints.len() >= Session::MAX_CONSTRAINTS {
                return Err(problem(
                    format!("a session holds at most {} constraints", Session::MAX_CONSTRAINTS),
                    "remove one first",
                ));
            }
            let constraint = Constraint { id: id.clone(), ..constraint.clone() };
            let line = constraint.for_user("added");
            session.put(constraint);
            session.remember(Undo { remove: vec![id], ..Undo::default() });
            Ok(self.logged(world, vec![line]) + &warning)
        })
    }

    pub(super) fn remove_constraint(&self, id: &str) -> Outcome {
        if let Some(pin) = self.view(None)?.config.pinned.iter().find(|pin| pin.id == id) {
            trust::edit(self.folder, self.facts.situation, &|text, _| {
                without_entry(text, "constraint", "id", id).map_err(bad_config)
            })?;
            return Ok(format!("unpinned {id}: {}", excerpt(&pin.text, 200)));
        }
        self.update(Some(&self.session()?), &|world| {
            let gone = world.session.take(id).ok_or_else(|| unknown(id))?;
            let line = format!("removed {id}: {}", excerpt(&gone.text, 200));
            world.session.remember(Undo { restore: vec![gone], ..Undo::default() });
            Ok(self.logged(world, vec![line]))
        })
    }

    pub(super) fn pin_constraint(&self, id: &str) -> Outcome {
        let session = self.session()?;
        let world = self.view(Some(&session))?;
        let constraint = world.session.constraint(id).ok_or_else(|| unknown(id))?;
        if constraint.owner == Owner::Project {
            return Ok(format!("{id} is pinned already"));
        }
        let line = self.pin(constraint, None)?;
        self.update(Some(&session), &|world| {
            world.session.take(id);
            Ok(line.clone())
        })
    }

    fn pin(&self, constraint: &Constraint, id: Option<&str>) -> Outcome {
        self.settled()?;
        let config = trust::edit(self.folder, self.facts.situation, &|text, config| {
            let id = id.map_or_else(|| Constraint::free_id("p", &config.pinned), String::from);
            if config.pinned.iter().any(|pin| pin.id == id) {
                return Err(taken(&id));
            }
            let entry = json!({
                "id": id,
                "text": constraint.text,
                "source_quote": Some(&constraint.source_quote).filter(|quote| !quote.is_empty()),
                "category": constraint.category,
                "strength": constraint.prefer.then_some("prefer"),
                "rules": Some(&constraint.rules).filter(|rules| !rules.is_empty()),
            });
            with_entry(text, "constraint", &entry).map_err(bad_config)
        })?;
        Ok(config.pinned.last().map(|pin| pin.for_user("pinned")).unwrap_or_default())
    }

    pub(super) fn keep_constraints(&self, from: Option<&str>) -> Outcome {
        let left_behind = |world: &World| match &world.session.lineage {
            Some(Lineage::Cleared(before)) => Some(before.clone()),
            _ => None,
        };
        let session =
            self.session_where(&|world| from.is_none() && left_behind(world).is_some())?;
        self.update(Some(&session), &|world| {
            let nothing = || {
                problem(
                    "this session did not leave constraints behind by clearing",
                    "name the session to copy them from",
                )
            };
            let source = from.map_or_else(
                || left_behind(world).ok_or_else(nothing),
                |name| self.find(world, name),
            )?;
            let undo = copy_constraints(&self.view(Some(&source))?.session, &mut world.session);
            let lines: Vec<String> = undo
                .remove
                .iter()
                .filter_map(|id| Some(world.session.constraint(id)?.for_user("kept")))
                .collect();
            world.session.remember(undo);
            Ok(if lines.is_empty() {
                "this session has them all already".to_owned()
            } else {
                self.logged(world, lines)
            })
        })
    }

    pub(super) fn undo(&self) -> Outcome {
        self.update(Some(&self.session()?), &|world| {
            let session = &mut *world.session;
            let nothing = || {
                problem(
                    "there is nothing to undo in this session",
                    "to take back a pin, use `intent-review constraint remove ID`",
                )
            };
            let undo = session.undo.pop().ok_or_else(nothing)?;
            if undo.is_empty() {
                return Ok("nothing was undone: the latest change was to the pinned constraints, which \
                    `constraint remove ID` and `constraint add --pin` change. Undo again for the change before it."
                    .to_owned());
            }
            let mut lines = Vec::new();
            let is_pinned = |session: &Session, id: &str| {
                session.constraint(id).is_some_and(|own| own.owner == Owner::Project)
            };
            for id in &undo.remove {
                if is_pinned(session, id) {
                    lines.push(format!("{id} is pinned, so it stays; `intent-review constraint remove {id}` removes it"));
                    continue;
                }
                lines.push(session.take(id).map_or(format!("{id} was gone already"), |gone| {
                    format!("removed {id}: {}", excerpt(&gone.text, 200))
                }));
            }
            for mut constraint in undo.restore {
                if is_pinned(session, &constraint.id) {
                    constraint.id = session.free_id("c");
                }
                lines.push(constraint.for_user("restored"));
                session.put(constraint);
            }
            Ok(self.logged(world, lines))
        })
    }

    fn logged(&self, world: &mut World, lines: Vec<String>) -> String {
        for line in &lines {
            world.session.record(self.now, "constraint", format!("{line}, by the user's command"));
        }
        lines.join("\n")
    }
}
