//! Recognises a PowerShell call that is one literal command and nothing else.

use super::parse;
use super::syntax::{Argument, Command, Expression, Stage, Statement, Work};
use crate::analyse::shell::{self, Lone};

/// `Some` only for exactly one command of literal words, with at most a literal string piped into it.
///
/// The instructions for the model show a bash heredoc, and bash's `'\''` for an apostrophe. PowerShell knows neither,
/// but a model may copy them, so such a call is read as bash would read it.
pub fn lone_command(text: &str) -> Option<Lone> {
    let script = parse::script(text).ok()?;
    let as_bash = (script.flawed || text.contains(r"'\''")).then(|| shell::lone_command(text));
    if let Some(lone) = as_bash.filter(|lone| script.flawed || lone.is_some()) {
        return lone;
    }
    let [Statement::Chain { first, rest, background: false }] = script.block.statements.as_slice()
    else {
        return None;
    };
    if !rest.is_empty() || first.iter().any(|stage| !stage.redirects.is_empty()) {
        return None;
    }
    let (stdin, command) = match first.as_slice() {
        [Stage { work: Work::Command(command), .. }] => (None, command),
        [
            Stage { work: Work::Expression(text), .. },
            Stage { work: Work::Command(command), .. },
        ] => (Some(literal(text)? + "\n"), command),
        _ => return None,
    };
    Some(Lone { words: words(command)?, stdin })
}

fn words(command: &Command) -> Option<Vec<String>> {
    let arguments = command.arguments.iter().map(|argument| match argument {
        Argument::Parameter(name, None) => Some(format!("-{name}")),
        Argument::Value(value) => literal(value),
        Argument::List { items, spaced: false } => {
            Some(items.iter().map(literal).collect::<Option<Vec<_>>>()?.join(","))
        }
        Argument::Parameter(_, Some(_)) | Argument::List { .. } | Argument::Splat(_) => None,
    });
    std::iter::once(literal(&command.name)).chain(arguments).collect()
}

fn literal(expression: &Expression) -> Option<String> {
    match expression {
        Expression::Text(text) => Some(text.clone()),
        Expression::Bare(text) if !text.contains(['*', '?']) && !text.starts_with('~') => {
            Some(text.clone())
        }
        _ => None,
    }
}
