//! One stage of a pipeline: its redirections, and whether it is a function, a cmdlet or a program.

use super::flow::Outcome;
use super::parameters::Given;
use super::syntax::{Argument, Command, Expression, Stage, Statement, Work};
use super::value::Value;
use super::{PowerShell, cmdlets, is_tool};
use crate::analyse::programs::canonical;
use crate::effects::{Origin, Proof, Word};
use crate::path;
use std::rc::Rc;

impl PowerShell<'_, '_> {
    /// `input` is what the stage before this one gave, if there is one.
    pub(super) fn stage(&mut self, stage: &Stage, given: Proof, input: Option<&Value>) -> Outcome {
        self.analysis.given = given;
        // These are resolved first, because the command may change folder.
        let files: Vec<_> =
            stage.redirects.iter().map(|to| self.redirect_file(&to.target)).collect();
        self.analysis.origin.part = stage.part.clone();
        let mut outcome = match &stage.work {
            Work::Command(command) => self.command(stage, command, input),
            // `(npm test)` has the success of what is in it, and `$(exit 1)` leaves the script.
            Work::Expression(Expression::Statements(statements)) => {
                self.parenthesised(statements, given)
            }
            Work::Expression(expression) => {
                self.start_step(stage);
                Outcome::proving_nothing(given, vec![self.evaluate(expression)])
            }
        };
        self.analysis.origin.part = stage.part.clone();
        for (redirect, file) in stage.redirects.iter().zip(files) {
            let text = if redirect.takes_output {
                Value::of(std::mem::take(&mut outcome.output)).printed()
            } else {
                Word::unknown()
            };
            if let Some(file) = file {
                self.analysis.write_output(&file, &text, redirect.appends);
            }
        }
        outcome
    }

    fn parenthesised(&mut self, statements: &[Statement], given: Proof) -> Outcome {
        let outcome = self.sequence(statements, given);
        Outcome { output: vec![Value::of(outcome.output)], ..outcome }
    }

    fn start_step(&mut self, stage: &Stage) {
        let step = self.analysis.origin.step + 1;
        self.analysis.origin = Origin { part: stage.part.clone(), step, ..Origin::default() };
    }

    /// The file that a redirection writes. `> $null` writes none.
    fn redirect_file(&mut self, target: &Expression) -> Option<Word> {
        let target = self.evaluate(target).words().pop()?;
        let file = self.file(&target, false)?;
        Some(
            self.analysis
                .absolute(&file.text)
                .map_or_else(Word::unknown, |path| file.with_text(path)),
        )
    }

    fn command(&mut self, stage: &Stage, command: &Command, input: Option<&Value>) -> Outcome {
        let given = self.analysis.given;
        let callee = self.evaluate(&command.name);
        let name = callee.word();
        let name = self.with_home(name.with_text(name.text.replace('\\', "/")));
        let block = match callee {
            Value::Block(block) => Some(block),
            _ => self.functions.get(&name.text.to_lowercase()).cloned(),
        };
        let cmdlet = cmdlets::find(&name.text, &command.arguments);
        let is_script = name.text.to_ascii_lowercase().ends_with(".ps1");
        if block.is_none() && cmdlet.is_none() && !is_script {
            return self.program(stage, name, &command.arguments, input);
        }
        let arguments = self.arguments(&command.arguments);
        self.start_step(stage);
        match (block, cmdlet) {
            (Some(block), _) => self.call(&block, arguments.unwrap_or_default(), command.dotted),
            (None, Some(cmdlet)) => {
                let output = match arguments {
                    Some(arguments) => cmdlet.follow(self, arguments, input),
                    None => self.unseen(),
                };
                let nothing = Outcome::proving_nothing(given, vec![output]);
                Outcome { ok: self.analysis.given, ..nothing }
            }
            (None, None) => self.script_file(&name, arguments.unwrap_or_default(), command.dotted),
        }
    }

    /// Runs a `.ps1` file. Its text is known only if this same call wrote it.
    pub(super) fn script_file(
        &mut self,
        file: &Word,
        arguments: Vec<Given>,
        dotted: bool,
    ) -> Outcome {
        let given = self.analysis.given;
        let mut words = vec![Word::new(path::name(&file.text))];
        for argument in &arguments {
            match argument {
                Given::Name(name, _) => words.push(Word::new(format!("-{name}"))),
                Given::Value(value) => words.extend(value.words()),
            }
        }
        self.analysis.record_run(words);
        self.exit_code = self.analysis.given;
        let mut output = vec![self.unseen()];
        let text = self.analysis.written_text(file);
        if !text.is_blank() {
            // An `exit` in the file ends only the file.
            let (ok, early_success) = (self.analysis.given, self.early_success);
            let block = Rc::new(self.parse(&text.text));
            output = self.call(&block, arguments, dotted).output;
            (self.analysis.given, self.early_success) = (ok, early_success);
        }
        Outcome { ok: self.analysis.given, ..Outcome::proving_nothing(given, output) }
    }

    /// The arguments of a cmdlet or function. They are unknown if something unknown is splatted, since that may hold
    /// any parameter, even `-WhatIf`.
    fn arguments(&mut self, arguments: &[Argument]) -> Option<Vec<Given>> {
        let (mut given, mut is_known) = (Vec::new(), true);
        for argument in arguments {
            match argument {
                Argument::Parameter(name, value) => {
                    self.analysis.spend(name.len());
                    let value = value.as_ref().map(|value| Value::of([self.evaluate(value)]));
                    given.push(Given::Name(name.clone(), value));
                }
                Argument::Value(Expression::Bare(dashes)) if dashes == "--" => {}
                Argument::Value(value) => given.push(Given::Value(self.evaluate(value))),
                Argument::List { items, .. } => {
                    given.push(Given::Value(Value::list(self.evaluate_all(items))));
                }
                Argument::Splat(name) => match self.variable(name) {
                    Value::Table(entries) => given.extend(entries.iter().map(|(name, words)| {
                        let value = Value::of(words.iter().cloned().map(Value::Text));
                        Given::Name(name.clone(), Some(value))
                    })),
                    Value::List(items) => given.extend(items.iter().cloned().map(Given::Value)),
                    _ => is_known = false,
                },
            }
        }
        is_known.then_some(given)
    }

    fn program(
        &mut self,
        stage: &Stage,
        name: Word,
        arguments: &[Argument],
        input: Option<&Value>,
    ) -> Outcome {
        let given = self.analysis.given;
        let is_powershell = is_tool(canonical(path::name(&name.text)));
        let (mut words, mut block) = (vec![name], None);
        for argument in arguments {
            match argument {
                Argument::Value(Expression::Block(code)) if is_powershell => block = Some(code),
                _ => words.extend(self.program_words(argument)),
            }
        }
        self.start_step(stage);
        let output = match block {
            Some(block) => PowerShell::process(self.analysis, |child| child.run_block(block)),
            None => self.run_program(&words, input),
        };
        self.exit_code = self.analysis.given;
        let nothing = Outcome::proving_nothing(given, vec![Value::lines(&output)]);
        Outcome { ok: self.analysis.given, ..nothing }
    }

    /// Hands a command line to the tables of programs. A program cannot change the script's folder or variables.
    pub(super) fn run_program(&mut self, words: &[Word], input: Option<&Value>) -> Word {
        self.analysis.child(None, |child| {
            child.scope.piped = input.is_some();
            child.run(words, &input.map_or_else(Word::unknown, Value::printed))
        })
    }

    /// What a program receives for one argument.
    fn program_words(&mut self, argument: &Argument) -> Vec<Word> {
        match argument {
            Argument::Parameter(name, None) => vec![Word::new(format!("-{name}"))],
            Argument::Parameter(name, Some(value)) => {
                vec![Word::new(format!("-{name}:{}", self.evaluate(value).joined(",").text))]
            }
            Argument::Value(value) => self.expanded(value),
            Argument::List { items, spaced: true } => {
                items.iter().flat_map(|item| self.expanded(item)).collect()
            }
            Argument::List { items, spaced: false } => {
                vec![Value::list(self.evaluate_all(items)).joined(",")]
            }
            Argument::Splat(name) => self.variable(name).words(),
        }
    }

    /// PowerShell expands `*` and `~` for a program, unless the argument is written in quotes.
    fn expanded(&mut self, expression: &Expression) -> Vec<Word> {
        let words = self.evaluate(expression).words();
        if matches!(expression, Expression::Text(_) | Expression::Joined { quoted: true, .. }) {
            return words;
        }
        let expand = |word: Word| {
            let skips_hidden = word.skips_hidden || (!word.wild && word.text.contains(['*', '?']));
            self.with_home(Word { wild: word.wild || skips_hidden, skips_hidden, ..word })
        };
        words.into_iter().map(expand).collect()
    }
}
