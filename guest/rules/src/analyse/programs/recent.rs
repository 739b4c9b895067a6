//! Remembers what the tables say about a name. They are searched row by row, and a long script repeats a few programs
//! many times.

use std::cell::RefCell;
use std::collections::BTreeMap;

const MAX_NAMES: usize = 1024;

pub struct Recent<T>(RefCell<BTreeMap<String, T>>);

impl<T: Clone> Recent<T> {
    pub const fn new() -> Self {
        Self(RefCell::new(BTreeMap::new()))
    }

    pub fn get(&self, name: &str, search: impl FnOnce() -> T) -> T {
        if let Some(known) = self.0.borrow().get(name) {
            return known.clone();
        }
        let (found, mut all) = (search(), self.0.borrow_mut());
        if all.len() >= MAX_NAMES {
            all.clear();
        }
        all.insert(name.to_owned(), found.clone());
        found
    }
}
