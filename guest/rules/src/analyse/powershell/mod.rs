//! Follows a PowerShell script without running it, and records the same effects as for a POSIX shell.
//!
//! For example, `Remove-Item data -Recurse; git push` removes a folder and runs a program. Cmdlets are in the tables
//! of [`cmdlets`], and every other command goes to the tables of programs. Every branch is taken, and a loop is walked
//! once for each value that is known.
//!
//! The behaviour followed is that of PowerShell 7 on macOS and Linux.

mod cmdlets;
mod command;
mod evaluate;
mod flow;
mod launch;
mod lone;
mod members;
mod parameters;
mod parse;
mod syntax;
mod value;
mod variables;

pub use launch::launch;
pub use lone::lone_command;

use crate::analyse::Analysis;
use crate::effects::{Proof, Word};
use std::collections::BTreeMap;
use std::rc::Rc;
use syntax::Block;
use value::Value;

/// Whether a shell tool with this name takes PowerShell.
pub fn is_tool(name: &str) -> bool {
    name.eq_ignore_ascii_case("powershell") || name.eq_ignore_ascii_case("pwsh")
}

/// Follows a script in a new PowerShell process, and returns what it prints.
pub fn follow(analysis: &mut Analysis, script: &str) -> Word {
    PowerShell::process(analysis, |shell| shell.script(script))
}

/// The state of one PowerShell process.
struct PowerShell<'s, 'a> {
    analysis: &'s mut Analysis<'a>,
    /// The variables of the script, and then those of each function or block that is running.
    scopes: Vec<BTreeMap<String, Value>>,
    functions: BTreeMap<String, Rc<Block>>,
    /// The functions and blocks that are running, which are not entered again.
    calls: Vec<Rc<Block>>,
    /// The folder where the process started. .NET methods work there, whatever `Set-Location` did.
    start: Rc<str>,
    /// The folders that `Push-Location` left.
    locations: Vec<Rc<str>>,
    /// What is proved if `$?` is true, and if `$LASTEXITCODE` is zero.
    status: Proof,
    exit_code: Proof,
    /// What was proved at the first `exit 0`, after which success says no more.
    early_success: Option<Proof>,
}

impl<'a> PowerShell<'_, 'a> {
    fn process(
        analysis: &mut Analysis<'a>,
        run: impl FnOnce(&mut PowerShell) -> flow::Outcome,
    ) -> Word {
        analysis.child(None, |analysis| {
            let mut shell = PowerShell {
                start: analysis.scope.cwd.clone(),
                analysis,
                scopes: vec![BTreeMap::new()],
                functions: BTreeMap::new(),
                calls: Vec::new(),
                locations: Vec::new(),
                status: None,
                exit_code: None,
                early_success: None,
            };
            let outcome = run(&mut shell);
            shell.analysis.given = shell.early_success.unwrap_or(outcome.ok);
            Value::of(outcome.output).printed()
        })
    }

    /// Parses a script. If it is too large, the call is refused and the script is empty.
    fn parse(&mut self, text: &str) -> Block {
        match self.analysis.spend(text.len()).then(|| parse::script(text)) {
            Some(Ok(script)) => {
                self.analysis.effects.opaque |= script.flawed;
                return script.block;
            }
            Some(Err(refusal)) => self.analysis.refuse(refusal),
            None => {}
        }
        Block::default()
    }

    /// Follows a script in the current scope.
    fn script(&mut self, text: &str) -> flow::Outcome {
        let block = self.parse(text);
        self.sequence(&block.statements, self.analysis.given)
    }

    /// Notes that something happens which cannot be seen, and stands for its result.
    fn unseen(&mut self) -> Value {
        self.analysis.effects.opaque = true;
        Value::unknown()
    }
}
