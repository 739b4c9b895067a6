//! A map from text to anything.

use std::collections::BTreeMap;

/// Each kind of `BTreeMap` adds several kilobytes to the component, so every map shares this one.
pub struct Table<V> {
    index: BTreeMap<String, usize>,
    values: Vec<V>,
}

impl<V> Default for Table<V> {
    fn default() -> Self {
        Self { index: BTreeMap::new(), values: Vec::new() }
    }
}

impl<V> Table<V> {
    pub fn get(&self, key: &str) -> Option<&V> {
        self.values.get(*self.index.get(key)?)
    }

    /// Returns the value that it replaces.
    pub fn insert(&mut self, key: &str, value: V) -> Option<V> {
        if let Some(slot) = self.index.get(key).and_then(|at| self.values.get_mut(*at)) {
            return Some(std::mem::replace(slot, value));
        }
        self.index.insert(key.to_owned(), self.values.len());
        self.values.push(value);
        None
    }
}

impl Table<()> {
    /// Says whether `key` is new.
    pub fn add(&mut self, key: &str) -> bool {
        self.insert(key, ()).is_none()
    }
}
