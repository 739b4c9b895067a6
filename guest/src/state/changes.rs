//! What has been found changed after the session's calls.

use super::{Unknown, is_default};
use intent_review_rules::{ChangedFiles, Harm, Rule};
use intent_review_tree::{Version, Wanted};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    #[serde(flatten)]
    pub view: View,
    /// Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reports: Vec<Report>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excuses: Vec<Excuse>,
    /// The paths and contents of the latest breaches that went away without a restore. If a stash or
    /// a checkout brings one back, it is a breach again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vanished: Vec<(String, String)>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// The result of the latest look at the project.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// The host's name for its snapshot.
    pub snapshot: String,
    /// The files that `no-read` rules cover.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hidden: Vec<String>,
    /// The versions that `restore` has written since.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restored: Vec<Wanted>,
}

/// Changes that go against one constraint, and were found at one time.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub author: Author,
    pub constraint: String,
    /// The start of the constraint's text, which outlasts the constraint.
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub call: Option<String>,
    pub at: u64,
    pub files: Vec<ChangedFile>,
    /// The git commands that were found to have run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub git: Vec<String>,
    /// What is wrong with each of those commands, where that is more than that it has run.
    #[serde(skip_serializing_if = "is_default")]
    pub git_faults: BTreeMap<String, String>,
    /// Of `git_faults`.
    #[serde(skip_serializing_if = "is_default")]
    pub translations: super::Translations,
    /// It has held up a Stop, and does not do so again in this turn.
    #[serde(skip_serializing_if = "is_default")]
    pub has_blocked: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Author {
    /// One of this session's calls. This is a breach, and is open for as long as it is stored.
    Agent,
    OtherSession,
    /// The user allowed it, or the rule only warns. It is stored so that it can still be restored.
    Allowed,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangedFile {
    pub path: String,
    /// Its other names, through symlinks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    pub before: Option<Version>,
    pub harm: Harm,
    /// It is a folder that is restored with the files, and is not worth a word of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub quiet: bool,
    /// `before` is what git has, so `git restore` brings it back.
    #[serde(skip_serializing_if = "is_default")]
    pub was_committed: bool,
    /// The user has changed the file since.
    #[serde(skip_serializing_if = "is_default")]
    pub superseded: bool,
    /// What the user made of it while its breach was open. A restore keeps this too.
    #[serde(skip_serializing_if = "is_default")]
    pub users: Option<Version>,
}

/// A running call breaks a rule with the user's leave, so what it changes is no breach of that rule.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Excuse {
    /// The name of the call's mark.
    pub call: String,
    pub rule: Rule,
    /// `None` if the call does not name the files that it changes.
    pub files: Option<ChangedFiles>,
}

impl Changes {
    pub fn open(&self) -> impl Iterator<Item = &Report> {
        self.reports.iter().filter(|report| report.author == Author::Agent)
    }

    /// The reports that the user has been told about.
    pub fn told(&self) -> impl Iterator<Item = &Report> {
        self.reports.iter().filter(|report| report.author != Author::Allowed)
    }

    /// Keeps the files that pass the test, and the reports that are left with something to say.
    pub fn retain(&mut self, mut keep: impl FnMut(Author, &mut ChangedFile) -> bool) {
        for report in &mut self.reports {
            report.files.retain_mut(|file| keep(report.author, file));
        }
        self.reports.retain(|report| report.shown().next().is_some() || !report.git.is_empty());
    }
}

impl Report {
    pub fn shown(&self) -> impl Iterator<Item = &ChangedFile> + Clone {
        self.files.iter().filter(|file| !file.quiet)
    }

    /// Whether the agent could still put something right.
    pub fn is_the_agents_to_undo(&self) -> bool {
        self.shown().any(|file| file.has_copy() && !file.superseded)
    }

    pub fn is_restorable(&self) -> bool {
        self.shown().any(ChangedFile::has_copy)
    }
}

impl ChangedFile {
    pub fn wanted(&self) -> Wanted {
        Wanted { path: self.path.clone(), version: self.before.clone() }
    }

    pub fn has_copy(&self) -> bool {
        self.before.as_ref().is_none_or(|version| !version.uncopied)
    }

    pub fn lose_copy(&mut self) {
        self.before.get_or_insert_default().uncopied = true;
    }

    /// The name that the user knows it by.
    pub fn name(&self) -> &str {
        self.aliases.first().unwrap_or(&self.path)
    }
}
