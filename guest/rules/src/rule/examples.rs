//! The example commands in a rule's `stops` and `passes`, which are checked before the rule is stored.

use super::field::{PASSES, STOPS, texts};
use super::{Found, InGit, Owed, Passed, Rule};
use crate::{Action, Call, Disk, Place, Refusal, Site, analyse};
use intent_review_tree::CheckedOut;
use intent_review_words::tr;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Stops,
    Passes,
}

impl Expected {
    /// Compares this with the verdict on an example. `breach` says what the example does to break the rule.
    pub fn compare(self, command: &str, breach: Option<String>) -> Result<(), Refusal> {
        if breach.is_some() == (self == Self::Stops) {
            return Ok(());
        }
        Err(Refusal::FailsExample { command: command.to_owned(), breach })
    }
}

impl Rule {
    pub fn examples(&self) -> impl Iterator<Item = (Expected, &str)> {
        [(Expected::Stops, STOPS.name), (Expected::Passes, PASSES.name)].into_iter().flat_map(
            |(expected, field)| {
                self.raw
                    .get(field)
                    .into_iter()
                    .flat_map(texts)
                    .map(move |command| (expected, command))
            },
        )
    }

    /// Judges an example as the only call of a turn. The caller must ask a policy itself.
    ///
    /// The branch that happens to be checked out does not matter: an example that should be stopped starts on a
    /// protected branch, and one that should pass does not.
    pub fn try_example(
        &self,
        expected: Expected,
        command: &str,
        site: &Site,
    ) -> Result<(), Refusal> {
        let branch = match self.forbids_in_git() {
            InGit::Branches(rule) if expected == Expected::Stops => rule.sample(),
            _ => None,
        };
        let site = Site { disk: &OnBranch { site, branch }, ..*site };
        let call = Call { tool: "Bash", cwd: site.root, action: Action::Shell(command) };
        let effects = analyse(&call, &site).unwrap_or_default();
        let breach = match self.before_stop() {
            Some(rule) => {
                let mut owed = Owed::default();
                rule.after_call(&mut owed, &effects, Some(true), Found::default(), &site);
                rule.unmet(&owed)
                    .map(|unmet| tr!("changes {}, and leaves the rule unmet", unmet.cause))
            }
            None => self
                .judge(&call, &effects, &site, Passed::default())
                .map(|breach| format!("{}{}", breach.via, breach.what)),
        };
        expected.compare(command, breach)
    }
}

/// The project's files, with this branch checked out and nothing left to commit.
struct OnBranch<'a> {
    site: &'a Site<'a>,
    branch: Option<String>,
}

impl Disk for OnBranch<'_> {
    fn locate(&self, path: &str) -> Option<Place> {
        self.site.disk.locate(path)
    }

    fn list(&self, folder: &str, depth: u32) -> Option<Vec<String>> {
        self.site.disk.list(folder, depth)
    }

    fn find(&self, root: &str, folder: &str, pattern: &str) -> Option<Vec<String>> {
        self.site.disk.find(root, folder, pattern)
    }

    fn read(&self, path: &str) -> Option<String> {
        self.site.disk.read(path)
    }

    fn ignores_case(&self, folder: &str) -> Option<bool> {
        self.site.disk.ignores_case(folder)
    }

    fn checkout(&self, _: &str) -> Option<CheckedOut> {
        Some(CheckedOut { top: self.site.root.to_owned(), branch: self.branch.clone() })
    }
}
