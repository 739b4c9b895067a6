//! Matches the commands that a call runs against the commands that a rule names.

use crate::analyse::programs::{self, Args, canonical};
use crate::effects::{Run, Word};
use crate::path;
use crate::{Effects, lone_command};

/// Each row holds some programs or subcommands, and the spellings that mean the same option to them.
const SAME_OPTIONS: &[(&[&str], &[&str])] = &[
    (&["rm", "cp", "chmod", "chown"], &["-r", "-R", "--recursive"]),
    (&["rm", "cp", "mv", "push", "clean", "checkout", "switch", "add", "tag"], &["-f", "--force"]),
    (&["push", "branch", "tag"], &["-d", "--delete"]),
    (&["commit"], &["-n", "--no-verify"]),
    (&["commit"], &["-a", "--all"]),
    (&["add"], &["-A", "--all"]),
    (&["npm", "pnpm"], &["-g", "--global"]),
    (&["sed"], &["-i", "--in-place"]),
    (&["kubectl", "helm"], &["-n", "--namespace"]),
    (&["down"], &["-v", "--volumes"]),
];

/// Each row holds some programs, the usual spelling of one of their subcommands, and its other spellings.
const SAME_SUBCOMMANDS: &[(&[&str], &str, &[&str])] = &[
    (&["npm"], "install", &["i", "add"]),
    (&["pnpm", "bun"], "install", &["i"]),
    (&["npm", "pnpm"], "uninstall", &["remove", "rm", "un"]),
    (&["npm", "pnpm", "cargo"], "test", &["t"]),
    (&["cargo"], "build", &["b"]),
];

/// These run each of their operands, so `mvn clean deploy` runs `mvn deploy`.
const TARGET_RUNNERS: &[&str] = &["make", "mvn", "mvnw", "gradle", "gradlew"];

/// A command line, with the differences that do not matter taken out.
pub(super) struct Command {
    program: String,
    args: Args,
    /// The words as they were given, if the program is in no table. Any word after an option may then be that option's
    /// value.
    unsorted: Option<Vec<Word>>,
}

impl Command {
    fn new(words: &[Word]) -> Option<Self> {
        let (first, rest) = words.split_first()?;
        let program = canonical(path::name(&first.text));
        if program == "docker-compose" {
            return Self::new(&[&[Word::new("docker"), Word::new("compose")], rest].concat());
        }
        let (mut args, unsorted) = match programs::sorted(program, rest) {
            Some(args) => (args, None),
            None => (Args::parse(rest, &[]), Some(rest.to_vec())),
        };
        if matches!(program, "npm" | "pnpm" | "yarn" | "bun")
            && matches!(args.operand(0), "run" | "run-script")
            && args.operands.len() > 1
        {
            args.operands.remove(0);
            args.options.push(("run".to_owned(), None));
        }
        if program == "make" {
            // Neither `V=1` nor the number after `-j` is a target.
            args.operands
                .retain(|word| !word.text.contains('=') && word.text.parse::<usize>().is_err());
        }
        let usual = SAME_SUBCOMMANDS.iter().find(|(names, _, others)| {
            names.contains(&program) && others.contains(&args.operand(0))
        });
        if let (Some((_, usual, _)), Some(subcommand)) = (usual, args.operands.first_mut()) {
            *subcommand = Word::new(*usual);
        }
        Some(Self { program: program.to_owned(), args, unsorted })
    }

    /// Reads a command from a rule. A rule on `python -m pytest` also covers every other way to start `pytest`.
    pub fn parse(text: &str) -> Option<Self> {
        let words = lone_command(text)?.words;
        let is_module = matches!(words.as_slice(), [python, option, _, ..] if canonical(python) == "python" && option == "-m");
        Self::new(
            &words
                .into_iter()
                .skip(if is_module { 2 } else { 0 })
                .map(Word::new)
                .collect::<Vec<_>>(),
        )
    }

    /// Whether `run` has this program, starts with these operands, and has these options anywhere.
    pub fn matches(&self, run: &Run) -> bool {
        let same_program =
            |name: &Word| name.text == "docker-compose" || canonical(&name.text) == self.program;
        let Some(run) =
            run.words.first().filter(|name| same_program(name)).and_then(|_| Self::new(&run.words))
        else {
            return false;
        };
        let asks_for_help = |command: &Self| {
            command.args.has(&["--help"])
                || (command.args.has(&["--version"]) && command.args.operands.is_empty())
        };
        let has_option = |(name, value): &(String, Option<Word>)| {
            self.is_cluster(name) || run.has(name, value.as_ref())
        };
        let is_whole_program = self.args.operands.is_empty() && self.args.options.is_empty();
        run.program == self.program
            && (is_whole_program || asks_for_help(self) || !asks_for_help(&run))
            && run.starts_with(&self.args.operands)
            && self.args.options.iter().all(has_option)
    }

    /// Whether an option need not be matched as a whole. `-rf` is also recorded as `-r` and `-f`, and those are
    /// matched.
    fn is_cluster(&self, option: &str) -> bool {
        option == "run" || (!option.starts_with("--") && (3..=4).contains(&option.len()))
    }

    fn starts_with(&self, wanted: &[Word]) -> bool {
        let same = |one: &Word, other: &Word| spelling(one) == spelling(other);
        let Some(words) = &self.unsorted else {
            let operands = &self.args.operands;
            if TARGET_RUNNERS.contains(&self.program.as_str()) {
                return wanted.iter().all(|one| operands.iter().any(|other| same(one, other)));
            }
            let skipped = usize::from(
                operands.first().is_some_and(|toolchain| toolchain.text.starts_with('+')),
            );
            let is_run = |only: &Word| only.text == "run" && self.args.has(&["run"]);
            return matches!(wanted, [only] if is_run(only))
                || (operands.len() >= skipped + wanted.len()
                    && wanted
                        .iter()
                        .zip(self.args.operands_from(skipped))
                        .all(|(one, other)| same(one, other)));
        };
        let (mut wanted, mut may_be_value) = (wanted.iter().peekable(), false);
        for word in words {
            let is_option = word.text.starts_with('-');
            if !is_option && wanted.next_if(|next| same(next, word)).is_none() && !may_be_value {
                break;
            }
            may_be_value = is_option && !word.text.contains('=');
        }
        wanted.peek().is_none()
    }

    fn has(&self, option: &str, value: Option<&Word>) -> bool {
        let applies = |names: &[&str]| {
            names.contains(&self.program.as_str())
                || self.args.operands.iter().take(2).any(|word| names.contains(&word.text.as_str()))
        };
        let same = SAME_OPTIONS
            .iter()
            .find(|(names, spellings)| spellings.contains(&option) && applies(names));
        let only = [option];
        let spellings = same.map_or(&only[..], |(_, spellings)| spellings);
        let forces = spellings.contains(&"--force") && self.args.operand(0) == "push";
        match value {
            Some(value) => self.args.values(spellings).any(|given| given.text == value.text),
            None => {
                self.args.has(spellings)
                    || (forces
                        && self.args.operands.iter().any(|refspec| refspec.text.starts_with('+')))
            }
        }
    }
}

fn spelling(word: &Word) -> std::borrow::Cow<'_, str> {
    path::composed(word.text.trim_start_matches("./").trim_end_matches('/'))
}

/// Most calls run none of a rule's programs, and then its commands need not be parsed.
pub(super) fn may_run(effects: &Effects, command: &str) -> bool {
    effects.programs().iter().any(|name| command.contains(name))
}

/// For each run, the first of `texts` that it matches.
pub fn naming<'t>(texts: &'t [String], effects: &Effects) -> Vec<Option<&'t str>> {
    let commands: Vec<_> = texts
        .iter()
        .filter(|text| may_run(effects, text))
        .filter_map(|text| Some((Command::parse(text)?, text.as_str())))
        .collect();
    let first_match =
        |run| commands.iter().find(|(command, _)| command.matches(run)).map(|(_, text)| *text);
    effects.runs.iter().map(first_match).collect()
}

/// Each run that matches one of `texts`, with the first text that it matches.
pub fn matching<'e>(texts: &'e [String], effects: &'e Effects) -> Vec<(&'e Run, &'e str)> {
    let runs = effects.runs.iter().zip(naming(texts, effects));
    runs.filter_map(|(run, text)| Some((run, text?))).collect()
}

/// For each run, whether it matches one of `texts`, or was started by one that does.
pub fn with_what_they_start(texts: &[String], effects: &Effects) -> Vec<bool> {
    let mut matches: Vec<bool> = Vec::new();
    for (run, named) in effects.runs.iter().zip(naming(texts, effects)) {
        let is_started = run.origin.run.is_some_and(|starter| matches.get(starter) == Some(&true));
        matches.push(named.is_some() || is_started);
    }
    matches
}

/// A call that is just this command line, of which nothing else is known.
pub fn only(words: &[&str]) -> Effects {
    let program = canonical(path::name(words.first().unwrap_or(&""))).to_owned();
    let name = words.first().map(|first| Word::new(path::name(first)));
    let words = name.into_iter().chain(words.iter().skip(1).map(|word| Word::new(*word))).collect();
    Effects { runs: vec![Run { program, words, ..Run::default() }], ..Effects::default() }
}

/// Whether the command line `line` is a use of one of `texts`.
pub fn begins_with_one_of(line: &str, texts: &[String]) -> bool {
    let words =
        lone_command(line).filter(|_| !texts.is_empty()).map(|lone| lone.words).unwrap_or_default();
    !matching(texts, &only(&words.iter().map(String::as_str).collect::<Vec<_>>())).is_empty()
}
