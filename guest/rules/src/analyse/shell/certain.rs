//! Branches and loops in an opened script, where only what is certain to run counts.
//!
//! A part that may or may not run is still walked, to learn which variables it may set and whether it may end the
//! script. Its effects are then thrown away. In the call's own command every branch is certain, so that all are judged.

use super::Shell;
use super::flow::Outcome;
use crate::analyse::scripts::{Leap, Runs, Status};
use crate::effects::{Proof, Word};
use crate::text::UNKNOWN;
use rable::{CasePattern, Node};

/// How many turns of one loop are followed.
const MAX_TURNS: usize = 32;

impl<'n> Shell<'_, '_, 'n> {
    /// Whether the next command runs, given the jumps before it.
    pub(super) fn next_runs(&self) -> Runs {
        let course = &self.analysis.scope.course;
        match (course.left, course.may_have_left) {
            _ if !self.analysis.in_script() => Runs::Certainly,
            (Some(_), _) => Runs::Never,
            (_, Some(_)) if !course.doubtful => Runs::Maybe,
            _ => Runs::Certainly,
        }
    }

    pub(super) fn walk_if(
        &mut self,
        runs: Runs,
        node: &'n Node,
        given: Proof,
        stdin: &Word,
    ) -> Outcome {
        match runs {
            Runs::Certainly => self.walk(node, given, stdin),
            _ if !self.analysis.in_script() => self.walk(node, given, stdin),
            Runs::Maybe => self.doubt(given, |shell| shell.walk(node, given, stdin).exits),
            Runs::Never => Outcome::proving_nothing(given),
        }
    }

    /// Walks a command whose status is tested.
    pub(super) fn test(&mut self, node: &'n Node, given: Proof, stdin: &Word) -> Outcome {
        let tested = std::mem::replace(&mut self.analysis.scope.course.tested, true);
        let outcome = self.walk(node, given, stdin);
        self.analysis.scope.course.tested = tested;
        outcome
    }

    /// Walks the right side of `&&` if `on_success` is set, and otherwise of `||`.
    pub(super) fn right_side(
        &mut self,
        on_success: bool,
        node: &'n Node,
        given: Proof,
        stdin: &Word,
    ) -> Outcome {
        let left = self.status();
        let runs = match (on_success, left) {
            _ if self.next_runs() == Runs::Never => Runs::Never,
            (true, Status::Expected) => Runs::Certainly,
            (true, _) => left.then(),
            (false, _) => left.negated().then(),
        };
        if runs != Runs::Never {
            self.set_status(Status::of(Some(on_success)));
        }
        let outcome = self.walk_if(runs, node, given, stdin);
        if runs == Runs::Maybe {
            let right = if outcome.exits { Status::Expected } else { self.status() };
            let is_fine = !on_success && (left == Status::Expected || right == Status::Success);
            self.set_status(if is_fine { Status::Expected } else { Status::Undecided });
        }
        outcome
    }

    /// Walks both branches of an `if`, whose test has just been walked.
    pub(super) fn either_branch(
        &mut self,
        test: &Outcome,
        yes: &'n Node,
        no: Option<&'n Node>,
        stdin: &Word,
    ) -> (Outcome, Outcome) {
        let (answer, has_left) = (self.status(), self.next_runs() == Runs::Never);
        let mut branch = |node: Option<&'n Node>, runs, status, given| {
            let Some(node) = node.filter(|_| !has_left) else {
                return (Outcome::proving_nothing(given), Status::Success);
            };
            if runs != Runs::Never {
                self.set_status(status);
            }
            let outcome = self.walk_if(runs, node, given, stdin);
            let status =
                if outcome.exits && runs == Runs::Maybe { None } else { Some(self.status()) };
            (outcome, status.unwrap_or_default())
        };
        let (yes, after_yes) = branch(Some(yes), answer.then(), Status::Success, test.ok);
        let (no, after_no) = branch(no, answer.negated().then(), Status::Failure, test.failed);
        self.set_status(match answer {
            _ if has_left => answer,
            Status::Success => after_yes,
            Status::Failure => after_no,
            Status::Expected | Status::Undecided => after_yes.either(after_no),
        });
        (yes, no)
    }

    pub(super) fn certain_case(
        &mut self,
        word: &'n Node,
        arms: &'n [CasePattern],
        given: Proof,
        stdin: &Word,
    ) -> Outcome {
        let subject = self.scalar(word);
        let (mut outcome, mut doubted) = (Outcome::proving_nothing(given), None);
        for arm in arms {
            let answers: Vec<_> =
                arm.patterns.iter().map(|pattern| self.fits(&subject, pattern)).collect();
            let fits = answers.contains(&Some(true));
            if !fits && !answers.contains(&None) {
                continue;
            }
            let runs = if fits && doubted.is_none() { Runs::Certainly } else { Runs::Maybe };
            self.set_status(Status::Expected);
            if let Some(body) = &arm.body {
                outcome = self.walk_if(runs, body, given, stdin);
            }
            if runs == Runs::Certainly {
                return outcome;
            }
            let status = if outcome.exits { Status::Expected } else { self.status() };
            doubted = Some(status.either(doubted.unwrap_or_default()));
        }
        self.set_status(doubted.unwrap_or(Status::Success));
        Outcome { exits: false, ..outcome }
    }

    /// Walks a `for` loop. A value that is unknown or a glob may stand for no value at all.
    pub(super) fn certain_for(
        &mut self,
        name: &str,
        values: Vec<Word>,
        body: &'n Node,
        given: Proof,
        stdin: &Word,
    ) -> Outcome {
        let mut values = values.into_iter().enumerate();
        self.certain_loop(body, given, stdin, |shell| {
            let Some((turn, value)) = values.next() else { return Runs::Never };
            let is_certain = value.is_known() && !value.wild && turn + 1 < MAX_TURNS;
            shell
                .analysis
                .variables
                .set(name, vec![if is_certain { value } else { Word::unknown() }]);
            if is_certain { Runs::Certainly } else { Runs::Maybe }
        })
    }

    /// Walks a `while` loop if `on_success` is set, and otherwise an `until` loop.
    pub(super) fn certain_while(
        &mut self,
        on_success: bool,
        condition: &'n Node,
        body: &'n Node,
        given: Proof,
        stdin: &Word,
    ) -> Outcome {
        self.certain_loop(body, given, stdin, |shell| {
            shell.test(condition, given, &Word::unknown());
            if on_success { shell.status() } else { shell.status().negated() }.then()
        })
    }

    /// Walks `body` for as long as `turn` says that it certainly runs, and then once in doubt.
    pub(super) fn certain_loop(
        &mut self,
        body: &'n Node,
        given: Proof,
        stdin: &Word,
        mut turn: impl FnMut(&mut Self) -> Runs,
    ) -> Outcome {
        let outer = self.analysis.scope.course.may_have_left.take();
        let mut output = Word::default();
        for turns in 1..=MAX_TURNS {
            let runs = match (turn(self), self.next_runs()) {
                (Runs::Never, _) | (_, Runs::Never) => break,
                (Runs::Certainly, Runs::Certainly) if !self.analysis.scope.course.doubtful => {
                    Runs::Certainly
                }
                _ => Runs::Maybe,
            };
            output.append(&self.walk_if(runs, body, given, stdin).output);
            let course = &mut self.analysis.scope.course;
            course.land(Leap::Continue);
            if runs == Runs::Maybe || course.left.is_some() {
                break;
            }
            if turns == MAX_TURNS {
                // The loop may never end.
                course.may_have_left = Some(Leap::Exit);
            }
        }
        let course = &mut self.analysis.scope.course;
        course.land(Leap::Break);
        course.may_have_left = course.may_have_left.max(outer);
        if course.left.is_none() {
            course.status = Status::Expected;
        }
        Outcome { output, ..Outcome::proving_nothing(given) }
    }

    /// Walks a part that may not run. `body` says whether it ends the shell or the function.
    pub(super) fn doubt(&mut self, given: Proof, body: impl FnOnce(&mut Self) -> bool) -> Outcome {
        let (effects, (scope, variables)) = (self.analysis.effects.mark(), self.analysis.save());
        let early_success = self.early_success;
        self.analysis.scope.course.doubtful = true;
        let exits = body(self);

        self.analysis.effects.truncate(effects);
        self.analysis.variables.forget_since(variables);
        (self.analysis.given, self.status) = (given, None);
        self.early_success = early_success.or(self.early_success.map(|_| given));
        let now = &mut self.analysis.scope;
        if now.cwd != scope.cwd {
            now.cwd = UNKNOWN.to_string().into();
        }
        if !std::rc::Rc::ptr_eq(&now.arguments, &scope.arguments) {
            let name = scope.arguments.first().cloned().unwrap_or_else(Word::unknown);
            now.arguments = [name, Word::unknown()].into();
        }
        let course = &mut now.course;
        course.doubtful = scope.course.doubtful;
        // A guard that ends with an error is not expected to fire, so it leaves the rest certain.
        match (course.left.take(), course.status) {
            (Some(Leap::Exit), Status::Failure) => {}
            (Some(Leap::Return), Status::Failure) => course.may_have_failed = true,
            (leap, _) => course.may_have_left = course.may_have_left.max(leap),
        }
        Outcome { exits, output: Word::unknown(), ..Outcome::proving_nothing(given) }
    }

    pub(super) fn status(&self) -> Status {
        self.analysis.scope.course.status
    }

    pub(super) fn set_status(&mut self, status: Status) {
        self.analysis.scope.course.status = status;
    }
}
