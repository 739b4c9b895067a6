//! Setting up and managing duties.

use super::layered::{Amendment, warned_if};
use super::{Outcome, Run};
use crate::duties::share_completions;
use crate::input::config_text::{Section, with_entry, without_entry};
use crate::input::{WrittenDuty, duration, parse_layer, read};
use crate::messages::{Completed, Refusal};
use crate::state::{DAY, Duty, DutyRuns, Source, Standing};
use crate::wit::commands::NewDuty;
use serde_json::json;

const DEFAULT_SNOOZE: &str = "1d";

fn require(duties: &[Duty], name: &str) -> Outcome<()> {
    let is_known = duties.iter().any(|duty| duty.name == name);
    is_known.then_some(()).ok_or_else(|| Refusal::NoSuchDuty(name.to_owned()))
}

impl Run<'_> {
    pub(super) fn add_duty(&self, new: &NewDuty, source: Source) -> Outcome {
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
        let duty = Duty { source, ..written.to_new(&self.view(None)?.settings.duties)? };
        let is_in_home = self.is_in_home(source);
        let in_file = &|text: &str| {
            written.to_new(&parse_layer(source, text)?.duties)?;
            with_entry(text, Section::Duty, &entry)
        };
        let in_record = &|record: &mut Standing| {
            record.duties.push(written.to_new(&record.duties)?);
            Ok(())
        };
        self.amend(source, &Amendment { name: &duty.name, in_file, in_record })?;
        self.update(None, &|world, _| {
            let runs = DutyRuns {
                name: duty.name.clone(),
                completed: new.last_run,
                ..DutyRuns::default()
            };
            let is_due = runs.is_overdue(&duty, self.now);
            // A global duty must leave nothing in the folder where it happens to be added.
            if runs != world.project.runs(&duty.name) {
                world.project.set_runs(runs);
            }
            Ok(warned_if(is_in_home, Completed::DutyAdded { duty: duty.clone(), is_due }))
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
        let settings = self.view(None)?.settings;
        let duty = settings.duty(name).ok_or_else(|| Refusal::NoSuchDuty(name.to_owned()))?;
        let stored = settings.stored_name(name);
        let in_file = &|text: &str| without_entry(text, Section::Duty, stored);
        let in_record = &|record: &mut Standing| {
            record.duties.retain(|duty| duty.name != stored);
            Ok(())
        };
        self.amend(duty.source, &Amendment { name, in_file, in_record })?;
        self.update(None, &|world, _| {
            world.project.duties.retain(|runs| runs.name != name);
            Ok(Completed::DutyRemoved(name.to_owned()))
        })
    }

    pub(super) fn complete_duty(&self, name: &str) -> Outcome {
        self.update(None, &|world, _| {
            require(&world.settings.duties, name)?;
            world.project.complete_duty(name, self.now);
            share_completions(world, self.now);
            Ok(Completed::DutyDone(name.to_owned()))
        })
    }
}
