//! Tables of what each program does. To add a program, add a row to `PROGRAMS` in the file for its family.
//!
//! If a program is in no table, we record that it runs and assume that it may have effects that we cannot see.
//! `following.rs` then looks for a command among its words.

pub mod acts;
mod archives;
mod args;
pub mod casing;
mod editors;
mod files;
mod find;
mod following;
pub mod forge;
mod formatters;
pub mod git;
mod interpreters;
mod option_names;
mod others;
mod packages;
mod readers;
mod recent;
mod remote;
mod repeaters;
mod requests;
mod search;
mod settings;
pub mod spellings;
mod wrappers;

pub use args::Args;
pub use files::destination;
pub use interpreters::runs_files;
pub use readers::some_of;
pub use search::narrowed;

use crate::analyse::{Analysis, scripts};
use crate::effects::{Access, Word};
use crate::path;
use recent::Recent;

const TABLES: &[&[Program]] = &[
    readers::PROGRAMS,
    git::PROGRAMS,
    files::PROGRAMS,
    search::PROGRAMS,
    find::PROGRAMS,
    editors::PROGRAMS,
    wrappers::PROGRAMS,
    repeaters::PROGRAMS,
    remote::PROGRAMS,
    forge::PROGRAMS,
    interpreters::PROGRAMS,
    packages::PROGRAMS,
    archives::PROGRAMS,
    requests::PROGRAMS,
    formatters::PROGRAMS,
    others::PROGRAMS,
];

/// A list of names, options or subcommands in a table.
type Words = &'static [&'static str];

struct Program {
    names: Words,
    role: Role,
    /// The options that take a value, in the form that [`Args`] reads. This must include the options in `inputs` and
    /// `outputs`.
    valued: Words,
    /// The options whose value is a file that the program reads. `outputs` lists those for a file that it writes.
    inputs: Words,
    outputs: Words,
}

enum Role {
    /// It changes nothing, and opens none of its operands.
    Inert,
    /// It may have effects that we cannot see.
    Opaque,
    /// It reads, writes or removes its operands, and does nothing else.
    Operands(Access),
    /// It runs the command that comes after its options and this many operands. `timeout 5 make` has one such operand.
    Wraps(usize),
    Formats(formatters::Formatter),
    /// This function records its effects. If there may be others, the function must set `effects.opaque`.
    Acts(fn(&mut Analysis, &Invocation)),
    /// Like `Acts`, but the function also returns what the program prints.
    Prints(fn(&mut Analysis, &Invocation) -> Word),
}

const fn program(names: Words, role: Role) -> Program {
    Program { names, role, valued: &[], inputs: &[], outputs: &[] }
}

impl Program {
    const fn valued(self, valued: Words) -> Self {
        Self { valued, ..self }
    }

    const fn inputs(self, inputs: Words) -> Self {
        Self { inputs, ..self }
    }

    const fn outputs(self, outputs: Words) -> Self {
        Self { outputs, ..self }
    }

    fn parse(&self, name: &str, words: &[Word]) -> Args {
        Args::parse(&spellings::written_out(name, "", words), self.valued)
    }
}

/// One use of a program.
struct Invocation<'w> {
    name: &'w str,
    /// The words after the name. `args` holds the same words, sorted into options and operands.
    words: &'w [Word],
    args: Args,
    valued: Words,
    stdin: &'w Word,
}

impl<'w> Invocation<'w> {
    /// Its own options, and the words from its first operand on.
    fn leading(&self) -> (Args, &'w [Word]) {
        Args::leading(self.words, self.valued)
    }
}

/// The name under which the tables know a program: `python3.12` is `python`, and Homebrew's `gsed` is `sed`.
pub fn canonical(name: &str) -> &str {
    let name = name.strip_suffix(".exe").or(name.strip_suffix(".phar")).unwrap_or(name);
    let name = name.rsplit_once('@').map_or(name, |(name, _)| name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        stem @ ("python" | "pip" | "pypy") => stem,
        _ if matches!(
            name,
            "gsed"
                | "gawk"
                | "ggrep"
                | "gfind"
                | "gtar"
                | "gxargs"
                | "gtimeout"
                | "gmake"
                | "grm"
                | "gcp"
                | "gmv"
                | "gcat"
                | "gtruncate"
                | "gchmod"
                | "gtouch"
        ) =>
        {
            name.get(1..).unwrap_or(name)
        }
        _ => name,
    }
}

fn lookup(name: &str) -> Option<&'static Program> {
    thread_local!(static FOUND: Recent<Option<&'static Program>> = const { Recent::new() });
    let mut all = TABLES.iter().flat_map(|table| table.iter());
    FOUND.with(|found| found.get(name, || all.find(|program| program.names.contains(&name))))
}

/// Whether the tables know a program by this name.
pub fn is_known(name: &str) -> bool {
    lookup(canonical(name)).is_some()
}

/// Sorts a command line into options and operands. `None` if the program is in no table.
pub fn sorted(name: &str, words: &[Word]) -> Option<Args> {
    let program = lookup(name)?;
    Some(if name == "git" { git::sorted(words) } else { program.parse(name, words) })
}

/// Sorts the command line of any program, as well as its table and the names of its options allow.
pub fn guessed(name: &str, words: &[Word]) -> Args {
    let valued = lookup(name).map_or(&[][..], |program| program.valued);
    match name {
        "git" => git::sorted(words),
        _ => Args::guess(&spellings::written_out(name, "", words), valued),
    }
}

/// If the program starts a command or a script, this gives its own arguments, and the words that belong to what it
/// starts. In `python tool.py -c a.toml`, the `-c` is not Python's.
pub fn split(name: &str, words: &[Word]) -> Option<(Args, Vec<Word>)> {
    let program = lookup(name)?;
    let (mut own, rest) = match program.role {
        _ if interpreters::is_python(name) => interpreters::pythons_own(words, program.valued),
        Role::Wraps(_) => Args::leading(words, program.valued),
        _ if interpreters::runs_files(name) => Args::leading(words, program.valued),
        _ => return None,
    };
    let operands = if let Role::Wraps(operands) = program.role { operands } else { 0 };
    let (operands, rest) = rest.split_at(operands.min(rest.len()));
    own.operands = operands.to_vec();
    Some((own, rest.to_vec()))
}

impl Analysis<'_> {
    /// Follows one command, and returns what it prints.
    pub fn run(&mut self, words: &[Word], stdin: &Word) -> Word {
        let Some((first, rest)) = words.split_first() else { return Word::default() };
        if !self.spend(words.iter().map(Word::size).sum::<usize>() + stdin.text.len())
            || !self.enter()
        {
            return Word::default();
        }
        let spelled = path::name(&first.text);
        let file = (spelled != first.text).then_some(first.text.as_str());
        let usual = casing::usual_name(spelled).filter(|_| {
            casing::is_found_in_any_case(file, &self.scope.cwd, self.scope.machine, self.site)
        });
        let base = usual.as_deref().unwrap_or(spelled);
        if self.is_rehearsal(base, rest) {
            self.leave();
            return Word::unknown();
        }
        let (index, starter, was_opaque) =
            (self.effects.runs.len(), self.origin.run, self.effects.opaque);
        self.record_run(std::iter::once(Word::new(base)).chain(rest.iter().cloned()).collect());
        // A project's own `bin/ls` may do anything.
        self.effects.opaque = file.is_some_and(|file| !file.starts_with('/'));
        let name = canonical(base);
        let throwaway = self.scope.throwaway;
        self.scope.throwaway |= self.is_in_temp_environment(first);
        settings::follow(self, name, rest);
        let output = match lookup(name) {
            _ if file.is_some() && scripts::file::execute(self, words) => Word::unknown(),
            Some(program) => {
                let args = program.parse(name, rest);
                self.follow(
                    program,
                    &Invocation { name, words: rest, args, valued: program.valued, stdin },
                )
            }
            None => interpreters::executable(self, words, stdin).unwrap_or_else(|| {
                following::follow(self, name, rest, stdin);
                Word::unknown()
            }),
        };
        if file.is_some() {
            self.scope.throwaway = throwaway;
        }
        if let Some(run) = self.effects.runs.get_mut(index) {
            run.opaque = self.effects.opaque;
            run.file = file.map(Into::into);
            run.input = (!stdin.is_blank()).then(|| stdin.text.as_str().into());
        }
        self.effects.opaque |= was_opaque;
        self.origin.run = starter;
        self.leave();
        output
    }

    fn is_in_temp_environment(&self, program: &Word) -> bool {
        program.text.contains("/bin/")
            && self.absolute(&program.text).is_some_and(|path| self.site.is_scratch(&path))
    }

    /// Marks the latest run as a wrapper, such as `sudo`, and follows the command that it wraps.
    fn run_wrapped(&mut self, words: &[Word], stdin: &Word) -> Word {
        if !words.is_empty() {
            self.mark_wrapper();
        }
        self.run(words, stdin)
    }

    /// Follows a command that is given either as its words, or as one word for a shell.
    fn run_or_script(&mut self, words: &[Word], stdin: &Word) -> Word {
        match words {
            [line] if line.text.contains([' ', '\n']) => self.child_script(&line.text),
            _ => self.run(words, stdin),
        }
    }

    pub fn mark_wrapper(&mut self) {
        if let Some(run) = self.effects.runs.last_mut() {
            run.wrapper = true;
        }
    }

    fn follow(&mut self, program: &Program, call: &Invocation) -> Word {
        if matches!(call.words, [only] if matches!(only.text.as_str(), "--help" | "--version")) {
            return Word::unknown();
        }
        if !matches!(program.role, Role::Wraps(_)) {
            call.args.values(program.inputs).for_each(|file| self.read(file));
            call.args.values(program.outputs).for_each(|file| self.write(file));
        }
        match &program.role {
            Role::Inert => {}
            Role::Opaque => self.effects.opaque = true,
            Role::Operands(access) => self.touch_all(*access, &call.args.operands, false),
            Role::Wraps(operands) => return wrappers::wrap(self, call, *operands),
            Role::Formats(formatter) => formatter.follow(self, call),
            Role::Acts(act) => act(self, call),
            Role::Prints(print) => return print(self, call),
        }
        Word::unknown()
    }
}
