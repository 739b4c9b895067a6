//! One line of `doctor`'s report.

use crate::NAME;
use crate::install::problem::Problem;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Ok,
    /// Worth a look, but may be as the user wants it.
    Warning,
    /// Something does not work. `doctor` exits with 1.
    Problem,
}

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub level: Level,
    /// The harness that it is about, if any.
    pub host: Option<&'static str>,
    /// One word that scripts can select by.
    pub check: &'static str,
    pub detail: String,
    pub fix: Option<String>,
}

impl Finding {
    pub fn ok(check: &'static str, detail: impl Into<String>) -> Self {
        Self { level: Level::Ok, host: None, check, detail: detail.into(), fix: None }
    }

    pub fn warning(check: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Warning, fix: Some(fix.into()), ..Self::ok(check, detail) }
    }

    pub fn problem(check: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Problem, ..Self::warning(check, detail, fix) }
    }

    /// A check that could not be made.
    pub fn failed(check: &'static str, problem: Problem) -> Self {
        Self::problem(check, format!("{}: {}", problem.what, problem.cause), problem.hint)
    }

    /// The user-scope plugin is there. A project's hooks stand in for one that does not run.
    pub fn plugin(host: &str, fault: Option<&str>, project: bool) -> Self {
        let Some(fault) = fault else { return Self::ok("plugin", "installed for this user") };
        let make = if project { Self::warning } else { Self::problem };
        make("plugin", format!("the plugin {fault}"), format!("run `{NAME} init --host {host}`"))
    }

    pub fn intent_loop(fix: String) -> Self {
        Self::problem(
            "intent-loop",
            "the earlier plugin Intent Loop is active too, so each message needs two reviews",
            fix,
        )
    }
}
