//! Holds one call against some rules. Nothing is changed, and no exception is allowed for.

use super::policy;
use crate::constraints::policies::is_set_aside;
use crate::facts::Facts;
use crate::messages::{Finding, Objection};
use crate::state::Constraint;
use crate::wit::types::Call;
use intent_review_rules::{Effects, Passed, Rule, Severity, Site};
use std::cmp::Reverse;

/// One call, with all that a rule needs to judge it.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub call: &'a Call,
    pub effects: &'a Effects,
    pub passed: Passed<'a>,
    pub site: &'a Site<'a>,
    pub facts: &'a Facts<'a>,
}

impl Trial<'_> {
    pub fn judge(&self, rule: &Rule) -> Option<(Severity, Objection)> {
        if let Some(policy) = rule.policy() {
            return policy::consult(policy, rule.severity(), self);
        }
        let breach = rule.judge(&self.call.for_rules(), self.effects, self.site, self.passed)?;
        Some((rule.severity(), Objection::Breach(breach)))
    }

    /// Every rule that the call breaks, the gravest first.
    pub(super) fn findings(&self, constraints: &[Constraint]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for constraint in constraints {
            for rule in &constraint.rules {
                let Some((severity, objection)) = self.judge(rule) else { continue };
                let has_failed = matches!(objection, Objection::PolicyFailed { .. });
                if !(has_failed && is_set_aside(constraint, rule, self.facts)) {
                    let (constraint, rule) = (constraint.clone(), rule.clone());
                    findings.push(Finding { constraint, rule, severity, objection });
                }
            }
        }
        findings.sort_by_key(|finding| Reverse(finding.severity));
        findings
    }

    /// What is left of a finding if the call has only the effects in `rest`.
    pub fn again(&self, finding: &Finding, rest: &Effects) -> Option<Finding> {
        let (_, objection) = Trial { effects: rest, ..*self }.judge(&finding.rule)?;
        Some(Finding { objection, ..finding.clone() })
    }
}
