//! What cmdlets do. To teach one, add a row to the table of its family.
//!
//! A cmdlet in no table is treated as an unknown program: it runs, and nothing more is known.

mod contents;
mod items;
mod paths;
mod pipeline;
mod running;

use super::PowerShell;
use super::parameters::{Bound, Given, Signature};
use super::syntax::Argument;
use super::value::Value;
use crate::effects::Word;

const TABLES: &[&[Cmdlet]] =
    &[items::CMDLETS, contents::CMDLETS, paths::CMDLETS, pipeline::CMDLETS, running::CMDLETS];

/// These are aliases on Windows, and ordinary programs on macOS and Linux.
const ALSO_PROGRAMS: &[&str] = &["rm", "rmdir", "cp", "mv", "ls", "cat", "tee", "mkdir", "sort"];

const LITERAL_PATH: &str = "LiteralPath|PSPath|LP";

type Names = &'static [&'static str];

pub struct Cmdlet {
    /// The full name and then the aliases. Cmdlets that do the same may share a row.
    names: Names,
    signature: Signature,
    /// Records the effects, and returns the output.
    act: fn(&mut PowerShell, &Use) -> Value,
}

const fn cmdlet(names: Names, act: fn(&mut PowerShell, &Use) -> Value) -> Cmdlet {
    Cmdlet { names, signature: Signature { positional: &[], named: &[], switches: &[] }, act }
}

impl Cmdlet {
    const fn positional(mut self, positional: Names) -> Self {
        self.signature.positional = positional;
        self
    }

    const fn named(mut self, named: Names) -> Self {
        self.signature.named = named;
        self
    }

    const fn switches(mut self, switches: Names) -> Self {
        self.signature.switches = switches;
        self
    }
}

/// One use of a cmdlet.
struct Use<'u> {
    /// The cmdlet's full name.
    name: &'static str,
    arguments: Bound,
    /// What is piped in, or given as `-InputObject`.
    input: Option<&'u Value>,
}

impl Use<'_> {
    fn input(&self) -> Value {
        self.arguments.get("InputObject").or(self.input).cloned().unwrap_or_else(Value::null)
    }
}

/// A cmdlet, under its full name.
#[derive(Clone, Copy)]
pub struct Found(&'static Cmdlet, &'static str);

/// The cmdlet that a command means. `rm -rf a` means the program, and `rm -Recurse a` can only mean the cmdlet.
pub fn find(name: &str, arguments: &[Argument]) -> Option<Found> {
    let name = match name.split_once('/') {
        Some((module, name)) if module.starts_with("Microsoft.PowerShell.") => name,
        _ => name,
    };
    let (cmdlet, known) = TABLES.iter().flat_map(|table| table.iter()).find_map(|cmdlet| {
        Some((cmdlet, *cmdlet.names.iter().find(|known| known.eq_ignore_ascii_case(name))?))
    })?;
    let needs_cmdlet = |argument: &Argument| match argument {
        Argument::Parameter(name, _) => name.len() > 3 && cmdlet.signature.has(name),
        Argument::List { spaced, .. } => *spaced,
        Argument::Value(_) | Argument::Splat(_) => false,
    };
    let full_name = if known.contains('-') { known } else { cmdlet.names.first()? };
    (!ALSO_PROGRAMS.contains(&known) || arguments.iter().any(needs_cmdlet))
        .then_some(Found(cmdlet, full_name))
}

impl Found {
    pub fn follow(
        self,
        shell: &mut PowerShell,
        arguments: Vec<Given>,
        input: Option<&Value>,
    ) -> Value {
        let Self(cmdlet, name) = self;
        let arguments = cmdlet.signature.bind(arguments);
        if arguments.is_rehearsal() || !shell.analysis.spend(input.map_or(0, Value::size)) {
            return Value::null();
        }
        shell.analysis.record_run([vec![Word::new(name)], arguments.spelled_out()].concat());
        let is_block = |value: &Value| value.items().iter().any(|v| matches!(v, Value::Block(_)));
        // A block may do anything. Only the cmdlets that take it as their code follow it.
        shell.analysis.effects.opaque |=
            !running::FOLLOW_BLOCKS.contains(&name) && arguments.values().any(is_block);
        let output = (cmdlet.act)(shell, &Use { name, arguments, input });
        if shell.analysis.spend(output.size()) { output } else { Value::unknown() }
    }
}
