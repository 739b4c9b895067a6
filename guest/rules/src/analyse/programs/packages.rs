//! Package managers: what they add, the manifests that they rewrite, and the commands that they run.

use super::Role::Prints;
use super::{Args, Invocation, Program, Words, formatters, interpreters, program};
use crate::analyse::{Analysis, scripts};
use crate::effects::{Fact, Word};
use crate::path;
use crate::text::UNKNOWN;

const PIP_VALUED: &[&str] = &[
    "-r", "-c", "-e", "-i", "-f", "-t", "-p", "-G", "-E", "--requirement", "--requirements",
    "--constraint", "--editable", "--index-url", "--extra-index-url", "--index", "--find-links",
    "--target", "--prefix", "--root", "--python", "--python-version", "--platform", "--group",
    "--extra", "--optional", "--directory", "--project", "--package", "--with", "--cache-dir",
    "--no-binary", "--only-binary", "--trusted-host", "--timeout", "--retries", "--proxy",
    "--upgrade-strategy", "--progress-bar", "--source", "--env-file", "--report", "--log", "-C",
];

pub const PROGRAMS: &[Program] = &[
    program(&["npm"], Prints(manage)).valued(&[
        "-w", "-C", "--prefix", "--workspace", "--registry", "--omit", "--include", "--tag",
        "--cache", "--loglevel", "--only", "--location", "--package",
    ]),
    program(&["pnpm", "yarn", "bun"], Prints(manage)).valued(&[
        "-F", "-C", "-e", "--filter", "--dir", "--cwd", "--registry", "--reporter",
        "--network-timeout", "--store-dir", "--eval",
    ]),
    program(&["pip", "pipx", "uv", "poetry", "pipenv", "pdm", "rye", "hatch"], Prints(manage))
        .valued(PIP_VALUED),
    program(&["conda", "mamba", "micromamba", "pixi"], Prints(manage))
        .valued(&["-n", "-p", "-c", "-f", "--name", "--prefix", "--channel", "--file"]),
    program(&["cargo"], Prints(manage)).valued(&[
        "-p", "-F", "-C", "-Z", "-j", "--package", "--features", "--manifest-path", "--path",
        "--git", "--branch", "--tag", "--rev", "--rename", "--registry", "--target", "--version",
        "--root", "--precise", "--config", "--color", "--bin", "--test", "--profile",
    ]),
    program(&["go"], Prints(manage)).valued(&["-C", "-o", "-tags", "-run", "-require", "-modfile"]),
    program(&["bundle", "gem"], Prints(manage))
        .valued(&["-v", "-g", "-s", "--version", "--group", "--source"]),
    program(
        &["apt", "apt-get", "apk", "dnf", "yum", "zypper", "brew", "port", "snap"],
        Prints(manage),
    )
    .valued(&["-o", "-t"]),
    program(&["composer", "deno", "dotnet", "flutter", "dart", "expo"], Prints(manage))
        .valued(&["-d", "-v", "--working-dir", "--version"]),
];

/// The subcommands and files of one package manager. A subcommand of two words has a colon, as in `mod:tidy`.
struct Manager {
    names: Words,
    /// Subcommands that add the packages that they name.
    adds: Words,
    /// Other subcommands that rewrite the manifest.
    edits: Words,
    /// Subcommands that rewrite only the lock file.
    locks: Words,
    /// Subcommands that run the command after them.
    runs: Words,
    /// The manifest and lock file that it rewrites.
    files: (&'static str, &'static str),
    /// The manifests in which a package may already be declared.
    declared: Words,
}

const SYSTEM: Manager = Manager {
    names: &[],
    adds: &["install", "add"],
    edits: &[],
    locks: &[],
    runs: &[],
    files: ("", ""),
    declared: &[],
};
const NODE: Manager = Manager {
    adds: &["install", "i", "in", "add"],
    edits: &[
        "uninstall", "remove", "rm", "un", "init", "pkg:set", "pkg:delete", "version:patch",
        "version:minor", "version:major",
    ],
    locks: &["update", "up", "upgrade", "dedupe", "audit:fix"],
    runs: &["exec", "x", "dlx"],
    declared: &["package.json"],
    ..SYSTEM
};
const PYTHON: Manager = Manager {
    adds: &["add"],
    edits: &["remove", "init"],
    locks: &["lock", "update"],
    runs: &["run", "tool:run"],
    declared: &[
        "pyproject.toml", "requirements.txt", "requirements-dev.txt", "Pipfile", "environment.yml",
    ],
    ..SYSTEM
};
const INSTALLER: Manager = Manager { runs: &["run"], declared: PYTHON.declared, ..SYSTEM };

const MANAGERS: &[Manager] = &[
    Manager { names: &["npm"], files: ("package.json", "package-lock.json"), ..NODE },
    Manager { names: &["pnpm"], files: ("package.json", "pnpm-lock.yaml"), ..NODE },
    Manager {
        names: &["yarn"],
        adds: &["add", "global:add"],
        files: ("package.json", "yarn.lock"),
        ..NODE
    },
    Manager {
        names: &["bun"],
        adds: &["add", "a", "install", "i"],
        files: ("package.json", "bun.lock"),
        ..NODE
    },
    Manager { names: &["expo"], files: ("package.json", ""), ..NODE },
    Manager {
        names: &["deno"],
        adds: &["add", "install"],
        edits: &["remove"],
        files: ("deno.json", "deno.lock"),
        ..SYSTEM
    },
    Manager {
        names: &["pip", "pipx", "conda", "mamba", "micromamba"],
        adds: &["install", "inject"],
        ..INSTALLER
    },
    Manager {
        names: &["uv"],
        adds: &["add", "pip:install", "tool:install"],
        files: ("pyproject.toml", "uv.lock"),
        ..PYTHON
    },
    Manager { names: &["poetry"], files: ("pyproject.toml", "poetry.lock"), ..PYTHON },
    Manager { names: &["pdm"], files: ("pyproject.toml", "pdm.lock"), ..PYTHON },
    Manager { names: &["rye", "hatch"], files: ("pyproject.toml", ""), ..PYTHON },
    Manager { names: &["pixi"], files: ("pixi.toml", "pixi.lock"), ..PYTHON },
    Manager {
        names: &["pipenv"],
        adds: &["install"],
        edits: &["uninstall"],
        files: ("Pipfile", "Pipfile.lock"),
        ..PYTHON
    },
    Manager {
        names: &["cargo"],
        adds: &["add", "install", "binstall"],
        edits: &["remove", "rm", "init", "upgrade"],
        locks: &["update", "generate-lockfile"],
        files: ("Cargo.toml", "Cargo.lock"),
        declared: &["Cargo.toml"],
        ..SYSTEM
    },
    Manager {
        names: &["go"],
        adds: &["get", "install"],
        edits: &["mod:tidy", "mod:edit", "mod:init"],
        files: ("go.mod", "go.sum"),
        declared: &["go.mod"],
        ..SYSTEM
    },
    Manager {
        names: &["bundle"],
        adds: &["add"],
        edits: &["remove"],
        locks: &["update", "lock"],
        runs: &["exec"],
        files: ("Gemfile", "Gemfile.lock"),
        declared: &["Gemfile"],
    },
    Manager {
        names: &["composer"],
        adds: &["require", "req"],
        edits: &["remove"],
        locks: &["update"],
        files: ("composer.json", "composer.lock"),
        declared: &["composer.json"],
        ..SYSTEM
    },
    Manager {
        names: &["flutter", "dart"],
        adds: &["pub:add"],
        edits: &["pub:remove"],
        files: ("pubspec.yaml", "pubspec.lock"),
        ..SYSTEM
    },
    Manager {
        names: &["dotnet"],
        adds: &["add:package", "package:add", "tool:install"],
        files: ("*.csproj", ""),
        ..SYSTEM
    },
];

/// Subcommands that only report.
const QUERIES: &[&str] = &[
    "list", "ls", "show", "view", "info", "freeze", "outdated", "why", "explain", "tree", "search",
    "metadata", "help", "pip:list", "pip:show",
];

/// Installers that a project never counts among its dependencies.
const TOOLING: &[&str] = &["pip", "setuptools", "wheel", "npm"];

/// Names of package scripts that rewrite files by convention. This guess is for a script that cannot be opened.
const REWRITING_SCRIPTS: &[&str] = &[
    "format", "fmt", "fix", "lint:fix", "lint-fix", "format:fix", "format:write", "prettier:write",
];

fn manage(analysis: &mut Analysis, call: &Invocation) -> Word {
    let manager =
        MANAGERS.iter().find(|manager| manager.names.contains(&call.name)).unwrap_or(&SYSTEM);
    let is_node = matches!(call.name, "npm" | "pnpm" | "yarn" | "bun");
    if is_node && scripts::package::run(analysis, call.name, call.words, call.valued) {
        return Word::unknown();
    }
    let (global, mut rest) = call.leading();
    // Some words only choose where the subcommand acts, as in `cargo +nightly`, `yarn workspace web` and
    // `dotnet add App.csproj`.
    let chosen = match rest {
        [toolchain, ..] if toolchain.text.starts_with('+') => 1,
        [workspace, _, ..] if workspace.text == "workspace" => 2,
        _ => 0,
    };
    rest = rest.get(chosen..).unwrap_or_default();
    let mut args = Args::parse(rest, call.valued);
    if call.name == "dotnet" && args.operand(2) == "package" {
        args.operands.remove(1);
    }
    if let Some(count) = subcommand(manager.runs, &args) {
        let (options, command) = Args::leading(rest.get(count..).unwrap_or_default(), call.valued);
        let folder = options
            .value(&["--directory"])
            .or(global.value(&["-C", "--dir", "--cwd", "--directory"]));
        return analysis.child(folder, |analysis| run(analysis, command, call.stdin));
    }
    analysis.effects.opaque |= subcommand(QUERIES, &args).is_none();
    if !call.args.has(&["--dry-run", "-diff", "--help", "-h"]) {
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
        let member = chosen == 2
            || call
                .args
                .value(if call.name == "cargo" {
                    &["-p", "--package"]
                } else {
                    &["-F", "--filter", "-w", "--workspace", "--package"]
                })
                .is_some();
        let folder = if member { Some(Word::unknown().or_some_file()) } else { folder.cloned() };
        analysis.child(folder.as_ref(), |analysis| change(analysis, manager, call, &args));
        builtin_tool(analysis, call, &args, rest);
    }
    Word::unknown()
}

/// How many operands the subcommand takes up, if it is one of `names`.
fn subcommand(names: &[&str], args: &Args) -> Option<usize> {
    let two =
        names.contains(&format!("{}:{}", args.operand(0), args.operand(1)).as_str()).then_some(2);
    two.or(names.contains(&args.operand(0)).then_some(1))
}

/// Follows the command after a subcommand such as `run`. `uv run script.py` runs the script with Python.
fn run(analysis: &mut Analysis, command: &[Word], stdin: &Word) -> Word {
    match command.first() {
        Some(script) if script.text.ends_with(".py") || script.text == "-" => {
            analysis.run_wrapped(&[&[Word::new("python")], command].concat(), stdin)
        }
        _ => analysis.run_wrapped(command, stdin),
    }
}

fn change(analysis: &mut Analysis, manager: &Manager, call: &Invocation, args: &Args) {
    let (manifest, lock) = manager.files;
    let named = subcommand(manager.adds, args).map_or(&[][..], |count| args.operands_from(count));
    let editable = args.values(&["-e", "--editable"]).filter(|source| source.text.contains("://"));
    let settings =
        args.operands.iter().filter(|_| args.operand(0) == "pkg" && args.operand(1) == "set");
    let set =
        settings.filter_map(|setting| Some(Word::new(setting.text.split_once("ependencies.")?.1)));
    let specs: Vec<Word> = named
        .iter()
        .chain(editable)
        .chain(
            args.values(&["-require"]).chain(args.values(&["--git"]).filter(|_| named.is_empty())),
        )
        .cloned()
        .chain(set)
        .collect();
    let is_local = (analysis.scope.throwaway && matches!(call.name, "pip" | "uv"))
        || args.has(&["--path"])
        || (call.name == "pnpm" && args.has(&["--workspace"]));
    let elsewhere = call.args.has(&["-g", "--global", "--no-save"])
        || matches!(args.operand(0), "pip" | "tool" | "global")
        || (matches!(call.name, "cargo" | "go") && args.operand(0).ends_with("install"));
    let names: Vec<String> = specs
        .iter()
        .filter(|_| !is_local)
        .filter_map(|spec| package_name(&spec.text, call.name))
        .collect();
    // A script installs the project's tools and tidies its manifests on every run. That adds no dependency unless a
    // manifest gains a name.
    if analysis.in_script() && (elsewhere || manifest.is_empty() || names.is_empty()) {
        return;
    }
    for name in names {
        analysis.note(Fact::Package {
            name,
            folder: analysis.scope.cwd.clone(),
            manifests: manager.declared,
        });
    }
    let edits = !elsewhere && (!named.is_empty() || subcommand(manager.edits, args).is_some());
    let locks = edits
        || args.has(&["--package-lock-only", "--lockfile-only"])
        || (!elsewhere
            && subcommand(manager.locks, args).is_some()
            && !args.has(&["--check", "--locked"]));
    for (file, changes) in [(manifest, edits), (lock, locks)] {
        match args.operand(0) {
            _ if !changes || file.is_empty() => {}
            "pkg" | "init" => analysis.write(&Word::pattern(file)),
            _ => analysis.write_around(&Word::pattern(file), false),
        }
    }
}

/// The name in a requirement such as `httpx[http2]>=0.27` or `@scope/kit@2`. `None` for a local path.
fn package_name(spec: &str, program: &str) -> Option<String> {
    let is_archive =
        [".whl", ".tgz", ".tar.gz", ".txt", ".deb", "/"].iter().any(|end| spec.ends_with(end));
    let is_local = spec.starts_with(['.', '/', '~', UNKNOWN])
        || spec.starts_with("file:")
        || spec.contains("workspace:");
    if spec.contains("://") {
        return Some(spec.to_owned());
    }
    let ends = |(at, c): &(usize, char)| {
        "<>=!~[; ".contains(*c) || (*c == '@' && *at > 0) || (*c == ':' && program == "composer")
    };
    let name = spec.get(..spec.char_indices().find(ends).map_or(spec.len(), |(at, _)| at))?;
    let is_own = program == "go" && (!name.contains('.') || spec.ends_with("@none"));
    let is_folder = matches!(program, "pip" | "uv" | "poetry") && name.contains('/');
    (!(name.is_empty() || is_local || is_archive || is_own || is_folder || TOOLING.contains(&name)))
        .then(|| name.to_owned())
}

/// The formatters, generators and script runners that come with a package manager.
fn builtin_tool(analysis: &mut Analysis, call: &Invocation, args: &Args, words: &[Word]) {
    let here = [Word::new(".")];
    let fixes = args.has(&["--fix"])
        || args.operands.iter().any(|word| matches!(word.text.as_str(), "--fix" | "--write"));
    let checks = call
        .words
        .iter()
        .any(|word| matches!(word.text.as_str(), "--check" | "--verify-no-changes"));
    match (call.name, args.operand(0)) {
        ("cargo", "fmt") if !checks => {
            let files: Vec<Word> =
                args.operands.iter().filter(|word| word.text.ends_with(".rs")).cloned().collect();
            formatters::RUST.apply(analysis, args, if files.is_empty() { &here } else { &files });
        }
        ("cargo", tool) if tool == "fix" || (tool == "clippy" && fixes) => {
            formatters::RUST.apply(analysis, args, &here)
        }
        ("cargo", "new") => {
            args.operands_from(1).iter().for_each(|folder| analysis.write_within(folder))
        }
        ("go", "fmt" | "fix") => formatters::GO.apply(analysis, args, &args.paths_from(1)),
        ("dart", "format") => formatters::DART.apply(analysis, args, &args.paths_from(1)),
        ("cargo", "vendor") | ("go", "mod")
            if args.operands.iter().any(|word| word.text == "vendor") =>
        {
            analysis.write_within(&Word::new("vendor"))
        }
        ("pip" | "conda", "uninstall") if !analysis.scope.throwaway => {
            analysis.note(Fact::Uninstall)
        }
        ("deno", "fmt") => formatters::DENO.apply(analysis, args, &args.paths_from(1)),
        ("deno", "eval") => interpreters::code(analysis, call, args.operands.get(1), &[]),
        ("bun", _) if call.args.has(&["-e", "--eval"]) => {
            interpreters::code(analysis, call, call.args.value(&["-e", "--eval"]), &[])
        }
        ("bun" | "deno", first)
            if let [file, ..] = args.operands_from(usize::from(first == "run"))
                && [".js", ".mjs", ".cjs", ".ts", ".mts"]
                    .iter()
                    .any(|end| file.text.ends_with(end)) =>
        {
            let own = words.iter().position(|word| word == file).unwrap_or_default();
            scripts::file::interpret(analysis, call.name, words.split_at(own).1, &[])
        }
        ("dotnet", "format") if !checks => analysis.change_unnamed(),
        ("pnpm" | "yarn" | "bun", tool)
            if formatters::is_known(tool) || matches!(tool, "jest" | "vitest" | "tsc") =>
        {
            analysis.run(words, call.stdin);
        }
        ("npm" | "pnpm" | "yarn" | "bun", first) => {
            let script =
                if matches!(first, "run" | "run-script") { args.operand(1) } else { first };
            if fixes || (REWRITING_SCRIPTS.contains(&script) && !checks) {
                analysis.change_unnamed();
            }
        }
        _ => {}
    }
}
