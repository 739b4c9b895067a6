//! Lists, pipelines and compound commands, and what their exit status proves.

use super::Shell;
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
        if !self.analysis.enter() {
            return Outcome::proving_nothing(given);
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
        self.analysis.restore(saved);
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
        let mut left = self.walk(head, given, stdin);
        for items in levels.into_iter().rev() {
            for (at, item) in items.iter().enumerate() {
                if item.operator == Some(ListOperator::Background) {
                    self.analysis.effects.background = true;
                    left = Outcome::proving_nothing(given).after(left.output);
                }
                if let Some(right) = items.get(at + 1) {
                    left = self.link(left, item.operator, &right.command, given, stdin);
                }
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
                let right = self.walk(node, left.ok, stdin).after(left.output);
                let past = if right.exits { left.failed } else { given };
                Outcome { ok: right.ok, past, output: right.output, ..neither }
            }
            Some(ListOperator::Or) => {
                let right = self.walk(node, left.failed, stdin).after(left.output);
                let ok = if right.exits { left.ok } else { given };
                Outcome { ok, past: ok, output: right.output, ..neither }
            }
            _ => self.then(left, node, stdin),
        }
    }

    fn pipeline(&mut self, commands: &'n [Node], given: Proof, stdin: &Word) -> Outcome {
        let (mut ok, mut output, piped) = (given, None, self.analysis.scope.piped);
        for command in
            commands.iter().filter(|command| !matches!(command.kind, NodeKind::Redirect { .. }))
        {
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
        match kind {
            NodeKind::Subshell { body, .. } => self.subshell(body, given, stdin),
            NodeKind::BraceGroup { body, .. } | NodeKind::Time { pipeline: body, .. } => {
                self.walk(body, given, stdin)
            }
            NodeKind::Negation { pipeline } => {
                let inner = self.walk(pipeline, given, stdin);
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
        let test = self.walk(test, given, stdin);
        let yes = self.walk(yes, test.ok, stdin);
        let no = no
            .map_or(Outcome::proving_nothing(test.failed), |no| self.walk(no, test.failed, stdin));
        match (yes.exits, no.exits) {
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
