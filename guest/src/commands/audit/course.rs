//! What a transcript's earlier calls mean for its later ones.

use super::hindsight::Hindsight;
use crate::enforce::{self, proofs};
use crate::wit::audit::PastCall;
use crate::wit::hooks::CallResult;
use crate::wit::types::{Action, Call};
use intent_review_rules::{Deed, Effects, Passed, Rule, Site};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// A call with none of these words leaves the branch as it is.
const MOVING: [&str; 5] = ["checkout", "switch", "branch", "rebase", "stash"];

#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct Course {
    /// These two lists are those of `proofs`.
    satisfied: Vec<String>,
    prepared: Vec<String>,
    head: Option<Head>,
}

/// The branch that is checked out in a folder.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Head {
    pub folder: String,
    pub branch: String,
}

impl Course {
    pub fn digest(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self)
    }

    pub fn passed(&self) -> Passed<'_> {
        Passed { since_edit: &self.satisfied, in_turn: &self.prepared }
    }

    pub fn head(&self) -> Option<&Head> {
        self.head.as_ref()
    }

    /// Takes in what happened between this call and the one before it.
    pub fn arrive_at(&mut self, past: &PastCall, rules: &[&Rule]) {
        if let Some(known) = &past.checked_out {
            self.head = Some(Head { folder: known.folder.clone(), branch: known.branch.clone() });
        }
        if past.begins_turn {
            self.prepared.clear();
        }
        if past.follows_gap {
            self.skip_gap(rules);
        }
    }

    /// Calls that cannot be seen may have done all that a rule requires.
    pub fn skip_gap(&mut self, rules: &[&Rule]) {
        self.satisfied = rules.iter().flat_map(|rule| rule.first()).cloned().collect();
        self.prepared = rules.iter().flat_map(|rule| rule.preparations()).cloned().collect();
    }

    /// Takes in a call that ran.
    pub fn take_in(
        &mut self,
        result: &CallResult,
        effects: &Effects,
        rules: &[&Rule],
        site: &Site,
    ) {
        proofs::take_in(&mut self.satisfied, rules, result, effects, site);
        proofs::take_in_preparations(&mut self.prepared, rules, result, effects);
        match &result.call.action {
            Action::Delegate => self.skip_gap(rules),
            Action::Shell(shell) if MOVING.iter().any(|word| shell.command.contains(word)) => {
                let disk = &Hindsight::new(site.disk, self.head());
                let folder = self.head().map_or(&result.call.cwd, |head| &head.folder).clone();
                let branch = branch_after(&result.call, &folder, &Site { disk, ..*site });
                // A call that failed may or may not have got as far as changing the branch.
                let is_sure = |branch: &String| {
                    result.succeeded != Some(false)
                        || self.head().is_some_and(|head| head.branch == *branch)
                };
                self.head = branch.filter(is_sure).map(|branch| Head { folder, branch });
            }
            _ => {}
        }
    }
}

/// The branch that the call leaves checked out in `folder`. The rules follow branches through a
/// call, so this asks them where a push at its end would go, with the call's own pushes taken out.
fn branch_after(call: &Call, folder: &str, site: &Site) -> Option<String> {
    let quiet = call.subject().replace(" push", " status");
    let command = format!("{quiet}\ngit -C '{}' push", folder.replace('\'', r"'\''"));
    let probe = Call::imagined(&call.tool, &call.cwd, &command);
    let rule = json!({"kind": "branch", "protected": ["*"], "on": ["push"]});
    let rule: Rule = serde_json::from_value(rule).ok()?;
    let effects = enforce::effects(&probe, true, site).ok()?;
    let breach = rule.judge(&probe.for_rules(), &effects, site, Passed::default())?;
    match breach.what {
        Deed::PushesTo { branch } if breach.via.0.is_empty() => branch,
        _ => None,
    }
}
