//! Splits the tokens of a Python or JavaScript file into statements, and tells those that are certain to run from
//! those that are not.

use super::Language;
use super::tokens::Spot;
use super::tokens::Token::{self, Name, Sign, Text};
use std::ops::Range;

/// Blocks that lie deeper than this are in doubt.
const MAX_DEPTH: usize = 8;

const PYTHON_BLOCKS: &[&str] = &["if", "elif", "else", "for", "while", "except", "match", "case"];
const JAVASCRIPT_BLOCKS: &[&str] =
    &["if", "else", "for", "while", "do", "switch", "catch", "finally"];

/// Each range is a run of the file's tokens.
pub enum Statement<'c> {
    Simple(Range<usize>),
    /// A branch, a loop or a handler, which may not run.
    Doubtful(Range<usize>),
    Function(Function<'c>),
}

pub struct Function<'c> {
    pub name: &'c str,
    pub parameters: Vec<Parameter<'c>>,
    pub body: Vec<Statement<'c>>,
    pub tokens: Range<usize>,
}

pub struct Parameter<'c> {
    pub name: &'c str,
    /// It is written `*name` or `...name`.
    pub takes_the_rest: bool,
}

pub struct Outline<'c> {
    tokens: &'c [Token<'c>],
    spots: &'c [Spot],
    /// For each opening bracket, the position of the one that closes it. For any other token, its own position.
    ends: Vec<usize>,
}

impl<'c> Outline<'c> {
    /// `None` if the brackets do not match. We have then misread the file, and cannot tell what is inside a function.
    pub fn of(
        language: Language,
        tokens: &'c [Token],
        spots: &'c [Spot],
    ) -> Option<Vec<Statement<'c>>> {
        let (mut ends, mut open): (Vec<usize>, _) = ((0..tokens.len()).collect(), Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            match token {
                Sign('(') => open.push((at, ')')),
                Sign('[') => open.push((at, ']')),
                Sign('{') => open.push((at, '}')),
                Sign(sign @ (')' | ']' | '}')) => {
                    let (start, _) = open.pop().filter(|(_, closer)| closer == sign)?;
                    *ends.get_mut(start)? = at;
                }
                _ => {}
            }
        }
        let (outline, mut statements) = (Self { tokens, spots, ends }, Vec::new());
        match language {
            _ if !open.is_empty() => return None,
            Language::Python => outline.python(0..tokens.len(), 0, &mut statements),
            Language::JavaScript => outline.javascript(0..tokens.len(), 0, &mut statements),
            Language::Other => return None,
        }
        Some(statements)
    }

    fn python(&self, mut rest: Range<usize>, depth: usize, found: &mut Vec<Statement<'c>>) {
        while let Some(start) = self.find(rest.clone(), |token| !matches!(token, Sign('\n' | ';')))
        {
            let start = start + usize::from(self.tokens.get(start) == Some(&Name("async")));
            let line_end =
                self.find(start..rest.end, |token| *token == Sign('\n')).unwrap_or(rest.end);
            let is_header = |keyword: &str| {
                PYTHON_BLOCKS.contains(&keyword)
                    || matches!(keyword, "def" | "class" | "try" | "finally" | "with")
            };
            let colon = match self.tokens.get(start) {
                Some(Name(keyword)) if is_header(keyword) => {
                    self.find(start..line_end, |token| *token == Sign(':'))
                }
                _ => None,
            };
            let Some(colon) = colon else {
                let end =
                    self.find(start..line_end, |token| *token == Sign(';')).unwrap_or(line_end);
                found.push(Statement::Simple(start..end));
                rest.start = end.max(rest.start + 1);
                continue;
            };
            let end = self.block_end(start, line_end..rest.end);
            let body = colon + 1..end;
            match self.slice(start..colon) {
                [Name("class"), ..] => {}
                _ if depth >= MAX_DEPTH => found.push(Statement::Doubtful(start..end)),
                [Name("def"), Name(name), Sign('('), ..] => {
                    let mut function = self.function(name, self.inside(start + 2), body.clone());
                    // Calling a generator runs none of it.
                    if !self.slice(body.clone()).contains(&Name("yield")) {
                        self.python(body, depth + 1, &mut function.body);
                    }
                    found.push(Statement::Function(function));
                }
                [Name("with"), ..] => {
                    found.push(Statement::Simple(start + 1..colon));
                    self.python(body, depth + 1, found);
                }
                [Name("try" | "finally")] => self.python(body, depth + 1, found),
                [Name("if"), Name("__name__"), Sign('='), Sign('='), Text(main, _)]
                    if main == "__main__" =>
                {
                    self.python(body, depth + 1, found)
                }
                _ => found.push(Statement::Doubtful(start..end)),
            }
            rest.start = end;
        }
    }

    /// Where the lines in `rest` stop being indented further than the line on which `header` stands.
    fn block_end(&self, header: usize, rest: Range<usize>) -> usize {
        let indent = |at: usize| self.spots.get(at).map_or(0, |spot| spot.indent);
        let mut starts = self.outermost(rest.clone()).filter(
            |at| matches!(self.slice(*at..at + 2), [Sign('\n'), next] if *next != Sign('\n')),
        );
        starts.find(|at| indent(at + 1) <= indent(header)).unwrap_or(rest.end)
    }

    fn javascript(&self, mut rest: Range<usize>, depth: usize, found: &mut Vec<Statement<'c>>) {
        let is_lead = |token: &Token| {
            matches!(
                token,
                Sign('\n' | ';') | Name("export" | "default" | "async" | "await" | "void")
            )
        };
        while let Some(start) = self.find(rest.clone(), |token| !is_lead(token)) {
            let end = self.statement_end(start..rest.end);
            if depth < MAX_DEPTH {
                self.javascript_statement(start..end, depth + 1, found);
            } else {
                found.push(Statement::Doubtful(start..end));
            }
            rest.start = end.max(start + 1);
        }
    }

    fn javascript_statement(
        &self,
        all: Range<usize>,
        depth: usize,
        found: &mut Vec<Statement<'c>>,
    ) {
        let Range { start, end } = all;
        let block = self.find(all.clone(), |token| *token == Sign('{'));
        let mut define = |name, range| {
            let (parameters, body) = self.function_parts(range)?;
            let mut function = self.function(name, parameters, body.clone());
            self.javascript(body, depth, &mut function.body);
            found.push(Statement::Function(function));
            Some(())
        };
        match (self.slice(all.clone()), block) {
            (
                [Name("class" | "interface" | "import"), ..] | [Name("function"), Sign('*'), ..],
                _,
            ) => {}
            ([Name("function"), Name(name), ..], _) => drop(define(name, all)),
            ([Name("const" | "let" | "var"), Name(name), Sign('='), ..], _)
                if define(name, start + 3..end).is_some() => {}
            ([Name(keyword @ ("try" | "if")), test @ ..], Some(block))
                if *keyword == "try" || is_main_test(test) =>
            {
                self.javascript(self.inside(block), depth, found);
                found.push(Statement::Doubtful(self.after(block)..end));
            }
            ([Name("if"), test @ ..], None) if is_main_test(test) => {
                self.javascript(self.after(start + 1)..end, depth, found)
            }
            ([Name(keyword), ..], _) if JAVASCRIPT_BLOCKS.contains(keyword) => {
                found.push(Statement::Doubtful(all))
            }
            ([Sign('{'), ..] | [Name(_), Sign(':'), ..], _) => found.push(Statement::Doubtful(all)),
            // A function that is called where it stands, as in `(async () => { ... })()`.
            ([Sign('('), ..], _)
                if self.slice(self.after(start)..end).starts_with(&[Sign('('), Sign(')')])
                    && let Some((_, body)) = self.function_parts(self.inside(start)) =>
            {
                self.javascript(body, depth, found)
            }
            _ => {
                // In `main().catch(error => ...)`, only the handler is in doubt.
                let is_handler = |at: &usize| {
                    matches!(
                        self.slice(*at..at + 2),
                        [Sign('.'), Name("then" | "catch" | "finally")]
                    )
                };
                let handler = self.outermost(all).find(is_handler).unwrap_or(end);
                found.extend([Statement::Simple(start..handler), Statement::Simple(handler..end)]);
            }
        }
    }

    /// The parameters and the body, if `all` is a function with or without an arrow.
    fn function_parts(&self, all: Range<usize>) -> Option<(Range<usize>, Range<usize>)> {
        let start = self.find(all.clone(), |token| !matches!(token, Name("async") | Sign('\n')))?;
        let rest = start..all.end;
        let (parameters, body) = match self.slice(rest.clone()) {
            [Name("function"), Name(_) | Sign('('), ..] => (
                self.inside(self.find(rest.clone(), |token| *token == Sign('('))?),
                self.outermost(rest)
                    .filter(|at| self.tokens.get(*at) == Some(&Sign('{')))
                    .last()?,
            ),
            [Name(_), Sign('='), Sign('>'), ..] => (start..start + 1, start + 3),
            [Sign('('), ..] => {
                let after = self.after(start)..all.end;
                matches!(self.slice(after.clone()), [Sign('=' | ':'), ..]).then_some(())?;
                let is_arrow = |at: &usize| self.slice(*at..at + 2) == [Sign('='), Sign('>')];
                (self.inside(start), self.outermost(after).find(is_arrow)? + 2)
            }
            _ => return None,
        };
        let is_block = self.tokens.get(body) == Some(&Sign('{'));
        Some((parameters, if is_block { self.inside(body) } else { body..all.end }))
    }

    /// A line break ends a statement unless one of the two lines is incomplete without the other.
    fn statement_end(&self, rest: Range<usize>) -> usize {
        let (mut before, mut last, mut line_break) = (None, None, None);
        for at in self.outermost(rest.clone()) {
            let token = self.tokens.get(at);
            let awaits_more = match (before, last) {
                (Some(&Name("if" | "for" | "while" | "await")), Some(&Sign('('))) => true,
                (Some(&Sign('+' | '-')), Some(&Sign('+' | '-'))) => false,
                (_, Some(&Sign(sign))) => !"([{!".contains(sign),
                (_, last) => matches!(last, Some(&Name("else" | "do"))),
            };
            let continues = matches!(token, Some(Sign(sign)) if ".?:&|+,{".contains(*sign));
            match (token, line_break) {
                (Some(Sign(';')), _) => return at,
                (Some(Sign('\n')), _) => line_break = line_break.or(Some(at)),
                (_, Some(end)) if !awaits_more && !continues => return end,
                _ => (before, last, line_break) = (last, token, None),
            }
        }
        line_break.unwrap_or(rest.end)
    }

    fn function(
        &self,
        name: &'c str,
        parameters: Range<usize>,
        tokens: Range<usize>,
    ) -> Function<'c> {
        let commas = self
            .outermost(parameters.clone())
            .filter(|at| self.tokens.get(*at) == Some(&Sign(',')));
        let starts = std::iter::once(parameters.start).chain(commas.map(|at| at + 1));
        let parameter = |start| {
            let start = self.find(start..parameters.end, |token| *token != Sign('\n'))?;
            Some(match self.slice(start..parameters.end) {
                [Name(name), ..] => Parameter { name, takes_the_rest: false },
                [Sign('*'), Name(name), ..] | [Sign('.'), _, _, Name(name), ..] => {
                    Parameter { name, takes_the_rest: true }
                }
                _ => Parameter { name: "", takes_the_rest: false },
            })
        };
        Function {
            name,
            parameters: starts.filter_map(parameter).collect(),
            body: Vec::new(),
            tokens,
        }
    }

    /// The positions in `range` that are not inside brackets. An opening bracket stands for all that it holds.
    fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |at| Some(self.after(*at)))
            .take_while(move |at| *at < range.end)
    }

    fn find(&self, range: Range<usize>, wanted: impl Fn(&Token) -> bool) -> Option<usize> {
        self.outermost(range).find(|at| self.tokens.get(*at).is_some_and(&wanted))
    }

    fn after(&self, at: usize) -> usize {
        self.ends.get(at).map_or(at, |end| *end) + 1
    }

    fn inside(&self, bracket: usize) -> Range<usize> {
        bracket + 1..self.after(bracket) - 1
    }

    fn slice(&self, range: Range<usize>) -> &'c [Token<'c>] {
        self.tokens.get(range).unwrap_or_default()
    }
}

/// Whether the tokens after an `if` ask only whether this file is the one that was started.
fn is_main_test(test: &[Token]) -> bool {
    let words = test.iter().filter(|token| !matches!(token, Sign('(' | '.' | '=')));
    let words: Vec<&Token> = words.take_while(|token| **token != Sign(')')).take(4).collect();
    matches!(
        words.as_slice(),
        [Name("require"), Name("main"), Name("module")]
            | [Name("import"), Name("meta"), Name("main")]
    )
}
