//! Blocks, and the statements that start with a keyword.

use super::expressions::Commas;
use super::{Read, Reader, ends_word, is_line_end, is_name_character, is_quote};
use crate::analyse::powershell::syntax::{Block, Expression, Leave, Statement};
use std::rc::Rc;

impl Reader<'_> {
    /// Reads up to and including `closer`, or else to the end of the script.
    pub(super) fn block_until(&mut self, closer: Option<char>) -> Read<Block> {
        let mut block = Block::default();
        loop {
            self.skip_lines();
            let start = self.rest.len();
            if self.peek().is_none() || self.peek() == closer {
                self.flawed |= self.next() != closer;
                return Ok(block);
            } else if self.keyword_before("param", "(") {
                block.parameters = self.parameters()?;
            } else if !self.at_stage_end() || self.peek() == Some('&') {
                block.statements.push(self.statement()?);
            } else {
                self.eat(";");
            }
            if self.rest.len() == start {
                self.stumble();
            }
        }
    }

    /// Reads the statements after an opening bracket, and the bracket that closes them.
    pub(super) fn statements_until(&mut self, closer: char) -> Read<Vec<Statement>> {
        Ok(self.nested(|reader| reader.block_until(Some(closer)))?.statements)
    }

    pub(super) fn statement(&mut self) -> Read<Statement> {
        self.count()?;
        if self.eat(":") {
            // The label of a loop.
            self.take_while(is_name_character);
            self.skip_lines();
        }
        if self.keyword_before("if", "(") {
            self.branches()
        } else if self.keyword_before("foreach", "(") {
            self.for_each()
        } else if self.keyword_before("while", "(") || self.keyword_before("for", "(") {
            let mut statements = self.bracketed("(", ')')?;
            statements.extend(self.body()?);
            Ok(Statement::Maybe(statements))
        } else if self.keyword_before("do", "{") {
            let mut statements = self.body()?;
            self.ahead(|reader| reader.keyword("while") || reader.keyword("until"));
            statements.extend(self.bracketed("(", ')')?);
            Ok(Statement::Maybe(statements))
        } else if ["try", "finally", "begin", "end"].iter().any(|k| self.keyword_before(k, "{")) {
            Ok(Statement::Maybe(self.body()?))
        } else if ["catch", "trap", "process"].iter().any(|k| self.keyword_before(k, "{[")) {
            self.take_while(|c| c != '{');
            Ok(Statement::Handler(self.body()?))
        } else if self.keyword_before("switch", "(-") {
            self.switch()
        } else if self.keyword("function") || self.keyword("filter") {
            self.function()
        } else if self.keyword("class") || self.keyword("enum") {
            // A definition runs nothing, and a method that is called later is not followed.
            self.take_while(|c| c != '{');
            self.body()?;
            Ok(Statement::Maybe(Vec::new()))
        } else if let Some(leave) = self.leave() {
            self.skip_spaces();
            let value = if self.at_stage_end() { None } else { Some(self.nested(Self::chain)?) };
            Ok(Statement::Leave(leave, value.filter(|_| leave != Leave::Loop).map(Box::new)))
        } else {
            self.chain()
        }
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        let Some((word, rest)) = self.rest.split_at_checked(keyword.len()) else { return false };
        let found = word.eq_ignore_ascii_case(keyword)
            && rest.chars().next().is_none_or(|c| ends_word(c) || is_quote(c) || c == '[');
        if found {
            self.rest = rest;
        }
        found
    }

    /// Takes a keyword only if one of `openers` comes next.
    fn keyword_before(&mut self, keyword: &str, openers: &str) -> bool {
        let start = self.rest;
        let found = self.keyword(keyword)
            && self.ahead(|reader| reader.peek().is_some_and(|c| openers.contains(c)));
        if !found {
            self.rest = start;
        }
        found
    }

    fn leave(&mut self) -> Option<Leave> {
        let keywords = [
            ("exit", Leave::Exit),
            ("return", Leave::Return),
            ("throw", Leave::Throw),
            ("break", Leave::Loop),
            ("continue", Leave::Loop),
        ];
        keywords.into_iter().find(|(keyword, _)| self.keyword(keyword)).map(|(_, leave)| leave)
    }

    fn bracketed(&mut self, opener: &str, closer: char) -> Read<Vec<Statement>> {
        if self.ahead(|reader| reader.eat(opener)) {
            return self.statements_until(closer);
        }
        self.flawed = true;
        Ok(Vec::new())
    }

    fn body(&mut self) -> Read<Vec<Statement>> {
        self.bracketed("{", '}')
    }

    fn branches(&mut self) -> Read<Statement> {
        let mut branches = Vec::new();
        loop {
            self.count()?;
            branches.push((self.bracketed("(", ')')?, self.body()?));
            if !self.ahead(|reader| reader.keyword("elseif")) {
                break;
            }
        }
        let has_else = self.ahead(|reader| reader.keyword("else"));
        Ok(Statement::If { branches, otherwise: if has_else { self.body()? } else { Vec::new() } })
    }

    fn for_each(&mut self) -> Read<Statement> {
        self.expect("(");
        self.skip_lines();
        self.expect("$");
        let variable = self.variable_name();
        self.flawed |= !self.ahead(|reader| reader.keyword("in"));
        Ok(Statement::ForEach { variable, values: self.statements_until(')')?, body: self.body()? })
    }

    fn switch(&mut self) -> Read<Statement> {
        self.take_while(|c| !matches!(c, '(' | '{') && !is_line_end(c));
        let mut statements = self.bracketed("(", ')')?;
        if self.ahead(|reader| reader.eat("{")) {
            self.nested(|reader| reader.cases(&mut statements))?;
        }
        Ok(Statement::Handler(statements))
    }

    /// Collects the bodies of a `switch`. Its patterns are dropped.
    fn cases(&mut self, statements: &mut Vec<Statement>) -> Read<()> {
        while self.next_entry("}", ";") {
            self.argument_value()?;
            statements.push(Statement::Maybe(self.body()?));
        }
        Ok(())
    }

    /// Moves to the next entry of a list in brackets. At the list's end, it takes `closer` and returns false.
    pub(super) fn next_entry(&mut self, closer: &str, separator: &str) -> bool {
        self.skip_lines();
        while self.eat(separator) {
            self.skip_lines();
        }
        if self.at_stage_end() {
            self.expect(closer);
            return false;
        }
        true
    }

    fn function(&mut self) -> Read<Statement> {
        self.skip_lines();
        let name = self.take_while(|c| !ends_word(c));
        let name = name.rsplit(':').next().unwrap_or(name).to_lowercase();
        self.skip_lines();
        let mut parameters = if self.peek() == Some('(') { self.parameters()? } else { Vec::new() };
        self.skip_lines();
        self.expect("{");
        let mut body = self.nested(|reader| reader.block_until(Some('}')))?;
        body.parameters.append(&mut parameters);
        Ok(Statement::Function { name, body: Rc::new(body) })
    }

    fn parameters(&mut self) -> Read<Vec<(String, Option<Expression>)>> {
        let mut parameters = Vec::new();
        self.expect("(");
        while self.next_entry(")", ",") {
            self.count()?;
            if self.eat("[") {
                self.type_name();
            } else if self.eat("$") {
                let name = self.variable_name();
                let default = self.ahead(|reader| reader.eat("=")).then(|| {
                    self.skip_lines();
                    self.nested(|reader| reader.expression(Commas::Separate))
                });
                parameters.push((name, default.transpose()?));
            } else {
                self.stumble();
            }
        }
        Ok(parameters)
    }
}
