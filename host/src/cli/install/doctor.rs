//! `doctor` checks that intent-review is installed, allowed to run and really running, and that the
//! project's state is sound.

use super::{conclude, storage};
use crate::cli::{context, output};
use crate::harness::{self, Harness};
use crate::install::finding::{Check, Finding, Level};
use crate::install::machine::{Machine, is_executable};
use crate::install::program;
use crate::terminal::{line, lines, padded};
use crate::{NAME, language};
use clap::Args;
use intent_review_words::{Language, phrase, tr};
use std::fs;
use std::process::ExitCode;
use std::time::SystemTime;

/// A duty that has fired this many times without being completed is reported as a problem.
const KEEPS_FIRING: u32 = 2;

/// Check that intent-review is installed and that its hooks run
#[derive(Args, Debug)]
pub struct DoctorArgs {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// What the component says about the current project.
#[derive(Debug, Default)]
pub struct State {
    pub problems: Vec<StateProblem>,
    pub duties: Vec<Duty>,
}

#[derive(Debug)]
pub struct StateProblem {
    pub cause: String,
    pub hint: String,
}

#[derive(Debug)]
pub struct Duty {
    pub name: String,
    pub last_fired: Option<SystemTime>,
    pub last_completed: Option<SystemTime>,
    pub overdue: bool,
    /// How often it has fired since it was last completed.
    pub unfinished: u32,
}

/// Prints the findings, and fails if one is a problem. `state` is `None` where the project has none.
pub fn doctor(args: &DoctorArgs, state: Option<&State>) -> ExitCode {
    conclude(|machine| {
        let mut findings = examine(machine, state, SystemTime::now());
        if let Ok(data) = context::data_dir() {
            findings.extend(storage::examine_data(&data));
            findings.extend(data.project().and_then(storage::examine_disk));
        }
        let ok = findings.iter().all(|finding| finding.level != Level::Problem);
        if args.json {
            output::print_json(&serde_json::json!({ "ok": ok, "findings": findings })).ok();
        } else {
            print(&findings);
        }
        if ok { Ok(()) } else { Err(Vec::new()) }
    })
}

pub(crate) fn examine(machine: &Machine, state: Option<&State>, now: SystemTime) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut installed = false;
    for harness in harness::all() {
        let mut found = Vec::new();
        installed |= examine_harness(machine, harness, now, &mut found);
        findings.extend(
            found.into_iter().map(|finding| Finding { host: Some(harness.name()), ..finding }),
        );
    }
    if installed {
        findings.push(examine_program(machine));
        if machine.var("INTENT_REVIEW_OFF").is_some_and(|value| value == "1") {
            let detail = phrase!(
                "INTENT_REVIEW_OFF is set, so the hooks do nothing in a session that starts from this shell"
            );
            findings.push(Finding::warning(
                Check::Trust,
                detail,
                phrase!("unset INTENT_REVIEW_OFF"),
            ));
        }
        let advice = program::path_advice(machine);
        findings.extend(
            advice.map(|fix| Finding::warning(Check::Path, tr!("`{NAME}` is not on PATH"), fix)),
        );
    } else {
        findings.push(Finding::problem(
            Check::Installed,
            phrase!("no harness has our hooks"),
            tr!("run `{NAME} init`"),
        ));
    }
    findings.extend(examine_language(machine));
    let Some(state) = state else {
        findings.push(Finding::ok(Check::State, phrase!("this project has no stored state yet")));
        return findings;
    };
    if state.problems.is_empty() {
        findings.push(Finding::ok(Check::State, phrase!("the project's state can be read")));
    }
    findings.extend(
        state
            .problems
            .iter()
            .map(|problem| Finding::problem(Check::State, &problem.cause, &problem.hint)),
    );
    findings.extend(state.duties.iter().map(|duty| examine_duty(duty, now)));
    findings
}

fn examine_harness(
    machine: &Machine,
    harness: &dyn Harness,
    now: SystemTime,
    findings: &mut Vec<Finding>,
) -> bool {
    let name = harness.name();
    let on_path = machine.on_path(name).next().is_some();
    let installed = harness.installer().examine(machine, findings).unwrap_or_else(|problem| {
        let known = harness.installer().has_user_scope(machine)
            || findings.iter().any(|finding| finding.check == Check::Project);
        if on_path {
            findings.push(Finding::failed(Check::Installed, problem));
        } else if known {
            let detail = tr!("`{name}` is not on PATH, so its plugins and trust were not checked");
            findings.push(Finding::warning(
                Check::Installed,
                detail,
                tr!("add `{name}` to PATH, if you use it"),
            ));
        }
        known
    });
    if installed && !harness.installer().events().is_empty() {
        findings.push(examine_firing(machine, harness, now));
    }
    if !installed && on_path && findings.is_empty() {
        findings.push(Finding::warning(
            Check::Installed,
            phrase!("not installed"),
            tr!("run `{NAME} init --host {name}`"),
        ));
    }
    installed
}

fn examine_language(machine: &Machine) -> Option<Finding> {
    let (name, value) = (language::VARIABLE, machine.var(language::VARIABLE)?.to_string_lossy());
    Language::named(&value).is_none().then(|| {
        Finding::warning(
            Check::Language,
            tr!("{name} is `{value}`, which is not a language that we have"),
            tr!("set it to one of these: {}", Language::choices()),
        )
    })
}

fn examine_program(machine: &Machine) -> Finding {
    let link = program::current(machine);
    let fix = tr!("run `{NAME} update`");
    match fs::read_link(&link) {
        Ok(copy) if is_executable(&copy) => match program::this_build(machine) {
            Ok((_, this)) if this == copy => {
                Finding::ok(Check::Program, copy.display().to_string())
            }
            Ok(_) => Finding::warning(
                Check::Program,
                tr!("hooks run another build: {}", copy.display()),
                fix,
            ),
            Err(problem) => Finding::failed(Check::Program, problem),
        },
        _ => Finding::problem(
            Check::Program,
            tr!("{} is missing, so the hooks do nothing", link.display()),
            fix,
        ),
    }
}

/// Reports when each event last fired. Each hook touches a file that is named after its event.
fn examine_firing(machine: &Machine, harness: &dyn Harness, now: SystemTime) -> Finding {
    let seen = |event| {
        machine.data.join("seen").join(format!("{}.{event}", harness.name())).metadata()?.modified()
    };
    let times: Vec<_> =
        harness.installer().events().into_iter().map(|event| (event, seen(event).ok())).collect();
    let fix = tr!(
        "send a message in a new {} session and run this again; if nothing changes, check that the folder is \
         trusted and that no setting switches hooks or plugins off",
        harness.title()
    );
    let Some(latest) = times.iter().filter_map(|(_, time)| *time).max() else {
        return Finding::warning(Check::Firing, phrase!("no hook has fired yet"), fix);
    };
    let list: String =
        times.iter().map(|(event, time)| format!("\n{event}: {}", ago(*time, now))).collect();
    let changed = program::current(machine).symlink_metadata().and_then(|link| link.modified());
    if changed.is_ok_and(|changed| latest < changed) {
        return Finding::warning(
            Check::Firing,
            tr!("no hook has fired since the program was last installed{list}"),
            fix,
        );
    }
    Finding::ok(Check::Firing, tr!("a hook last fired {}{list}", ago(Some(latest), now)))
}

fn examine_duty(duty: &Duty, now: SystemTime) -> Finding {
    let Duty { name, unfinished, .. } = duty;
    let history = tr!(
        "last fired: {}, last completed: {}",
        ago(duty.last_fired, now),
        ago(duty.last_completed, now)
    );
    if *unfinished >= KEEPS_FIRING {
        let fix = tr!(
            "make its prompt something the agent can finish, or run `{NAME} duty done {name}` if it is done"
        );
        Finding::problem(
            Check::Duty,
            tr!("{name} has fired {unfinished} times without being completed ({history})"),
            fix,
        )
    } else if duty.overdue {
        let fix = tr!(
            "let an interactive session finish a turn here, or run `{NAME} duty snooze {name}`"
        );
        Finding::warning(Check::Duty, tr!("{name} is overdue ({history})"), fix)
    } else {
        Finding::ok(Check::Duty, tr!("{name} is not due ({history})"))
    }
}

fn ago(time: Option<SystemTime>, now: SystemTime) -> String {
    let Some(time) = time else { return phrase!("fired" => "never").into() };
    match now.duration_since(time).unwrap_or_default().as_secs() {
        seconds @ ..120 => tr!("{seconds} s ago"),
        seconds @ ..7200 => tr!("{} min ago", seconds / 60),
        seconds @ ..172_800 => tr!("{} h ago", seconds / 3600),
        seconds => tr!("{} days ago", seconds / 86_400),
    }
}

pub(super) fn print(findings: &[Finding]) {
    if !findings.is_empty() {
        output::print(&render(findings)).ok();
    }
}

pub(crate) fn render(findings: &[Finding]) -> String {
    const INDENT: &str = "           ";
    let show = |finding: &Finding| {
        let level = match finding.level {
            Level::Ok => phrase!("finding" => "ok"),
            Level::Warning => phrase!("finding" => "warning"),
            Level::Problem => phrase!("finding" => "PROBLEM"),
        };
        let host = finding.host.map(|host| format!("{host} ")).unwrap_or_default();
        // Only the list of events has line breaks of its own. Any other would be from a path.
        let detail = match finding.check {
            Check::Firing => lines(&finding.detail, INDENT),
            _ => line(&finding.detail),
        };
        let fix =
            finding.fix.as_ref().map(|fix| format!("\n{INDENT}{} {}", phrase!("fix:"), line(fix)));
        let (level, check) = (padded(level, 8), finding.check.name());
        format!("{level} {host}{check}: {detail}{}", fix.unwrap_or_default())
    };
    findings.iter().map(show).collect::<Vec<_>>().join("\n")
}
