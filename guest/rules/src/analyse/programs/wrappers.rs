//! Programs that run another command.

use super::Role::{Prints, Wraps};
use super::{Args, Invocation, Program, program};
use crate::analyse::Analysis;
use crate::effects::{Fact, Word, joined};

pub(super) const PROGRAMS: &[Program] = &[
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
            "corepack", "busybox", "nocorrect", "arch", "torsocks", "fakeroot", "winpty",
        ],
        Wraps(0),
    )
    .valued(&["-t", "-w"]),
    program(&["xvfb-run"], Wraps(0)).valued(&["-n", "-s", "-e", "-f", "--server-args"]),
    program(&["sshpass"], Wraps(0)).valued(&["-p", "-f", "-d", "-P"]),
    program(&["proxychains", "proxychains4", "env-cmd"], Wraps(0)).valued(&["-f", "-e", "--file"]),
    program(&["xcrun"], Wraps(0)).valued(&["--sdk", "-sdk", "--toolchain", "-f", "--find"]),
    program(&["sandbox-exec"], Wraps(0)).valued(&["-f", "-n", "-p", "-D"]),
    program(&["gosu", "su-exec", "repeat", "envdir"], Wraps(1)),
    program(&["chroot", "envchain"], Wraps(1)),
    program(&["systemd-run"], Wraps(0)).valued(&["-p", "-u", "-E", "--unit", "--property"]),
    program(
        &["hub"],
        Prints(|analysis, call| {
            analysis.run_wrapped(&[&[Word::new("git")], call.words].concat(), call.stdin)
        }),
    ),
    program(&["runuser"], Wraps(0)).valued(&["-u", "-g", "--user"]),
    program(&["valgrind", "nyc", "c8"], Wraps(0)).valued(&["-r", "--reporter"]),
    program(&["flock"], Wraps(1)).valued(&["-w", "-E", "--timeout"]),
    program(&["taskset", "chrt"], Wraps(1)),
    program(&["strace", "ltrace"], Wraps(0)).valued(&["-e", "-o", "-s", "-p"]),
    program(&["dotenv"], Wraps(0)).valued(&["-e", "-f", "-v", "-c", "--file"]),
    program(&["npx", "bunx", "pnpx", "uvx"], Wraps(0)).valued(&[
        "-p", "-c", "-w", "--package", "--call", "--from", "--with", "--python", "--workspace",
        "--prefix", "--registry",
    ]),
    program(&["direnv"], Wraps(2)),
    program(&["tmux"], Prints(tmux)).valued(&["-s", "-t", "-n", "-c", "-x", "-y", "-L", "-S"]),
    program(&["watch"], Prints(watch)).valued(&["-n", "--interval"]),
    program(&["screen"], Prints(screen)).valued(&["-S", "-c", "-p", "-t", "-Logfile"]),
    program(&["rtk"], Prints(rtk)),
    program(&["nix"], Prints(nix)),
    program(&["script"], Prints(recorder)).valued(&["-c", "--command"]),
    program(&["concurrently", "conc", "hyperfine", "cross-env-shell"], Prints(each_operand))
        .valued(&["-n", "-c", "-p", "-s", "-w", "-r", "-m", "-M", "-L+", "--*"]),
    program(&["watchexec", "entr"], Prints(watch))
        .valued(&["-w", "-e", "-f", "-i", "--*", "--restart!", "--clear!"]),
];

pub fn wrap(analysis: &mut Analysis, call: &Invocation, operands: usize) -> Word {
    let (options, rest) = call.leading();
    let is_corepacks_own = call.name == "corepack"
        && !matches!(call.args.operand(0).split('@').next(), Some("npm" | "npx" | "pnpm" | "yarn"));
    if is_corepacks_own || (call.name == "command" && options.has(&["-v", "-V"])) {
        analysis.effects.opaque |= is_corepacks_own;
        return Word::unknown();
    }
    if call.name == "npx"
        && let Some(script) = options.value(&["-c", "--call"])
    {
        return analysis.child_script(&script.text);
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
                _ if word.text == "--" || (call.name == "dotenv" && word.text == "run") => {}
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

/// `screen -dmS name COMMAND` leaves the command running.
fn screen(analysis: &mut Analysis, call: &Invocation) -> Word {
    let ((options, command), given) = (call.leading(), analysis.given);
    analysis.effects.opaque = true;
    if options.has(&["-m"]) {
        analysis.effects.background = true;
        analysis.run_wrapped(command, &Word::unknown());
        analysis.given = given;
    }
    Word::unknown()
}

/// rtk runs a command and shortens its output. A few of its subcommands are its own.
fn rtk(analysis: &mut Analysis, call: &Invocation) -> Word {
    let (_, command) = call.leading();
    analysis.effects.opaque = true;
    match command.split_first().map(|(first, rest)| (first.text.as_str(), rest)) {
        Some(("proxy" | "err" | "test" | "summary" | "run", rest)) => {
            analysis.mark_wrapper();
            analysis.run_or_script(Args::leading(rest, &[]).1, call.stdin)
        }
        Some((own @ ("read" | "grep"), rest)) => {
            let real = Word::new(if own == "read" { "cat" } else { "grep -r" }).words();
            analysis.run_wrapped(&[&real, rest].concat(), call.stdin)
        }
        Some(("rewrite" | "gain" | "discover" | "init" | "help", _)) => Word::unknown(),
        _ => analysis.run_wrapped(command, call.stdin),
    }
}

fn nix(analysis: &mut Analysis, call: &Invocation) -> Word {
    analysis.effects.opaque = true;
    let after = |signs: &[&str]| {
        let at = call.words.iter().position(|word| signs.contains(&word.text.as_str()))?;
        call.words.get(at + 1..)
    };
    let named = |at: usize| call.args.operand(at).split_once('#').map(|(_, name)| Word::new(name));
    if matches!((call.args.operand(0), call.args.operand(1)), ("profile", "install" | "add")) {
        for name in (2..call.args.operands.len()).filter_map(named) {
            analysis.note(Fact::Package {
                name: name.text,
                folder: analysis.scope.cwd.clone(),
                manifests: &[],
            });
        }
    }
    let command = match (after(&["-c", "--command"]), named(1)) {
        (Some(command), _) => command.to_vec(),
        (None, Some(program)) if call.args.operand(0) == "run" => {
            [&[program], after(&["--"]).unwrap_or_default()].concat()
        }
        _ => Vec::new(),
    };
    analysis.run_wrapped(&command, call.stdin)
}

/// `script -c COMMAND FILE` on Linux, and `script FILE COMMAND` on macOS.
fn recorder(analysis: &mut Analysis, call: &Invocation) -> Word {
    let (options, rest) = call.leading();
    rest.iter().take(1).for_each(|file| analysis.write(file));
    let is_own = rest.get(1).is_none_or(|word| word.text.starts_with('-'));
    match options.value(&["-c", "--command"]).or(call.args.value(&["-c"]).filter(|_| is_own)) {
        Some(script) => analysis.child_script(&script.text),
        None => analysis.run_wrapped(rest.get(1..).unwrap_or_default(), call.stdin),
    }
}

/// Each operand is a command line. concurrently reads `npm:lint` as `npm run lint`.
fn each_operand(analysis: &mut Analysis, call: &Invocation) -> Word {
    let given = analysis.given;
    analysis.effects.opaque = true;
    for line in
        call.args.operands.iter().chain(call.args.values(&["--prepare", "--setup", "--cleanup"]))
    {
        match line.text.split_once(':') {
            Some((manager @ ("npm" | "pnpm" | "yarn" | "bun"), script)) => {
                analysis.child_script(&format!("{manager} run {script}"))
            }
            _ => analysis.child_script(&line.text),
        };
        analysis.given = given;
    }
    Word::unknown()
}
