//! Searches the text that a call adds for a rule's regular expression.

use super::sieve::Sieve;
use crate::Site;
use crate::effects::{Change, Touch};
use crate::path::composed;
use regex_lite::{Regex, RegexBuilder};
use std::cell::OnceCell;
use std::collections::BTreeMap;

const MAX_REGEX_BYTES: usize = 256 * 1024;

pub fn compile(pattern: &str) -> Result<Regex, regex_lite::Error> {
    RegexBuilder::new(&composed(pattern))
        .multi_line(true)
        .crlf(true)
        .size_limit(MAX_REGEX_BYTES)
        .build()
}

/// A rule's regular expression. It is slow to compile and to run, so both wait for text that could match.
pub struct Search<'p> {
    source: &'p str,
    sieve: OnceCell<Sieve>,
    regex: OnceCell<Option<Regex>>,
}

impl<'p> Search<'p> {
    pub fn new(source: &'p str) -> Self {
        Self { source, sieve: OnceCell::new(), regex: OnceCell::new() }
    }

    /// A match that a write adds to its file.
    pub fn added_by(&self, touch: &Touch, site: &Site) -> Option<String> {
        match touch.change.as_ref()? {
            Change::Append(text) => self.new_match(text, ""),
            Change::Whole(text) => {
                let found = self.new_match(text, "")?;
                site.disk
                    .read(touch.files.path().as_str())
                    .map_or(Some(found), |before| self.new_match(text, &before))
            }
            Change::Hunks(hunks) => {
                let (old, new): (Vec<&str>, Vec<&str>) =
                    hunks.iter().map(|hunk| (&*hunk.old, &*hunk.new)).unzip();
                self.new_match(&new.join("\n"), &old.join("\n"))
            }
        }
    }

    /// Whether the text has a match. A stored pattern that cannot be compiled is taken to be there, and so stops nothing.
    pub fn is_in(&self, text: &str) -> bool {
        let regex = self.regex.get_or_init(|| compile(self.source).ok());
        regex.as_ref().is_none_or(|regex| regex.is_match(&composed(text)))
    }

    /// Whether a file lacks a match that it must have. One that had none before is not the agent's to mend, and an
    /// empty one has no place for it.
    pub fn is_lost(&self, before: Option<&str>, after: &str) -> bool {
        let was_due = before.is_none_or(|before| before.trim().is_empty() || self.is_in(before));
        was_due && !after.trim().is_empty() && !self.is_in(after)
    }

    /// A match in `new` that `old` did not already have. If the same text now matches more often, that counts too.
    pub fn new_match(&self, new: &str, old: &str) -> Option<String> {
        let sieve = self.sieve.get_or_init(|| Sieve::new(&composed(self.source)));
        let new = sieve.keep(composed(new))?;
        let regex = self.regex.get_or_init(|| compile(self.source).ok()).as_ref()?;
        let mut matches = regex.find_iter(&new).map(|found| found.as_str()).peekable();
        matches.peek()?;
        let mut spare = BTreeMap::<&str, usize>::new();
        let old = sieve.keep(composed(old)).unwrap_or_default();
        for found in regex.find_iter(&old) {
            *spare.entry(found.as_str()).or_default() += 1;
        }
        let is_new = |found: &&str| match spare.get_mut(*found) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        };
        matches.find(is_new).map(str::to_owned)
    }
}
