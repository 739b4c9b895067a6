//! Lists, pipelines and compound commands, and what their exit status proves.

use super::Shell;
use crate::analyse::scripts::{Runs, Status};
use crate::effects::{Proof, Word};
use rable::{ListOperator, Node, NodeKind};

/// Past this many commands a loop is walked only once, so that nested loops do not multiply for ever.
const MAX_UNROLLED_STEPS: usize = 5000;

/// What is known after a command.
pub struct Outcome {
    /// The runs that have certainly succeeded if the command returns zero. `failed` is the same for any other status,
    /// and `past` for when we know only that the shell went on.
    pub ok: Proof,
    pub failed: Proof,
    pub past: Proof,
    /// It ends the shell or the function.
    pub exits: bool,
    pub output: Word,
}

impl Outcome {
    pub fn proving_nothing(given: Proof) -> Self {
        Self { ok: given, failed: given, past: given, exits: false, output: Word::default() }
    }

    fn after(mut self, mut earlier: Word) -> Self {
        earlier.append(&self.output);
        self.output = earlier;
        self
    }
}

impl<'n> Shell<'_, '_, 'n> {
    pub(super) fn sequence(&mut self, nodes: &'n [Node], stdin: &Word) -> Outcome {
        let start = Outcome::proving_nothing(self.analysis.given);
        nodes.iter().fold(start, |before, node| self.then(before, node, stdin))
    }

    pub(super) fn walk(&mut self, node: &'n Node, given: Proof, stdin: &Word) -> Outcome {
        self.analysis.given = given;
        if let runs @ (Runs::Maybe | Runs::Never) = self.next_runs() {
            return self.walk_if(runs, node, given, stdin);
        }
        if !self.analysis.enter() {
            return Outcome::proving_nothing(given);
        }
        if let Some(lines) = self.lines.as_ref().filter(|_| !node.span.is_empty()) {
            self.analysis.at_line(lines.of(node));
        }
        let outcome = match &node.kind {
            NodeKind::Command { assignments, words, redirects } => {
                self.simple(assignments, words, redirects, stdin)
            }
            NodeKind::List { .. } => self.list(node, given, stdin),
            NodeKind::Pipeline { commands, .. } => self.pipeline(commands, given, stdin),
            _ => self.redirected(node, given, stdin),
        };
        self.analysis.leave();
        self.status = outcome.ok;
        outcome
    }

    pub(super) fn subshell(&mut self, node: &'n Node, given: Proof, stdin: &Word) -> Outcome {
        let (saved, early_success) = (self.analysis.save(), self.early_success.take());
        let outcome = self.walk(node, given, stdin);
        let status = self.analysis.scope.course.ending();
        self.analysis.restore(saved);
        self.set_status(status);
        let ok = std::mem::replace(&mut self.early_success, early_success).unwrap_or(outcome.ok);
        self.finished(given, ok, outcome.output)
    }

    /// The outcome of a command whose success proves `ok`.
    pub(super) fn finished(&self, given: Proof, ok: Proof, output: Word) -> Outcome {
        let past = if self.analysis.scope.exits_on_error { ok } else { given };
        Outcome { ok, failed: given, past, exits: false, output }
    }

    fn then(&mut self, before: Outcome, node: &'n Node, stdin: &Word) -> Outcome {
        let next = self.walk(node, before.past, stdin).after(before.output);
        Outcome { exits: before.exits || next.exits, ..next }
    }

    /// The parser reads `a && b && c` as `(a && b) && c`. We go down that tree in a loop, so that a long chain cannot
    /// overflow the stack.
    fn list(&mut self, node: &'n Node, given: Proof, stdin: &Word) -> Outcome {
        let (mut head, mut levels) = (node, Vec::new());
        while let NodeKind::List { items } = &head.kind {
            let Some(first) = items.first() else { return Outcome::proving_nothing(given) };
            levels.push(items);
            head = &first.command;
        }
        let links: Vec<_> = (levels.into_iter().rev())
            .flat_map(|items| {
                let rights = items.iter().skip(1).map(|right| Some(&right.command)).chain([None]);
                items.iter().map(|item| item.operator).zip(rights)
            })
            .filter(|(operator, right)| {
                right.is_some() || *operator == Some(ListOperator::Background)
            })
            .collect();
        // `set -e` spares a command that stands before `&&` or `||`.
        let tested = self.analysis.scope.course.tested;
        let is_tested = |at: usize| {
            tested || matches!(links.get(at), Some((Some(ListOperator::And | ListOperator::Or), _)))
        };
        self.analysis.scope.course.tested = is_tested(0);
        let mut left = self.walk(head, given, stdin);
        for (at, (operator, right)) in links.iter().enumerate() {
            if *operator == Some(ListOperator::Background) {
                self.analysis.effects.background = true;
                left = Outcome::proving_nothing(given).after(left.output);
            }
            self.analysis.scope.course.tested = is_tested(at + 1);
            if let Some(right) = right {
                left = self.link(left, *operator, right, given, stdin);
            }
        }
        left
    }

    fn link(
        &mut self,
        left: Outcome,
        by: Option<ListOperator>,
        node: &'n Node,
        given: Proof,
        stdin: &Word,
    ) -> Outcome {
        let neither = Outcome::proving_nothing(given);
        match by {
            Some(ListOperator::And) => {
                let right = self.right_side(true, node, left.ok, stdin).after(left.output);
                let past = if right.exits { left.failed } else { given };
                Outcome { ok: right.ok, past, output: right.output, ..neither }
            }
            Some(ListOperator::Or) => {
                let right = self.right_side(false, node, left.failed, stdin).after(left.output);
                let ok = if right.exits { left.ok } else { given };
                Outcome { ok, past: ok, output: right.output, ..neither }
            }
            _ => self.then(left, node, stdin),
        }
    }

    fn pipeline(&mut self, commands: &'n [Node], given: Proof, stdin: &Word) -> Outcome {
        let (mut ok, mut output, piped) = (given, None, self.analysis.scope.piped);
        let start = self.analysis.effects.mark();
        for command in
            commands.iter().filter(|command| !matches!(command.kind, NodeKind::Redirect { .. }))
        {
            self.analysis.hide_reads(start);
            let before = if self.analysis.scope.pipefail { ok } else { given };
            let outcome = self.subshell(command, before, output.as_ref().unwrap_or(stdin));
            (ok, output) = (outcome.ok, Some(outcome.output));
            self.analysis.scope.piped = true;
        }
        self.analysis.scope.piped = piped;
        self.finished(given, ok, output.unwrap_or_default())
    }

    fn redirected(&mut self, node: &'n Node, given: Proof, stdin: &Word) -> Outcome {
        use NodeKind::*;
        let redirects = match &node.kind {
            If { redirects, .. }
            | While { redirects, .. }
            | Until { redirects, .. }
            | For { redirects, .. }
            | ForArith { redirects, .. }
            | Select { redirects, .. }
            | Case { redirects, .. }
            | Subshell { redirects, .. }
            | BraceGroup { redirects, .. }
            | ArithmeticCommand { redirects, .. }
            | ConditionalExpr { redirects, .. } => redirects.as_slice(),
            _ => &[],
        };
        let opened = self.open(&[], redirects);
        let mut outcome = self.compound(&node.kind, given, opened.stdin.as_ref().unwrap_or(stdin));
        self.close(opened, &mut outcome.output);
        outcome
    }

    fn compound(&mut self, kind: &'n NodeKind, given: Proof, stdin: &Word) -> Outcome {
        let nothing = Outcome::proving_nothing(given);
        let in_script = self.analysis.in_script();
        match kind {
            NodeKind::While { condition, body, .. } | NodeKind::Until { condition, body, .. }
                if in_script =>
            {
                let on_success = matches!(kind, NodeKind::While { .. });
                self.certain_while(on_success, condition, body, given, stdin)
            }
            NodeKind::Select { var: names, body, .. }
            | NodeKind::ForArith { init: names, body, .. }
                if in_script =>
            {
                self.forget_names_in(names);
                self.certain_loop(body, given, stdin, |_| Runs::Maybe)
            }
            NodeKind::Case { word, patterns, .. } if in_script => {
                self.certain_case(word, patterns, given, stdin)
            }
            NodeKind::ArithmeticCommand { raw_content, .. } if in_script => {
                self.forget_names_in(raw_content);
                self.set_status(Status::Undecided);
                nothing
            }
            NodeKind::ConditionalExpr { body, .. } if in_script => {
                let proof = self.condition(body, given);
                let status = self.status_of_expression(body);
                self.set_status(status);
                self.exit_on_error();
                proof
            }
            NodeKind::Subshell { body, .. } => self.subshell(body, given, stdin),
            NodeKind::BraceGroup { body, .. } | NodeKind::Time { pipeline: body, .. } => {
                self.walk(body, given, stdin)
            }
            NodeKind::Negation { pipeline } => {
                let inner = self.test(pipeline, given, stdin);
                if self.next_runs() != Runs::Never {
                    self.set_status(self.status().negated());
                }
                Outcome { ok: inner.failed, failed: inner.ok, output: inner.output, ..nothing }
            }
            NodeKind::If { condition, then_body, else_body, .. } => {
                self.branch(condition, then_body, else_body.as_deref(), given, stdin)
            }
            NodeKind::While { condition, body, .. } | NodeKind::Until { condition, body, .. } => {
                let lines = if stdin.is_known() && reads_a_line(condition) {
                    stdin.lines()
                } else {
                    Vec::new()
                };
                self.repeat(lines, given, &mut |shell, line| {
                    shell.walk(condition, given, line.as_ref().unwrap_or(stdin));
                    shell.walk(body, given, &Word::unknown())
                })
            }
            NodeKind::For { var, words, body, .. } | NodeKind::Select { var, words, body, .. } => {
                let values = match words {
                    Some(words) => self.fields(words),
                    None => self.analysis.scope.arguments.iter().skip(1).cloned().collect(),
                };
                if in_script {
                    return self.certain_for(var, values, body, given, stdin);
                }
                self.repeat(values, given, &mut |shell, value| {
                    shell.analysis.variables.set(var, vec![value.unwrap_or_else(Word::unknown)]);
                    shell.walk(body, given, stdin)
                })
            }
            NodeKind::ForArith { body, .. } => nothing.after(self.walk(body, given, stdin).output),
            NodeKind::Coproc { command, .. } => {
                self.analysis.effects.background = true;
                nothing.after(self.subshell(command, given, stdin).output)
            }
            NodeKind::Case { word, patterns, .. } => {
                self.scalar(word);
                let bodies = patterns.iter().filter_map(|pattern| pattern.body.as_ref());
                bodies.fold(nothing, |all, body| all.after(self.walk(body, given, stdin).output))
            }
            NodeKind::Function { name, body } => {
                self.define(name, body);
                nothing
            }
            NodeKind::ConditionalExpr { body, .. } => self.condition(body, given),
            _ => nothing,
        }
    }

    fn branch(
        &mut self,
        test: &'n Node,
        yes: &'n Node,
        no: Option<&'n Node>,
        given: Proof,
        stdin: &Word,
    ) -> Outcome {
        let test = self.test(test, given, stdin);
        let answer = Some(self.status()).filter(|_| self.analysis.in_script());
        let (yes, no) = self.either_branch(&test, yes, no, stdin);
        match (yes.exits, no.exits) {
            _ if answer == Some(Status::Success) => yes,
            _ if answer == Some(Status::Failure) => no,
            (true, _) => no.after(yes.output),
            (_, true) => yes.after(no.output),
            _ => Outcome::proving_nothing(given).after(no.output).after(yes.output),
        }
    }

    /// Walks a loop's body for each value, or once with none.
    fn repeat(
        &mut self,
        values: Vec<Word>,
        given: Proof,
        body: &mut dyn FnMut(&mut Self, Option<Word>) -> Outcome,
    ) -> Outcome {
        let mut values = values.into_iter();
        let mut output = body(self, values.next()).output;
        for value in values {
            if self.analysis.origin.step > MAX_UNROLLED_STEPS {
                break;
            }
            output.append(&body(self, Some(value)).output);
        }
        Outcome::proving_nothing(given).after(output)
    }

    /// Follows `[[ ... ]]`. Only its substitutions and a test of `$?` matter to us.
    fn condition(&mut self, body: &'n Node, given: Proof) -> Outcome {
        let (mut pending, mut words) = (vec![body], Vec::new());
        while let Some(node) = pending.pop() {
            match &node.kind {
                NodeKind::CondTerm { value, .. } if value.contains(['$', '`']) => {
                    words.push(self.scalar_source(value))
                }
                NodeKind::CondTerm { value, .. } => words.push(Word::new(value)),
                NodeKind::BinaryTest { op, left, right } => {
                    words.push(Word::new(op));
                    pending.extend([&**right, left]);
                }
                NodeKind::CondAnd { left, right } | NodeKind::CondOr { left, right } => {
                    pending.extend([&**right, left])
                }
                NodeKind::UnaryTest { operand: inner, .. }
                | NodeKind::CondNot { operand: inner }
                | NodeKind::CondParen { inner } => pending.push(inner),
                _ => {}
            }
        }
        match words.as_slice() {
            [operator, left, right] => status_test(left, operator, right, given),
            _ => None,
        }
        .unwrap_or(Outcome::proving_nothing(given))
    }
}

/// The outcome of `[ $? -eq 0 ]` and its like.
pub fn status_test(left: &Word, operator: &Word, right: &Word, given: Proof) -> Option<Outcome> {
    let proof = Some(super::expand::status_of(left)?);
    match (operator.text.as_str(), right.text.as_str()) {
        ("-eq" | "=" | "==", "0") => Some(Outcome { ok: proof, ..Outcome::proving_nothing(given) }),
        ("-ne" | "!=" | "-gt", "0") => {
            Some(Outcome { failed: proof, ..Outcome::proving_nothing(given) })
        }
        _ => None,
    }
}

fn reads_a_line(mut condition: &Node) -> bool {
    while let NodeKind::List { items } = &condition.kind {
        let Some(first) = items.first() else { return false };
        condition = &first.command;
    }
    matches!(&condition.kind, NodeKind::Command { words, .. } if words.first().map(super::expand::source) == Some("read"))
}
