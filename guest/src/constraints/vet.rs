//! Keeps a rule that cannot work from being stored, and warns of one that is stored already.

use crate::enforce::Trial;
use crate::facts::Facts;
use crate::messages::{Mistake, Notice, Outbox};
use crate::state::Constraint;
use crate::wit::types::Call;
use intent_review_rules::{Expected, Passed, Refusal, Rule, Site, Unmatched, analyse};

/// A session warns of this many stored rules, and `status` of all of them.
const MOST_WARNINGS: usize = 5;

/// The rules as they are stored, with their paths relative to the project.
pub fn relative_to(rules: &[Rule], site: &Site) -> Vec<Rule> {
    rules.iter().map(|rule| rule.clone().relative_to(site)).collect()
}

/// Makes the constraint's rules relative to the project, and returns the paths that match nothing.
/// It refuses a rule that can never fire, or that gets one of its own examples wrong. The `known`
/// rules, which come from [`relative_to`], are in force already and are let be.
pub fn settle(
    constraint: &mut Constraint,
    known: &[Rule],
    site: &Site,
    facts: &Facts,
) -> Result<Vec<Unmatched>, Mistake> {
    constraint.rules = relative_to(&constraint.rules, site);
    let unmatched = constraint.rules.iter().flat_map(|rule| rule.unmatched_paths(site)).collect();
    for (rule, number) in constraint.rules.iter().zip(1..).filter(|(rule, _)| !known.contains(rule))
    {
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
