//! Setting up and managing duties.

use super::constraints::bad_config;
use super::{Outcome, Run};
use crate::state::config::{Config, Duty, duration};
use crate::state::config_text::{with_entry, without_entry};
use crate::state::{DAY, DutyRuns};
use crate::store::{problem, trust};
use crate::text::excerpt;
use crate::wit::commands::NewDuty;
use serde_json::json;

pub(super) fn describe(duty: &Duty) -> String {
    format!("duty {}, every {}: {}", duty.name, duty.every, excerpt(&duty.prompt, 200))
}

fn require(config: &Config, name: &str) -> Outcome<()> {
    let unknown = || {
        problem(
            format!("there is no duty `{}`", excerpt(name, 64)),
            "`intent-review duty list` shows the duties",
        )
    };
    config.duty(name).map(drop).ok_or_else(unknown)
}

impl Run<'_> {
    pub(super) fn add_duty(&self, new: &NewDuty) -> Outcome {
        if new.last_run.is_some_and(|last_run| last_run > self.now.saturating_add(DAY)) {
            return Err(problem("the last run lies in the future", "give a time that has passed"));
        }
        let entry = json!({"name": new.name, "every": new.every, "retry": new.retry, "prompt": new.prompt, "headless": new.headless.then_some(true)});
        let config = trust::edit(self.folder, self.facts.situation, &|text, config| {
            config
                .clone()
                .add_duty(&entry)
                .map_err(|cause| problem(cause, "correct it and try again"))?;
            with_entry(text, "duty", &entry).map_err(bad_config)
        })?;
        let Some(duty) = config.duties.last() else { return Ok(String::new()) };
        self.update(None, &|world| {
            let runs = DutyRuns {
                name: duty.name.clone(),
                completed: new.last_run,
                ..DutyRuns::default()
            };
            let due = if runs.is_overdue(duty, self.now) {
                "\nIt is due now, and fires when the agent next ends a turn."
            } else {
                ""
            };
            world.project.set_runs(runs);
            Ok(format!("added {}{due}", describe(duty)))
        })
    }

    pub(super) fn snooze_duty(&self, name: &str, span: Option<&str>) -> Outcome {
        let span = span.unwrap_or("1d");
        let until = self.now.saturating_add(
            duration(span).map_err(|cause| problem(cause, "correct it and try again"))?,
        );
        self.update(None, &|world| {
            require(&world.config, name)?;
            let runs = DutyRuns { snoozed_until: Some(until), ..world.project.runs(name) };
            world.project.set_runs(runs);
            Ok(format!("snoozed {name} for {span}"))
        })
    }

    pub(super) fn remove_duty(&self, name: &str) -> Outcome {
        trust::edit(self.folder, self.facts.situation, &|text, config| {
            require(config, name)?;
            without_entry(text, "duty", "name", name).map_err(bad_config)
        })?;
        self.update(None, &|world| {
            world.project.duties.retain(|runs| runs.name != name);
            Ok(format!("removed duty {name}"))
        })
    }

    pub(super) fn complete_duty(&self, name: &str) -> Outcome {
        self.update(None, &|world| {
            require(&world.config, name)?;
            world.project.complete_duty(name, self.now);
            Ok(format!("recorded {name} as done"))
        })
    }
}
