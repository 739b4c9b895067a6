//! Package managers: what they add, the manifests that they rewrite, and the commands that they run.

mod changes;
mod managers;
mod members;
mod tools;

use super::Role::Prints;
use super::{Args, Invocation, Program, following, program};
use crate::analyse::Analysis;
use crate::analyse::scripts::package::{self, Outcome};
use crate::effects::Word;
use crate::path;
use managers::Manager;
use members::Member;

const PIP_VALUED: &[&str] = &[
    "-r", "-c", "-e", "-i", "-f", "-t", "-p", "-G", "-E", "--requirement", "--requirements",
    "--constraint", "--editable", "--index-url", "--extra-index-url", "--index", "--find-links",
    "--target", "--prefix", "--root", "--python", "--python-version", "--platform", "--group",
    "--extra", "--optional", "--directory", "--project", "--package", "--with", "--cache-dir",
    "--no-binary", "--only-binary", "--trusted-host", "--timeout", "--retries", "--proxy",
    "--upgrade-strategy", "--progress-bar", "--source", "--env-file", "--report", "--log", "-C",
    "-P", "-b", "--bump", "--prerelease", "--user!", "--script",
];

pub(super) const PROGRAMS: &[Program] = &[
    program(&["npm"], Prints(manage)).valued(&[
        "-w", "-C", "--prefix", "--workspace", "--registry", "--omit", "--include", "--tag",
        "--cache", "--loglevel", "--only", "--location", "--package", "-c", "--call", "-m",
    ]),
    program(&["pnpm", "yarn", "bun"], Prints(manage)).valued(&[
        "-F", "-C", "-e", "--filter", "--dir", "--cwd", "--registry", "--reporter",
        "--network-timeout", "--store-dir", "--eval", "--package", "--workspace!",
    ]),
    program(&["pipx"], Prints(manage))
        .valued(&["--python", "--spec", "--suffix", "--pip-args", "--index-url"]),
    program(&["pip", "uv", "poetry", "pipenv", "pdm", "rye", "hatch"], Prints(manage))
        .valued(PIP_VALUED),
    program(&["conda", "mamba", "micromamba", "pixi"], Prints(manage))
        .valued(&["-n", "-p", "-c", "-f", "--name", "--prefix", "--channel", "--file"]),
    program(&["cargo"], Prints(manage)).valued(&[
        "-p", "-F", "-C", "-Z", "-j", "--package", "--features", "--manifest-path", "--path",
        "--git", "--branch", "--tag", "--rev", "--rename", "--registry", "--target", "--version",
        "--vers", "--root", "--precise", "--config", "--color", "--bin", "--test", "--profile",
    ]),
    program(&["go"], Prints(manage)).valued(&["-C", "-o", "-tags", "-run", "-require", "-modfile"]),
    program(&["bundle", "gem"], Prints(manage))
        .valued(&["-v", "-g", "-s", "--version", "--group", "--source", "--install-dir"]),
    program(
        &[
            "apt", "apt-get", "apk", "dnf", "yum", "zypper", "brew", "port", "snap", "luarocks",
            "flatpak", "winget", "choco", "scoop",
        ],
        Prints(manage),
    )
    .valued(&["-o", "-t"]),
    program(&["composer", "deno", "flutter", "dart", "expo", "swift"], Prints(manage))
        .valued(&["-d", "--working-dir"]),
    program(&["dotnet"], Prints(manage))
        .valued(&["-v", "-s", "-f", "-n", "--version", "--tool-path"]),
];

/// Subcommands that only report.
const QUERIES: &[&str] = &[
    "list", "ls", "show", "view", "info", "freeze", "outdated", "why", "explain", "tree", "search",
    "metadata", "help", "pip list", "pip show",
];

fn manage(analysis: &mut Analysis, call: &Invocation) -> Word {
    if !matches!(call.name, "npm" | "pnpm" | "yarn" | "bun") {
        return follow(analysis, call);
    }
    let again = |analysis: &mut Analysis, words: &[Word]| {
        analysis.run_wrapped(&[&[Word::new("yarn")], words].concat(), call.stdin)
    };
    let (global, rest) = call.leading();
    let member = match (call.name, rest) {
        ("yarn", [first, name, words @ ..]) if first.text == "workspace" => {
            return Member::named(analysis, &name.text).enter(analysis, |it| again(it, words));
        }
        ("yarn", [first, verb, words @ ..])
            if first.text == "workspaces" && matches!(&*verb.text, "foreach" | "run") =>
        {
            let (_, words) =
                Args::leading(words, &["-j", "--jobs", "--include", "--exclude", "--from"]);
            return Member::Unknown.enter(analysis, |it| again(it, words));
        }
        // The options after a program's name are that program's.
        ("pnpm" | "bun", [first, words @ ..])
            if !package::is_built_in(&first.text)
                || matches!(&*first.text, "exec" | "dlx" | "x") =>
        {
            let mut own = global;
            if matches!(&*first.text, "run" | "exec") {
                own.options.extend(Args::leading(words, call.valued).0.options);
            }
            Member::chosen(analysis, call, &own)
        }
        _ => Member::chosen(analysis, call, &call.args),
    };
    member.enter(analysis, |analysis| {
        let outcome = match member {
            Member::Unknown | Member::Every => Outcome::Unknown,
            _ => package::run(analysis, call.name, call.words, call.valued),
        };
        match outcome {
            Outcome::Followed => Word::unknown(),
            _ => local_program(analysis, call, outcome).unwrap_or_else(|| follow(analysis, call)),
        }
    })
}

/// pnpm, Yarn and Bun run an installed program if no script has its name, as in `pnpm prisma generate`.
fn local_program(analysis: &mut Analysis, call: &Invocation, script: Outcome) -> Option<Word> {
    let (global, mut words) = call.leading();
    if words.first()?.text == "run" {
        words = Args::leading(words.get(1..)?, call.valued).1;
    }
    let name = words.first().map(|name| name.text.as_str()).filter(|_| call.name != "npm")?;
    if package::is_built_in(name)
        || name.contains([':', '.', '/'])
        || matches!(name, "test" | "build")
    {
        return None;
    }
    analysis.effects.opaque = true;
    if script == Outcome::NoSuchScript || following::is_distinct(name) {
        let folder = global.value(&["-C", "--dir", "--cwd"]);
        return Some(analysis.child(folder, |analysis| analysis.run(words, call.stdin)));
    }
    following::guess(analysis, words);
    None
}

fn follow(analysis: &mut Analysis, call: &Invocation) -> Word {
    let manager = Manager::named(call.name);
    let (global, rest) = call.leading();
    // Some words only choose where the subcommand acts, as in `cargo +nightly` and `dotnet add App.csproj`.
    let rest = rest
        .split_first()
        .filter(|(first, _)| first.text.starts_with('+'))
        .map_or(rest, |(_, rest)| rest);
    let is_project =
        |at: usize, word: &Word| call.name == "dotnet" && at == 1 && word.text.ends_with("proj");
    let own: Vec<Word> = rest
        .iter()
        .enumerate()
        .filter(|(at, word)| !is_project(*at, word))
        .map(|(_, word)| word.clone())
        .collect();
    let mut args = Args::parse(&own, call.valued);
    if call.name == "dotnet" && args.operand(2) == "package" {
        args = Args::parse(
            &[own.get(..1).unwrap_or_default(), own.get(2..).unwrap_or_default()].concat(),
            call.valued,
        );
    }
    if let Some(count) = subcommand(manager.runs, &args) {
        let valued =
            [call.valued, &["-m!", "--*", "--module!", "--shell-mode!", "--live-stream!"]].concat();
        let (options, command) = Args::leading(rest.get(count..).unwrap_or_default(), &valued);
        let folder = options
            .value(&["--directory", "--cwd"])
            .or(global.value(&["-C", "--dir", "--cwd", "--directory"]));
        let line = options.value(&["-c", "--call"]).filter(|_| call.name == "npm");
        let command = line.map_or(command, std::slice::from_ref);
        return analysis.child(folder, |analysis| run(analysis, command, call.stdin));
    }
    analysis.effects.opaque |= subcommand(QUERIES, &args).is_none();
    let simulates = call.name.starts_with("apt") && call.args.has(&["-s", "--simulate"]);
    let only_tells = args.operands.is_empty() && call.args.has(&["-v", "-V", "--version"]);
    if !call.args.has(&["--dry-run", "-diff", "-json", "-print", "--help", "-h"])
        && !simulates
        && !only_tells
    {
        let manifest = call
            .args
            .value(&["--manifest-path"])
            .map(|file| Word::new(path::join(".", path::parent(&file.text))));
        let folder = call
            .args
            .value(&[
                "-C", "--dir", "--cwd", "--directory", "--project", "--working-dir", "--prefix",
            ])
            .or(manifest.as_ref());
        let member =
            call.args.has(if call.name == "cargo" { &["-p", "--package"] } else { &["--package"] });
        let folder = if member { Some(Word::unknown().or_some_file()) } else { folder.cloned() };
        analysis.child(folder.as_ref(), |analysis| changes::follow(analysis, manager, call, &args));
        tools::follow(analysis, call, &args, rest);
    }
    Word::unknown()
}

/// How many operands the subcommand takes up, if it is one of `names`.
fn subcommand(names: &[&str], args: &Args) -> Option<usize> {
    names.iter().filter(|name| args.start_with(name)).map(|name| name.split(' ').count()).max()
}

/// Follows the command after a subcommand such as `run`. `uv run script.py` runs the script with Python.
fn run(analysis: &mut Analysis, command: &[Word], stdin: &Word) -> Word {
    match command.first() {
        Some(script) if script.text.ends_with(".py") || script.text == "-" => {
            analysis.run_wrapped(&[&[Word::new("python")], command].concat(), stdin)
        }
        None => Word::unknown(),
        _ => {
            analysis.mark_wrapper();
            analysis.run_or_script(command, stdin)
        }
    }
}
