//! Formatters, and linters that can fix what they find.

use super::Role::Formats;
use super::{Args, Invocation, Program, Words, program};
use crate::analyse::Analysis;
use crate::effects::Access::{Read, Write};
use crate::effects::Word;
use crate::path;

const PYTHON: &str = "*.{py,pyi}";
const SCRIPTS: &str = "*.{js,jsx,mjs,cjs,ts,tsx,vue}";
const WEB: &str = "*.{js,jsx,mjs,cjs,ts,tsx,vue,json,css,scss,html,md,yaml,yml}";
pub const RUST: Formatter = always("*.rs").unless(&["--check", "--emit"]);
pub const GO: Formatter = always("*.go").unless(&["-n"]);
pub const TERRAFORM: Formatter = always("*.{tf,tfvars}").unless(&["-check", "--no-write"]);
pub const DART: Formatter = always("*.dart").unless(&["--output", "-o"]);
pub const DENO: Formatter = always(WEB).unless(&["--check"]);

pub(super) const PROGRAMS: &[Program] = &[
    program(&["black"], Formats(always(PYTHON).unless(&["--check", "--diff", "-c"]))).valued(&[
        "-l", "-t", "-c", "--line-length", "--target-version", "--config", "--exclude",
        "--extend-exclude", "--include",
    ]),
    program(
        &["isort"],
        Formats(always(PYTHON).unless(&["--check", "--check-only", "-c", "--diff"])),
    )
    .valued(&["-l", "-s", "--profile", "--line-length", "--skip", "--settings-path"]),
    program(
        &["ruff"],
        Formats(
            when(&["--fix", "--fix-only", "--add-noqa", "format"], PYTHON)
                .unless(&["--check", "--diff"])
                .subcommands(&["format", "check"]),
        ),
    )
    .valued(&[
        "--config", "--select", "--ignore", "--extend-select", "--exclude", "--line-length",
        "--target-version", "--output-format",
    ]),
    program(
        &["autopep8", "yapf", "autoflake", "docformatter"],
        Formats(when(&["-i", "--in-place"], PYTHON)),
    )
    .valued(&["--max-line-length", "--style"]),
    program(&["pyupgrade"], Formats(always(PYTHON))),
    program(&["prettier"], Formats(when(&["-w", "--write"], WEB))).valued(&[
        "--config", "--ignore-path", "--parser", "--plugin", "--log-level", "--tab-width",
        "--print-width", "--trailing-comma",
    ]),
    program(&["eslint", "oxlint", "standard"], Formats(when(&["--fix"], SCRIPTS)))
        .valued(&[
            "-c", "-f", "-o", "--config", "--ext", "--format", "--rule", "--max-warnings",
            "--ignore-pattern", "--output-file",
        ])
        .outputs(&["-o", "--output-file"]),
    program(
        &["biome"],
        Formats(
            when(&["--write", "--apply", "--apply-unsafe", "--fix"], WEB)
                .subcommands(&["format", "check", "lint"]),
        ),
    ),
    program(&["stylelint"], Formats(when(&["--fix"], "*.{css,scss,less}"))).valued(&["--config"]),
    program(&["markdownlint", "markdownlint-cli2"], Formats(when(&["--fix"], "*.md")))
        .valued(&["-c", "--config"]),
    program(&["rustfmt"], Formats(RUST))
        .valued(&["--edition", "--config", "--config-path", "--emit"]),
    program(&["gofmt", "goimports", "gofumpt"], Formats(when(&["-w"], "*.go")))
        .valued(&["-r", "-local"]),
    program(
        &["golangci-lint"],
        Formats(when(&["--fix", "fmt"], "*.go").subcommands(&["run", "fmt"])),
    )
    .valued(&["-c", "-E", "-D", "--config", "--timeout"]),
    program(
        &["clang-format"],
        Formats(when(&["-i"], "*.{c,h,cc,cpp,hpp}").unless(&["--dry-run", "-n"])),
    )
    .valued(&["-style", "--style"]),
    program(&["shfmt"], Formats(when(&["-w", "--write"], "*.sh"))).valued(&["-i", "-ln"]),
    program(
        &["rubocop"],
        Formats(when(
            &["-a", "-A", "--autocorrect", "--autocorrect-all", "--auto-correct"],
            "*.rb",
        )),
    )
    .valued(&["-c", "--only"]),
    program(&["stylua"], Formats(always("*.lua").unless(&["--check", "-c"]))),
    program(&["swiftformat"], Formats(always("*.swift").unless(&["--lint", "--dryrun"]))),
    program(&["ktlint"], Formats(when(&["-F", "--format"], "*.{kt,kts}"))),
    program(
        &["taplo"],
        Formats(
            when(&["fmt", "format"], "*.toml")
                .unless(&["--check"])
                .subcommands(&["fmt", "format", "check", "lint"]),
        ),
    ),
    program(
        &["sqlfluff"],
        Formats(when(&["fix", "format"], "*.sql").subcommands(&["fix", "format", "lint"])),
    )
    .valued(&["-d", "--dialect"]),
    program(
        &["nbstripout"],
        Formats(
            always("*.ipynb").unless(&["--dry-run", "--verify", "--install", "--status", "-t"]),
        ),
    ),
    program(
        &["google-java-format"],
        Formats(when(&["-i", "-r", "--replace"], "*.java").unless(&["-n", "--dry-run"])),
    ),
    program(&["standardrb"], Formats(when(&["--fix"], "*.rb"))),
    program(&["codespell", "typos"], Formats(when(&["-w", "--write-changes"], "*")))
        .valued(&["-L", "-S", "--skip"]),
];

pub struct Formatter {
    /// A glob for the files that it formats when it is given a folder.
    files: &'static str,
    /// The options or subcommands that make it write. If there are none, it always writes.
    when: Words,
    /// The options that make it only report.
    unless: Words,
    subcommands: Words,
}

const fn always(files: &'static str) -> Formatter {
    when(&[], files)
}

const fn when(when: Words, files: &'static str) -> Formatter {
    Formatter { files, when, unless: &[], subcommands: &[] }
}

impl Formatter {
    const fn unless(self, unless: Words) -> Self {
        Self { unless, ..self }
    }

    const fn subcommands(self, subcommands: Words) -> Self {
        Self { subcommands, ..self }
    }

    pub(super) fn follow(&self, analysis: &mut Analysis, call: &Invocation) {
        let skipped = usize::from(self.subcommands.contains(&call.args.operand(0)));
        // If every operand may be the value of an option, they are more likely paths than the whole folder is.
        let paths = Some(call.args.sure_operands_from(skipped)).filter(|sure| !sure.is_empty());
        self.apply(analysis, &call.args, &paths.unwrap_or_else(|| call.args.paths_from(skipped)));
    }

    pub fn apply(&self, analysis: &mut Analysis, args: &Args, paths: &[Word]) {
        analysis.effects.opaque = true;
        let asked =
            self.when.is_empty() || args.has(self.when) || self.when.contains(&args.operand(0));
        let writes = asked
            && !args.has(self.unless)
            && !args
                .has(&["--help", "--version", "-h", "-V", "--stdin-filename", "--stdin-filepath"]);
        for operand in paths {
            // Formatters expand quoted globs themselves. Go writes `./...` for a folder and everything below it.
            let text = operand.text.trim_end_matches("...");
            let files =
                Word { skips_ignored: true, ..operand.with_text(text).with_stars_expanded() };
            if path::has_extension(text) || text == "-" || !files.is_known() {
                analysis.touch(if writes { Write } else { Read }, &files, false);
            } else if writes {
                analysis.write(&Word { skips_hidden: true, ..files.below(self.files) });
            }
        }
    }
}
