//! Judges a call without changing anything.

use super::constraints::given_rules;
use super::{Outcome, Run};
use crate::constraints::vet::relative_to;
use crate::enforce;
use crate::messages::{Denial, coverage, explain, no_breach};
use crate::state::{Constraint, Session};
use crate::wit::commands::{Judgement, Trial};
use crate::wit::types::{Level, Ruling};
use intent_review_rules::Severity;
use intent_review_words::in_english;

impl Run<'_> {
    pub(super) fn check(&self, trial: &Trial) -> Outcome<Judgement> {
        let site = self.facts.site(trial.home.as_deref(), &trial.scratch_folders);
        let session = if trial.rules.is_empty() {
            self.in_force()?
        } else {
            let rules = relative_to(&given_rules(&trial.rules)?, &site);
            let mut given = Constraint { id: "given".into(), rules, ..Constraint::default() };
            given.text = in_english(|| coverage(&given));
            Session { constraints: vec![given], ..Session::default() }
        };
        // A reason is what the model would be told.
        let denied = |denial: Denial| Ruling {
            level: Level::Deny,
            reason: in_english(|| denial.words(&session)),
        };
        let effects = match enforce::effects(&trial.call, true, &site) {
            Ok(effects) => effects,
            Err(denial) => return Ok(Judgement { ruling: denied(denial), effects: Vec::new() }),
        };
        let ruling = enforce::refuse_tampering(&effects, &site).map_or_else(denied, |()| {
            let (call, passed, facts) = (&trial.call, session.passed(), self.facts);
            let trial = enforce::Trial { call, effects: &effects, passed, site: &site, facts };
            let findings = trial.sift(&session).standing;
            let level = match findings.first().map(|finding| finding.severity) {
                None => {
                    return Ruling { level: Level::Pass, reason: no_breach(&session.constraints) };
                }
                Some(Severity::Warn) => Level::Warn,
                Some(Severity::Ask) => Level::Ask,
                Some(Severity::Deny) => Level::Deny,
            };
            Ruling { level, reason: in_english(|| explain(&findings)) }
        });
        Ok(Judgement { ruling, effects: effects.describe(&site) })
    }

    /// The session that the command is about. Before there is any, it is one with just the pins.
    fn in_force(&self) -> Outcome<Session> {
        let project = self.view(None)?;
        if self.candidates(&project)?.is_empty() {
            let constraints = project.settings.pins().cloned().collect();
            return Ok(Session { constraints, ..Session::default() });
        }
        Ok(self.view(Some(&self.session()?))?.session)
    }
}
