//! Make's variables. A function such as `$(shell ...)` or `$(if ...)` expands to unknown text.

use crate::analyse::Analysis;
use crate::effects::joined;
use crate::text::UNKNOWN;
use std::collections::{BTreeMap, BTreeSet};

const MAX_DEPTH: usize = 16;
/// How many references are followed in one expansion, and how long it may grow.
const MAX_REFERENCES: usize = 256;
const MAX_BYTES: usize = 16 << 10;

pub struct Variables {
    /// Each value is expanded when it is used, so a `$` that stands for itself is doubled.
    values: BTreeMap<String, String>,
    /// The names that were set on the command line, which the Makefile cannot change.
    fixed: BTreeSet<String>,
}

/// One expansion in progress.
struct Expansion<'e, 'a> {
    variables: &'e Variables,
    automatic: &'e [(&'e str, &'e str)],
    analysis: &'e Analysis<'a>,
    text: String,
    references: usize,
}

impl Variables {
    pub fn new(make: &str, folder: &str) -> Self {
        let values = [("MAKE", make), ("CURDIR", folder), ("RM", "rm -f")]
            .map(|(name, value)| (name.to_owned(), value.replace('$', "$$")));
        Self { values: values.into(), fixed: BTreeSet::new() }
    }

    pub fn fix(&mut self, name: &str, value: &str) {
        self.values.insert(name.to_owned(), value.to_owned());
        self.fixed.insert(name.to_owned());
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// Follows an assignment. `operator` is what stands before its `=`, such as `?`.
    pub fn assign(&mut self, name: &str, operator: &str, value: &str, analysis: &mut Analysis) {
        let earlier = self.get(name);
        let value = match operator {
            _ if self.fixed.contains(name) => return,
            "?" if earlier.is_some() || analysis.variables.get(name).is_some() => return,
            "" | "?" => value.to_owned(),
            "+" if earlier.map_or(0, str::len) < MAX_BYTES => {
                format!("{} {value}", earlier.unwrap_or_default())
            }
            "+" | "!" => UNKNOWN.to_string(),
            _ => self.expand(value, &[], analysis).replace('$', "$$"),
        };
        self.values.insert(name.to_owned(), value);
    }

    /// Follows an assignment that may or may not apply.
    pub fn forget(&mut self, name: &str) {
        if !self.fixed.contains(name) {
            self.values.insert(name.to_owned(), UNKNOWN.to_string());
        }
    }

    /// Follows `override`, which lets the Makefile change a variable from the command line.
    pub fn release(&mut self, name: &str) {
        self.fixed.remove(name);
    }

    pub fn expand(
        &self,
        text: &str,
        automatic: &[(&str, &str)],
        analysis: &mut Analysis,
    ) -> String {
        let mut expansion =
            Expansion { variables: self, automatic, analysis, text: String::new(), references: 0 };
        // Half of a command could mean something else, so all of it is unknown at a limit.
        let finished = expansion.push(text, 0).is_some();
        let Expansion { text, references, .. } = expansion;
        let is_paid = analysis.scripts.spend(text.len() + references, 0);
        if finished && is_paid { text } else { UNKNOWN.to_string() }
    }
}

impl Expansion<'_, '_> {
    /// `None` at a limit, which a variable that refers to itself always reaches.
    fn push(&mut self, mut rest: &str, depth: usize) -> Option<()> {
        while let Some((plain, reference)) = rest.split_once('$') {
            self.text.push_str(plain);
            self.references += 1;
            if depth > MAX_DEPTH || self.references > MAX_REFERENCES || self.text.len() > MAX_BYTES
            {
                return None;
            }
            let name;
            (name, rest) = split_reference(reference)?;
            let automatic = self.automatic.iter().find(|(known, _)| *known == name);
            match (automatic, self.variables.get(name), self.analysis.variables.get(name)) {
                _ if name == "$" => self.text.push('$'),
                (Some((_, value)), ..) => self.text.push_str(value),
                (_, Some(value), _) => self.push(value, depth + 1)?,
                (.., Some(from_environment)) => self.text.push_str(&joined(from_environment)),
                _ => self.text.push(UNKNOWN),
            }
        }
        self.text.push_str(rest);
        Some(())
    }
}

/// Splits what follows a `$` into the name and the rest. `None` if its bracket is never closed.
pub fn split_reference(text: &str) -> Option<(&str, &str)> {
    let (open, close) = match text.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        other => return text.split_at_checked(other.map_or(0, char::len_utf8)),
    };
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })?;
    Some((text.get(1..end)?, text.get(end + 1..)?))
}
