//! Hands `doctor` what the component knows about the project.

use super::context::{Context, current_folder};
use super::install::doctor::{self, DoctorArgs, Duty, State, StateProblem};
use crate::roots;
use anyhow::Result;
use intent_review_words::phrase;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

pub(super) fn run(args: &DoctorArgs) -> ExitCode {
    let state = state().unwrap_or_else(|error| {
        let hint = phrase!("make .intent-review/ a folder that you can read and write, or move it away to start afresh");
        let problem = StateProblem { cause: format!("{error:#}"), hint: hint.into() };
        Some(State { problems: vec![problem], duties: Vec::new() })
    });
    doctor::doctor(args, state.as_ref())
}

fn state() -> Result<Option<State>> {
    let root = roots::for_command(&current_folder()?);
    if root.join(roots::STATE).symlink_metadata().is_err() {
        return Ok(None);
    }
    let status = Context::at(root)?.status()?;
    let time = |at: Option<u64>| SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(at?));
    let problems =
        status.problems.into_iter().map(|it| StateProblem { cause: it.cause, hint: it.hint });
    let duties = status.duties.into_iter().map(|duty| Duty {
        name: duty.name,
        last_fired: time(duty.last_fired),
        last_completed: time(duty.last_completed),
        overdue: duty.overdue,
        unfinished: duty.unfinished,
    });
    Ok(Some(State { problems: problems.collect(), duties: duties.collect() }))
}
