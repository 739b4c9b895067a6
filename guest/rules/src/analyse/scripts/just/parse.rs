//! Reads a justfile. An expression has a known value only if it joins strings and variables with `+` and `/`.

use crate::analyse::Analysis;
use crate::analyse::scripts::file::Interpreter;
use crate::effects::{Word, joined};
use crate::text::UNKNOWN;
use Token::{Name, Sign, Text};
use std::collections::{BTreeMap, BTreeSet};

/// A longer value is unknown.
const MAX_VALUE_BYTES: usize = 1024;

/// The attributes that change neither whether a recipe runs nor how. `[linux]` and `[script]` are among the others.
const HARMLESS: &[&str] = &[
    "private", "group", "doc", "no-exit-message", "exit-message", "no-quiet", "confirm", "default",
    "no-cd", "working-directory", "positional-arguments", "metadata", "parallel", "unix",
];

pub type Values = BTreeMap<String, String>;

#[derive(Clone, PartialEq)]
pub enum Token {
    Name(String),
    Text(String),
    Sign(char),
}

#[derive(Default)]
pub struct Justfile {
    pub variables: Values,
    pub exported: BTreeSet<String>,
    pub exports_all: bool,
    pub positional: bool,
    pub folder: Option<String>,
    pub default: Option<String>,
    recipes: BTreeMap<String, Recipe>,
    aliases: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Recipe {
    pub name: String,
    /// The number of the line with its name. Its body starts on the next.
    pub line: usize,
    pub parameters: Vec<Parameter>,
    pub before: Vec<Dependency>,
    pub after: Vec<Dependency>,
    pub body: Vec<String>,
    pub is_certain: bool,
    /// It runs in the caller's folder, and not in the justfile's.
    pub stays: bool,
    pub folder: Option<String>,
}

pub struct Parameter {
    pub name: String,
    pub is_exported: bool,
    takes_the_rest: bool,
    default: Option<Token>,
}

pub struct Dependency {
    pub name: String,
    pub arguments: Vec<Token>,
}

impl Justfile {
    /// `settings` are the variables from the command line. `None` if the recipes are not for a shell that we know.
    pub fn parse(text: &str, settings: Values) -> Option<Self> {
        let mut justfile = Self { variables: settings, ..Self::default() };
        let (mut rest, mut line, mut attributes) = (text, 1, Vec::new());
        while !rest.is_empty() {
            let (tokens, mut after) = tokens(rest);
            let lines_to =
                |after: &str| rest.strip_suffix(after).unwrap_or("").matches('\n').count();
            match tokens.as_slice() {
                [] => {}
                [Sign('['), ..] => attributes.extend(tokens),
                [Name(set), Name(name), value @ ..] if set == "set" && is_setting(value) => {
                    justfile.set(name, value)?
                }
                [Name(alias), Name(name), Sign(':'), Sign('='), Name(to)] if alias == "alias" => {
                    justfile.aliases.insert(name.clone(), to.clone());
                    attributes.clear();
                }
                [Name(_), Name(name), Sign(':'), Sign('='), value @ ..] => {
                    justfile.exported.insert(name.clone());
                    justfile.assign(name, value);
                }
                [Name(name), Sign(':'), Sign('='), value @ ..] => justfile.assign(name, value),
                header => {
                    let attributes = std::mem::take(&mut attributes);
                    let last_line = line + lines_to(after).saturating_sub(1);
                    let body;
                    (body, after) = indented(after);
                    if let Some(recipe) = Recipe::new(header, &attributes, last_line, body) {
                        if justfile.default.is_none() || has(&attributes, "default") {
                            justfile.default = Some(recipe.name.clone());
                        }
                        justfile.recipes.insert(recipe.name.clone(), recipe);
                    }
                }
            }
            (line, rest) = (line + lines_to(after), after);
        }
        Some(justfile)
    }

    pub fn recipe(&self, name: &str) -> Option<&Recipe> {
        self.recipes.get(self.aliases.get(name).map_or(name, String::as_str))
    }

    /// Roughly how many bytes a copy of the variables takes.
    pub fn size(&self) -> usize {
        self.variables.iter().map(|(name, value)| name.len() + value.len() + Word::OVERHEAD).sum()
    }

    fn assign(&mut self, name: &str, expression: &[Token]) {
        let value = evaluate(expression, &self.variables);
        self.variables.entry(name.to_owned()).or_insert(value);
    }

    fn set(&mut self, name: &str, value: &[Token]) -> Option<()> {
        match name {
            "export" => self.exports_all = !has(value, "false"),
            "positional-arguments" => self.positional = !has(value, "false"),
            "working-directory" => self.folder = Some(evaluate(value.get(2..)?, &self.variables)),
            "shell" if !matches!(Interpreter::named(first_text(value)?)?, Interpreter::Shell) => {
                return None;
            }
            _ => {}
        }
        Some(())
    }
}

impl Recipe {
    fn new(header: &[Token], attributes: &[Token], line: usize, body: Vec<String>) -> Option<Self> {
        let header = header.strip_prefix(&[Sign('@')]).unwrap_or(header);
        let (left, right) = header.split_at(header.iter().position(|token| *token == Sign(':'))?);
        let [Name(name), left @ ..] = left else { return None };
        let (before, after) = right
            .split_at(right.iter().position(|token| *token == Sign('&')).unwrap_or(right.len()));
        let is_harmless =
            |token: &Token| !matches!(token, Name(name) if !HARMLESS.contains(&name.as_str()));
        let folder = attributes.iter().position(|token| is_name(token, "working-directory"));
        Some(Self {
            name: name.clone(),
            line,
            parameters: parameters(left),
            before: dependencies(before),
            after: dependencies(after),
            body,
            is_certain: attributes.iter().all(is_harmless),
            stays: has(attributes, "no-cd"),
            folder: folder.and_then(|at| first_text(attributes.get(at..)?)).map(str::to_owned),
        })
    }

    pub fn most_arguments(&self) -> usize {
        let takes_all = self.parameters.iter().any(|parameter| parameter.takes_the_rest);
        if takes_all { usize::MAX } else { self.parameters.len() }
    }

    /// The justfile's variables together with the parameters. `None` if an argument is missing.
    pub fn bind(&self, arguments: &[Word], variables: &Values) -> Option<Values> {
        let mut values = variables.clone();
        for (at, parameter) in self.parameters.iter().enumerate() {
            let value = match arguments.get(at..).unwrap_or_default() {
                [] => evaluate(std::slice::from_ref(parameter.default.as_ref()?), &values),
                rest if parameter.takes_the_rest => joined(rest),
                [first, ..] => first.text.clone(),
            };
            values.insert(parameter.name.clone(), value);
        }
        Some(values)
    }
}

fn is_setting(value: &[Token]) -> bool {
    matches!(value, [] | [Sign(':'), Sign('='), ..])
}

fn is_name(token: &Token, wanted: &str) -> bool {
    matches!(token, Name(name) if name == wanted)
}

fn has(tokens: &[Token], name: &str) -> bool {
    tokens.iter().any(|token| is_name(token, name))
}

fn first_text(tokens: &[Token]) -> Option<&str> {
    tokens.iter().find_map(|token| if let Text(text) = token { Some(text.as_str()) } else { None })
}

fn parameters(mut rest: &[Token]) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    while let Some(at) = rest.iter().position(|token| matches!(token, Name(_))) {
        let (signs, [Name(name), after @ ..]) = rest.split_at(at) else { break };
        let default;
        (default, rest) = match after {
            [Sign('='), Sign('('), ..] | [Sign('='), Name(_), Sign('('), ..] => {
                (Some(Text(UNKNOWN.into())), split_brackets(after).1)
            }
            [Sign('='), value, after @ ..] => (Some(value.clone()), after),
            _ => (signs.contains(&Sign('*')).then(|| Text(String::new())), after),
        };
        parameters.push(Parameter {
            name: name.clone(),
            is_exported: signs.contains(&Sign('$')),
            takes_the_rest: signs.contains(&Sign('*')) || signs.contains(&Sign('+')),
            default,
        });
    }
    parameters
}

fn dependencies(mut rest: &[Token]) -> Vec<Dependency> {
    let mut dependencies = Vec::new();
    while let Some((first, after)) = rest.split_first() {
        let words;
        (words, rest) = match first {
            Sign('(') => split_brackets(rest),
            // `docs::build` is a recipe of another file.
            Name(_) if after.first() == Some(&Sign(':')) => {
                (&[][..], after.get(3..).unwrap_or(&[]))
            }
            _ => (std::slice::from_ref(first), after),
        };
        if let [Name(name), arguments @ ..] = words {
            dependencies.push(Dependency { name: name.clone(), arguments: arguments.to_vec() });
        }
    }
    dependencies
}

/// What stands in the first pair of brackets, and what follows it.
fn split_brackets(tokens: &[Token]) -> (&[Token], &[Token]) {
    let start = tokens.iter().position(|token| *token == Sign('(')).map_or(0, |at| at + 1);
    let (inside, mut depth) = (tokens.get(start..).unwrap_or_default(), 1);
    let end = inside.iter().position(|token| {
        depth += i32::from(*token == Sign('(')) - i32::from(*token == Sign(')'));
        depth == 0
    });
    let (inside, after) = inside.split_at(end.unwrap_or(inside.len()));
    (inside, after.get(1..).unwrap_or_default())
}

pub fn evaluate(expression: &[Token], values: &Values) -> String {
    let mut text = String::new();
    for token in expression {
        match (token, if let Name(name) = token { values.get(name) } else { None }) {
            _ if text.len() > MAX_VALUE_BYTES => break,
            (Text(value), _) | (_, Some(value)) => text.push_str(value),
            (Sign('/'), _) => text.push('/'),
            (Sign('+'), _) => {}
            _ => return UNKNOWN.into(),
        }
    }
    if text.len() > MAX_VALUE_BYTES { UNKNOWN.into() } else { text }
}

/// Fills in each `{{ ... }}` of a line. `None` at the limit on expansion.
pub fn interpolate(line: &str, values: &Values, analysis: &mut Analysis) -> Option<String> {
    let (mut text, mut rest) = (String::new(), line);
    while let Some((plain, inside)) = rest.split_once("{{") {
        let (value, after) = match (inside.strip_prefix("{{"), inside.split_once("}}")) {
            (Some(after), _) => ("{{".to_owned(), after),
            (_, Some((expression, after))) => (evaluate(&tokens(expression).0, values), after),
            _ => (UNKNOWN.into(), ""),
        };
        analysis.spend(value.len()).then(|| text.extend([plain, &value]))?;
        rest = after;
    }
    analysis.spend(line.len()).then(|| text + rest)
}

/// The indented lines at the start of `text`, without their indentation, and what follows them.
fn indented(text: &str) -> (Vec<String>, &str) {
    let lines = text.split_inclusive('\n').take_while(|line| line.starts_with([' ', '\t', '\n']));
    let (body, after) = text.split_at(lines.map(str::len).sum());
    let first = body.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let indent = first.strip_suffix(first.trim_start()).unwrap_or_default();
    (body.lines().map(|line| line.strip_prefix(indent).unwrap_or(line).to_owned()).collect(), after)
}

/// The tokens of the first line, which goes on while a string or a bracket is open, and what follows it.
fn tokens(mut rest: &str) -> (Vec<Token>, &str) {
    let (mut tokens, mut depth) = (Vec::new(), 0);
    let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    while let Some(c) = rest.chars().next() {
        let after = rest.get(c.len_utf8()..).unwrap_or_default();
        rest = match c {
            '\n' if depth <= 0 => return (tokens, after),
            '#' => rest.trim_start_matches(|c| c != '\n'),
            '\\' => after.strip_prefix('\n').unwrap_or(after),
            '\'' | '"' | '`' => {
                let (text, after) = string(rest, c);
                tokens.push(Text(text));
                after
            }
            _ if c.is_whitespace() => after,
            _ if in_name(c) => {
                let (name, after) = rest.split_at(rest.find(|c| !in_name(c)).unwrap_or(rest.len()));
                tokens.push(Name(name.to_owned()));
                after
            }
            _ => {
                depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
                tokens.push(Sign(c));
                after
            }
        };
    }
    (tokens, rest)
}

/// The value of the string that `text` starts with, and what follows it. Backticks run a command, so their value is
/// unknown, and so is that of a string with escapes.
fn string(text: &str, quote: char) -> (String, &str) {
    let is_triple = text.chars().take(3).filter(|c| *c == quote).count() == 3;
    let (delimiter, body) = text.split_at(if is_triple { 3 } else { 1 });
    let mut characters = body.chars();
    while !characters.as_str().is_empty() && !characters.as_str().starts_with(delimiter) {
        if characters.next() == Some('\\') && quote == '"' {
            characters.next();
        }
    }
    let value = body.strip_suffix(characters.as_str()).unwrap_or_default();
    let is_known = quote == '\'' || (quote == '"' && !value.contains('\\'));
    let after = characters.as_str().strip_prefix(delimiter).unwrap_or_default();
    (if is_known { value.to_owned() } else { UNKNOWN.into() }, after)
}
