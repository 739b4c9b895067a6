//! Expressions: operands, operators, and access to members.

use super::{Read, Reader, is_dash, is_double_quote, is_line_end, is_name_character, is_quote};
use crate::analyse::powershell::syntax::{Accessor, Expression};
use std::rc::Rc;

/// What a comma means.
#[derive(Clone, Copy, PartialEq)]
pub enum Commas {
    MakeList,
    /// It ends the expression, as between the arguments of a method.
    Separate,
}

impl Reader<'_> {
    pub(super) fn expression(&mut self, commas: Commas) -> Read<Expression> {
        let (first, mut rest) = (self.list(commas)?, Vec::new());
        while let Some(operator) = self.operator() {
            self.skip_lines();
            rest.push((operator, self.list(commas)?));
        }
        Ok(if rest.is_empty() { first } else { Expression::Operation(Box::new(first), rest) })
    }

    fn operator(&mut self) -> Option<String> {
        if self.at_assignment() || self.rest.starts_with("*>") {
            return None;
        }
        if self.next_if(is_dash).is_some() {
            let name = self.take_while(|c| c.is_ascii_alphabetic());
            return Some(format!("-{}", name.to_ascii_lowercase()));
        }
        let signs = ["..", "??", "+", "*", "/", "%", "?", ":"];
        signs.into_iter().find(|sign| self.eat(sign)).map(str::to_owned)
    }

    fn list(&mut self, commas: Commas) -> Read<Expression> {
        let first = self.unary()?;
        self.skip_spaces();
        if commas == Commas::Separate || self.peek() != Some(',') {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") {
            self.skip_lines();
            items.push(self.unary()?);
            self.skip_spaces();
        }
        Ok(Expression::List(items))
    }

    fn unary(&mut self) -> Read<Expression> {
        self.count()?;
        if let Some(sign) = self.next_if(|c| is_dash(c) || matches!(c, '!' | '+' | ',')) {
            let counts = matches!(sign, '+' | '-') && self.next_if(|c| c == sign).is_some();
            let name = self.take_while(|c| c.is_ascii_alphabetic());
            self.skip_lines();
            return Ok(match self.nested(Self::unary)? {
                Expression::Variable(name) if counts => Expression::Counted(name),
                operand if sign == '!' || name.eq_ignore_ascii_case("not") => {
                    Expression::Not(Box::new(operand))
                }
                operand if sign == ',' => Expression::List(vec![operand]),
                operand => Expression::Unseen(vec![operand]),
            });
        }
        if self.eat("[") {
            let name = self.type_name();
            self.skip_spaces();
            // A cast is dropped, since it rarely changes the text of a path or a command.
            return match self.peek() {
                Some(c) if is_quote(c) || c.is_ascii_digit() || "$(@[{".contains(c) => {
                    self.nested(Self::unary)
                }
                _ => self.accessors(Expression::Type(name)),
            };
        }
        let operand = self.operand()?;
        self.skip_spaces();
        Ok(match operand {
            Expression::Variable(name) if self.eat("++") || self.eat("--") => {
                Expression::Counted(name)
            }
            operand => operand,
        })
    }

    /// Reads a type or an attribute, after its opening bracket.
    pub(super) fn type_name(&mut self) -> String {
        let (start, mut open) = (self.rest, 1usize);
        while open > 0 {
            match self.next() {
                Some('[') => open += 1,
                Some(']') => open -= 1,
                Some(quote) if is_quote(quote) => {
                    self.take_while(|c| c != quote && !is_line_end(c));
                    self.next();
                }
                Some(_) => {}
                None => (open, self.flawed) = (0, true),
            }
        }
        let name = self.since(start).trim_end_matches(']').to_lowercase();
        name.trim_start_matches("system.").to_owned()
    }

    /// Reads a value, and any members that are taken from it.
    pub(super) fn operand(&mut self) -> Read<Expression> {
        let value = if self.eat("(") || self.eat("$(") {
            Expression::Statements(self.statements_until(')')?)
        } else if self.eat("@(") {
            Expression::List(vec![Expression::Statements(self.statements_until(')')?)])
        } else if self.eat("@{") {
            self.nested(Self::table)?
        } else if self.eat("{") {
            Expression::Block(Rc::new(self.nested(|reader| reader.block_until(Some('}')))?))
        } else if self.eat("$") {
            Expression::Variable(self.variable_name())
        } else if let Some(quote) = self.next_if(is_quote) {
            self.quoted(is_double_quote(quote))?
        } else if self.peek() == Some('@') && self.second().is_some_and(is_quote) {
            self.here_string()?
        } else {
            return Ok(self.number());
        };
        self.accessors(value)
    }

    fn number(&mut self) -> Expression {
        let start = self.rest;
        self.flawed |= !start.starts_with(|c: char| c.is_ascii_digit());
        self.take_while(is_name_character);
        if self.peek() == Some('.') && self.second().is_some_and(|c| c.is_ascii_digit()) {
            self.next();
            self.take_while(is_name_character);
        }
        Expression::Text(self.since(start).to_owned())
    }

    fn table(&mut self) -> Read<Expression> {
        let mut entries = Vec::new();
        while self.next_entry("}", ";") {
            self.count()?;
            let key = match self.take_while(|c| is_name_character(c) || c == '-') {
                "" if self.peek().is_some_and(|c| is_quote(c) || "$(".contains(c)) => {
                    self.operand()?
                }
                "" => {
                    self.stumble();
                    continue;
                }
                name => Expression::Text(name.to_owned()),
            };
            if self.ahead(|reader| reader.eat("=")) {
                self.skip_lines();
                entries.push((key, self.statement()?));
            } else {
                self.flawed = true;
            }
        }
        Ok(Expression::Table(entries))
    }

    pub(super) fn accessors(&mut self, value: Expression) -> Read<Expression> {
        let mut accessors = Vec::new();
        loop {
            self.count()?;
            if self.eat("[") {
                self.skip_lines();
                let index = self.nested(|reader| reader.expression(Commas::MakeList))?;
                self.flawed |= !self.ahead(|reader| reader.eat("]"));
                accessors.push(Accessor::Index(index));
            } else if !self.rest.starts_with("..") && (self.eat(".") || self.eat("::")) {
                accessors.push(self.member()?);
            } else if accessors.is_empty() {
                return Ok(value);
            } else {
                return Ok(Expression::Access(Box::new(value), accessors));
            }
        }
    }

    fn member(&mut self) -> Read<Accessor> {
        self.skip_lines();
        if self.peek().is_some_and(|c| is_quote(c) || "$(".contains(c)) {
            return Ok(Accessor::Index(self.nested(Self::operand)?));
        }
        let name = self.take_while(is_name_character).to_lowercase();
        if self.peek() == Some('{') {
            return Ok(Accessor::Method(name, vec![self.nested(Self::operand)?]));
        }
        if !self.eat("(") {
            return Ok(Accessor::Property(name));
        }
        let mut arguments = Vec::new();
        while self.next_entry(")", ",") {
            let start = self.rest.len();
            arguments.push(self.nested(|reader| reader.expression(Commas::Separate))?);
            if self.rest.len() == start {
                self.stumble();
            }
        }
        Ok(Accessor::Method(name, arguments))
    }
}
