//! Shells and interpreters. Code in the call itself is followed here, and a script on disk in `scripts/`.

use super::Role::{Acts, Prints};
use super::{Args, Invocation, Program, editors, program};
use crate::analyse::inline::{self, Language};
use crate::analyse::{Analysis, powershell, scripts};
use crate::effects::Access::Read;
use crate::effects::{Word, joined};
use crate::path;

pub(super) const PROGRAMS: &[Program] = &[
    program(&["bash", "sh", "zsh", "dash", "ksh", "ash", "fish", "tcsh", "csh"], Prints(shell))
        .valued(&["-o", "-O", "--rcfile"]),
    program(&["pwsh", "powershell"], Prints(pwsh)),
    program(&["eval"], Prints(|analysis, call| analysis.script(&joined(call.words), call.stdin))),
    program(&["source", "."], Prints(source)),
    program(&["trap"], Acts(trap)),
    program(&["su"], Acts(su)).valued(&["-c", "-s", "--command"]),
    program(&["python", "pypy", "py"], Prints(python)).valued(&["-c", "-m", "-W", "-X"]),
    program(&["node", "nodejs", "tsx", "ts-node"], Acts(node)).valued(&[
        "-e", "-r", "--eval", "--print", "--require", "--import", "--loader", "--input-type",
        "--env-file", "--conditions", "-C",
    ]),
    program(&["perl", "ruby"], Acts(perl))
        .valued(&["-e", "-E", "-I", "-r", "-M?", "-m?", "-i?", "-F?", "-C?", "-x?"]),
    program(&["php"], Acts(|analysis, call| one_liner(analysis, call, &["-r"])))
        .valued(&["-r", "-d", "-c"]),
    program(&["Rscript"], Acts(|analysis, call| one_liner(analysis, call, &["-e"])))
        .valued(&["-e"]),
];

pub fn is_python(name: &str) -> bool {
    matches!(name, "python" | "pypy" | "py")
}

/// Whether the program's first operand is a script, to which the later words belong.
pub fn runs_files(name: &str) -> bool {
    !matches!(name, "eval" | "trap" | "su" | "pwsh" | "powershell")
        && PROGRAMS.iter().any(|program| program.names.contains(&name))
}

/// Follows a program that is in no table, if it is a script that this call has just written.
pub fn executable(analysis: &mut Analysis, words: &[Word], stdin: &Word) -> Option<Word> {
    analysis.effects.opaque = true;
    let file = words.first().filter(|file| file.text.contains('/'))?;
    let script = Some(analysis.written_text(file)).filter(|script| !script.is_blank())?;
    let first_line = script.text.lines().next().unwrap_or_default();
    if first_line.starts_with("#!") && !first_line.contains("sh") {
        let language = match first_line {
            line if line.contains("node") => Language::JavaScript,
            line if line.contains("python") => Language::Python,
            _ => Language::Other,
        };
        inline::follow(analysis, language, &script.text, words);
        return Some(Word::unknown());
    }
    Some(shell_script(analysis, &script, words, &[], stdin))
}

fn shell_script(
    analysis: &mut Analysis,
    script: &Word,
    arguments: &[Word],
    options: &[Word],
    stdin: &Word,
) -> Word {
    analysis.child(None, |child| {
        child.scope.start_process();
        child.scope.set_options(options);
        child.scope.arguments = arguments.into();
        child.script(&script.text, stdin)
    })
}

/// In an opened script we could not tell which of its branches run.
fn pwsh(analysis: &mut Analysis, call: &Invocation) -> Word {
    if analysis.in_script() {
        return Word::unknown();
    }
    powershell::launch(analysis, call.name, call.words, call.stdin)
}

fn shell(analysis: &mut Analysis, call: &Invocation) -> Word {
    let (options, rest) = call.leading();
    let (own, _) = call.words.split_at(call.words.len() - rest.len());
    match rest.split_first() {
        _ if options.has(&["-n"]) => {
            analysis.touch_all(Read, rest, false);
            Word::unknown()
        }
        Some((script, arguments)) if options.has(&["-c"]) => {
            analysis.mark_wrapper();
            shell_script(analysis, script, arguments, own, call.stdin)
        }
        Some((file, _)) if !options.has(&["-s"]) && file.text != "-" => {
            let script = script_file(analysis, rest, call.stdin);
            if script.is_blank() {
                scripts::file::interpret(analysis, call.name, rest, own);
                script
            } else {
                shell_script(analysis, &script, rest, own, call.stdin)
            }
        }
        _ => {
            let arguments = [&[Word::new(call.name)], rest].concat();
            shell_script(analysis, call.stdin, &arguments, own, &Word::unknown())
        }
    }
}

/// The text of the script that `words` name, if known. `bash deploy.sh` also counts as running `deploy.sh`.
fn script_file(analysis: &mut Analysis, words: &[Word], stdin: &Word) -> Word {
    let Some((file, arguments)) = words.split_first().filter(|(file, _)| file.text != "-") else {
        return stdin.clone();
    };
    analysis.effects.opaque = true;
    analysis.record_run([&[Word::new(path::name(&file.text))], arguments].concat());
    if let Some(run) = analysis.effects.runs.last_mut() {
        run.file = Some(file.text.as_str().into());
    }
    analysis.mark_wrapper();
    analysis.contents(file, stdin)
}

fn source(analysis: &mut Analysis, call: &Invocation) -> Word {
    if let Some(activate) = call.words.first().filter(|file| file.text.ends_with("/activate")) {
        analysis.scope.throwaway = analysis.is_in_temp_environment(activate);
    }
    let script = script_file(analysis, call.words, call.stdin);
    if script.is_blank() {
        scripts::file::source(analysis, call.words);
        return script;
    }
    analysis.script(&script.text, &Word::unknown())
}

fn trap(analysis: &mut Analysis, call: &Invocation) {
    let given = analysis.given;
    // A script's handler may never run.
    if call.args.operands.len() > 1 && !analysis.in_script() {
        analysis.child_script(call.args.operand(0));
    }
    analysis.given = given;
}

fn su(analysis: &mut Analysis, call: &Invocation) {
    analysis.child_script(&call.args.value(&["-c", "--command"]).unwrap_or(call.stdin).text);
}

/// Python's own options, and the words after them. Those after `-m module` or `-c code` are arguments for that code.
pub fn pythons_own<'w>(words: &'w [Word], valued: &[&str]) -> (Args, &'w [Word]) {
    let last =
        words.iter().position(|word| word.text.starts_with('-') && word.text.ends_with(['m', 'c']));
    let (own, theirs) = words.split_at_checked(last.map_or(0, |at| at + 2)).unwrap_or((&[], words));
    match Args::leading(own, valued) {
        (options, []) if !own.is_empty() => (options, theirs),
        _ => Args::leading(words, valued),
    }
}

fn python(analysis: &mut Analysis, call: &Invocation) -> Word {
    let (options, rest) = pythons_own(call.words, call.valued);
    if let Some(module) = options.value(&["-m"]) {
        return analysis.run_wrapped(&[std::slice::from_ref(module), rest].concat(), call.stdin);
    }
    code(analysis, call, options.value(&["-c"]), rest);
    Word::unknown()
}

fn node(analysis: &mut Analysis, call: &Invocation) {
    let (options, rest) = call.leading();
    match rest.split_first() {
        _ if options.has(&["--check", "-c"]) => analysis.touch_all(Read, rest, false),
        Some((script, rest)) if options.has(&["-p"]) && !options.has(&["-e"]) => {
            code(analysis, call, Some(script), rest)
        }
        _ => code(analysis, call, options.value(&["-e", "--eval", "--print"]), rest),
    }
}

fn perl(analysis: &mut Analysis, call: &Invocation) {
    let (options, rest) = call.leading();
    let script = options.value(&["-e", "-E"]);
    let files = if script.is_some() { rest } else { rest.get(1..).unwrap_or_default() };
    if options.has(&["-i"]) {
        editors::edit_in_place(
            analysis,
            files,
            script.map(|script| editors::substitutions(&script.text)).unwrap_or_default(),
        );
    } else if options.has(&["-n", "-p"]) {
        analysis.touch_all(Read, files, false);
    }
    code(analysis, call, script, rest);
}

fn one_liner(analysis: &mut Analysis, call: &Invocation, option: &[&str]) {
    let (options, rest) = call.leading();
    code(analysis, call, options.value(option), rest);
}

/// Follows code given as an option, as a file that this call wrote, or on standard input.
pub fn code(analysis: &mut Analysis, call: &Invocation, given: Option<&Word>, rest: &[Word]) {
    let language = match call.name {
        "node" | "nodejs" | "tsx" | "ts-node" | "bun" | "deno" => Language::JavaScript,
        name if is_python(name) => Language::Python,
        _ => Language::Other,
    };
    analysis.effects.opaque = true;
    match given {
        Some(code) => {
            inline::follow(analysis, language, &code.text, &[&[Word::unknown()], rest].concat())
        }
        None => {
            let script = script_file(analysis, rest, call.stdin);
            if script.is_blank() {
                scripts::file::interpret(analysis, call.name, rest, &[]);
            } else {
                inline::follow(analysis, language, &script.text, rest);
            }
        }
    }
}
