//! The rules about commands.

use super::Breach;
use crate::analyse::programs::{self, Args, canonical};
use crate::effects::{Proof, Run, Word};
use crate::path;
use crate::{Effects, Rule, Site, lone_command};

/// Spellings of one option: the programs or subcommands, and the spellings.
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

/// Spellings of one subcommand: the programs, the usual spelling, and the others.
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
struct Command {
    program: String,
    args: Args,
    /// The tables do not know the program, so a word after an option may be that option's value.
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

    /// A command as a rule gives it. `python -m pytest` means `pytest`, however it is started.
    fn parse(text: &str) -> Option<Self> {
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
    fn matches(&self, run: &Run) -> bool {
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

    /// `-rf` is checked letter by letter.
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
fn may_run(effects: &Effects, command: &str) -> bool {
    effects.programs().iter().any(|name| command.contains(name))
}

/// Each run that one of the rule's `commands` matches, with that command.
fn matching<'e>(rule: &'e Rule, effects: &'e Effects) -> Vec<(&'e Run, &'e str)> {
    let texts = if effects.runs.is_empty() { Vec::new() } else { rule.list("commands") };
    let commands: Vec<_> = texts
        .into_iter()
        .filter(|text| may_run(effects, text))
        .filter_map(|text| Some((Command::parse(text)?, text)))
        .collect();
    let first_match = |run| {
        commands.iter().find(|(command, _)| command.matches(run)).map(|(_, text)| (run, *text))
    };
    effects.runs.iter().filter_map(first_match).collect()
}

pub fn forbidden(rule: &Rule, effects: &Effects) -> Option<Breach> {
    matching(rule, effects)
        .first()
        .map(|(run, text)| Breach::new(&run.origin, format!("runs `{text}`")))
}

pub fn too_early(
    rule: &Rule,
    effects: &Effects,
    site: &Site,
    satisfied: &[String],
) -> Option<Breach> {
    let guarded = Some(matching(rule, effects)).filter(|guarded| !guarded.is_empty())?;
    let last_edits = last_edits(effects, site);
    let firsts: Vec<_> =
        rule.first().iter().map(|first| (first, latest_successes(effects, first))).collect();
    guarded.into_iter().find_map(|(run, text)| {
        let last_edit =
            last_edits.get(run.origin.step).or(last_edits.last()).and_then(Option::as_ref);
        let (missing, _) = firsts.iter().find(|(first, successes)| {
            let earlier = last_edit.is_none() && satisfied.contains(first);
            !earlier && !is_fresh(successes, run.after, last_edit)
        })?;
        Some(Breach::new(
            &run.origin,
            format!("runs `{text}`, and `{missing}` has not passed since the last edit"),
        ))
    })
}

/// Whether this call's success shows that `first` succeeded after the call's last edit.
pub fn proves(effects: &Effects, first: &str, site: &Site) -> bool {
    is_fresh(
        &latest_successes(effects, first),
        effects.proof,
        effects.edit_steps(site).iter().max(),
    )
}

/// For each step up to the one after the last edit, the latest edit before it.
fn last_edits(effects: &Effects, site: &Site) -> Vec<Option<usize>> {
    let edits = effects.edit_steps(site);
    let mut latest = vec![None; edits.iter().max().map_or(0, |last| last + 2)];
    for step in edits {
        if let Some(next) = latest.get_mut(step + 1) {
            *next = Some(step);
        }
    }
    let mut carried = None;
    for edit in &mut latest {
        carried = edit.or(carried);
        *edit = carried;
    }
    latest
}

/// For each run, the step of the latest `first` that its success proves.
fn latest_successes(effects: &Effects, first: &str) -> Vec<Option<usize>> {
    let (command, mut steps) =
        (may_run(effects, first).then(|| Command::parse(first)).flatten(), Vec::new());
    for run in &effects.runs {
        let only_lists = run.words.iter().any(|word| {
            matches!(
                word.text.as_str(),
                "--collect-only"
                    | "--no-run"
                    | "--listTests"
                    | "--dry-run"
                    | "--help"
                    | "--version"
            ) && !first.contains(&word.text)
        });
        let own = command
            .as_ref()
            .filter(|command| !only_lists && command.matches(run))
            .map(|_| run.origin.step);
        steps.push(own.or_else(|| *steps.get(run.after?)?));
    }
    steps
}

fn is_fresh(successes: &[Option<usize>], proof: Proof, last_edit: Option<&usize>) -> bool {
    proof
        .and_then(|run| *successes.get(run)?)
        .is_some_and(|step| last_edit.is_none_or(|edit| *edit <= step))
}
