//! The rule about text that a call adds.

use super::sieve::Sieve;
use super::{Breach, paths};
use crate::effects::{Change, Fact, Touch};
use crate::path::composed;
use crate::text::shorten;
use crate::{Effects, Rule, Site, rule};
use regex_lite::Regex;
use std::cell::OnceCell;
use std::collections::BTreeMap;

pub fn matching(rule: &Rule, effects: &Effects, site: &Site) -> Option<Breach> {
    let set = rule.paths(site);
    let everywhere = set.patterns.is_empty();
    let written = effects.changes().filter(|touch| touch.change.is_some());
    let written: Vec<&Touch> =
        written.filter(|touch| everywhere || paths::concerns(&set, touch, site)).collect();
    let messages = effects.notes.iter().filter_map(|note| match &note.fact {
        Fact::Message(text) if everywhere => Some((note, text)),
        _ => None,
    });
    let messages: Vec<_> = messages.collect();
    if written.is_empty() && messages.is_empty() {
        return None;
    }
    let source = composed(rule.text("pattern"));
    let pattern = Pattern::new(&source);
    let in_file = written.iter().find_map(|touch| {
        let found = added_match(&pattern, touch, site)?;
        Some(Breach::new(
            &touch.origin,
            format!("adds \"{}\" to {}", shorten(&found), site.show(&touch.files.text)),
        ))
    });
    in_file.or_else(|| {
        messages.iter().find_map(|(note, text)| {
            Some(Breach::new(
                &note.origin,
                format!("sends \"{}\"", shorten(&pattern.new_match(text, "")?)),
            ))
        })
    })
}

fn added_match(pattern: &Pattern, touch: &Touch, site: &Site) -> Option<String> {
    match touch.change.as_ref()? {
        Change::Append(text) => pattern.new_match(text, ""),
        Change::Whole(text) => {
            let found = pattern.new_match(text, "")?;
            site.disk
                .read(&touch.files.text)
                .map_or(Some(found), |before| pattern.new_match(text, &before))
        }
        Change::Hunks(hunks) => {
            let (old, new): (Vec<&str>, Vec<&str>) =
                hunks.iter().map(|hunk| (&*hunk.old, &*hunk.new)).unzip();
            pattern.new_match(&new.join("\n"), &old.join("\n"))
        }
    }
}

/// A rule's regex, which is slow and so is compiled and run only on text that could match.
struct Pattern<'p> {
    source: &'p str,
    sieve: Sieve,
    regex: OnceCell<Option<Regex>>,
}

impl<'p> Pattern<'p> {
    fn new(source: &'p str) -> Self {
        Self { source, sieve: Sieve::new(source), regex: OnceCell::new() }
    }

    /// A match in `new` beyond those that `old` already had.
    fn new_match(&self, new: &str, old: &str) -> Option<String> {
        let new = self.sieve.keep(composed(new))?;
        let regex = self.regex.get_or_init(|| rule::compile(self.source).ok()).as_ref()?;
        let mut matches = regex.find_iter(&new).map(|found| found.as_str()).peekable();
        matches.peek()?;
        let mut spare = BTreeMap::<&str, usize>::new();
        let old = self.sieve.keep(composed(old)).unwrap_or_default();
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
