//! Which rules an audit is about, and how far each can be checked.

use super::hindsight::{Reliance, acts_on};
use crate::commands::{Outcome, Run};
use crate::facts::Facts;
use crate::folder::Folder;
use crate::messages::Fault;
use crate::messages::audit::Limit;
use crate::state::Constraint;
use crate::store::Loaded;
use crate::wit::audit::{AuditedRule, Checklist, Entry, Planning};
use crate::wit::types::Situation;
use intent_review_rules::Rule;

/// Lists the rules, as `audit.plan` describes.
pub fn plan_audit(folder: &dyn Folder, situation: &Situation, session: Option<&str>) -> Planning {
    let facts = Facts::new(situation);
    let run = Run::new(folder, &facts, session);
    crate::reader::command(&facts, Planning::Questions, || match run.checklist() {
        _ if !facts.complete() => Planning::Questions(facts.questions()),
        Ok(checklist) => Planning::Planned(checklist),
        Err(refusal) => Planning::Refused(refusal.problem()),
    })
}

impl Run<'_> {
    fn checklist(&self) -> Outcome<Checklist> {
        let Loaded { world, faults, .. } = self.load(None)?;
        let mut sessions = self.candidates(&world)?;
        sessions.retain(|id| self.named.is_some() || world.list.is_live(id, self.facts));
        let mut constraints: Vec<Constraint> = world.settings.pins().cloned().collect();
        for id in &sessions {
            for own in self.view(Some(id))?.session.constraints {
                if !constraints
                    .iter()
                    .any(|other| other.text == own.text && other.rules == own.rules)
                {
                    constraints.push(own);
                }
            }
        }
        let problems = faults.iter().map(Fault::problem).collect();
        Ok(Checklist { entries: constraints.iter().flat_map(entries).collect(), problems })
    }
}

fn entries(constraint: &Constraint) -> Vec<Entry> {
    let entry = |rule: Option<&Rule>| {
        let obstacle = rule.map_or(Some(Limit::Reminder), obstacle);
        Entry {
            id: constraint.id.clone(),
            text: constraint.text.clone(),
            rule: rule.map(|rule| AuditedRule {
                json: rule.to_value().to_string(),
                covers: rule.covers(),
                effect: rule.severity().as_str().to_owned(),
            }),
            checked: obstacle.is_none(),
            limit: obstacle.or_else(|| blind_spot(rule?)).map(|limit| limit.to_string()),
        }
    };
    match &constraint.rules[..] {
        [] => vec![entry(None)],
        rules => rules.iter().map(Some).map(entry).collect(),
    }
}

/// Why the rule cannot be checked at all.
fn obstacle(rule: &Rule) -> Option<Limit> {
    match rule {
        _ if !rule.is_known() => Some(Limit::UnknownKind),
        _ if rule.policy().is_some() => Some(Limit::Policy),
        _ if rule.before_stop().is_some() => Some(Limit::BeforeStop),
        _ if rule.is_judged_at_stop() => Some(Limit::Reply),
        _ => None,
    }
}

/// Why some calls that broke the rule may not be found.
fn blind_spot(rule: &Rule) -> Option<Limit> {
    match (Reliance::of(rule), rule.name()) {
        _ if rule.on_reply().is_some() => Some(Limit::Reply),
        (Reliance::Existence, _) => Some(Limit::Existence),
        (_, "protect-path") if acts_on(rule, "commit") => Some(Limit::Staging),
        (_, "no-new-deps") => Some(Limit::Packages),
        (_, "branch") if rule.to_value().get("protected").is_some() => Some(Limit::Branch),
        _ => None,
    }
}
