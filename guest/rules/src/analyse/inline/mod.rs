//! Finds the paths that inline code, as in `python -c` or `node -e`, passes to well-known functions.
//!
//! Strings are followed through variables, `+`, `/` and path helpers. A string that reaches no such function, such as
//! one that is only printed, has no effect.

mod calls;
mod certain;
mod outline;
mod tokens;

pub use certain::follow_certain;

use crate::analyse::Analysis;
use crate::effects::Word;
use crate::text::UNKNOWN;
use std::collections::BTreeMap;
use tokens::Token::{self, Name, Sign, Text};

const MAX_DEPTH: usize = 32;
const MAX_LOOKAHEAD: usize = 40;
const MAX_ALTERNATIVES: usize = 32;
/// The keyword of an item such as `*names` or `...names`.
const SPREAD: &str = "*";

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    JavaScript,
    Python,
    /// Another language whose comments start with `#`.
    Other,
}

/// Records what `code` does. `arguments` is its `argv`.
pub fn follow(analysis: &mut Analysis, language: Language, code: &str, arguments: &[Word]) {
    if analysis.in_script() {
        return follow_certain(analysis, language, code, arguments, None);
    }
    let (tokens, _) = tokens::located(code, language == Language::JavaScript);
    let given = analysis.given;
    analysis.child(None, |analysis| Reader::new(analysis, &tokens, arguments).group(None));
    analysis.given = given;
}

#[derive(Clone, Default)]
struct Value<'c> {
    /// The strings that it may be, or that it holds if it is a list. Empty if unknown.
    words: Vec<Word>,
    kind: Kind,
    /// The last name in the expression: `shutil` for `shutil`, and `rmtree` for `shutil.rmtree`.
    name: &'c str,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Text,
    List,
    Path,
    OpenFile,
}

impl Value<'_> {
    fn new(kind: Kind, words: Vec<Word>) -> Self {
        Self { words, kind, name: "" }
    }

    fn text(&self) -> Word {
        self.words.first().cloned().unwrap_or_else(Word::unknown)
    }

    fn size(&self) -> usize {
        self.words.iter().map(Word::size).sum()
    }

    /// Every string that this and `other` can make with `separator` between them.
    fn joined(&self, separator: &str, other: &Self) -> Vec<Word> {
        let unknown = [Word::unknown()];
        let [starts, ends] = [self, other]
            .map(|value| if value.words.is_empty() { &unknown } else { value.words.as_slice() });
        let join = |start: &Word, end: &Word| {
            let restarts = separator == "/" && end.text.starts_with('/');
            let mut word = if restarts {
                Word::default()
            } else {
                start.with_text(start.text.clone() + separator)
            };
            word.append(end);
            word
        };
        starts
            .iter()
            .flat_map(|start| ends.iter().map(move |end| join(start, end)))
            .take(MAX_ALTERNATIVES)
            .collect()
    }
}

/// What stands between a pair of brackets: each item, with its keyword if it has one.
type Items<'c> = Vec<(&'c str, Value<'c>)>;

struct Reader<'r, 'a, 'c> {
    analysis: &'r mut Analysis<'a>,
    rest: &'c [Token<'c>],
    arguments: &'r [Word],
    variables: BTreeMap<&'c str, Value<'c>>,
    depth: usize,
    file: certain::File<'c>,
}

impl<'r, 'a, 'c> Reader<'r, 'a, 'c> {
    fn new(analysis: &'r mut Analysis<'a>, rest: &'c [Token<'c>], arguments: &'r [Word]) -> Self {
        let file = certain::File::default();
        Self { analysis, rest, arguments, variables: BTreeMap::new(), depth: 0, file }
    }

    /// Reads statements or items up to `closer`. An item that is more than one expression is unknown.
    fn group(&mut self, closer: Option<char>) -> Items<'c> {
        let (mut items, mut fresh) = (Items::new(), true);
        while let Some(token) = self.rest.first().filter(|_| self.analysis.spend(0)) {
            match token {
                Sign(sign) if Some(*sign) == closer => {
                    self.skip(1);
                    break;
                }
                Sign(sign @ (',' | '\n' | ';')) => {
                    fresh |= *sign == ',' || closer.is_none();
                    self.skip(1);
                }
                _ => {
                    let item = self.item(closer, fresh);
                    if closer.is_some() && fresh {
                        items.push(item);
                    } else if let Some((_, value)) = items.last_mut() {
                        *value = Value::default();
                    }
                    fresh = false;
                }
            }
        }
        items
    }

    fn item(&mut self, closer: Option<char>, fresh: bool) -> (&'c str, Value<'c>) {
        match self.rest {
            [Sign('*'), Name(name), Sign(',' | ']' | ')'), ..]
            | [Sign('.'), Sign('.'), Sign('.'), Name(name), Sign(',' | ']' | ')'), ..]
                if fresh =>
            {
                self.skip(if self.rest.first() == Some(&Sign('*')) { 2 } else { 4 });
                return (SPREAD, self.variable(name));
            }
            [Name(name), Sign('='), next, ..] if !matches!(next, Sign('=' | '>')) => {
                self.skip(2);
                let value = self.expression();
                if closer != Some(')') || !fresh {
                    self.variables.insert(name, value.clone());
                }
                return (name, value);
            }
            [Name(name), Sign(':'), Name(_), Sign('='), ..]
                if closer != Some(')') && fresh && !matches!(*name, "else" | "try" | "finally") =>
            {
                self.skip(4);
                let value = self.expression();
                self.variables.insert(name, value);
            }
            [Name(name), Sign('+'), Sign('='), ..] => {
                self.skip(3);
                let (more, before) = (self.expression(), self.variable(name));
                self.variables.insert(name, Value::new(before.kind, before.joined("", &more)));
            }
            [Name(first), Sign(','), Name(second), Sign('='), ..] if closer.is_none() => {
                self.skip(4);
                let one = self.expression();
                let other = if self.eat(',') { self.expression() } else { Value::default() };
                self.variables.insert(first, one);
                self.variables.insert(second, other);
            }
            [Name("for" | "const" | "let"), Name(name), Name("in" | "of"), ..] => {
                self.skip(3);
                let values = self.expression();
                self.bind_each(name, values);
            }
            [
                Name("for"),
                Name(folder),
                Sign(','),
                _,
                Sign(','),
                _,
                Name("in"),
                Name("os"),
                Sign('.'),
                Name("walk"),
                ..,
            ] => {
                self.skip(10);
                let top = self.expression();
                self.bind_each(
                    folder,
                    Value::new(Kind::Text, top.words.into_iter().take(1).collect()),
                );
            }
            // A parameter or a loop variable has an unknown value, and hides any earlier variable of the same name.
            [Name("for" | "def" | "function" | "lambda"), rest @ ..] => {
                let heading = rest.iter().take(16).take_while(|token| {
                    !matches!(token, Name("in" | "of" | "const" | "let") | Sign(':' | '{' | '\n'))
                });
                for token in heading {
                    if let Name(name) = token {
                        self.variables.insert(name, Value::default());
                    }
                }
                self.skip(if matches!(self.rest, [Name("def"), ..]) { 2 } else { 1 });
            }
            _ => {
                let value = self.expression();
                if let [Name("as"), Name(name), ..] = self.rest {
                    self.skip(2);
                    self.variables.insert(name, value.clone());
                }
                return ("", value);
            }
        }
        ("", Value::default())
    }

    fn expression(&mut self) -> Value<'c> {
        let mut value = self.term();
        while let [Sign(sign @ ('+' | '/')), Name(_) | Text(..) | Sign('('), ..] = self.rest {
            self.skip(1);
            let right = self.term();
            value = match (value.kind, sign) {
                _ if !self
                    .analysis
                    .spend((value.size() + right.size()) * right.words.len().max(1)) =>
                {
                    Value::default()
                }
                (Kind::List, _) => Value::new(Kind::List, [value.words, right.words].concat()),
                (_, '/') => Value::new(Kind::Path, value.joined("/", &right)),
                _ => Value::new(Kind::Text, value.joined("", &right)),
            };
        }
        value
    }

    fn term(&mut self) -> Value<'c> {
        let (mut value, mut receiver) = (self.atom(), Value::default());
        loop {
            match self.rest {
                [Sign('.'), Name(name), ..] | [Sign('\n'), Sign('.'), Name(name), ..] => {
                    self.eat('\n');
                    self.skip(2);
                    let member = self.member(&value, name);
                    receiver = std::mem::replace(&mut value, member);
                }
                // Perl and Ruby can call a function without brackets, as in `unlink "a.txt"`.
                [Text(text, false), ..] if !value.name.is_empty() => {
                    self.skip(1);
                    let items = vec![("", Value::new(Kind::Text, vec![Word::new(text)]))];
                    value = self.call(&std::mem::take(&mut receiver), value.name, &items);
                }
                [Sign('('), ..] => {
                    self.skip(1);
                    if let ("forEach" | "map", [Name(name), ..] | [Sign('('), Name(name), ..]) =
                        (value.name, self.rest)
                    {
                        self.bind_each(name, receiver.clone());
                    }
                    let items = self.bracketed(')');
                    value = self.call(&std::mem::take(&mut receiver), value.name, &items);
                }
                [Sign('['), Text(key, _), Sign(']'), ..]
                    if key == "HOME" && matches!(value.name, "environ" | "env" | "ENV") =>
                {
                    self.skip(3);
                    value = Value::new(Kind::Text, vec![self.with_home(&Word::new("~"))]);
                }
                [Sign('['), ..] => {
                    self.skip(1);
                    let index = self
                        .bracketed(']')
                        .first()
                        .and_then(|(_, index)| index.name.parse::<usize>().ok());
                    let item = index
                        .and_then(|index| value.words.get(index))
                        .filter(|_| value.kind == Kind::List);
                    value = Value::new(Kind::Text, item.cloned().into_iter().collect());
                }
                _ => return value,
            }
        }
    }

    fn atom(&mut self) -> Value<'c> {
        while let [Name("await" | "new"), _, ..] = self.rest {
            self.skip(1);
        }
        let Some((token, rest)) = self.rest.split_first() else { return Value::default() };
        self.rest = rest;
        match token {
            Name(name) => self.variable(name),
            Text(text, false) => Value::new(Kind::Text, vec![Word::new(text)]),
            Text(template, true) => Value::new(Kind::Text, vec![self.filled(template)]),
            Sign(open @ ('(' | '[')) => {
                let mut items = self.bracketed(if *open == '(' { ')' } else { ']' });
                match items.pop_if(|_| *open == '(') {
                    Some((_, only)) if items.is_empty() => only,
                    last => Value::new(
                        Kind::List,
                        items
                            .iter()
                            .chain(&last)
                            .flat_map(|(keyword, item)| match (*keyword, item.kind) {
                                (SPREAD, Kind::List) => item.words.clone(),
                                (SPREAD, _) => vec![Word::unknown()],
                                _ => vec![item.text()],
                            })
                            .collect(),
                    ),
                }
            }
            Sign('{') => {
                self.bracketed('}');
                Value::default()
            }
            Sign(_) => Value::default(),
        }
    }

    fn bracketed(&mut self, closer: char) -> Items<'c> {
        if self.depth >= MAX_DEPTH {
            return Items::new();
        }
        self.depth += 1;
        self.bind_comprehension();
        let items = self.group(Some(closer));
        self.depth -= 1;
        items
    }

    fn bind_each(&mut self, name: &'c str, values: Value) {
        let kind = if values.kind == Kind::List { Kind::Text } else { values.kind };
        self.variables.insert(name, Value::new(kind, values.words));
    }

    /// In `[f(x) for x in names]`, `x` is bound after it is used, so that part is read first.
    fn bind_comprehension(&mut self) {
        let (start, mut depth) = (self.rest, 0i32);
        let found = start.iter().take(MAX_LOOKAHEAD).position(|token| {
            depth += i32::from(matches!(token, Sign('(' | '[' | '{')))
                - i32::from(matches!(token, Sign(')' | ']' | '}')));
            depth < 0 || (depth == 0 && *token == Name("for"))
        });
        if let Some([Name("for"), Name(name), Name("in"), rest @ ..]) =
            found.and_then(|at| start.get(at..))
        {
            self.rest = rest.get(..MAX_LOOKAHEAD).unwrap_or(rest);
            let values = self.expression();
            self.bind_each(name, values);
            self.rest = start;
        }
    }

    fn variable(&mut self, name: &'c str) -> Value<'c> {
        let value = self
            .variables
            .get(name)
            .filter(|value| self.analysis.spend(value.size()))
            .cloned()
            .unwrap_or_default();
        // `import shutil as sh` and `const fsp = require('fs')` keep the module's name.
        Value { name: if value.name.is_empty() { name } else { value.name }, ..value }
    }

    fn member(&mut self, owner: &Value, name: &'c str) -> Value<'c> {
        let parent = |word: &Word| word.with_text(format!("{}/..", word.text));
        let value = match name {
            "argv" if self.analysis.spend(self.arguments.iter().map(Word::size).sum()) => {
                Value::new(Kind::List, self.arguments.to_vec())
            }
            "HOME" if owner.name == "env" => {
                Value::new(Kind::Text, vec![self.with_home(&Word::new("~"))])
            }
            "executable" => Value::new(Kind::Text, vec![Word::new("python")]),
            "parent" if owner.kind == Kind::Path => {
                Value::new(Kind::Path, owner.words.iter().map(parent).collect())
            }
            _ => Value::default(),
        };
        Value { name, ..value }
    }

    fn filled(&mut self, template: &'c str) -> Word {
        let mut pieces = template.split('{');
        let mut word = Word::new(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (name, after) = piece.split_once('}').unwrap_or(("", piece));
            if word.text.ends_with('$') {
                word.text.pop();
            }
            match self.variable(name).words.first() {
                Some(value) => word.append(value),
                None => word.text.push(UNKNOWN),
            }
            word.text.push_str(after);
        }
        word
    }

    fn eat(&mut self, sign: char) -> bool {
        let found = self.rest.first() == Some(&Sign(sign));
        self.skip(usize::from(found));
        found
    }

    fn skip(&mut self, count: usize) {
        self.rest = self.rest.get(count..).unwrap_or_default();
    }
}
