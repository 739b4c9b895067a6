//! Simple commands in an opened script: its functions, its jumps, and the status that each command leaves.

use super::Shell;
use super::expand::{source, status_of};
use super::flow::Outcome;
use crate::analyse::scripts::{Leap, Status};
use crate::breach::Via;
use crate::effects::{Proof, Word};
use rable::Node;
use std::cell::Cell;
use std::rc::Rc;

const MAX_FUNCTIONS: usize = 256;

/// A function of an opened script. It owns its body, because it may outlive the sourced file that defined it.
pub struct Function {
    /// `None` if the function has one of several definitions, and we do not know which.
    body: Option<Node>,
    file: Via,
    lines: Option<Rc<super::Lines>>,
    /// A recursive call is not followed.
    is_running: Cell<bool>,
}

impl<'n> Shell<'_, '_, 'n> {
    pub(super) fn define_in_script(&mut self, name: &str, body: &Node) {
        let analysis = &mut *self.analysis;
        let size = body.span.end.saturating_sub(body.span.start)
            + analysis.scope.functions.len() * Word::OVERHEAD;
        let Some(file) = analysis.origin.via.last().cloned() else { return };
        if analysis.scope.functions.len() < MAX_FUNCTIONS && analysis.spend(size) {
            let body = (!analysis.scope.course.doubtful).then(|| body.clone());
            let function =
                Function { body, file, lines: self.lines.clone(), is_running: Cell::new(false) };
            Rc::make_mut(&mut analysis.scope.functions).insert(name.to_owned(), Rc::new(function));
        }
    }

    /// Remembers what the names in `local a b=1` stood for, so that they can be put back when the function ends.
    pub(super) fn declare_locals(&mut self, words: &[Node]) {
        for word in words.iter().map(source).filter(|word| !word.starts_with('-')) {
            let name = word.split_once('=').map_or(word, |(name, _)| name);
            let outer = self.lookup(name).unwrap_or_else(|| vec![Word::unknown()]);
            self.locals.push((name.to_owned(), outer));
            if name == word {
                self.analysis.variables.set(name, Vec::new());
            }
        }
    }

    /// Makes every variable that `text` names unknown, after arithmetic that may have changed it.
    pub(super) fn forget_names_in(&mut self, text: &str) {
        let names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for name in names.filter(|name| !name.is_empty()) {
            self.analysis.variables.set(name, vec![Word::unknown()]);
        }
    }

    /// `before` is the status of the command before this one.
    pub(super) fn invoke_in_script(
        &mut self,
        fields: &[Word],
        before: Status,
        given: Proof,
        stdin: &Word,
    ) -> Outcome {
        let has_left = self.analysis.scope.course.left.is_some();
        let Some((name, rest)) = fields.split_first().filter(|_| !has_left) else {
            return Outcome::proving_nothing(given);
        };
        let outcome = match self.analysis.scope.functions.get(&name.text).cloned() {
            Some(function) => self.call_in_script(&function, fields, given, stdin),
            None => {
                let status = self.status_of_command(name, rest);
                let (scripts, arguments) =
                    (&mut self.analysis.scripts, &self.analysis.scope.arguments);
                let (arguments, opened) = (arguments.clone(), scripts.openings);
                scripts.status = Status::Expected;
                let outcome = self.invoke(fields, given, stdin);
                let scripts = &self.analysis.scripts;
                if self.analysis.scope.course.left.is_none() {
                    self.set_status(if scripts.openings > opened {
                        scripts.status
                    } else {
                        status
                    });
                }
                self.steer(&name.text, rest, before, &arguments);
                outcome
            }
        };
        self.exit_on_error();
        outcome
    }

    /// Follows `set -e` after a command that may be certain to have failed.
    pub(super) fn exit_on_error(&mut self) {
        let scope = &mut self.analysis.scope;
        let has_failed = scope.course.status == Status::Failure && scope.course.left.is_none();
        if has_failed && scope.exits_on_error && !scope.course.tested {
            scope.course.fail();
        }
    }

    /// Follows the builtins that decide what runs next. `arguments` are the script's arguments before the builtin ran.
    fn steer(&mut self, name: &str, rest: &[Word], before: Status, arguments: &[Word]) {
        let scope = &mut self.analysis.scope;
        let course = &mut scope.course;
        let (program, arguments) = arguments.split_at(arguments.len().min(1));
        match name {
            "exit" | "return" => {
                course.left = Some(if name == "exit" { Leap::Exit } else { Leap::Return });
                course.status = match rest.first() {
                    // `[ -z "$DRY_RUN" ] || return` is a switch, though it passes on a failure.
                    None if name == "return" && course.doubtful => Status::Undecided,
                    Some(code) if status_of(code).is_none() => {
                        Status::of(code.text.parse::<i32>().ok().map(|code| code == 0))
                    }
                    _ => before,
                };
            }
            "exec" if !rest.is_empty() => course.left = Some(Leap::Exit),
            "break" | "continue" => {
                course.left = Some(if name == "break" { Leap::Break } else { Leap::Continue });
                if rest.first().is_some_and(|loops| loops.text != "1") {
                    course.may_have_left = course.may_have_left.max(Some(Leap::Return));
                }
            }
            "shift" => {
                let count = rest.first().map_or(Some(1), |count| count.text.parse().ok());
                let is_countable = arguments.iter().all(|word| word.is_known() && !word.wild);
                scope.arguments = match count.filter(|_| is_countable) {
                    Some(count) => [program, arguments.get(count..).unwrap_or(arguments)].concat(),
                    None => [program, &[Word::unknown()]].concat(),
                }
                .into();
            }
            "set" if rest.first().is_some_and(|first| first.text == "--") => {
                scope.arguments = [program, rest.get(1..).unwrap_or_default()].concat().into();
            }
            "let" | "typeset" | "getopts" => {
                rest.iter().for_each(|word| self.forget_names_in(&word.text))
            }
            // `eval set -- "$(getopt ...)"` is the usual reason for this.
            "eval"
                if !rest.iter().all(Word::is_known)
                    && rest.iter().any(|word| word.text.starts_with("set")) =>
            {
                scope.arguments = [program, &[Word::unknown()]].concat().into();
            }
            _ => {}
        }
    }

    fn call_in_script(
        &mut self,
        function: &Function,
        fields: &[Word],
        given: Proof,
        stdin: &Word,
    ) -> Outcome {
        let Some(body) = function.body.as_ref().filter(|_| !function.is_running.replace(true))
        else {
            self.set_status(Status::Undecided);
            return self.finished(given, given, Word::unknown());
        };
        let analysis = &mut *self.analysis;
        let (via, course) = (analysis.origin.via.clone(), analysis.scope.course);
        if via.last().is_some_and(|caller| caller.file != function.file.file) {
            // A library may call back into the script that sourced it.
            let earlier = via.iter().position(|via| via.file == function.file.file);
            let chain = Rc::make_mut(&mut analysis.origin.via);
            chain.truncate(earlier.unwrap_or(via.len()));
            chain.push(function.file.clone());
        }
        let program = analysis.scope.arguments.first().cloned().unwrap_or_else(Word::unknown);
        let own = [&[program], fields.get(1..).unwrap_or_default()].concat();
        let arguments = std::mem::replace(&mut analysis.scope.arguments, own.into());
        (analysis.scope.course.may_have_left, analysis.scope.course.may_have_failed) =
            (None, false);

        let mut shell = Shell { lines: function.lines.clone(), ..Shell::new(analysis) };
        let outcome = shell.walk(body, given, stdin);
        let Shell { locals, early_success, returned, .. } = shell;

        function.is_running.set(false);
        for (name, outer) in locals.into_iter().rev() {
            analysis.variables.set(&name, outer);
        }
        (analysis.origin.via, analysis.scope.arguments) = (via, arguments);
        let now = &mut analysis.scope.course;
        if now.left != Some(Leap::Exit) && (now.may_have_failed || now.may_have_left.is_some()) {
            now.status = Status::Undecided;
        }
        now.land(Leap::Return);
        now.may_have_left = now.may_have_left.max(course.may_have_left);
        now.may_have_failed = course.may_have_failed;
        let ok = early_success.unwrap_or(outcome.ok);
        Outcome { exits: outcome.exits && !returned, ..self.finished(given, ok, outcome.output) }
    }
}
