//! Asks the host for the fingerprints of files, and to keep copies of them. Paths are relative to
//! the project root.

use crate::facts::Facts;
use crate::wit::types::{Fact, Need};
use std::hash::{DefaultHasher, Hash, Hasher};

pub enum NoCopy {
    HostKeepsNone,
    /// The host tried and could not, for this cause.
    Failed(String),
}

/// Keeps a copy of the file, and returns the name of the copy.
pub fn keep(facts: &Facts, path: &str, fingerprint: u64) -> Result<String, NoCopy> {
    match facts.ask(format!("copy {fingerprint} {path}"), || Need::KeepCopy(facts.absolute(path))) {
        Some(Fact::Text(digest)) => Ok(digest.clone()),
        Some(Fact::Failed(cause)) => Err(NoCopy::Failed(cause.clone())),
        _ => Err(NoCopy::HostKeepsNone),
    }
}

/// One fingerprint for each path, in their order.
pub(super) fn fingerprints<'a, 'p>(
    facts: &Facts<'a>,
    paths: impl Iterator<Item = &'p String>,
) -> Option<&'a [u64]> {
    let paths: Vec<String> = paths.map(|path| facts.absolute(path)).collect();
    if paths.is_empty() {
        return Some(&[]);
    }
    let (mut key, count) = (DefaultHasher::new(), paths.len());
    paths.hash(&mut key);
    match facts.ask(format!("fingerprints {}", key.finish()), || Need::Fingerprints(paths))? {
        Fact::Fingerprints(prints) if prints.len() == count => Some(prints),
        _ => None,
    }
}
