//! The disk as a past call found it, as far as that can be told today.

use super::course::Head;
use crate::wit::audit::PastCall;
use crate::wit::types::Action;
use intent_review_rules::{Disk, Place, PlaceKind, Rule};
use intent_review_tree::CheckedOut;
use std::path::Path;

/// What a rule asks of the disk that the call itself may have changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Reliance {
    /// Whether a written file was there before.
    Existence,
    /// What a written file held before.
    EarlierText,
    Neither,
}

impl Reliance {
    pub fn of(rule: &Rule) -> Self {
        match rule.name() {
            "protect-path" if acts_on(rule, "create") != acts_on(rule, "modify") => Self::Existence,
            "content" => Self::EarlierText,
            _ => Self::Neither,
        }
    }
}

/// Whether the rule's field `on` names this act.
pub fn acts_on(rule: &Rule, act: &str) -> bool {
    rule.to_value()["on"].as_array().is_some_and(|acts| acts.iter().any(|each| each == act))
}

#[derive(Clone, Copy)]
pub struct Hindsight<'a> {
    today: &'a dyn Disk,
    head: Option<&'a Head>,
    /// What to take every path for that is not a folder.
    assumed: Option<PlaceKind>,
    /// Today's text of a file may hold the very change that is being judged.
    hides_text: bool,
}

impl<'a> Hindsight<'a> {
    pub fn new(today: &'a dyn Disk, head: Option<&'a Head>) -> Self {
        Self { today, head, assumed: None, hides_text: false }
    }

    /// The objection, if `judge` has one for each state that the call's files may have been in.
    pub fn whatever_was<T>(
        self,
        reliance: Reliance,
        past: &PastCall,
        judge: impl Fn(&Self) -> Option<T>,
    ) -> Option<T> {
        let (existed, hides_text) = match past.made.call.action {
            Action::Edit(_) => (past.existed.or(Some(true)), true),
            Action::Patch(_) => (past.existed, true),
            Action::Write(_) => (past.existed, past.existed != Some(true)),
            _ => (past.existed, reliance == Reliance::EarlierText),
        };
        let assuming = |assumed| judge(&Self { assumed, hides_text, ..self });
        match existed {
            _ if reliance != Reliance::Existence => assuming(None),
            Some(true) => assuming(Some(PlaceKind::File)),
            Some(false) => assuming(Some(PlaceKind::Missing)),
            None => assuming(Some(PlaceKind::Missing)).and(assuming(Some(PlaceKind::File))),
        }
    }

    fn top(&self, folder: &str) -> Option<String> {
        self.today.checkout(folder).map(|checkout| checkout.top)
    }

    /// A folder that is gone may have been a worktree of its own, with another branch.
    fn shares_tree(&self, head: &Head, folder: &str) -> bool {
        folder == head.folder
            || match (self.top(&head.folder), self.top(folder)) {
                (None, _) => Path::new(folder).starts_with(&head.folder),
                (own, other) => own == other,
            }
    }
}

impl Disk for Hindsight<'_> {
    fn locate(&self, path: &str) -> Option<Place> {
        let place = self.today.locate(path)?;
        let kind = self.assumed.filter(|_| place.kind != PlaceKind::Folder).unwrap_or(place.kind);
        Some(Place { kind, ..place })
    }

    fn list(&self, folder: &str, depth: u32) -> Option<Vec<String>> {
        self.today.list(folder, depth)
    }

    fn find(&self, root: &str, folder: &str, pattern: &str) -> Option<Vec<String>> {
        self.today.find(root, folder, pattern)
    }

    fn read(&self, path: &str) -> Option<String> {
        if self.hides_text { None } else { self.today.read(path) }
    }

    fn ignores_case(&self, folder: &str) -> Option<bool> {
        self.today.ignores_case(folder)
    }

    fn checkout(&self, folder: &str) -> Option<CheckedOut> {
        Some(match self.head.filter(|head| self.shares_tree(head, folder)) {
            Some(head) => {
                CheckedOut { top: head.folder.clone(), branch: Some(head.branch.clone()) }
            }
            None => {
                CheckedOut { top: self.top(folder).unwrap_or_else(|| folder.into()), branch: None }
            }
        })
    }
}
