//! Matches the commands that a call runs against the commands that a rule names.

pub mod casing;
mod line;
mod operands;
mod pattern;
pub mod pushes;
pub mod text;

pub(super) use pattern::Pattern;

use crate::analyse::programs::canonical;
use crate::effects::{Run, Word};
use crate::path;
use crate::{Effects, lone_command};

/// Most calls run none of a rule's programs, and then its commands need not be parsed.
pub(super) fn may_run(effects: &Effects, command: &str) -> bool {
    let is_named = |name: &String| {
        command.contains(name.as_str()) || operands::twins(name).any(|twin| command.contains(twin))
    };
    effects.programs().iter().any(is_named)
}

/// For each run, the first of `texts` that it matches.
pub fn naming<'t>(texts: &'t [String], effects: &Effects) -> Vec<Option<&'t str>> {
    first_matches(texts, effects, |text| Pattern::parse(text).into_iter().collect())
}

/// Like [`naming`], for commands that a rule forbids. Those count however they are started, so a rule on
/// `php artisan migrate` stops `./artisan migrate`. What a rule requires or exempts must be started as it says.
pub fn forbidding<'t>(texts: &'t [String], effects: &Effects) -> Vec<Option<&'t str>> {
    first_matches(texts, effects, Pattern::with_other_starts)
}

fn first_matches<'t>(
    texts: &'t [String],
    effects: &Effects,
    parse: fn(&str) -> Vec<Pattern>,
) -> Vec<Option<&'t str>> {
    let texts = texts.iter().filter(|text| may_run(effects, text));
    let patterns: Vec<_> = texts.map(|text| (parse(text), text.as_str())).collect();
    let first_match = |run| {
        let found = patterns.iter().find(|(patterns, _)| patterns.iter().any(|it| it.matches(run)));
        found.map(|(_, text)| *text)
    };
    effects.runs.iter().map(first_match).collect()
}

/// Each run that matches one of `texts`, with the first text that it matches.
pub fn matching<'e>(texts: &'e [String], effects: &'e Effects) -> Vec<(&'e Run, &'e str)> {
    let runs = effects.runs.iter().zip(naming(texts, effects));
    runs.filter_map(|(run, text)| Some((run, text?))).collect()
}

/// For each run, whether it matches one of `texts`, or was started by one that does.
pub fn with_what_they_start(texts: &[String], effects: &Effects) -> Vec<bool> {
    let mut matches: Vec<bool> = Vec::new();
    for (run, named) in effects.runs.iter().zip(naming(texts, effects)) {
        let is_started = run.origin.run.is_some_and(|starter| matches.get(starter) == Some(&true));
        matches.push(named.is_some() || is_started);
    }
    matches
}

/// A call that is just this command line, of which nothing else is known.
pub fn only(words: &[&str]) -> Effects {
    let program = canonical(path::name(words.first().unwrap_or(&""))).to_owned();
    let name = words.first().map(|first| Word::new(path::name(first)));
    let words = name.into_iter().chain(words.iter().skip(1).map(|word| Word::new(*word))).collect();
    Effects { runs: vec![Run { program, words, ..Run::default() }], ..Effects::default() }
}

/// Whether the command line `line` is a use of one of `texts`.
pub fn begins_with_one_of(line: &str, texts: &[String]) -> bool {
    let words =
        lone_command(line).filter(|_| !texts.is_empty()).map(|lone| lone.words).unwrap_or_default();
    !matching(texts, &only(&words.iter().map(String::as_str).collect::<Vec<_>>())).is_empty()
}
