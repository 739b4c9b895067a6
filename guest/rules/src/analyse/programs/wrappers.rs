//! Programs that run another command.

use super::Role::{Prints, Wraps};
use super::{Args, Invocation, Program, program};
use crate::analyse::Analysis;
use crate::effects::{Word, joined};

pub const PROGRAMS: &[Program] = &[
    program(&["sudo", "doas"], Wraps(0)).valued(&[
        "-u", "-g", "-h", "-p", "-D", "-C", "-r", "-t", "-U", "--user", "--group", "--chdir",
    ]),
    program(&["env", "cross-env"], Wraps(0))
        .valued(&["-u", "-C", "-S", "--unset", "--chdir", "--split-string"]),
    program(&["timeout"], Wraps(1)).valued(&["-s", "-k", "--signal", "--kill-after"]),
    program(&["nice", "ionice"], Wraps(0)).valued(&["-n", "-c", "--adjustment"]),
    program(&["stdbuf"], Wraps(0)).valued(&["-i", "-o", "-e"]),
    program(&["time"], Wraps(0)).valued(&["-f", "-o", "--format", "--output"]),
    program(&["exec"], Wraps(0)).valued(&["-a"]),
    program(
        &[
            "command", "builtin", "nohup", "setsid", "noglob", "unbuffer", "chronic", "caffeinate",
            "xvfb-run", "corepack", "busybox",
        ],
        Wraps(0),
    ),
    program(&["flock"], Wraps(1)).valued(&["-w", "-E", "--timeout"]),
    program(&["taskset", "chrt"], Wraps(1)),
    program(&["strace", "ltrace"], Wraps(0)).valued(&["-e", "-o", "-s", "-p"]),
    program(&["dotenv"], Wraps(0)).valued(&["-e", "-f", "-v"]),
    program(&["npx", "bunx", "pnpx", "uvx"], Wraps(0))
        .valued(&["-p", "--package", "--from", "--with", "--python"]),
    program(&["direnv"], Wraps(2)),
    program(&["tmux"], Prints(tmux)).valued(&["-s", "-t", "-n", "-c", "-x", "-y", "-L", "-S"]),
    program(&["watch"], Prints(watch)).valued(&["-n", "--interval"]),
    program(&["xargs"], Prints(xargs)).valued(&[
        "-I", "-J", "-n", "-P", "-L", "-d", "-a", "-s", "-E", "-i?", "--max-args", "--max-procs",
        "--delimiter", "--arg-file",
    ]),
    program(&["parallel"], Prints(parallel)).valued(&["-j", "-n", "-I", "--jobs"]),
];

const MAX_REPEATS: usize = 64;

pub fn wrap(analysis: &mut Analysis, call: &Invocation, operands: usize) -> Word {
    let (options, rest) = call.leading();
    if call.name == "command" && options.has(&["-v", "-V"]) {
        return Word::unknown();
    }
    analysis.effects.background |= matches!(call.name, "nohup" | "setsid");
    analysis.effects.opaque |= rest.len() <= operands && call.name != "env";
    let folder =
        options.value(&["--chdir", "-D"]).or(options.value(&["-C"]).filter(|_| call.name == "env"));
    analysis.child(folder, |analysis| {
        let mut rest = rest.get(operands..).unwrap_or_default();
        while let Some((word, after)) = rest.split_first() {
            match word.text.split_once('=') {
                Some((name, value)) if !name.contains('/') => {
                    analysis.variables.export(name, vec![word.with_text(value)])
                }
                _ if word.text == "--" => {}
                _ => break,
            }
            rest = after;
        }
        match (options.value(&["-S", "--split-string"]), rest) {
            (Some(script), _) => {
                analysis.script(&format!("{} {}", script.text, joined(rest)), call.stdin)
            }
            (_, [option, script]) if option.text == "-c" => {
                analysis.script(&script.text, call.stdin)
            }
            _ => analysis.run_wrapped(rest, call.stdin),
        }
    })
}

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

fn watch(analysis: &mut Analysis, call: &Invocation) -> Word {
    analysis.child_script(&joined(call.leading().1))
}

fn tmux(analysis: &mut Analysis, call: &Invocation) -> Word {
    analysis.effects.opaque = true;
    if matches!(
        call.args.operand(0),
        "new" | "new-session" | "new-window" | "split-window" | "send-keys"
    ) {
        let given = analysis.given;
        analysis.effects.background = true;
        analysis.child_script(joined(call.args.operands_from(1)).trim_end_matches(" Enter"));
        analysis.given = given;
    }
    Word::unknown()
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

fn parallel(analysis: &mut Analysis, call: &Invocation) -> Word {
    let (options, rest) = call.leading();
    let (command, names) = rest.split_at(rest.iter().take_while(|word| word.text != ":::").count());
    let names = names.get(1..).map_or_else(|| call.stdin.or_some_file().lines(), <[Word]>::to_vec);
    let mut command: Vec<Word> = command.iter().flat_map(Word::split).collect();
    let placeholder = options.value(&["-I"]).map_or("{}", |placeholder| &placeholder.text);
    if !command.iter().any(|word| word.text.contains(placeholder)) {
        command.push(Word::new(placeholder));
    }
    run_for_each(analysis, &command, placeholder, &names);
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
