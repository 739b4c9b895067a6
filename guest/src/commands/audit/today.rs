//! Today's disk, for a whole batch of calls. It tells which of them had to wait for an answer.

use crate::facts::Facts;
use crate::wit::types::Question;
use intent_review_rules::{Disk, Place};
use intent_review_tree::CheckedOut;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

/// Past this many questions in a round, paths are judged by their spelling.
const MOST_QUESTIONS: usize = 4_000;

/// Each answer, and whether it only stands in for one that the host has yet to give.
type Memo<T> = RefCell<HashMap<String, (Option<T>, bool)>>;

/// It knows nothing of what is uncommitted, because today's index says nothing about the past.
pub struct Today<'a> {
    facts: &'a Facts<'a>,
    questions: RefCell<Vec<Question>>,
    pub has_guessed: Cell<bool>,
    places: Memo<Place>,
    names: Memo<Vec<String>>,
    texts: Memo<String>,
    checkouts: Memo<CheckedOut>,
    casings: Memo<bool>,
}

impl<'a> Today<'a> {
    pub fn new(facts: &'a Facts<'a>) -> Self {
        Self {
            facts,
            questions: RefCell::default(),
            has_guessed: Cell::new(false),
            places: Memo::default(),
            names: Memo::default(),
            texts: Memo::default(),
            checkouts: Memo::default(),
            casings: Memo::default(),
        }
    }

    pub fn questions(&self) -> Vec<Question> {
        self.questions.take()
    }

    fn recall<T: Clone>(
        &self,
        memo: &Memo<T>,
        key: &str,
        ask: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let known = memo.borrow().get(key).cloned();
        let (answer, is_guess) = known.or_else(|| {
            let mut questions = self.questions.borrow_mut();
            let found = ((questions.len() < MOST_QUESTIONS).then(ask)?, !self.facts.complete());
            questions.extend(self.facts.questions());
            memo.borrow_mut().insert(key.to_owned(), found.clone());
            Some(found)
        })?;
        self.has_guessed.set(self.has_guessed.get() || is_guess);
        answer
    }
}

impl Disk for Today<'_> {
    fn locate(&self, path: &str) -> Option<Place> {
        self.recall(&self.places, path, || self.facts.locate(path))
    }

    fn list(&self, folder: &str, depth: u32) -> Option<Vec<String>> {
        self.recall(&self.names, &format!("{depth}\0{folder}"), || self.facts.list(folder, depth))
    }

    fn find(&self, root: &str, folder: &str, pattern: &str) -> Option<Vec<String>> {
        let key = [root, folder, pattern].join("\0");
        self.recall(&self.names, &key, || self.facts.find(root, folder, pattern))
    }

    fn read(&self, path: &str) -> Option<String> {
        self.recall(&self.texts, path, || self.facts.read(path))
    }

    fn ignores_case(&self, folder: &str) -> Option<bool> {
        self.recall(&self.casings, folder, || self.facts.ignores_case(folder))
    }

    fn checkout(&self, folder: &str) -> Option<CheckedOut> {
        self.recall(&self.checkouts, folder, || self.facts.checkout(folder))
    }
}
