//! Rules that name a policy which is not installed.
//!
//! Such a rule denies every call that it would have judged. In a rule for all projects that would
//! stop all of the user's work, for instance on a new machine that has only their dotfiles. So that
//! one is set aside until its policy is back, and the user is told.

use crate::facts::Facts;
use crate::messages::{MissingPolicy, Notice, Outbox};
use crate::state::Constraint;
use intent_review_rules::Rule;
use intent_review_tree::Policies;

/// The name of the rule's policy, if the host says that it is not installed.
fn missing_in<'r>(rule: &'r Rule, facts: &Facts) -> Option<&'r str> {
    let name = &rule.policy()?.name;
    (!facts.query(&Policies {}).given()?.contains(name)).then_some(name)
}

pub fn missing(constraint: &Constraint, facts: &Facts) -> Option<MissingPolicy> {
    Some(MissingPolicy {
        policy: constraint.rules.iter().find_map(|rule| missing_in(rule, facts))?.to_owned(),
        constraint: constraint.id.clone(),
        is_set_aside: constraint.source.is_everywhere(),
    })
}

pub fn is_set_aside(constraint: &Constraint, rule: &Rule, facts: &Facts) -> bool {
    constraint.source.is_everywhere() && missing_in(rule, facts).is_some()
}

pub fn warn_of_those_set_aside(constraints: &[Constraint], facts: &Facts, out: &mut Outbox) {
    let everywhere = constraints.iter().filter(|constraint| constraint.source.is_everywhere());
    for missing in everywhere.filter_map(|constraint| missing(constraint, facts)) {
        out.tell(Notice::PolicyIsMissing(missing));
    }
}
