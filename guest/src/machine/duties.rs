//! Recurring chores. A reminder loses to the user's request, so a duty speaks only by blocking a Stop.

use super::{Step, echo};
use crate::state::DutyRuns;
use crate::text::{excerpt, quoted};
use crate::wit::hooks::Decision;

/// At 4,000 characters each, this many prompts fit in one reason. Others wait for the next Stop.
const AT_ONCE: usize = 4;

impl Step<'_> {
    /// Claims the due duties for this session, and returns what to tell the agent.
    pub(super) fn fire_duties(&mut self) -> Vec<String> {
        let (now, id, world) = (self.now, &self.event.session, &mut *self.world);
        let mut reasons = Vec::new();
        if self.event.planning || world.session.rules().any(|rule| rule.kind() == "read-only") {
            return reasons;
        }
        for duty in
            world.config.duties.iter().filter(|duty| duty.headless || self.event.harness.attended)
        {
            let runs = world.project.runs(&duty.name);
            let firing = (duty.name.clone(), runs.completed);
            let claimed = runs.fired == Some(now) && runs.fired_in == *id && runs.unfinished > 0;
            if reasons.len() == AT_ONCE
                || world.session.fired_duties.contains(&firing)
                || !claimed && !runs.may_fire(duty, now)
            {
                continue;
            }
            if !claimed {
                let unfinished = runs.unfinished.saturating_add(1);
                world.project.set_runs(DutyRuns {
                    fired: Some(now),
                    fired_in: id.clone(),
                    unfinished,
                    ..runs
                });
            }
            world.session.fired_duties.retain(|(name, _)| *name != duty.name);
            world.session.fired_duties.push(firing);
            world.session.tell(
                now,
                "duty",
                format!("the duty {} is due, so the agent was asked to do it", duty.name),
            );
            reasons.push(format!(
                "A recurring duty that the user set (every {}) is due. Do it now, within their constraints:\n{}\n\
                 Only once it is finished, run as a shell call of its own: intent-review duty done {}",
                duty.every,
                quoted(&duty.prompt),
                duty.name
            ));
        }
        reasons
    }

    pub(super) fn complete_duty(&mut self, arguments: &[String]) -> Result<Decision, String> {
        let [name] = arguments else {
            return Err("Give only the duty's name; the time is recorded for you: intent-review duty done NAME".into());
        };
        if self.world.config.duty(name).is_none() {
            let names: Vec<&str> =
                self.world.config.duties.iter().map(|duty| duty.name.as_str()).collect();
            return Err(format!(
                "There is no duty `{}`. The duties are: {}",
                excerpt(name, 64),
                excerpt(&names.join(", "), 500)
            ));
        }
        self.world.project.complete_duty(name, self.now);
        self.tell("duty", format!("the duty {name} is done"));
        Ok(echo("duty recorded as done"))
    }
}
