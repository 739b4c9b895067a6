//! Follows the statements of a Python or JavaScript file that are certain to run.

use super::outline::{Function, Outline, Statement};
use super::tokens::Token::{self, Name, Sign};
use super::tokens::{self, Spot};
use super::{Items, Kind, Language, Reader, Value};
use crate::analyse::Analysis;
use crate::effects::Word;
use crate::path;
use crate::text::UNKNOWN;
use std::collections::{BTreeMap, BTreeSet};

/// How deep the file's own functions may call each other.
const MAX_CALLS: usize = 8;
const CHANGES_LIST: &[&str] =
    &["append", "extend", "insert", "remove", "pop", "push", "unshift", "shift", "splice"];

/// The file that a [`Reader`] is following. Inline code in the call itself has none of this.
#[derive(Default)]
pub struct File<'c> {
    tokens: &'c [Token<'c>],
    spots: &'c [Spot],
    is_python: bool,
    /// The line of the open script on which the code starts. `None` if the code is one of that script's arguments.
    first_line: Option<usize>,
    functions: BTreeMap<&'c str, &'c Function<'c>>,
    calls: usize,
    /// The program may have ended without an error, so nothing later is certain.
    may_have_ended: bool,
}

/// Like [`super::follow`], for code in an opened script.
pub fn follow_certain(
    analysis: &mut Analysis,
    language: Language,
    code: &str,
    arguments: &[Word],
    first_line: Option<usize>,
) {
    let (tokens, spots) = tokens::located(code, language == Language::JavaScript);
    let Some(statements) = Outline::of(language, &tokens, &spots) else { return };
    let (given, before) = (analysis.given, analysis.effects.mark());
    let own_path = arguments.first().and_then(|file| analysis.absolute(&file.text));
    let is_python = language == Language::Python;
    analysis.child(None, |analysis| {
        let file =
            File { tokens: &tokens, spots: &spots, is_python, first_line, ..File::default() };
        // Node puts its own name before the script's.
        let node = (!is_python).then(|| Word::new("node"));
        let arguments: Vec<Word> = node.into_iter().chain(arguments.iter().cloned()).collect();
        let mut reader = Reader { file, ..Reader::new(analysis, &[], &arguments) };
        if let Some(own_path) = own_path.filter(|_| first_line.is_some()) {
            let text = |text: &str| Value::new(Kind::Text, vec![Word::new(text)]);
            reader.variables.insert("__file__", text(&own_path));
            reader.variables.insert("__dirname", text(path::parent(&own_path)));
        }
        reader.statements(&statements);
    });
    analysis.given = given;
    analysis.hide_reads(before);
}

impl<'c> Reader<'_, '_, 'c> {
    /// Follows a call to one of the file's own functions, and says whether `name` is one.
    pub(super) fn call_own(&mut self, name: &str, items: &Items<'c>) -> bool {
        let Some(function) = self.file.functions.get(name).copied() else { return false };
        let size = self.variables.values().map(|value| value.size() + Word::OVERHEAD).sum();
        if self.file.calls >= MAX_CALLS || !self.analysis.spend(size) {
            self.file.may_have_ended = true;
            return true;
        }
        let (rest, outer) = (self.rest, self.variables.clone());
        let is_spread = items.iter().any(|(keyword, _)| *keyword == super::SPREAD);
        let by_position = items.iter().filter(|(keyword, _)| keyword.is_empty() && !is_spread);
        let mut by_position = by_position.map(|(_, value)| value);
        for parameter in &function.parameters {
            let value = if parameter.takes_the_rest && !is_spread {
                Value::new(Kind::List, by_position.by_ref().map(Value::text).collect())
            } else {
                let by_name = items.iter().find(|(keyword, _)| *keyword == parameter.name);
                by_position.next().or(by_name.map(|(_, value)| value)).cloned().unwrap_or_default()
            };
            self.variables.insert(parameter.name, value);
        }
        let via = self.analysis.origin.via.clone();
        // The function may hand its `cwd` on to a child process among other keywords.
        let moves = items.iter().any(|(keyword, _)| *keyword == "cwd");
        self.file.calls += 1;
        self.elsewhere_if(moves, |reader| reader.statements(&function.body));
        self.file.calls -= 1;
        (self.rest, self.variables, self.analysis.origin.via) = (rest, outer, via);
        let body = self.file.tokens.get(function.tokens.clone()).unwrap_or_default();
        if !self.file.is_python || body.contains(&Name("global")) {
            self.forget_changed(body);
        }
        true
    }

    fn statements(&mut self, statements: &'c [Statement<'c>]) {
        for statement in statements {
            if let Statement::Function(function) = statement {
                self.file.functions.insert(function.name, function);
            }
        }
        for statement in statements {
            let (Statement::Simple(range) | Statement::Doubtful(range)) = statement else {
                continue;
            };
            let tokens = self.file.tokens.get(range.clone()).unwrap_or_default();
            if self.file.may_have_ended || !self.analysis.spend(tokens.len()) {
                return;
            }
            let is_simple = matches!(statement, Statement::Simple(_));
            let is_certain = is_simple && !self.has_branch(tokens);
            let ends = is_simple && matches!(tokens, [Name("return" | "raise" | "throw"), ..]);
            if is_certain {
                let spot = self.file.spots.get(range.start);
                if let Some((first_line, spot)) = self.file.first_line.zip(spot) {
                    self.analysis.at_line(first_line + spot.line);
                }
                self.simple(tokens.get(usize::from(ends)..).unwrap_or_default());
                self.file.may_have_ended |= matches!(tokens, [Name("raise" | "throw"), ..])
                    || exits(tokens).next().is_some();
            } else {
                self.pass_over(tokens);
            }
            if ends || (!is_simple && may_return(tokens)) {
                return;
            }
        }
    }

    fn simple(&mut self, tokens: &'c [Token<'c>]) {
        // We do not follow the options of a child process, so any folder among them is unknown.
        let is_elsewhere = !self.file.is_python
            && tokens.windows(2).any(|pair| matches!(pair, [Name("cwd"), Sign(':' | ',' | '}')]));
        self.rest = tokens;
        self.elsewhere_if(is_elsewhere, |reader| drop(reader.group(None)));
        if let [Name(name), Sign('.' | '['), ..] = tokens
            && self.variables.get(name).is_some_and(|value| value.kind == Kind::List)
        {
            self.variables.remove(name);
        }
    }

    /// Follows `body`, in an unknown folder if `is_elsewhere` is set.
    fn elsewhere_if(&mut self, is_elsewhere: bool, body: impl FnOnce(&mut Self)) {
        if !is_elsewhere {
            return body(self);
        }
        let cwd = std::mem::replace(&mut self.analysis.scope.cwd, UNKNOWN.to_string().into());
        body(self);
        self.analysis.scope.cwd = cwd;
    }

    /// Whether part of a statement may not run.
    fn has_branch(&self, tokens: &[Token]) -> bool {
        if self.file.is_python {
            let is_branch =
                |token: &Token| matches!(token, Name("if" | "and" | "or" | "for" | "lambda"));
            return tokens.iter().any(is_branch);
        }
        tokens.windows(2).any(|pair| match pair {
            [Sign('?' | '&' | '|') | Name("function" | "class"), _] | [Sign('='), Sign('>')] => {
                true
            }
            // This is a method of an object, as in `{ run() { ... } }`.
            pair => pair == [Sign(')'), Sign('{')],
        })
    }

    /// Takes in what may have changed if these tokens ran, or any of the file's functions that they name.
    fn pass_over(&mut self, tokens: &'c [Token<'c>]) {
        let (mut pending, mut seen) = (vec![tokens], BTreeSet::new());
        while let Some(tokens) = pending.pop().filter(|tokens| self.analysis.spend(tokens.len())) {
            self.forget_changed(tokens);
            self.file.may_have_ended |= exits(tokens).any(|code| !is_error(code));
            if tokens.contains(&Name("chdir")) {
                self.analysis.scope.cwd = UNKNOWN.to_string().into();
            }
            for token in tokens {
                if let Name(name) = token
                    && let Some(function) = self.file.functions.get(name)
                    && seen.insert(name)
                {
                    pending.extend(self.file.tokens.get(function.tokens.clone()));
                }
            }
        }
    }

    fn forget_changed(&mut self, tokens: &[Token<'c>]) {
        for at in 0..tokens.len() {
            match tokens.get(at..).unwrap_or_default() {
                [Name(_), Sign('='), Sign('=' | '>'), ..] => {}
                // A keyword argument sets no variable.
                [Name(_), Sign('='), ..]
                    if at.checked_sub(1).and_then(|at| tokens.get(at)) == Some(&Sign('(')) => {}
                [Name(name), Sign('='), ..]
                | [Name(name), Sign('+'), Sign('='), ..]
                | [Name("for" | "as"), Name(name), ..]
                | [Name(name), Sign('['), _, Sign(']'), Sign('='), ..] => {
                    self.variables.remove(name);
                }
                [Name(name), Sign('.'), Name(method), ..] if CHANGES_LIST.contains(method) => {
                    self.variables.remove(name);
                }
                [Name("def" | "function"), Name(name), ..] => {
                    self.file.functions.remove(name);
                }
                _ => {}
            }
        }
    }
}

/// What follows the bracket of each call that ends the program.
fn exits<'t, 'c>(tokens: &'t [Token<'c>]) -> impl Iterator<Item = &'t [Token<'c>]> {
    (0..tokens.len()).filter_map(|at| match tokens.get(at..)? {
        [Name("exit" | "_exit" | "quit" | "SystemExit" | "Exit"), Sign('('), code @ ..] => {
            Some(code)
        }
        [Name("raise"), Name("SystemExit"), rest @ ..] if rest.first() != Some(&Sign('(')) => {
            Some(&[][..])
        }
        _ => None,
    })
}

/// Whether these tokens may return without an error. `return 1` is a guard, as `exit 1` is in a shell.
fn may_return(tokens: &[Token]) -> bool {
    let returns = tokens.iter().enumerate().filter(|(_, token)| **token == Name("return"));
    let mut values = returns.filter_map(|(at, _)| tokens.get(at + 1..));
    values.any(|value| !matches!(value, [Name(_), ..] if is_error(value)))
}

/// Python takes a message for an error too.
fn is_error(code: &[Token]) -> bool {
    match code.first() {
        Some(Name(number)) => number.parse::<u8>().is_ok_and(|number| number != 0),
        first => matches!(first, Some(Token::Text(..))),
    }
}
