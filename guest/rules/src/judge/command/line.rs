//! A command line, with the differences that do not matter taken out.

use super::operands::{self, Operand};
use crate::analyse::programs::{self, Args, canonical, git, spellings};
use crate::effects::Word;
use crate::path;

/// These write a long option with one dash, so `-destroy` is not a row of letters.
const SINGLE_DASH: &[&str] = &[
    "terraform", "tofu", "terragrunt", "go", "gofmt", "find", "java", "ffmpeg", "openssl",
    "xcodebuild", "packer", "vault", "nomad", "consul", "sqlite3", "kill", "pkill", "killall",
];

pub struct Line {
    pub program: String,
    /// Each option in its usual spelling. A row of letters such as `-rf` is here as `-r` and `-f`.
    pub options: Vec<(String, Option<String>)>,
    /// The operands as they are written, and then as they are more usually spelled.
    pub forms: Vec<Vec<Operand>>,
    /// How many operands come before `--`.
    pub before_dashes: Option<usize>,
    /// The command or script that a wrapper or an interpreter starts, with its arguments.
    pub started: Vec<Word>,
}

impl Line {
    pub fn new(words: &[Word]) -> Option<Self> {
        let (first, rest) = words.split_first()?;
        let program = canonical(path::name(&first.text));
        if let Some((program, subcommand)) = plugin(program) {
            return Self::new(&[&[Word::new(program), Word::new(subcommand)], rest].concat());
        }
        let (args, started) = programs::split(program, rest)
            .unwrap_or_else(|| (programs::guessed(program, rest), Vec::new()));
        let forms = operands::forms(program, &args);
        let mut options = options(program, rest, &args);
        if program == "git" {
            options.extend(settings_of_git(rest));
        }
        options
            .extend(operands::implied_options(program, &args).map(|name| (name.to_owned(), None)));
        let before_dashes = args.before_dashes.or_else(|| operands::implied_dashes(program, &args));
        Some(Self { program: program.to_owned(), options, forms, before_dashes, started })
    }

    pub fn operands(&self) -> &[Operand] {
        self.forms.first().map_or(&[], Vec::as_slice)
    }

    /// A value such as `core.hooksPath` also matches `core.hooksPath=/dev/null`.
    pub fn has(&self, option: &str, value: Option<&str>) -> bool {
        let fits = |wanted: &str, given: &str| {
            [given, given.split('=').next().unwrap_or(given)]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(wanted))
        };
        self.options.iter().filter(|(name, _)| name == option).any(|(_, given)| {
            value.is_none_or(|wanted| given.as_deref().is_some_and(|given| fits(wanted, given)))
        })
    }

    pub fn asks_for_help(&self) -> bool {
        self.has("--help", None)
            || self.has("-help", None)
            || (self.program == "rake" && self.has("-T", None))
            || (self.has("--version", None)
                && self.operands().is_empty()
                && self.started.is_empty())
    }
}

/// The program and the subcommand that a name such as `docker-compose` or `git-filter-repo` stands for.
pub fn plugin(name: &str) -> Option<(&str, &str)> {
    name.split_once('-').filter(|(program, _)| {
        matches!(*program, "docker" | "podman" | "git" | "cargo" | "dotnet" | "kubectl")
    })
}

fn options(program: &str, words: &[Word], args: &Args) -> Vec<(String, Option<String>)> {
    let subcommands: Vec<&str> =
        (0..if program == "git" { 1 } else { 3 }).map(|at| args.operand(at)).collect();
    let is_single_dash = SINGLE_DASH.contains(&program);
    let is_known =
        programs::is_known(program) && !matches!(program, "mvn" | "mvnw" | "gradle" | "gradlew");
    let counts = |name: &str, has_value: bool| match name.len() {
        _ if name.starts_with("--") => true,
        ..=2 => !is_single_dash || words.iter().any(|word| word.text == name),
        // The letters of a row are recorded too, and stand for it.
        length => {
            is_single_dash || (has_value && name.starts_with("-D")) || (length > 4 && !is_known)
        }
    };
    let mut all = Vec::new();
    for (name, value) in args.options.iter().filter(|(name, value)| counts(name, value.is_some())) {
        let name = match name.strip_prefix("--") {
            Some(long) if is_single_dash && !matches!(long, "help" | "version") => {
                name.split_at(1).1
            }
            _ => name,
        };
        let usual = spellings::usual(program, &subcommands, name).into_iter();
        all.extend(usual.map(|name| (name.to_owned(), value.as_ref().map(|it| it.text.clone()))));
    }
    all
}

/// The options before git's subcommand. They get names of their own, because `git -c` is not `git switch -c`.
fn settings_of_git(words: &[Word]) -> impl Iterator<Item = (String, Option<String>)> {
    Args::leading(words, git::GLOBAL).0.options.into_iter().map(|(name, value)| {
        let name = match name.as_str() {
            "-c" | "--config-env" => "--config".to_owned(),
            "-C" => "--chdir".to_owned(),
            _ => name,
        };
        (name, value.map(|value| value.text))
    })
}
