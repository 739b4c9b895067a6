//! Statements and pipelines, and what their success proves.

use super::PowerShell;
use super::parameters::Given;
use super::syntax::{Block, Expression, Leave, Link, Pipeline, Statement};
use super::value::Value;
use crate::effects::Proof;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Past this many commands a loop is walked only once, so that nested loops do not multiply for ever.
const MAX_UNROLLED_STEPS: usize = 5000;
/// What a statement counts toward the limit on expansion. A script is then refused after about 20,000
/// statements, before the host would stop the component for running too long.
const STATEMENT_BYTES: usize = 3072;

/// What is known after a statement.
pub struct Outcome {
    /// What has succeeded if the statement does, and if the script merely gets past it.
    pub ok: Proof,
    pub past: Proof,
    /// How the statement leaves its block, if it always does.
    pub leaves: Option<Leave>,
    pub output: Vec<Value>,
}

impl Outcome {
    pub fn proving_nothing(given: Proof, output: Vec<Value>) -> Self {
        Self { ok: given, past: given, leaves: None, output }
    }

    fn after(mut self, mut earlier: Vec<Value>) -> Self {
        earlier.append(&mut self.output);
        Self { output: earlier, ..self }
    }
}

impl PowerShell<'_, '_> {
    pub(super) fn sequence(&mut self, statements: &[Statement], given: Proof) -> Outcome {
        statements.iter().fold(Outcome::proving_nothing(given, Vec::new()), |before, statement| {
            let next = self.statement(statement, before.past).after(before.output);
            Outcome { leaves: before.leaves.or(next.leaves), ..next }
        })
    }

    pub(super) fn statement(&mut self, statement: &Statement, given: Proof) -> Outcome {
        self.analysis.given = given;
        let nothing = |output| Outcome::proving_nothing(given, output);
        if !(self.analysis.spend(STATEMENT_BYTES) && self.analysis.enter()) {
            return nothing(Vec::new());
        }
        let outcome = match statement {
            Statement::Chain { first, rest, background: false } => self.chain(first, rest, given),
            Statement::Chain { first, rest, background: true } => {
                self.in_background(|shell| drop(shell.chain(first, rest, given)));
                nothing(vec![Value::unknown()])
            }
            Statement::Assignment { target, operator, value } => {
                let mut outcome = self.statement(value, given);
                let value = match <[Value; 1]>::try_from(std::mem::take(&mut outcome.output)) {
                    Ok([only]) => only,
                    Err(output) => Value::of(output),
                };
                self.assignment(target, *operator, value);
                outcome
            }
            Statement::If { branches, otherwise } => self.branches(branches, otherwise, given),
            Statement::ForEach { variable, values, body } => {
                let values = Value::of(self.sequence(values, given).output);
                nothing(self.repeat(&values, |shell, value| {
                    shell.assign(variable, value);
                    shell.sequence(body, given).output
                }))
            }
            Statement::Maybe(body) => nothing(self.sequence(body, given).output),
            Statement::Handler(body) => nothing(
                self.with_item(Value::unknown(), |shell| shell.sequence(body, given).output),
            ),
            Statement::Function { name, body } => {
                self.analysis.spend(name.len());
                self.functions.insert(name.clone(), body.clone());
                nothing(Vec::new())
            }
            Statement::Leave(how, value) => self.leave(*how, value.as_deref(), given),
        };
        self.analysis.leave();
        outcome
    }

    /// Walks a loop's body for each value, or once with an unknown one.
    pub(super) fn repeat(
        &mut self,
        values: &Value,
        mut body: impl FnMut(&mut Self, Value) -> Vec<Value>,
    ) -> Vec<Value> {
        let mut values = values.items().iter().cloned();
        let mut output = body(self, values.next().unwrap_or_else(Value::unknown));
        for value in values {
            if self.analysis.origin.step > MAX_UNROLLED_STEPS {
                break;
            }
            output.extend(body(self, value));
        }
        output
    }

    /// Walks a job, whose folder, variables and success do not reach the script.
    pub(super) fn in_background(&mut self, job: impl FnOnce(&mut Self)) {
        self.analysis.effects.background = true;
        let saved = self.analysis.save();
        let before = (self.analysis.given, self.status, self.exit_code, self.early_success);
        self.scopes.push(BTreeMap::new());
        job(self);
        self.scopes.pop();
        (self.analysis.given, self.status, self.exit_code, self.early_success) = before;
        self.analysis.restore(saved);
    }

    /// Runs a function or a block in the current scope.
    pub(super) fn run_block(&mut self, block: &Rc<Block>) -> Outcome {
        let given = self.analysis.given;
        if self.calls.iter().any(|running| Rc::ptr_eq(running, block)) {
            return Outcome::proving_nothing(given, vec![self.unseen()]);
        }
        self.calls.push(block.clone());
        let outcome = self.sequence(&block.statements, given);
        self.calls.pop();
        Outcome { leaves: outcome.leaves.filter(|how| *how != Leave::Return), ..outcome }
    }

    /// Runs a function or a block with arguments. Unless it is `dotted`, it has a scope of its own.
    pub(super) fn call(
        &mut self,
        block: &Rc<Block>,
        arguments: Vec<Given>,
        dotted: bool,
    ) -> Outcome {
        if !dotted {
            self.scopes.push(BTreeMap::new());
        }
        self.bind_parameters(block, arguments);
        let outcome = self.run_block(block);
        if !dotted {
            self.scopes.pop();
        }
        outcome
    }

    fn assignment(&mut self, target: &Expression, operator: Option<char>, value: Value) {
        match (target, operator) {
            (Expression::Variable(name), None) => self.assign(name, value),
            (Expression::Variable(name), Some(operator)) => {
                let old = self.variable(name);
                let new = self.operate(old, &operator.to_string(), &value);
                self.assign(name, new);
            }
            (Expression::List(targets), _) => {
                targets.iter().for_each(|target| self.assignment(target, None, Value::unknown()));
            }
            // Setting a property can change a file, as `(Get-Item a).IsReadOnly = $false` does.
            (Expression::Access(owner, _), _) => {
                let unknown = self.unseen();
                self.assignment(owner, None, unknown);
            }
            _ => drop(self.evaluate(target)),
        }
    }

    fn chain(&mut self, first: &Pipeline, rest: &[(Link, Pipeline)], given: Proof) -> Outcome {
        let first = self.pipeline(first, given);
        let outcome = rest.iter().fold(first, |left, (link, pipeline)| match link {
            Link::And => {
                let right = self.pipeline(pipeline, left.ok).after(left.output);
                Outcome { past: given, leaves: None, ..right }
            }
            Link::Or => {
                let right = self.pipeline(pipeline, given).after(left.output);
                let ok = if right.leaves.is_some() { left.ok } else { given };
                Outcome { ok, past: ok, leaves: None, output: right.output }
            }
        });
        self.status = outcome.ok;
        outcome
    }

    /// A pipeline fails if any of its stages does.
    fn pipeline(&mut self, stages: &Pipeline, given: Proof) -> Outcome {
        let mut outcome = Outcome::proving_nothing(given, Vec::new());
        for (at, stage) in stages.iter().enumerate() {
            let input = (at > 0).then(|| Value::of(outcome.output));
            outcome = self.stage(stage, outcome.ok, input.as_ref());
        }
        match stages.len() {
            _ if self.stops_on_failure() => Outcome { past: outcome.ok, ..outcome },
            1 => outcome,
            _ => Outcome { past: given, leaves: None, ..outcome },
        }
    }

    /// Whether the script has asked to end when a program fails, as `set -e` does in bash.
    fn stops_on_failure(&self) -> bool {
        let is = |name, wanted: &str| matches!(self.assigned(name), Some(Value::Text(word)) if word.text.eq_ignore_ascii_case(wanted));
        is("erroractionpreference", "stop") && is("psnativecommanduseerroractionpreference", "true")
    }

    fn branches(
        &mut self,
        branches: &[(Vec<Statement>, Vec<Statement>)],
        otherwise: &[Statement],
        given: Proof,
    ) -> Outcome {
        let (mut outcomes, mut if_false) = (Vec::new(), given);
        for (condition, body) in branches {
            let mut if_true = if_false;
            match Value::of(self.sequence(condition, if_false).output) {
                Value::Status { proof: proof @ Some(_), when: true } => if_true = proof,
                Value::Status { proof: proof @ Some(_), when: false } => if_false = proof,
                _ => {}
            }
            outcomes.push(self.sequence(body, if_true));
        }
        outcomes.push(self.sequence(otherwise, if_false));
        let output = outcomes.iter_mut().flat_map(|outcome| outcome.output.drain(..)).collect();
        // If every other branch leaves, the script goes on only through this one.
        let mut staying = outcomes.into_iter().filter(|outcome| outcome.leaves.is_none());
        match (staying.next(), staying.next()) {
            (Some(only), None) => Outcome { output, ..only },
            _ => Outcome::proving_nothing(given, output),
        }
    }

    fn leave(&mut self, how: Leave, value: Option<&Statement>, given: Proof) -> Outcome {
        let mut outcome = value.map_or(Outcome::proving_nothing(given, Vec::new()), |value| {
            self.statement(value, given)
        });
        if how == Leave::Return && self.calls.is_empty() {
            self.early_success.get_or_insert(outcome.ok);
        } else if how == Leave::Exit {
            match Value::of(std::mem::take(&mut outcome.output)) {
                Value::Status { proof, when: false } => outcome.ok = proof.or(given),
                code if code.items().is_empty() || code.as_boolean() == Some(false) => {
                    self.early_success.get_or_insert(given);
                }
                _ => {}
            }
        }
        Outcome { leaves: Some(how), ..outcome }
    }
}
