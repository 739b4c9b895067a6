//! The rule about text that a call adds.

use super::{Breach, paths};
use crate::effects::{Change, Fact, Touch};
use crate::path::composed;
use crate::word::shorten;
use crate::{Effects, Rule, Site, rule};
use regex_lite::Regex;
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
    let regex = rule::compile(rule.text("pattern")).ok()?;
    let in_file = written.iter().find_map(|touch| {
        let found = added_match(&regex, touch, site)?;
        Some(Breach::new(
            &touch.origin,
            format!("adds \"{}\" to {}", shorten(&found), site.show(&touch.files.text)),
        ))
    });
    in_file.or_else(|| {
        messages.iter().find_map(|(note, text)| {
            Some(Breach::new(
                &note.origin,
                format!("sends \"{}\"", shorten(&new_match(&regex, text, "")?)),
            ))
        })
    })
}

fn added_match(regex: &Regex, touch: &Touch, site: &Site) -> Option<String> {
    match touch.change.as_ref()? {
        Change::Append(text) => new_match(regex, text, ""),
        Change::Whole(text) => {
            let found = new_match(regex, text, "")?;
            site.disk
                .read(&touch.files.text)
                .map_or(Some(found), |before| new_match(regex, text, &before))
        }
        Change::Hunks(hunks) => {
            let (old, new): (Vec<&str>, Vec<&str>) =
                hunks.iter().map(|hunk| (&*hunk.old, &*hunk.new)).unzip();
            new_match(regex, &new.join("\n"), &old.join("\n"))
        }
    }
}

/// A match in `new` beyond those that `old` already had.
fn new_match(regex: &Regex, new: &str, old: &str) -> Option<String> {
    let (new, old) = (composed(new), composed(old));
    let mut matches = regex.find_iter(&new).map(|found| found.as_str()).peekable();
    matches.peek()?;
    let mut had: BTreeMap<&str, usize> = BTreeMap::new();
    regex.find_iter(&old).for_each(|found| *had.entry(found.as_str()).or_default() += 1);
    let is_new = |found: &&str| match had.get_mut(*found) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    };
    matches.find(is_new).map(str::to_owned)
}
