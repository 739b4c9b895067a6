//! Pipelines, and commands with their arguments and redirections.

use super::expressions::Commas;
use super::{Read, Reader, ends_word, is_dash, is_line_end, is_name_character, is_quote};
use crate::TooLarge;
use crate::analyse::powershell::syntax::{
    Argument, Command, Expression, Link, Pipeline, Redirect, Stage, Statement, Work,
};
use crate::analyse::shell::MAX_LINKS;
use crate::text::shorten;

impl Reader<'_> {
    /// Reads an assignment, or pipelines that are joined by `&&` and `||`.
    pub(super) fn chain(&mut self) -> Read<Statement> {
        let stage = match self.stage()? {
            Stage { work: Work::Expression(target), .. } if self.at_assignment() => {
                let operator = self.take_while(|c| c != '=').chars().next();
                self.next();
                self.skip_lines();
                let value = Box::new(self.nested(Self::statement)?);
                return Ok(Statement::Assignment { target, operator, value });
            }
            stage => stage,
        };
        let mut links = 0;
        let (first, mut rest) = (self.pipeline(stage, &mut links)?, Vec::new());
        loop {
            let link = match () {
                () if self.eat("&&") => Link::And,
                () if self.eat("||") => Link::Or,
                () => return Ok(Statement::Chain { first, rest, background: self.eat("&") }),
            };
            let stage = self.linked_stage(&mut links)?;
            rest.push((link, self.pipeline(stage, &mut links)?));
        }
    }

    pub(super) fn at_assignment(&self) -> bool {
        ["=", "+=", "-=", "*=", "/=", "%=", "??="].iter().any(|sign| self.rest.starts_with(sign))
    }

    fn pipeline(&mut self, first: Stage, links: &mut usize) -> Read<Pipeline> {
        let mut stages = vec![first];
        while self.ahead(|reader| !reader.rest.starts_with("||") && reader.eat("|")) {
            stages.push(self.linked_stage(links)?);
        }
        Ok(stages)
    }

    fn linked_stage(&mut self, links: &mut usize) -> Read<Stage> {
        *links += 1;
        if *links > MAX_LINKS {
            return Err(TooLarge::Chain);
        }
        self.skip_lines();
        self.stage()
    }

    fn stage(&mut self) -> Read<Stage> {
        let (start, mut redirects) = (self.rest, Vec::new());
        let work = if self.at_expression() {
            let expression = self.expression(Commas::MakeList)?;
            while self.redirect(&mut redirects)? {
                self.skip_spaces();
            }
            self.flawed |= !(self.at_stage_end() || self.at_assignment());
            Work::Expression(expression)
        } else {
            Work::Command(self.command(&mut redirects)?)
        };
        Ok(Stage { part: shorten(self.since(start)).into(), work, redirects })
    }

    /// `7` starts an expression, but `7z` is a command.
    fn at_expression(&self) -> bool {
        let after_digits = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_number = after_digits.len() < self.rest.len()
            && !after_digits.starts_with(|c| is_name_character(c) || matches!(c, '/' | '\\'));
        let has_unit = ["kb", "mb", "gb"]
            .iter()
            .any(|unit| after_digits.get(..2).is_some_and(|end| end.eq_ignore_ascii_case(unit)));
        is_number
            || (has_unit && after_digits.len() < self.rest.len())
            || self.peek().is_some_and(|c| is_quote(c) || is_dash(c) || "$(@[{!,+".contains(c))
    }

    fn command(&mut self, redirects: &mut Vec<Redirect>) -> Read<Command> {
        let dotted = self.peek() == Some('.')
            && self.second().is_some_and(|c| c.is_whitespace() || is_quote(c) || "${(".contains(c));
        if dotted || self.peek() == Some('&') {
            self.next();
            self.skip_spaces();
        }
        let (name, mut arguments) = (self.argument_value()?, Vec::new());
        loop {
            self.skip_spaces();
            if self.at_stage_end() {
                return Ok(Command { name, dotted, arguments });
            } else if self.peek() == Some('<') {
                // PowerShell has no input redirection and no heredoc. What follows may be prose, not commands.
                (self.rest, self.flawed) = ("", true);
            } else if self.eat("--% ") {
                for word in self.take_while(|c| !is_line_end(c) && c != '|').split_whitespace() {
                    self.count()?;
                    arguments.push(Argument::Value(Expression::Text(word.to_owned())));
                }
            } else if !self.redirect(redirects)? {
                arguments.push(self.argument()?);
            }
        }
    }

    /// Reads a redirection, and says whether there was one.
    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Read<bool> {
        if self.peek() != Some('>') && self.second() != Some('>') {
            return Ok(false);
        }
        let stream = self.next_if(|c| matches!(c, '1'..='6' | '*'));
        if !self.eat(">") {
            return Ok(false);
        }
        if !(self.eat("&1") || self.eat("&2")) {
            let appends = self.eat(">");
            self.skip_spaces();
            let takes_output = matches!(stream, None | Some('1' | '*'));
            redirects.push(Redirect { target: self.argument_value()?, appends, takes_output });
        }
        Ok(true)
    }

    fn argument(&mut self) -> Read<Argument> {
        self.count()?;
        let start = self.rest;
        let sign = self.next_if(|c| is_dash(c) || c == '@');
        let name = if sign.is_some() { self.take_while(is_name_character) } else { "" };
        let is_whole = self.peek().is_none_or(ends_word);
        match sign.filter(|_| name.starts_with(char::is_alphabetic)) {
            Some('@') if is_whole => return Ok(Argument::Splat(name.to_lowercase())),
            Some('@') | None => {}
            Some(_) if is_whole => return Ok(Argument::Parameter(name.to_owned(), None)),
            Some(_) if self.eat(":") => {
                self.skip_spaces();
                let value = Expression::List(self.argument_list()?.0);
                return Ok(Argument::Parameter(name.to_owned(), Some(value)));
            }
            Some(_) => {}
        }
        self.rest = start;
        let (items, spaced) = self.argument_list()?;
        Ok(match <[Expression; 1]>::try_from(items) {
            Ok([value]) => Argument::Value(value),
            Err(items) => Argument::List { items, spaced },
        })
    }

    /// Reads values with commas between them, and says whether there were spaces too.
    fn argument_list(&mut self) -> Read<(Vec<Expression>, bool)> {
        let (mut items, mut spaced) = (vec![self.argument_value()?], false);
        loop {
            let start = self.rest;
            self.skip_spaces();
            if !self.eat(",") {
                return Ok((items, spaced));
            }
            self.skip_lines();
            spaced |= self.since(start) != ",";
            items.push(self.argument_value()?);
        }
    }

    /// Reads one argument. `$file.Name` is an expression, but `$folder/a.txt` is text with a variable in it.
    pub(super) fn argument_value(&mut self) -> Read<Expression> {
        self.count()?;
        let opens = |c| is_quote(c) || matches!(c, '(' | '{');
        if self.peek().is_some_and(opens)
            || (self.peek() == Some('@') && self.second().is_some_and(opens))
            || self.rest.starts_with("$(")
        {
            return self.operand();
        }
        let mut pieces = Vec::new();
        if self.at_variable() {
            self.next();
            let variable = Expression::Variable(self.variable_name());
            if self.peek().is_none_or(|c| ends_word(c) || matches!(c, '.' | '[')) {
                return self.accessors(variable);
            }
            pieces.push(variable);
        }
        self.word(pieces)
    }
}
