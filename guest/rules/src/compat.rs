//! Names that the guest crate still uses. Delete each one when its last user is gone.

use std::collections::BTreeMap;

pub struct Table<V>(BTreeMap<String, V>);

impl<V> Default for Table<V> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<V> Table<V> {
    pub fn get(&self, key: &str) -> Option<&V> {
        self.0.get(key)
    }

    pub fn insert(&mut self, key: &str, value: V) -> Option<V> {
        self.0.insert(key.to_owned(), value)
    }
}

impl Table<()> {
    pub fn add(&mut self, key: &str) -> bool {
        self.insert(key, ()).is_none()
    }
}
