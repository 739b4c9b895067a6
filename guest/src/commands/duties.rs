//! Setting up and managing duties.

use super::{Outcome, Run};
use crate::input::config_text::{Section, with_entry, without_entry};
use crate::input::{WrittenDuty, duration, read};
use crate::messages::{Completed, Fault, Refusal};
use crate::state::{DAY, Duty, DutyRuns};
use crate::store::trust;
use crate::wit::commands::NewDuty;
use serde_json::json;

const DEFAULT_SNOOZE: &str = "1d";

fn require(duties: &[Duty], name: &str) -> Outcome<()> {
    let is_known = duties.iter().any(|duty| duty.name == name);
    is_known.then_some(()).ok_or_else(|| Refusal::NoSuchDuty(name.to_owned()))
}

impl Run<'_> {
    pub(super) fn add_duty(&self, new: &NewDuty) -> Outcome {
        if new.last_run.is_some_and(|last_run| last_run > self.now.saturating_add(DAY)) {
            return Err(Refusal::LastRunIsInTheFuture);
        }
        let entry = [
            ("name", json!(new.name)),
            ("every", json!(new.every)),
            ("retry", json!(new.retry)),
            ("headless", json!(new.headless.then_some(true))),
            ("prompt", json!(new.prompt)),
        ];
        let written: WrittenDuty = read(&entry.iter().cloned().collect())?;
        let mut config = trust::edit(self.folder, self.facts.situation, |text, config| {
            written.to_new(&config.duties)?;
            Outcome::Ok(with_entry(text, Section::Duty, &entry).map_err(Fault::ConfigIsWrong)?)
        })?;
        let duty = config.duties.pop().unwrap_or_default();
        self.update(None, &|world, _| {
            let runs = DutyRuns {
                name: duty.name.clone(),
                completed: new.last_run,
                ..DutyRuns::default()
            };
            let is_due = runs.is_overdue(&duty, self.now);
            world.project.set_runs(runs);
            Ok(Completed::DutyAdded { duty: duty.clone(), is_due })
        })
    }

    pub(super) fn snooze_duty(&self, name: &str, span: Option<&str>) -> Outcome {
        let span = span.unwrap_or(DEFAULT_SNOOZE);
        let snoozed_until = Some(self.now.saturating_add(duration(span)?));
        self.update(None, &|world, _| {
            require(&world.settings.duties, name)?;
            world.project.set_runs(DutyRuns { snoozed_until, ..world.project.runs(name) });
            Ok(Completed::DutySnoozed { name: name.to_owned(), span: span.to_owned() })
        })
    }

    pub(super) fn remove_duty(&self, name: &str) -> Outcome {
        trust::edit(self.folder, self.facts.situation, |text, config| {
            require(&config.duties, name)?;
            Outcome::Ok(without_entry(text, Section::Duty, name).map_err(Fault::ConfigIsWrong)?)
        })?;
        self.update(None, &|world, _| {
            world.project.duties.retain(|runs| runs.name != name);
            Ok(Completed::DutyRemoved(name.to_owned()))
        })
    }

    pub(super) fn complete_duty(&self, name: &str) -> Outcome {
        self.update(None, &|world, _| {
            require(&world.settings.duties, name)?;
            world.project.complete_duty(name, self.now);
            Ok(Completed::DutyDone(name.to_owned()))
        })
    }
}
