//! Reads a Makefile from top to bottom, as make does, because each line can depend on the variables set above it.
//!
//! Conditionals are not decided. A variable that one of them sets is unknown, and its rules and recipe lines are left
//! out.

use super::variables::{Variables, split_reference};
use crate::analyse::Analysis;
use crate::analyse::scripts::file::Interpreter;
use crate::text::UNKNOWN;
use std::collections::{BTreeMap, BTreeSet};

/// How many targets, and how many prerequisites, are taken from one rule.
const MAX_NAMES: usize = 64;

/// Some text, and the number of the line on which it stands.
type Named = (String, usize);

#[derive(Default)]
pub struct Target {
    pub needs: Vec<Named>,
    /// The prerequisites after `|`. They are made first, but never make the target out of date.
    comes_after: Vec<Named>,
    pub recipe: Vec<(usize, String)>,
}

impl Target {
    pub fn prerequisites(&self) -> impl Iterator<Item = (&str, usize)> {
        self.needs.iter().chain(&self.comes_after).map(|(name, line)| (name.as_str(), *line))
    }
}

pub struct Makefile {
    pub variables: Variables,
    pub targets: BTreeMap<String, Target>,
    pub phony: BTreeSet<String>,
    pub default_goal: Option<String>,
}

struct Reader<'r, 'a> {
    makefile: Makefile,
    analysis: &'r mut Analysis<'a>,
    /// The targets whose recipe the next indented line belongs to.
    current: Vec<String>,
    /// The next recipe line replaces the recipe that those targets had.
    replaces: bool,
    conditionals: usize,
}

impl Makefile {
    /// `None` if its recipes are not for a shell that we know, or if it passes a limit.
    pub fn parse(text: &str, variables: Variables, analysis: &mut Analysis) -> Option<Self> {
        let makefile = Self {
            variables,
            targets: BTreeMap::new(),
            phony: BTreeSet::new(),
            default_goal: None,
        };
        let mut reader =
            Reader { makefile, analysis, current: Vec::new(), replaces: false, conditionals: 0 };
        let mut lines = logical_lines(text).into_iter();
        while let Some((number, line)) = lines.next() {
            if !reader.analysis.scripts.spend(line.len() * reader.current.len(), 0) {
                return None;
            }
            match line.strip_prefix('\t').filter(|_| !reader.current.is_empty()) {
                Some(command) => reader.recipe_line(number, &command.replace("\\\n\t", "\\\n")),
                None => reader.line(number, &without_comment(&line), &mut lines),
            }
        }
        reader.finish()
    }
}

impl Reader<'_, '_> {
    fn line(
        &mut self,
        number: usize,
        line: &str,
        rest: &mut impl Iterator<Item = (usize, String)>,
    ) {
        let mut words = line.split([' ', '\t', '(']).filter(|word| !word.is_empty());
        match words.find(|word| !matches!(*word, "export" | "override")).unwrap_or_default() {
            "" | "else" => {}
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => self.conditionals += 1,
            "endif" => self.conditionals = self.conditionals.saturating_sub(1),
            "define" => {
                self.makefile.variables.forget(words.next().unwrap_or_default());
                rest.find(|(_, line)| line.trim_start().starts_with("endef"));
                self.current.clear();
            }
            // The first target may be in the other file.
            "include" | "-include" | "sinclude" => {
                self.makefile.default_goal.get_or_insert_with(|| UNKNOWN.to_string());
            }
            _ => {
                self.current.clear();
                match split_outside_references(line, &[':', '=']) {
                    Some((names, ':', rest)) if !rest.trim_start_matches(':').starts_with('=') => {
                        self.rule(number, names, rest)
                    }
                    _ => self.assignment(line, self.conditionals == 0),
                }
            }
        }
    }

    fn assignment(&mut self, line: &str, is_certain: bool) {
        let Some((left, value)) = line.split_once('=') else { return };
        let names = left.trim_end_matches([':', '?', '+', '!']);
        let operator = left.strip_prefix(names).unwrap_or_default();
        let Some(name) = names.split_whitespace().next_back() else { return };
        let variables = &mut self.makefile.variables;
        if names.split_whitespace().any(|word| word == "override") {
            variables.release(name);
        }
        if is_certain {
            variables.assign(name, operator, value.trim(), self.analysis);
        } else {
            variables.forget(name);
        }
        if names.split_whitespace().any(|word| word == "export") {
            let value = variables.expand(&format!("$({name})"), &[], self.analysis);
            self.analysis.variables.set(name, vec![crate::effects::Word::new(value)]);
        }
    }

    fn rule(&mut self, number: usize, names: &str, rest: &str) {
        // Each `::` rule adds a recipe, where a `:` rule replaces it.
        self.replaces = !rest.starts_with(':');
        let rest = rest.trim_start_matches(':');
        let (needs, command) = match split_outside_references(rest, &[';', '=']) {
            // The variable is set only for these targets and their prerequisites.
            Some((_, '=', _)) => return self.assignment(rest, false),
            Some((needs, _, command)) => (needs, Some(command)),
            None => (rest, None),
        };
        let Makefile { variables, targets, phony, default_goal } = &mut self.makefile;
        let [names, needs] = [names, needs].map(|text| variables.expand(text, &[], self.analysis));
        let is_certain = self.conditionals == 0 && !needs.contains(':');
        let (needs, comes_after) = needs.split_once('|').unwrap_or((&needs, ""));
        let named = |text: &str| -> Vec<Named> {
            text.split_whitespace().take(MAX_NAMES).map(|name| (name.to_owned(), number)).collect()
        };
        for name in names.split_whitespace().take(MAX_NAMES) {
            if name == ".PHONY" && is_certain {
                phony.extend(needs.split_whitespace().map(str::to_owned));
            }
            if default_goal.is_none() && !name.starts_with('.') && !name.contains('%') {
                *default_goal = Some(if is_certain { name.into() } else { UNKNOWN.into() });
            }
            self.current.push(name.to_owned());
            if is_certain
                && !name.contains([UNKNOWN, '%'])
                && self.analysis.scripts.spend(needs.len() + comes_after.len(), 0)
            {
                let target = targets.entry(name.to_owned()).or_default();
                target.needs.extend(named(needs));
                target.comes_after.extend(named(comes_after));
            }
        }
        if let Some(command) = command {
            self.recipe_line(number, command);
        }
    }

    fn recipe_line(&mut self, number: usize, command: &str) {
        let replaces = std::mem::take(&mut self.replaces);
        let is_one_shell = self.makefile.targets.contains_key(".ONESHELL");
        for name in &self.current {
            let Some(target) = self.makefile.targets.get_mut(name) else { continue };
            if replaces {
                target.recipe.clear();
            }
            if self.conditionals == 0 {
                target.recipe.push((number, command.to_owned()));
            } else if is_one_shell {
                // The line may end the shell that the later lines share.
                target.recipe.push((number, format!("{UNKNOWN} && exit 0")));
            }
        }
    }

    fn finish(self) -> Option<Makefile> {
        let Self { mut makefile, analysis, .. } = self;
        let variables = &makefile.variables;
        let mut value =
            |name| variables.get(name).map(|value| variables.expand(value, &[], analysis));
        let is_shell = |word: &str| matches!(Interpreter::named(word), Some(Interpreter::Shell));
        let has_other_shell = value("SHELL").is_some_and(|shell| {
            !shell.contains(UNKNOWN) && !shell.split_whitespace().any(is_shell)
        });
        if has_other_shell || value(".RECIPEPREFIX").is_some() {
            return None;
        }
        makefile.default_goal = value(".DEFAULT_GOAL").or(makefile.default_goal);
        if makefile.targets.contains_key(".ONESHELL") {
            makefile.targets.values_mut().for_each(join_recipe);
        }
        Some(makefile)
    }
}

fn join_recipe(target: &mut Target) {
    let Some((first, _)) = target.recipe.first() else { return };
    let lines = target.recipe.iter().map(|(_, line)| line.trim_start_matches(['@', '+', '-']));
    target.recipe = vec![(*first, lines.collect::<Vec<_>>().join("\n"))];
}

/// Each line with the lines that continue it, and its number.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let (mut lines, mut continues) = (Vec::<(usize, String)>::new(), false);
    for (at, line) in text.lines().enumerate() {
        match lines.last_mut().filter(|_| continues) {
            Some((_, start)) => start.extend(["\n", line]),
            None => lines.push((at + 1, line.to_owned())),
        }
        continues = (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
    }
    lines
}

fn without_comment(line: &str) -> String {
    let line = line.replace("\\\n", " ").replace("\\#", &UNKNOWN.to_string());
    split_outside_references(&line, &['#']).map_or(&*line, |(code, ..)| code).to_owned()
}

/// Splits at the first of `signs` that is not inside `$(...)`.
fn split_outside_references<'t>(text: &'t str, signs: &[char]) -> Option<(&'t str, char, &'t str)> {
    let mut rest = text;
    loop {
        let from_sign = rest.get(rest.find(|c| c == '$' || signs.contains(&c))?..)?;
        let (sign, after) = (from_sign.chars().next()?, from_sign.get(1..)?);
        if sign != '$' {
            return Some((text.strip_suffix(from_sign)?, sign, after));
        }
        rest = split_reference(after)?.1;
    }
}
