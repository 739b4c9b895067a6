//! Judges a call without changing anything.

use super::constraints::{bad_rule, rule_values};
use super::{Outcome, Run};
use crate::machine::enforce;
use crate::state::Constraint;
use crate::wit::commands::{Judgement, Trial};
use crate::wit::types::{Level, Ruling};
use intent_review_rules::Effect;

impl Run<'_> {
    pub(super) fn check(&self, trial: &Trial) -> Outcome<Judgement> {
        let site = self.facts.site(trial.home.as_deref(), &trial.scratch_folders);
        let (constraints, satisfied) = if trial.rules.is_empty() {
            self.in_force()?
        } else {
            let rules = Constraint::parse_rules(&rule_values(&trial.rules)?).map_err(bad_rule)?;
            let mut given = Constraint { id: "given".into(), rules, ..Constraint::default() };
            given.settle_rules(&site);
            given.text = given.coverage();
            (vec![given], Vec::new())
        };
        let effects = match enforce::analyse(&trial.call, &site) {
            Ok(effects) => effects,
            Err(reason) => {
                return Ok(Judgement {
                    ruling: Ruling { level: Level::Deny, reason },
                    effects: Vec::new(),
                });
            }
        };
        let findings =
            enforce::findings(&constraints, &satisfied, &trial.call, &effects, &site, self.facts);
        let (level, reason) = match (
            enforce::tampering(&effects, &site),
            findings.first().map(|finding| finding.effect),
        ) {
            (Some(reason), _) => (Level::Deny, reason),
            (None, None) => (Level::Pass, "No rule is broken.".to_owned()),
            (None, Some(Effect::Warn)) => (Level::Warn, enforce::explain(&findings)),
            (None, Some(Effect::Ask)) => (Level::Ask, enforce::explain(&findings)),
            (None, Some(Effect::Deny)) => (Level::Deny, enforce::explain(&findings)),
        };
        Ok(Judgement { ruling: Ruling { level, reason }, effects: effects.describe(&site) })
    }

    /// The session's constraints and what it has satisfied; before any session, the pinned ones.
    fn in_force(&self) -> Outcome<(Vec<Constraint>, Vec<String>)> {
        let project = self.view(None)?;
        if self.candidates(&project)?.is_empty() {
            return Ok((project.config.pinned, Vec::new()));
        }
        let session = self.view(Some(&self.session()?))?.session.into_inner();
        Ok((session.constraints, session.satisfied))
    }
}
