//! One command that a rule names, and whether a run is a use of it.

use super::line::{self, Line};
use super::operands::{self, Operand};
use crate::analyse::programs::{self, canonical};
use crate::effects::{Run, Word};
use crate::{lone_command, path};

/// These only find a program and start it.
const LAUNCHERS: &[&[&str]] = &[
    &["npx"],
    &["bunx"],
    &["pnpx"],
    &["uvx"],
    &["npm", "exec"],
    &["pnpm", "exec"],
    &["pnpm", "dlx"],
    &["yarn", "dlx"],
    &["bundle", "exec"],
    &["uv", "run"],
    &["poetry", "run"],
    &["pipenv", "run"],
    &["pdm", "run"],
];
/// How many wrappers may lie between two programs that a rule names, as `env` does in `sudo env rm`.
const MAX_WRAPPERS: usize = 8;

pub struct Pattern {
    line: Line,
    /// What the program must start, as in `sudo rm`.
    started: Option<Box<Pattern>>,
    /// The end of the script's path, if that matters.
    file: Option<String>,
}

impl Pattern {
    /// Reads a command from a rule. A rule on `python -m pytest` also covers every other way to start `pytest`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::new(&words(text)?, 0)
    }

    /// The command as it is written, and without the interpreter or launcher that it starts with.
    pub fn with_other_starts(text: &str) -> Vec<Self> {
        let all = std::iter::successors(words(text), |words| without_launcher(words));
        all.take(MAX_WRAPPERS)
            .enumerate()
            .filter_map(|(depth, words)| Self::new(&words, depth))
            .collect()
    }

    fn new(words: &[Word], depth: usize) -> Option<Self> {
        let line = Line::new(words).filter(|_| depth <= MAX_WRAPPERS)?;
        let file = words.first().map(|first| first.text.trim_start_matches("./").to_owned());
        let file = file.filter(|file| depth > 0 && file.contains('/') && path::has_extension(file));
        Some(Self { started: Self::new(&line.started, depth + 1).map(Box::new), line, file })
    }

    /// Whether `run` has this program, starts with these operands, and has these options anywhere.
    pub fn matches(&self, run: &Run) -> bool {
        let file = run.file.as_deref().map(|file| path::resolve(&run.cwd, file));
        !(run.is_guessed && self.is_whole_program())
            && self.matches_words(&run.words, file.as_deref())
    }

    fn is_whole_program(&self) -> bool {
        self.line.operands().is_empty()
            && self.line.options.is_empty()
            && self.started.is_none()
            && self.line.before_dashes.is_none()
    }

    fn matches_words(&self, words: &[Word], file: Option<&str>) -> bool {
        let own = &self.line;
        let Some(name) = words.first().map(|first| canonical(path::name(&first.text))) else {
            return false;
        };
        // A rule on `gradle` alone may well mean "use gradlew".
        let is_twin = !self.is_whole_program() && operands::twins(name).any(|it| it == own.program);
        let is_program = name == own.program
            || line::plugin(name).is_some_and(|(program, subcommand)| {
                program == own.program && (subcommand == "compose" || !self.is_whole_program())
            })
            || is_twin;
        let is_file = self.file.as_ref().is_none_or(|end| {
            file.is_some_and(|it| {
                it == end || it.ends_with(&format!("/{}", end.trim_start_matches('/')))
            })
        });
        let Some(run) = (is_program && is_file).then(|| Line::new(words)).flatten() else {
            return false;
        };
        (self.is_whole_program() || own.asks_for_help() || !run.asks_for_help())
            && own.options.iter().all(|(name, value)| run.has(name, value.as_deref()))
            && self.has_operands_of(&run)
            && self.started.as_ref().is_none_or(|started| started.is_started_by(run))
    }

    fn is_started_by(&self, run: Line) -> bool {
        let starters = std::iter::successors(Some(run), |run| Line::new(&run.started));
        starters.take(MAX_WRAPPERS).any(|run| {
            self.matches_words(&run.started, run.started.first().map(|file| file.text.as_str()))
        })
    }

    fn has_operands_of(&self, run: &Line) -> bool {
        let own = &self.line;
        let before_dashes = own.before_dashes.filter(|_| own.program == "git");
        // In `git checkout main --`, the dashes only say that main is a branch.
        let names_paths = |at: usize| at < run.operands().len() || Some(at) == before_dashes;
        if before_dashes.is_some() && !run.before_dashes.is_some_and(names_paths) {
            return false;
        }
        let has = |wanted: &[Operand], given: &[Operand]| {
            let deletes = own.program == "git" && own.has("--delete", None);
            let count =
                before_dashes.unwrap_or_else(|| operands::ordered(&own.program, wanted, deletes));
            let (ordered, listed) = wanted.split_at(count.min(wanted.len()));
            after(ordered, given).is_some_and(|rest| {
                listed.iter().all(|one| rest.iter().any(|it| is_listed(&one.text, &it.text)))
            })
        };
        // `yarn` alone means `yarn install` in a call, but every use of it in a rule.
        let forms = own.forms.iter().take(if own.operands().is_empty() { 1 } else { usize::MAX });
        forms.into_iter().any(|wanted| run.forms.iter().any(|given| has(wanted, given)))
    }
}

/// What is left of `given` after `wanted`, if it starts with those.
fn after<'g>(wanted: &[Operand], mut given: &'g [Operand]) -> Option<&'g [Operand]> {
    for one in wanted {
        let at = given.iter().position(|it| it.text == one.text || !it.may_be_value)?;
        given = given
            .get(at..)
            .filter(|rest| rest.first().is_some_and(|it| it.text == one.text))?
            .get(1..)?;
    }
    Some(given)
}

/// `left-pad` also stands for `left-pad@1.3`, and `requests` for `requests[socks]>=2`.
fn is_listed(wanted: &str, given: &str) -> bool {
    given
        .strip_prefix(wanted)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['@', '=', '<', '>', '~', '[']))
}

fn words(text: &str) -> Option<Vec<Word>> {
    let words = lone_command(text)?.words;
    let is_module = matches!(words.as_slice(), [python, option, _, ..] if canonical(python) == "python" && option == "-m");
    Some(words.into_iter().skip(if is_module { 2 } else { 0 }).map(Word::new).collect())
}

/// `artisan migrate` for `php artisan migrate`, and `prisma db push` for `npx prisma db push`. A rule on `npx jest`
/// alone may well mean "use `npm test`", so a launcher is dropped only before a program with an operand.
fn without_launcher(words: &[Word]) -> Option<Vec<Word>> {
    let (first, rest) = words.split_first()?;
    let starts = |launcher: &&&[&str]| {
        words.len() > launcher.len()
            && launcher.iter().zip(words).all(|(own, word)| word.text == *own)
    };
    let is_plain = |word: &Word| !word.text.starts_with('-');
    match LAUNCHERS.iter().find(starts) {
        Some(launcher) => {
            let command = words.split_at(launcher.len()).1;
            matches!(command, [program, operand, ..] if is_plain(program) && is_plain(operand))
                .then(|| command.to_vec())
        }
        None if programs::runs_files(canonical(&first.text))
            && rest.first().is_some_and(is_plain) =>
        {
            Some(rest.to_vec())
        }
        None => None,
    }
}
