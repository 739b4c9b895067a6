//! Programs that fit no other table. For some of them we know only which options take a value.

use super::Role::{Acts, Opaque};
use super::{Args, Invocation, Program, acts, formatters, program};
use crate::analyse::{Analysis, scripts};
use crate::effects::Access::{Read, Write};
use crate::effects::Word;
use crate::path;

pub(super) const PROGRAMS: &[Program] = &[
    program(&["systemctl"], Opaque).valued(&["-H", "-M", "-t", "-p", "--user!"]),
    program(&["pandoc"], Acts(convert))
        .valued(&["-o", "-f", "-t", "--output", "--from", "--to"])
        .outputs(&["-o", "--output"]),
    program(&["convert", "magick", "pdftotext"], Acts(first_to_last)),
    program(&["ffmpeg"], Acts(first_to_last)).valued(&["-i"]).inputs(&["-i"]),
    program(&["coverage"], Acts(coverage)).valued(&["--source", "--rcfile", "--include", "--omit"]),
    program(&["create-vite", "create-next-app", "create-react-app"], Acts(scaffold))
        .valued(&["-t", "--template"]),
    program(&["json.tool"], Acts(json_tool)).valued(&["--indent"]),
    program(&["jupyter"], Acts(notebook))
        .valued(&["--to", "--output", "--output-dir", "--template"]),
    program(&["mvn", "mvnw"], Opaque).valued(&[
        "-pl", "-P", "-f", "-s", "-T", "-rf", "--projects", "--file", "--settings", "--resume-from",
    ]),
    program(&["gradle", "gradlew"], Opaque)
        .valued(&["-x", "-p", "-b", "--exclude-task", "--task", "--project-dir", "--tests"]),
    program(&["openssl"], Opaque)
        .valued(&["-in", "-out", "-keyout"])
        .inputs(&["-in"])
        .outputs(&["-out", "-keyout"]),
    program(&["pg_dump"], Opaque).valued(&["-f", "--file"]).outputs(&["-f", "--file"]),
    program(&["psql"], Opaque)
        .valued(&["-c", "-d", "-U", "-h", "-p", "-f", "-o", "-v", "--file", "--command"])
        .inputs(&["-f", "--file"])
        .outputs(&["-o"]),
    program(&["sqlite3", "duckdb"], Acts(database)).valued(&["-cmd", "-separator", "-c"]),
    program(&["terraform", "tofu"], Acts(terraform)).valued(&[
        "-chdir", "-var", "-var-file", "-target", "-out", "-state", "-replace", "-backend-config",
    ]),
    program(&["make"], Acts(make)).valued(&[
        "-C", "-f", "-j?", "-I", "-W", "-o", "-E", "-l?", "-O?", "--directory", "--file",
        "--makefile", "--include-dir", "--old-file", "--eval",
    ]),
    program(&["just"], Acts(make)).valued(&[
        "-f", "-d", "--justfile", "--working-directory", "--color", "--set+", "-s", "--show",
    ]),
    program(
        &["run-s", "run-p", "npm-run-all", "npm-run-all2"],
        Acts(|analysis, call| scripts::package::run_all(analysis, &call.args)),
    )
    .valued(&["--max-parallel", "--npm-path"]),
    program(&["jest", "vitest"], Acts(snapshots)).valued(&["-t", "-c", "--config"]),
    program(&["protoc"], Acts(protoc)).valued(&["-I", "--proto_path"]),
    // Their operands are prompts, names or paths, and may look like a command.
    program(
        &[
            "claude", "codex", "gemini", "opencode", "copilot", "aider", "llm", "ollama", "tldr",
            "cheat", "say", "espeak", "figlet", "cowsay", "notify-send", "terminal-notifier",
            "logger", "journalctl", "service", "ufw", "pkill", "killall", "kill", "pidof", "info",
            "apropos", "whatis", "compgen", "complete", "shellcheck", "mypy", "pyright", "pylint",
            "flake8", "yamllint", "hadolint", "tflint", "tsc", "code", "open", "howdoi", "cht.sh",
            "ddgr", "googler", "toilet", "composerize", "procs", "getent", "act", "ctest", "sg",
            "fzf", "apt-cache", "dpkg", "rpm", "tokei", "ncdu", "mocha", "phpunit", "rspec",
        ],
        Opaque,
    ),
    program(&["pytest"], Opaque).valued(&["-k", "-m", "-p", "-c", "-o", "-n", "-W"]),
    program(&["intent-review"], Opaque).valued(&["--session", "--host", "--scope"]),
];

fn convert(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    analysis.touch_all(Read, &call.args.operands, false);
}

/// Reads its first operand and writes its last.
fn first_to_last(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let files: Vec<&Word> =
        call.args.operands.iter().filter(|word| path::has_extension(&word.text)).collect();
    let inputs = usize::from(!call.args.has(&["-i"]));
    files.iter().take(inputs).for_each(|file| analysis.read(file));
    let last = files.iter().skip(inputs).next_back().filter(|file| call.words.last() == Some(file));
    last.iter().for_each(|file| analysis.write(file));
}

fn coverage(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    if call.args.operand(0) == "run" {
        let command = Args::leading(call.words.get(1..).unwrap_or_default(), call.valued).1;
        analysis.run(command, call.stdin);
    }
}

fn scaffold(analysis: &mut Analysis, call: &Invocation) {
    call.args.paths_from(0).iter().take(1).for_each(|folder| analysis.write_within(folder));
}

/// `--go_out=gen` and its like name a folder for generated code. Options for the plugin may come before a colon.
fn protoc(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    for (_, value) in call.args.options.iter().filter(|(name, _)| name.ends_with("_out")) {
        let folder = value.as_ref().and_then(|value| value.text.rsplit(':').next());
        folder.iter().for_each(|folder| analysis.write_within(&Word::new(*folder)));
    }
}

fn json_tool(analysis: &mut Analysis, call: &Invocation) {
    for (file, access) in call.args.operands.iter().zip([Read, Write]) {
        analysis.touch(access, file, false);
    }
}

fn database(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let statements = call
        .args
        .operands_from(1)
        .iter()
        .chain(call.args.values(&["-c", "-cmd"]))
        .chain([call.stdin]);
    let script = Word::listing(&statements.cloned().collect::<Vec<_>>()).text;
    let mut changes = false;
    for statement in script.split([';', '\n']) {
        let words: Vec<&str> =
            statement.split([' ', '(', ')', ',']).filter(|word| !word.is_empty()).collect();
        let verb = words.first().map(|verb| verb.to_ascii_lowercase()).unwrap_or_default();
        changes |= acts::statements::changes_data(statement);
        for (before, word) in words.iter().zip(words.iter().skip(1)) {
            let (before, file) =
                (before.to_ascii_lowercase(), Word::pattern(word.trim_matches(['\'', '"'])));
            let is_quoted = word.starts_with('\'') && file.text.contains('.');
            if matches!(before.as_str(), ".import" | ".read" | "--csv")
                || (is_quoted
                    && (matches!(before.as_str(), "from" | "join") || before.starts_with("read_")))
            {
                analysis.read(&file);
            } else if (matches!(before.as_str(), ".output" | ".once" | ".backup")
                && file.text.contains('.'))
                || (is_quoted && verb == "copy" && before == "to")
            {
                analysis.write(&file);
            }
        }
    }
    for file in call.args.operands.iter().take(1).filter(|file| file.text != ":memory:") {
        analysis.read(file);
        if changes {
            analysis.write(file);
        }
    }
}

fn notebook(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    if matches!(call.args.operand(0), "nbconvert" | "execute") {
        let access = if call.args.has(&["--inplace", "--clear-output"]) { Write } else { Read };
        analysis.touch_all(access, call.args.operands_from(1), false);
    }
}

fn snapshots(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    if call.args.has(&["-u", "--update", "--updateSnapshot"]) {
        analysis.change_unnamed();
    }
}

fn terraform(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    if call.args.operand(0) == "fmt" {
        let paths = call.args.paths_from(1);
        analysis.child(call.args.value(&["-chdir"]), |analysis| {
            formatters::TERRAFORM.apply(analysis, &call.args, &paths)
        });
    }
}

fn make(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    let is_known = if call.name == "make" {
        scripts::make::run(analysis, &call.args)
    } else {
        let (options, words) = call.leading();
        scripts::just::run(analysis, &options, words)
    };
    if !is_known
        && !call.args.has(&["-n", "--dry-run"])
        && call
            .args
            .operands
            .iter()
            .any(|target| matches!(target.text.as_str(), "fmt" | "format" | "fix"))
    {
        analysis.change_unnamed();
    }
}
