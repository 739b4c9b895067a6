//! Programs that run a command once for each of many names, as `xargs` does.

use super::Role::Prints;
use super::{Args, Invocation, Program, program};
use crate::analyse::Analysis;
use crate::effects::{Word, joined, quoted};

pub(super) const PROGRAMS: &[Program] = &[
    program(&["xargs"], Prints(xargs)).valued(&[
        "-I", "-J", "-n", "-P", "-L", "-R", "-S", "-d", "-a", "-s", "-E", "-i?", "--max-args",
        "--max-procs", "--delimiter", "--arg-file",
    ]),
    program(&["parallel"], Prints(parallel)).valued(&[
        "-j", "-n", "-I", "-N", "-P", "-L", "-S", "-a", "-C", "-d", "--jobs", "--max-args",
        "--halt", "--delay", "--timeout", "--retries", "--joblog", "--results", "--colsep",
        "--tagstring", "--arg-file", "--workdir", "--sshlogin",
    ]),
];

const MAX_REPEATS: usize = 64;

/// Runs a command once for each name, with the name in place of `placeholder`. The caller may succeed even if the
/// command fails, so these runs prove nothing.
pub fn run_for_each(analysis: &mut Analysis, command: &[Word], placeholder: &str, names: &[Word]) {
    let given = analysis.given;
    for name in names.iter().take(MAX_REPEATS) {
        let mut filled = Vec::new();
        for word in command {
            let count =
                if placeholder.is_empty() { 0 } else { word.text.matches(placeholder).count() };
            if !analysis.spend(count.saturating_mul(name.size()) + word.size()) {
                return;
            }
            filled.push(if count == 0 {
                word.clone()
            } else {
                name.mixed(word, word.text.replace(placeholder, &name.text))
            });
        }
        analysis.run(&filled, &Word::unknown());
        analysis.given = given;
    }
}

fn xargs(analysis: &mut Analysis, call: &Invocation) -> Word {
    let (options, command) = call.leading();
    let input = options
        .value(&["-a", "--arg-file"])
        .map_or_else(|| call.stdin.clone(), |file| analysis.contents(file, call.stdin));
    if command.is_empty() {
        return input;
    }
    feed(analysis, &options, command, &input.or_some_file())
}

/// GNU parallel hands each command line to a shell. If it is given no command, the names are the commands.
fn parallel(analysis: &mut Analysis, call: &Invocation) -> Word {
    let (options, rest) = call.leading();
    if options.has(&["--dry-run", "--dryrun"]) {
        return Word::unknown();
    }
    let own = rest.iter().take_while(|word| !word.text.starts_with(":::")).count();
    let (command, sources) = rest.split_at(own);
    let names = match sources.split_first() {
        Some((sign, names)) if sign.text == ":::" => names.to_vec(),
        Some(_) => vec![Word::unknown().or_some_file()],
        None if command.is_empty() => call.stdin.lines(),
        None => call.stdin.or_some_file().lines(),
    };
    let placeholder = options.value(&["-I"]).map_or("{}", |placeholder| &placeholder.text);
    let line = joined(command).replace("{1}", "{}");
    let is_plain = !line.contains([';', '&', '|', '>', '\'', '"', '\n']);
    let given = analysis.given;
    if !command.is_empty() && is_plain {
        let mut command = Word::new(line).split();
        if !command.iter().any(|word| word.text.contains(['{']) || word.text.contains(placeholder))
        {
            command.push(Word::new(placeholder));
        }
        run_for_each(analysis, &command, placeholder, &names);
        return Word::unknown();
    }
    for name in names.iter().take(MAX_REPEATS) {
        let count = line.matches(placeholder).count();
        if !analysis.spend(count.saturating_mul(name.size()) + line.len()) {
            break;
        }
        analysis.child_script(&match count {
            _ if command.is_empty() => name.text.clone(),
            0 => format!("{line} {}", quoted(name)),
            _ => line.replace(placeholder, &quoted(name)),
        });
        analysis.given = given;
    }
    Word::unknown()
}

fn feed(analysis: &mut Analysis, options: &Args, command: &[Word], input: &Word) -> Word {
    if options.has(&["-I", "-J", "-i", "--replace"]) {
        let placeholder = options
            .value(&["-I", "-J", "-i", "--replace"])
            .map_or("{}", |placeholder| &placeholder.text);
        run_for_each(analysis, command, placeholder, &input.lines());
        return Word::unknown();
    }
    let names = if options.has(&["-0", "-d", "--null", "--delimiter"]) {
        input.lines()
    } else {
        input.words()
    };
    analysis.run_wrapped(&[command, &names].concat(), &Word::unknown())
}
