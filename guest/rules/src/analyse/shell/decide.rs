//! Decides the tests in an opened script whose operands are known, such as `[ "$1" = release ]`.

use super::Shell;
use crate::analyse::scripts::Status;
use crate::effects::Word;
use crate::path::{self, glob};
use rable::{Node, NodeKind};

/// Programs that are run for their answer, and not for their work.
const QUESTIONS: &[&str] = &[
    "grep", "egrep", "fgrep", "rg", "cmp", "diff", "which", "type", "hash", "command", "pgrep",
    "stat", "expr", "let", "read", "getopts", "id", "ping", "nc", "curl", "wget", "jq", "awk",
    "tty", "printenv", "eval", "sh", "bash", "shopt", "declare",
];
/// The options and operands that turn a program into such a question, as in `git diff --quiet`.
const ASKS: &[&str] = &[
    "--exit-code", "--version", "diff", "diff-index", "diff-files", "rev-parse", "describe",
    "show-ref", "merge-base", "ls-files", "ls-remote", "symbolic-ref", "grep", "view", "show",
    "inspect", "info", "status",
];
const MAX_DEPTH: usize = 32;

impl<'n> Shell<'_, '_, 'n> {
    /// The status of a command that is not a function, as far as its words tell.
    pub(super) fn status_of_command(&self, name: &Word, rest: &[Word]) -> Status {
        let program = path::name(&name.text);
        let has = |words: &[&str]| rest.iter().any(|word| words.contains(&word.text.as_str()));
        let asks = QUESTIONS.contains(&program)
            || has(ASKS)
            || (matches!(program, "python" | "python3" | "node") && has(&["-c", "-e"]))
            || ["is-", "is_", "has-", "has_"].iter().any(|start| program.starts_with(start));
        match &*name.text {
            "true" | ":" => Status::Success,
            "false" => Status::Failure,
            "test" => self.decided(test(rest)),
            "[" => self.decided(rest.split_last().and_then(|(_, words)| test(words))),
            "getopts" if rest.len() == 2 && self.has_no_options() => Status::Failure,
            _ if asks || !name.is_known() => Status::Undecided,
            _ => Status::Expected,
        }
    }

    /// The status of `[[ ... ]]`.
    pub(super) fn status_of_expression(&mut self, body: &'n Node) -> Status {
        let answer = self.expression(body, 0);
        self.decided(answer)
    }

    /// Whether `subject` matches one pattern of a `case`.
    pub(super) fn fits(&mut self, subject: &Word, pattern: &'n Node) -> Option<bool> {
        let pattern = self.scalar(pattern);
        matches(subject, &pattern).filter(|_| !self.analysis.scope.course.doubtful)
    }

    /// A part in doubt may be the body of a loop, whose variables differ from turn to turn. So nothing is decided there.
    fn decided(&self, answer: Option<bool>) -> Status {
        Status::of(answer.filter(|_| !self.analysis.scope.course.doubtful))
    }

    fn has_no_options(&self) -> bool {
        let scope = &self.analysis.scope;
        let is_operand = |word: &Word| word.is_known() && !word.text.starts_with('-');
        !scope.arguments.is_empty() && scope.arguments.get(1).is_none_or(is_operand)
    }

    fn expression(&mut self, node: &'n Node, depth: usize) -> Option<bool> {
        let depth = Some(depth + 1).filter(|depth| *depth < MAX_DEPTH)?;
        match &node.kind {
            NodeKind::CondParen { inner } => self.expression(inner, depth),
            NodeKind::CondNot { operand } => self.expression(operand, depth).map(|answer| !answer),
            NodeKind::CondAnd { left, right } | NodeKind::CondOr { left, right } => {
                let decisive = matches!(node.kind, NodeKind::CondOr { .. });
                let answers = [left, right].map(|side| self.expression(side, depth));
                let is_decided = answers.contains(&Some(decisive));
                (is_decided || !answers.contains(&None)).then_some(is_decided == decisive)
            }
            NodeKind::UnaryTest { op, operand } => test(&[Word::new(op), self.term(operand)?]),
            NodeKind::BinaryTest { op, left, right } => {
                let (left, right) = (self.term(left)?, self.term(right)?);
                match op.as_str() {
                    "=" | "==" => matches(&left, &right),
                    "!=" => matches(&left, &right).map(|answer| !answer),
                    _ => test(&[left, Word::new(op), right]),
                }
            }
            _ => test(&[self.term(node)?]),
        }
    }

    fn term(&mut self, node: &'n Node) -> Option<Word> {
        let NodeKind::CondTerm { value, .. } = &node.kind else { return None };
        // A regular expression may hold anything, and is not a word that the parser could read again.
        let is_word = value.contains("$(") || !value.contains(['(', '|']);
        is_word.then(|| self.scalar_source(value))
    }
}

/// The answer of `test` to these words. Files are never looked at.
fn test(words: &[Word]) -> Option<bool> {
    let texts: Option<Vec<&str>> =
        words.iter().map(|word| (word.is_known() && !word.wild).then_some(&*word.text)).collect();
    let answer = |texts: &[&str]| match *texts {
        [] => Some(false),
        [text] | ["-n", text] => Some(!text.is_empty()),
        ["-z", text] => Some(text.is_empty()),
        [left, "=" | "==", right] => Some(left == right),
        [left, "!=", right] => Some(left != right),
        [left, operator, right] => {
            let order = left.parse::<i64>().ok()?.cmp(&right.parse().ok()?);
            match operator {
                "-eq" => Some(order.is_eq()),
                "-ne" => Some(order.is_ne()),
                "-lt" => Some(order.is_lt()),
                "-le" => Some(order.is_le()),
                "-gt" => Some(order.is_gt()),
                "-ge" => Some(order.is_ge()),
                _ => None,
            }
        }
        _ => None,
    };
    match texts?.as_slice() {
        ["!", rest @ ..] if !rest.is_empty() => answer(rest).map(|answer| !answer),
        texts => answer(texts),
    }
}

fn matches(subject: &Word, pattern: &Word) -> Option<bool> {
    let is_plain = pattern.literals.is_empty() && !pattern.text.contains(['(', '{', '\\', ':']);
    // Here a wildcard also matches a slash.
    let flat = |word: &Word| word.text.replace('/', "\u{2}");
    match pattern.wild {
        _ if !subject.is_known() || subject.wild || !pattern.is_known() => None,
        false if pattern.text.contains('(') => None,
        false => Some(subject.text == pattern.text),
        true if pattern.text == "*" => Some(true),
        true => is_plain.then(|| glob::name_matches(&flat(pattern), &flat(subject))),
    }
}
