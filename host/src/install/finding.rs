//! One line of `doctor`'s report.

use crate::NAME;
use crate::install::problem::Problem;
use intent_review_words::{phrase, tr};
use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Ok,
    /// This deserves a look, but the user may want it that way.
    Warning,
    /// Something does not work. `doctor` exits with 1.
    Problem,
}

/// What a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Check {
    Data,
    Disk,
    Duty,
    Firing,
    Installed,
    IntentLoop,
    Language,
    Path,
    Plugin,
    Policy,
    Program,
    Project,
    State,
    StatusLine,
    Trust,
}

impl Check {
    /// Scripts select findings by this name, so it must not change.
    pub fn name(self) -> &'static str {
        match self {
            Self::Data => "data",
            Self::Disk => "disk",
            Self::Duty => "duty",
            Self::Firing => "firing",
            Self::Installed => "installed",
            Self::IntentLoop => "intent-loop",
            Self::Language => "language",
            Self::Path => "path",
            Self::Plugin => "plugin",
            Self::Policy => "policy",
            Self::Program => "program",
            Self::Project => "project",
            Self::State => "state",
            Self::StatusLine => "status-line",
            Self::Trust => "trust",
        }
    }
}

impl Serialize for Check {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub level: Level,
    /// The harness that it is about, if any.
    pub host: Option<&'static str>,
    pub check: Check,
    pub detail: String,
    pub fix: Option<String>,
}

impl Finding {
    pub fn ok(check: Check, detail: impl Into<String>) -> Self {
        Self { level: Level::Ok, host: None, check, detail: detail.into(), fix: None }
    }

    pub fn warning(check: Check, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Warning, fix: Some(fix.into()), ..Self::ok(check, detail) }
    }

    pub fn problem(check: Check, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Problem, ..Self::warning(check, detail, fix) }
    }

    /// A check that could not be made.
    pub fn failed(check: Check, problem: Problem) -> Self {
        Self::problem(check, format!("{}: {}", problem.what, problem.cause), problem.hint)
    }

    /// The finding for an installed user-scope plugin. A fault in it is only a warning if the
    /// project has hooks of its own.
    pub fn plugin(host: &str, fault: Option<&str>, project: bool) -> Self {
        let Some(fault) = fault else {
            return Self::ok(Check::Plugin, phrase!("installed for this user"));
        };
        let make = if project { Self::warning } else { Self::problem };
        make(Check::Plugin, tr!("the plugin {fault}"), tr!("run `{NAME} init --host {host}`"))
    }

    pub fn intent_loop(fix: String) -> Self {
        Self::problem(
            Check::IntentLoop,
            phrase!(
                "the earlier plugin Intent Loop is active too, so each message needs two reviews"
            ),
            fix,
        )
    }
}
