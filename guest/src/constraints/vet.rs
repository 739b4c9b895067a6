//! Keeps a rule that cannot work from being stored, and warns of one that is stored already.

use crate::enforce::Trial;
use crate::facts::Facts;
use crate::messages::{Mistake, Notice, Outbox};
use crate::state::Constraint;
use crate::wit::types::Call;
use intent_review_rules::{Expected, Passed, Refusal, Rule, Site, Unmatched, analyse};

/// A session warns of this many stored rules, and `status` of all of them.
const MOST_WARNINGS: usize = 5;

/// Refuses a rule that can never fire, or that gets one of its own examples wrong. The `known`
/// rules are in force already, and are let be. Returns the paths that match nothing.
pub fn settle(
    constraint: &mut Constraint,
    known: &[Rule],
    site: &Site,
    facts: &Facts,
) -> Result<Vec<Unmatched>, Mistake> {
    let unmatched = constraint.settle_rules(site);
    let is_known = |rule: &Rule| known.iter().any(|old| old.clone().relative_to(site) == *rule);
    for (rule, number) in constraint.rules.iter().zip(1..).filter(|(rule, _)| !is_known(rule)) {
        if let Some(cause) = rule.dud() {
            return Err(Mistake::in_rule(number, cause, &rule.to_value()));
        }
        // Every example is tried, so that all of their questions go to the host in one round.
        let tried =
            rule.examples().map(|(expected, line)| try_example(rule, expected, line, site, facts));
        if let Some(cause) = tried.filter_map(Result::err).reduce(|first, _| first) {
            return Err(Mistake::Rule { number, cause, corrected: None });
        }
    }
    Ok(unmatched)
}

fn try_example(
    rule: &Rule,
    expected: Expected,
    command: &str,
    site: &Site,
    facts: &Facts,
) -> Result<(), Refusal> {
    if rule.policy().is_none() {
        return rule.try_example(expected, command, site);
    }
    let call = &Call::imagined("Bash", site.root, command);
    let effects = &analyse(&call.for_rules(), site).unwrap_or_default();
    let objection = Trial { call, effects, passed: Passed::default(), site, facts }.judge(rule);
    expected.compare(command, objection.map(|(_, objection)| objection.what()))
}

pub fn warn_of_duds(constraints: &[Constraint], out: &mut Outbox) {
    let duds = constraints.iter().filter(|constraint| constraint.dud().is_some());
    duds.take(MOST_WARNINGS)
        .for_each(|constraint| out.tell(Notice::Dud(Box::new(constraint.clone()))));
}
