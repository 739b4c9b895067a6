//! Keeps track of the commands that have succeeded since the last edit, for rules such as "run the
//! tests before you commit". `satisfied` is the list of them.

use crate::wit::hooks::CallResult;
use intent_review_rules::{self as rules, Effects, Rule, Site};

pub fn forget_if_edited(satisfied: &mut Vec<String>, effects: &Effects, site: &Site) {
    if !satisfied.is_empty() && effects.edits_files(site) {
        satisfied.clear();
    }
}

/// Takes in a call that has run, for rules such as "back up before you edit the database". An edit
/// does not undo those, and `prepared` is the list of them.
pub fn take_in_preparations(
    prepared: &mut Vec<String>,
    rules: &[&Rule],
    result: &CallResult,
    effects: &Effects,
) {
    let firsts = rules.iter().flat_map(|rule| rule.preparations());
    for first in firsts.filter(|first| rules::proven_at(effects, first).is_some()) {
        if result.succeeded == Some(false) {
            prepared.retain(|other| other != first);
        } else if !result.call.runs_on(effects) && !prepared.contains(first) {
            prepared.push(first.clone());
        }
    }
}

/// Takes in a call that has run.
pub fn take_in(
    satisfied: &mut Vec<String>,
    rules: &[&Rule],
    result: &CallResult,
    effects: &Effects,
    site: &Site,
) {
    forget_if_edited(satisfied, effects, site);
    if result.succeeded == Some(false) {
        // A failed run outweighs an earlier success, since a script may have changed files since.
        satisfied.retain(|first| !rules::proves(effects, first, site));
    } else if !result.call.runs_on(effects) {
        for first in rules.iter().flat_map(|rule| rule.first()) {
            if !satisfied.contains(first) && rules::proves(effects, first, site) {
                satisfied.push(first.clone());
            }
        }
    }
}
