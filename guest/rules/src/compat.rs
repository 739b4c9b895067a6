//! The old names that the guest crate still uses.
//!
//! To switch, delete this file and its two lines in `lib.rs`. `Rule` and `Breach` at the crate's root are then the
//! ones in `rule/mod.rs` and `breach.rs`. `Effect` becomes `Severity`, `judge` becomes `Rule::judge`, and `tampering`
//! becomes `Effects::tampering`.

use crate::{Call, Effects, Site, breach, rule};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

pub type Effect = rule::Severity;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Rule(rule::Rule);

impl std::ops::Deref for Rule {
    type Target = rule::Rule;

    fn deref(&self) -> &rule::Rule {
        &self.0
    }
}

impl Rule {
    pub fn parse(value: &Value) -> Result<Self, String> {
        rule::Rule::parse(value).map(Self).map_err(|refusal| refusal.to_string())
    }

    pub fn kind(&self) -> &str {
        self.name()
    }

    pub fn effect(&self) -> Effect {
        self.severity()
    }

    pub fn policy(&self) -> Option<(&str, String)> {
        self.0.policy().map(|policy| (policy.name.as_str(), policy.config.to_string()))
    }

    pub fn relative_to(self, site: &Site) -> Self {
        Self(self.0.relative_to(site))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    pub part: String,
    pub what: String,
}

fn worded(breach: breach::Breach) -> Breach {
    Breach { part: breach.part, what: breach.what.to_string() }
}

pub fn judge(
    rule: &Rule,
    call: &Call,
    effects: &Effects,
    site: &Site,
    satisfied: &[String],
) -> Option<Breach> {
    rule.judge(call, effects, site, satisfied).map(worded)
}

pub fn tampering(effects: &Effects, site: &Site) -> Option<Breach> {
    effects.tampering(site).map(worded)
}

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
