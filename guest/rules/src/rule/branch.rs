//! `branch` stops commits on and pushes to certain branches, a change of branch, or a branch with the wrong name.

use super::field::{Field, Holds, regex};
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::{Breach, Deed};
use crate::judge::branches::{self, Step};
use crate::judge::search::Search;
use crate::path::{Glob, RelPath};
use intent_review_words::{mark, phrase, tr};
use serde::Deserialize;

const PROTECTED: Field = Field {
    name: "protected",
    required: false,
    shape: mark!("shape" => r#"a list of one or more branches or globs, such as ["main", "release/*"]"#),
    holds: Holds::Branches,
};

const ON: Field = Field {
    name: "on",
    required: false,
    shape: mark!("shape" => r#"a list of "commit", "push" or both"#),
    holds: Holds::Text(|_| Ok(())),
};

const STAY: Field = Field {
    name: "stay",
    required: false,
    shape: mark!("shape" => "true or false"),
    holds: Holds::Other,
};

const NAME: Field = Field {
    name: "name",
    required: false,
    shape: mark!("shape" => r#"a regular expression, such as "^(feat|fix)/""#),
    holds: Holds::Text(regex),
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Branch {
    protected: Vec<String>,
    on: Vec<Act>,
    stay: bool,
    name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Act {
    Commit,
    Push,
}

impl Branch {
    fn stops(&self, act: Act) -> bool {
        !self.protected.is_empty() && (self.on.is_empty() || self.on.contains(&act))
    }

    fn protects(&self, branch: &str) -> bool {
        self.protected.iter().any(|glob| {
            let fit = Glob::new(glob.trim()).fit(&RelPath::new(branch));
            // `release/*` is meant to take in `release/2/fix` too.
            fit.itself || (fit.parent && glob.ends_with('*'))
        })
    }

    pub(crate) fn watches_head(&self) -> bool {
        self.stops(Act::Commit) || self.stay || !self.name.is_empty()
    }

    pub(crate) fn watches_pushes(&self) -> bool {
        self.stops(Act::Push)
    }

    /// A branch that the rule protects.
    pub(super) fn sample(&self) -> Option<String> {
        Some(Glob::new(self.protected.first()?).sample().as_str().to_owned())
    }

    pub(crate) fn broken_by(&self, step: Step) -> Option<Deed> {
        match step {
            Step::Commit(branch) => (self.stops(Act::Commit) && self.protects(&branch))
                .then_some(Deed::CommitsOn { branch }),
            Step::Push(branch) => (self.stops(Act::Push) && self.protects(&branch))
                .then_some(Deed::PushesTo { branch: Some(branch) }),
            Step::PushAll => self.stops(Act::Push).then_some(Deed::PushesTo { branch: None }),
            Step::Leave => self.stay.then_some(Deed::ChangesBranch),
            Step::Name(name) => {
                let is_wrong = !self.name.is_empty() && !Search::new(&self.name).is_in(&name);
                is_wrong.then_some(Deed::MakesBranch { name })
            }
        }
    }
}

impl RuleKind for Branch {
    fn help() -> Help {
        Help {
            name: "branch",
            fields: &[PROTECTED, ON, STAY, NAME],
            brief: Some(
                "protected (globs) with on? (commit, push; default both), stay:true, or name (regex for new ones)",
            ),
            example: Example::shell(
                r#"{"kind": "branch", "protected": ["main"]}"#,
                "git push origin main",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        if self.protected.is_empty() && !self.on.is_empty() {
            return Err(Refusal::OnlyWith {
                field: ON.name,
                other: mark!("shape" => r#""protected""#),
            });
        }
        if !self.watches_head() && !self.watches_pushes() {
            return Err(Refusal::NeedsOneOf {
                kind: "branch",
                fields: &["protected", "stay", "name"],
            });
        }
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let steps = branches::steps(case.effects, case.site).into_iter();
        steps
            .filter_map(|(at, step)| Some((case.effects.runs.get(at)?, step)))
            .filter(|(run, _)| !run.allowed)
            .find_map(|(run, step)| Some(Breach::new(&run.origin, self.broken_by(step)?)))
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::NothingThatShows
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        InGit::Branches(self)
    }

    fn needs(&self) -> Needs<'_> {
        Needs::default()
    }

    fn covers(&self) -> String {
        let protected = self.protected.join(", ");
        let parts = [
            match (self.stops(Act::Commit), self.stops(Act::Push)) {
                (true, true) => Some(tr!("commits on and pushes to {protected}")),
                (true, false) => Some(tr!("commits on {protected}")),
                (false, true) => Some(tr!("pushes to {protected}")),
                (false, false) => None,
            },
            self.stay.then(|| phrase!("changing the branch").to_owned()),
            (!self.name.is_empty())
                .then(|| tr!("new branches whose name does not match /{}/", self.name)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(phrase!(", and "))
    }

    fn remains(&self) -> String {
        match (self.stay, self.name.is_empty()) {
            (true, _) => {
                "You can still look at other branches with `git show` and `git diff`.".to_owned()
            }
            (false, true) => "You can still work on another branch, and push that.".to_owned(),
            (false, false) => {
                format!("You can still use a branch whose name matches /{}/.", self.name)
            }
        }
    }
}
