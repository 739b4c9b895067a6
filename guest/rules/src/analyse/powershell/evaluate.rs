//! Works out expressions and operators, as far as the script's text shows them.

use super::PowerShell;
use super::syntax::{Expression, Statement};
use super::value::Value;
use crate::effects::Word;
use crate::text::UNKNOWN;

impl PowerShell<'_, '_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Value {
        let value = match expression {
            Expression::Text(text) | Expression::Bare(text) => Value::text(text),
            Expression::Joined { pieces, .. } => {
                let mut text = Word::default();
                pieces.iter().for_each(|piece| text.append(&self.evaluate(piece).word()));
                Value::Text(text)
            }
            Expression::Variable(name) => self.variable(name),
            Expression::Counted(name) => {
                self.assign(name, Value::unknown());
                Value::unknown()
            }
            Expression::List(items) => Value::list(self.evaluate_all(items)),
            Expression::Statements(statements) => {
                let given = self.analysis.given;
                let outcome = self.sequence(statements, given);
                self.analysis.given = given;
                Value::of(outcome.output)
            }
            Expression::Block(block) => Value::Block(block.clone()),
            Expression::Table(entries) => self.table(entries),
            Expression::Type(name) => Value::Type(name.as_str().into()),
            Expression::Access(owner, accessors) => {
                let owner = self.evaluate(owner);
                accessors.iter().fold(owner, |owner, accessor| self.access(&owner, accessor))
            }
            Expression::Operation(first, rest) => self.operation(first, rest),
            Expression::Not(operand) => match self.evaluate_nested(operand) {
                Value::Status { proof, when } => Value::Status { proof, when: !when },
                _ => Value::unknown(),
            },
            Expression::Unseen(operands) => {
                self.evaluate_all(operands);
                Value::unknown()
            }
        };
        let size = if let Expression::Type(name) = expression { name.len() } else { value.size() };
        if self.analysis.spend(size) { value } else { Value::unknown() }
    }

    /// Evaluates an expression that is inside another, within the limit on depth.
    pub(super) fn evaluate_nested(&mut self, expression: &Expression) -> Value {
        if !self.analysis.enter() {
            return Value::unknown();
        }
        let value = self.evaluate(expression);
        self.analysis.leave();
        value
    }

    pub(super) fn evaluate_all(&mut self, expressions: &[Expression]) -> Vec<Value> {
        expressions.iter().map(|expression| self.evaluate_nested(expression)).collect()
    }

    fn table(&mut self, entries: &[(Expression, Statement)]) -> Value {
        let given = self.analysis.given;
        let entry = |(key, value): &(Expression, Statement)| {
            let key = self.evaluate_nested(key).word().text.to_lowercase();
            let value = Value::of(self.statement(value, given).output);
            // A block in a table may run later, as a computed property does.
            self.analysis.effects.opaque |= matches!(value, Value::Block(_));
            (key, value.words())
        };
        let table = Value::Table(entries.iter().map(entry).collect());
        self.analysis.given = given;
        table
    }

    /// Applies operators from left to right, except that `-and` and `-or` come last.
    fn operation(&mut self, first: &Expression, rest: &[(String, Expression)]) -> Value {
        let (mut value, mut waiting) = (self.evaluate(first), None);
        for (operator, operand) in rest {
            let operand = self.evaluate(operand);
            if matches!(operator.as_str(), "-and" | "-or") {
                waiting = Some((logical(waiting, value), operator == "-and"));
                value = operand;
            } else {
                value = self.operate(value, operator, &operand);
            }
        }
        logical(waiting, value)
    }

    pub(super) fn operate(&mut self, left: Value, operator: &str, right: &Value) -> Value {
        // The block in `-replace 'a', { ... }` runs, and is not followed.
        self.analysis.effects.opaque |= right.items().iter().any(|v| matches!(v, Value::Block(_)));
        if operator == "+" {
            return self.add(left, right);
        }
        match (operator, &left, right) {
            ("-eq" | "-ne" | "-gt", Value::Status { proof, when }, other)
            | ("-eq" | "-ne", other, Value::Status { proof, when }) => {
                // Success makes `$LASTEXITCODE` 0 and `$?` true. A comparison with anything else shows less.
                match other.as_boolean() {
                    Some(other) if other == *when => {
                        Value::Status { proof: *proof, when: operator == "-eq" }
                    }
                    _ => Value::unknown(),
                }
            }
            ("-join", ..) => {
                let separator = right.word().text;
                let fits = self.analysis.spend(separator.len().saturating_mul(left.items().len()));
                if fits { Value::Text(left.joined(&separator)) } else { Value::unknown() }
            }
            ("-replace" | "-creplace" | "-ireplace", ..) => replaced(right.items().get(1)),
            _ => Value::unknown(),
        }
    }

    /// `+` joins lists and text. A sum of numbers is not worked out.
    fn add(&mut self, left: Value, right: &Value) -> Value {
        match left {
            Value::List(_) if self.analysis.spend(left.size()) => {
                Value::list([left, right.clone()])
            }
            Value::Text(mut text) | Value::Item { path: mut text, .. }
                if text.text.parse::<i64>().is_err() =>
            {
                text.append(&right.word());
                Value::Text(text)
            }
            _ => Value::unknown(),
        }
    }
}

/// Text in which something was replaced. Only the replacement is known.
pub fn replaced(replacement: Option<&Value>) -> Value {
    let text = replacement.map(Value::word).unwrap_or_default().text;
    Value::text(format!("{UNKNOWN}{text}{UNKNOWN}"))
}

/// A true `-and` shows that both sides are true, and a false `-or` that both are false.
fn logical(left: Option<(Value, bool)>, right: Value) -> Value {
    let Some((left, is_and)) = left else { return right };
    let shows = |side: &Value| matches!(side, Value::Status { when, .. } if *when == is_and);
    [left, right].into_iter().find(shows).unwrap_or_else(Value::unknown)
}
