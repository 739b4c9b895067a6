//! Matches a command's arguments to its parameters, as PowerShell does.
//!
//! For example, `ri -r -fo data` gives `Remove-Item` the parameters `Recurse`, `Force` and `Path`. A name may be in
//! any case, and may be cut short while it stays unambiguous.

use super::PowerShell;
use super::syntax::Block;
use super::value::Value;
use crate::effects::Word;

/// An argument that has been evaluated.
pub enum Given {
    /// `-Name`, or `-Name:value`.
    Name(String, Option<Value>),
    Value(Value),
}

/// The parameters of a cmdlet that matter, and those that an abbreviation could be confused with.
///
/// An entry is a name and then its aliases, as in `LiteralPath|PSPath|LP`. A parameter that is not listed is taken to
/// have a value, so every switch must be listed.
pub struct Signature {
    /// Parameters whose name may be left out, in order.
    pub positional: &'static [&'static str],
    pub named: &'static [&'static str],
    pub switches: &'static [&'static str],
}

const COMMON: Signature = Signature {
    positional: &[],
    named: &["WarningAction|wa"],
    switches: &["WhatIf|wi", "Confirm|cf", "Verbose|vb", "Debug|db"],
};

#[derive(Clone, Copy)]
struct Parameter {
    /// The full name, without its aliases.
    name: &'static str,
    is_switch: bool,
}

impl Signature {
    fn matching(&self, matches: impl Fn(&str) -> bool) -> Option<Parameter> {
        let valued = self.positional.iter().chain(self.named).map(|entry| (*entry, false));
        let mut found = valued
            .chain(self.switches.iter().map(|entry| (*entry, true)))
            .filter(|(entry, _)| entry.split('|').any(&matches));
        let (entry, is_switch) = found.next()?;
        found.next().is_none().then(|| Parameter { name: full_name(entry), is_switch })
    }

    fn find(&self, written: &str) -> Option<Parameter> {
        let is_exact = |name: &str| name.eq_ignore_ascii_case(written);
        let is_cut = |name: &str| abbreviates(written, name);
        self.matching(is_exact)
            .or_else(|| COMMON.matching(is_exact))
            .or_else(|| self.matching(is_cut))
            .or_else(|| COMMON.matching(is_cut))
    }

    pub fn has(&self, written: &str) -> bool {
        self.find(written).is_some()
    }

    pub fn bind(&self, arguments: Vec<Given>) -> Bound {
        let (mut bound, mut arguments) = (Bound::default(), arguments.into_iter().peekable());
        let mut unnamed = Vec::new();
        while let Some(argument) = arguments.next() {
            let (parameter, attached) = match argument {
                Given::Name(written, attached) => (self.find(&written), attached),
                Given::Value(value) => {
                    unnamed.push(value);
                    continue;
                }
            };
            let value = match attached {
                Some(value) => value,
                None if parameter.is_some_and(|found| found.is_switch) => Value::boolean(true),
                None => match arguments.next_if(|next| matches!(next, Given::Value(_))) {
                    Some(Given::Value(value)) => value,
                    _ => Value::unknown(),
                },
            };
            if let Some(found) = parameter {
                bound.named.push((found, value));
            }
        }
        let mut unnamed = unnamed.into_iter();
        for name in self.positional.iter().map(|entry| full_name(entry)) {
            let is_given = bound.get(name).is_some()
                || (name.ends_with("Path") && name != "DestinationPath" && bound.is_literal());
            if !is_given && let Some(value) = unnamed.next() {
                bound.named.push((Parameter { name, is_switch: false }, value));
            }
        }
        Bound { rest: unnamed.collect(), ..bound }
    }
}

/// A cmdlet's arguments, under the full names of their parameters.
#[derive(Default)]
pub struct Bound {
    named: Vec<(Parameter, Value)>,
    /// The values that no parameter took.
    pub rest: Vec<Value>,
}

impl Bound {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(parameter, _)| parameter.name == name).map(|(_, value)| value)
    }

    pub fn words(&self, name: &str) -> Vec<Word> {
        self.get(name).map(Value::words).unwrap_or_default()
    }

    /// Whether a switch is known to be on.
    pub fn is_on(&self, name: &str) -> bool {
        self.get(name).and_then(Value::as_boolean) == Some(true)
    }

    /// Whether the cmdlet may only be saying what it would do.
    pub fn is_rehearsal(&self) -> bool {
        self.get("WhatIf").is_some_and(|value| value.as_boolean() != Some(false))
    }

    /// Whether the paths are given with `-LiteralPath`, and so hold no wildcards.
    pub fn is_literal(&self) -> bool {
        self.get("LiteralPath").is_some()
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.named.iter().map(|(_, value)| value).chain(&self.rest)
    }

    /// The arguments as a command line with every name in full, which is what a rule about commands sees.
    pub fn spelled_out(&self) -> Vec<Word> {
        let switches = self
            .named
            .iter()
            .filter(|(parameter, value)| parameter.is_switch && value.as_boolean() == Some(true));
        let valued = self.named.iter().filter(|(parameter, _)| !parameter.is_switch);
        let name = |parameter: &Parameter| Word::new(format!("-{}", parameter.name));
        let mut words: Vec<Word> = self.rest.iter().flat_map(Value::words).collect();
        for (parameter, value) in valued {
            words.push(name(parameter));
            words.extend(value.words());
        }
        words.extend(switches.map(|(parameter, _)| name(parameter)));
        words
    }
}

impl PowerShell<'_, '_> {
    /// Sets the variables that a script's own function or block declares, and `$args`.
    pub(super) fn bind_parameters(&mut self, block: &Block, arguments: Vec<Given>) {
        let work = (arguments.len() + 1).saturating_mul(block.parameters.len());
        if !self.analysis.spend(work.saturating_mul(size_of::<Value>())) {
            return;
        }
        let mut values: Vec<Option<Value>> = block.parameters.iter().map(|_| None).collect();
        let (mut unnamed, mut arguments) = (Vec::new(), arguments.into_iter().peekable());
        while let Some(argument) = arguments.next() {
            match argument {
                Given::Value(value) => unnamed.push(value),
                Given::Name(written, attached) => {
                    let names = || block.parameters.iter().map(|(name, _)| name);
                    let at = names()
                        .position(|name| name.eq_ignore_ascii_case(&written))
                        .or_else(|| names().position(|name| abbreviates(&written, name)));
                    let Some(slot) = at.and_then(|at| values.get_mut(at)) else {
                        unnamed.push(Value::text(format!("-{written}")));
                        continue;
                    };
                    let takes =
                        |next: &Given| attached.is_none() && matches!(next, Given::Value(_));
                    *slot = match arguments.next_if(takes) {
                        Some(Given::Value(value)) => Some(value),
                        _ => attached.or(Some(Value::boolean(true))),
                    };
                }
            }
        }
        let mut unnamed = unnamed.into_iter();
        for ((name, default), value) in block.parameters.iter().zip(values) {
            let value = value
                .or_else(|| unnamed.next())
                .or_else(|| default.as_ref().map(|default| self.evaluate_nested(default)));
            self.assign(name, value.unwrap_or_else(Value::unknown));
        }
        self.assign("args", Value::list(unnamed));
    }
}

fn full_name(entry: &'static str) -> &'static str {
    entry.split('|').next().unwrap_or(entry)
}

/// Whether `written` is the start of `name`, in any case.
pub fn abbreviates(written: &str, name: &str) -> bool {
    !written.is_empty()
        && name.get(..written.len()).is_some_and(|start| start.eq_ignore_ascii_case(written))
}
